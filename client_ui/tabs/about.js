/** About you: the profile that every chat is told, by group, and the learning that fills it. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { failed } from "../notices.js";
import { budgetMeter, button, disclosure, note, row, stack } from "../widgets/controls.js";
import { projectChoice } from "../widgets/origin.js";
import { kinds } from "./details.js";
import { newFactForm } from "./entry-forms.js";
import { factGroup } from "./entry-item.js";
import { forgetForm } from "./forget.js";
import { learningCard } from "./learning.js";

/** @typedef {import("./entry.js").Entry & {inPrompt: boolean}} Fact */
/** @typedef {{limit: number, used: number, leftOut: number}} Budget */
/**
 * @typedef {object} Profile
 * @property {{kind: string, items: Fact[]}[]} groups
 * @property {Budget} budget
 * @property {import("./learning.js").Learning} learning
 * @property {string[]} projects
 */

export function aboutTab() {
  const learning = learningCard();
  const project = projectChoice(() => refresh().catch(failed));
  const [budget, adding, empty] = [stack(), h("div"), emptyState()];
  const groups = kinds().map(profileGroup);
  let latest = 0;

  /** @returns {Promise<unknown>} */
  async function refresh() {
    const [mine, chosen] = [++latest, project.select.value];
    /** @type {Profile} */
    const profile = await api.get("profile", { project: chosen });
    if (mine !== latest) return;
    project.offer(profile.projects);
    if (project.select.value !== chosen) return refresh();
    empty.hidden = profile.groups.length > 0;
    fill(budget, budgetParts(profile.budget));
    return Promise.all([learning.show(profile.learning), ...groups.map((g) => g.show(profile))]);
  }

  project.select.classList.add("grow");
  const add = button(t("Add a fact"), () => {
    const close = () => (fill(adding), add.focus());
    if (!adding.hasChildNodes()) fill(adding, newFactForm(project.select.value, close));
    adding.querySelector("textarea")?.focus();
  });
  const forgetting = forgetForm(() => project.select.value);
  const element = stack(
    learning.element,
    row(
      h("p", { class: "note grow" }, t("What a chat is told about you.")),
      h("div", { class: "row unbroken" }, project.select, add),
    ),
    budget,
    adding,
    empty,
    groups.map((group) => group.element),
    h("section", {}, disclosure(t("Forget something that you said"), forgetting)),
  );
  return { element, refresh };
}

/** @param {{kind: string, label: string}} group */
function profileGroup({ kind, label }) {
  const group = factGroup(label);

  /** @param {Profile} profile */
  function show({ groups, budget }) {
    const facts = groups.find((each) => each.kind === kind)?.items ?? [];
    // A plan is told when it is near, and takes none of the profile's room.
    const fits = budget.limit === 0 || kind === "plan";
    return group.show(facts.map((fact) => ({ entry: { ...fact, fits: fits || fact.inPrompt } })));
  }

  return { element: group.element, show };
}

/** @param {Budget} budget */
function budgetParts({ limit, used, leftOut }) {
  if (!limit) return note(t("The profile is off, so a fact is only recalled when it is needed."));
  return [
    budgetMeter(t("Prompt budget"), used, limit, leftOut > 0),
    leftOut > 0 &&
      note(
        t(
          "{n} {n|fact does|facts do} not fit, and will only be recalled when needed. Learning settings can give the profile more room.",
          { n: leftOut },
        ),
      ),
  ];
}

function emptyState() {
  return h(
    "div",
    { class: "empty stack", hidden: true },
    h("h3", {}, t("Nothing in your profile yet")),
    h(
      "p",
      {},
      t(
        "Chat as usual. When you mention where you live, who matters to you or how you like things done, it can show here with your own words beside it.",
      ),
    ),
    h("p", {}, t("You can also add a fact, or import what another assistant knows under Data.")),
  );
}
