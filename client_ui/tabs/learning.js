/** How Lan learns, what that has cost and what waits, and the ways to make it learn. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { paragraph, t } from "../i18n.js";
import { translated } from "../messages.js";
import { changed, done } from "../notices.js";
import { confirm } from "../widgets/confirm.js";
import { button, note, row } from "../widgets/controls.js";
import { learningSettings } from "./learning-settings.js";

/**
 * @typedef {object} Learning
 * @property {"auto" | "model" | "rules" | "off"} mode
 * @property {number} waitingForModel
 * @property {number} tokensToday
 * @property {number} tokensInAll
 * @property {number} dailyTokens
 * @property {boolean} learningFromImports
 */
/** @typedef {Learning & {hasModel: boolean, accepts: boolean | null, inbox: number}} State */

export function learningCard() {
  const [statement, cost] = [h("p"), note()];
  const settings = learningSettings();
  /** @type {State} */
  let state;
  const stop = button(t("Stop learning from imports"), async () => {
    await api.post("learn/imported", { wanted: false });
    await done(t("Stopped. What was learned stays."));
  });
  const fromImports = button(t("Learn from imported chats"), () => offerImports(state));
  const actions = row(button(t("Learn now"), learnNow), fromImports, stop);
  actions.classList.add("start");
  actions.hidden = true;

  /** @param {Learning} learning */
  async function show(learning) {
    const asked = [api.get("status"), api.get("settings"), settings.refresh()];
    const [{ model, inbox }, { items }] = await Promise.all(asked);
    const accepts = items.find((/** @type {any} */ { name }) => name === "inbox_auto_accept").value;
    state = { ...learning, hasModel: Boolean(model), accepts, inbox };
    fill(statement, howItLearns(state));
    fill(cost, costInWords(state));
    actions.hidden = false;
    fromImports.hidden = state.learningFromImports;
    stop.hidden = !state.learningFromImports;
  }

  const parts = [h("div", {}, statement, cost), actions, settings.element];
  const label = { class: "card stack", role: "group", "aria-label": t("Learning") };
  return { element: h("div", label, parts), show };
}

/** @param {State} state */
function howItLearns({ mode, hasModel, accepts }) {
  if (mode === "off") return t("Learning is off. Lan keeps only what you or your assistant save.");
  if (mode === "rules") {
    return accepts
      ? t("Lan learns by itself, by simple rules on this machine, and saves what they find.")
      : t("Lan looks for facts by simple rules on this machine. They wait for you in the Inbox.");
  }
  const withoutModel =
    mode === "auto"
      ? t("No model is connected here, so outside DSH it uses simple rules.")
      : t("No model is connected here, so outside DSH messages wait for one.");
  const sentences = [
    t("Lan learns by itself: in the background, a model reads what you say in chats."),
    accepts === false
      ? t("Every fact waits for you in the Inbox.")
      : t("It saves the facts that your own words bear out."),
    !hasModel && withoutModel,
    t("Change this under Learning settings."),
  ];
  return paragraph(sentences);
}

/** @param {State} state */
function costInWords({ tokensToday, tokensInAll, dailyTokens, waitingForModel, inbox }) {
  const facts = [
    t("{used} of {limit} tokens today", { used: tokensToday, limit: dailyTokens }),
    t("{n} in all", { n: tokensInAll }),
    waitingForModel && t("{n} {n|message waits|messages wait} to be read", { n: waitingForModel }),
    inbox && t("{n} {n|fact waits|facts wait} in the Inbox", { n: inbox }),
  ];
  return facts.filter(Boolean).join(" · ");
}

async function learnNow() {
  const result = await api.post("learn").finally(changed);
  const { messages, saved, corrected, proposed, described, waiting, faults } = result;
  const counts = { n: messages, saved, corrected, proposed };
  const sentences = [
    messages &&
      t(
        "Read {n} {n|message|messages}: {saved} saved, {corrected} corrected, {proposed} for the Inbox.",
        counts,
      ),
    described && t("Sorted {n} older {n|memory|memories} by kind.", { n: described }),
    waiting && t("{n} {n|message is|messages are} still waiting for a model.", { n: waiting }),
  ];
  if (faults.length) throw new Error(paragraph([...sentences, ...faults.map(translated)]));
  await done(paragraph(sentences) || t("No message was waiting to be read."));
}

/**
 * The estimate reads every imported chat, so it is only asked for here.
 * @param {State} state
 */
async function offerImports({ dailyTokens, hasModel }) {
  const { chats, messages, tokens } = await api.get("learn/imported");
  if (!messages) return done(t("No imported chat is unread. You can import some under Data."));
  const pace = dailyTokens
    ? t("It runs in the background on half of each day's tokens, for about {n} {n|day|days}.", {
        n: Math.ceil((2 * tokens) / dailyTokens),
      })
    : t("Nothing is read while Tokens a day is 0.");
  const sentences = [
    t(
      "{messages} {messages|message|messages} from {chats} {chats|chat|chats} will be sent to the model. That takes about {tokens} tokens.",
      { chats, messages, tokens },
    ),
    pace,
    !hasModel && t("No model is connected here. It starts when DSH runs, or when you set one."),
  ];
  const details = sentences.map((text) => text && h("p", {}, text));
  if (!(await confirm(t("Learn from imported chats?"), t("Start"), details))) return;
  await api.post("learn/imported", { wanted: true });
  await done(t("The imported chats will be read in the background."));
}
