/** A persona's shared past with the user: the first meeting, and its notes. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatDay, named, t, today } from "../i18n.js";
import { changed, done, guarded } from "../notices.js";
import { confirm } from "../widgets/confirm.js";
import { badge, button, disclosure, footer, form, note, prose } from "../widgets/controls.js";
import { row, settingLine, submitButton, textArea } from "../widgets/controls.js";
import { editInPlace, pageOf, pagedList } from "../widgets/list.js";

/** @typedef {Record<"id" | "persona" | "kind" | "text" | "quote" | "at", string>} BondNote */

const MAX_NOTE_CHARACTERS = 200;

/** @type {Record<string, import("../i18n.js").Phrase>} */
const KINDS = { moment: "Moment", joke: "Running joke", promise: "Promise", taste: "Own taste" };

export function bondView() {
  let persona = "";
  const met = h("input", { type: "date", required: true, "aria-label": t("First met") });
  const list = pagedList({
    label: t("Shared past"),
    size: 10,
    key: (/** @type {BondNote} */ { id }) => id,
    render: noteItem,
    empty: () => t("No notes yet. Moments, running jokes and promises show here as you chat."),
    async load(range) {
      const id = persona;
      /** @type {{met: string, notes: BondNote[]}} */
      const bond = await api.get("persona/bond", { id });
      if (id === persona && !met.matches(":focus")) met.value = met.defaultValue = bond.met;
      return pageOf(bond.notes.map((each) => ({ ...each, persona: id })).reverse(), range);
    },
  });

  // A date field reports a change at each digit of the year.
  met.onblur = guarded(async () => {
    if (met.value === met.defaultValue) return;
    try {
      await api.patch("persona/bond", { id: persona, met: met.value });
    } catch (error) {
      await changed();
      throw error;
    }
    await done(t("Saved."));
  });

  /** @param {string} id */
  function show(id) {
    [persona, met.max] = [id, today()];
    return list.refresh();
  }

  const meeting = settingLine(t("First met"), note(t("A new chat is told this day.")), met);
  return { element: disclosure(t("Shared past"), meeting, list.element), show };
}

/**
 * @param {BondNote} bondNote
 * @param {HTMLElement} item
 */
function noteItem(bondNote, item) {
  const target = { id: bondNote.persona, note: bondNote.id };

  /** @param {() => void} close */
  function editor(close) {
    const limits = { required: true, maxLength: MAX_NOTE_CHARACTERS };
    const text = textArea(t("Text"), { ...limits, value: bondNote.text });
    const submit = async () => {
      await api.patch("persona/bond", { ...target, text: text.value });
      close();
      await done(t("Saved."));
    };
    const buttons = row(button(t("Cancel"), close), submitButton(t("Save")));
    return form({ submit, cancel: close }, text, buttons);
  }

  async function remove() {
    const details = [prose(bondNote.text), h("p", {}, t("This cannot be undone."))];
    if (!(await confirm(t("Delete this note?"), t("Delete"), details))) return;
    await api.delete("persona/bond", target);
    await done(t("The note is deleted."));
  }

  return [
    prose(bondNote.text),
    bondNote.quote && h("blockquote", { dir: "auto" }, bondNote.quote),
    footer(
      [badge(named(KINDS, bondNote.kind), "outline"), formatDay(bondNote.at)],
      button(t("Edit"), () => editInPlace(item, editor), "quiet"),
      button(t("Delete"), remove, "quiet danger"),
    ),
  ];
}
