/** Serves the settings page and passes its requests on to Lan, all behind the host's login. */

import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

import { reason } from "./faults.js";
import { PREFIX } from "./link.js";
import { BUNDLE, SOURCE } from "./settings.js";
import { statusWhileDown, withAdapterFaults } from "./status.js";

/** @import { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http' */
/** @import { Context } from './host.js' */
/** @import { Link } from './link.js' */

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
};
// No dot segments or escapes, so the path that is checked here is the path that Lan routes.
const PLAIN_PATH = /^(\/[\w-][\w.-]*)+$/;
// The host's cookie and the page's Origin stay here: Lan trusts the adapter by its token.
const REQUEST_HEADERS = /^(accept(-language)?|content-(length|type)|x-lan-(app|time-zone))$/;
const RESPONSE_HEADERS = /^(allow|cache-control|content-.*|x-content-type-options)$/;
const PAGE = join(SOURCE ?? BUNDLE, "client_ui");
const STATUS_WAIT_MS = 15_000;
const LONGEST_REQUEST_MS = 3_600_000; // A dream or a large import.

/**
 * @param {Context} ctx
 * @param {Link} link
 */
export function registerRoutes(ctx, link) {
  const register = link.faults.guard("settings page", (/** @type {any} */ web) => {
    /**
     * @param {IncomingMessage} request
     * @param {ServerResponse} response
     */
    async function handler(request, response) {
      try {
        // The host does not check the login on a plugin's routes.
        const refusal = web.connection.requestRejection(request);
        if (refusal) sendJson(response, refusal, { error: "Open this page from DSH, logged in." });
        else await route(link, request, response);
      } catch (error) {
        if (response.headersSent) response.destroy();
        else sendJson(response, 503, { error: `${reason(error)}.` });
      }
    }
    web.effect(() => web.webServer.register({ kind: "prefix", path: PREFIX, handler }));
  });
  ctx.inject(["webServer", "connection"], register);
}

/**
 * @param {Link} link
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
async function route(link, request, response) {
  const target = (request.url ?? "").slice(PREFIX.length);
  const [path] = target.split("?");
  if (!PLAIN_PATH.test(path) || path.startsWith("/host/")) return sendNotFound(response);
  if (path.startsWith("/ui/")) return sendFile(response, path.slice("/ui/".length));
  if (path === "/status") return sendJson(response, 200, await status(link, request, target));
  if (path === "/setup" && request.method === "POST") {
    link.child?.tryAgain();
    return sendJson(response, 202, {});
  }

  const left = new AbortController();
  response.on("close", () => response.writableFinished || left.abort());
  const signal = AbortSignal.any([left.signal, AbortSignal.timeout(LONGEST_REQUEST_MS)]);
  const answer = await forward(link, request, target, signal);
  response.writeHead(answer.statusCode ?? 502, pick(answer.headers, RESPONSE_HEADERS));
  await pipeline(answer, response);
}

/**
 * @param {Link} link
 * @param {IncomingMessage} request
 * @param {string} target
 */
async function status(link, request, target) {
  try {
    await link.address();
    const answer = await forward(link, request, target, AbortSignal.timeout(STATUS_WAIT_MS));
    const body = Object(await json(answer));
    if (body.error) throw new Error(body.error);
    return withAdapterFaults(link, body);
  } catch (error) {
    return statusWhileDown(link, error);
  }
}

/**
 * Bodies are streamed both ways. Their limits are Lan's.
 * @param {Link} link
 * @param {IncomingMessage} request
 * @param {string} target
 * @param {AbortSignal} signal
 * @returns {Promise<IncomingMessage>}
 */
async function forward(link, request, target, signal) {
  const headers = pick(request.headers, REQUEST_HEADERS);
  const address = await link.address(signal);
  const upstream = link.open(address, target, { method: request.method, headers, signal });
  return new Promise((resolve, reject) => {
    // The rest of a refused upload must be read, or the browser never sees the refusal.
    const discardRest = () => request.unpipe(upstream).resume();
    upstream.on("response", (answer) => {
      if (!upstream.writableEnded) {
        discardRest();
        answer.on("close", () => upstream.destroy());
      }
      resolve(answer);
    });
    upstream.on("error", (error) => {
      discardRest();
      reject(new Error(`Lan did not answer: ${reason(error)}`));
    });
    request.pipe(upstream);
  });
}

/**
 * @param {ServerResponse} response
 * @param {string} name
 */
async function sendFile(response, name) {
  const type = CONTENT_TYPES[extname(name)];
  const body = type && (await readFile(join(PAGE, name)).catch(() => undefined));
  if (body) send(response, 200, type, body);
  else sendNotFound(response);
}

/** @param {ServerResponse} response */
function sendNotFound(response) {
  sendJson(response, 404, { error: "Lan has no such route." });
}

/**
 * @param {ServerResponse} response
 * @param {number} code
 * @param {object} body
 */
function sendJson(response, code, body) {
  send(response, code, CONTENT_TYPES[".json"], JSON.stringify(body));
}

/**
 * @param {ServerResponse} response
 * @param {number} code
 * @param {string} type
 * @param {string | Buffer} body
 */
function send(response, code, type, body) {
  const headers = { "cache-control": "no-store", "x-content-type-options": "nosniff" };
  response.writeHead(code, { ...headers, "content-type": type }).end(body);
}

/**
 * @param {IncomingHttpHeaders} headers
 * @param {RegExp} names
 */
function pick(headers, names) {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));
}
