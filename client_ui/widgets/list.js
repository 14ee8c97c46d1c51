/** Lists that hold one page of the server's items at a time. */

import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { failed } from "../notices.js";
import { showChatTitles } from "./chat-titles.js";
import { button, note } from "./controls.js";

/** @import { Child } from "../dom.js" */
/** @typedef {{element: HTMLElement, refresh: () => Promise<unknown>}} View */
/** @typedef {{limit: number, offset: number}} Range */

/**
 * @template Item
 * @typedef {object} Source
 * @property {string} label
 * @property {(range: Range) => Promise<{items: Item[], count: number}>} load
 * @property {(item: Item) => string} key
 * @property {(item: Item, element: HTMLLIElement) => Child} render
 * @property {() => string} [empty] what to do next, when there is nothing to show
 * @property {number} [size]
 */

const EDIT_CLOSED = "lan-edit-closed";

/**
 * @template Item
 * @param {Source<Item>} source
 * @returns {View & {restart: () => Promise<unknown>}}
 */
export function pagedList(source) {
  const { size = 25 } = source;
  const list = h("ul", { class: "list", "aria-label": source.label, tabIndex: -1 });
  const empty = h("p", { class: "empty", hidden: true });
  const draw = itemDrawer(list, source);
  let [offset, count, latest] = [0, 0, 0];

  /** @param {number} to */
  const turn = async (to) => {
    offset = Math.max(to, 0);
    await refresh();
    list.scrollIntoView({ block: "start" });
  };
  const position = note();
  const previous = button(t("Previous"), () => turn(offset - size));
  const next = button(t("Next"), () => turn(offset + size));
  const pager = h("div", { class: "pager", hidden: true }, position, previous, next);

  /** @returns {Promise<void>} */
  async function refresh() {
    const mine = ++latest;
    const page = await source.load({ limit: size, offset });
    if (mine !== latest) return; // A slow answer must not replace a newer one.
    count = page.count;
    if (offset && offset >= count) {
      offset = Math.max(Math.ceil(count / size) - 1, 0) * size;
      return refresh();
    }
    draw(page.items);
    showChatTitles(list);
    empty.hidden = count > 0;
    empty.textContent = count ? "" : (source.empty?.() ?? "");
    pager.hidden = count <= size;
    const last = offset + page.items.length;
    position.textContent = t("{first}–{last} of {count}", { first: offset + 1, last, count });
    previous.disabled = offset === 0;
    next.disabled = last >= count;
  }

  // The item was held back while its form was open, and may be out of date.
  list.addEventListener(EDIT_CLOSED, () => refresh().catch(failed));

  const restart = () => {
    offset = 0;
    return refresh().catch(failed);
  };
  return { element: h("div", {}, list, empty, pager), refresh, restart };
}

/**
 * Pages an answer that came whole.
 * @template Item
 * @param {Item[]} items
 * @param {Range} range
 */
export function pageOf(items, { limit, offset }) {
  return { count: items.length, items: items.slice(offset, offset + limit) };
}

/**
 * Puts a form in place of an item until it closes.
 * @param {HTMLElement} item
 * @param {(close: () => void) => HTMLFormElement} editor
 */
export function editInPlace(item, editor) {
  const shown = [...item.childNodes];
  const opener = document.activeElement;
  const close = () => {
    fill(item, shown);
    if (opener instanceof HTMLElement) opener.focus();
    item.dispatchEvent(new Event(EDIT_CLOSED, { bubbles: true }));
  };
  fill(item, editor(close));
  item.querySelector("textarea")?.focus();
}

/**
 * Redraws only the items that changed, and never one that is being edited, so that a reload
 * costs the user neither typed text nor their place.
 * @template Item
 * @param {HTMLElement} list
 * @param {Source<Item>} source
 */
function itemDrawer(list, { key, render }) {
  /** @type {Map<string, {element: HTMLLIElement, json: string}>} */
  let drawn = new Map();

  /** @param {Item} item */
  function drawOne(item) {
    const [old, json] = [drawn.get(key(item)), JSON.stringify(item)];
    if (old && (old.json === json || old.element.querySelector("form"))) return old;
    const element = h("li", { tabIndex: -1 });
    fill(element, render(item, element));
    return { element, json };
  }

  return (/** @type {Item[]} */ items) => {
    const focusedAt = [...list.children].findIndex((item) => item.matches(":focus-within"));
    const editing = [...drawn].filter(([, { element }]) => element.querySelector("form"));
    const fresh = new Map(items.map((item) => [key(item), drawOne(item)]));
    drawn = new Map([...editing.filter(([id]) => !fresh.has(id)), ...fresh]);
    const elements = [...drawn.values()].map(({ element }) => element);
    for (const child of [...list.querySelectorAll(":scope > li")]) {
      if (!elements.some((element) => element === child)) child.remove();
    }
    elements.forEach((element, n) => {
      if (list.children[n] !== element) list.insertBefore(element, list.children[n] ?? null);
    });
    if (focusedAt >= 0 && !list.matches(":focus-within")) {
      (elements[focusedAt] ?? elements.at(-1) ?? list).focus({ preventScroll: true });
    }
  };
}
