/** Why a tried message gets each memory and lore entry, or does not. */

import { h } from "../dom.js";
import { named, t } from "../i18n.js";
import { badge, disclosure, footer, note, prose } from "../widgets/controls.js";
import { scopeBadge } from "../widgets/origin.js";
import { LAYER_NAMES } from "./entry.js";

/** @typedef {{words: string[], related: string[], parts: Record<string, number>}} Why */
/** @typedef {{content: string, layer: string, score: number, why: Why}} Recalled */
/** @typedef {{content: string, scope: string, reason: string}} NotRecalled */
/** @typedef {{title: string, outcome: string, keys: string[], probability: number}} Lore */
/**
 * @typedef {object} Reasons
 * @property {Recalled[]} memories
 * @property {NotRecalled[]} notRecalled
 * @property {{items: Lore[], count: number}} lore
 * @property {boolean} ownMemory
 */
/** @typedef {Record<string, import("../i18n.js").Phrase>} Phrases */

/** @type {Phrases} */
const SCORE_PARTS = {
  meaning: "Close in meaning.",
  time: "From the time asked about.",
  subject: "On the same subject.",
  context: "Saved beside a match.",
  dated: "Says when.",
};

/** @type {Phrases} */
const NOT_RECALLED = {
  profile: "Sent to every chat, under About you.",
  project: "It belongs to another project.",
  ended: "Its last day has passed.",
  no_room: "There was no room for it.",
  off: "Automatic recall is switched off.",
  weak: "Too weak a match to be recalled unasked.",
};

/** @type {Phrases} */
const LORE_OUTCOMES = {
  sent: "Sent with this message.",
  standing: "In the system prompt of every chat.",
  no_room: "There was no room for it.",
  group: "Another entry of its group was chosen.",
  chance: "It has a {n}% chance, and was not drawn.",
  delay: "It waits for a later turn, or for other lore.",
  secondary: "A key matches, but its second keys rule it out.",
  no_key: "None of its keys was found.",
  off: "It is switched off, or has no key.",
};

/** @param {Reasons} trial */
export function reasons({ memories, notRecalled, lore, ownMemory }) {
  const held = notRecalled.filter(({ reason }) => reason === "profile");
  const leftOut = notRecalled.filter(({ reason }) => reason !== "profile");
  const chosen = [...memories.map(recalledItem), ...held.map(notRecalledItem)];
  const isSent = (/** @type {Lore} */ { outcome }) => ["sent", "standing"].includes(outcome);
  const [sent, unsent] = [lore.items.filter(isSent), lore.items.filter((each) => !isSent(each))];
  const [unlisted, loreLeftOut] = [lore.count - lore.items.length, t("Why lore is left out")];
  return [
    titled(t("Why each memory was chosen"), chosen),
    !chosen.length && note(t("This message recalls nothing.")),
    ownMemory && note(t("This persona keeps its own memory, and so sees none of yours.")),
    titled(t("Why a memory is left out"), leftOut.map(notRecalledItem)),
    titled(t("Lore that is sent"), sent.map(loreItem)),
    lore.count > 0 && note(t("Keys are looked for in the message, the greeting and other lore.")),
    unsent.length > 0 && disclosure(loreLeftOut, list(loreLeftOut, unsent.map(loreItem))),
    unlisted > 0 && note(t("{n} more lore {n|entry is|entries are} not listed.", { n: unlisted })),
  ].flat();
}

/**
 * @param {string} label
 * @param {HTMLElement[]} items
 */
function titled(label, items) {
  return items.length > 0 && [h("h4", {}, label), list(label, items)];
}

/**
 * @param {string} label
 * @param {HTMLElement[]} items
 */
function list(label, items) {
  return h("ul", { class: "list", "aria-label": label }, items);
}

/** @param {Recalled} recalled */
function recalledItem({ content, layer, score, why: { words, related, parts } }) {
  const facts = [
    badge(named(LAYER_NAMES, layer)),
    words.length > 0 && t("Matches {words}.", { words: words.join(", ") }),
    related.length > 0 && t("Related to {words}.", { words: related.join(", ") }),
    ...Object.keys(parts).map((part) => named(SCORE_PARTS, part, "")),
    t("score {n}", { n: score.toFixed(2) }),
  ];
  return h("li", {}, prose(content), footer(facts));
}

/** @param {NotRecalled} entry */
function notRecalledItem({ content, scope, reason }) {
  return h("li", {}, prose(content), footer([scopeBadge(scope), named(NOT_RECALLED, reason)]));
}

/** @param {Lore} lore */
function loreItem({ title, outcome, keys, probability }) {
  const facts = [
    outcome in LORE_OUTCOMES && t(LORE_OUTCOMES[outcome], { n: probability }),
    outcome !== "standing" && keys.length > 0 && t("Keys: {keys}", { keys: keys.join(", ") }),
  ];
  return h("li", {}, prose(title), footer(facts));
}
