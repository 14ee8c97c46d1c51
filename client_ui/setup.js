/** What DSH's adapter tells of the Python environment that the plugin makes for itself. */

import { api } from "./api.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { changed } from "./notices.js";
import { button, note, progress, row } from "./widgets/controls.js";

/** @type {Record<string, import("./i18n.js").Phrase>} In order. */
const STEPS = {
  python: "Looking for Python…",
  waiting: "Waiting for a set-up that another DSH began…",
  environment: "Making Lan's Python environment…",
  packages: "Downloading packages. This can take a few minutes…",
  lan: "Installing Lan…",
  start: "Starting…",
};

/** @param {string | undefined} setup */
export function isUnderWay(setup) {
  return Boolean(setup) && setup !== "failed";
}

/** @param {string} setup a step, or "failed" */
export function setupView(setup) {
  if (!isUnderWay(setup)) return row(button(t("Try again"), tryAgain));
  const steps = Object.keys(STEPS);
  return h(
    "div",
    { class: "stack" },
    progress(t(STEPS[setup] ?? "Starting…"), steps.indexOf(setup) + 1, steps.length + 1),
    note(t("You can chat meanwhile. Lan joins in when this is done.")),
  );
}

async function tryAgain() {
  await api.post("setup");
  await changed();
}

/** @param {string} command */
export function commandNote(command) {
  return note(t("Lan's command for the terminal:"), " ", h("code", {}, command));
}
