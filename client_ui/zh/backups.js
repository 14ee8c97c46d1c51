/** Chinese for backups. */

export const BACKUPS = {
  Backups: "备份",
  "Back up now": "立即备份",
  "Backed up.": "已备份。",
  "Kept in {folder}": "保存在 {folder}",
  "No backups yet. One is made each day, and before each consolidation.":
    "还没有备份。每天以及每次整理之前都会自动备份。",
  Daily: "每日",
  Manual: "手动",
  "Before consolidating": "整理之前",
  "Before a restore": "恢复之前",
  "From the old plugin": "来自旧插件",
  "Go back to the backup of {time}?": "恢复到 {time} 的备份？",
  "It replaces your present data, which is backed up first.": "它会替换现有数据，替换前会先备份。",
};
