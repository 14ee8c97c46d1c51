/** Entries that a file lost outside Lan: take them back, or let them go. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { done } from "../notices.js";
import { comparison } from "../widgets/comparison.js";
import { button, note, row, stack, warning } from "../widgets/controls.js";

/** @typedef {{content: string}} Wording */
/** @typedef {{before: Wording, after: Wording | null}} Lost */

const SHOWN = 5;

export function lossesView() {
  const element = h("div", { hidden: true });

  async function refresh() {
    /** @type {{count: number, items: {changes: Lost[]}[]}} */
    const { count, items } = await api.get("losses");
    const shown = items.flatMap(({ changes }) => changes).slice(0, SHOWN);
    element.hidden = count === 0;
    fill(element, count > 0 && offer(count, shown));
  }

  return { element, refresh };
}

/**
 * @param {number} count
 * @param {Lost[]} shown
 */
function offer(count, shown) {
  const takeBack = async () => done(t("Restored."), await api.post("losses/take-back"));
  async function dismiss() {
    await api.post("losses/dismiss");
    await done(t("Dismissed. What was removed is in the trash."));
  }
  const news = t("Outside Lan, {n} {n|entry was|entries were} removed or set back.", { n: count });
  return stack(
    warning(h("p", {}, news)),
    ...shown.map(({ before, after }) => comparison([before], after ? [after] : [])),
    count > shown.length && note(t("{n} more {n|entry|entries}", { n: count - shown.length })),
    row(button(t("Take back"), takeBack, "primary"), button(t("I meant it"), dismiss)),
  );
}
