/** A persona's lore: read, edit, switch off and remove its entries. */

import { ApiError, api } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { done } from "../notices.js";
import { badge, button, disclosure, footer, form, note, prose, row } from "../widgets/controls.js";
import { searchBox, submitButton, textArea, textInput, warning } from "../widgets/controls.js";
import { editInPlace, pagedList } from "../widgets/list.js";

/**
 * @typedef {object} LoreEntry
 * @property {string} id the persona's
 * @property {string} entry
 * @property {string} revision
 * @property {string} title
 * @property {string} content
 * @property {string[]} keys
 * @property {string[]} secondaryKeys
 * @property {string[]} groups
 * @property {boolean} enabled
 * @property {boolean} constant
 * @property {number} probability
 */

/** A pattern may hold commas of its own. */
const KEY = /\/(?:\\.|[^/\\])+\/[a-z]*(?=\s*(?:[,，]|$))|[^,，\s][^,，]*/g;

export function loreView() {
  let persona = "";
  const [label, summary] = [t("Lorebook"), h("span")];
  const search = searchBox(t("Search the lore"), () => list.restart());
  const removeAll = button(t("Remove imported lorebooks"), async () => {
    const removed = await api.delete("persona/lorebooks", { id: persona });
    await done(t("Removed the imported lorebooks."), removed);
  });
  const tools = row(search, removeAll);
  const list = pagedList({
    label,
    size: 10,
    key: (/** @type {LoreEntry} */ { id, entry }) => `${id}/${entry}`,
    render: loreItem,
    empty: () =>
      search.value
        ? t("No entry holds that text.")
        : t("No lore yet. Import card also takes a lorebook, and adds it to this persona."),
    async load(range) {
      const id = persona;
      const page = await api.get("persona/lore", { id, query: search.value, ...range });
      if (id === persona) {
        summary.textContent = page.total ? t("Lorebook ({n})", { n: page.total }) : label;
        [tools.hidden, removeAll.hidden] = [!page.total, !page.imported];
      }
      return { ...page, items: page.items.map((/** @type {object} */ item) => ({ ...item, id })) };
    },
  });

  /** @param {string} id */
  function show(id) {
    if (id === persona) return list.refresh();
    [persona, search.value] = [id, ""];
    return list.restart();
  }

  search.classList.add("grow");
  summary.textContent = label;
  return { element: disclosure(summary, tools, list.element), show };
}

/**
 * @param {LoreEntry} lore
 * @param {HTMLElement} item
 */
function loreItem(lore, item) {
  const { id, entry, revision, enabled, keys, secondaryKeys, groups, probability } = lore;
  const toggle = async () => {
    const saved = await api.patch("persona/lore", { id, entry, enabled: !enabled });
    await done(t("Saved. It applies from the next turn."), saved);
  };
  const remove = async () => {
    const removed = await api.delete("persona/lore", { id, entry, revision });
    await done(t("Removed the lore entry."), removed);
  };
  const facts = [
    !enabled && badge(t("Switched off"), "bad"),
    lore.constant && badge(t("Always sent"), "accent"),
    !lore.constant && keys.length > 0 && t("Keys: {keys}", { keys: keys.join(", ") }),
    secondaryKeys.length > 0 && t("Second keys: {keys}", { keys: secondaryKeys.join(", ") }),
    probability < 100 && badge(t("{n}% chance", { n: probability }), "outline"),
    ...groups.map((name) => badge(t("Group: {name}", { name }), "outline")),
  ];
  return [
    lore.title && h("strong", { dir: "auto" }, lore.title),
    h("p", { class: "prose brief", dir: "auto" }, lore.content),
    footer(
      facts,
      button(t("Edit"), () => editInPlace(item, (close) => loreForm(lore, close)), "quiet"),
      button(enabled ? t("Switch off") : t("Switch on"), toggle, "quiet"),
      button(t("Remove"), remove, "quiet danger"),
    ),
  ];
}

/**
 * @param {LoreEntry} lore
 * @param {() => void} close
 */
function loreForm(lore, close) {
  const { id, entry } = lore;
  let { revision } = lore;
  const title = textInput(t("Title of the entry"), { value: lore.title });
  const content = textArea(t("Text"), { required: true, value: lore.content, dir: "auto" });
  const keys = textInput(t("Keys, with commas between"), { value: lore.keys.join(", ") });
  const constant = h("input", { type: "checkbox", checked: lore.constant });
  const [conflict, keysAtFirst] = [h("div"), keys.value];

  async function showConflict() {
    /** @type {{items: LoreEntry[]}} */
    const { items } = await api.get("persona/lore", { id, entry });
    const [stored] = items;
    if (!stored) return;
    revision = stored.revision;
    const text = t("This entry was changed elsewhere, as below. Save again to replace it.");
    fill(conflict, warning(h("p", {}, text), prose(stored.content), note(stored.keys.join(", "))));
  }

  async function submit() {
    const fields = { title: title.value, content: content.value, constant: constant.checked };
    const newKeys = keys.value === keysAtFirst ? lore.keys : (keys.value.match(KEY) ?? []);
    try {
      const body = { id, entry, revision, ...fields, keys: newKeys };
      const saved = await api.patch("persona/lore", body);
      close();
      await done(t("Saved. It applies from the next turn."), saved);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      await showConflict();
    }
  }

  const always = h("label", { class: "check grow" }, constant, t("Always sent"));
  const buttons = row(always, button(t("Cancel"), close), submitButton(t("Save")));
  return form(
    { submit, cancel: close },
    captioned(title),
    content,
    captioned(keys),
    conflict,
    buttons,
  );
}

/**
 * A field that is filled in no longer shows its placeholder.
 * @param {HTMLInputElement} input
 */
function captioned(input) {
  const caption = input.placeholder;
  input.placeholder = "";
  return h("label", { class: "field" }, note(caption), input);
}
