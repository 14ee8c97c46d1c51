/** Character cards in and out, and a card's picture. */

import { api, request } from "../api.js";
import { download, fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { translated } from "../messages.js";
import { done } from "../notices.js";
import { button, fileButton, note, row, stack, warning } from "../widgets/controls.js";

/** @import { Persona } from "./persona.js" */
/**
 * @typedef {object} Imported
 * @property {Persona} persona
 * @property {string | null} operation
 * @property {boolean} lorebook
 * @property {boolean} known
 * @property {string[]} warnings
 */

const MAX_CARD_MB = 20;

/**
 * @param {() => Persona} shown
 * @param {(id: string) => void} choose
 * @param {HTMLElement} report where an import says how it went
 */
export function cardButtons(shown, choose, report) {
  /** @param {"json" | "png"} format */
  async function exportCard(format) {
    const { id, name } = shown();
    const card = await request("GET", "persona/export", { id, format });
    download(await card.blob(), `${name}.${format}`);
  }

  /** @param {File} file */
  async function importCard(file) {
    const { id } = shown();
    if (file.size > MAX_CARD_MB * 2 ** 20) {
      throw new Error(t("A card can be at most {n} MB. Export it as JSON.", { n: MAX_CARD_MB }));
    }
    fill(report);
    const data = (await dataUrl(file)).split(",")[1] ?? "";
    /** @type {Imported} */
    const imported = await api.post("persona/import", { data, id, fileName: file.name });
    choose(imported.persona.id);
    const parts = reportOf(imported, () => fill(report)).filter(Boolean);
    fill(report, parts.length > 0 && stack(...parts));
    await done(outcomeOf(imported), imported);
  }

  return [
    fileButton(t("Import card"), ".json,.png,.charx,.jpg,.jpeg", importCard),
    button(t("Export card"), () => exportCard("json")),
    button(t("Export PNG"), () => exportCard("png")),
  ];
}

/** @param {Imported} imported */
function outcomeOf({ persona: { name }, lorebook, known, operation }) {
  if (lorebook) {
    return known
      ? t("{name} has this lorebook already.", { name })
      : t("Added the lorebook to {name}.", { name });
  }
  if (!known) return t("Imported {name}.", { name });
  return operation
    ? t("{name} is here already, and now has this picture.", { name })
    : t("{name} is here already, so nothing changed.", { name });
}

/**
 * @param {Imported} imported
 * @param {() => void} close
 */
function reportOf({ persona, lorebook, known, warnings }, close) {
  const reset = async () => {
    const result = await api.post("persona/reset", { id: persona.id, revision: persona.revision });
    close();
    await done(t("{name} is as the card has it again.", { name: persona.name }), result);
  };
  const sentences = warnings.map((text) => h("p", {}, translated(text)));
  const apart = t("This persona keeps a memory of its own. The switch below changes that.");
  const isEdited = known && !lorebook && persona.edited;
  return [
    !known && !lorebook && note(apart),
    isEdited &&
      warning(
        h("p", {}, t("You have edited this card, and your edits stay.")),
        row(button(t("Reset to the card"), reset)),
      ),
    sentences.length > 0 && warning(sentences),
  ];
}

/** An image's own request would carry no token, so the picture is fetched. */
export function portrait() {
  const element = h("div", { class: "portrait", hidden: true });
  let shown = "";

  /** @param {Persona} persona */
  async function show({ id, name, picture }) {
    const wanted = picture && `${picture} ${name}`;
    if (wanted === shown) return;
    shown = wanted;
    element.hidden = true;
    fill(element);
    if (!picture) return;
    const answer = await request("GET", "persona/picture", { id }).catch(() => null);
    const src = answer && (await dataUrl(await answer.blob()));
    if (shown !== wanted) return;
    if (src) fill(element, h("img", { src, alt: t("Picture of {name}", { name }) }));
    else shown = ""; // The next refresh tries again.
    element.hidden = !src;
  }

  return { element, show };
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function dataUrl(blob) {
  const reader = new FileReader();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
