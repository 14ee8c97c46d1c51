/** What a persona knows of the user: whose memory it keeps, and what a card calls them. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { changed, done, guarded } from "../notices.js";
import { note } from "../widgets/controls.js";
import { settingRows } from "../widgets/settings.js";

/** @import { Persona } from "./persona.js" */

export function memoryRows() {
  let id = "";
  let isSaving = false;
  const label = t("Keeps its own memory");
  const own = h("input", { type: "checkbox", role: "switch", "aria-label": label });
  const hint = t("For stories: it sees nothing of yours, and no other persona sees its chats.");
  const naming = settingRows([
    {
      name: "user_name",
      label: t("Your name"),
      hint: t("What every character card calls you."),
      isText: true,
    },
  ]);

  own.onchange = guarded(async () => {
    const ownMemory = own.checked;
    isSaving = true;
    try {
      await api.put("persona/memory", { id, ownMemory }).finally(() => (isSaving = false));
    } catch (error) {
      await changed();
      throw error;
    }
    await done(
      ownMemory
        ? t("From its next turn, it sees nothing of your memory.")
        : t("It now shares your memory. What it kept for itself stays stored, and unused."),
    );
  });

  /** @param {Persona} persona */
  function show(persona) {
    id = persona.id;
    if (!isSaving) own.checked = persona.ownMemory;
    naming.element.hidden = persona.kind !== "card";
    naming.element.querySelector("input")?.setAttribute("placeholder", persona.userName);
    return naming.refresh();
  }

  const text = h("div", { class: "grow" }, label, note(hint));
  const element = h("div", {}, h("label", { class: "setting" }, text, own), naming.element);
  return { element, show };
}
