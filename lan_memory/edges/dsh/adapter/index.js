/** Lan's plugin for DeepSeek Harness. It relays hooks, tools and routes, and holds no rules. */

import { registerCommands } from "./commands.js";
import { Faults, reason } from "./faults.js";
import { Jobs } from "./jobs.js";
import { Link } from "./link.js";
import { Outbox } from "./outbox.js";
import { registerSections, relayPrompts } from "./prompt.js";
import { registerRoutes } from "./routes.js";
import { isBesideAnotherVersion, readSettings } from "./settings.js";
import { registerTools } from "./tools.js";
import { relayTranscripts } from "./transcript.js";

/** @import { Context } from './host.js' */
/** @import { Settings } from './settings.js' */

export const name = "lan-memory";
export const inject = ["tools", "systemPrompt"];

const OTHER_VERSION =
  "Another version of Lan, from `lan-memory install`, is in DSH too, and either may run. " +
  "Run `lan-memory uninstall`, which keeps your data, and restart DSH.";

/**
 * Returns at once: DSH starts without waiting for Lan.
 * @param {Context} ctx
 * @param {Partial<Settings>} [config]
 */
export async function apply(ctx, config) {
  const faults = new Faults();
  // A plugin that throws here stops older hosts from starting.
  await faults.guard("set-up", () => {
    if (isBesideAnotherVersion()) faults.report("versions", OTHER_VERSION);
    try {
      registerSections(ctx);
    } catch (error) {
      // Both `lan-memory install` and `dsh plugin add` were used. One copy is enough.
      if (/already/.test(reason(error))) return;
      throw error;
    }
    const link = new Link(() => readSettings(config), faults);
    ctx.effect(() => () => link.close());
    void faults.guard("supervisor", () => link.start())();

    const outbox = new Outbox(link);
    registerTools(ctx, link);
    relayPrompts(ctx, link, outbox);
    relayTranscripts(ctx, outbox);
    registerRoutes(ctx, link);
    registerCommands(ctx, link);
    void faults.guard("model relay", () => new Jobs(ctx, link).serve(outbox))();
  })();
}
