/** Under a reply: what Lan remembered from that turn, and which memories she was given for it. */

import { language, t } from "../i18n.js";
import { chatView } from "./chat-view.js";
import { languageHook } from "./host.js";
import { rowView } from "./memory-row.js";

/** @import { Item, Line } from "./chat-view.js" */
/** @import { Chat, Context, React, UseChat } from "./host.js" */
/** @import { Outcome } from "./memory-row.js" */

/**
 * @param {Context} ctx
 * @param {React} React
 */
export function lineView(ctx, React) {
  const e = React.createElement;
  const useLanguage = languageHook(ctx, React);
  const { Row, Told } = rowView(React);

  /** @param {{line: Line, report: (outcome: Outcome) => void}} props */
  function Given({ line: { recalled, profile }, report }) {
    const [isOpen, setOpen] = React.useState(false);
    const summary = [
      recalled.length && t("Recalled {n} {n|memory|memories}", { n: recalled.length }),
      profile.length && t("Knows {n} {n|thing|things} from your profile", { n: profile.length }),
    ];
    const onToggle = (/** @type {any} */ event) => setOpen(event.currentTarget.open);
    return e(
      "details",
      { onToggle },
      e("summary", null, summary.filter(Boolean).join(" · ")),
      isOpen && rows([...recalled, ...profile], report),
    );
  }

  /**
   * @param {Item[]} items
   * @param {(outcome: Outcome) => void} report
   */
  function rows(items, report) {
    return e("ul", null, ...items.map((item) => e(Row, { key: item.id, item, report })));
  }

  /** @param {{sessionId: string, turn: {turn: number}, useChat: UseChat}} props */
  return function MemoryLine({ sessionId, turn, useChat }) {
    useLanguage();
    const chat = chatView(sessionId);
    const view = React.useSyncExternalStore(chat.subscribe, chat.read);
    const ids = useChat((state) => messageIds(state, turn.turn).join("\n")).split("\n");
    const [outcome, report] = React.useState(/** @type {Outcome | undefined} */ (undefined));
    const line = joined(view?.turns.filter((each) => ids.includes(each.turn)) ?? []);
    const isGiven = line.recalled.length + line.profile.length > 0;
    if (!isGiven && !line.remembered.length && !line.private && !outcome) return null;
    return e(
      "div",
      { className: "lan-line", lang: language() },
      line.private && e("p", null, t("Not recorded")),
      line.remembered.length > 0 && rows(line.remembered, report),
      isGiven && e(Given, { line, report }),
      outcome && e(Told, { outcome, report }),
    );
  };
}

/**
 * Lan knows a turn by the id of its first message, which a branch and a restart leave alone.
 * @param {Chat} chat
 * @param {number} turn
 * @returns {string[]}
 */
function messageIds(chat, turn) {
  const nodes = chat.locations.getTurn(turn).map((key) => chat.nodes.get(key));
  return nodes.flatMap((node) => (node ? [node.data?.finalNode?.messageId ?? node.id] : []));
}

/**
 * A message that comes just as a turn is ending makes two of Lan's turns in one of the host's.
 * @param {Line[]} lines
 */
function joined(lines) {
  const all = (/** @type {"remembered" | "recalled" | "profile"} */ name) => [
    ...new Map(lines.flatMap((line) => line[name]).map((item) => [item.id, item])).values(),
  ];
  return {
    turn: lines[0]?.turn,
    private: lines.length > 0 && lines.every((line) => line.private),
    remembered: all("remembered"),
    recalled: all("recalled"),
    profile: all("profile"),
  };
}
