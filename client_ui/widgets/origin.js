/** Where an entry belongs, and where it came from. */

import { fill, h } from "../dom.js";
import { named, t } from "../i18n.js";
import { chatName } from "./chat-titles.js";
import { badge, option } from "./controls.js";

/** @type {Record<string, import("../i18n.js").Phrase>} */
const APPS = { settings: "Settings page", cli: "Command line", samples: "Sample", lan: "Lan" };

const STORY = "story:";

/** @param {string} scope */
export function isStory(scope) {
  return scope.startsWith(STORY);
}

/** @param {string} project an id: the folder's name and a hash of its path */
export function projectName(project) {
  return project.replace(/-[0-9a-f]{8}$/, "");
}

/** @param {string} scope a project, or the story of a persona that keeps its own memory */
function scopeName(scope) {
  if (isStory(scope)) return t("Story: {name}", { name: scope.slice(STORY.length) });
  return t("Project: {name}", { name: projectName(scope) });
}

/** @param {string | null | undefined} scope */
export function scopeBadge(scope) {
  if (!scope || scope === "global") return null;
  const element = badge(scopeName(String(scope)), "accent");
  element.title = scope;
  return element;
}

/**
 * Lets an entry of one project be made global.
 * @param {string | null | undefined} scope
 */
export function scopeChoice(scope) {
  if (!scope || scope === "global") return null;
  return h(
    "select",
    { "aria-label": t("Recalled in") },
    option(scope, scopeName(String(scope))),
    option("global", t("Every project")),
  );
}

/**
 * Chooses the project to look from. It is hidden while there is none to choose.
 * @param {() => unknown} onchange
 */
export function projectChoice(onchange) {
  const select = h("select", { "aria-label": t("Project"), hidden: true, onchange });

  /** @param {string[]} projects */
  function offer(projects) {
    const [chosen, names] = [select.value, projects.map(scopeName)];
    const choices = projects.map((id, n) => {
      const hasNamesake = names.indexOf(names[n]) !== names.lastIndexOf(names[n]);
      return option(id, hasNamesake ? t("Project: {name}", { name: id }) : names[n]);
    });
    fill(select, option("", t("Outside any project")), choices);
    select.value = projects.includes(chosen) ? chosen : "";
    select.hidden = projects.length === 0;
  }

  return { select, offer };
}

/** @param {{app?: string, session?: string | null, title?: string}} source */
export function origin({ app, session, title }) {
  const from = app === "dsh" ? "DSH" : named(APPS, app ?? "");
  const chat = session && chatName(String(session), title);
  if (!from && !chat) return null;
  return h("span", { class: "origin" }, from, from && chat && " · ", chat);
}
