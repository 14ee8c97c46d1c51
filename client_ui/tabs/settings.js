/** The everyday settings that belong to no other tab. */

import { languageChoices, t } from "../i18n.js";
import { note } from "../widgets/controls.js";
import { dayChoices, settingRows } from "../widgets/settings.js";
import { stacked } from "../widgets/tabs.js";

/** @returns {import("../widgets/settings.js").Setting} */
export function languageSetting() {
  return {
    name: "language",
    label: t("Language"),
    hint: t("For personas, commands and this page. In DSH the page follows DSH."),
    choices: [
      ["zh", "中文"],
      ["en", "English"],
    ],
    onSaved: (detail) => languageChoices.dispatchEvent(new CustomEvent("choice", { detail })),
  };
}

export function settingsTab() {
  const rows = settingRows([
    languageSetting(),
    {
      name: "auto_recall",
      label: t("Recall without being asked"),
      hint: t("Memories that bear on a message go with it."),
    },
    {
      name: "secrets",
      label: t("Keys, passwords and ID numbers"),
      hint: t("What happens to one before it is stored."),
      choices: [
        ["redact", t("Mask it")],
        ["warn", t("Keep it, and warn")],
        ["off", t("Do not check")],
      ],
    },
    {
      name: "trash_days",
      label: t("Keep the trash for"),
      hint: t("What went there before that cannot be restored."),
      choices: dayChoices(),
    },
    {
      name: "agenda_bytes",
      label: t("Room for the agenda, in bytes"),
      hint: t("A chat is told it once a day. 0 turns it off."),
      max: 65_536,
    },
    {
      name: "persona_in_apps",
      label: t("Use the persona in Claude Code and Codex"),
      hint: t("When off, they get the memory alone."),
    },
    {
      name: "subagent_pins",
      label: t("Give subagents the pins"),
      hint: t("When off, they get only the project's instructions."),
    },
  ]);
  return stacked(
    rows,
    note(t("Other settings are under About you, Agenda, Persona, Mood and History → Recording.")),
    note(t("Set the model, folders and addresses in a terminal, with “lan-memory config”.")),
  );
}
