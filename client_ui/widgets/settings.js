/** Rows that each change one setting, as soon as it is chosen. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { changed, guarded } from "../notices.js";
import { note, option } from "./controls.js";

/**
 * @typedef {object} Setting a switch, unless it has `choices`
 * @property {string} name
 * @property {string} label
 * @property {string} hint
 * @property {[string | number, string][]} [choices]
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
      /** @type {{items: Stored[]}} */
      const { items } = await api.get("settings");
      for (const stored of items) rows.find(({ name }) => name === stored.name)?.show(stored);
    },
  };
}

/**
 * @param {Setting} setting
 * @param {() => unknown} [onSaved]
 */
function settingRow({ name, label, hint, choices }, onSaved) {
  const shared = { "aria-label": label, disabled: true };
  const control = choices
    ? h("select", shared, ...choices.map(([value, text]) => option(String(value), text)))
    : h("input", { type: "checkbox", role: "switch", ...shared });
  const explanation = note(hint);

  control.onchange = guarded(async () => {
    const value = control instanceof HTMLSelectElement ? control.value : control.checked;
    try {
      await api.patch("settings", { [name]: value });
      await onSaved?.();
    } finally {
      await changed(); // After a failure too, so that the control shows what is stored.
    }
  });

  /** @param {Stored} stored */
  function show({ value, locked }) {
    const variable = `DSH_LAN_${name.toUpperCase()}`;
    control.disabled = locked;
    explanation.textContent = locked ? t("Set by the variable {variable}.", { variable }) : hint;
    if (control instanceof HTMLInputElement) control.checked = Boolean(value);
    else {
      const text = String(value);
      if (![...control.options].some((known) => known.value === text)) {
        control.append(option(text, text));
      }
      control.value = text;
    }
  }

  const text = h("div", { class: "grow" }, label, explanation);
  return { name, show, element: h("label", { class: "setting" }, text, control) };
}
