/** The entry of the page that `lan-memory serve` shows. */

import { connect } from "./api.js";
import { language, languageChoices, setLanguage, t } from "./i18n.js";
import { settingsPage, styled } from "./page.js";

const TOKEN = "lan-memory:token";
const LANGUAGE = "lan-memory:language";

/** Moves the token from the address to this tab's storage, so that a copied link holds none. */
function logIn() {
  const given = /^#token=(.+)/.exec(location.hash)?.[1];
  if (given) {
    sessionStorage.setItem(TOKEN, decodeURIComponent(given));
    history.replaceState(null, "", location.pathname);
  }
  connect(new URL("api/dsh-lan-memory/", document.baseURI), sessionStorage.getItem(TOKEN) ?? "");
}

logIn();
// Pasting the full address into a tab that is already here changes only the fragment.
window.addEventListener("hashchange", () => location.reload());
languageChoices.addEventListener("choice", (event) => {
  localStorage.setItem(LANGUAGE, /** @type {CustomEvent<string>} */ (event).detail);
  location.reload();
});
setLanguage(localStorage.getItem(LANGUAGE) ?? navigator.language);
document.documentElement.lang = language();
document.title = t("Lan");

await styled;
const page = settingsPage({ offersSamples: true });
document.querySelector("main")?.replaceChildren(page.element);
page.watch();
