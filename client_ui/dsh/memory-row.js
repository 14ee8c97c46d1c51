/** One memory under a reply, with what can be done to it there. */

import { api } from "../api.js";
import { isComposing } from "../dom.js";
import { language, paragraph, t } from "../i18n.js";
import { messageOf, secretsFound } from "../notices.js";

/** @import { Item } from "./chat-view.js" */
/** @import { React } from "./host.js" */
/** @typedef {{text: string, operation?: string | null, isFault?: boolean}} Outcome */
/** @typedef {(outcome: Outcome) => void} Report */

const DAY_MS = 86_400_000;
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 365],
  ["month", 30],
  ["week", 7],
];

/** @param {React} React */
export function rowView(React) {
  const e = React.createElement;

  /**
   * A hook for buttons that report how their action went, and ignore a second press meanwhile.
   * @param {Report} report
   */
  function useButtons(report) {
    const [isBusy, setBusy] = React.useState(false);

    /** @param {() => Promise<Outcome | void>} action */
    async function run(action) {
      if (isBusy) return;
      setBusy(true);
      const outcome = await action().catch((error) => ({ text: messageOf(error), isFault: true }));
      if (outcome) report(outcome);
      setBusy(false);
    }

    /** @type {(label: string, action: () => Promise<Outcome | void>) => import("react").ReactNode} */
    const button = (label, action) =>
      e("button", { type: "button", "aria-busy": isBusy, onClick: () => run(action) }, label);
    return { run, button };
  }

  /** @param {{item: Item, report: Report}} props */
  function Row({ item, report }) {
    const { run, button } = useButtons(report);
    const [draft, setDraft] = React.useState(
      /** @type {{text: string, seen: string} | null} */ (null),
    );
    const edit = async () => {
      const seen = item.cut ? await wholeText(item) : item.content;
      setDraft({ text: seen, seen });
    };
    const cancel = async () => setDraft(null);

    if (draft) {
      const save = async () => {
        const outcome = await correct(item, draft.text, draft.seen);
        setDraft(null);
        return outcome;
      };
      const field = e("textarea", {
        "aria-label": t("What is right?"),
        autoFocus: true,
        rows: 1,
        value: draft.text,
        onFocus: (/** @type {any} */ { target }) => (target.selectionStart = target.value.length),
        onChange: (/** @type {any} */ { target }) => setDraft({ ...draft, text: target.value }),
        onKeyDown(/** @type {import("react").KeyboardEvent} */ event) {
          const isOurs = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
          if (!isOurs || isComposing(event.nativeEvent)) return;
          event.preventDefault();
          event.stopPropagation();
          void run(event.key === "Enter" ? save : cancel);
        },
      });
      return e("li", null, field, button(t("Save"), save), button(t("Cancel"), cancel));
    }

    const takeBack = item.undo?.length
      ? button(t("Undo"), () => undo(item.undo ?? []))
      : button(t("Forget"), () => forget(item));
    const actions =
      item.how === "waiting"
        ? [button(t("Accept"), () => accept(item)), button(t("Reject"), () => reject(item))]
        : [button(t("Wrong"), edit), takeBack];
    const aside = item.how
      ? item.before && t("was: {text}", { text: item.before })
      : ago(item.saidAt);
    return e(
      "li",
      { "data-standing": item.standing || undefined },
      item.how && e("b", null, labelOf(item)),
      e("span", { dir: "auto" }, item.content, aside && e("small", null, ` ${aside}`)),
      ...actions,
    );
  }

  /** @param {{outcome: Outcome, report: Report}} props */
  function Told({ outcome: { text, operation, isFault }, report }) {
    const { button } = useButtons(report);
    const takeBack = operation && button(t("Undo"), () => undo([{ operation }]));
    return e("p", { role: isFault ? "alert" : "status" }, text, takeBack);
  }

  return { Row, Told };
}

/** @param {Item} item */
function labelOf({ how, standing }) {
  if (standing) return t("From now on");
  if (how === "waiting") return t("Remember this?");
  return how === "corrected" ? t("Updated") : t("Remembered");
}

/** @param {string} time a pin has none */
function ago(time) {
  const midnight = (/** @type {Date} */ date) => date.setHours(0, 0, 0, 0);
  const days = Math.round((midnight(new Date()) - midnight(new Date(time))) / DAY_MS);
  if (!(days >= 0)) return "";
  const [unit, length] = UNITS.find(([, each]) => days >= 2 * each) ?? ["day", 1];
  const words = new Intl.RelativeTimeFormat(language(), { numeric: "auto" });
  return words.format(-Math.round(days / length), unit);
}

/** @param {Item} item */
async function wholeText({ layer, id }) {
  return String((await api.get("memory/entry", { layer, id })).item.content);
}

/**
 * @param {Item} item
 * @param {string} content
 * @param {string} expected
 */
async function correct({ layer, id }, content, expected) {
  const { operation, secrets } = await api.patch("memory", { content, expected }, { layer, id });
  const text = paragraph([t("Saved."), secrets.length && secretsFound(secrets)]);
  return operation ? { text, operation } : undefined;
}

/** @param {object[]} requests */
async function undo(requests) {
  let kept = 0;
  for (const request of requests) kept += (await api.post("undo", request)).kept.length;
  const partly = t("Undone, except for {n} {n|entry|entries} changed since.", { n: kept });
  return { text: kept ? partly : t("Undone.") };
}

/** @param {Item} item */
async function forget({ layer, id }) {
  const { operation } = await api.delete("memory", { layer, id });
  return { text: operation ? t("Forgotten.") : t("It was gone already."), operation };
}

/** @param {Item} item */
async function accept({ id }) {
  return {
    text: t("Saved."),
    operation: (await api.post("inbox/accept", { ids: [id] })).operation,
  };
}

/** @param {Item} item */
async function reject({ id }) {
  const { operation } = await api.post("inbox/reject", { ids: [id] });
  return { text: t("Rejected. It will not be proposed again."), operation };
}
