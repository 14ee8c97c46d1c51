/** Chinese for moods. */

export const MOOD = {
  Vibe: "氛围",
  Sparks: "火花",
  Reflections: "反思",
  Will: "意志",
  "The model notes its mood before each reply. It costs a few tokens.":
    "模型在每次回复前写下心绪，会多用少量 token。",
  "Mood card": "心绪卡片",
  "Show the mood as a card under each reply in DSH.": "在 DSH 的每条回复下方用卡片显示心绪。",
  "Day by day": "每一天",
  "When you talked, from midnight to midnight, and the Vibe that ended the day.":
    "每天从零点到午夜，你们在什么时候聊过，以及当天最后的氛围。",
  "{count} {count|mood|moods}": "{count} 条心绪",
  Timeline: "时间线",
  Moods: "心绪",
  Newer: "较新",
  Older: "更早",
  "No moods yet. With Mood on, each reply in a chat adds one here.":
    "还没有心绪。开启“心绪”后，对话里的每次回复都会在这里留下一条。",
};
