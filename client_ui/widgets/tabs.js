/** A tab list. Each panel is built when first opened and then kept, with whatever was typed in it. */

import { h } from "../dom.js";
import { failed } from "../notices.js";

/** @import { View } from "./list.js" */
/** @import { Child } from "../dom.js" */
/** @typedef {{id: string, label: Child, build: () => View, group?: string}} Tab */

let lists = 0;

/**
 * @param {string} label
 * @param {Tab[]} tabs
 * @param {{kind?: string, first?: string | null, onOpen?: (id: string) => void}} [options]
 * @returns {View & {open: (id: string) => Promise<void>}}
 */
export function tabbed(label, tabs, { kind = "segments", first, onOpen } = {}) {
  const prefix = `lan-tabs-${++lists}`;
  const panel = h("div", { role: "tabpanel", id: prefix });
  /** @type {View[]} */
  const views = [];
  let current = Math.max(
    tabs.findIndex(({ id }) => id === first),
    0,
  );

  const buttons = tabs.map((tab, n) => {
    const roles = { role: "tab", id: `${prefix}-${tab.id}`, "aria-controls": prefix };
    return h("button", { type: "button", ...roles, onclick: () => open(n) }, tab.label);
  });

  function draw() {
    buttons.forEach((tab, n) => {
      tab.setAttribute("aria-selected", String(n === current));
      tab.tabIndex = n === current ? 0 : -1;
    });
    panel.setAttribute("aria-labelledby", buttons[current].id);
    panel.replaceChildren((views[current] ??= tabs[current].build()).element);
  }

  /** @param {number} n */
  async function open(n) {
    const opened = (n + tabs.length) % tabs.length;
    current = opened;
    draw();
    buttons[current].focus();
    onOpen?.(tabs[current].id);
    panel.ariaBusy = "true";
    await views[current].refresh().catch(failed);
    if (current === opened) panel.ariaBusy = null;
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const to = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    open(to);
  }

  draw();
  const roles = { role: "tablist", "aria-label": label };
  const list = h("div", { class: kind, ...roles, onkeydown }, underCaptions(tabs, buttons));
  return {
    element: h("div", { class: "stack" }, list, panel),
    refresh: () => views[current].refresh(),
    open: (id) => open(tabs.findIndex((tab) => tab.id === id)),
  };
}

/**
 * @param {string} group
 * @param {Tab[]} tabs
 * @returns {Tab[]}
 */
export function grouped(group, tabs) {
  return tabs.map((tab) => ({ ...tab, group }));
}

/**
 * Every tab stays in sight, so that none has to be looked for behind its group's name.
 * @param {Tab[]} tabs
 * @param {HTMLElement[]} buttons
 */
function underCaptions(tabs, buttons) {
  return [...new Set(tabs.map(({ group }) => group))].flatMap((group) => {
    const members = buttons.filter((_, n) => tabs[n].group === group);
    if (!group) return members;
    for (const member of members) member.setAttribute("aria-description", group);
    const caption = h("span", { class: "caption", "aria-hidden": true }, group);
    return h("div", { class: "group", role: "none" }, caption, h("div", { role: "none" }, members));
  });
}

/**
 * @param {...(View | import("../dom.js").Leaf)} parts
 * @returns {View} the parts one above the other, refreshed together
 */
export function stacked(...parts) {
  /** @type {(part: unknown) => part is View} */
  const isView = (part) => part instanceof Object && "refresh" in part;
  const children = parts.map((part) => (isView(part) ? part.element : part));
  return {
    element: h("div", { class: "stack" }, children),
    refresh: () => Promise.all(parts.filter(isView).map((view) => view.refresh())),
  };
}
