/** What an import would add or did add, and why it skips the rest. */

import { h } from "../dom.js";
import { named, t } from "../i18n.js";
import { translated } from "../messages.js";
import { secretsFound } from "../notices.js";
import { badge, disclosure, footer, note, prose, stack, warning } from "../widgets/controls.js";
import { CAUSES, FORMATS, REASONS, REMARKS } from "./import-wording.js";
import { CAUTIONS } from "./persona-card.js";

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
 * @property {{code: string, reason: string, count: number, details: Detail[]}[]} skipped
 * @property {string[]} secrets
 * @property {Remark[]} remarks
 * @property {string | null} operation
 */

/** @type {Record<string, Phrase>} */
const KINDS = {
  pinned: "Pinned",
  memory: "Recallable",
  experience: "Experience",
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
  forgotten: "Deleted by you earlier",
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

/**
 * @param {Report} report
 * @param {boolean} isPreview
 */
export function reportView(report, isPreview) {
  const { formats, added, total, samples, skipped, secrets, remarks } = report;
  const names = formats.map(({ code, label }) => named(FORMATS, code, label));
  const counts = Object.entries(added)
    .filter(([, n]) => n > 0)
    .map(([kind, n]) => badge(`${named(KINDS, kind)} ${n.toLocaleString()}`, "good"));
  const lead = isPreview ? t("This would be added:") : t("This was added:");
  const waits = skipped.some(({ code }) => code === "no_project");
  const nothing = waits ? t(REASONS.no_project) : t("There is nothing new in this file.");
  const examples = samples.map(({ kind, text }) =>
    h("li", {}, prose(text), footer([named(KINDS, kind)])),
  );
  return stack(
    note(t("Read as: {formats}", { formats: names.join(", ") })),
    h("p", { class: "row start" }, total ? lead : nothing, counts),
    remarks.map((remark) => remark.warning && warning(remarkText(remark))),
    isPreview && examples.length > 0 && h("ul", { class: "list inset" }, examples),
    skipped.map(({ code, reason, count, details }) =>
      disclosure(
        t("Skipped {n}: {why}", { n: count, why: named(SKIPS, code, reason) }),
        note(named(REASONS, code, reason)),
        details.map((detail) => prose(detailText(detail))),
      ),
    ),
    secrets.length > 0 && warning(secretsFound(secrets)),
    remarks.map((remark) => !remark.warning && note(remarkText(remark))),
  );
}

/** @param {Remark} remark */
function remarkText({ code, values, text }) {
  const [phrases, key] = code === "card" ? [CAUTIONS, String(values.caution)] : [REMARKS, code];
  const error = translated(String(values.error ?? ""));
  return Object.hasOwn(phrases, key) ? t(phrases[key], { ...values, error }) : translated(text);
}

/** @param {Detail} detail */
function detailText({ text: file, line, item, cause }) {
  const numbered = line ? t("{file}, line {n}", { file, n: line }) : file;
  const place = item ? t("{file}, item {n}", { file, n: item }) : numbered;
  return [place, cause && named(CAUSES, cause)].filter(Boolean).join(": ");
}
