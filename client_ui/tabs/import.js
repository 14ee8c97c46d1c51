/** Imports one file: upload, preview, apply, undo. */

import { ApiError, api } from "../api.js";
import { fill, h } from "../dom.js";
import { named, t } from "../i18n.js";
import { translated } from "../messages.js";
import { changed, failed, guarded, undo } from "../notices.js";
import { button, fileButton, note, progress, row, section, warning } from "../widgets/controls.js";
import { earlierImports } from "./import-list.js";
import { projectChoice } from "./import-project.js";
import { reportView } from "./import-report.js";

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} name
 * @property {"previewing" | "ready" | "importing" | "done" | "failed" | "cancelled"} state
 * @property {string | null} stage
 * @property {number} done
 * @property {number} total
 * @property {import("./import-report.js").Report | null} report
 * @property {string | null} error
 */

const POLL_MS = 300;
const RETRY_MS = 1000;
const JOB = "lan-memory:import"; // Kept for the tab, so that a reload finds the import again.

/** @type {Record<string, import("../i18n.js").Phrase>} */
const STAGES = { reading: "Reading…", saving: "Saving…", indexing: "Indexing…" };

export function importView() {
  const place = h("div", { class: "stack", "aria-live": "polite" });
  const picker = dropZone(upload);
  const bar = h("div", { class: "grow" });
  const working = row(bar, button(t("Cancel"), cancel));
  const earlier = earlierImports();
  let [timer, shown] = [0, ""];
  /** @type {File | null} A reload loses it. */
  let uploaded = null;

  /** @param {File} file */
  async function upload(file) {
    uploaded = file;
    picker.hidden = true;
    fill(place, progress(t("Uploading {name}…", { name: file.name }), 0, 0));
    try {
      draw(await api.post("import/upload", file, { name: file.name }));
    } catch (error) {
      close();
      throw error;
    }
  }

  /** @param {Record<string, string>} project */
  async function previewFor(project) {
    if (!uploaded) return;
    const id = sessionStorage.getItem(JOB);
    // The old preview stays until the new one is accepted, so a mistyped path costs nothing.
    draw(await api.post("import/upload", uploaded, { name: uploaded.name, ...project }));
    await api.post("import/cancel", { id });
  }

  async function refresh() {
    const id = sessionStorage.getItem(JOB);
    if (!id) return;
    try {
      const job = await api.get("import/progress", { id });
      if (id === sessionStorage.getItem(JOB)) draw(job);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 404) return showLost();
      if (!place.contains(working)) throw error;
      fill(bar, progress(t("Waiting for Lan to answer…"), 0, 0));
      poll(RETRY_MS);
    }
  }

  /** @param {number} delay */
  function poll(delay) {
    clearTimeout(timer);
    if (place.isConnected) timer = setTimeout(() => refresh().catch(failed), delay);
  }

  function showLost() {
    const wasFinished = shown.endsWith("done");
    close();
    if (wasFinished) return;
    const text = t(
      "Lan restarted and lost track of this import. Choose the file again: what is already stored is skipped.",
    );
    fill(place, warning(text));
  }

  async function cancel() {
    await api.post("import/cancel", { id: sessionStorage.getItem(JOB) });
    await refresh(); // It may have been too late to stop it.
  }

  function close() {
    sessionStorage.removeItem(JOB);
    picker.hidden = false;
    [shown, uploaded] = ["", null];
    fill(place);
  }

  /** @param {Job} job */
  function draw(job) {
    const isWorking = job.state === "previewing" || job.state === "importing";
    clearTimeout(timer);
    if (job.state === "cancelled") return close();
    sessionStorage.setItem(JOB, job.id);
    picker.hidden = true;
    if (isWorking) {
      fill(bar, progress(named(STAGES, job.stage ?? "", t("Starting…")), job.done, job.total));
      poll(POLL_MS);
    }
    if (shown === job.id + job.state) return;
    shown = job.id + job.state;
    fill(place, h("h4", {}, job.name), isWorking ? working : outcome(job));
    if (job.state === "done") changed();
  }

  /** @param {Job} job */
  function outcome({ id, state, report, error }) {
    const finish = button(t("Done"), close);
    if (!report || state === "failed") return [warning(translated(error ?? "")), row(finish)];
    if (state === "ready") {
      const start = async () => draw(await api.post("import/apply", { id }));
      const apply = button(t("Import"), start, "primary");
      apply.disabled = report.total === 0;
      const project = projectChoice(report, uploaded && previewFor);
      return [reportView(report, true), project, row(button(t("Cancel"), cancel), apply)];
    }
    const { operation } = report;
    const takeBack = operation && button(t("Undo this import"), () => undo(operation).then(close));
    return [reportView(report, false), row(takeBack, finish)];
  }

  const hint = t("You see a preview first, and can undo the whole import.");
  return {
    element: section(t("Import"), hint, picker, place, earlier.element),
    refresh: () => Promise.all([refresh(), earlier.refresh()]),
  };
}

/** @param {(file: File) => Promise<void>} upload */
function dropZone(upload) {
  const zone = h(
    "div",
    { class: "drop stack" },
    fileButton(t("Choose a file"), "", upload),
    note(
      t(
        "Or drop one here: an export of DeepSeek, ChatGPT, Claude or Lan, a SillyTavern chat or card, a SOUL.md, USER.md or CLAUDE.md, or a list of memories. Zip a folder first.",
      ),
    ),
  );
  zone.ondragover = zone.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation(); // DSH would attach the file to the chat.
    const files = event.dataTransfer?.files ?? [];
    if (files.length > 1) failed(t("Drop one file at a time, or zip them together."));
    else if (files.length) guarded(() => upload(files[0]))();
  };
  return zone;
}
