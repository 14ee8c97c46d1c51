/** Where an entry belongs, and where it came from. */

import { h } from "../dom.js";
import { named, t } from "../i18n.js";
import { badge, option } from "./controls.js";

/** @type {Record<string, import("../i18n.js").Phrase>} */
const APPS = { settings: "Settings page", cli: "Command line", samples: "Sample" };

/** @param {string} project an id: the folder's name and a hash of its path */
export function projectName(project) {
  return project.replace(/-[0-9a-f]{8}$/, "");
}

/** @param {string | null | undefined} scope */
export function scopeBadge(scope) {
  if (!scope || scope === "global") return null;
  const element = badge(t("Project: {name}", { name: projectName(String(scope)) }), "accent");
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
    option(scope, t("Project: {name}", { name: projectName(String(scope)) })),
    option("global", t("Every project")),
  );
}

/** @param {{app?: string, session?: string | null}} source */
export function origin({ app, session }) {
  const chat = session && t("chat {id}", { id: shortId(String(session)) });
  const text = [app === "dsh" ? "DSH" : named(APPS, app ?? ""), chat].filter(Boolean).join(" · ");
  return text ? h("span", { title: session ?? undefined }, text) : null;
}

/** @param {string} id */
function shortId(id) {
  return id.length > 16 ? `…${id.slice(-8)}` : id;
}
