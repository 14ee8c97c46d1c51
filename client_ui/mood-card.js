/** The card that shows one mood: Vibe on a line, and the other pools when opened. */

import { h } from "./dom.js";
import { language, t } from "./i18n.js";

/** @param {import("./mood.js").Mood} mood */
export function moodCard({ vibe, sparks, reflections, will }) {
  /** @type {[string, string[]][]} */
  const pools = [
    [t("Sparks"), sparks],
    [t("Reflections"), reflections],
    [t("Will"), will],
  ];
  const groups = pools
    .filter(([, items]) => items.length)
    .map(([name, items]) => h("div", {}, h("dt", {}, name), ...items.map(poolItem)));
  const summary = h(
    "summary",
    {},
    h("span", { class: "lan-mood-name" }, t("Vibe")),
    h("span", { class: "lan-mood-vibe", dir: "auto" }, vibe || "…"),
  );
  const body = groups.length > 0 && h("dl", {}, groups);
  return h("details", { class: "lan-mood", lang: language() }, summary, body);
}

/** @param {string} text */
function poolItem(text) {
  return h("dd", { dir: "auto" }, text);
}
