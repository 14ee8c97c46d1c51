/** Deleted personas. */

import { api } from "../api.js";
import { formatTime, t } from "../i18n.js";
import { done } from "../notices.js";
import { button, disclosure, footer, note, prose } from "../widgets/controls.js";
import { pageOf, pagedList } from "../widgets/list.js";

/** @typedef {{id: string, name: string, removedAt: string}} Deleted */

/** @param {(id: string) => void} onRestored */
export function personaTrash(onRestored) {
  const retention = note();
  const list = pagedList({
    label: t("Deleted personas"),
    size: 10,
    key: (/** @type {Deleted} */ { id }) => id,
    render({ id, name, removedAt }) {
      const restore = async () => {
        await api.post("personas/restore", { id });
        onRestored(id);
        await done(t("Restored."));
      };
      return [prose(name), footer([formatTime(removedAt)], button(t("Restore"), restore, "quiet"))];
    },
    empty: () => t("The trash is empty."),
    async load(range) {
      const { items, days } = await api.get("personas/trash");
      retention.hidden = !days;
      retention.textContent = t("A deleted persona stays here for {n} {n|day|days}.", { n: days });
      return pageOf(items, range);
    },
  });
  return { element: disclosure(t("Trash"), list.element, retention), refresh: list.refresh };
}
