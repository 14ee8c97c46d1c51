/** Runs Lan as a child process, and starts it again whenever it ends. */

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";

import { reason } from "./faults.js";
import { BUNDLE } from "./settings.js";
import { pause, waitFor } from "./waiting.js";

/** @import { Address } from './link.js' */
/** @import { Settings } from './settings.js' */

const START_WAIT_MS = 20_000;
const START_LIMIT_MS = 120_000;
const RETRY_MS = [0, 500, 2_000, 5_000, 15_000];
const STEADY_MS = 60_000;
const REINSTALL = "Run `lan-memory install` again.";

export class Child {
  /** @type {Address | undefined} */
  #address;
  /** @type {{ done: Promise<unknown>, at: number } | undefined} */
  #start;
  /** @type {(why: string) => void} */
  #kill = () => {};

  /**
   * @param {() => Settings} settings Read for each start, so a new `install` mends a running DSH.
   * @param {(fault: string) => void} onDown
   * @param {AbortSignal} closed
   */
  constructor(settings, onDown, closed) {
    this.settings = settings;
    this.onDown = onDown;
    this.closed = closed;
  }

  async supervise() {
    for (let failures = 0; !this.closed.aborted; failures += 1) {
      const began = performance.now();
      const fault = await this.#run().catch((error) => `Lan cannot start: ${reason(error)}.`);
      this.#address = undefined;
      if (this.closed.aborted) return;
      this.onDown(fault);
      if (performance.now() - began > STEADY_MS) failures = 0;
      const delay = RETRY_MS[Math.min(failures, RETRY_MS.length - 1)];
      if (delay) await pause(delay, this.closed);
    }
  }

  /**
   * Waits for a start that is under way. All callers share one deadline, so a start that hangs
   * delays the chat once.
   * @param {AbortSignal} [signal]
   */
  async address(signal) {
    if (!this.#address && this.#start) {
      await waitFor(this.#start.done, this.#start.at + START_WAIT_MS - performance.now(), signal);
    }
    return this.#address;
  }

  /** @param {string} why */
  restart(why) {
    if (this.#address) this.#kill(why);
  }

  /** @returns {Promise<string>} Why the process ended. */
  async #run() {
    const { python, dataDir } = this.settings();
    if (!python) return `Lan's launch.json is missing or damaged. ${REINSTALL}`;
    // -P keeps the working folder off the import path, and UTF-8 mode overrides the locale.
    const child = spawn(python, ["-P", "-X", "utf8", "-m", "lan_memory.dsh.sidecar", BUNDLE], {
      cwd: homedir(),
      env: environment(dataDir),
      windowsHide: true,
    });
    let killedFor = "";
    this.#kill = (why) => {
      killedFor = why;
      child.kill("SIGKILL");
    };
    const ended = ending(child, python);
    const done = Promise.race([ended, greeting(child).then((found) => (this.#address = found))]);
    this.#start = { done, at: performance.now() };

    const release = () => child.stdin.end(); // Lan exits when its standard input closes.
    this.closed.addEventListener("abort", release);
    if (!(await waitFor(done, START_LIMIT_MS))) this.#kill("it did not start in two minutes");
    const fault = await ended;
    this.closed.removeEventListener("abort", release);
    return killedFor ? `Lan was restarted because ${killedFor}.` : fault;
  }
}

/** @typedef {import('node:child_process').ChildProcessWithoutNullStreams} Process */

/**
 * Lan has no use for the host's key, unless it is told to call a model itself. For a `model` in
 * config.toml, which can change at any time, it asks for the key call by call (see jobs.js).
 * @param {string} dataDir
 */
function environment(dataDir) {
  const { DEEPSEEK_API_KEY, ...rest } = process.env;
  return { ...rest, ...(rest.DSH_LAN_MODEL && { DEEPSEEK_API_KEY }), DSH_LAN_DATA_DIR: dataDir };
}

/**
 * The address that Lan prints once it listens.
 * @param {Process} child
 * @returns {Promise<Address>}
 */
function greeting(child) {
  return new Promise((resolve) => {
    createInterface(child.stdout).on("line", (line) => {
      const [word, url, token] = line.split(" ");
      if (word === "listening") resolve({ url, token });
    });
  });
}

/**
 * @param {Process} child
 * @param {string} python
 * @returns {Promise<string>}
 */
function ending(child, python) {
  let lastWords = "";
  return new Promise((resolve) => {
    child.on("error", (error) => {
      resolve(`Lan's Python, ${python}, cannot be run: ${reason(error)}. ${REINSTALL}`);
    });
    child.stdin.on("error", () => {}); // The exit is reported below.
    createInterface(child.stderr).on("line", (line) => (lastWords = line.trim() || lastWords));
    // 'close' comes after the last line of output, but never while a grandchild holds the pipe.
    const drained = new Promise((done) => child.on("close", done));
    child.on("exit", async (code, signal) => {
      if (!signal) await waitFor(drained, 200);
      const words = lastWords.slice(0, 500).replace(/\.$/, "");
      const how = signal ? `by ${signal}` : `with exit code ${code}${words && `: ${words}`}`;
      resolve(`Lan's process ended ${how}. If this repeats, run \`lan-memory doctor\`.`);
    });
  });
}
