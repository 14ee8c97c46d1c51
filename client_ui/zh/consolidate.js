/** Chinese for consolidation. */

export const CONSOLIDATE = {
  "Merges repeats and retires outdated facts. Anything doubtful waits for you.":
    "合并重复的记忆，让过时的事实退场。拿不准的都会等你决定。",
  Preview: "预览",
  "Consolidate now": "立即整理",
  "Backing up…": "正在备份…",
  "Finding similar entries…": "正在查找相似条目…",
  "Asking the model…": "正在询问模型…",
  "Auditing the merges…": "正在复核合并结果…",
  "Applying changes…": "正在应用变更…",
  "Lan stopped before this run finished. Anything that it applied is under Changes.":
    "本次整理还没完成，澜就停止了。已应用的内容（如果有）见“变更记录”。",
  "Waiting for you": "等你决定",
  "Nothing changes until you accept.": "在你采纳之前，不会有任何改动。",
  "Last run": "上次整理",
  "Changes of the last run": "上次整理的变更",
  "None yet. Preview shows what would change, and changes nothing.":
    "还没有整理过。“预览”只显示将要发生的变更，不做改动。",
  Finished: "已完成",
  "Partly finished": "部分完成",
  Cancelled: "已取消",
  Failed: "失败",
  "Preview: {applied} would be applied, {held} held for review, {refused} refused.":
    "预览：将应用 {applied} 项，{held} 项待确认，{refused} 项被拦下。",
  "{applied} applied, {held} held for review, {refused} refused.":
    "已应用 {applied} 项，{held} 项待确认，{refused} 项被拦下。",
  "{n} tokens": "{n} 个 token",
  "Nothing needed changing.": "没有需要改动的地方。",
  "Undo this run": "撤销本次整理",
  "No model is set, so only exact repeats and dates were looked at.":
    "未设置模型，只检查了完全重复的条目和日期。",
  "The model failed the audit's test, so its merges wait for you. Try a stronger one.":
    "模型没有通过复核测试，它提出的合并都等你决定。可以换一个更强的模型。",
  "{n} undone": "已撤销 {n} 项",
  "Accept all": "全部采纳",
  "Accept all?": "全部采纳？",
  "{n} of these may lose or add something. You can undo this.":
    "其中 {n} 项可能丢失或添加了内容。之后可以撤销。",
  "Applied {n} of {total}. The others' entries had changed.":
    "已应用 {total} 项中的 {n} 项，其余的条目已有改动。",
  "Move to the trash": "移到回收站",
  Ended: "已结束",
  Rejected: "已拒绝",
  Lapsed: "已失效",
  Repeat: "重复",
  Merge: "合并",
  "Newer fact": "更新的事实",
  Applied: "已应用",
  "Applied.": "已应用。",
  "Would be applied": "将会应用",
  Held: "待确认",
  Refused: "已拦下",
  "Merged text": "合并后的内容",
};
