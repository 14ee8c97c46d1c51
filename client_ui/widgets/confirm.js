/** Asks before what cannot be undone. */

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { notices } from "../notices.js";
import { button, row, stack } from "./controls.js";

/**
 * @param {string} question
 * @param {string} answer the label of the button that goes ahead
 * @param {...import("../dom.js").Child} details
 * @returns {Promise<boolean>}
 */
export function confirm(question, answer, ...details) {
  const dialog = h("dialog", { role: "alertdialog", "aria-label": question });
  const cancel = button(t("Cancel"), () => dialog.close());
  cancel.autofocus = true;
  const proceed = button(answer, () => dialog.close("yes"), "primary");
  dialog.append(stack(h("h3", {}, question), ...details, row(cancel, proceed)));
  dialog.onkeydown = (event) => event.stopPropagation(); // Escape would close DSH's dialog too.
  notices.after(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
