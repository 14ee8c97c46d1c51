/** Facts proposed from the user's own words, waiting for a yes or a no. */

import { api } from "../api.js";
import { formatDay, paragraph, t } from "../i18n.js";
import { translated } from "../messages.js";
import { announce, changed, done, secretsFound, undo } from "../notices.js";
import { comparison } from "../widgets/comparison.js";
import { button, footer, form, note, prose } from "../widgets/controls.js";
import { row, submitButton, textArea } from "../widgets/controls.js";
import { editInPlace, pagedList } from "../widgets/list.js";
import { origin, scopeBadge, scopeChoice } from "../widgets/origin.js";
import { stacked } from "../widgets/tabs.js";
import { dateBadges, kindBadge } from "./details.js";
import { labelBadges, quoteOf } from "./entry.js";
import { learningSettings } from "./learning-settings.js";

/**
 * @typedef {import("./entry.js").Entry
 *   & Record<"reason" | "replaces" | "extractor", string>} Proposal
 */
/** @typedef {{ids: string[], content?: string, scope?: string}} Acceptance */
/** @typedef {Map<string, {body: () => Acceptance, close: () => void}>} OpenEdits */

export function inboxTab() {
  /** @type {Proposal[]} */
  let shown = [];
  /** @type {OpenEdits} */
  const edits = new Map();
  const rejectAll = async () => {
    const ids = shown.map(({ id }) => id);
    await reject(ids);
    for (const id of ids) edits.get(id)?.close();
  };
  const all = footer(
    [],
    button(t("Reject these"), rejectAll),
    button(t("Accept these"), () => accept(shown, edits)),
  );
  all.hidden = true;
  const list = pagedList({
    label: t("Proposals"),
    key: (/** @type {Proposal} */ { id }) => id,
    render: (proposal, item) => proposalItem(proposal, item, edits),
    empty: () => t("Nothing is waiting. A fact shows here when Lan needs your word on it."),
    async load(range) {
      const page = await api.get("inbox", range);
      shown = page.items;
      all.hidden = shown.length < 2;
      return page;
    },
  });
  const hint = note(t("Facts from your own words that Lan did not save by itself."));
  return stacked(hint, list, all, learningSettings());
}

/**
 * @param {Proposal} proposal
 * @param {HTMLElement} item
 * @param {OpenEdits} edits
 */
function proposalItem(proposal, item, edits) {
  const { id, content, replaces } = proposal;
  const edit = () => editInPlace(item, (close) => editor(proposal, edits, close));
  const facts = [
    kindBadge(proposal),
    ...labelBadges(proposal),
    ...dateBadges(proposal),
    scopeBadge(proposal.scope),
    formatDay(proposal.created_at),
    origin(proposal),
  ];
  return [
    replaces ? comparison([{ content: replaces }], [{ content }]) : prose(content),
    quoteOf(proposal),
    note(t("Why it waits: {reason}.", { reason: whyItWaits(proposal) })),
    footer(
      facts,
      button(t("Accept"), () => accept([proposal], edits)),
      button(t("Edit"), edit, "quiet"),
      button(t("Reject"), () => reject([id]), "quiet danger"),
    ),
  ];
}

/** @param {Proposal} proposal */
function whyItWaits({ reason, extractor }) {
  if (reason) return translated(reason);
  return t(extractor === "model" ? "it was set aside for your review" : "simple rules found it");
}

/**
 * @param {Proposal} proposal
 * @param {OpenEdits} edits
 * @param {() => void} closeForm
 */
function editor(proposal, edits, closeForm) {
  const { id, content, scope } = proposal;
  const text = textArea(t("Text"), { required: true, value: content });
  const where = scopeChoice(scope);
  const close = () => (edits.delete(id), closeForm());
  edits.set(id, { body: () => ({ ids: [id], content: text.value, scope: where?.value }), close });
  const buttons = row(where, button(t("Cancel"), close), submitButton(t("Accept")));
  return form({ submit: () => accept([proposal], edits), cancel: close }, text, buttons);
}

/**
 * One with an open edit is accepted as edited, which takes a call of its own.
 * @param {Proposal[]} proposals
 * @param {OpenEdits} edits
 */
async function accept(proposals, edits) {
  const ids = proposals.map(({ id }) => id);
  const plain = ids.filter((id) => !edits.has(id));
  /** @type {{operation: string, secrets: string[]}[]} */
  const saved = [];
  try {
    for (const edit of ids.flatMap((id) => edits.get(id) ?? [])) {
      saved.push(await api.post("inbox/accept", edit.body()));
      edit.close();
    }
    if (plain.length) saved.push(await api.post("inbox/accept", { ids: plain }));
    const secrets = saved.flatMap((result) => result.secrets);
    const message = [savedInWords(proposals), secrets.length && secretsFound(secrets)];
    announce(paragraph(message), async () => {
      for (const { operation } of [...saved].reverse()) await undo(operation);
    });
  } finally {
    await changed();
  }
}

/** @param {Proposal[]} proposals */
function savedInWords(proposals) {
  const n = proposals.filter(({ replaces }) => replaces).length;
  return n
    ? t("Saved, replacing {n} older {n|entry|entries}.", { n })
    : t("Saved under Recallable.");
}

/** @param {string[]} ids */
async function reject(ids) {
  await done(
    t("Rejected. It will not be proposed again."),
    await api.post("inbox/reject", { ids }),
  );
}
