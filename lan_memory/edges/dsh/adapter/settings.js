/** Where Lan is. DSH's environment wins, then the row's `config`, then what `install` recorded. */

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const BUNDLE = fileURLToPath(new URL(".", import.meta.url));

/** Lan's sources, after `dsh plugin add`. `lan-memory install` copies the adapter out of them. */
export const SOURCE = basename(BUNDLE) === "adapter" ? resolve(BUNDLE, "../../../..") : undefined;

export const REINSTALL = SOURCE
  ? "Remove the lan-memory plugin from DSH, and add it again."
  : "Run `lan-memory install` again.";

/** @typedef {{ python?: string, dataDir: string, url?: string, token?: string }} Settings */

/**
 * @param {Partial<Settings>} [config]
 * @returns {Settings}
 */
export function readSettings(config) {
  // With both kinds of installation, the memory must be the same whichever DSH loads first.
  const launch = SOURCE
    ? { ...readJson(join(dshHome(), "lan-memory", "launch.json")), python: undefined }
    : readBundled("launch.json");
  const saved = { ...launch, ...config };
  const dataDir = variable("DSH_LAN_DATA_DIR") || saved.dataDir || join("~", ".dsh", "hanako");
  return {
    python: saved.python,
    dataDir: absolute(dataDir),
    url: variable("DSH_LAN_URL") || saved.url,
    token: variable("DSH_LAN_API_TOKEN") || saved.token,
  };
}

/** Whether `lan-memory install` has put a Lan with other tools beside this plugin. */
export function isBesideAnotherVersion() {
  const theirs = SOURCE && readJson(join(dshHome(), "lan-memory", "tools.json"));
  return Boolean(theirs) && JSON.stringify(theirs) !== JSON.stringify(readBundled("tools.json"));
}

export function dshHome() {
  return absolute(variable("DSH_HOME") || join("~", ".dsh"));
}

/** DSH's variables, for a process that has no use for the key of its model. */
export function withoutHostKey() {
  return { ...process.env, DEEPSEEK_API_KEY: undefined };
}

/**
 * A JSON file beside the adapter, or `undefined` if it is unreadable.
 * @param {string} name
 */
export function readBundled(name) {
  return readJson(join(BUNDLE, name));
}

/** @param {string} path */
export function readJson(path) {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined; // Each caller reports what it then lacks.
  }
}

/** @param {string} name */
function variable(name) {
  return process.env[name]?.trim();
}

/** @param {string} path */
function absolute(path) {
  return resolve(path.replace(/^~(?=$|[\\/])/, homedir));
}
