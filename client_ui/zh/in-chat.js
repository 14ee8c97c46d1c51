/** Chinese for what Lan shows in DSH's chat. */

export const IN_CHAT = {
  Remembered: "记住了",
  Updated: "已更新",
  "From now on": "以后照办",
  "Remember this?": "要记住吗？",
  "was: {text}": "原为：{text}",
  "Recalled {n} {n|memory|memories}": "想起 {n} 条记忆",
  "Knows {n} {n|thing|things} from your profile": "记得你档案里的 {n} 件事",
  Wrong: "不对",
  "What is right?": "正确的说法是？",
  "Forgotten.": "已忘掉。",
  "It was gone already.": "这一条已经不在了。",
  "Not recorded": "未记录",
  "Lan keeps nothing of what is said here now.": "现在说的话，澜都不会留下。",
  "Working on it…": "正在处理…",
  "Show memory in the chat": "在对话里显示记忆",
  "Under each reply in DSH: what was remembered and recalled. A new standing instruction always shows.":
    "在 DSH 的每条回复下显示记住和想起的内容。新的长期要求总会显示。",
};
