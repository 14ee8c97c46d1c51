/** The settings that decide what Lan learns, and how much of it a chat is told. */

import { t } from "../i18n.js";
import { disclosure } from "../widgets/controls.js";
import { settingRows } from "../widgets/settings.js";

/** @returns {import("../widgets/list.js").View} */
export function learningSettings() {
  const rows = settingRows([
    {
      name: "inbox",
      label: t("Learn from chats"),
      hint: t("A model finds far more, and is sent your messages. Rules are free and local."),
      choices: [
        ["auto", t("By a model, or else rules")],
        ["model", t("By a model only")],
        ["rules", t("By rules only")],
        ["off", t("Off")],
      ],
    },
    {
      name: "inbox_auto_accept",
      label: t("Save without asking"),
      hint: t("The rest wait in the Inbox, as doubtful facts always do. Nothing is ever pinned."),
      choices: [
        [null, t("A model's verified facts")],
        [true, t("Also what rules find")],
        [false, t("Nothing")],
      ],
    },
    {
      name: "memory_line",
      label: t("Show memory in the chat"),
      hint: t(
        "Under each reply in DSH: what was remembered and recalled. A new standing instruction always shows.",
      ),
    },
    {
      name: "learning_daily_tokens",
      label: t("Tokens a day"),
      hint: t("The most that learning may spend. What does not fit waits for the next day."),
      max: 1_000_000_000,
    },
    {
      name: "profile_bytes",
      label: t("Room for the profile, in bytes"),
      hint: t("It is sent with every chat. 0 turns it off."),
      max: 65_536,
    },
  ]);
  return { ...rows, element: disclosure(t("Learning settings"), rows.element) };
}
