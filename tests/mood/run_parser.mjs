// Reads [[reply, streaming], …] on stdin and prints what the page's parser makes of each.
import { readFileSync } from "node:fs";

const source = readFileSync(new URL("../../client_ui/mood.js", import.meta.url), "base64");
// Loaded from a URL, so that it counts as a module whatever package.json is above it.
const { parseReply } = await import(`data:text/javascript;base64,${source}`);
const inputs = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(inputs.map(([reply, streaming]) => parseReply(reply, { streaming }))));
