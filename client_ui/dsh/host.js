/** What the page uses of DSH's browser API, and the set-up that both halves share. */

import { connect } from "../api.js";
import { setLanguage } from "../i18n.js";

/** @typedef {typeof import("react")} React */
/** @typedef {import("react").ComponentType<any>} Component */
/**
 * @typedef {object} SlotEntry
 * @property {Component} component
 * @property {{key?: string, id?: string}} options
 * @property {string} [locale]
 * @property {unknown} [inject]
 */
/**
 * @typedef {object} Chat the rows of the open chat
 * @property {string[]} order
 * @property {{get(key: string): {id: string, kind: string, data: any} | undefined}} nodes
 * @property {{getTurn(turn: number): string[]}} locations
 */
/** @typedef {<Value>(select: (chat: Chat) => Value) => Value} UseChat */
/**
 * @typedef {object} Context
 * @property {(start: () => () => void) => void} effect
 * @property {{getSnapshot(): {active: string}, subscribe(listener: () => void): () => void}} locale
 * @property {{
 *   inject(name: string, start: () => () => void): void,
 *   register(options: {name: string} & Record<string, unknown>, view: Component): () => void,
 *   entries(name: string): SlotEntry[],
 *   subscribe(name: string, listener: () => void): () => void,
 * }} slots
 */

connect(new URL("api/dsh-lan-memory/", document.baseURI));

/**
 * Runs `start` once the slot exists. The host calls it later, from its own start-up.
 * @param {Context} ctx
 * @param {string} slot
 * @param {() => () => void} start
 */
export function whenSlotExists(ctx, slot, start) {
  ctx.slots.inject(slot, () => attempt(start) ?? (() => {}));
}

/**
 * For code that the host calls, where a throw would be the host's to handle.
 * @template Result
 * @param {() => Result} action
 */
export function attempt(action) {
  try {
    return action();
  } catch (error) {
    console.error("Lan's part of the page failed.", error);
    return undefined;
  }
}

/**
 * Adopts the host's language, and returns it.
 * @param {Context} ctx
 */
export function followLanguage(ctx) {
  const { active } = ctx.locale.getSnapshot();
  setLanguage(active);
  return active;
}

/**
 * A hook that renders its component again when the host's language changes.
 * @param {Context} ctx
 * @param {React} React
 */
export function languageHook(ctx, React) {
  const subscribe = (/** @type {() => void} */ listener) => ctx.locale.subscribe(listener);
  return () => React.useSyncExternalStore(subscribe, () => followLanguage(ctx));
}
