/** Chinese for the three layers. */

export const ENTRIES = {
  Entries: "条目",
  "In the prompt of every chat.": "每次对话都会带上。",
  "Something to always keep in mind": "需要始终记住的事",
  "Tag (optional)": "标签（可选）",
  "No pins yet. Add one above, or say “always remember that…” in a chat.":
    "还没有固定记忆。在上方添加，或在对话里说“请始终记住……”。",
  "Recalled when a message calls for it.": "聊到相关话题时才会想起。",
  "Something to remember": "要记住的事",
  "Tags, separated by commas": "标签，用逗号分隔",
  "No memories yet. Add one above, say “remember that…” in a chat, or import under Data.":
    "还没有记忆。在上方添加，在对话里说“记住……”，或到“数据”中导入。",
  "Lessons, recalled for similar work.": "做类似的事时会想起的心得。",
  "A lesson worth keeping": "值得留下的经验",
  Category: "分类",
  "No lessons yet. Add one above, or ask for one to be recorded after a task.":
    "还没有经验。在上方添加，或在任务结束后让助手记下。",
  "Replaced the pin with the same tag: {text}": "已替换同标签的固定记忆：{text}",
  "That is already stored.": "这条已经存在。",
  "Prompt budget": "提示词预算",
  "Does not fit": "放不下",
  "{n} {n|pin does|pins do} not fit in the prompt. Shorten or delete some.":
    "有 {n} 条固定记忆放不进提示词，请精简或删除一些。",
  "Filter by category": "按分类筛选",
  "Filter by tag": "按标签筛选",
  "All categories": "全部分类",
  "All tags": "全部标签",
};
