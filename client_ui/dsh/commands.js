/** Shows the answers of Lan's slash commands whole. The host's own row folds them to one line. */

import { t } from "../i18n.js";
import { attempt, followLanguage, whenSlotExists } from "./host.js";

/** @import { Component, Context, React } from "./host.js" */
/** @typedef {{name: string, seq: number, outcome: {kind: string, text?: string} | null}} Run */
/**
 * @typedef {object} Answers
 * @property {Component} Answer
 * @property {() => string[]} useNames a hook for the names of Lan's commands
 * @property {() => unknown} greet tells the adapter of the page's language
 */

const SLOT = "conversation.chat.commandview";
const ADAPTER = new URL("api/dsh-lan-memory-commands", document.baseURI);

/**
 * @param {Context} ctx
 * @param {React} React
 * @returns {Answers}
 */
export function showAnswers(ctx, React) {
  const e = React.createElement;
  /** @type {string[]} */
  let names = [];
  /** @type {Set<() => void>} */
  const listeners = new Set();

  /** @param {() => void} listener */
  function subscribe(listener) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** If the host has no commands, there is no such route and nothing to show. */
  async function greet() {
    const answer = await fetch(ADAPTER, { method: "POST", body: followLanguage(ctx) })
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    if (!Array.isArray(answer) || String(answer) === String(names)) return;
    names = answer;
    for (const listener of listeners) attempt(listener);
  }

  function Answer(/** @type {{node: Run}} */ { node: { name, outcome } }) {
    return e(
      "div",
      { className: "lan-answer", role: "status", "data-kind": outcome?.kind },
      e("b", null, `/${name}`),
      e("p", { dir: "auto" }, outcome ? outcome.text : t("Working on it…")),
    );
  }

  whenSlotExists(ctx, SLOT, () => {
    /** @type {(() => void)[]} */
    let undos = [];
    const withdraw = () => undos.forEach((undo) => undo());
    const place = () => {
      withdraw();
      undos = names.map((key) => ctx.slots.register({ name: SLOT, key }, Answer));
    };
    const unsubscribe = subscribe(place);
    place();
    return () => {
      unsubscribe();
      withdraw();
    };
  });

  return { Answer, greet, useNames: () => React.useSyncExternalStore(subscribe, () => names) };
}
