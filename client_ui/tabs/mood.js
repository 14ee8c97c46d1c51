/** The mood switches, the days at a glance, and a timeline of the pools. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatTime, t } from "../i18n.js";
import { moodCard } from "../mood-card.js";
import { dayRow } from "../mood-days.js";
import { cardSwitch } from "../mood-switch.js";
import { guarded } from "../notices.js";
import { button, footer, row, section } from "../widgets/controls.js";
import { pagedList } from "../widgets/list.js";
import { origin } from "../widgets/origin.js";
import { settingRows } from "../widgets/settings.js";
import { stacked } from "../widgets/tabs.js";

/** @typedef {import("../mood.js").Mood & {id: string, ts: number | null, persona: string, session: string | null}} Stored */

const PAGE = 20;

export function moodTab() {
  const switches = settingRows(
    [
      {
        name: "mood",
        label: t("Mood"),
        hint: t("The model notes its mood before each reply. It costs a few tokens."),
      },
      {
        name: "mood_card",
        label: t("Mood card"),
        hint: t("Show the mood as a card under each reply in DSH."),
      },
    ],
    cardSwitch.refresh,
  );
  const moods = timeline();
  return stacked(switches, days(moods.startAt), moods);
}

/** @param {(cursor: number | null) => unknown} open */
function days(open) {
  const list = pagedList({
    label: t("Day by day"),
    key: (/** @type {import("../mood-days.js").Day} */ { day }) => day,
    render: (day) =>
      dayRow(
        day,
        guarded(() => open(day.before)),
      ),
    async load() {
      const { items } = await api.get("moods/days");
      element.hidden = items.length === 0;
      return { items, count: items.length };
    },
  });
  const hint = t("When you talked, from midnight to midnight, and the Vibe that ended the day.");
  const element = section(t("Day by day"), hint, h("div", { class: "mood-days" }, list.element));
  element.hidden = true;
  return { element, refresh: list.refresh };
}

/** The log is read from its end by cursor, so the pages have no numbers. */
function timeline() {
  /** @type {string[]} */
  const cursors = [];
  let next = "";
  /** @type {Map<string, string>} */
  let names = new Map();

  const newer = button(t("Newer"), () => (cursors.pop(), list.refresh()));
  const older = button(t("Older"), () => (cursors.push(next), list.refresh()));
  const pager = row(newer, older);
  pager.hidden = true;
  const list = pagedList({
    label: t("Moods"),
    size: PAGE,
    key: (/** @type {Stored} */ { id }) => id,
    render: (mood) => [
      footer([formatTime(mood.ts), names.get(mood.persona) ?? mood.persona, origin(mood)]),
      moodCard(mood),
    ],
    empty: () => t("No moods yet. With Mood on, each reply in a chat adds one here."),
    async load() {
      const query = { limit: PAGE, before: cursors.at(-1) };
      const [page, personas] = await Promise.all([api.get("moods", query), api.get("personas")]);
      /** @type {{id: string, name: string}[]} */
      const known = personas.items;
      names = new Map(known.map(({ id, name }) => [id, name]));
      next = page.next;
      newer.disabled = cursors.length === 0;
      older.disabled = !next;
      pager.hidden = newer.disabled && older.disabled;
      return { items: page.items, count: page.items.length };
    },
  });
  const element = section(t("Timeline"), "", h("div", { class: "timeline" }, list.element), pager);

  /** @param {number | null} cursor */
  async function startAt(cursor) {
    cursors.splice(0, Infinity, ...(cursor === null ? [] : [String(cursor)]));
    await list.refresh();
    element.scrollIntoView({ block: "start" });
  }
  return { element, refresh: list.refresh, startAt };
}
