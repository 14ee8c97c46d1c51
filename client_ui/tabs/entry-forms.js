/** The forms that add and edit an entry. */

import { ApiError, api } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { done } from "../notices.js";
import { button, footer, form, prose, row, submitButton } from "../widgets/controls.js";
import { textArea, textInput, warning } from "../widgets/controls.js";
import { scopeBadge, scopeChoice } from "../widgets/origin.js";
import { cuesFact, dateBadges, detailFields, kindBadge, splitList } from "./details.js";
import { LAYERS, idOf, labelBadges, labelsOf } from "./entry.js";

/** @import { Entry, Layer } from "./entry.js" */

/**
 * @param {Layer} layer
 * @param {string} suggestions the id of a list of known labels
 * @param {() => void} onAdded
 */
export function addForm(layer, suggestions, onAdded) {
  const content = textArea(t(LAYERS[layer].add), { required: true });
  const labels = labelInput(layer, { list: suggestions });

  async function submit() {
    const sent = content.value;
    const body = { content: sent, ...labelFields(layer, labels.value) };
    const saved = await api.post("memory", body, { layer });
    if (content.value === sent) content.value = "";
    onAdded();
    await done(addedInWords(saved), saved);
  }

  return form({ submit }, content, row(labels, submitButton(t("Add"))));
}

/**
 * @param {string} project offered beside "Every project", if there is one
 * @param {() => void} close
 */
export function newFactForm(project, close) {
  const content = textArea(t("Something about you"), { required: true });
  const details = detailFields({ kind: "profile" });
  const scope = scopeChoice(project);

  async function submit() {
    const given = Object.entries(details.values()).filter(([, value]) => value.length);
    const body = { content: content.value, scope: scope?.value, ...Object.fromEntries(given) };
    const saved = await api.post("memory", body);
    close();
    await done(addedInWords(saved), saved);
  }

  const buttons = row(scope, button(t("Cancel"), close), submitButton(t("Add")));
  return form({ submit, cancel: close }, content, details.element, buttons);
}

/**
 * @param {Layer} layer
 * @param {Entry} entry
 * @param {() => void} close
 */
export function editForm(layer, entry, close) {
  const target = { layer, id: idOf(entry) };
  const content = textArea(t("Text"), { required: true, value: entry.content });
  const labels = labelInput(layer, { value: labelsOf(entry).join(", ") });
  const details = layer === "memory" ? detailFields(entry) : null;
  const scope = scopeChoice(entry.scope);
  const conflict = h("div", { role: "alert" });

  /** @type {() => Record<string, unknown>} */
  const values = () => ({
    content: content.value,
    scope: scope?.value,
    ...labelFields(layer, labels.value),
    ...details?.values(),
  });
  const atFirst = values();

  /**
   * What was not touched is not sent: a tag may hold a comma, and another tab may have changed it.
   * @param {Entry} seen
   */
  async function save(seen) {
    const changes = Object.entries(values()).filter(
      ([name, value]) => !isSame(value, atFirst[name]),
    );
    const { content: expected, ...others } = Object.fromEntries(
      changes.map(([name]) => [name, Reflect.get(seen, name) ?? null]),
    );
    const body = { ...Object.fromEntries(changes), expected, seen: others };
    const saved = await api
      .patch("memory", body, target)
      .catch((error) => offerChoice(error, seen, changes));
    if (!saved) return;
    close();
    await done(t(saved.duplicate ? "Saved, and joined with an equal entry." : "Saved."), saved);
  }

  /**
   * @param {unknown} error
   * @param {Entry} seen
   * @param {[string, unknown][]} changes
   */
  async function offerChoice(error, seen, changes) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 404) return fill(conflict, goneWarning(addAnew));
    if (error.status !== 409) throw error;
    const { item } = await api.get("memory/entry", target);
    // Another kind of conflict has its own explanation, and saving again would not help.
    if (changes.every(([name]) => isSame(item[name], Reflect.get(seen, name)))) throw error;
    const overwrite = () => save(item);
    fill(conflict, changedWarning(item, close, overwrite));
  }

  async function addAnew() {
    const saved = await api.post("memory", values(), { layer });
    close();
    await done(addedInWords(saved), saved);
  }

  const buttons = h("span", { class: "row" }, button(t("Cancel"), close), submitButton(t("Save")));
  const actions = { submit: () => save(entry), cancel: close };
  return form(actions, content, details?.element, row(labels, scope, buttons), conflict);
}

/**
 * @param {unknown} one
 * @param {unknown} other
 */
function isSame(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}

/**
 * @param {Entry} stored
 * @param {() => unknown} keep
 * @param {() => unknown} overwrite
 */
function changedWarning(stored, keep, overwrite) {
  return warning(
    h("p", {}, t("This entry was changed elsewhere after you began. It now reads:")),
    prose(stored.content),
    footer([
      kindBadge(stored),
      ...labelBadges(stored),
      ...dateBadges(stored),
      scopeBadge(stored.scope),
      cuesFact(stored),
    ]),
    row(button(t("Keep that"), keep), button(t("Replace it with mine"), overwrite)),
  );
}

/** @param {() => unknown} addAnew */
function goneWarning(addAnew) {
  return warning(
    h("p", {}, t("This entry was forgotten or reworded elsewhere after you began.")),
    row(button(t("Add mine as a new entry"), addAnew)),
  );
}

/** @param {{duplicate: boolean}} saved */
function addedInWords({ duplicate }) {
  return t(duplicate ? "That is already stored." : "Added.");
}

/**
 * @param {Layer} layer
 * @param {Record<string, unknown>} properties
 */
function labelInput(layer, properties) {
  return textInput(t(LAYERS[layer].labels), { required: layer === "experience", ...properties });
}

/**
 * @param {Layer} layer
 * @param {string} text
 */
function labelFields(layer, text) {
  if (layer === "memory") return { tags: splitList(text) };
  return { [layer === "pinned" ? "tag" : "category"]: text.trim() };
}
