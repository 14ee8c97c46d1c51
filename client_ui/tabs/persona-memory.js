/** What a persona knows of the user: whose memory it keeps, and what a card calls them. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { announce } from "../notices.js";
import { note, settingLine } from "../widgets/controls.js";
import { savedOnChange, settingRows, toggle } from "../widgets/settings.js";

/** @import { Persona } from "./persona.js" */

export function memoryRows() {
  let id = "";
  const label = t("Keeps its own memory");
  const own = toggle();
  own.control.ariaLabel = label;
  const hint = t("For stories: it sees nothing of yours, and no other persona sees its chats.");
  const naming = settingRows([
    {
      name: "user_name",
      label: t("Your name"),
      hint: t("What every character card calls you."),
      isText: true,
    },
  ]);

  const showOwn = savedOnChange(own, async (ownMemory) => {
    await api.put("persona/memory", { id, ownMemory });
    announce(
      ownMemory
        ? t("From its next turn, it sees nothing of your memory.")
        : t("It now shares your memory. What it kept for itself stays stored, and unused."),
    );
  });

  /** @type {(persona: Persona, askedAt: number) => Promise<unknown>} */
  function show(persona, askedAt) {
    id = persona.id;
    showOwn(persona.ownMemory, askedAt);
    naming.element.hidden = persona.kind !== "card";
    naming.element.querySelector("input")?.setAttribute("placeholder", persona.userName);
    return naming.refresh();
  }

  const element = h("div", {}, settingLine(label, note(hint), own.control), naming.element);
  return { element, show };
}
