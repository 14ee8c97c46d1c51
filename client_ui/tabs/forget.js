/** Forgets by words, so that it also reaches what was said and never became an entry. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { changed, done, noteRemoval } from "../notices.js";
import { confirm, inform } from "../widgets/confirm.js";
import { form, note, row, submitButton, textInput } from "../widgets/controls.js";
import { isStory } from "../widgets/origin.js";
import { listed, outOfReach } from "./erasure-report.js";

/** @import { Entry } from "./entry.js" */
/**
 * @typedef {object} Forgot
 * @property {string | null} operation
 * @property {boolean} needsConfirmation
 * @property {Entry[]} items
 * @property {number} earlierWordings
 * @property {number} turns
 * @property {number} stillMentioned
 * @property {{layer: string}[]} stillIn
 * @property {{layer: string, id: string, content: string}[]} related
 */

const MOST_LISTED = 200;

/** @param {() => string} [project] whose entries are matched too */
export function forgetForm(project = () => "") {
  const words = textInput(t("A word or phrase to forget"), { required: true });

  async function submit() {
    const keyword = words.value.trim();
    if (keyword && (await forget(keyword, project()))) words.value = "";
  }

  const hint = t(
    "Memories, earlier wordings and turns of chat that have these words reach no model again. They wait in the trash under Recallable.",
  );
  return form({ submit }, note(hint), row(words, submitButton(t("Forget it"))));
}

/**
 * @param {string} keyword
 * @param {string} project
 * @returns {Promise<boolean>} whether anything went
 */
async function forget(keyword, project) {
  const body = { keyword, project: project || null };
  /** @type {Forgot} */
  let forgot = await api.post("forget", body);
  if (forgot.needsConfirmation) {
    const question = t("That matches a lot. Forget all of it?");
    if (!(await confirm(question, t("Forget"), whatGoes(forgot)))) return false;
    forgot = await api.post("forget", { ...body, confirm: true });
  }
  if (forgot.operation) noteRemoval();
  const [left] = await Promise.all([whatStays(forgot, keyword, project), changed()]);
  if (!forgot.operation) {
    const why = t("No memory or recorded turn has “{words}” as whole words.", { words: keyword });
    await inform(t("Nothing was forgotten"), left.length ? left : h("p", {}, why));
    return false;
  }
  await inform(t("Forgotten"), whatGoes(forgot), left, outOfReach());
  await done(t("Moved to the trash."), forgot);
  return true;
}

/** @param {Forgot} forgot */
function whatGoes({ items, earlierWordings, turns }) {
  return [
    listed(t("Entries"), items.slice(0, MOST_LISTED), items.length),
    earlierWordings > 0 &&
      h("p", {}, t("{n} earlier {n|wording|wordings} of other entries", { n: earlierWordings })),
    turns > 0 && h("p", {}, t("{n} {n|turn|turns} of chat", { n: turns })),
  ];
}

/**
 * @param {Forgot} forgot
 * @param {string} keyword
 * @param {string} project
 */
async function whatStays({ stillIn, stillMentioned, related }, keyword, project) {
  /** @type {{items: Entry[]}} */
  const { items } = await api.get("memory", { query: keyword, limit: MOST_LISTED });
  const searched = isStory(project) ? [project] : [project, "global"];
  const elsewhere = items.filter(({ scope }) => !searched.includes(scope || "global"));
  /** @type {(name: string) => number} */
  const within = (name) => stillIn.filter(({ layer }) => layer === name).length;
  /** @type {(n: number, tab: string) => string | 0} */
  const under = (n, tab) =>
    n && t("{n} {n|entry|entries} under {tab} still {n|has|have} these words.", { n, tab });
  const sentences = [
    under(within("pinned"), t("Pinned")),
    under(within("experience"), t("Experience")),
    stillMentioned &&
      t("{n} other {n|turn has|turns have} these words, about something else it seems.", {
        n: stillMentioned,
      }),
  ];
  const parts = [
    ...sentences.map((text) => text && h("p", {}, text)),
    listed(t("Entries of another project or story"), elsewhere),
    listed(t("Entries that may say the same"), related),
  ].flatMap((part) => part || []);
  return parts.length ? [h("h4", {}, t("What stays")), ...parts] : [];
}
