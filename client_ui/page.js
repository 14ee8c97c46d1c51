/** The settings page: a header and its tabs. DSH and the standalone page both show this. */

import { h, loadStyles } from "./dom.js";
import { header } from "./header.js";
import { language, t } from "./i18n.js";
import { failed, notices, onChange } from "./notices.js";
import { consolidateTab } from "./tabs/consolidate.js";
import { dataTab } from "./tabs/data.js";
import { historyTab } from "./tabs/history.js";
import { inboxTab } from "./tabs/inbox.js";
import { layerTab } from "./tabs/layer.js";
import { moodTab } from "./tabs/mood.js";
import { personaTab } from "./tabs/persona.js";
import { tabbed } from "./widgets/tabs.js";

const STATUS_EVERY_MS = 10_000;
const OPEN_TAB = "lan-memory:tab";

export const styled = loadStyles("page.css");

/**
 * @param {{offersSamples: boolean}} options
 * @returns {{element: HTMLElement, watch: () => () => void}} `watch` keeps the page current
 *   until the function that it returns is called
 */
export function settingsPage({ offersSamples }) {
  const waiting = h("span", { class: "count" });
  const head = header(offersSamples);
  const tabs = pageTabs(waiting);
  tabs.element.hidden = true;

  async function refreshStatus() {
    const status = await head.refresh();
    waiting.textContent = status.inbox ? String(status.inbox) : "";
    const cameUp = status.running && tabs.element.hidden;
    if (cameUp) tabs.element.hidden = false;
    return { running: status.running, cameUp };
  }

  async function refresh() {
    if (!tabs.element.hidden) await Promise.all([refreshStatus(), tabs.refresh().catch(failed)]);
    else if ((await refreshStatus()).running) await tabs.refresh().catch(failed);
  }

  async function tick() {
    if (!document.hidden && (await refreshStatus()).cameUp) await tabs.refresh().catch(failed);
  }

  function watch() {
    const timer = setInterval(tick, STATUS_EVERY_MS);
    window.addEventListener("focus", refresh);
    onChange(refresh);
    refresh();
    return () => {
      clearInterval(timer);
      window.removeEventListener("focus", refresh);
    };
  }

  const element = h("div", { class: "lan", lang: language() }, head.element, tabs.element, notices);
  return { element, watch };
}

/** @param {HTMLElement} waiting shows how many proposals the inbox holds */
function pageTabs(waiting) {
  return tabbed(
    t("Lan"),
    [
      { id: "pinned", label: t("Pinned"), build: () => layerTab("pinned") },
      { id: "memory", label: t("Recallable"), build: () => layerTab("memory") },
      { id: "experience", label: t("Experience"), build: () => layerTab("experience") },
      { id: "inbox", label: [t("Inbox"), " ", waiting], build: inboxTab },
      { id: "history", label: t("History"), build: historyTab },
      { id: "persona", label: t("Persona"), build: personaTab },
      { id: "mood", label: t("Mood"), build: moodTab },
      { id: "consolidate", label: t("Consolidate"), build: consolidateTab },
      { id: "data", label: t("Data"), build: dataTab },
    ],
    {
      kind: "tabs",
      first: sessionStorage.getItem(OPEN_TAB),
      onOpen: (id) => sessionStorage.setItem(OPEN_TAB, id),
    },
  );
}
