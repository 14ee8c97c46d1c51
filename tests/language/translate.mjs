/** Translates a JSON list of messages with the page's own code. */

import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";

import { setLanguage } from "../../client_ui/i18n.js";
import { translated, useCatalogue } from "../../client_ui/messages.js";

setLanguage("zh");
const catalogue = new URL("../../client_ui/zh/messages.json", import.meta.url);
useCatalogue(JSON.parse(readFileSync(catalogue, "utf8")));
console.log(JSON.stringify((await json(process.stdin)).map(translated)));
