/** Choosing, creating, importing and exporting personas. */

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { done, guarded } from "../notices.js";
import { badge, button, form, note, option, row } from "../widgets/controls.js";
import { stack, submitButton, textInput } from "../widgets/controls.js";
import { bondView } from "./persona-bond.js";
import { cardButtons, portrait } from "./persona-card.js";
import { distinctName, projectPersonas } from "./persona-casting.js";
import { PersonaEditor } from "./persona-editor.js";
import { loreView } from "./persona-lore.js";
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
 * @property {string} picture empty if it has none
 * @property {string} revision
 * @property {string} soul
 * @property {string} moodContract
 */

export function personaTab() {
  const chooser = h("select", { class: "grow", "aria-label": t("Persona") });
  const [state, about, extra] = [h("span", { class: "row" }), note(), h("div")];
  const editor = new PersonaEditor();
  /** @type {Persona} */
  let persona;
  let chosen = "";
  const [memory, bond, projects] = [memoryRows(), bondView(), projectPersonas()];
  const [picture, lore] = [portrait(), loreView()];
  const trial = trySection(() => ({ id: persona.id, ...editor.texts() }));
  const trash = personaTrash((id) => (chosen = id));

  async function refresh() {
    /** @type {{active: string, items: Persona[]}} */
    const { active, items } = await api.get("personas");
    const id = items.some((item) => item.id === chosen) ? chosen : active;
    const askedAt = performance.now();
    persona = await api.get("persona", { id });
    fill(chooser, ...items.map((item) => option(item.id, distinctName(item, items))));
    chooser.value = chosen = id;
    const inUse = badge(t("In use"), "good");
    fill(state, id === active ? inUse : button(t("Use this persona"), use, "primary"));
    about.textContent = persona.description;
    remove.hidden = persona.kind === "builtin";
    const whole = [editor, picture, trial].map((view) => view.show(persona));
    await Promise.all([
      ...whole,
      memory.show(persona, askedAt),
      lore.show(id),
      bond.show(id),
      projects.refresh(),
      trash.refresh(),
    ]);
  }

  async function use() {
    await api.post("persona/use", { id: persona.id });
    await done(t("{name} is now in use.", { name: persona.name }));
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
    cardButtons(
      () => persona,
      (id) => (chosen = id),
      extra,
    ),
    remove,
  );
  const who = stack(row(chooser, state), about, tools);
  const head = [
    h("div", { class: "beside-portrait" }, picture.element, who),
    extra,
    memory.element,
  ];
  const views = [lore, bond, projects, trash].map((view) => view.element);
  const lists = h("section", { class: "stack" }, views);
  return { element: stack(head, lists, editor.element, trial.element), refresh };
}
