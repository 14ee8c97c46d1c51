/** Calls a chat by its title. The titles come after the list, so that they never hold it up. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { removals } from "../notices.js";

const NEWEST_CHATS = 200;
const FRESH_MS = 10_000;

/** @type {Map<string, string>} */
let titles = new Map();
/** @type {{at: number, done: Promise<void>} | null} */
let loading = null;

// A title is the user's own words, so it must not outlast an erasure.
removals.addEventListener("removal", () => ([titles, loading] = [new Map(), null]));

/**
 * @param {string} session
 * @param {string} [title] if the caller knows it
 */
export function chatName(session, title) {
  const properties = { class: "chat", title: session, "data-chat": title ? undefined : session };
  return h("span", properties, nameOf(session, title));
}

/** @param {HTMLElement} place */
export async function showChatTitles(place) {
  if (!place.querySelector("[data-chat]")) return;
  if (!loading || performance.now() - loading.at > FRESH_MS) {
    loading = { at: performance.now(), done: load() };
  }
  await loading.done;
  for (const name of place.querySelectorAll("[data-chat]")) {
    name.textContent = nameOf(name.getAttribute("data-chat") ?? "");
  }
}

async function load() {
  /** @type {{items: {session: string, title: string}[]}} */
  const { items } = await api.get("chats", { limit: NEWEST_CHATS }).catch(() => ({ items: [] }));
  titles = new Map(items.map(({ session, title }) => [session, title]));
}

/**
 * @param {string} session
 * @param {string} [title]
 */
function nameOf(session, title) {
  const known = title || titles.get(session);
  if (known) return t("“{title}”", { title: known });
  return t("chat {id}", { id: session.length > 16 ? `…${session.slice(-8)}` : session });
}
