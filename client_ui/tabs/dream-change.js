/** One change of a consolidation: before and after, the reason, and what can be done about it. */

import { api } from "../api.js";
import { formatDay, named, t } from "../i18n.js";
import { translated } from "../messages.js";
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
 * @property {"duplicate" | "merge" | "supersede" | "retire"} kind
 * @property {string} layer
 * @property {string} scope
 * @property {{id: string, content: string, created_at: string}[]} sources
 * @property {string} content
 * @property {"applied" | "planned" | "held" | "refused" | "dropped" | "undone" | "rejected"} status
 * @property {string} code
 * @property {string} reason
 * @property {string | null} operation the one that applied it
 * @property {string | null} result the entry that it left
 */

/** @type {Record<string, Phrase>} */
const KINDS = { duplicate: "Repeat", merge: "Merge", supersede: "Newer fact", retire: "Ended" };
/** @type {Record<string, Phrase>} */
const STATUSES = {
  applied: "Applied",
  planned: "Would be applied",
  held: "Held",
  refused: "Refused",
  dropped: "Lapsed",
  undone: "Undone",
  rejected: "Rejected",
};

/**
 * @param {Change} change
 * @param {HTMLElement} item
 */
export function changeItem(change, item) {
  const { kind, status } = change;
  const tone = status === "applied" ? "good" : "";
  const facts = [badge(named(KINDS, kind)), badge(named(STATUSES, status), tone)];
  return [
    status !== "dropped" && beforeAndAfter(change), // Of that one, no text is kept.
    note(translated(change.reason)),
    footer([...facts, scopeBadge(change.scope)], actions(change, item)),
  ];
}

/**
 * Applies waiting changes as one operation, and says how many were.
 * @param {string[]} ids
 */
export async function accept(ids) {
  const result = await api.post("dream/reviews/accept", { ids });
  const counts = { n: result.accepted.length, total: ids.length };
  const partly = t("Applied {n} of {total}. The others' entries had changed.", counts);
  await done(result.skipped.length ? partly : t("Applied."), result);
}

/** @param {Change} change */
function beforeAndAfter({ kind, sources, content }) {
  const dated = sources.map((one) => ({
    content: one.content,
    caption: formatDay(one.created_at),
  }));
  if (kind === "supersede") return comparison(dated.slice(0, 1), dated.slice(1));
  return comparison(dated, kind === "retire" ? [] : [{ content }]);
}

/**
 * @param {Change} change
 * @param {HTMLElement} item
 */
function actions(change, item) {
  const { id, kind, status, sources, operation, result } = change;
  if (status === "applied" && operation) {
    const ids = [...sources.map((source) => source.id), ...(result ? [result] : [])];
    return button(t("Undo"), () => undo(operation, ids), "quiet");
  }
  if (status !== "held" && status !== "planned") return null;
  const edit = () => editInPlace(item, (close) => editor(change, close));
  const reject = async () => {
    await api.post("dream/reviews/reject", { id });
    await done(t("Rejected. It will not be proposed again."));
  };
  return [
    button(kind === "retire" ? t("Move to the trash") : t("Accept"), () => accept([id])),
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
