/** The first visit: what Lan learns and keeps, and four things to start with. */

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./i18n.js";
import { changed, done, guarded } from "./notices.js";
import { distinctName } from "./tabs/persona-casting.js";
import { languageSetting } from "./tabs/settings.js";
import { button, form, note, option, row, settingLine, textInput } from "./widgets/controls.js";
import { settingRows } from "./widgets/settings.js";

/**
 * @param {(tab: string) => unknown} openTab
 * @returns {import("./widgets/list.js").View}
 */
export function welcome(openTab) {
  const element = h("section", { class: "card welcome stack", "aria-label": t("Welcome") });
  const [keeps, language, persona] = [h("ul"), settingRows([languageSetting()]), personaRow()];
  const dismiss = async () => {
    await api.patch("settings", { welcome: false });
    await changed();
  };
  const content = [
    h("h3", {}, t("Welcome")),
    keeps,
    h("div", {}, language.element, nameRow(), persona.element),
    row(
      button(t("Import memories or chats"), () => openTab("data")),
      button(t("Got it"), dismiss, "primary"),
    ),
  ];

  async function refresh() {
    /** @type {{items: import("./widgets/settings.js").Stored[]}} */
    const { items } = await api.get("settings");
    const settings = Object.fromEntries(items.map(({ name, value }) => [name, value]));
    if (!settings.welcome) return fill(element);
    fill(keeps, ...statements(settings).map((text) => h("li", {}, text)));
    await Promise.all([language.refresh(), persona.refresh()]);
    if (!element.hasChildNodes()) fill(element, content);
  }

  return { element, refresh };
}

/** @param {Record<string, unknown>} settings */
function statements({ inbox, journal, journal_days }) {
  const n = Number(journal_days);
  const kept = n
    ? t("It keeps your messages and the replies for {n} {n|day|days}, in plain files.", { n })
    : t("It keeps your messages and the replies, in plain files.");
  return [
    inbox === "off"
      ? t("Learning is off. Lan keeps only what you or your assistant save.")
      : inbox === "rules"
        ? t("Lan looks for facts about you in your messages, by simple rules on this machine.")
        : t("Lan learns facts about you from your messages, which it sends to your model to read."),
    journal ? kept : t("It keeps no journal of your chats."),
    t("You can correct or erase any of it here. Begin with “off the record” to keep a chat out."),
  ];
}

/** The name is a fact in the profile, so that every persona is told it. */
function nameRow() {
  const name = textInput(t("What is your name?"), {
    required: true,
    maxLength: 40,
    placeholder: "",
  });
  const element = form(
    { submit },
    h(
      "div",
      { class: "setting" },
      h("span", { class: "grow" }, t("What is your name?")),
      h("div", { class: "row unbroken" }, name, h("button", { class: "button" }, t("Save"))),
    ),
  );

  async function submit() {
    if (!name.value.trim()) return;
    const content = t("My name is {name}.", { name: name.value.trim() });
    const result = await api.post("memory", { content, kind: "profile" }, { layer: "memory" });
    name.value = "";
    await done(t("Saved under About you: {text}", { text: content }), result);
  }

  return element;
}

function personaRow() {
  const select = h("select", { "aria-label": t("Who speaks") });
  select.onchange = guarded(async () => {
    const name = select.selectedOptions[0].text;
    await api.post("persona/use", { id: select.value });
    await done(t("{name} is now in use.", { name }));
  });

  async function refresh() {
    /** @type {{active: string, items: import("./tabs/persona.js").Persona[]}} */
    const { active, items } = await api.get("personas");
    fill(select, ...items.map((item) => option(item.id, distinctName(item, items))));
    select.value = active;
  }

  const hint = note(t("Write your own, or import a card, under Persona."));
  return { element: settingLine(t("Who speaks"), hint, select), refresh };
}
