/** Edits one persona's text. A draft is kept in the browser until it is saved or discarded. */

import { ApiError, api } from "../api.js";
import { fill, h } from "../dom.js";
import { formatTime, t } from "../i18n.js";
import { announce, changed, done, failed } from "../notices.js";
import { badge, button, disclosure, footer, note, prose, row } from "../widgets/controls.js";
import { stack, warning } from "../widgets/controls.js";
import { pageOf, pagedList } from "../widgets/list.js";
import { origin } from "../widgets/origin.js";

/** @import { Persona } from "./persona.js" */
/** @typedef {{soul: string, moodContract: string}} Texts */
/** @typedef {Texts & {revision: string}} Draft `revision` is the one that it was begun from */
/** @typedef {Texts & {replacedAt: string, app: string}} Version */

export class PersonaEditor {
  #soul = h("textarea", { class: "long", dir: "auto", oninput: () => this.#keepDraft() });
  #contract = h("textarea", { class: "long", dir: "auto", oninput: () => this.#keepDraft() });
  #conflict = h("div");
  #unsaved = h("span", { class: "grow" }, badge(t("Unsaved draft"), "accent"));
  #discard = button(t("Discard draft"), () => this.#discardDraft());
  #reset = button(t("Reset"), () => this.#resetText());
  #save = button(t("Save"), () => this.#saveDraft(this.#base), "primary");
  #versions = pagedList({
    label: t("Earlier versions"),
    size: 5,
    key: (/** @type {Version} */ { replacedAt }) => replacedAt,
    render: (version) => this.#versionItem(version),
    empty: () => t("Each save keeps the text that it replaces here."),
    load: async (range) => {
      const { items } = await api.get("persona/versions", { id: this.#stored.id });
      return pageOf(items, range);
    },
  });
  #stored = /** @type {Persona} */ ({});
  #base = "";

  element = stack(
    field(t("SOUL"), t("Who the assistant is, and how it speaks."), this.#soul),
    field(t("Mood contract"), t("How it writes its mood, and when it remembers."), this.#contract),
    this.#conflict,
    row(this.#unsaved, this.#reset, this.#discard, this.#save),
    disclosure(t("Earlier versions"), this.#versions.element),
  );

  /** @returns {Texts} */
  texts() {
    return { soul: this.#soul.value, moodContract: this.#contract.value };
  }

  /** @param {Persona} persona as it is stored now */
  async show(persona) {
    const isTyping = persona.id === this.#stored.id && this.#isDirty();
    this.#stored = persona;
    if (!isTyping) {
      /** @type {Draft} */
      const { revision, ...texts } =
        JSON.parse(localStorage.getItem(this.#key) ?? "null") ?? persona;
      this.#base = revision;
      this.#setTexts(texts);
    }
    this.#draw();
    await this.#versions.refresh();
  }

  get #key() {
    return `lan-memory:draft:${this.#stored.id}`;
  }

  /** @param {Texts} texts */
  #setTexts({ soul, moodContract }) {
    this.#soul.value = soul;
    this.#contract.value = moodContract;
  }

  #isDirty() {
    // A text area turns every line break into \n.
    const [soul, contract] = [this.#stored.soul, this.#stored.moodContract].map((text) =>
      text.replace(/\r\n?/g, "\n"),
    );
    return this.#soul.value !== soul || this.#contract.value !== contract;
  }

  #keepDraft() {
    this.#draw();
    try {
      const draft = JSON.stringify({ ...this.texts(), revision: this.#base });
      if (this.#isDirty()) localStorage.setItem(this.#key, draft);
      else localStorage.removeItem(this.#key);
    } catch {
      failed(t("The browser could not keep this draft. Save it before you leave."));
    }
  }

  #draw() {
    const isDirty = this.#isDirty();
    if (!isDirty) this.#base = this.#stored.revision;
    this.#unsaved.hidden = this.#discard.hidden = this.#save.disabled = !isDirty;
    this.#reset.hidden = isDirty || !this.#stored.edited;
    fill(this.#conflict, this.#base !== this.#stored.revision && this.#conflictWarning());
  }

  #conflictWarning() {
    const { soul, moodContract, revision } = this.#stored;
    return warning(
      h("p", {}, t("This persona was changed elsewhere after you began. Your draft is kept.")),
      disclosure(t("Show the stored text"), prose(soul), prose(moodContract)),
      row(button(t("Replace it with my draft"), () => this.#saveDraft(revision))),
    );
  }

  #discardDraft() {
    const draft = this.texts();
    this.#setTexts(this.#stored);
    this.#keepDraft();
    const { id } = this.#stored;
    announce(t("Draft discarded."), () => {
      if (id === this.#stored.id) this.#load(draft);
    });
  }

  /** @param {Texts} texts */
  #load(texts) {
    this.#setTexts(texts);
    this.#keepDraft();
    this.#soul.focus();
  }

  /** @param {string} revision */
  async #saveDraft(revision) {
    const sent = this.texts();
    try {
      const { persona } = await api.put("persona", { id: this.#stored.id, ...sent, revision });
      this.#adopt(persona, sent);
    } catch (error) {
      if (error instanceof ApiError && error.status === 409) await changed();
      throw error;
    }
    await done(t("Saved."));
  }

  async #resetText() {
    const [{ id, revision }, shown] = [this.#stored, this.texts()];
    const reset = await api.post("persona/reset", { id, revision });
    this.#adopt(reset.persona, shown);
    await done(t("Reset. Your text is under Earlier versions."), reset);
  }

  /**
   * @param {Persona} persona the answer to a write
   * @param {Texts} sent what was shown when the write began; anything typed since stays
   */
  #adopt(persona, sent) {
    if (persona.id !== this.#stored.id) return;
    if (JSON.stringify(sent) === JSON.stringify(this.texts())) this.#setTexts(persona);
    this.#stored = persona;
    this.#base = persona.revision;
    this.#keepDraft();
  }

  /** @param {Version} version */
  #versionItem(version) {
    const restore = () => {
      if (this.#isDirty()) throw new Error(t("Save or discard your draft first."));
      this.#load(version);
    };
    const facts = [t("Replaced {time}", { time: formatTime(version.replacedAt) }), origin(version)];
    return [
      disclosure(version.soul.slice(0, 120), prose(version.soul), prose(version.moodContract)),
      footer(facts, button(t("Load into the editor"), restore, "quiet")),
    ];
  }
}

/**
 * @param {string} label
 * @param {string} hint
 * @param {HTMLTextAreaElement} control
 */
function field(label, hint, control) {
  control.setAttribute("aria-label", label);
  return h("label", { class: "field" }, h("div", {}, label, note(hint)), control);
}
