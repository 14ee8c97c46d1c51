/** Whether mood cards are shown: set on the Mood tab, and followed by every card in the chat. */

import { api } from "./api.js";

/** @type {Set<() => void>} */
const listeners = new Set();
/** @type {boolean | undefined} */
let isOn;

export const cardSwitch = {
  /** Undefined until Lan has answered, so that a card that is off never flashes. */
  read: () => isOn,

  /** @param {() => void} listener */
  subscribe(listener) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  },

  /** While Lan is down the cards go on as they were, since they are read from the replies. */
  async refresh() {
    const settings = await api.get("mood/settings").catch(() => null);
    isOn = settings?.card ?? isOn ?? true;
    for (const listener of listeners) listener();
  },
};
