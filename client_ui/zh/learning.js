/** Chinese for learning and the inbox. */

export const LEARNING = {
  Proposals: "待确认",
  "You said: {text}": "你说过：{text}",
  "Accept these": "采纳本页",
  "Reject these": "拒绝本页",
  "Saved under Recallable.": "已存入“可召回”。",
  Off: "关闭",
  Learning: "学习",
  "Learning settings": "学习设置",
  "Learn from chats": "从对话中学习",
  "A model finds far more, and is sent your messages. Rules are free and local.":
    "模型能找到的多得多，但你的消息会发送给它。规则在本机运行，不花钱。",
  "By a model, or else rules": "有模型用模型，否则用规则",
  "By a model only": "只用模型",
  "By rules only": "只用规则",
  "Save without asking": "不经确认就保存",
  "The rest wait in the Inbox, as doubtful facts always do. Nothing is ever pinned.":
    "其余的和拿不准的都会留在收件箱。任何内容都不会被自动固定。",
  "A model's verified facts": "模型找到且核对过的",
  "Also what rules find": "也包括规则找到的",
  Nothing: "都不保存",
  "Tokens a day": "每天的 token 上限",
  "The most that learning may spend. What does not fit waits for the next day.":
    "学习最多能用多少。超出的部分留到第二天。",
  "Room for the profile, in bytes": "档案的空间（字节）",
  "It is sent with every chat. 0 turns it off.": "每次对话都会带上档案。填 0 则关闭。",
  "Stop learning from imports": "停止学习导入的对话",
  "Stopped. What was learned stays.": "已停止，学到的内容仍然保留。",
  "Learn from imported chats": "学习导入的对话",
  "Learn now": "立即学习",
  "Learning is off. Lan keeps only what you or your assistant save.":
    "学习已关闭。澜只保留你或助手主动保存的内容。",
  "Lan learns by itself, by simple rules on this machine, and saves what they find.":
    "澜会用本机的简单规则自己学习，并保存找到的内容。",
  "Lan looks for facts by simple rules on this machine. They wait for you in the Inbox.":
    "澜用本机的简单规则寻找事实，放进收件箱等你确认。",
  "No model is connected here, so outside DSH it uses simple rules.":
    "这里没有连接模型，所以在 DSH 之外只用简单规则。",
  "No model is connected here, so outside DSH messages wait for one.":
    "这里没有连接模型，所以 DSH 之外的消息会等到有模型时再读。",
  "Lan learns by itself: in the background, a model reads what you say in chats.":
    "澜会自己学习：模型会在后台阅读你在对话里说的话。",
  "Every fact waits for you in the Inbox.": "每条事实都会在收件箱等你确认。",
  "It saves the facts that your own words bear out.": "有你的原话为证的事实会被保存。",
  "Change this under Learning settings.": "可以在“学习设置”里更改。",
  "{used} of {limit} tokens today": "今天已用 {used} / {limit} token",
  "{n} in all": "累计 {n}",
  "{n} {n|message waits|messages wait} to be read": "{n} 条消息待阅读",
  "{n} {n|fact waits|facts wait} in the Inbox": "收件箱有 {n} 条待确认",
  "Read {n} {n|message|messages}: {saved} saved, {corrected} corrected, {proposed} for the Inbox.":
    "读了 {n} 条消息：保存 {saved} 条，更正 {corrected} 条，{proposed} 条放入收件箱。",
  "Sorted {n} older {n|memory|memories} by kind.": "为 {n} 条旧记忆分了类。",
  "{n} {n|message is|messages are} still waiting for a model.": "还有 {n} 条消息在等模型阅读。",
  "No message was waiting to be read.": "没有待阅读的消息。",
  "No imported chat is unread. You can import some under Data.":
    "没有未读过的导入对话。可以到“数据”中导入。",
  "It runs in the background on half of each day's tokens, for about {n} {n|day|days}.":
    "它在后台进行，每天最多用一半的 token 额度，大约需要 {n} 天。",
  "Nothing is read while Tokens a day is 0.": "每天的 token 上限为 0 时不会阅读。",
  "{messages} {messages|message|messages} from {chats} {chats|chat|chats} will be sent to the model. That takes about {tokens} tokens.":
    "{chats} 个对话中的 {messages} 条消息会发送给模型，大约需要 {tokens} 个 token。",
  "No model is connected here. It starts when DSH runs, or when you set one.":
    "这里没有连接模型。DSH 运行或你设置模型之后才会开始。",
  "Learn from imported chats?": "学习导入的对话？",
  Start: "开始",
  "The imported chats will be read in the background.": "导入的对话将在后台阅读。",
  "Add a fact": "添加一条",
  "What a chat is told about you.": "每次对话都会带上这些关于你的事。",
  "The profile is off, so a fact is only recalled when it is needed.":
    "档案已关闭，这些事实只在需要时才会被想起。",
  "{n} {n|fact does|facts do} not fit, and will only be recalled when needed. Learning settings can give the profile more room.":
    "有 {n} 条放不下，只在需要时才会被想起。可以在“学习设置”里给档案更多空间。",
  "Nothing in your profile yet": "你的档案还是空的",
  "Chat as usual. When you mention where you live, who matters to you or how you like things done, it can show here with your own words beside it.":
    "照常聊天就好。你提到住在哪里、在意的人、做事的习惯时，它们就可能出现在这里，并附上你的原话。",
  "You can also add a fact, or import what another assistant knows under Data.":
    "也可以自己添加，或到“数据”中导入其他助手的记忆。",
  "Nothing is waiting. A fact shows here when Lan needs your word on it.":
    "没有待确认的内容。需要你拿主意的事实会出现在这里。",
  "Facts from your own words that Lan did not save by itself.":
    "从你的话里找到、但澜没有自行保存的事实。",
  "Why it waits: {reason}.": "待确认的原因：{reason}。",
  "it was set aside for your review": "留给你过目",
  "simple rules found it": "它是简单规则找到的",
  "Saved, replacing {n} older {n|entry|entries}.": "已保存，并替换了 {n} 条旧内容。",
};
