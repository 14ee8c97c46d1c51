/** The latest days at a glance: the hours that had moods, and the Vibe that closed each day. */

import { h } from "./dom.js";
import { formatTime, t } from "./i18n.js";

/** @typedef {{day: string, vibe: string, count: number, hours: number[], before: number | null}} Day */

// An hour with this many moods is drawn at full height.
const BUSY = 8;

/**
 * @param {Day} day
 * @param {() => unknown} open
 */
export function dayRow({ day, vibe, count, hours }, open) {
  const date = formatTime(`${day}T12:00`, { weekday: "short", month: "short", day: "numeric" });
  const total = t("{count} {count|mood|moods}", { count });
  return h(
    "button",
    { type: "button", class: "mood-day", onclick: open, title: `${day} · ${total}` },
    h("span", { class: "mood-date" }, date),
    h("span", { class: "mood-hours", role: "img", "aria-label": total }, hours.map(hourBar)),
    h("span", { class: "mood-closing", dir: "auto" }, vibe || "…"),
  );
}

/** @param {number} count */
function hourBar(count) {
  const bar = h("span", { class: count ? "used" : undefined });
  bar.style.setProperty("--busy", String(Math.min(count / BUSY, 1)));
  return bar;
}
