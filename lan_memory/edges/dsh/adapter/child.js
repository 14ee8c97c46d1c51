/** Runs Lan as a child process, and starts it again whenever it ends. */

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";

import { Environment } from "./environment.js";
import { reason } from "./faults.js";
import { BUNDLE, REINSTALL, SOURCE, withoutHostKey } from "./settings.js";
import { waitFor } from "./waiting.js";

/** @import { Address } from './link.js' */
/** @import { Settings } from './settings.js' */

const START_WAIT_MS = 20_000;
const START_LIMIT_MS = 120_000;
const RETRY_MS = [0, 500, 2_000, 5_000, 15_000];
const SETUP_RETRY_MS = [15_000, 60_000, 300_000, 1_800_000];
const STEADY_MS = 60_000;

export class Child {
  /** @type {string | undefined} The step of a set-up that is under way, or "failed". */
  setup;
  /** @type {string | undefined} The `lan-memory` of Lan's own environment, which no PATH has. */
  command;
  /** @type {Address | undefined} */
  #address;
  /** @type {{ done: Promise<unknown>, at: number } | undefined} */
  #start;
  #failedToStart = false;
  /** @type {(why: string) => void} */
  #kill = () => {};
  #wake = () => {};

  /**
   * @param {() => Settings} settings Read for each start, so a new `install` mends a running DSH.
   * @param {{ down(fault: string): void, settingUp(underWay: boolean): void }} tell
   * @param {AbortSignal} closed
   */
  constructor(settings, tell, closed) {
    this.settings = settings;
    this.tell = tell;
    this.closed = closed;
  }

  async supervise() {
    for (let failures = 0; !this.closed.aborted; failures += 1) {
      const began = performance.now();
      const fault = await this.#run().catch((error) => `Lan cannot start: ${reason(error)}.`);
      this.#address = undefined;
      if (this.closed.aborted) return;
      if (this.setup !== "failed") this.setup = undefined;
      this.tell.down(fault);
      if (!this.setup && performance.now() - began > STEADY_MS) failures = 0;
      const delays = this.setup ? SETUP_RETRY_MS : RETRY_MS;
      const delay = delays[Math.min(failures, delays.length - 1)];
      const woken = new Promise((resolve) => (this.#wake = () => resolve(undefined)));
      if (delay) await waitFor(woken, delay, this.closed);
    }
  }

  /** Ends the pause after a failure. */
  tryAgain() {
    this.#wake();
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
    // -P keeps the working folder off the import path, and UTF-8 mode overrides the locale.
    const sidecar = ["-P", "-X", "utf8", "-m", "lan_memory.dsh.sidecar"];
    if (python) return this.#serve(python, SOURCE ? sidecar : [...sidecar, BUNDLE], dataDir);
    if (!SOURCE) return `Lan's launch.json is missing or damaged. ${REINSTALL}`;

    const own = new Environment(SOURCE);
    const isReady = own.isReady();
    this.command = own.command;
    if (!isReady) this.#reach("python");
    try {
      if (!isReady || this.#failedToStart) {
        await own.prepare((step) => this.#reach(step), this.closed);
      }
    } catch (error) {
      this.setup = "failed";
      return `${reason(error)}.`;
    }
    if (this.setup) this.#reach("start");
    // -I keeps out a PYTHONPATH or PYTHONHOME that is meant for another Python.
    return this.#serve(own.python, ["-I", ...sidecar], dataDir);
  }

  /** @param {string | undefined} step None, when the set-up is over. */
  #reach(step) {
    this.setup = step;
    this.tell.settingUp(Boolean(step));
  }

  /**
   * @param {string} python
   * @param {string[]} args
   * @param {string} dataDir
   */
  async #serve(python, args, dataDir) {
    const options = { cwd: homedir(), env: variables(dataDir), windowsHide: true };
    const child = spawn(python, args, options);
    let killedFor = "";
    this.#kill = (why) => {
      killedFor = why;
      child.kill("SIGKILL");
    };
    this.#failedToStart = true;
    const ended = ending(child, python, this.command ?? "lan-memory");
    const greeted = greeting(child).then((address) => {
      [this.#address, this.#failedToStart] = [address, false];
      if (this.setup) this.#reach(undefined);
    });
    const done = Promise.race([ended, greeted]);
    if (!this.setup) this.#start = { done, at: performance.now() }; // No turn waits for a set-up.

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
function variables(dataDir) {
  const inherited = process.env.DSH_LAN_MODEL ? process.env : withoutHostKey();
  return { ...inherited, DSH_LAN_DATA_DIR: dataDir };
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
 * @param {string} command
 * @returns {Promise<string>}
 */
function ending(child, python, command) {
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
      resolve(`Lan's process ended ${how}. If this repeats, run \`${command} doctor\`.`);
    });
  });
}
