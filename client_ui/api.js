/** Calls Lan's REST routes. */

import { t } from "./i18n.js";
import { loadMessages, translated } from "./messages.js";

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

const connection = { base: "", token: "" };
const { timeZone = "" } = Intl.DateTimeFormat().resolvedOptions();

/** Fires `write` after each request that may have changed something. */
export const writes = new EventTarget();

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 when there was no answer
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {URL} base
 * @param {string} [token] not needed inside DSH, whose login is a cookie
 */
export function connect(base, token = "") {
  Object.assign(connection, { base: base.href, token });
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Query} [query]
 * @param {object} [body] sent as JSON, unless it is a file
 */
export async function request(method, path, query = {}, body) {
  const url = new URL(path, connection.base);
  for (const [name, value] of Object.entries(query)) {
    if (value != null && value !== "") url.searchParams.set(name, String(value));
  }
  const isFile = body instanceof Blob;
  const headers = new Headers({ "X-Lan-App": "settings", "X-Lan-Time-Zone": timeZone });
  if (connection.token) headers.set("Authorization", `Bearer ${connection.token}`);
  if (method !== "GET") {
    headers.set("Content-Type", isFile ? "application/octet-stream" : "application/json");
  }
  const sent = { method, headers, body: isFile ? body : JSON.stringify(body) };
  await loadMessages();
  const response = await fetch(url, sent).catch(() => {
    throw new ApiError(t("Lan did not answer. Check that it is still running."), 0);
  });
  if (method !== "GET") writes.dispatchEvent(new Event("write"));
  if (!response.ok) throw new ApiError(await explain(response), response.status);
  return response;
}

/** @param {Response} response */
async function explain(response) {
  if (response.status === 401) {
    return t("This page is not logged in. Open the full address printed when Lan or DSH started.");
  }
  const answer = await response.json().catch(() => null);
  return translated(answer?.error ?? `${response.status} ${response.statusText}`);
}

/**
 * @param {Parameters<typeof request>} call
 * @returns {Promise<any>}
 */
async function json(...call) {
  return (await request(...call)).json();
}

/** @typedef {(path: string, query?: Query) => Promise<any>} Ask */
/** @typedef {(path: string, body?: object, query?: Query) => Promise<any>} Send */

/** @type {{get: Ask, delete: Ask, post: Send, put: Send, patch: Send}} */
export const api = {
  get: (path, query) => json("GET", path, query),
  delete: (path, query) => json("DELETE", path, query),
  post: (path, body = {}, query) => json("POST", path, query, body),
  put: (path, body, query) => json("PUT", path, query, body),
  patch: (path, body, query) => json("PATCH", path, query, body),
};
