/** Facts proposed from the user's own words, waiting for a yes or a no. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatDay, t } from "../i18n.js";
import { done } from "../notices.js";
import { badge, button, disclosure, footer, form, note, prose } from "../widgets/controls.js";
import { row, submitButton, textArea } from "../widgets/controls.js";
import { editInPlace, pagedList } from "../widgets/list.js";
import { origin, scopeBadge, scopeChoice } from "../widgets/origin.js";
import { settingRows } from "../widgets/settings.js";
import { stacked } from "../widgets/tabs.js";
import { labelsOf } from "./entry.js";

/** @typedef {import("./entry.js").Entry & {quote: string}} Proposal */

export function inboxTab() {
  /** @type {string[]} */
  let shown = [];
  const all = row(
    button(t("Reject these"), () => reject(shown)),
    button(t("Accept these"), () => accept({ ids: shown })),
  );
  all.hidden = true;
  const list = pagedList({
    label: t("Proposals"),
    key: (/** @type {Proposal} */ { id }) => id,
    render: proposalItem,
    empty: () => t("Nothing is waiting. When you mention a lasting fact in a chat, it shows here."),
    async load(range) {
      const page = await api.get("inbox", range);
      shown = page.items.map((/** @type {Proposal} */ { id }) => id);
      all.hidden = shown.length < 2;
      return page;
    },
  });
  const settings = inboxSettings();
  const folded = { ...settings, element: disclosure(t("Inbox settings"), settings.element) };
  return stacked(note(t("Facts proposed from your own words.")), list, all, folded);
}

/**
 * @param {Proposal} proposal
 * @param {HTMLElement} item
 */
function proposalItem(proposal, item) {
  const ids = [proposal.id];
  const facts = [
    ...labelsOf(proposal).map((label) => badge(label)),
    scopeBadge(proposal.scope),
    formatDay(proposal.created_at),
    origin(proposal),
  ];
  return [
    prose(proposal.content),
    proposal.quote &&
      h("blockquote", { dir: "auto" }, t("You said: {text}", { text: proposal.quote })),
    footer(
      facts,
      button(t("Accept"), () => accept({ ids })),
      button(t("Edit"), () => editInPlace(item, (close) => editor(proposal, close)), "quiet"),
      button(t("Reject"), () => reject(ids), "quiet danger"),
    ),
  ];
}

/**
 * @param {Proposal} proposal
 * @param {() => void} close
 */
function editor({ id, content, scope }, close) {
  const text = textArea(t("Text"), { required: true, value: content });
  const where = scopeChoice(scope);
  const submit = () => accept({ ids: [id], content: text.value, scope: where?.value }, close);
  const buttons = row(where, button(t("Cancel"), close), submitButton(t("Accept")));
  return form({ submit, cancel: close }, text, buttons);
}

/**
 * @param {{ids: string[], content?: string, scope?: string}} body
 * @param {() => void} [close]
 */
async function accept(body, close) {
  const saved = await api.post("inbox/accept", body);
  close?.();
  await done(t("Saved under Recallable."), saved);
}

/** @param {string[]} ids */
async function reject(ids) {
  await done(
    t("Rejected. It will not be proposed again."),
    await api.post("inbox/reject", { ids }),
  );
}

function inboxSettings() {
  return settingRows([
    {
      name: "inbox",
      label: t("Propose facts"),
      hint: t("Rules are free and local. The model finds more, and is sent your messages."),
      choices: [
        ["rules", t("By rules")],
        ["model", t("By the model")],
        ["off", t("Off")],
      ],
    },
    {
      name: "inbox_auto_accept",
      label: t("Accept automatically"),
      hint: t("Save proposals without review. Nothing is ever pinned automatically."),
    },
  ]);
}
