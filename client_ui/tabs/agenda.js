/** What has just passed, what is due, and the user's time zone. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatTime, language, t } from "../i18n.js";
import { note } from "../widgets/controls.js";
import { settingRows } from "../widgets/settings.js";
import { factGroup } from "./entry-item.js";

/** @import { Entry } from "./entry.js" */
/** @typedef {{id: string, stage: string, daysAway: number | null, entry: Entry}} Item */

const DAYS_SHOWN = 365;

/** @type {[string, import("../i18n.js").Phrase][]} */
const STAGES = [
  ["today", "Today"],
  ["ongoing", "Under way"],
  ["passed", "Just passed"],
  ["ahead", "Coming up"],
  ["undated", "No date yet"],
];

export function agendaTab() {
  const [date, zone] = [h("h3"), note()];
  const empty = h(
    "p",
    { class: "empty", hidden: true },
    t("Nothing is due. Mention a plan or a birthday in a chat, and it shows here."),
  );
  const groups = STAGES.map(([stage, phrase]) => stageGroup(stage, t(phrase)));
  const settings = zoneSetting();

  async function refresh() {
    /** @type {{today: string, timeZone: string | null, utcOffset: string, items: Item[]}} */
    const { today, timeZone, utcOffset, items } = await api.get("agenda", { days: DAYS_SHOWN });
    date.textContent = formatTime(`${today}T12:00`, { dateStyle: "full" });
    zone.textContent = t("{zone}. A chat hears of a plan in the six days before it.", {
      zone: timeZone ?? `UTC${utcOffset}`,
    });
    empty.hidden = items.length > 0;
    return Promise.all([settings.refresh(), ...groups.map((group) => group.show(items))]);
  }

  const parts = [h("div", {}, date, zone), empty, groups.map((group) => group.element)];
  const element = h("div", { class: "stack" }, ...parts, h("section", {}, settings.element));
  return { element, refresh };
}

/**
 * @param {string} stage
 * @param {string} label
 */
function stageGroup(stage, label) {
  const group = factGroup(label);
  const distance = new Intl.RelativeTimeFormat(language(), { numeric: "auto" });
  /** @param {Item} item */
  const marked = ({ entry, daysAway: n }) => ({ entry, mark: n ? distance.format(n, "day") : "" });
  /** @param {Item[]} items */
  const show = (items) => group.show(items.filter((item) => item.stage === stage).map(marked));
  return { element: group.element, show };
}

function zoneSetting() {
  /** @type {[string, string][]} */
  const zones = Intl.supportedValuesOf("timeZone").map((name) => [name, name]);
  return settingRows([
    {
      name: "time_zone",
      label: t("Time zone"),
      hint: t("It decides when your day begins."),
      choices: [["", t("As my apps report it")], ...zones],
    },
  ]);
}
