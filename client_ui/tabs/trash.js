/** A layer's forgotten entries, and with Recallable's, forgotten words: restore or erase them. */

import { api } from "../api.js";
import { formatTime, t } from "../i18n.js";
import { done } from "../notices.js";
import { badge, button, footer, note, prose, row, searchBox } from "../widgets/controls.js";
import { pagedList } from "../widgets/list.js";
import { origin } from "../widgets/origin.js";
import { stacked } from "../widgets/tabs.js";
import { labelBadges } from "./entry.js";
import { purge } from "./erasing.js";

/** @import { Entry, Layer } from "./entry.js" */
/**
 * @typedef {object} Trashed
 * @property {string} id
 * @property {Layer | "forgotten"} layer
 * @property {Entry & {of?: object}} row `of` is the entry that a forgotten wording came from
 * @property {string} removedAt
 * @property {object} by
 * @property {boolean} outside
 */

const MOST_ERASED_BY_ID = 1000;

/** @param {Layer} layer */
export function trashView(layer) {
  const search = searchBox(t("Search the trash"), () => list.restart());
  const retention = note();
  const eraseAll = button(t("Empty the trash"), () => eraseMatching(layer, search.value.trim()));
  const list = pagedList({
    label: t("Trash"),
    key: (/** @type {Trashed} */ { id }) => id,
    render: trashedItem,
    empty: () => t(search.value ? "Nothing matches." : "The trash is empty."),
    async load(range) {
      const query = search.value.trim();
      const page = await api.get("trash", { layer, query, ...range });
      if (query !== search.value.trim()) return page;
      eraseAll.disabled = page.count === 0;
      eraseAll.textContent = query
        ? t("Erase {n} {n|match|matches}", { n: page.count })
        : t("Empty the trash");
      retention.textContent = page.days
        ? t("Entries stay here for {n} {n|day|days}.", { n: page.days })
        : t("Entries stay here until you erase them.");
      return page;
    },
  });
  return stacked(row(search, eraseAll), list, retention);
}

/**
 * Only what this list holds, and never another layer's trash.
 * @param {Layer} layer
 * @param {string} query
 */
async function eraseMatching(layer, query) {
  /** @type {{items: Trashed[], count: number}} */
  const { items, count } = await api.get("trash", { layer, query, limit: MOST_ERASED_BY_ID });
  if (!count) return done(t("Nothing matches."));
  const question = t("Erase {n} {n|entry|entries} for good?", { n: count });
  const ids = items.map(({ id }) => id);
  if (ids.length === count) return purge({ ids }, question);
  const isEverything = (await api.get("trash", { limit: 0 })).count === count;
  if (isEverything) return purge({ trash: true }, question);
  await purge({ ids }, t("Erase the newest {n} of {count} for good?", { n: ids.length, count }));
}

/** @param {Trashed} trashed */
function trashedItem({ id, layer, row: entry, removedAt, by, outside }) {
  const ids = [id];
  const restore = async () => done(t("Restored."), await api.post("trash/restore", { ids }));
  const eraseOne = () => purge({ ids }, t("Erase this entry for good?"));
  const facts = [
    layer === "forgotten" && badge(t(entry.of ? "Earlier wording" : "Said in a chat"), "accent"),
    ...labelBadges(entry),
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
