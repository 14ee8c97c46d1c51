/** The change record: every operation, and what happened to one entry. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatTime, named, t } from "../i18n.js";
import { done, undo } from "../notices.js";
import { comparison } from "../widgets/comparison.js";
import { badge, button, footer, note, option, prose, row } from "../widgets/controls.js";
import { pagedList } from "../widgets/list.js";
import { origin } from "../widgets/origin.js";
import { stacked } from "../widgets/tabs.js";
import { cuesFact, dateBadges, kindBadge } from "./details.js";
import { LAYER_NAMES, idOf, labelsOf } from "./entry.js";

/** @import { Entry, Layer } from "./entry.js" */
/** @typedef {{at: string, action: string, by: object}} Stamp */
/** @typedef {Stamp & {layer: string, id: string, before: Entry | null, after: Entry | null}} Change */
/** @typedef {Stamp & {operation: string, count: number, undone: boolean, partly: boolean, changes: Change[]}} Operation */

const CHANGES_SHOWN = 3;

/** @type {Record<string, import("../i18n.js").Phrase>} */
const ACTIONS = {
  pin: "Added",
  remember: "Added",
  record: "Added",
  learn: "Learned",
  propose: "Proposed",
  describe: "Sorted by kind",
  edit: "Edited",
  update: "Corrected",
  forget: "Forgotten",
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
  reject: "Rejected",
  expire: "Emptied old trash",
  "dismiss loss": "Dismissed a loss",
  "create persona": "Created",
  "edit persona": "Edited",
  "reset persona": "Reset",
  "delete persona": "Deleted",
  "restore persona": "Restored",
  "choose persona": "Chose a persona",
  "import card": "Imported",
  "import lorebook": "Imported a lorebook",
  "edit lore": "Edited lore",
  "remove lore": "Removed lore",
  "attach project": "Attached a project",
  "detach project": "Detached a project",
};

/** @type {Record<string, import("../i18n.js").Phrase>} By the start of a file's name. */
const FILES = {
  casting: "A persona for each project",
  projects: "Project",
  journal: "Journal",
  focus: "Focus notes",
  bond: "Shared past",
  mood: "Moods",
};

/** What these did cannot be taken back. */
const FINAL = ["purge", "expire", "dismiss loss"];

export function changesTab() {
  const layer = h(
    "select",
    { "aria-label": t("Changes to show"), onchange: () => list.restart() },
    option("", t("Everything")),
    ["pinned", "memory", "experience"].map((name) => option(name, t(LAYER_NAMES[name]))),
  );
  const list = pagedList({
    label: t("Changes"),
    key: (/** @type {Operation} */ { operation }) => operation,
    render: operationItem,
    empty: () => t("Each change will be listed here, and can be undone."),
    load: (range) => api.get("changes", { layer: layer.value, ...range }),
  });
  const about = t("What you, your assistant and Lan changed, newest first.");
  return stacked(row(h("p", { class: "note grow" }, about), layer), list);
}

/** @param {Operation} operation */
function operationItem({ operation, at, action, by, count, undone, partly, changes }) {
  // A forgotten wording leaves its entry's text as it was, so its mark is what there is to show.
  const marks = changes.filter((change) => change.layer === "forgotten" && textOf(change));
  const entries = changes.filter(({ layer }) => layer in LAYER_NAMES);
  // An accepted proposal is shown as what it became.
  const kept = entries.filter(({ layer }) => layer !== "inbox");
  const telling = [...marks, ...(kept.length ? kept : entries)];
  const shown = telling.slice(0, CHANGES_SHOWN);
  const more = telling.length - shown.length + (shown.length ? count - changes.length : 0);
  const places = new Set(telling.map(({ layer }) => named(LAYER_NAMES, layer, "")));
  const facts = [
    badge(named(ACTIONS, action)),
    undone && badge(t(partly ? "Partly undone" : "Undone")),
    ...places,
    formatTime(at),
    origin(by),
  ];
  const isUndoable = !undone && !FINAL.includes(action);
  const files = new Set(changes.filter(({ layer }) => layer === "file").map(fileInWords));
  return [
    ...shown.flatMap(changeParts),
    more > 0 && note(t("{n} more {n|entry|entries}", { n: more })),
    files.size > 0 && prose([...files].join(" · ")),
    footer(facts, isUndoable && button(t("Undo"), () => undo(operation), "quiet")),
  ];
}

/** @param {Change} change */
function fileInWords({ id, before, after }) {
  const persona =
    /^personas\/(?:.*\/)?([^/.]+)/.exec(id)?.[1] ?? (id === "persona.json" && t("Lan"));
  if (!persona) return named(FILES, id.split(/[/.]/)[0], id);
  try {
    return t("Persona: {name}", { name: JSON.parse(Object(after ?? before).text).name ?? persona });
  } catch {
    return t("Persona: {name}", { name: persona }); // The record holds only a large file's checksum.
  }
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
    const isLabelled = layer !== "inbox"; // A proposal's category is for Lan's own use.
    return [comparison(side(before, isLabelled), side(after, isLabelled))];
  }
  const details = [kindBadge(after), ...dateBadges(after), cuesFact(after)];
  return [prose(after.content), details.some(Boolean) && footer(details)];
}

/** @param {Entry | null} entry */
function side(entry, isLabelled = true) {
  if (!entry?.content) return [];
  return [{ content: entry.content, caption: isLabelled ? labelsOf(entry).join(", ") : "" }];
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
