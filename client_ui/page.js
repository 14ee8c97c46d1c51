/** The settings page: a header and its tabs. DSH and the standalone page both show this. */

import { fill, h, loadStyles } from "./dom.js";
import { header } from "./header.js";
import { language } from "./i18n.js";
import { failed, notices, onChange } from "./notices.js";
import { commandNote, isUnderWay } from "./setup.js";
import { pageTabs } from "./views.js";
import { welcome } from "./welcome.js";
import { stacked } from "./widgets/tabs.js";

const STATUS_EVERY_MS = 10_000;
const SETUP_EVERY_MS = 1_000;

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
  const body = stacked(welcome(tabs.open), tabs);
  body.element.hidden = true;
  const foot = h("footer", { hidden: true });
  let lastCounts = "";
  let isSettingUp = false;

  async function refreshStatus() {
    const status = await head.refresh();
    waiting.textContent = status.inbox ? String(status.inbox) : "";
    isSettingUp = isUnderWay(status.setup);
    if (status.command && foot.hidden) {
      fill(foot, commandNote(status.command));
      foot.hidden = false;
    }
    if (status.running) body.element.hidden = false;
    const counts = String([status.pinned, status.memory, status.experience, status.inbox]);
    const hasNews = status.running && counts !== lastCounts;
    lastCounts = counts;
    return { running: status.running, hasNews };
  }

  async function refresh() {
    if (!body.element.hidden) await Promise.all([refreshStatus(), body.refresh().catch(failed)]);
    else if ((await refreshStatus()).running) await body.refresh().catch(failed);
  }

  /** Lan learns in the background, so the open view can fall behind with no action here. */
  async function tick() {
    if (!document.hidden && (await refreshStatus()).hasNews) await body.refresh().catch(failed);
  }

  function watch() {
    const timer = setInterval(tick, STATUS_EVERY_MS);
    const setupTimer = setInterval(() => isSettingUp && tick(), SETUP_EVERY_MS);
    window.addEventListener("focus", refresh);
    onChange(refresh);
    refresh();
    return () => {
      clearInterval(timer);
      clearInterval(setupTimer);
      window.removeEventListener("focus", refresh);
    };
  }

  const element = h(
    "div",
    { class: "lan", lang: language() },
    head.element,
    body.element,
    foot,
    notices,
  );
  return { element, watch };
}
