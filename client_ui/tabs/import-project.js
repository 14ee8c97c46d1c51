/** Asks which project an upload is for. A browser does not tell where a file came from. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { failed, guarded } from "../notices.js";
import { form, note, option, row, textInput } from "../widgets/controls.js";
import { isStory, projectName } from "../widgets/origin.js";

/**
 * @param {import("./import-report.js").Report} report
 * @param {((project: Record<string, string>) => Promise<void>) | null} preview
 */
export function projectChoice({ skipped, remarks }, preview) {
  const codes = [...skipped, ...remarks].map(({ code }) => code);
  const waits = codes.includes("no_project") || codes.includes("unplaced");
  if (!preview) return waits && note(t("To choose a project, cancel and choose the file again."));
  if (!waits && !codes.includes("project") && !codes.includes("every_project")) return null;

  const label = t("Which project is this for?");
  const chooser = h(
    "select",
    { "aria-label": label },
    option("", t("Choose a project")),
    option("global", t("Every project")),
  );
  chooser.onchange = guarded(() => chooser.value && preview({ project: chooser.value }));
  api.get("projects").then((/** @type {{items: {id: string, path: string}[]}} */ { items }) => {
    const own = items.filter(({ id }) => id !== "global" && !isStory(id));
    chooser.append(...own.map(({ id, path }) => option(id, path || projectName(id))));
    const filed = remarks.find(({ code }) => code === "project")?.values.project;
    const chosen = codes.includes("every_project")
      ? "global"
      : own.find(({ id }) => id === filed)?.id;
    chooser.value = chosen ?? "";
  }, failed);

  const folder = textInput(t("Or the path of its folder"), { class: "grow", required: true });
  return form(
    { submit: () => preview({ workspace: folder.value.trim() }) },
    h("h4", {}, label),
    chooser,
    row(folder, h("button", { class: "button" }, t("Use this folder"))),
  );
}
