/** Chinese for learning and the inbox. */

export const LEARNING = {
  Proposals: "待确认",
  "Facts proposed from your own words.": "从你说过的话里提取的事实，等你确认。",
  "Nothing is waiting. When you mention a lasting fact in a chat, it shows here.":
    "没有待确认的内容。你在对话里提到值得长期记住的事时，会出现在这里。",
  "You said: {text}": "你说过：{text}",
  "Accept these": "采纳本页",
  "Reject these": "拒绝本页",
  "Saved under Recallable.": "已存入“可召回”。",
  "Inbox settings": "收件箱设置",
  "Propose facts": "提取事实",
  "Rules are free and local. The model finds more, and is sent your messages.":
    "规则在本机运行，不花钱。模型能找到更多，但你的消息会发送给它。",
  "By rules": "按规则",
  "By the model": "用模型",
  Off: "关闭",
  "Accept automatically": "自动采纳",
  "Save proposals without review. Nothing is ever pinned automatically.":
    "不经确认直接保存。任何内容都不会被自动固定。",
};
