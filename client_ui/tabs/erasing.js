/** Erases for good: first the server's preview, and afterwards what still holds the text. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { paragraph, t } from "../i18n.js";
import { changed, messageOf, noteRemoval } from "../notices.js";
import { ask, confirm, inform } from "../widgets/confirm.js";
import { prose, stack, warning } from "../widgets/controls.js";
import { outOfReach, previewParts, remainsParts } from "./erasure-report.js";

/** @typedef {import("./erasure-report.js").Remains & Record<string, any>} Erased */

/**
 * @param {{ids: string[]} | {trash: true}} what
 * @param {string} question
 */
export async function purge(what, question) {
  const preview = await api.post("purge", { ...what, preview: true });
  if (await confirm(question, t("Erase"), caution(), previewParts(preview))) {
    await erase(() => api.post("purge", what));
  }
}

/** @param {{session: string, title: string}} chat */
export async function eraseChat({ session, title }) {
  const memories = h("input", { type: "checkbox" });
  /** @type {(preview: boolean) => Promise<any>} */
  const send = (preview) => api.delete("chats", { session, memories: memories.checked, preview });
  const shown = stack(previewParts(await send(true)));
  const { proceed, answered } = ask(
    t("Erase what this chat left behind?"),
    t("Erase"),
    prose(title || t("Untitled chat")),
    caution(),
    h("label", { class: "check" }, memories, t("Also erase the memories saved from it")),
    shown,
  );
  let latest = 0;

  // Erase waits for the new preview, so that it never takes more than is shown.
  memories.onchange = async () => {
    const mine = ++latest;
    proceed.disabled = true;
    try {
      const preview = await send(true);
      if (mine !== latest) return;
      fill(shown, previewParts(preview));
      proceed.disabled = false;
    } catch (error) {
      if (mine === latest) fill(shown, warning(messageOf(error)));
    }
  };
  if (await answered) await erase(() => send(false));
}

/** @param {() => Promise<Erased>} send */
async function erase(send) {
  // An erasure that fails may still have taken most of it.
  const erased = await send().finally(() => {
    noteRemoval();
    return changed();
  });
  const remains = remainsParts(erased);
  const holders = remains.some(Boolean)
    ? [h("h4", {}, t("What still holds the text")), ...remains]
    : null;
  await inform(t("Erased for good"), h("p", {}, totals(erased)), holders, outOfReach());
}

/** @param {Erased} erased */
function totals({ erased, memories, memoriesKept, proposals, turns, moods }) {
  const entries = memories ?? erased;
  const counts = [
    entries && t("{n} {n|entry|entries}", { n: entries }),
    turns && t("{n} {n|turn|turns}", { n: turns }),
    moods && t("{n} {n|mood|moods}", { n: moods }),
    proposals && t("{n} {n|proposal|proposals}", { n: proposals }),
  ].filter(Boolean);
  const sentences = [
    counts.length && t("Gone: {counts}.", { counts: counts.join(" · ") }),
    memoriesKept && t("{n} {n|entry|entries} saved from it {n|stays|stay}.", { n: memoriesKept }),
  ];
  return paragraph(sentences);
}

function caution() {
  return h("p", {}, t("This cannot be undone."));
}
