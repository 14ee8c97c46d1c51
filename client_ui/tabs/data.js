/** The ways in and out: import, export and backups. */

import { request } from "../api.js";
import { download, h } from "../dom.js";
import { t, today } from "../i18n.js";
import { button, row, section } from "../widgets/controls.js";
import { stacked } from "../widgets/tabs.js";
import { backupsView } from "./backups.js";
import { importView } from "./import.js";

export function dataTab() {
  return stacked(importView(), exportSection(), backupsView());
}

function exportSection() {
  const chats = h("input", { type: "checkbox", checked: true });

  /**
   * @param {string} format
   * @param {string} extension
   */
  async function save(format, extension) {
    const file = await request("GET", "export", { format, chats: chats.checked });
    download(await file.blob(), `lan-memory-${today()}.${extension}`);
  }

  return section(
    t("Export"),
    t(
      "JSONL imports again without loss. Markdown is for reading. Moods and the shared past go with the chat history.",
    ),
    row(
      h("label", { class: "check grow" }, chats, t("Include chat history")),
      row(
        button(t("Export JSONL"), () => save("jsonl", "jsonl")),
        button(t("Export Markdown"), () => save("markdown", "md")),
      ),
    ),
  );
}
