/** Tells the user how an action went, and tells the page that the data changed. */

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { paragraph, t } from "./i18n.js";
import { translated } from "./messages.js";

/** @typedef {{operation?: string | null, secrets?: string[]}} Written */

const SHOWN_MS = 10_000;
const READING_MS_A_CHARACTER = 100;

export const notices = h("div", { class: "notices", "aria-live": "polite" });

/** @type {() => Promise<unknown>} */
let reload = () => Promise.resolve();

/** @param {typeof reload} listener */
export function onChange(listener) {
  reload = listener;
}

/** Fires `removal` when text was forgotten or erased, for a view that keeps a result of its own. */
export const removals = new EventTarget();

export function noteRemoval() {
  fill(notices); // The last one may quote the text, or offer to undo what is now gone.
  removals.dispatchEvent(new Event("removal"));
}

/** Reloads the header and the open tab. */
export function changed() {
  return reload();
}

/**
 * Reports a write, with Undo if the server recorded an operation.
 * @param {string} message
 * @param {Written} [result]
 */
export function done(message, { operation, secrets = [] } = {}) {
  const text = paragraph([message, secrets.length && secretsFound(secrets)]);
  announce(text, operation ? () => undo(operation) : undefined);
  return changed();
}

/**
 * @param {string} message
 * @param {() => unknown} [takeBack]
 */
export function announce(message, takeBack) {
  const onclick = guarded(async () => {
    await takeBack?.();
    notice.remove();
  });
  const action = takeBack && h("button", { type: "button", onclick }, t("Undo"));
  const notice = show("status", h("p", {}, message), action);
  const expire = () => {
    if (notice.matches(":hover, :focus-within")) setTimeout(expire, SHOWN_MS);
    else notice.remove();
  };
  setTimeout(expire, SHOWN_MS + message.length * READING_MS_A_CHARACTER);
}

/** @param {string[]} kinds */
export function secretsFound(kinds) {
  const values = { kinds: kinds.map(translated).join(", ") };
  return t("A secret was found ({kinds}). Secrets are masked unless you turned that off.", values);
}

/** @param {unknown} error */
export function failed(error) {
  show("alert", h("p", {}, messageOf(error)));
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {string} operation
 * @param {string[]} [ids] only these entries of it
 */
export async function undo(operation, ids) {
  const { kept, note } = await api.post("undo", { operation, ids });
  const partly = t("Undone, except for {n} {n|entry|entries} changed since.", { n: kept.length });
  const lacking = t(
    "Undone, but chats and moods stay as they are: the backup from before the restore is missing.",
  );
  await done(note ? lacking : kept.length ? partly : t("Undone."));
}

/**
 * An event handler that reports its own failure, and ignores a second press while it runs.
 * @param {() => unknown} action
 * @returns {(event?: Event) => Promise<void>}
 */
export function guarded(action) {
  let running = false;
  return async (event) => {
    if (running) return;
    const source = event?.currentTarget instanceof Element ? event.currentTarget : null;
    running = true;
    source?.setAttribute("aria-busy", "true");
    try {
      await action();
    } catch (error) {
      failed(error);
    } finally {
      running = false;
      source?.removeAttribute("aria-busy");
    }
  };
}

/**
 * @param {"status" | "alert"} role
 * @param {...import("./dom.js").Child} content
 */
function show(role, ...content) {
  const onclick = () => fill(notices);
  const close = h("button", { type: "button", "aria-label": t("Dismiss"), onclick }, "×");
  const notice = h("div", { class: "notice", role }, ...content, close);
  fill(notices, notice);
  return notice;
}
