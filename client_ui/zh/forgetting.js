/** Chinese for the trash, forgetting and erasing. */

export const FORGETTING = {
  Trash: "回收站",
  "Moved to the trash.": "已移到回收站。",
  "Search the trash": "搜索回收站",
  "Empty the trash": "清空回收站",
  "The trash is empty.": "回收站是空的。",
  "Erase the trash of all three layers for good?": "彻底清空固定、可召回和经验的回收站？",
  "Erase this entry for good?": "彻底删除这一条？",
  "Deleted entries stay here for {n} {n|day|days}.": "删除的条目会在这里保留 {n} 天。",
  "Deleted entries stay here until you erase them.": "删除的条目会一直保留，直到你彻底删除。",
  "Removed from the file outside Lan": "在澜之外从文件中删除",
  "Erased. Your chat app and its model provider may still hold the text.":
    "已彻底删除。聊天应用及其模型服务商可能仍保存着这段文字。",
  "These backups still hold it: {names}.": "这些备份中仍有它：{names}。",
  "{n} other {n|entry has|entries have} the same text.": "另有 {n} 条包含相同的文字。",
};
