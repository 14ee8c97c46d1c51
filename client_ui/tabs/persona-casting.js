/** Which persona speaks in a project, or in one chat. */

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { changed, done, guarded } from "../notices.js";
import { disclosure, note, option, settingLine } from "../widgets/controls.js";
import { pageOf, pagedList } from "../widgets/list.js";
import { isStory, projectName } from "../widgets/origin.js";

/** @typedef {{id: string, name: string}[]} Personas */
/** @typedef {{chosen: string, personas: Personas}} Choice `chosen` is empty for the default */
/** @typedef {Choice & {id: string, path: string}} Project */

/** @returns {Promise<Record<"chats" | "projects", Map<string, string>> & {personas: Personas}>} */
export async function loadCasting() {
  const [casting, { items }] = await Promise.all([api.get("casting"), api.get("personas")]);
  const [chats, projects] = [casting.chats, casting.projects].map(
    (o) => new Map(Object.entries(o)),
  );
  return { chats, projects, personas: items };
}

/**
 * @param {Personas[number]} persona
 * @param {Personas} personas
 */
export function distinctName({ id, name }, personas) {
  return personas.some((other) => other.name === name && other.id !== id)
    ? `${name} (${id})`
    : name;
}

/**
 * @param {string} label
 * @param {{session: string} | {project: string}} place
 * @param {Choice} choice
 */
export function personaChoice(label, place, { chosen, personas }) {
  const isGone = chosen && !personas.some(({ id }) => id === chosen);
  const select = h(
    "select",
    { "aria-label": label },
    option("", t("Default persona")),
    personas.map((persona) => option(persona.id, distinctName(persona, personas))),
    isGone && option(chosen, t("{name} (deleted)", { name: chosen })),
  );
  select.value = chosen;
  select.onchange = guarded(async () => {
    try {
      await api.put("casting", { ...place, id: select.value || null });
    } catch (error) {
      select.value = chosen;
      await changed();
      throw error;
    }
    await done(t("Saved. It applies from the next turn."));
  });
  return select;
}

export function projectPersonas() {
  const label = t("A persona for each project");
  const list = pagedList({
    label,
    size: 10,
    key: (/** @type {Project} */ { id }) => id,
    render(project) {
      const name = projectName(project.id);
      const choice = personaChoice(
        t("Persona of {name}", { name }),
        { project: project.id },
        project,
      );
      return settingLine(name, note(project.path || project.id), choice);
    },
    empty: () => t("Projects show here once you have chatted in a folder."),
    async load(range) {
      const [{ projects, personas }, known] = await Promise.all([
        loadCasting(),
        api.get("projects"),
      ]);
      /** @type {Map<string, string>} */
      const paths = new Map(known.items.map((/** @type {Project} */ { id, path }) => [id, path]));
      const ids = [...new Set([...paths.keys(), ...projects.keys()])];
      const items = ids
        .filter((id) => !isStory(id))
        .map((id) => ({ id, path: paths.get(id) ?? "", chosen: projects.get(id) ?? "", personas }));
      return pageOf(items, range);
    },
  });
  const hint = note(t("To switch one chat alone, see History, then Chats."));
  return { element: disclosure(label, list.element, hint), refresh: list.refresh };
}
