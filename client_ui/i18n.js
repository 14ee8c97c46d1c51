/** The English text is the key, so tsc reports any text that lacks its Chinese. */

import { ZH } from "./zh.js";

/** @typedef {keyof typeof ZH} Phrase */

let locale = "en";

/** @param {string} tag a language tag, such as `zh-CN` */
export function setLanguage(tag) {
  locale = /^zh\b/i.test(tag) ? "zh-CN" : "en";
}

/** Fires `choice` when the user picks a language. Only the standalone page follows it. */
export const languageChoices = new EventTarget();

export function language() {
  return locale;
}

/**
 * `{name}` inserts a value, and `{name|entry|entries}` picks the form that suits a number.
 * @param {Phrase} phrase
 * @param {Record<string, string | number>} [values]
 */
export function t(phrase, values = {}) {
  const text = locale === "en" ? phrase : ZH[phrase];
  return text.replace(/\{(\w+)(?:\|(.*?)\|(.*?))?\}/g, (_, name, one, many) => {
    const value = values[name];
    if (many) return value === 1 ? one : many;
    return typeof value === "number" ? value.toLocaleString(locale) : value;
  });
}

/**
 * Joins those that are not empty. Chinese puts no space after a full stop.
 * @param {(string | number | false | null)[]} sentences
 */
export function paragraph(sentences) {
  return sentences.filter(Boolean).join(" ").replaceAll("。 ", "。");
}

/**
 * The phrase for a code from the server. A newer server may send one that this page lacks.
 * @param {Record<string, Phrase>} phrases
 * @param {string} code
 */
export function named(phrases, code, otherwise = code) {
  return Object.hasOwn(phrases, code) ? t(phrases[code]) : otherwise;
}

/**
 * @param {string | number | null | undefined} time ISO text or epoch milliseconds
 * @param {Intl.DateTimeFormatOptions} [style]
 */
export function formatTime(time, style = { dateStyle: "medium", timeStyle: "short" }) {
  const date = new Date(time ?? NaN);
  return Number.isNaN(date.getTime()) ? "" : date.toLocaleString(locale, style);
}

/** @param {string | number | null | undefined} time */
export function formatDay(time) {
  return formatTime(time, { dateStyle: "medium" });
}

/** The local date, as YYYY-MM-DD. */
export function today() {
  return new Date().toLocaleDateString("sv");
}

/** @param {number} bytes */
export function formatSize(bytes) {
  const [size, unit] = bytes < 2 ** 20 ? [bytes / 2 ** 10, "KB"] : [bytes / 2 ** 20, "MB"];
  return `${size.toLocaleString(locale, { maximumFractionDigits: 1 })} ${unit}`;
}
