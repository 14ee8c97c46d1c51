/** The Pinned, Recallable and Experience tabs, which differ only in their words and labels. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { formatDay, t } from "../i18n.js";
import { done } from "../notices.js";
import { badge, budgetMeter, button, footer, note, option, prose } from "../widgets/controls.js";
import { row, searchBox, stack, warning } from "../widgets/controls.js";
import { editInPlace, pagedList } from "../widgets/list.js";
import { origin, scopeBadge } from "../widgets/origin.js";
import { stacked, tabbed } from "../widgets/tabs.js";
import { changesView, revisionList } from "./changes.js";
import { LAYERS, addForm, editForm, idOf, labelsOf } from "./entry.js";
import { trashView } from "./trash.js";

/** @import { Entry, Layer } from "./entry.js" */

const MOST_TAGS_OFFERED = 200;

/** @param {Layer} layer */
export function layerTab(layer) {
  const views = tabbed(t("View"), [
    { id: "entries", label: t("Entries"), build: () => entriesView(layer) },
    { id: "trash", label: t("Trash"), build: () => trashView(layer) },
    { id: "changes", label: t("Changes"), build: () => changesView(layer) },
  ]);
  views.element.classList.add("with-lead");
  views.element.prepend(note(t(LAYERS[layer].about)));
  return views;
}

/** @param {Layer} layer */
function entriesView(layer) {
  const words = LAYERS[layer];
  const search = searchBox(t("Search"), () => list.restart());
  const tags = tagFilter(layer, () => list.restart());
  const budget = h("div");
  const list = pagedList({
    label: t("Entries"),
    key: idOf,
    render: (entry, item) => entryItem(layer, entry, item),
    empty: () => t(search.value || tags.select.value ? "Nothing matches." : words.empty),
    async load(range) {
      const order = layer === "pinned" ? "oldest" : "newest";
      const filters = { query: search.value.trim(), tag: tags.select.value };
      return api.get("memory", { layer, order, ...filters, ...range });
    },
  });
  const adding = addForm(layer, tags.suggestions.id, () => {
    search.value = tags.select.value = ""; // Or the new entry could be hidden.
    list.restart();
  });
  const view = stacked(adding, budget, row(search, tags.select, tags.suggestions), list);
  return {
    element: view.element,
    async refresh() {
      await Promise.all([tags.refresh(), view.refresh(), layer === "pinned" && showBudget(budget)]);
    },
  };
}

/** @param {HTMLElement} place */
async function showBudget(place) {
  const { used, limit, leftOut } = (await api.get("status")).pinBudget;
  const n = leftOut.length;
  const advice = t("{n} {n|pin does|pins do} not fit in the prompt. Shorten or delete some.", {
    n,
  });
  fill(place, stack(budgetMeter(t("Prompt budget"), used, limit, n > 0), n > 0 && warning(advice)));
}

/**
 * @param {Layer} layer
 * @param {() => unknown} onchange
 */
function tagFilter(layer, onchange) {
  const isCategory = layer === "experience";
  const label = t(isCategory ? "Filter by category" : "Filter by tag");
  const select = h("select", { "aria-label": label, onchange });
  const suggestions = h("datalist", { id: `lan-labels-${layer}` });

  async function refresh() {
    /** @type {{items: {tag: string, count: number}[]}} */
    const { items } = await api.get("memory/tags", { layer });
    const chosen = select.value;
    const offered = items.filter(({ tag }, n) => tag && (n < MOST_TAGS_OFFERED || tag === chosen));
    const all = option("", t(isCategory ? "All categories" : "All tags"));
    fill(select, all, ...offered.map(({ tag, count }) => option(tag, `${tag} (${count})`)));
    fill(suggestions, ...offered.map(({ tag }) => option(tag, "")));
    select.value = offered.some(({ tag }) => tag === chosen) ? chosen : "";
    if (select.value !== chosen) onchange();
  }

  return { select, suggestions, refresh };
}

/**
 * @param {Layer} layer
 * @param {Entry} entry
 * @param {HTMLElement} item
 */
function entryItem(layer, entry, item) {
  const target = { layer, id: idOf(entry) };
  const past = h("div");
  const edit = () => editInPlace(item, (close) => editForm(layer, entry, close));
  const remove = async () => done(t("Moved to the trash."), await api.delete("memory", target));
  const versions = button(t("Versions"), toggleVersions, "quiet");
  versions.setAttribute("aria-expanded", "false");

  async function toggleVersions() {
    fill(past, !past.hasChildNodes() && (await revisionList(layer, entry)));
    versions.setAttribute("aria-expanded", String(past.hasChildNodes()));
  }

  const facts = [
    entry.fits === false && badge(t("Does not fit"), "bad"),
    ...labelsOf(entry).map((label) => badge(label)),
    scopeBadge(entry.scope),
    layer === "pinned" ? t("{n} bytes", { n: entry.bytes ?? 0 }) : formatDay(entry.created_at),
    origin(entry),
  ];
  const actions = [button(t("Edit"), edit, "quiet"), versions];
  return [
    prose(entry.content),
    footer(facts, actions, button(t("Delete"), remove, "quiet danger")),
    past,
  ];
}
