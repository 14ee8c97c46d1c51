/** Buttons, fields and the small blocks that every tab is made of. */

import { h, isComposing } from "../dom.js";
import { t } from "../i18n.js";
import { guarded } from "../notices.js";

/** @import { Child } from "../dom.js" */

const TYPING_PAUSE_MS = 200;

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {"" | "primary" | "quiet" | "quiet danger"} [kind]
 */
export function button(label, action, kind = "") {
  return h("button", { type: "button", class: `button ${kind}`, onclick: guarded(action) }, label);
}

/** @param {string} label */
export function submitButton(label) {
  return h("button", { class: "button primary" }, label);
}

/**
 * @param {string} label
 * @param {string} accept
 * @param {(file: File) => unknown} action
 */
export function fileButton(label, accept, action) {
  const input = h("input", { type: "file", accept, hidden: true });
  const opener = button(label, () => input.click());
  input.onchange = guarded(() => {
    const [file] = input.files ?? [];
    input.value = ""; // Or choosing the same file again would do nothing.
    return file && action(file);
  });
  return h("span", {}, opener, input);
}

/**
 * Enter submits, Shift+Enter breaks the line, and Escape cancels. An input method keeps its keys.
 * @param {{submit: () => unknown, cancel?: () => void}} actions
 * @param {...Child} children
 */
export function form({ submit, cancel }, ...children) {
  const element = h("form", { class: "stack" }, ...children);
  const run = guarded(submit);
  element.onsubmit = (event) => {
    event.preventDefault();
    run(event);
  };
  element.onkeydown = (event) => {
    if (isComposing(event)) {
      // A single-line field would submit by itself on Safari's late Enter.
      if (event.key === "Enter" && !event.isComposing) event.preventDefault();
    } else if (event.key === "Escape" && cancel) {
      event.preventDefault();
      event.stopPropagation(); // DSH would close its whole dialog.
      cancel();
    } else if (event.key === "Enter" && !event.shiftKey) {
      if (!(event.target instanceof HTMLTextAreaElement)) return;
      event.preventDefault();
      element.requestSubmit();
    }
  };
  return element;
}

/**
 * @param {string} label
 * @param {Record<string, unknown>} [properties]
 */
export function textInput(label, properties = {}) {
  const labels = { "aria-label": label, placeholder: label };
  return h("input", { type: "text", autocomplete: "off", ...labels, ...properties });
}

/**
 * @param {string} label
 * @param {Record<string, unknown>} [properties]
 */
export function textArea(label, properties = {}) {
  return h("textarea", { rows: 2, "aria-label": label, placeholder: label, ...properties });
}

/**
 * @param {string} label
 * @param {() => unknown} search called when typing pauses
 */
export function searchBox(label, search) {
  let timer = 0;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  };
  return textInput(label, { type: "search", oninput });
}

/**
 * @param {string} value
 * @param {string} label
 */
export function option(value, label) {
  return h("option", { value }, label);
}

/**
 * @param {string} title
 * @param {string} hint
 * @param {...Child} children
 */
export function section(title, hint, ...children) {
  const head = h("div", {}, h("h3", {}, title), hint && note(hint));
  return h("section", { class: "stack", "aria-label": title }, head, ...children);
}

/**
 * @param {string} label
 * @param {HTMLElement} hint
 * @param {HTMLElement} control
 */
export function settingLine(label, hint, control) {
  return h("label", { class: "setting" }, h("div", { class: "grow" }, label, hint), control);
}

/** @param {...Child} children */
export function row(...children) {
  return h("div", { class: "row" }, ...children);
}

/** @param {...Child} children */
export function stack(...children) {
  return h("div", { class: "stack" }, ...children);
}

/** @param {...Child} children */
export function note(...children) {
  return h("p", { class: "note" }, ...children);
}

/** @param {...Child} children */
export function warning(...children) {
  return h("div", { class: "warning" }, ...children);
}

/**
 * Text that a user or a model wrote.
 * @param {...Child} children
 */
export function prose(...children) {
  return h("p", { class: "prose", dir: "auto" }, ...children);
}

/**
 * @param {string} label
 * @param {"" | "good" | "bad" | "accent" | "outline"} [kind]
 */
export function badge(label, kind = "") {
  return h("span", { class: `badge ${kind}` }, label);
}

/**
 * The last line of an item: what is known about it, then what can be done with it.
 * @param {(Node | string | null | undefined | false)[]} facts
 * @param {...Child} actions
 */
export function footer(facts, ...actions) {
  const shown = facts.map((fact) => fact && (fact instanceof Node ? fact : h("span", {}, fact)));
  const buttons = h("div", { class: "actions" }, ...actions);
  // When an item goes, the next slides under the pointer and would take a double click's second half.
  buttons.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  return h("div", { class: "footer" }, h("div", { class: "facts" }, shown), buttons);
}

/**
 * @param {Child} summary
 * @param {...Child} children
 */
export function disclosure(summary, ...children) {
  return h("details", {}, h("summary", {}, summary), stack(...children));
}

/**
 * @param {string} label
 * @param {number} done
 * @param {number} total 0 when it is not known
 */
export function progress(label, done, total) {
  const amount = total ? { max: total, value: done } : {};
  return h(
    "div",
    { class: "grow" },
    note(label),
    h("progress", { "aria-label": label, ...amount }),
  );
}

/**
 * @param {string} label
 * @param {number} used
 * @param {number} limit
 */
export function budgetMeter(label, used, limit, overflows = false) {
  const amount = t("{used} of {limit} bytes", { used, limit });
  const meter = h("div", {
    class: overflows ? "meter over" : "meter",
    role: "meter",
    "aria-label": label,
    "aria-valuenow": Math.min(used, limit),
    "aria-valuemax": limit,
    "aria-valuetext": amount,
  });
  meter.style.setProperty("--used", `${Math.min(used / limit, 1) * 100}%`);
  return h("div", {}, h("p", { class: "note spread" }, h("span", {}, label), amount), meter);
}
