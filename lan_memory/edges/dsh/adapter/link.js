/** The way to Lan: a child process on loopback, or a server on another machine. */

import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

import { Child } from "./child.js";
import { reason } from "./faults.js";

/** @import { Faults } from './faults.js' */
/** @import { Settings } from './settings.js' */
/** @typedef {{ url: string, token: string }} Address */

export const PREFIX = "/api/dsh-lan-memory";
export const SETTING_UP =
  "Lan is setting itself up, and chats go on without it until then. Settings → Lan shows progress.";

// Idle connections go before a server would close them, or a request could meet a closing one.
const KEEP_ALIVE = { keepAlive: true, timeout: 4_000 };

/** Lan gave no answer, so whether it acted is unknown. */
export class NoAnswerError extends Error {}

export class Link {
  /** The latest time that Lan was down, kept after it is back. */
  lastOutage = "";
  #fault = "";
  #closing = new AbortController();
  #agents = { http: new http.Agent(KEEP_ALIVE), https: new https.Agent(KEEP_ALIVE) };
  /** @type {Child | undefined} */
  child;

  /**
   * @param {() => Settings} settings
   * @param {Faults} faults
   */
  constructor(settings, faults) {
    this.settings = settings();
    this.faults = faults;
    this.closed = this.#closing.signal;
    if (!this.settings.url) {
      const tell = { down: this.#down.bind(this), settingUp: this.#settingUp.bind(this) };
      this.child = new Child(settings, tell, this.closed);
    }
  }

  async start() {
    await this.child?.supervise();
  }

  close() {
    this.#closing.abort();
    Object.values(this.#agents).forEach((agent) => agent.destroy());
  }

  /**
   * Throws the standing fault at once while Lan is known to be down.
   * @param {AbortSignal} [signal]
   * @param {boolean} [probe] Try another machine even so.
   * @returns {Promise<Address>}
   */
  async address(signal, probe = false) {
    const { url, token = "" } = this.settings;
    const remote = url && (probe || !this.#fault) ? { url, token } : undefined;
    const address = this.child ? await this.child.address(signal) : remote;
    if (!address) throw new NoAnswerError(this.#fault || "Lan is still starting. Try again soon.");
    return address;
  }

  /**
   * Begin a request. The caller ends it and handles its errors.
   * @param {Address} address
   * @param {string} path After the prefix.
   * @param {{ method?: string, headers?: http.OutgoingHttpHeaders, signal?: AbortSignal }} options
   */
  open({ url, token }, path, options) {
    const target = new URL(url);
    const secure = target.protocol === "https:";
    return (secure ? https : http).request(target, {
      ...options,
      path: target.pathname.replace(PREFIX, "").replace(/\/+$/, "") + PREFIX + path,
      agent: secure ? this.#agents.https : this.#agents.http,
      headers: { ...options.headers, authorization: `Bearer ${token}` },
    });
  }

  /**
   * Post JSON and return Lan's answer. A refusal is thrown with Lan's own words.
   * @param {string} path
   * @param {object} body
   * @param {object} options
   * @param {number} options.timeoutMs
   * @param {AbortSignal} [options.signal]
   * @param {boolean} [options.probe]
   * @param {() => void} [options.onHeaders]
   * @returns {Promise<any>}
   */
  async post(path, body, { timeoutMs, signal, probe, onHeaders }) {
    const address = await this.address(signal, probe);
    const headers = { "content-type": "application/json" };
    const request = this.open(address, path, { method: "POST", headers, signal });
    if (onHeaders) request.on("response", onHeaders);
    const giveUp = () => request.destroy(new Error(`${timeoutMs / 1000} s passed`));
    const timer = setTimeout(giveUp, timeoutMs).unref();
    const { status, answer } = await exchange(request, JSON.stringify(body, wellFormed))
      .catch((error) => {
        throw new NoAnswerError(`Lan did not answer: ${reason(error)}.`);
      })
      .finally(() => clearTimeout(timer));
    if (status >= 300) throw new Error(answer.error ?? `Lan answered with status ${status}.`);
    return answer;
  }

  /** Lan answered the adapter's regular call. */
  heard() {
    this.#fault = "";
    this.faults.clear("link");
  }

  /**
   * Lan missed the adapter's regular call.
   * @param {unknown} error
   * @param {boolean} hung Whether it has been silent for too long to be merely busy.
   */
  missed(error, hung) {
    if (!this.child) {
      const remedy = "Check that `lan-memory serve` runs there, and check the url and the token.";
      this.#down(`Lan at ${this.settings.url} cannot be used. ${reason(error)}. ${remedy}`);
    } else if (hung) {
      this.child.restart("it stopped answering");
    }
  }

  /** @param {boolean} underWay */
  #settingUp(underWay) {
    if (!underWay) return this.heard();
    this.#fault = SETTING_UP;
    this.faults.report("link", SETTING_UP);
  }

  /** @param {string} fault */
  #down(fault) {
    if (!this.#fault) this.lastOutage = `${new Date().toISOString()} ${fault}`;
    this.#fault = fault;
    this.faults.report("link", fault);
  }
}

/**
 * Cutting a text can leave half an emoji, which Lan's JSON parser refuses.
 * @param {string} _key
 * @param {unknown} value
 */
function wellFormed(_key, value) {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
}

/**
 * @param {http.ClientRequest} request
 * @param {string} body
 * @returns {Promise<{ status: number, answer: any }>}
 */
async function exchange(request, body) {
  /** @type {http.IncomingMessage} */
  const response = await new Promise((resolve, reject) => {
    request.on("response", resolve).on("error", reject).end(body);
  });
  const [status, answer] = [response.statusCode ?? 0, await text(response)];
  if (!response.headers["content-type"]?.includes("json")) {
    throw new Error(`something else did, with status ${status}`); // A reverse proxy, most likely.
  }
  return { status, answer: JSON.parse(answer) };
}
