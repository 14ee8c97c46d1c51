/** Each chat's last system prompt, on disk, so that a chat goes on unchanged while Lan is down. */

import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { reason } from "./faults.js";

/** @import { Faults } from './faults.js' */
/** @typedef {{ head: string, tail: string, compacted?: boolean }} Prompt */

/** The key of the persona alone, for a chat that begins while Lan is down. */
export const ANY_CHAT = "";

const CHATS_KEPT = 500;
const SAVES_BETWEEN_PRUNINGS = 50;

export class SavedPrompts {
  #writes = Promise.resolve();
  #saves = 0;
  #isWritable = true;

  /**
   * @param {string} dataDir
   * @param {Faults} faults
   */
  constructor(dataDir, faults) {
    this.folder = join(dataDir, "chats", "host"); // Where Lan's purge reaches them.
    this.faults = faults;
  }

  /**
   * @param {string} session
   * @returns {Promise<Prompt | undefined>}
   */
  async load(session) {
    await this.#writes;
    try {
      const { head, tail, compacted } = JSON.parse(await readFile(this.#path(session), "utf8"));
      const whole = typeof head === "string" && typeof tail === "string";
      return whole ? { head, tail, compacted: compacted === true } : undefined;
    } catch {
      return undefined; // Only a copy: Lan sends the prompt again.
    }
  }

  /** @param {string} session */
  async isDeleted(session) {
    return !(await this.load(session)) && this.#isWritable;
  }

  /**
   * Saves in the background, in order.
   * @param {string} session
   * @param {Prompt} prompt
   */
  save(session, prompt) {
    const json = JSON.stringify(prompt);
    this.#writes = this.#writes
      .then(() => this.#write(this.#path(session), json))
      .then(
        () => {
          this.#isWritable = true;
          this.faults.clear("saved prompts");
        },
        (error) => {
          this.#isWritable = false;
          const cause = error.code ?? reason(error);
          const fault = `Cannot save prompts in ${this.folder} (${cause}). Make it writable.`;
          this.faults.report("saved prompts", fault);
        },
      );
  }

  /** @param {string} session */
  #path(session) {
    const name = createHash("sha256").update(session).digest("hex").slice(0, 32);
    return join(this.folder, `${name}.json`);
  }

  /**
   * @param {string} path
   * @param {string} json
   */
  async #write(path, json) {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const temporary = join(this.folder, `.${randomUUID()}.lan-tmp`);
    try {
      await writeFile(temporary, json, { mode: 0o600 });
      await rename(temporary, path);
    } catch (error) {
      await rm(temporary, { force: true });
      throw error;
    }
    if (this.#saves++ % SAVES_BETWEEN_PRUNINGS === 0) await this.#prune();
  }

  async #prune() {
    const paths = (await readdir(this.folder)).map((name) => join(this.folder, name));
    if (paths.length <= CHATS_KEPT) return;
    const dated = await Promise.all(
      paths.map(async (path) => ({ path, time: (await stat(path).catch(() => {}))?.mtimeMs ?? 0 })),
    );
    const surplus = dated.sort((a, b) => b.time - a.time).slice(CHATS_KEPT);
    await Promise.all(surplus.map(({ path }) => rm(path, { force: true })));
  }
}
