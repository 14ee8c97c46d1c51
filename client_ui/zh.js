/** Every phrase of the page in Chinese, keyed by its English. Add one to its area in `zh/`. */

import { AGENDA } from "./zh/agenda.js";
import { BACKUPS } from "./zh/backups.js";
import { CARDS } from "./zh/cards.js";
import { CHANGES } from "./zh/changes.js";
import { CONSOLIDATE } from "./zh/consolidate.js";
import { ENTRIES } from "./zh/entries.js";
import { FORGETTING } from "./zh/forgetting.js";
import { HISTORY } from "./zh/history.js";
import { IN_CHAT } from "./zh/in-chat.js";
import { LEARNING } from "./zh/learning.js";
import { MOOD } from "./zh/mood.js";
import { PERSONA } from "./zh/persona.js";
import { SETTINGS } from "./zh/settings.js";
import { SETUP } from "./zh/setup.js";
import { SHARED } from "./zh/shared.js";
import { TRANSFER } from "./zh/transfer.js";

export const ZH = {
  ...AGENDA,
  ...BACKUPS,
  ...CARDS,
  ...CHANGES,
  ...CONSOLIDATE,
  ...ENTRIES,
  ...FORGETTING,
  ...HISTORY,
  ...IN_CHAT,
  ...LEARNING,
  ...MOOD,
  ...PERSONA,
  ...SETTINGS,
  ...SETUP,
  ...SHARED,
  ...TRANSFER,
};
