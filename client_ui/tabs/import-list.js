/** The latest imports, each of which can still be undone. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { formatTime, t } from "../i18n.js";
import { undo } from "../notices.js";
import { button, footer, prose } from "../widgets/controls.js";

/**
 * @typedef {object} Import
 * @property {string} operation
 * @property {string} at
 * @property {number} entries
 * @property {boolean} chats
 * @property {boolean} personas
 */

export function earlierImports() {
  const list = h("ul", { class: "list", "aria-label": t("Earlier imports") });
  const element = h("div", { hidden: true }, h("h4", {}, t("Earlier imports")), list);
  let drawn = "";

  async function refresh() {
    /** @type {{items: Import[]}} */
    const { items } = await api.get("imports");
    element.hidden = items.length === 0;
    if (drawn !== JSON.stringify(items)) fill(list, items.map(item));
    drawn = JSON.stringify(items);
  }

  return { element, refresh };
}

/** @param {Import} past */
function item({ operation, at, entries, chats, personas }) {
  const parts = [
    chats && t("Chats"),
    personas && t("Personas"),
    entries && t("{n} imported {n|entry|entries}", { n: entries }),
  ];
  const takeBack = button(t("Undo"), () => undo(operation), "quiet");
  return h("li", {}, prose(parts.filter(Boolean).join(" · ")), footer([formatTime(at)], takeBack));
}
