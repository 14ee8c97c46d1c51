/** Lan's tools. They come from a file, so the model sees the same ones while Lan is down. */

import { reason } from "./faults.js";
import { chatOf, routeOf } from "./host.js";
import { NoAnswerError } from "./link.js";
import { readBundled, REINSTALL } from "./settings.js";
import { statusWhileDown, withAdapterFaults } from "./status.js";

/** @import { Context, Session } from './host.js' */
/** @import { Link } from './link.js' */
/** @typedef {{ name: string, description: string, parameters: object, timeoutMs: number }} Tool */
/** @typedef {{ agent?: { session: Session }, signal: AbortSignal }} Call */

const OUTPUT = {
  schema: {},
  render: (/** @type {unknown} */ _args, /** @type {unknown} */ result) => [
    { type: "text", text: JSON.stringify(result) },
  ],
};

/**
 * @param {Context} ctx
 * @param {Link} link
 */
export function registerTools(ctx, link) {
  /** @type {Tool[] | undefined} */
  const tools = readBundled("tools.json");
  if (!tools) link.faults.report("tools", `Lan's tools are missing. ${REINSTALL}`);
  for (const tool of tools ?? []) {
    const { name, description, parameters } = tool;
    const execute = (/** @type {unknown} */ args, /** @type {Call} */ call) =>
      name === "lan_status" ? status(link, tool, call) : run(link, tool, args, call);
    try {
      ctx.tools.register({ name, description, parameters, output: OUTPUT, execute });
    } catch {
      const remedy = "If the old dsh-lan-memory plugin is installed, remove it.";
      link.faults.report("tools", `DSH refused some of Lan's tools. ${remedy}`);
    }
  }
}

/**
 * @param {Link} link
 * @param {Tool} tool
 * @param {unknown} args
 * @param {Call} call
 */
async function run(link, { name, timeoutMs }, args, { agent, signal }) {
  await link.address(signal).catch((error) => {
    throw new NoAnswerError(`Lan is down, so nothing was done. Tell the user: ${reason(error)}.`);
  });
  const chat = agent && { ...chatOf(agent.session), route: routeOf(agent.session) };
  const body = { ...chat, name, arguments: args };
  return link.post("/host/tools", body, { timeoutMs, signal }).catch((error) => {
    if (!(error instanceof NoAnswerError)) throw error;
    throw new NoAnswerError(`${error.message} The call may not have taken effect. Tell the user.`);
  });
}

/**
 * @param {Link} link
 * @param {Tool} tool
 * @param {Call} call
 */
async function status(link, tool, call) {
  try {
    return withAdapterFaults(link, await run(link, { ...tool, timeoutMs: 15_000 }, {}, call));
  } catch (error) {
    return statusWhileDown(link, error);
  }
}
