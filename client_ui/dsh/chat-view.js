/** Lan's view of an open chat, shared by all that shows it. It is polled only while more may come. */

import { api, writes } from "../api.js";

/**
 * @typedef {object} Item
 * @property {string} layer
 * @property {string} id
 * @property {string} content
 * @property {boolean} cut whether `content` is only the start
 * @property {string} saidAt
 * @property {"saved" | "learned" | "corrected" | "waiting"} [how]
 * @property {string} [before]
 * @property {boolean} [standing]
 * @property {object[]} [undo] requests for the `undo` route, in order
 */
/** @typedef {{turn: string, private: boolean, remembered: Item[], recalled: Item[], profile: Item[]}} Line */
/** @typedef {{offRecord: boolean, waiting: boolean, turns: Line[]}} View */

// A turn's end is saved within moments, and learning begins after two idle minutes.
const FIRST_PAUSES_MS = [500, 1_000, 2_000];
const USUAL_PAUSE_MS = 5_000;
const USUAL_POLLS = 40;
const SLOW_PAUSE_MS = 60_000;
const RETRIES_WHILE_DOWN = 12;

/** @type {Map<string, ChatView>} */
const chats = new Map();

/** @param {string} session */
export function chatView(session) {
  const chat = chats.get(session) ?? new ChatView(session);
  chats.set(session, chat);
  return chat;
}

/** Asks again whenever something may have changed elsewhere. Returns the undo. */
export function followChanges() {
  const following = new AbortController();
  const refresh = () => chats.forEach((chat) => chat.refresh());
  window.addEventListener("focus", refresh, following);
  document.addEventListener("visibilitychange", refresh, following);
  writes.addEventListener("write", refresh, following);
  return () => following.abort();
}

class ChatView {
  /** @type {View | undefined} */
  #view;
  /** @type {Set<() => void>} */
  #listeners = new Set();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #polls = 0;
  #asked = 0;

  /** @param {string} session */
  constructor(session) {
    this.session = session;
  }

  read = () => this.#view;

  /** A reply that has just ended subscribes, and so asks. */
  subscribe = (/** @type {() => void} */ listener) => {
    this.#listeners.add(listener);
    this.refresh();
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size) return;
      clearTimeout(this.#timer);
      this.#view = undefined; // It may hold text that is forgotten before the chat is next opened.
    };
  };

  /** Calls that come together make one request. */
  refresh = () => {
    this.#polls = 0;
    this.#askAfter(30);
  };

  /** @param {number} milliseconds */
  #askAfter(milliseconds) {
    clearTimeout(this.#timer);
    if (this.#listeners.size) this.#timer = setTimeout(() => this.#ask(), milliseconds);
  }

  async #ask() {
    if (document.hidden) return;
    const mine = ++this.#asked;
    /** @type {View | null} */
    const view = await api.get("chats/turns", { session: this.session }).catch(() => null);
    if (mine !== this.#asked || !this.#listeners.size) return;
    if (view && JSON.stringify(view) !== JSON.stringify(this.#view)) {
      this.#view = view;
      for (const listener of this.#listeners) listener();
    }
    const polls = this.#polls++;
    if (view ? view.waiting : polls < RETRIES_WHILE_DOWN) {
      const later = polls < USUAL_POLLS ? USUAL_PAUSE_MS : SLOW_PAUSE_MS;
      this.#askAfter(FIRST_PAUSES_MS[polls] ?? later);
    }
  }
}
