/**
 * Puts the errors, faults and notes of Lan and its adapter into the page's language. The catalogue
 * and the rules are those of `lan_memory/edges/chinese.py`, which explains them.
 */

import { language } from "./i18n.js";

/** @typedef {{pieces: string[], kinds: Record<string, string>, chinese: string}} Template */

const SLOT = /\{(\d)(?::([nfwm]))?\}/g;
const LONGEST = 5000;

/** @type {Template[]} */
let templates = [];
/** @type {Promise<unknown> | null} */
let loading = null;

/** Never fails: without the catalogue a message is still shown, and the next call tries again. */
export async function loadMessages() {
  if (language() === "en") return;
  loading ??= fetch(new URL("zh/messages.json", import.meta.url))
    .then(async (response) => useCatalogue(await response.json()))
    .catch(() => (loading = null));
  await loading;
}

/** @param {Record<string, Record<string, string | null>>} catalogue */
export function useCatalogue(catalogue) {
  const size = (/** @type {Template} */ { pieces }) => pieces.join("").length;
  templates = Object.values(catalogue)
    .flatMap((section) => Object.entries(section))
    .flatMap(([english, chinese]) => {
      if (chinese === null) return [];
      const kinds = Object.fromEntries([...chinese.matchAll(SLOT)].map(([, n, kind]) => [n, kind]));
      return [{ pieces: english.split("{}"), kinds, chinese }];
    })
    .sort((a, b) => b.pieces[0].length - a.pieces[0].length || size(b) - size(a));
}

/**
 * @param {string} text a message from Lan, and never the user's own text
 * @returns {string}
 */
export function translated(text) {
  const message = text.trim();
  if (language() === "en" || !message || message.length > LONGEST) return text;
  return text.replace(message, () => known(message) ?? message);
}

/** @param {string} text */
function known(text) {
  const all = whole(text);
  if (all !== null) return all;
  for (const { index } of text.matchAll(/(?<=[.?]) /g)) {
    const first = whole(text.slice(0, index));
    if (first !== null) return first + translated(text.slice(index + 1));
  }
  return null;
}

/** @param {string} text */
function whole(text) {
  for (const template of templates) {
    const { pieces, chinese } = template;
    if (!text.startsWith(pieces[0]) || !text.endsWith(pieces[pieces.length - 1])) continue;
    const found = values(template, text.slice(pieces[0].length), 0);
    if (found) return chinese.replace(SLOT, (_, n) => found[n]);
  }
  return null;
}

/**
 * @param {Template} template
 * @param {string} rest
 * @param {number} slot
 * @returns {string[] | null}
 */
function values(template, rest, slot) {
  const piece = template.pieces[slot + 1];
  if (piece === undefined) return rest ? null : [];
  for (let end = 0; end <= rest.length; end++) {
    if (!rest.startsWith(piece, end)) continue;
    const later = values(template, rest.slice(end + piece.length), slot + 1);
    const first = later && value(template.kinds[slot], rest.slice(0, end));
    if (later && first !== null) return [first, ...later];
  }
  return null;
}

/**
 * @param {string | undefined} kind
 * @param {string} text
 */
function value(kind, text) {
  if (kind === "n") return /^-?\d[\d,.]*$/.test(text) ? text : null;
  if (kind === "f") return /^[\w.[\]-]+$/.test(text) ? translated(text) : null;
  if (kind === "w") return words(text.trim());
  return kind === "m" ? translated(text.trim()) : text;
}

/**
 * @param {string} text
 * @returns {string | null}
 */
function words(text) {
  const all = text && known(text);
  if (all !== null) return all;
  for (const { index, 0: gap } of text.matchAll(/[,;] | and /g)) {
    const first = known(text.slice(0, index));
    const rest = first && words(text.slice(index + gap.length));
    if (rest) return first + (gap === "; " ? "；" : "、") + rest;
  }
  return null;
}
