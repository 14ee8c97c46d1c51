/** The Pinned, Recallable and Experience tabs, which differ only in their words and labels. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { budgetMeter, note, option, row, searchBox, stack, warning } from "../widgets/controls.js";
import { pagedList } from "../widgets/list.js";
import { stacked, tabbed } from "../widgets/tabs.js";
import { addForm } from "./entry-forms.js";
import { entryItem } from "./entry-item.js";
import { LAYERS, NO_TAG, idOf } from "./entry.js";
import { trashView } from "./trash.js";

/** @import { Entry, Layer } from "./entry.js" */

const MOST_TAGS_SUGGESTED = 200;

/** @param {Layer} layer */
export function layerTab(layer) {
  const views = tabbed(t("View"), [
    { id: "entries", label: t("Entries"), build: () => entriesView(layer) },
    { id: "trash", label: t("Trash"), build: () => trashView(layer) },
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
    render: (/** @type {Entry} */ entry, item) => entryItem(layer, entry, item),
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
  const advice = t("{n} {n|pin does|pins do} not fit in the prompt. Shorten or forget some.", {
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
  const isNone = (/** @type {string} */ tag) => layer === "pinned" && tag === NO_TAG;

  async function refresh() {
    /** @type {{items: {tag: string, count: number}[]}} */
    const { items } = await api.get("memory/tags", { layer });
    const chosen = select.value;
    const offered = items.filter(({ tag }) => tag);
    const all = option("", t(isCategory ? "All categories" : "All tags"));
    const choices = offered.map(({ tag, count }) =>
      option(tag, `${isNone(tag) ? t("No tag") : tag} (${count})`),
    );
    const common = offered.slice(0, MOST_TAGS_SUGGESTED).filter(({ tag }) => !isNone(tag));
    fill(select, all, choices);
    fill(suggestions, ...common.map(({ tag }) => option(tag, "")));
    select.value = offered.some(({ tag }) => tag === chosen) ? chosen : "";
    if (select.value !== chosen) onchange();
  }

  return { select, suggestions, refresh };
}
