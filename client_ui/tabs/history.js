/** Earlier chats: a search of the journal, each chat's privacy, and what is recorded. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatTime, t } from "../i18n.js";
import { done } from "../notices.js";
import { badge, button, disclosure, footer, note, prose, row } from "../widgets/controls.js";
import { searchBox } from "../widgets/controls.js";
import { pagedList } from "../widgets/list.js";
import { origin, scopeBadge } from "../widgets/origin.js";
import { dayChoices, settingRows } from "../widgets/settings.js";
import { stacked, tabbed } from "../widgets/tabs.js";
import { eraseChat } from "./erasing.js";
import { focusView } from "./focus.js";
import { forgetForm } from "./forget.js";
import { loadCasting, personaChoice } from "./persona-casting.js";

/** @typedef {Record<"session" | "app" | "project" | "title", string>} Place */
/** @typedef {Place & Record<"id" | "at" | "user" | "reply" | "notes" | "excerpt", string> & {imported: boolean}} Turn */
/** @typedef {Place & {turns: number, updatedAt: string, offRecord: boolean, imported: boolean, persona?: string} & import("./persona-casting.js").Choice} Chat */

export function historyTab() {
  const views = tabbed(t("View"), [
    { id: "journal", label: t("Journal"), build: journalView },
    { id: "chats", label: t("Chats"), build: chatsView },
    { id: "forget", label: t("Forget"), build: () => stacked(forgetForm()) },
    { id: "recording", label: t("Recording"), build: recordingSettings },
  ]);
  return stacked(focusView(), views);
}

function journalView() {
  const search = searchBox(t("Search earlier chats"), () => list.restart());
  const indexing = note(t("An import is still being indexed, so some turns may be missing."));
  indexing.hidden = true;
  const list = pagedList({
    label: t("Journal"),
    size: 20,
    key: (/** @type {Turn} */ { id }) => id,
    render: turnItem,
    empty: () =>
      t(
        search.value ? "Nothing matches." : "No turns yet. Have a chat, or import some under Data.",
      ),
    async load(range) {
      const query = search.value.trim();
      /** @type {{items: Turn[], count: number, indexing: boolean}} */
      const page = await api.get("history", { query, ...range });
      if (!query)
        for (const turn of page.items) turn.excerpt = turn.user.slice(0, 160) || turn.excerpt;
      indexing.hidden = !page.indexing;
      return page;
    },
  });
  return stacked(row(search), indexing, list);
}

/** @param {Turn} turn */
function turnItem(turn) {
  const parts = [
    [t("You"), turn.user],
    [t("Reply"), turn.reply],
    [t("Notes"), turn.notes],
  ];
  const whole = parts.map(([who, text]) => text && h("div", {}, note(who), prose(text)));
  const facts = [
    turn.imported && badge(t("Imported")),
    scopeBadge(turn.project),
    formatTime(turn.at),
    origin(turn),
  ];
  return [disclosure(h("span", { dir: "auto" }, turn.excerpt), whole), footer(facts)];
}

function chatsView() {
  const hint = t("Start a message with “off the record” to keep that chat out from then on.");
  const list = pagedList({
    label: t("Chats"),
    key: (/** @type {Chat} */ { session }) => session,
    render: chatItem,
    empty: () => t("No chats have been recorded yet."),
    async load(range) {
      const [page, { chats, personas }] = await Promise.all([
        api.get("chats", range),
        loadCasting(),
      ]);
      for (const chat of page.items) {
        Object.assign(chat, { chosen: chats.get(chat.session) ?? "", personas });
      }
      return page;
    },
  });
  return stacked(list, note(hint));
}

/** @param {Chat} chat */
function chatItem(chat) {
  const { session, offRecord } = chat;
  const toggle = async () => {
    await api.put("chats", { session, offRecord: !offRecord });
    await done(t(offRecord ? "This chat is recorded again." : "Later turns will not be recorded."));
  };
  const speaker = chat.personas.find(({ id }) => id === chat.persona)?.name ?? chat.persona;
  const facts = [
    speaker && badge(t("With {name}", { name: speaker })),
    chat.imported && badge(t("Imported")),
    offRecord && badge(t("Off the record"), "bad"),
    scopeBadge(chat.project),
    t("{n} {n|turn|turns}", { n: chat.turns }),
    formatTime(chat.updatedAt),
    origin(chat.title ? { app: chat.app } : chat),
  ];
  return [
    prose(chat.title || t("Untitled chat")),
    footer(
      facts,
      !chat.imported && personaChoice(t("Persona from the next turn"), { session }, chat),
      !chat.imported && button(t(offRecord ? "Record again" : "Stop recording"), toggle, "quiet"),
      button(t("Erase"), () => eraseChat(chat), "quiet danger"),
    ),
  ];
}

function recordingSettings() {
  return settingRows([
    {
      name: "journal",
      label: t("Keep a journal"),
      hint: t("Each message and its final reply, in Markdown files on this machine."),
    },
    {
      name: "journal_days",
      label: t("Keep turns for"),
      hint: t("Older turns are deleted. Imported chats always stay."),
      choices: dayChoices(),
    },
    {
      name: "mood_days",
      label: t("Keep moods for"),
      hint: t("Older moods are deleted."),
      choices: dayChoices(),
    },
    {
      name: "journal_tool_calls",
      label: t("Record tool calls"),
      hint: t("Their names and arguments join the journal."),
    },
    {
      name: "journal_summaries",
      label: t("Summarise turns"),
      hint: t("The model writes a summary that replaces each turn's text."),
    },
    {
      name: "focus",
      label: t("Keep a focus note"),
      hint: t("A new chat is told what you were working on."),
    },
  ]);
}
