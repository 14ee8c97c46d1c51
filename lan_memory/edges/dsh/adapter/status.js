/** What only the adapter knows about Lan's health. */

import { reason } from "./faults.js";
import { SETTING_UP } from "./link.js";

/** @import { Link } from './link.js' */

/**
 * @param {Link} link
 * @param {{ faults?: string[] }} status Lan's own.
 */
export function withAdapterFaults(link, status) {
  return {
    ...status,
    faults: [...(status.faults ?? []), ...link.faults.list()],
    ...(link.lastOutage && { lastOutage: link.lastOutage }),
    ...(link.child?.command && { command: link.child.command }),
  };
}

/**
 * @param {Link} link
 * @param {unknown} error Why Lan gave no status.
 */
export function statusWhileDown(link, error) {
  const { dataDir, url } = link.settings;
  const setup = link.child?.setup;
  const faults = link.faults.list().filter((fault) => fault !== SETTING_UP);
  return {
    running: false,
    ...(url ? { url } : { dataDir }),
    faults: faults.length || setup ? faults : [`${reason(error)}.`],
    ...(setup && { setup }),
  };
}
