/** What an import would add or did add, and why it skips the rest. */

import { h } from "../dom.js";
import { named, t } from "../i18n.js";
import { translated } from "../messages.js";
import { secretsFound } from "../notices.js";
import { badge, disclosure, footer, note, prose, stack, warning } from "../widgets/controls.js";
import { LAYER_NAMES } from "./entry.js";

/** @import { Phrase } from "../i18n.js" */
/** @typedef {{text: string, line?: number, item?: number, cause: string}} Detail */
/**
 * @typedef {object} Remark
 * @property {string} code
 * @property {Record<string, string | number>} values
 * @property {boolean} warning
 * @property {string} text in the server's words
 */
/**
 * @typedef {object} Report
 * @property {{code: string, label: string}[]} formats
 * @property {Record<string, number>} added
 * @property {number} total
 * @property {{kind: string, text: string}[]} samples
 * @property {{code: string, reason: string, count: number, examples: string[], details: Detail[]}[]} skipped
 * @property {string[]} secrets
 * @property {Remark[]} remarks
 * @property {string | null} operation
 */

/** @type {Record<string, Phrase>} */
const KINDS = {
  ...LAYER_NAMES,
  inbox: "Proposals",
  chats: "Chats",
  turns: "Turns",
  topics: "Chat topics",
  moods: "Moods",
  bonds: "Shared past",
  personas: "Personas",
  focus: "Focus notes",
  projects: "Attached projects",
};
/** @type {Record<string, Phrase>} */
const SKIPS = {
  present: "Already stored",
  repeated: "Repeated in the file",
  forgotten: "Forgotten by you earlier",
  empty: "Empty",
  unreadable: "Unreadable",
  too_long: "Too long",
  trashed: "Deleted at the source",
  forgotten_there: "Forgotten at the source",
  not_a_fact: "Not a fact",
  private: "Private",
  hidden: "Hidden messages",
  abandoned: "Abandoned branches",
  heading: "Headings",
  conflict: "In conflict with what is stored",
  attachment: "Images and attached files",
  markup: "Comments and marks",
  index: "Index lines",
  no_project: "Instructions with no project",
  other_file: "Other files",
};
/** @type {Record<string, Phrase>} Where the server's words name a command, and the page has a control. */
const OWN_WORDS = {
  no_project: "It is a project's instruction. Say which project it is for.",
  use_persona: "To talk to {name}, choose it under Persona.",
  card_edited:
    "{name} is here already, and your edits stay. Under Persona it can be reset to the card.",
  keeps_apart:
    "This persona keeps a memory of its own, and sees none of yours. Change that under Persona.",
};

/**
 * @param {Report} report
 * @param {boolean} isPreview
 */
export function reportView(report, isPreview) {
  const { formats, added, total, samples, skipped, secrets, remarks } = report;
  const names = formats.map(({ label }) => translated(label));
  const counts = Object.entries(added)
    .filter(([, n]) => n > 0)
    .map(([kind, n]) => badge(`${named(KINDS, kind)} ${n.toLocaleString()}`, "good"));
  const lead = isPreview ? t("This would be added:") : t("This was added:");
  const waits = skipped.some(({ code }) => code === "no_project");
  const nothing = waits ? t(OWN_WORDS.no_project) : t("There is nothing new in this file.");
  const shown = samples.map(({ kind, text }) =>
    h("li", {}, prose(text), footer([named(KINDS, kind)])),
  );
  return stack(
    note(t("Read as: {formats}", { formats: names.join(", ") })),
    h("p", { class: "row start" }, total ? lead : nothing, counts),
    remarks.map((remark) => remark.warning && warning(remarkText(remark))),
    isPreview && shown.length > 0 && h("ul", { class: "list inset" }, shown),
    skipped.map(({ code, reason, count, examples, details }) =>
      disclosure(
        t("Skipped {n}: {why}", { n: count, why: named(SKIPS, code, reason) }),
        note(named(OWN_WORDS, code, translated(reason))),
        details.map((detail, n) => prose(detailText(detail, examples[n]))),
      ),
    ),
    secrets.length > 0 && warning(secretsFound(secrets)),
    remarks.map((remark) => !remark.warning && note(remarkText(remark))),
  );
}

/** @param {Remark} remark */
function remarkText({ code, values, text }) {
  return Object.hasOwn(OWN_WORDS, code) ? t(OWN_WORDS[code], values) : translated(text);
}

/**
 * @param {Detail} detail
 * @param {string} example the same in the server's words: the place, a colon and the cause
 */
function detailText({ text: file, line, item, cause }, example) {
  const numbered = line ? t("{file}, line {n}", { file, n: line }) : file;
  const place = item ? t("{file}, item {n}", { file, n: item }) : numbered;
  const why = file ? example.slice(example.indexOf(": ", file.length) + 2) : example;
  return [place, cause && translated(why)].filter(Boolean).join(": ");
}
