/** Chinese for the list of changes. */

export const CHANGES = {
  Changes: "变更记录",
  "Each change will be listed here, and can be undone.": "每次变更都会列在这里，并且可以撤销。",
  "{n} more {n|entry|entries}": "另有 {n} 条",
  Versions: "版本",
  "Earlier wording": "早先的写法",
  "No earlier versions.": "没有更早的版本。",
  Added: "添加",
  Edited: "编辑",
  Corrected: "更正",
  Deleted: "删除",
  Restored: "恢复",
  Undone: "已撤销",
  "Partly undone": "已部分撤销",
  "Undone, but chats and moods stay as they are: the backup from before the restore is missing.":
    "已撤销，但对话和心情保持现状：恢复之前的那份备份已不可用。",
  "Undid a change": "撤销了一次变更",
  Accepted: "采纳",
  Consolidated: "整理",
  Imported: "导入",
  Erased: "彻底删除",
  "Restored a backup": "从备份恢复",
  "Added samples": "添加示例",
  "Removed samples": "移除示例",
  "Edited outside Lan": "在澜之外编辑",
  "Sorted by kind": "分类",
};
