/** An entry of any layer, and the forms that add and edit one. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { done } from "../notices.js";
import { button, form, row, submitButton, textArea, textInput } from "../widgets/controls.js";
import { scopeChoice } from "../widgets/origin.js";

/** @typedef {"pinned" | "memory" | "experience"} Layer */
/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} content
 * @property {string} [key] a pin's lasting id
 * @property {string} [tag]
 * @property {unknown} [tags]
 * @property {string} [category]
 * @property {string} [scope]
 * @property {string} [created_at]
 * @property {string} [app]
 * @property {string} [session]
 * @property {number} [bytes]
 * @property {boolean} [fits]
 * @property {unknown} [history]
 * @property {unknown} [merged_from]
 */

/** @type {Record<Layer, Record<"about" | "add" | "labels" | "empty", import("../i18n.js").Phrase>>} */
export const LAYERS = {
  pinned: {
    about: "In the prompt of every chat.",
    add: "Something to always keep in mind",
    labels: "Tag (optional)",
    empty: "No pins yet. Add one above, or say “always remember that…” in a chat.",
  },
  memory: {
    about: "Recalled when a message calls for it.",
    add: "Something to remember",
    labels: "Tags, separated by commas",
    empty: "No memories yet. Add one above, say “remember that…” in a chat, or import under Data.",
  },
  experience: {
    about: "Lessons, recalled for similar work.",
    add: "A lesson worth keeping",
    labels: "Category",
    empty: "No lessons yet. Add one above, or ask for one to be recorded after a task.",
  },
};

/** @param {Entry} entry */
export function idOf(entry) {
  return String(entry.key ?? entry.id);
}

/**
 * A row may have been typed by hand, so its tags can be of any type.
 * @param {Entry} entry
 */
export function labelsOf({ tags, tag, category }) {
  return [tags ?? tag ?? category].flat().filter(Boolean).map(String);
}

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
    if (layer === "pinned") labels.value = ""; // The same tag again would replace this pin.
    onAdded();
    await done(addedInWords(saved), saved);
  }

  return form({ submit }, content, row(labels, submitButton(t("Add"))));
}

/**
 * @param {Layer} layer
 * @param {Entry} entry
 * @param {() => void} close
 */
export function editForm(layer, entry, close) {
  const labelText = labelsOf(entry).join(", ");
  const content = textArea(t("Text"), { required: true, value: entry.content });
  const labels = labelInput(layer, { value: labelText });
  const scope = scopeChoice(entry.scope);

  async function submit() {
    // Labels that were not touched are not sent: one of them may hold a comma.
    const changed = labels.value === labelText ? {} : labelFields(layer, labels.value);
    const body = { content: content.value, expected: entry.content, scope: scope?.value };
    const saved = await api.patch("memory", { ...body, ...changed }, { layer, id: idOf(entry) });
    close();
    await done(t("Saved."), saved);
  }

  const buttons = h("span", { class: "row" }, button(t("Cancel"), close), submitButton(t("Save")));
  return form({ submit, cancel: close }, content, row(labels, scope, buttons));
}

/** @param {{duplicate: boolean, replaced: string | null}} saved */
function addedInWords({ duplicate, replaced }) {
  if (replaced) return t("Replaced the pin with the same tag: {text}", { text: replaced });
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
  if (layer === "memory") return { tags: text.split(/[,，、]/).map((tag) => tag.trim()) };
  return { [layer === "pinned" ? "tag" : "category"]: text.trim() };
}
