/** One change of a consolidation: before and after, the reason, and what can be done about it. */

import { api } from "../api.js";
import { formatDay, language, named, t } from "../i18n.js";
import { done, undo } from "../notices.js";
import { comparison } from "../widgets/comparison.js";
import { badge, button, footer, form, note, row, submitButton } from "../widgets/controls.js";
import { textArea } from "../widgets/controls.js";
import { editInPlace } from "../widgets/list.js";
import { scopeBadge } from "../widgets/origin.js";

/** @import { Phrase } from "../i18n.js" */
/**
 * @typedef {object} Change
 * @property {string} id
 * @property {"duplicate" | "merge" | "supersede"} kind
 * @property {string} layer
 * @property {string} scope
 * @property {{id: string, content: string, created_at: string}[]} sources
 * @property {string} content
 * @property {"applied" | "planned" | "held" | "refused" | "dropped" | "undone"} status
 * @property {string} code
 * @property {string} reason
 */

/** @type {Record<string, Phrase>} */
const KINDS = { duplicate: "Repeat", merge: "Merge", supersede: "Newer fact" };
/** @type {Record<string, Phrase>} */
const STATUSES = {
  applied: "Applied",
  planned: "Would be applied",
  held: "Held",
  refused: "Refused",
  dropped: "Refused",
  undone: "Undone",
};
/** @type {Record<string, Phrase>} */
const REASONS = {
  duplicate: "The entries say the same.",
  checked: "Every detail is kept.",
  supersession: "The newer fact may replace the older.",
  lost: "A detail would be lost.",
  added: "It adds something that no entry says.",
  negation: "A negation would change.",
  qualifier: "A condition or degree would change.",
  tense: "Past and present would be confused.",
  binding: "A detail would move to another subject.",
  narrowed: "The meaning would be narrower.",
  conflict: "The entries disagree.",
  unchecked: "It could not be checked.",
  unrelated: "The entries are unrelated.",
  bad_ids: "The model named the wrong entries.",
  bad_content: "The model's text is unusable.",
  rejected: "You rejected this before.",
  undone: "It was applied once, and then undone.",
  stale: "An entry has changed since.",
};

/**
 * @param {Change} change
 * @param {HTMLElement} item
 * @param {string | null} operation the run that applied it
 */
export function changeItem(change, item, operation) {
  const { kind, status } = change;
  const tone = status === "applied" ? "good" : "";
  const facts = [badge(named(KINDS, kind)), badge(named(STATUSES, status), tone)];
  return [
    status !== "dropped" && beforeAndAfter(change), // Of that one, no text is kept.
    note(reasonInWords(change)),
    footer([...facts, scopeBadge(change.scope)], actions(change, item, operation)),
  ];
}

/**
 * The server's reason is in English, so Chinese gets its gist and the words that it quotes.
 * @param {Change} change
 */
function reasonInWords({ code, reason }) {
  if (language() === "en") return reason;
  const quoted = reason.match(/“[^”]*”/g) ?? [];
  return [named(REASONS, code, reason), ...quoted].join(" ");
}

/**
 * The report keeps what a run did, so what became of a change is read from its entry.
 * @param {Change} change
 * @param {string | null} operation
 * @returns {Promise<Change>}
 */
export async function withUndoShown(change, operation) {
  if (change.status !== "applied") return change;
  const target = { layer: change.layer, id: change.sources.at(-1)?.id };
  /** @type {{items: {operation: string, action: string}[]}} */
  const { items } = await api.get("memory/revisions", target);
  const later = items.slice(
    0,
    Math.max(
      items.findIndex((one) => one.operation === operation),
      0,
    ),
  );
  const undos = later.filter(({ action }) => action === "undo").length;
  return undos % 2 ? { ...change, status: "undone" } : change;
}

/** @param {Change} change */
function beforeAndAfter({ kind, sources, content }) {
  const dated = sources.map((one) => ({
    content: one.content,
    caption: formatDay(one.created_at),
  }));
  if (kind === "supersede") return comparison(dated.slice(0, 1), dated.slice(1));
  return comparison(dated, [{ content }]);
}

/**
 * @param {Change} change
 * @param {HTMLElement} item
 * @param {string | null} operation
 */
function actions(change, item, operation) {
  const { id, kind, status, sources } = change;
  if (status === "applied" && operation) {
    const ids = sources.map((source) => source.id);
    return button(t("Undo"), () => undo(operation, ids), "quiet");
  }
  if (status !== "held" && status !== "planned") return null;
  const accept = async () => done(t("Applied."), await api.post("dream/reviews/accept", { id }));
  const edit = () => editInPlace(item, (close) => editor(change, close));
  const reject = async () => {
    await api.post("dream/reviews/reject", { id });
    await done(t("Rejected. It will not be proposed again."));
  };
  return [
    button(t("Accept"), accept),
    kind === "merge" && button(t("Edit"), edit, "quiet"),
    button(t("Reject"), reject, "quiet danger"),
  ];
}

/**
 * @param {Change} change
 * @param {() => void} close
 */
function editor({ id, sources, content }, close) {
  const text = textArea(t("Merged text"), { required: true, value: content });

  async function submit() {
    const saved = await api.post("dream/reviews/accept", { id, content: text.value });
    close();
    await done(t("Applied."), saved);
  }

  const buttons = row(button(t("Cancel"), close), submitButton(t("Accept")));
  return form({ submit, cancel: close }, comparison(sources, []), text, buttons);
}
