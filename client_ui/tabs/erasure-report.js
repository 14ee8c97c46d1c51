/** The server's account of an erasure, in words: what goes, and what still holds the text. */

import { h } from "../dom.js";
import { formatTime, named, t } from "../i18n.js";
import { disclosure, footer, note, prose } from "../widgets/controls.js";
import { scopeBadge } from "../widgets/origin.js";
import { LAYER_NAMES } from "./entry.js";

/**
 * @typedef {object} Item
 * @property {string} content
 * @property {string} [layer]
 * @property {string} [scope]
 * @property {string} [at]
 * @property {string[]} [becomes]
 */
/** @typedef {{kind: string, at: string, text: string}} Trace */
/** @typedef {{backups: string[], files: string[], stillIn: Item[]}} Remains */
/**
 * @typedef {Remains
 *   & Record<"entries" | "proposals" | "fallBack" | "kept", Item[]>
 *   & Record<"traces" | "repeats" | "mentions", Trace[]>
 *   & {phrases: string[], counts: Record<string, number>}} Preview
 */

const MOST_UNFOLDED = 5;

/** @type {Record<string, import("../i18n.js").Phrase>} */
const PLACES = {
  ...LAYER_NAMES,
  forgotten: "Forgotten words",
  turn: "Journal",
  mood: "Mood",
  note: "Summary or note",
};

/** @param {Preview} preview */
export function previewParts(preview) {
  const { entries, proposals, fallBack, traces, phrases, repeats, kept, mentions, counts } =
    preview;
  const going = [
    listed(t("Entries, with all their versions"), entries, counts.entries),
    listed(t("Entries that lose a wording"), fallBack, counts.fallBack),
    listed(t("Proposals"), proposals, counts.proposals),
    listed(t("Turns, moods and notes"), traces.map(ofTrace), counts.traces),
    listed(t("Other places that the text is cut out of"), repeats.map(ofTrace), counts.repeats),
    listed(t("Texts that are erased wherever they stand"), phrases.map(ofText), counts.phrases, 0),
  ];
  const staying = [
    listed(t("Entries saved from this chat"), kept, counts.kept),
    listed(t("Other mentions of the same word"), mentions.map(ofTrace), counts.mentions),
    ...remainsParts(preview),
  ];
  return [
    h("h4", {}, t("What goes")),
    ...(going.some(Boolean) ? going : [note(t("Lan holds none of its words."))]),
    staying.some(Boolean) && h("h4", {}, t("What stays")),
    ...staying,
  ];
}

/** @param {Remains} remains */
export function remainsParts({ backups, files, stillIn }) {
  return [
    listed(t("Other entries with the same text"), stillIn),
    listed(t("Files that have the text"), files.map(ofText)),
    listed(t("Backups that hold it until you delete them"), backups.map(ofText)),
  ];
}

export function outOfReach() {
  return note(
    t(
      "Lan cannot reach the chats that are open in your chat app, that app's own log, the model's provider, or another memory service.",
    ),
  );
}

/**
 * @param {string} label
 * @param {Item[]} items
 * @param {number} count may be more than the server names
 * @param {number} mostUnfolded
 */
export function listed(label, items, count = items.length, mostUnfolded = MOST_UNFOLDED) {
  if (!count) return null;
  const element = disclosure(
    t("{label} ({n})", { label, n: count }),
    h("ul", { class: "list inset", "aria-label": label }, items.map(itemOf)),
    count > items.length && note(t("And {n} more.", { n: count - items.length })),
  );
  element.open = count <= mostUnfolded;
  return element;
}

/** @param {Item} item */
function itemOf({ content, layer, scope, at, becomes = [] }) {
  const facts = [layer && named(PLACES, layer), scopeBadge(scope), formatTime(at)];
  const rest = becomes.filter((text) => text !== content);
  return h(
    "li",
    {},
    prose(content),
    rest.map((text) => note(t("Becomes: {text}", { text }))),
    facts.some(Boolean) && footer(facts),
  );
}

/** @param {Trace} trace */
function ofTrace({ kind, at, text }) {
  return { content: text, layer: kind, at };
}

/** @param {string} content */
function ofText(content) {
  return { content };
}
