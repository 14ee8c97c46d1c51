/** An entry in a list, with what is known about it and what can be done with it. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { formatDay, paragraph, t } from "../i18n.js";
import { done, noteRemoval, removals } from "../notices.js";
import { badge, button, footer, prose } from "../widgets/controls.js";
import { editInPlace, pageOf, pagedList } from "../widgets/list.js";
import { origin, scopeBadge } from "../widgets/origin.js";
import { revisionList } from "./changes.js";
import { dateBadges, kindBadge } from "./details.js";
import { editForm } from "./entry-forms.js";
import { idOf, labelBadges, quoteOf } from "./entry.js";

/** @import { Entry, Layer } from "./entry.js" */

/** @param {string} label the heading, which is hidden while there is nothing under it */
export function factGroup(label) {
  /** @type {{entry: Entry, mark?: string}[]} */
  let facts = [];
  const list = pagedList({
    label,
    key: (/** @type {typeof facts[0]} */ { entry }) => idOf(entry),
    render: ({ entry, mark }, item) => entryItem("memory", entry, item, { isGrouped: true, mark }),
    load: async (range) => pageOf(facts, range),
  });

  /** @param {typeof facts} shown */
  function show(shown) {
    facts = shown;
    return list.refresh();
  }

  const element = h("section", { class: "facts-group" }, h("h3", {}, label), list.element);
  return { element, show };
}

/**
 * @param {Layer} layer
 * @param {Entry} entry
 * @param {HTMLElement} item
 * @param {{isGrouped?: boolean, mark?: string}} [options] a heading takes the place of the kind
 */
export function entryItem(layer, entry, item, { isGrouped, mark } = {}) {
  const past = h("div");
  const edit = () => editInPlace(item, (close) => editForm(layer, entry, close));
  const versions = button(t("Versions"), toggleVersions, "quiet");
  versions.ariaExpanded = "false";

  /** @param {Node | null} list */
  function showVersions(list) {
    fill(past, list);
    versions.ariaExpanded = String(Boolean(list));
  }

  async function toggleVersions() {
    showVersions(past.hasChildNodes() ? null : await revisionList(layer, entry));
    removals.addEventListener("removal", () => showVersions(null), { once: true });
  }

  const facts = [
    mark && badge(mark),
    entry.fits === false && badge(t("Does not fit"), "bad"),
    entry.source === "learned" && badge(t("Learned"), "good"),
    !isGrouped && kindBadge(entry),
    ...labelBadges(entry),
    ...dateBadges(entry),
    scopeBadge(entry.scope),
    layer === "pinned" ? t("{n} bytes", { n: entry.bytes ?? 0 }) : formatDay(statedAt(entry)),
    origin(entry),
  ];
  const actions = [
    button(t("Edit"), edit, "quiet"),
    versions,
    button(t("Forget"), () => remove(layer, entry), "quiet danger"),
  ];
  return [prose(entry.content), quoteOf(entry), footer(facts, actions), past];
}

/**
 * A corrected fact dates from its correction.
 * @param {Entry} entry
 */
function statedAt({ history, created_at, updated_at }) {
  return (Array.isArray(history) && history.length > 0 && updated_at) || created_at;
}

/**
 * @param {Layer} layer
 * @param {Entry} entry
 */
async function remove(layer, entry) {
  const gone = await api.delete("memory", { layer, id: idOf(entry) });
  if (!gone.operation) {
    return done(t("Nothing was forgotten: that entry was changed or removed elsewhere."));
  }
  noteRemoval();
  const n = gone.turns;
  await done(
    paragraph([
      t("Moved to the trash."),
      n && t("{n} {n|turn|turns} of chat went with it, and will reach no model again.", { n }),
    ]),
    gone,
  );
}
