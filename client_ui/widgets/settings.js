/** Rows that each change one setting, as soon as it is chosen. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { changed, guarded } from "../notices.js";
import { note, option, settingLine } from "./controls.js";

/**
 * @typedef {object} Setting a switch, unless it has `choices`, a `max` for a number, or `isText`
 * @property {string} name
 * @property {string} label
 * @property {string} hint
 * @property {[string | number | boolean | null, string][]} [choices] null is the unset state
 * @property {number} [max]
 * @property {boolean} [isText]
 * @property {(value: unknown) => unknown} [onSaved]
 */
/** @typedef {{name: string, value: unknown, locked: boolean}} Stored */

/**
 * @param {Setting[]} settings
 * @param {() => unknown} [onSaved]
 * @returns {import("./list.js").View}
 */
export function settingRows(settings, onSaved) {
  const rows = settings.map((setting) => settingRow(setting, onSaved));
  return {
    element: h("div", {}, ...rows.map(({ element }) => element)),
    async refresh() {
      const askedAt = performance.now();
      /** @type {{items: Stored[]}} */
      const { items } = await api.get("settings");
      for (const stored of items) {
        rows.find(({ name }) => name === stored.name)?.show(stored, askedAt);
      }
    },
  };
}

/** @returns {[number, string][]} how long something may be kept */
export function dayChoices() {
  return [7, 30, 90, 365, 0].map((n) => [n, n ? t("{n} days", { n }) : t("Always")]);
}

/**
 * @param {Setting} setting
 * @param {() => unknown} [onSaved]
 */
function settingRow(setting, onSaved) {
  const { name, label, hint, choices, max, isText } = setting;
  const typed = max ? numberField(max) : isText && typedField(h("input", { type: "text" }));
  const field = choices ? chooser(choices) : typed || toggle();
  const { control } = field;
  Object.assign(control, { name, ariaLabel: label, disabled: true });
  const explanation = note(hint);
  const showValue = savedOnChange(field, async (chosen) => {
    if (!control.validity.valid) {
      throw new Error(t("{label}: use a whole number from 0 to {max}.", { label, max: max ?? 0 }));
    }
    await api.patch("settings", { [name]: chosen });
    await setting.onSaved?.(chosen);
    await onSaved?.();
  });

  /** @type {(stored: Stored, askedAt: number) => void} */
  function show({ value, locked }, askedAt) {
    const variable = `DSH_LAN_${name.toUpperCase()}`;
    control.disabled = locked;
    explanation.textContent = locked ? t("Set by the variable {variable}.", { variable }) : hint;
    showValue(value, askedAt);
  }

  return { name, show, element: settingLine(label, explanation, control) };
}

/**
 * @param {Field} field
 * @param {(chosen: unknown) => Promise<unknown>} save
 * @returns {(stored: unknown, askedAt: number) => void} shows the stored value, unless it was asked
 *   for before the last save had ended, and so might put the old one back
 */
export function savedOnChange({ control, read, write }, save) {
  let savedAt = 0;
  control.onchange = guarded(async () => {
    savedAt = Infinity;
    try {
      await save(read());
    } finally {
      savedAt = performance.now();
      await changed(); // After a failure too, so that the control shows what is stored.
    }
  });
  return (stored, askedAt) => askedAt >= savedAt && write(stored);
}

/**
 * @typedef {object} Field
 * @property {HTMLInputElement | HTMLSelectElement} control
 * @property {() => unknown} read
 * @property {(value: unknown) => unknown} write
 */

/** @returns {Field} */
export function toggle() {
  const control = h("input", { type: "checkbox", role: "switch" });
  return { control, read: () => control.checked, write: (on) => (control.checked = Boolean(on)) };
}

/**
 * @param {NonNullable<Setting["choices"]>} choices
 * @returns {Field}
 */
function chooser(choices) {
  const control = h("select", {}, ...choices.map(([value, text]) => option(String(value), text)));
  const values = new Map(choices.map(([value]) => [String(value), /** @type {unknown} */ (value)]));

  /** @param {unknown} value may have been set elsewhere to one that is not offered */
  function write(value) {
    const text = String(value);
    if (!values.has(text)) control.append(option(text, text));
    values.set(text, value);
    control.value = text;
  }

  return { control, read: () => values.get(control.value), write };
}

/**
 * @param {number} max
 * @returns {Field}
 */
function numberField(max) {
  const control = h("input", { type: "number", min: 0, max, required: true });
  return { ...typedField(control), read: () => control.valueAsNumber };
}

/**
 * @param {HTMLInputElement} control
 * @returns {Field}
 */
function typedField(control) {
  let isTyping = false;
  control.addEventListener("input", () => (isTyping = true));
  for (const end of ["change", "blur"]) control.addEventListener(end, () => (isTyping = false));
  return {
    control,
    read: () => control.value.trim(),
    write: (value) => isTyping || (control.value = String(value)),
  };
}
