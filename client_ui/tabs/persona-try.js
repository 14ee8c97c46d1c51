/** Shows the exact prompt that a message would get, and why. Nothing is stored. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { named, t } from "../i18n.js";
import { moodCard } from "../mood-card.js";
import { removals } from "../notices.js";
import { badge, budgetMeter, disclosure, footer, form, note, prose } from "../widgets/controls.js";
import { row, section, submitButton, textArea, warning } from "../widgets/controls.js";

/** @typedef {{name: string, text: string, bytes: number, budget: number | null}} Part */
/** @typedef {{words: string[], related: string[], parts: Record<string, number>}} Why */
/** @typedef {{content: string, layer: string, score: number, why: Why}} Recalled */
/**
 * @typedef {object} Trial
 * @property {string} prompt
 * @property {number} bytes
 * @property {Part[]} parts
 * @property {string[]} leftOut
 * @property {Recalled[]} memories
 * @property {string | null} model
 * @property {{text: string, mood: import("../mood.js").Mood | null} | null} reply
 * @property {string | null} error
 */

/** @type {Record<string, import("../i18n.js").Phrase>} */
const NAMES = {
  soul: "SOUL and mood contract",
  pins: "Pinned",
  profile: "About you",
  mood: "Latest mood",
  recalled: "Recalled",
  lore: "Lorebook",
  agenda: "Agenda",
  digest: "Focus",
  memory: "Recallable",
  experience: "Experience",
};

/** @type {Record<string, import("../i18n.js").Phrase>} */
const SCORE_PARTS = {
  meaning: "Close in meaning.",
  time: "From the time asked about.",
  subject: "On the same subject.",
  context: "Saved beside a match.",
  dated: "Says when.",
};

/** @param {() => {id: string, soul: string, moodContract: string}} draft */
export function trySection(draft) {
  const message = textArea(t("A message to try"), { required: true });
  const result = h("div", { class: "stack" });
  const state = h("p", { class: "note grow", role: "status" });
  removals.addEventListener("removal", () => (fill(result), fill(state)));

  async function submit() {
    const body = { ...draft(), message: message.value };
    // The prompt comes at once, and the reply can take a while.
    /** @type {Trial} */
    const trial = await api.post("persona/try", { ...body, reply: false });
    const answer = h("div", { class: "stack" });
    fill(result, answer, ...explanation(trial));
    state.textContent = trial.model
      ? t("Asking {model}…", { model: trial.model })
      : t("No model is set, so there is no reply.");
    if (!trial.model) return;
    try {
      fill(answer, replyOf(await api.post("persona/try", { ...body, reply: true })));
    } finally {
      state.textContent = "";
    }
  }

  const hint = t("See the prompt for a message, with the text above. Nothing is stored.");
  return section(
    t("Try"),
    hint,
    form({ submit }, message, row(state, submitButton(t("Try")))),
    result,
  );
}

/** @param {Trial} trial */
function replyOf({ reply, error }) {
  if (!reply) return error && warning(error);
  return h("div", { class: "reply stack" }, prose(reply.text), reply.mood && moodCard(reply.mood));
}

/** @param {Trial} trial */
function explanation({ prompt, bytes, parts, leftOut, memories }) {
  const recalled = memories.map(({ content, layer, score, why }) => {
    const facts = [
      badge(named(NAMES, layer)),
      ...reasons(why),
      t("score {n}", { n: score.toFixed(2) }),
    ];
    return h("li", {}, prose(content), footer(facts));
  });
  const label = t("Why each memory was chosen");
  return [
    ...parts.filter((part) => part.bytes || part.budget).map(partSize),
    leftOut.length > 0 &&
      warning(
        h("p", {}, t("Left out, for lack of room:")),
        leftOut.map((text) => prose(text)),
      ),
    h("h4", {}, label),
    recalled.length
      ? h("ul", { class: "list", "aria-label": label }, recalled)
      : note(t("This message recalls nothing.")),
    disclosure(t("The exact prompt ({n} bytes)", { n: bytes }), h("pre", { tabIndex: 0 }, prompt)),
  ];
}

/** @param {Why} why */
function reasons({ words, related, parts }) {
  return [
    words.length > 0 && t("Matches {words}.", { words: words.join(", ") }),
    related.length > 0 && t("Related to {words}.", { words: related.join(", ") }),
    ...Object.keys(parts).map((part) => named(SCORE_PARTS, part, "")),
  ];
}

/** @param {Part} part */
function partSize({ name, bytes, budget }) {
  const label = named(NAMES, name);
  if (budget) return budgetMeter(label, bytes, budget);
  return h("p", { class: "note spread" }, h("span", {}, label), t("{n} bytes", { n: bytes }));
}
