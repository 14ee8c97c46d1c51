/** The Python environment that Lan makes for itself when `dsh plugin add` installed it. */

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { findPython, findUv } from "./interpreters.js";
import { dshHome, readJson, withoutHostKey } from "./settings.js";

const INSTALLED_FOLDERS = ["client_ui", "lan_memory", "personas", "prompts"];

export class Environment {
  folder = join(dshHome(), "lan-memory-env");
  python = this.#script("python");
  command = this.#script("lan-memory");

  /** @param {string} source The plugin's own folder. */
  constructor(source) {
    this.source = source;
  }

  /** Not async, so that a turn at the very start finds Lan starting and waits for it. */
  isReady() {
    const record = readJson(join(this.folder, "ready.json"));
    return record?.edition === this.#edition() && existsSync(this.python);
  }

  /**
   * Makes, updates or mends it, as needed. A failure is thrown with its remedy.
   * @param {(step: string) => void} onStep
   * @param {AbortSignal} closed
   */
  async prepare(onStep, closed) {
    const uv = await findUv();
    const python = await findPython(uv);
    closed.throwIfAborted();
    const script = join(this.source, "lan_memory", "edges", "dsh", "bootstrap.py");
    const args = ["-I", "-X", "utf8", script, this.folder, this.#edition(), ...(uv ? [uv] : [])];
    const child = spawn(python, args, {
      cwd: homedir(),
      env: withoutHostKey(),
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    let lastWords = "Lan's set-up was stopped before it finished.";
    createInterface(child.stdout).on("line", onStep);
    createInterface(child.stderr).on("line", (line) => (lastWords = line.trim() || lastWords));
    // It is left to finish, or a DSH that only ever runs for one prompt would never have Lan.
    const leave = () => {
      child.stdout.destroy();
      child.stderr.destroy();
      child.unref();
    };
    closed.addEventListener("abort", leave);
    const code = await new Promise((resolve, reject) => {
      child.on("close", resolve).on("error", reject);
    }).finally(() => closed.removeEventListener("abort", leave));
    if (code !== 0) throw new Error(lastWords);
  }

  /** By content, since a git URL or a folder can change while the version stays. */
  #edition() {
    const hash = createHash("sha256");
    const names = INSTALLED_FOLDERS.flatMap((folder) => this.#filesIn(folder));
    for (const name of ["pyproject.toml", ...names.sort()]) {
      hash.update(`${name}\0`).update(readFileSync(join(this.source, name)));
    }
    return hash.digest("hex");
  }

  /**
   * @param {string} folder
   * @returns {string[]}
   */
  #filesIn(folder) {
    return readdirSync(join(this.source, folder), { withFileTypes: true })
      .filter(({ name }) => name !== "__pycache__" && !name.startsWith("."))
      .flatMap((entry) => {
        const name = `${folder}/${entry.name}`;
        return entry.isDirectory() ? this.#filesIn(name) : [name];
      });
  }

  /** @param {string} name */
  #script(name) {
    const path = process.platform === "win32" ? ["Scripts", `${name}.exe`] : ["bin", name];
    return join(this.folder, ...path);
  }
}
