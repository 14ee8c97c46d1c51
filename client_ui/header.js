/** Lan's health, each fault in words, and the offer of sample data. */

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { language, t } from "./i18n.js";
import { translated } from "./messages.js";
import { done, messageOf } from "./notices.js";
import { isUnderWay, setupView } from "./setup.js";
import { button, note } from "./widgets/controls.js";

/**
 * @typedef {object} Status
 * @property {boolean} running
 * @property {string[]} faults
 * @property {string[]} [notes]
 * @property {string} [setup]
 * @property {string} [command]
 * @property {number} [pinned]
 * @property {number} [memory]
 * @property {number} [experience]
 * @property {number} [inbox]
 */

/** @param {boolean} offersSamples */
export function header(offersSamples) {
  const health = h("p", { class: "health", role: "status" }, t("Starting…"));
  const counts = note();
  const banners = h("div", { class: "stack" });
  const title = h("div", { class: "spread" }, h("h2", {}, t("Lan")), health);
  let [shown, latest] = ["", 0];

  /** @returns {Promise<Status>} */
  async function refresh() {
    const mine = ++latest;
    const { status, samples } = await load();
    const { running, faults, setup, pinned = 0, memory = 0, experience = 0, inbox = 0 } = status;
    // A screen reader would repeat the faults each time that they were drawn.
    const state = JSON.stringify([
      running,
      faults,
      status.notes,
      setup,
      pinned,
      memory,
      experience,
      inbox,
      samples,
    ]);
    if (state === shown || mine !== latest) return status;
    shown = state;

    health.dataset.state = faults.length ? "bad" : running ? "good" : "";
    health.textContent = healthInWords(status);
    const totals = { pinned, memory, experience };
    counts.textContent = running
      ? t("{pinned} pinned · {memory} recallable · {experience} from experience", totals)
      : "";
    const isEmpty = running && pinned + memory + experience + inbox === 0;
    fill(
      banners,
      faults.length > 0 && faultList(faults),
      status.notes?.length && h("div", { class: "banner" }, paragraphs(status.notes)),
      setup && setupView(setup),
      samples > 0 ? sampleRemoval() : offersSamples && isEmpty && sampleOffer(),
    );
    return status;
  }

  return {
    element: h("header", { class: "stack" }, h("div", {}, title, counts), banners),
    refresh,
  };
}

/** @returns {Promise<{status: Status, samples: number}>} */
async function load() {
  try {
    const status = await api.get("status");
    // If the samples cannot be counted, the status has the reason among its faults.
    const samples = status.running && (await api.get("samples").catch(() => null));
    return { status, samples: samples?.count ?? 0 };
  } catch (error) {
    return { status: { running: false, faults: [messageOf(error)] }, samples: 0 };
  }
}

/** @param {Status} status */
function healthInWords({ running, faults, setup }) {
  if (isUnderWay(setup)) return t("Setting up");
  if (!running) return t("Not connected");
  return faults.length ? t("{n} {n|problem|problems}", { n: faults.length }) : t("All is well");
}

/** @param {string[]} faults */
function faultList(faults) {
  return h("div", { class: "warning", role: "alert" }, paragraphs(faults));
}

/** @param {string[]} messages */
function paragraphs(messages) {
  return messages.map((text) => h("p", {}, translated(text)));
}

function sampleOffer() {
  return banner(t("Nothing is stored yet. Look around with sample data?"), t("Add samples"), add);

  async function add() {
    await api.post("samples", { language: language().slice(0, 2) });
    await done(t("Samples added."));
  }
}

function sampleRemoval() {
  const text = t("Sample data is loaded, and your assistant sees it too.");
  return banner(text, t("Remove samples"), async () => {
    await api.delete("samples");
    await done(t("Samples removed. What you added or edited stays."));
  });
}

/**
 * @param {string} text
 * @param {string} label
 * @param {() => unknown} action
 */
function banner(text, label, action) {
  return h("div", { class: "banner" }, h("p", { class: "grow" }, text), button(label, action));
}
