/** Chinese for backups. */

export const BACKUPS = {
  Backups: "备份",
  "Back up now": "立即备份",
  "Backed up.": "已备份。",
  "Kept in {folder}": "保存在 {folder}",
  "No backups yet. One is made each day, and before each dream.":
    "还没有备份。每天以及每次整理之前都会自动备份。",
  Daily: "每日",
  Manual: "手动",
  "Before consolidating": "整理之前",
  "Before a restore": "恢复之前",
  "From the old plugin": "来自旧插件",
  "Go back to the backup of {time}?": "恢复到 {time} 的备份？",
  "It replaces your present data, which is backed up first.": "它会替换现有数据，替换前会先备份。",
  "Also bring back what I forgot or erased since": "同时找回此后被我忘掉或彻底删除的内容",
  "Forgotten since, and still in the trash: {n}.": "此后忘掉的 {n} 项仍在回收站里。",
  "Erased since, and still gone: {n}.": "此后彻底删除的 {n} 项没有恢复。",
  "Show those of other stores in this folder": "显示此文件夹中其他记忆库的备份",
  "Of another store": "属于其他记忆库",
  "Perhaps of another store": "可能属于其他记忆库",
  "Outside Lan, {n} {n|entry was|entries were} removed or set back.":
    "有 {n} 条记忆在澜之外被删除，或被改回了旧的写法。",
  "Take back": "找回",
  "I meant it": "是我有意改的",
  "Dismissed. What was removed is in the trash.": "不再提醒。被删除的条目在回收站里。",
};
