/** Shows the exact prompt that a message would get, and why. Nothing is stored. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { named, t } from "../i18n.js";
import { translated } from "../messages.js";
import { moodCard } from "../mood-card.js";
import { failed, removals } from "../notices.js";
import { budgetMeter, disclosure, form, prose } from "../widgets/controls.js";
import { row, section, submitButton, textArea, warning } from "../widgets/controls.js";
import { isStory, projectChoice } from "../widgets/origin.js";
import { reasons } from "./persona-reasons.js";

/** @typedef {{name: string, text: string, bytes: number, budget: number | null}} Part */
/** @typedef {Prompt & import("./persona-reasons.js").Reasons} Trial */
/**
 * @typedef {object} Prompt
 * @property {string} prompt
 * @property {number} bytes
 * @property {Part[]} parts
 * @property {string[]} leftOut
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
  bond: "Shared past",
};

/** @param {() => {id: string, soul: string, moodContract: string}} draft */
export function trySection(draft) {
  const message = textArea(t("A message to try"), { required: true });
  const result = h("div", { class: "stack" });
  const state = h("p", { class: "note grow", role: "status" });
  const project = projectChoice(clear);
  let [latest, shown] = [0, ""];
  removals.addEventListener("removal", clear);

  /** An answer that is still on its way is dropped too. */
  function clear() {
    latest++;
    fill(result);
    fill(state);
  }

  /** Not awaited by the form, which would ignore another try until the model had answered. */
  async function run() {
    clear();
    const mine = latest;
    const body = { ...draft(), message: message.value, project: project.select.value || null };
    try {
      // The prompt comes at once, and the reply can take a while.
      /** @type {Trial} */
      const trial = await api.post("persona/try", { ...body, reply: false });
      if (mine !== latest) return;
      const answer = h("div", { class: "stack" });
      fill(result, answer, ...explanation(trial));
      if (!trial.model) return fill(state, t("No model is set, so there is no reply."));
      fill(state, t("Asking {model}…", { model: trial.model }));
      const answered = await api.post("persona/try", { ...body, reply: true });
      if (mine !== latest) return;
      fill(answer, replyOf(answered));
      fill(state);
    } catch (error) {
      if (mine !== latest) return;
      fill(state);
      failed(error);
    }
  }

  /** @param {import("./persona.js").Persona} persona */
  async function show({ id, ownMemory }) {
    if (id !== shown) clear();
    shown = id;
    /** @type {{items: {id: string}[]}} */
    const { items } = await api.get("projects");
    const projects = items.map((each) => each.id).filter((each) => !isStory(each));
    project.offer(ownMemory ? [] : projects); // A story is in no project.
  }

  const hint = t("See the prompt for a message, with the text above. Nothing is stored.");
  const controls = row(state, project.select, submitButton(t("Try")));
  const asking = form({ submit: () => void run() }, message, controls);
  return { element: section(t("Try"), hint, asking, result), show };
}

/** @param {Trial} trial */
function replyOf({ reply, error }) {
  if (!reply) return error && warning(translated(error));
  return h("div", { class: "reply stack" }, prose(reply.text), reply.mood && moodCard(reply.mood));
}

/** @param {Trial} trial */
function explanation(trial) {
  const { prompt, bytes, parts, leftOut } = trial;
  return [
    ...parts.filter((part) => part.bytes || part.budget).map(partSize),
    leftOut.length > 0 &&
      warning(
        h("p", {}, t("Left out, for lack of room:")),
        leftOut.map((text) => prose(text)),
      ),
    ...reasons(trial),
    disclosure(t("The exact prompt ({n} bytes)", { n: bytes }), h("pre", { tabIndex: 0 }, prompt)),
  ];
}

/** @param {Part} part */
function partSize({ name, bytes, budget }) {
  const label = named(NAMES, name);
  if (budget) return budgetMeter(label, bytes, budget);
  return h("p", { class: "note spread" }, h("span", {}, label), t("{n} bytes", { n: bytes }));
}
