/** A layer's deleted entries: restore them, or erase them for good. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatTime, t } from "../i18n.js";
import { done } from "../notices.js";
import { confirm } from "../widgets/confirm.js";
import { badge, button, footer, note, prose, row, searchBox } from "../widgets/controls.js";
import { pagedList } from "../widgets/list.js";
import { origin } from "../widgets/origin.js";
import { stacked } from "../widgets/tabs.js";
import { labelsOf } from "./entry.js";

/** @import { Entry, Layer } from "./entry.js" */
/** @typedef {{id: string, row: Entry, removedAt: string, by: object, outside: boolean}} Trashed */

/** @param {Layer} layer */
export function trashView(layer) {
  const search = searchBox(t("Search the trash"), () => list.restart());
  const retention = note();
  const eraseAll = button(t("Empty the trash"), () =>
    erase({ trash: true }, t("Erase the trash of all three layers for good?")),
  );
  const list = pagedList({
    label: t("Trash"),
    key: (/** @type {Trashed} */ { id }) => id,
    render: trashedItem,
    empty: () => t(search.value ? "Nothing matches." : "The trash is empty."),
    async load(range) {
      const page = await api.get("trash", { layer, query: search.value.trim(), ...range });
      eraseAll.disabled = page.count === 0;
      retention.textContent = page.days
        ? t("Deleted entries stay here for {n} {n|day|days}.", { n: page.days })
        : t("Deleted entries stay here until you erase them.");
      return page;
    },
  });
  return stacked(row(search, eraseAll), list, retention);
}

/** @param {Trashed} trashed */
function trashedItem({ id, row: entry, removedAt, by, outside }) {
  const ids = [id];
  const restore = async () => done(t("Restored."), await api.post("trash/restore", { ids }));
  const eraseOne = () => erase({ ids }, t("Erase this entry for good?"), prose(entry.content));
  const facts = [
    ...labelsOf(entry).map((label) => badge(label)),
    formatTime(removedAt),
    outside ? t("Removed from the file outside Lan") : origin(by),
  ];
  return [
    prose(entry.content),
    footer(
      facts,
      button(t("Restore"), restore, "quiet"),
      button(t("Erase"), eraseOne, "quiet danger"),
    ),
  ];
}

/**
 * @param {{ids: string[]} | {trash: true}} what
 * @param {string} question
 * @param {Node} [shown]
 */
async function erase(what, question, shown) {
  const caution = h("p", {}, t("This cannot be undone."));
  if (!(await confirm(question, t("Erase"), shown, caution))) return;
  const { backups, stillIn } = await api.post("purge", what);
  const sentences = [
    t("Erased. Your chat app and its model provider may still hold the text."),
    backups.length && t("These backups still hold it: {names}.", { names: backups.join(", ") }),
    stillIn.length &&
      t("{n} other {n|entry has|entries have} the same text.", { n: stillIn.length }),
  ];
  await done(sentences.filter(Boolean).join(" "));
}
