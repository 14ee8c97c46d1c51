/** Chinese for the first visit and the Settings tab. */

export const SETTINGS = {
  Welcome: "欢迎",
  "Lan learns facts about you from your messages, which it sends to your model to read.":
    "澜会把你的消息交给你的模型阅读，从中了解关于你的事。",
  "Lan looks for facts about you in your messages, by simple rules on this machine.":
    "澜用本机的简单规则，从你的消息里寻找关于你的事。",
  "It keeps your messages and the replies for {n} {n|day|days}, in plain files.":
    "你的消息和回复会以普通文件保存 {n} 天。",
  "It keeps your messages and the replies, in plain files.": "你的消息和回复会以普通文件保存。",
  "It keeps no journal of your chats.": "你的对话不会写入日志。",
  "You can correct or erase any of it here. Begin with “off the record” to keep a chat out.":
    "这些都可以在这里更正或彻底删除。不想留下某次对话，就以“不要记录”开头。",
  "What is your name?": "你叫什么名字？",
  "My name is {name}.": "我叫{name}。",
  "Saved under About you: {text}": "已存入“关于你”：{text}",
  "Who speaks": "和谁聊",
  "Write your own, or import a card, under Persona.": "也可以到“人格”里自己写，或导入角色卡。",
  "Import memories or chats": "导入记忆或对话",
  "Got it": "知道了",

  Settings: "设置",
  Language: "语言",
  "For personas, commands and this page. In DSH the page follows DSH.":
    "用于人格、命令和本页面。在 DSH 里，页面跟随 DSH 的语言。",
  "Recall without being asked": "自动召回",
  "Memories that bear on a message go with it.": "发消息时自动带上相关的记忆。",
  "Keys, passwords and ID numbers": "密钥、密码和证件号码",
  "What happens to one before it is stored.": "保存之前怎样处理。",
  "Mask it": "遮盖",
  "Keep it, and warn": "保留原文并提醒",
  "Do not check": "不检查",
  "Keep the trash for": "回收站保留时间",
  "What went there before that cannot be restored.": "更早放入的内容无法再恢复。",
  "Room for the agenda, in bytes": "日程的空间（字节）",
  "A chat is told it once a day. 0 turns it off.": "每个对话每天会得知一次日程。填 0 则关闭。",
  "Use the persona in Claude Code and Codex": "在 Claude Code 和 Codex 里使用人格",
  "When off, they get the memory alone.": "关闭时，它们只会得到记忆。",
  "Give subagents the pins": "把固定记忆告诉子代理",
  "When off, they get only the project's instructions.": "关闭时，它们只会得到项目的要求。",
  "Other settings are under About you, Agenda, Persona, Mood and History → Recording.":
    "其他设置在“关于你”“日程”“人格”“心绪”和“历史 → 记录设置”里。",
  "Set the model, folders and addresses in a terminal, with “lan-memory config”.":
    "模型、文件夹和地址请在终端里用“lan-memory config”设置。",
};
