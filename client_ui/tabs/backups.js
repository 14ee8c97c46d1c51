/** Backups: make one, or go back to one. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatSize, formatTime, named, paragraph, t } from "../i18n.js";
import { done } from "../notices.js";
import { stacked } from "../widgets/tabs.js";
import { lossesView } from "./losses.js";
import { confirm } from "../widgets/confirm.js";
import { badge, button, footer, note, row, section } from "../widgets/controls.js";
import { pageOf, pagedList } from "../widgets/list.js";

/** @typedef {{name: string, kind: string, createdAt: string, bytes: number, owner: string}} Backup */

/** @type {Record<string, import("../i18n.js").Phrase>} */
const KINDS = {
  daily: "Daily",
  manual: "Manual",
  dream: "Before consolidating",
  restore: "Before a restore",
  legacy: "From the old plugin",
};

export function backupsView() {
  const folder = note();
  folder.classList.add("grow");
  const others = h("input", { type: "checkbox", onchange: () => list.restart() });
  const othersLabel = t("Show those of other stores in this folder");
  const othersSwitch = h("label", { class: "check", hidden: true }, others, othersLabel);
  const list = pagedList({
    label: t("Backups"),
    size: 5,
    key: (/** @type {Backup} */ { name }) => name,
    render: backupItem,
    empty: () => t("No backups yet. One is made each day, and before each dream."),
    async load(range) {
      const answer = await api.get("backups");
      folder.textContent = t("Kept in {folder}", { folder: answer.folder });
      othersSwitch.hidden = answer.others.length === 0;
      return pageOf(others.checked && answer.others.length ? answer.others : answer.items, range);
    },
  });
  const create = button(t("Back up now"), async () => {
    await api.post("backups");
    await done(t("Backed up."));
  });
  const { element, refresh } = stacked(lossesView(), row(folder, create), othersSwitch, list);
  return { element: section(t("Backups"), "", element), refresh };
}

/** @param {Backup} backup */
function backupItem({ name, kind, createdAt, bytes, owner }) {
  const time = formatTime(createdAt);

  async function restore() {
    const question = t("Go back to the backup of {time}?", { time });
    const effect = t("It replaces your present data, which is backed up first.");
    const all = h("input", { type: "checkbox" });
    const label = t("Also bring back what I forgot or erased since");
    const choice = h("label", { class: "check" }, all, label);
    if (!(await confirm(question, t("Restore"), h("p", {}, effect), choice))) return;
    const result = await api.post("backups/restore", { name, withForgotten: all.checked });
    const { stillForgotten: forgotten, stillErased: erased } = result;
    const lines = [
      t("Restored."),
      forgotten && t("Forgotten since, and still in the trash: {n}.", { n: forgotten }),
      erased && t("Erased since, and still gone: {n}.", { n: erased }),
    ];
    await done(paragraph(lines), result);
  }

  const facts = [
    h("span", { title: name }, time),
    badge(named(KINDS, kind)),
    // The old plugin saved each layer apart, at the same moment.
    kind === "legacy" && t(name.startsWith("pinned") ? "Pinned" : "Recallable"),
    owner === "other" && badge(t("Of another store")),
    owner === "unknown" && t("Perhaps of another store"),
    formatSize(bytes),
  ];
  return footer(facts, button(t("Restore"), restore, "quiet"));
}
