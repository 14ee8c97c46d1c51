/** An entry of any layer, and each layer's words. */

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { badge } from "../widgets/controls.js";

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
 * @property {string} [updated_at]
 * @property {string} [kind]
 * @property {unknown} [cues]
 * @property {string} [on]
 * @property {string} [until]
 * @property {unknown} [quote]
 * @property {string} [source]
 * @property {string} [app]
 * @property {string} [session]
 * @property {number} [bytes]
 * @property {boolean} [fits]
 * @property {unknown} [history]
 * @property {unknown} [merged_from]
 */

/** What `pinned.md` has in place of a tag, for a pin that was given none. */
export const NO_TAG = "用户";

/** @type {Record<string, import("../i18n.js").Phrase>} */
export const LAYER_NAMES = {
  pinned: "Pinned",
  memory: "Recallable",
  experience: "Experience",
  inbox: "Inbox",
};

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
  return [tags ?? (tag === NO_TAG ? "" : tag) ?? category].flat().filter(Boolean).map(String);
}

/** @param {Entry} entry */
export function labelBadges(entry) {
  // The rules tag a fact with its kind, which is shown in words of its own.
  return labelsOf(entry).flatMap((label) => (label === entry.kind ? [] : badge(label)));
}

/** @param {Entry} entry */
export function quoteOf({ quote }) {
  if (!quote || typeof quote !== "string") return null;
  return h("blockquote", { dir: "auto" }, t("You said: {text}", { text: quote }));
}
