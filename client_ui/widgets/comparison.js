/** Texts before and after a change, with the words that went and came marked. */

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { prose } from "./controls.js";

/** @typedef {{content: string, caption?: string}} Side */

// Chinese is compared by character, since its word breaks shift when a sentence is reworded.
const WORD = /(\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+)/u;

/**
 * @param {Side[]} before
 * @param {Side[]} after
 */
export function comparison(before, after) {
  return h(
    "div",
    { class: "comparison" },
    lines(before, after, "del", t("Before")),
    lines(after, before, "ins", t("After")),
  );
}

/**
 * @param {Side[]} sides
 * @param {Side[]} others
 * @param {"del" | "ins"} mark
 * @param {string} label
 */
function lines(sides, others, mark, label) {
  const known = new Set(others.flatMap(({ content }) => content.toLowerCase().split(WORD)));
  /** @type {(part: string, n: number) => Node | string} */
  const marked = (part, n) => (n % 2 && !known.has(part.toLowerCase()) ? h(mark, {}, part) : part);
  return sides.map(({ content, caption }) =>
    h(
      "div",
      { class: mark },
      h("span", { class: "note" }, label),
      prose(others.length ? content.split(WORD).map(marked) : content),
      caption && h("span", { class: "note" }, caption),
    ),
  );
}
