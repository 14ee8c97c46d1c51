/** Every view of the page, in its group. A new view is one more line here. */

import { t } from "./i18n.js";
import { aboutTab } from "./tabs/about.js";
import { agendaTab } from "./tabs/agenda.js";
import { changesTab } from "./tabs/changes.js";
import { consolidateTab } from "./tabs/consolidate.js";
import { dataTab } from "./tabs/data.js";
import { historyTab } from "./tabs/history.js";
import { inboxTab } from "./tabs/inbox.js";
import { layerTab } from "./tabs/layer.js";
import { moodTab } from "./tabs/mood.js";
import { personaTab } from "./tabs/persona.js";
import { settingsTab } from "./tabs/settings.js";
import { grouped, tabbed } from "./widgets/tabs.js";

const OPEN_TAB = "lan-memory:tab";

/** @param {HTMLElement} waiting shows how many proposals the inbox holds */
export function pageTabs(waiting) {
  const views = [
    ...grouped(t("What she knows"), [
      { id: "about", label: t("About you"), build: aboutTab },
      { id: "agenda", label: t("Agenda"), build: agendaTab },
      { id: "pinned", label: t("Pinned"), build: () => layerTab("pinned") },
      { id: "memory", label: t("Recallable"), build: () => layerTab("memory") },
      { id: "experience", label: t("Experience"), build: () => layerTab("experience") },
      { id: "inbox", label: [t("Inbox"), " ", waiting], build: inboxTab },
    ]),
    ...grouped(t("Who she is"), [
      { id: "persona", label: t("Persona"), build: personaTab },
      { id: "mood", label: t("Mood"), build: moodTab },
    ]),
    ...grouped(t("What happened"), [
      { id: "history", label: t("History"), build: historyTab },
      { id: "changes", label: t("Changes"), build: changesTab },
    ]),
    ...grouped(t("Upkeep"), [
      { id: "consolidate", label: t("Consolidate"), build: consolidateTab },
      { id: "data", label: t("Data"), build: dataTab },
      { id: "settings", label: t("Settings"), build: settingsTab },
    ]),
  ];
  return tabbed(t("Lan"), views, {
    kind: "tabs",
    first: sessionStorage.getItem(OPEN_TAB),
    onOpen: (id) => sessionStorage.setItem(OPEN_TAB, id),
  });
}
