/** Runs a consolidation, follows its progress and shows what it did. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { formatTime, named, t } from "../i18n.js";
import { translated } from "../messages.js";
import { changed, failed, undo } from "../notices.js";
import { confirm } from "../widgets/confirm.js";
import { button, footer, note, progress, row, section, warning } from "../widgets/controls.js";
import { pageOf, pagedList } from "../widgets/list.js";
import { stacked } from "../widgets/tabs.js";
import { backupsView } from "./backups.js";
import { accept, changeItem } from "./dream-change.js";

/** @import { Change } from "./dream-change.js" */
/**
 * @typedef {object} Report
 * @property {string} started_at
 * @property {boolean} dry_run
 * @property {string} outcome
 * @property {boolean} model
 * @property {Change[]} changes
 * @property {string[]} problems
 * @property {{controls_passed: number}} audit
 * @property {{input: number, output: number}} tokens
 * @property {string | null} operation
 */

const POLL_MS = 400;

/** @type {Record<string, import("../i18n.js").Phrase>} */
const STAGES = {
  backup: "Backing up…",
  grouping: "Finding similar entries…",
  asking: "Asking the model…",
  auditing: "Auditing the merges…",
  applying: "Applying changes…",
  silent: "Waiting for Lan to answer…",
};
/** @type {Record<string, import("../i18n.js").Phrase>} */
const OUTCOMES = {
  done: "Finished",
  partial: "Partly finished",
  cancelled: "Cancelled",
  failed: "Failed",
};
/** The reasons to wait that are a fault found in the text, and not mere caution. */
const FAULTS = ["doubted", "lost", "added", "secret"];

export function consolidateTab() {
  return stacked(runner(), reviews(), lastRun(), backupsView());
}

function runner() {
  const bar = h("div", { class: "grow" });
  const hint = t("Merges repeats and retires outdated facts. Anything doubtful waits for you.");
  const idle = row(
    h("p", { class: "note grow" }, hint),
    button(t("Preview"), () => start(true)),
    button(t("Consolidate now"), () => start(false), "primary"),
  );
  const cancel = button(t("Cancel"), () => api.post("dream/cancel"));
  const busy = row(bar, cancel);
  busy.hidden = true;
  let [timer, followed] = [0, ""];

  /** @param {boolean} dryRun */
  async function start(dryRun) {
    followed = (await api.post("dream/start", { dry_run: dryRun })).id;
    busy.hidden = false;
    await refresh();
  }

  /** A run that another app began is followed too. */
  async function refresh() {
    const state = await api.get("dream/progress").catch((error) => {
      if (busy.hidden) throw error;
      return { running: true, id: followed, stage: "silent" }; // Lan may be restarting.
    });
    const { running, id, stage, done, total } = state;
    const hasEnded = !running && !busy.hidden;
    if (running) followed = id;
    idle.hidden = running;
    busy.hidden = !running;
    fill(bar, running && progress(named(STAGES, stage, t("Starting…")), done, total));
    clearTimeout(timer);
    if (running && busy.isConnected) timer = setTimeout(() => refresh().catch(failed), POLL_MS);
    if (hasEnded) await Promise.all([changed(), checkReported()]);
  }

  async function checkReported() {
    const { report, run } = await api.get("dream/report");
    if ([report?.id, run?.id].includes(followed)) return;
    failed(t("Lan stopped before this run finished. Anything that it applied is under Changes."));
  }

  return { element: h("div", {}, idle, busy), refresh };
}

function reviews() {
  /** @type {Change[]} */
  let waiting = [];
  const all = button(t("Accept all"), () => acceptAll(waiting));
  const list = pagedList({
    label: t("Waiting for you"),
    size: 10,
    key: (/** @type {Change} */ { id }) => id,
    render: changeItem,
    async load(range) {
      const { items } = await api.get("dream/reviews");
      waiting = items;
      element.hidden = items.length === 0;
      all.hidden = items.length < 2;
      return pageOf(items, range);
    },
  });
  const element = section(
    t("Waiting for you"),
    t("Nothing changes until you accept."),
    row(all),
    list.element,
  );
  element.hidden = true;
  return { element, refresh: list.refresh };
}

/**
 * One press, unless it would take in a merge that is known to be faulty.
 * @param {Change[]} waiting
 */
async function acceptAll(waiting) {
  const n = waiting.filter(({ code }) => FAULTS.includes(code)).length;
  const caution = note(t("{n} of these may lose or add something. You can undo this.", { n }));
  if (n > 0 && !(await confirm(t("Accept all?"), t("Accept all"), caution))) return;
  await accept(waiting.map(({ id }) => id));
}

function lastRun() {
  const summary = h("div", { class: "stack" });
  const list = pagedList({
    label: t("Changes of the last run"),
    size: 10,
    key: (/** @type {Change} */ { id }) => id,
    render: changeItem,
    async load(range) {
      /** @type {{report: Report | null, run: Report | null}} */
      const { report, run } = await api.get("dream/report");
      const reports = [report?.dry_run ? report : null, run].filter((one) => one !== null);
      const never = note(t("None yet. Preview shows what would change, and changes nothing."));
      fill(summary, reports.length ? reports.flatMap(reportSummary) : never);
      const settled = reports
        .flatMap(({ changes }) => changes)
        .filter(({ status }) => !/held|planned/.test(status));
      return pageOf([...new Map(settled.map((change) => [change.id, change])).values()], range);
    },
  });
  return { element: section(t("Last run"), "", summary, list.element), refresh: list.refresh };
}

/** @param {Report} report */
function reportSummary(report) {
  const { started_at, dry_run, outcome, model, changes, problems, tokens, operation } = report;
  /** @type {(status: string) => number} */
  const count = (status) => changes.filter((change) => change.status === status).length;
  const counts = {
    applied: count(dry_run ? "planned" : "applied"),
    held: count("held"),
    refused: count("refused"),
  };
  const totals = dry_run
    ? t("Preview: {applied} would be applied, {held} held for review, {refused} refused.", counts)
    : t("{applied} applied, {held} held for review, {refused} refused.", counts);
  const spent = tokens.input + tokens.output;
  const facts = [
    named(OUTCOMES, outcome),
    formatTime(started_at),
    count("undone") > 0 && t("{n} undone", { n: count("undone") }),
    spent > 0 && t("{n} tokens", { n: spent }),
  ];
  return [
    h(
      "div",
      {},
      h("p", {}, changes.length || outcome !== "done" ? totals : t("Nothing needed changing.")),
      footer(facts, operation && button(t("Undo this run"), () => undo(operation), "quiet")),
    ),
    !model && note(t("No model is set, so only exact repeats and dates were looked at.")),
    report.audit.controls_passed > 0 &&
      warning(
        t("The model failed the audit's test, so its merges wait for you. Try a stronger one."),
      ),
    problems.length > 0 && warning(problems.map((text) => h("p", {}, translated(text)))),
  ];
}
