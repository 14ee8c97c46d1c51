/** Shows the settings page under DSH's Settings → Lan. */

import { t } from "../i18n.js";
import { messageOf } from "../notices.js";
import { followLanguage, languageHook, whenSlotExists } from "./host.js";

/**
 * @param {import("./host.js").Context} ctx
 * @param {import("./host.js").React} React
 */
export function register(ctx, React) {
  const useLanguage = languageHook(ctx, React);
  /** @type {{language: string, page: ReturnType<typeof import("../page.js").settingsPage>}} */
  let kept;

  /**
   * The page outlives the dialog, so that closing it loses nothing typed.
   * @param {string} language
   */
  async function pageIn(language) {
    const { settingsPage, styled } = await import("../page.js");
    await styled;
    if (kept?.language !== language)
      kept = { language, page: settingsPage({ offersSamples: false }) };
    return kept.page;
  }

  function Section() {
    const language = useLanguage();
    const place = React.useRef(/** @type {HTMLElement | null} */ (null));
    React.useEffect(() => {
      const shown = pageIn(language)
        .then((page) => {
          place.current?.replaceChildren(page.element);
          return page.watch();
        })
        .catch((error) => place.current?.replaceChildren(messageOf(error)));
      return () => void shown.then((stop) => stop?.());
    }, [language]);
    return React.createElement("div", { ref: place, className: "lan-in-dsh" });
  }

  function label() {
    followLanguage(ctx);
    return t("Lan");
  }

  const options = { name: "settings.section", id: "lan", order: 30, label };
  whenSlotExists(ctx, options.name, () => ctx.slots.register(options, Section));
}
