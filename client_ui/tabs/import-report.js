/** What an import would add or did add, and why it skips the rest. */

import { h } from "../dom.js";
import { named, t } from "../i18n.js";
import { secretsFound } from "../notices.js";
import { badge, disclosure, footer, note, prose, stack, warning } from "../widgets/controls.js";

/** @import { Phrase } from "../i18n.js" */
/**
 * @typedef {object} Report
 * @property {{label: string}[]} formats
 * @property {Record<string, number>} added
 * @property {number} total
 * @property {{kind: string, text: string}[]} samples
 * @property {{code: string, reason: string, count: number, examples: string[]}[]} skipped
 * @property {string[]} secrets
 * @property {string[]} notes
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
  moods: "Moods",
  personas: "Personas",
  focus: "Focus notes",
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
  not_a_fact: "Not a fact",
  private: "Private",
  hidden: "Hidden messages",
  abandoned: "Abandoned branches",
  heading: "Headings",
  conflict: "In conflict with what is stored",
  attachment: "Images and attached files",
  other_file: "Other files",
};

/**
 * @param {Report} report
 * @param {boolean} isPreview
 */
export function reportView({ formats, added, total, samples, skipped, secrets, notes }, isPreview) {
  const counts = Object.entries(added)
    .filter(([, n]) => n > 0)
    .map(([kind, n]) => badge(`${named(KINDS, kind)} ${n.toLocaleString()}`, "good"));
  const lead = isPreview ? t("This would be added:") : t("This was added:");
  const examples = samples.map(({ kind, text }) =>
    h("li", {}, prose(text), footer([named(KINDS, kind)])),
  );
  return stack(
    note(t("Read as: {formats}", { formats: formats.map(({ label }) => label).join(", ") })),
    h("p", { class: "row start" }, total ? lead : t("There is nothing new in this file."), counts),
    isPreview && examples.length > 0 && h("ul", { class: "list inset" }, examples),
    skipped.map(({ code, reason, count, examples: texts }) =>
      disclosure(
        t("Skipped {n}: {why}", { n: count, why: named(SKIPS, code, reason) }),
        note(reason),
        texts.map((text) => prose(text)),
      ),
    ),
    secrets.length > 0 && warning(secretsFound(secrets)),
    notes.map((text) => note(text)),
  );
}
