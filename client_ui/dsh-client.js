/**
 * DSH's entry. It must be a classic script, so it only loads the modules that do the work.
 * A throw from here would replace the host's whole page.
 */

Reflect.get(window, "__ModuleLoader__").load({
  id: "lan-memory",
  factory: (/** @type {(name: string) => any} */ require) => ({
    inject: ["slots", "locale"],

    /** @param {import("./dsh/host.js").Context} ctx */
    apply(ctx) {
      // The parts fail apart: a host that changes its chat view still shows the settings.
      for (const part of ["settings", "replies", "in-chat"]) {
        Promise.resolve()
          .then(
            () => import(new URL(`api/dsh-lan-memory/ui/dsh/${part}.js`, document.baseURI).href),
          )
          .then((module) => module.register(ctx, require("react")))
          .catch((error) => console.error(`Lan could not add its ${part} to DSH.`, error));
      }
    },
  }),
});
