/** Chinese for character cards, their lore, and the reasons that Try gives. */

export const CARDS = {
  "Export PNG": "导出 PNG",
  "Picture of {name}": "{name}的图片",
  "Added the lorebook to {name}.": "已把世界书加给{name}。",
  "{name} has this lorebook already.": "{name}已经有这本世界书了。",
  "{name} is here already, so nothing changed.": "{name}已经导入过，没有任何改动。",
  "{name} is here already, and now has this picture.": "{name}已经导入过，现在用上了这张图片。",
  "You have edited this card, and your edits stay.": "你修改过这张角色卡，修改仍然保留。",
  "Reset to the card": "恢复为角色卡原文",
  "{name} is as the card has it again.": "{name}已恢复为角色卡原文。",
  "The card's instructions join the host's prompt, and do not replace it.":
    "角色卡的指令会加入应用的提示词，而不是替换它。",
  "Lore entries that never fit, and so are not sent: {names}.":
    "这些世界书条目放不下，不会发送：{names}。",
  "Lore entries with no key, which nothing wakes: {names}.":
    "这些世界书条目没有关键词，不会被触发：{names}。",
  "The card uses a lorebook that it does not hold: {names}. Import that too.":
    "角色卡用到了一本没有随附的世界书：{names}。请把它也导入。",
  "Lan ignores these fields: {names}.": "澜不使用这些字段：{names}。",
  "These macros are not known, and stay as written: {names}.":
    "这些宏无法识别，会保持原样：{names}。",
  "Lan runs no scripts, so text between <% and %> is sent as written.":
    "澜不运行脚本，<% 和 %> 之间的文字会原样发送。",
  "The picture is left out: it is damaged, too large, or not PNG, JPEG, WebP or GIF.":
    "没有保留图片：它已损坏、太大，或不是 PNG、JPEG、WebP、GIF 格式。",
  "Lorebook ({n})": "世界书（{n}）",
  "Search the lore": "搜索世界书",
  "No entry holds that text.": "没有条目包含这段文字。",
  "No lore yet. Import card also takes a lorebook, and adds it to this persona.":
    "还没有世界书。“导入角色卡”也能导入世界书，并把它加给这个人格。",
  "Remove imported lorebooks": "移除导入的世界书",
  "Removed the imported lorebooks.": "已移除导入的世界书。",
  "Removed the lore entry.": "已移除这条世界书条目。",
  Remove: "移除",
  "Switch off": "停用",
  "Switch on": "启用",
  "Switched off": "已停用",
  "Always sent": "常驻",
  "Keys: {keys}": "关键词：{keys}",
  "Second keys: {keys}": "次要关键词：{keys}",
  "{n}% chance": "概率 {n}%",
  "Group: {name}": "分组：{name}",
  "Title of the entry": "条目标题",
  "Keys, with commas between": "关键词，用逗号分隔",
  "This entry was changed elsewhere, as below. Save again to replace it.":
    "这个条目在别处被改成了下面的样子。再次保存会覆盖它。",
  "Why a memory is left out": "记忆没有被召回的原因",
  "Sent to every chat, under About you.": "在“关于你”里，每个对话都会收到。",
  "It belongs to another project.": "它属于另一个项目。",
  "Its last day has passed.": "它已经过期。",
  "There was no room for it.": "空间不足，没有放入。",
  "Automatic recall is switched off.": "自动召回已关闭。",
  "Too weak a match to be recalled unasked.": "匹配太弱，不会主动召回。",
  "This persona keeps its own memory, and so sees none of yours.":
    "这个人格使用独立记忆，看不到你的记忆。",
  "Lore that is sent": "会发送的世界书条目",
  "Why lore is left out": "世界书条目没有发送的原因",
  "Sent with this message.": "随这条消息发送。",
  "In the system prompt of every chat.": "在每个对话的系统提示词里。",
  "Another entry of its group was chosen.": "同组的另一个条目被选中了。",
  "It has a {n}% chance, and was not drawn.": "触发概率为 {n}%，这次没有抽中。",
  "It waits for a later turn, or for other lore.": "要等到之后的轮次，或由其他条目触发。",
  "A key matches, but its second keys rule it out.": "关键词匹配，但不满足次要关键词的条件。",
  "None of its keys was found.": "没有找到它的关键词。",
  "Keys are looked for in the message, the greeting and other lore.":
    "关键词会在消息、开场白和其他条目里查找。",
  "It is switched off, or has no key.": "它已停用，或者没有关键词。",
  "{n} more lore {n|entry is|entries are} not listed.": "另有 {n} 条世界书条目没有列出。",
};
