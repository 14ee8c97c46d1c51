/** The change record: what happened to a layer, and to one entry. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatTime, named, t } from "../i18n.js";
import { done, undo } from "../notices.js";
import { comparison } from "../widgets/comparison.js";
import { badge, button, footer, note, prose } from "../widgets/controls.js";
import { pagedList } from "../widgets/list.js";
import { origin } from "../widgets/origin.js";
import { dateBadges, kindBadge } from "./details.js";
import { idOf, labelsOf } from "./entry.js";

/** @import { Entry, Layer } from "./entry.js" */
/** @typedef {{at: string, action: string, by: object}} Stamp */
/** @typedef {Stamp & {layer: string, before: Entry | null, after: Entry | null}} Change */
/** @typedef {Stamp & {operation: string, count: number, undone: boolean, partly: boolean, changes: Change[]}} Operation */

const CHANGES_SHOWN = 3;

/** @type {Record<string, import("../i18n.js").Phrase>} */
const ACTIONS = {
  pin: "Added",
  remember: "Added",
  record: "Added",
  learn: "Learned",
  propose: "Learned",
  describe: "Sorted by kind",
  edit: "Edited",
  update: "Corrected",
  forget: "Deleted",
  restore: "Restored",
  undo: "Undid a change",
  accept: "Accepted",
  dream: "Consolidated",
  import: "Imported",
  purge: "Erased",
  "restore backup": "Restored a backup",
  "add samples": "Added samples",
  "remove samples": "Removed samples",
  "edited outside Lan": "Edited outside Lan",
};

/** @param {Layer} layer */
export function changesView(layer) {
  return pagedList({
    label: t("Changes"),
    key: (/** @type {Operation} */ { operation }) => operation,
    render: (operation) => operationItem(layer, operation),
    empty: () => t("Each change will be listed here, and can be undone."),
    load: (range) => api.get("changes", { layer, ...range }),
  });
}

/**
 * @param {Layer} layer
 * @param {Operation} operation
 */
function operationItem(layer, { operation, at, action, by, count, undone, partly, changes }) {
  // A forgotten wording leaves its entry's text as it was, so its mark is what there is to show.
  const marks = changes.filter((change) => change.layer === "forgotten" && textOf(change));
  const own = changes.filter((change) => change.layer === layer);
  const shown = [...marks, ...own].slice(0, CHANGES_SHOWN);
  const more = count - shown.length;
  const facts = [
    badge(action === "forget" && marks.length ? t("Forgotten") : named(ACTIONS, action)),
    undone && badge(t(partly ? "Partly undone" : "Undone")),
    formatTime(at),
    origin(by),
  ];
  const isUndoable = !undone && action !== "purge";
  return [
    ...shown.flatMap(changeParts),
    more > 0 && note(t("{n} more {n|entry|entries}", { n: more })),
    footer(facts, isUndoable && button(t("Undo"), () => undo(operation), "quiet")),
  ];
}

/** @param {Change} change */
function textOf({ before, after }) {
  return (after ?? before)?.content ?? "";
}

/** @param {Change} change */
function changeParts(change) {
  const { layer, before, after } = change;
  if (layer === "forgotten") {
    const kind = "of" in Object(after ?? before) ? "Earlier wording" : "Said in a chat";
    const words = [{ content: textOf(change), caption: t(kind) }];
    return [after ? comparison(words, []) : comparison([], words)];
  }
  if (!after || JSON.stringify(side(before)) !== JSON.stringify(side(after))) {
    return [comparison(side(before), side(after))];
  }
  const cues = [after.cues ?? []].flat().join(", ");
  const details = [
    kindBadge(after),
    ...dateBadges(after),
    cues && t("Cues: {words}", { words: cues }),
  ];
  return [prose(after.content), details.some(Boolean) && footer(details)];
}

/** @param {Entry | null} entry */
function side(entry) {
  return entry?.content ? [{ content: entry.content, caption: labelsOf(entry).join(", ") }] : [];
}

/**
 * Each recorded wording of an entry, then the wordings that it replaced or took in.
 * @param {Layer} layer
 * @param {Entry} entry
 */
export async function revisionList(layer, entry) {
  const target = { layer, id: idOf(entry) };
  /** @type {{items: Change[]}} */
  const { items } = await api.get("memory/revisions", target);

  /** @type {(content: string, facts: Parameters<typeof footer>[0]) => HTMLElement} */
  const version = (content, facts) => {
    const body = { content, expected: entry.content };
    const restore = async () => done(t("Restored."), await api.patch("memory", body, target));
    const action = content !== entry.content && button(t("Restore"), restore, "quiet");
    return h("li", {}, prose(content), footer(facts, action));
  };
  const recorded = items.flatMap(({ after, action, at, by }) =>
    after && action !== "describe"
      ? [version(after.content, [named(ACTIONS, action), formatTime(at), origin(by)])]
      : [],
  );
  // An entry from before the record began has its first wording only as a `before`.
  const wordings = [items.at(-1)?.before, entry.history, entry.merged_from].flat().map(Object);
  const seen = new Set(items.map(({ after }) => after?.content));
  const earlier = wordings
    .filter(({ content }) => typeof content === "string" && !seen.has(content) && seen.add(content))
    .map(({ content, created_at }) =>
      version(content, [t("Earlier wording"), formatTime(created_at)]),
    );
  if (!recorded.length && !earlier.length) return note(t("No earlier versions."));
  return h("ul", { class: "list inset", "aria-label": t("Versions") }, recorded, earlier);
}
