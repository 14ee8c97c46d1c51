/** Above the composer: that the chat is off the record, and a command's answer in an empty chat. */

import { api } from "../api.js";
import { language, t } from "../i18n.js";
import { messageOf } from "../notices.js";
import { chatView } from "./chat-view.js";
import { languageHook } from "./host.js";

/** @import { Answers, Run } from "./commands.js" */
/** @import { Chat, Context, React, UseChat } from "./host.js" */
/** @typedef {{blank: boolean, running: boolean, promptAttempted: boolean}} Session */

/**
 * @param {Context} ctx
 * @param {React} React
 * @param {Answers} answers
 */
export function dockView(ctx, React, { Answer, greet, useNames }) {
  const e = React.createElement;
  const useLanguage = languageHook(ctx, React);

  function OffRecord(/** @type {{session: string}} */ { session }) {
    const [fault, setFault] = React.useState("");
    const onClick = () =>
      api.put("chats", { session, offRecord: false }).catch((error) => setFault(messageOf(error)));
    return e(
      "div",
      { className: "lan-off-record", role: "status" },
      e("b", null, t("Off the record")),
      e(
        "span",
        { role: fault ? "alert" : undefined },
        fault || t("Lan keeps nothing of what is said here now."),
      ),
      e("button", { type: "button", onClick }, t("Record again")),
    );
  }

  /** @param {{sessionId: string, session: Session, useChat: UseChat}} props */
  return function Dock({ sessionId, session, useChat }) {
    const [chat, names, tag] = [chatView(sessionId), useNames(), useLanguage()];
    const view = React.useSyncExternalStore(chat.subscribe, chat.read);
    const run = useChat((state) => lastRun(state, names));
    React.useEffect(chat.refresh, [chat, session.running, run?.seq, run?.outcome?.kind]);
    // At each turn too, as DSH may have been restarted under this page.
    React.useEffect(() => void greet(), [sessionId, session.running, tag]);

    // Until its first message, the host shows none of a chat's rows.
    const unseen = session.blank && !session.running && !session.promptAttempted && run;
    if (!unseen && !view?.offRecord) return null;
    return e(
      "div",
      { className: "lan-dock", lang: language() },
      unseen && e(Answer, { node: unseen }),
      view?.offRecord && e(OffRecord, { key: sessionId, session: sessionId }),
    );
  };
}

/**
 * The latest command of Lan's among the chat's last rows.
 * @param {Chat} chat
 * @param {string[]} names
 * @returns {Run | undefined}
 */
function lastRun(chat, names) {
  const nodes = chat.order.slice(-5).map((key) => chat.nodes.get(key));
  return nodes.findLast((node) => node?.kind === "command" && names.includes(node.data.name))?.data;
}
