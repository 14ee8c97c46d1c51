/** Asks before what cannot be undone, and shows a report that stays until it is closed. */

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { notices } from "../notices.js";
import { button, row, stack } from "./controls.js";

/** @import { Child } from "../dom.js" */

/**
 * @param {string} question
 * @param {string} answer the label of the button that goes ahead
 * @param {...Child} details
 */
export function confirm(question, answer, ...details) {
  return ask(question, answer, ...details).answered;
}

/**
 * Like `confirm`, for a caller that must hold the answer back while the details change.
 * @param {string} question
 * @param {string} answer
 * @param {...Child} details
 */
export function ask(question, answer, ...details) {
  const cancel = button(t("Cancel"), () => dialog.close());
  const proceed = button(answer, () => dialog.close("yes"), "primary");
  const { dialog, answered } = open("alertdialog", question, details, [cancel, proceed]);
  return { proceed, answered };
}

/**
 * @param {string} title
 * @param {...Child} details
 */
export async function inform(title, ...details) {
  const close = button(t("Done"), () => dialog.close(), "primary");
  const { dialog, answered } = open("dialog", title, details, [close]);
  await answered;
}

/**
 * @param {string} role
 * @param {string} title
 * @param {Child[]} details
 * @param {HTMLElement[]} buttons the harmless one first
 */
function open(role, title, details, buttons) {
  const parts = [h("h3", {}, title), stack(...details), row(buttons)];
  const dialog = h("dialog", { role, "aria-label": title }, parts);
  buttons[0].autofocus = true;
  dialog.onkeydown = (event) => event.stopPropagation(); // Escape would close DSH's dialog too.
  notices.after(dialog);
  dialog.showModal();
  /** @type {Promise<boolean>} */
  const answered = new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
  return { dialog, answered };
}
