/** Where Lan is. DSH's environment wins, then the row's `config`, then what `install` recorded. */

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const BUNDLE = fileURLToPath(new URL(".", import.meta.url));

/** @typedef {{ python?: string, dataDir: string, url?: string, token?: string }} Settings */

/**
 * @param {Partial<Settings>} [config]
 * @returns {Settings}
 */
export function readSettings(config) {
  const saved = { ...readBundled("launch.json"), ...config };
  const variable = (/** @type {string} */ name) => process.env[name]?.trim();
  const dataDir = variable("DSH_LAN_DATA_DIR") || saved.dataDir || join("~", ".dsh", "hanako");
  return {
    python: saved.python,
    dataDir: resolve(dataDir.replace(/^~(?=$|[\\/])/, homedir)),
    url: variable("DSH_LAN_URL") || saved.url,
    token: variable("DSH_LAN_API_TOKEN") || saved.token,
  };
}

/**
 * A JSON file that `install` wrote beside the adapter, or `undefined` if it is unreadable.
 * @param {string} name
 */
export function readBundled(name) {
  try {
    return JSON.parse(readFileSync(join(BUNDLE, name), "utf8"));
  } catch {
    return undefined; // Each caller reports what it then lacks.
  }
}
