/** What the user is working on: one note for each project. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { formatTime, t } from "../i18n.js";
import { done } from "../notices.js";
import { button, footer, form, prose, row, section, submitButton } from "../widgets/controls.js";
import { textArea } from "../widgets/controls.js";
import { editInPlace, pageOf, pagedList } from "../widgets/list.js";
import { scopeBadge } from "../widgets/origin.js";

/**
 * @typedef {object} Focus
 * @property {string} project
 * @property {string} text
 * @property {string[]} nextSteps
 * @property {boolean} [auto]
 * @property {string} [updatedAt]
 */

/** @type {Focus} */
const BLANK = { project: "global", text: "", nextSteps: [] };

export function focusView() {
  const list = pagedList({
    label: t("Focus notes"),
    size: 3,
    key: (/** @type {Focus} */ { project }) => project,
    render: focusItem,
    async load(range) {
      const { items } = await api.get("focus");
      return pageOf(items.length ? items : [BLANK], range);
    },
  });
  const hint = t("A new chat in the same project starts from this note.");
  return { element: section(t("Focus"), hint, list.element), refresh: list.refresh };
}

/**
 * @param {Focus} focus
 * @param {HTMLElement} item
 */
function focusItem(focus, item) {
  const { project, text, nextSteps, auto, updatedAt } = focus;
  const edit = () => editInPlace(item, (close) => editor(focus, close));
  if (focus === BLANK) {
    const hint = t("None yet. It fills in as you work.");
    return footer([hint], button(t("Write one"), edit, "quiet"));
  }
  const clear = async () => {
    await api.delete("focus", { project });
    await done(t("Cleared. Later messages will fill it again."));
  };
  const steps = nextSteps.map((step) => h("li", { dir: "auto" }, step));
  return [
    prose(text),
    steps.length > 0 && h("ol", { "aria-label": t("Next steps") }, steps),
    footer(
      [
        scopeBadge(project),
        t(auto ? "From your messages" : "Set by request"),
        formatTime(updatedAt),
      ],
      button(t("Edit"), edit, "quiet"),
      button(t("Clear"), clear, "quiet danger"),
    ),
  ];
}

/**
 * @param {Focus} focus
 * @param {() => void} close
 */
function editor({ project, text, nextSteps }, close) {
  const work = textArea(t("What are you working on?"), { required: true, value: text });
  const steps = textArea(t("Next steps, one on each line"), { value: nextSteps.join("\n") });
  steps.onkeydown = (event) => {
    if (event.key === "Enter") event.stopPropagation(); // Here it starts the next step.
  };

  async function submit() {
    const lines = steps.value.split("\n").filter((line) => line.trim());
    const saved = await api.put("focus", { project, text: work.value, nextSteps: lines });
    close();
    await done(t("Saved."), saved);
  }

  const buttons = row(button(t("Cancel"), close), submitButton(t("Save")));
  return form({ submit, cancel: close }, work, steps, buttons);
}
