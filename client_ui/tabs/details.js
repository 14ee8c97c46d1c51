/** A memory's kind, cues and dates: how they read, and the fields that change them. */

import { h } from "../dom.js";
import { formatTime, t, today } from "../i18n.js";
import { badge, note, option, textInput } from "../widgets/controls.js";

/** @import { Entry } from "./entry.js" */

/** @type {Record<string, import("../i18n.js").Phrase>} */
const KINDS = {
  profile: "Who you are",
  person: "People",
  preference: "Preferences",
  instruction: "Instructions",
  project: "Project facts",
  plan: "Plans",
  note: "Other notes",
};
const WHEN = /^(\d{4}|-)-(\d\d-\d\d)(?:T(\d\d:\d\d))?$/;
const LEAP_YEAR = 2000;
const LAST_DAY = "9999-12-31";

/** In the order in which the profile shows them. */
export function kinds() {
  return Object.entries(KINDS).map(([kind, phrase]) => ({ kind, label: t(phrase) }));
}

/** @param {Partial<Entry>} entry */
function kindOf({ kind }) {
  const stated = String(kind).trim().toLowerCase();
  return Object.hasOwn(KINDS, stated) ? stated : "note";
}

/** @param {Partial<Entry>} entry */
export function kindBadge(entry) {
  const kind = kindOf(entry);
  return kind !== "note" && badge(t(KINDS[kind]), "outline");
}

/** @param {Partial<Entry>} entry */
export function dateBadges({ on, until }) {
  const hasEnded = WHEN.test(String(until)) && String(until) < today();
  const last = { day: whenInWords(until) };
  return [
    Boolean(on) && badge(whenInWords(on), "accent"),
    hasEnded && badge(t("Ended {day}", last)),
    Boolean(until) &&
      !hasEnded &&
      until !== String(on).slice(0, 10) &&
      badge(t("Until {day}", last), "accent"),
  ];
}

/** @param {Partial<Entry>} entry */
function cuesOf({ cues }) {
  return [cues ?? []].flat().join(", ");
}

/** @param {Partial<Entry>} entry */
export function cuesFact(entry) {
  const words = cuesOf(entry);
  return words && t("Cues: {words}", { words });
}

/** @param {unknown} when shown as it stands, if a hand edit left it in another form */
function whenInWords(when) {
  const [, year, day, time] = WHEN.exec(String(when)) ?? [];
  // With a time and no zone, it is read as local. A bare day would be read as UTC.
  const moment = `${year === "-" ? LEAP_YEAR : year}-${day}T${time ?? "00:00"}`;
  if (!day || !formatTime(moment)) return String(when);
  if (year !== "-") return formatTime(moment, time ? undefined : { dateStyle: "medium" });
  return t("Every {day}", { day: formatTime(moment, { month: "long", day: "numeric" }) });
}

/** @param {string} text */
export function splitList(text) {
  return text.split(/[,，、]/).flatMap((word) => word.trim() || []);
}

/** @param {Partial<Entry>} entry */
export function detailFields(entry) {
  const kind = h(
    "select",
    { "aria-label": t("Kind") },
    kinds().map((each) => option(each.kind, each.label)),
  );
  kind.value = kindOf(entry);
  const when = whenFields(entry.on);
  const until = h("input", { type: "date", max: LAST_DAY, value: entry.until ?? "" });
  const cues = textInput(t("Cues"), {
    value: cuesOf(entry),
    placeholder: t("Words that recall it, with commas between"),
  });
  const element = h(
    "div",
    { class: "details" },
    labelled(t("Kind"), kind),
    labelled(t("True until"), until),
    labelled(t("Happens on"), when.day),
    h("div", { class: "row start" }, labelled(t("Time"), when.time), when.yearly),
    h("div", { class: "wide" }, labelled(t("Cues"), cues)),
  );
  const values = () => ({
    kind: kind.value,
    cues: splitList(cues.value),
    on: when.value(),
    until: until.value,
  });
  return { element, values };
}

/** @param {unknown} on */
function whenFields(on) {
  const [, year, monthDay, clock = ""] = WHEN.exec(String(on)) ?? [];
  // A date field needs a year, even for what comes round every year.
  const anyYear = monthDay === "02-29" ? LEAP_YEAR : today().slice(0, 4);
  const date = monthDay ? `${year === "-" ? anyYear : year}-${monthDay}` : "";
  const day = h("input", { type: "date", max: LAST_DAY, value: date });
  const time = h("input", { type: "time", value: clock });
  const repeats = h("input", { type: "checkbox", checked: year === "-" });

  function follow() {
    time.disabled = repeats.checked;
    day.required = repeats.checked || Boolean(time.value);
  }

  function value() {
    if (!day.value) return "";
    if (repeats.checked) return `-${day.value.slice(4)}`;
    return time.value ? `${day.value}T${time.value}` : day.value;
  }

  time.oninput = repeats.onchange = follow;
  follow();
  return { day, time, yearly: h("label", { class: "check" }, repeats, t("Every year")), value };
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
function labelled(label, control) {
  return h("label", { class: "labelled" }, note(label), control);
}
