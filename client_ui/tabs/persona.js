/** Choosing, creating, importing and exporting personas. */

import { api, request } from "../api.js";
import { download, fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { done, guarded } from "../notices.js";
import { badge, button, fileButton, form, note, option, row } from "../widgets/controls.js";
import { stack, submitButton, textInput, warning } from "../widgets/controls.js";
import { bondView } from "./persona-bond.js";
import { distinctName, projectPersonas } from "./persona-casting.js";
import { PersonaEditor } from "./persona-editor.js";
import { memoryRows } from "./persona-memory.js";
import { personaTrash } from "./persona-trash.js";
import { trySection } from "./persona-try.js";

/**
 * @typedef {object} Persona
 * @property {string} id
 * @property {string} name
 * @property {string} description
 * @property {"builtin" | "custom" | "card"} kind
 * @property {boolean} edited
 * @property {boolean} ownMemory
 * @property {string} userName
 * @property {number} loreCount
 * @property {string} revision
 * @property {string} soul
 * @property {string} moodContract
 */

const MAX_CARD_MB = 20;

export function personaTab() {
  const chooser = h("select", { class: "grow", "aria-label": t("Persona") });
  const [state, about, extra] = [h("span", { class: "row" }), note(), h("div")];
  const editor = new PersonaEditor();
  /** @type {Persona} */
  let persona;
  let chosen = "";
  const [memory, bond, projects] = [memoryRows(), bondView(), projectPersonas()];
  const trash = personaTrash((id) => (chosen = id));

  async function refresh() {
    /** @type {{active: string, items: Persona[]}} */
    const { active, items } = await api.get("personas");
    const id = items.some((item) => item.id === chosen) ? chosen : active;
    persona = await api.get("persona", { id });
    fill(chooser, ...items.map((item) => option(item.id, distinctName(item, items))));
    chooser.value = chosen = id;
    const inUse = badge(t("In use"), "good");
    fill(state, id === active ? inUse : button(t("Use this persona"), use, "primary"));
    const lore = persona.loreCount && t("{n} lorebook {n|entry|entries}", { n: persona.loreCount });
    about.textContent = [persona.description, lore].filter(Boolean).join(" · ");
    remove.hidden = persona.kind === "builtin";
    const own = [editor.show(persona), memory.show(persona), bond.show(id)];
    await Promise.all([...own, projects.refresh(), trash.refresh()]);
  }

  async function use() {
    await api.post("persona/use", { id: persona.id });
    await done(t("{name} is now in use.", { name: persona.name }));
  }

  async function exportCard() {
    const card = await request("GET", "persona/export", { id: persona.id });
    download(await card.blob(), `${persona.name}.json`);
  }

  /** @param {File} file */
  async function importCard(file) {
    const imported = await api.post("persona/import", { data: await encoded(file) });
    /** @type {string[]} */
    const warnings = imported.warnings;
    chosen = imported.persona.id;
    const apart = t("This persona keeps a memory of its own. The switch below changes that.");
    const cautions = warnings.length > 0 && warning(warnings.map((text) => h("p", {}, text)));
    fill(extra, imported.note && note(apart), cautions);
    await done(t("Imported {name}.", { name: imported.persona.name }), imported);
  }

  function askForName() {
    const name = textInput(t("Name of the new persona"), { required: true });
    const cancel = () => fill(extra);
    const submit = async () => {
      const copy = { ...editor.texts(), copyOf: persona.id, name: name.value };
      const created = await api.post("personas", copy);
      chosen = created.persona.id;
      cancel();
      await done(t("Created from a copy of the text shown. Edit it below."));
    };
    const buttons = [button(t("Cancel"), cancel), submitButton(t("Create"))];
    fill(extra, form({ submit, cancel }, row(name, buttons)));
    name.focus();
  }

  const remove = button(t("Delete"), async () => {
    const deleted = await api.delete("personas", { id: persona.id });
    await done(t("Moved {name} to the trash.", { name: persona.name }), deleted);
  });
  chooser.onchange = guarded(() => {
    chosen = chooser.value;
    fill(extra);
    return refresh();
  });
  const tools = h(
    "div",
    { class: "row start" },
    button(t("New"), askForName),
    fileButton(t("Import card"), ".json,.png,.charx", importCard),
    button(t("Export card"), exportCard),
    remove,
  );
  const trial = trySection(() => ({ id: persona.id, ...editor.texts() }));
  const head = [row(chooser, state), about, tools, extra, memory.element];
  const lists = h("section", { class: "stack" }, bond.element, projects.element, trash.element);
  return { element: stack(head, lists, editor.element, trial), refresh };
}

/**
 * @param {File} file
 * @returns {Promise<string>} base64
 */
async function encoded(file) {
  if (file.size > MAX_CARD_MB * 2 ** 20) {
    throw new Error(t("A card can be at most {n} MB. Export it as JSON.", { n: MAX_CARD_MB }));
  }
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
  return String(reader.result).split(",")[1] ?? "";
}
