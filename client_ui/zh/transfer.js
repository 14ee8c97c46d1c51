/** Chinese for import and export. */

export const TRANSFER = {
  Export: "导出",
  "JSONL imports again without loss. Markdown is for reading. Moods and the shared past go with the chat history.":
    "JSONL 可以无损地再导入，Markdown 便于阅读。心绪和共同经历随对话历史一起导出。",
  "Include chat history": "包含对话历史",
  "Export JSONL": "导出 JSONL",
  "Export Markdown": "导出 Markdown",
  Import: "导入",
  "You see a preview first, and can undo the whole import.": "导入前先预览，导入后可整体撤销。",
  "Choose a file": "选择文件",
  "Or drop one here: an export of DeepSeek, ChatGPT, Claude or Lan, a SillyTavern chat or card, a SOUL.md, USER.md or CLAUDE.md, or a list of memories. Zip a folder first.":
    "或拖到这里：DeepSeek、ChatGPT、Claude 或澜的导出文件，SillyTavern 的对话或角色卡，SOUL.md、USER.md、CLAUDE.md，或记忆列表。文件夹请先压缩为 zip。",
  "Drop one file at a time, or zip them together.": "请一次拖入一个文件，或先把它们压缩为 zip。",
  "Uploading {name}…": "正在上传 {name}…",
  "Reading…": "正在读取…",
  "Saving…": "正在保存…",
  "Indexing…": "正在建立索引…",
  "Read as: {formats}": "识别为：{formats}",
  "This would be added:": "将会添加：",
  "This was added:": "已添加：",
  "There is nothing new in this file.": "这个文件里没有新内容。",
  "Undo this import": "撤销本次导入",
  Turns: "对话轮次",
  Personas: "人格",
  "Skipped {n}: {why}": "跳过 {n} 项：{why}",
  "Already stored": "已经存在",
  "Repeated in the file": "在文件中重复",
  "Deleted by you earlier": "你之前删除过",
  Empty: "内容为空",
  Unreadable: "无法读取",
  "Too long": "过长",
  "Deleted at the source": "在来源中已删除",
  "Not a fact": "不是事实",
  Private: "私密内容",
  "Hidden messages": "隐藏的消息",
  "Abandoned branches": "被放弃的分支",
  Headings: "标题",
  "In conflict with what is stored": "与已有内容冲突",
  "Images and attached files": "图片和附件",
  "Forgotten at the source": "来源处已忘记",
  "The other Lan was asked to forget it.": "另一个澜已按要求忘掉了它。",
  "Other files": "其他文件",
  "Waiting for Lan to answer…": "正在等待澜响应…",
  "Lan restarted and lost track of this import. Choose the file again: what is already stored is skipped.":
    "澜重启过，找不到这次导入了。请重新选择文件，已经存在的内容会被跳过。",
  "ChatGPT export": "ChatGPT 导出文件",
  "Claude export": "Claude 导出文件",
  "DeepSeek export": "DeepSeek 导出文件",
  "SillyTavern chat": "SillyTavern 对话",
  "list of messages": "消息列表",
  "memsearch journal": "memsearch 日志",
  "daily notes": "每日笔记",
  "an agent's memory": "智能体的记忆",
  "project instructions": "项目要求",
  "MCP memory server": "MCP 记忆服务",
  "Shared Memory store": "Shared Memory 记忆库",
  "Lan data": "澜的数据目录",
  "Lan export": "澜的导出文件",
  "JSON list": "JSON 列表",
  "CSV list": "CSV 列表",
  "Markdown list": "Markdown 列表",
  "text list": "文本列表",
  "character card": "角色卡",
  "Lan has it already.": "澜已经有了。",
  "It comes earlier in this import.": "本次导入的前面已有相同内容。",
  "You forgot or rejected it here. Restore it from the trash, or remember it anew.":
    "你在这里忘掉或拒绝过它。可以从回收站恢复，或重新记一次。",
  "Lan has its own version, and keeps that.": "澜有自己的版本，会保留那一份。",
  "It has no text.": "没有内容。",
  "It could not be read. Mend it and import again.": "无法读取。请修复后重新导入。",
  "It is over 100,000 characters or 100 tags. Split it.":
    "它超过了 100,000 个字符或 100 个标签，请拆分。",
  "It is in the other program's trash.": "它在原程序的回收站里。",
  "It is a cached chat message, not a fact.": "这是缓存的聊天消息，不是事实。",
  'The chat was marked "do not remember".': "这段对话被标记为“不要记住”。",
  "It is a system, tool or reasoning message, not dialogue.":
    "这是系统、工具或推理消息，不是对话。",
  "The message was edited or regenerated, so it is not in the visible thread.":
    "这条消息被编辑或重新生成过，不在可见的对话里。",
  "It is an image or an attached file whose text is not in the export.":
    "这是图片或附件，导出文件里没有它的文字。",
  "It is a title or a heading, not an entry.": "这是标题，不是条目。",
  "It is a comment, front matter, a citation mark or a widget.":
    "这是注释、文件头信息、引用标记或小组件。",
  "It points to a file that is imported in full.": "它指向的文件已完整导入。",
  "It is a project's instruction. Say which project it is for.":
    "它是某个项目的指令，请说明属于哪个项目。",
  "The file is not one that Lan reads in this folder or archive.":
    "在这个文件夹或压缩包里，澜不读取这类文件。",
  "not a JSON object": "不是 JSON 对象",
  "save it as UTF-8": "请另存为 UTF-8",
  'it has no "content" text': "没有“content”文本",
  "it has no messages": "没有消息",
  "it has no date": "没有日期",
  "it has no date. Name the file YYYY-MM-DD.md": "没有日期。请把文件命名为 YYYY-MM-DD.md",
  "the text is under no `### HH:MM` heading": "这段文字不在任何 `### HH:MM` 标题之下",
  "more cells than columns. Quote the text": "单元格比列多。请给文本加上引号",
  "a row is nested too deeply": "有一行嵌套太深",
  "a row lacks its text, or is from a newer program": "有一行缺少文本，或来自更新版本的程序",
  "a pin with no text, or the marker of a merge conflict": "没有内容的固定记忆，或合并冲突的标记",
  "a tag has over 200 characters": "有标签超过 200 个字符",
  "it is too long for a persona": "作为人格太长了",
  "moods go only into a Lan that has none": "心绪只会导入到还没有心绪的澜",
  "The user's side is missing from {n} of the chats in {file}.":
    "{file} 里有 {n} 段对话缺少用户的发言。",
  "The assistant's side is missing from {n} of the chats in {file}.":
    "{file} 里有 {n} 段对话缺少助手的回复。",
  "The profile's {bytes} bytes have no room for {n} of these entries. They are kept as notes, which are recalled only when a message calls for them. To have them in every chat, shorten the file or raise `profile_bytes` before you import.":
    "档案只有 {bytes} 字节，放不下其中 {n} 条。它们会存为笔记，只在消息相关时才被想起。想让每次对话都带上它们，请在导入前精简文件或调高 `profile_bytes`。",
  "The project of these memories is not known, so they are recalled in every one.":
    "不知道这些记忆属于哪个项目，所以在所有项目里都会想起。",
  "{file} was read as {encoding}. If its text looks wrong, save it as UTF-8.":
    "{file} 按 {encoding} 读取。如果文字不对，请另存为 UTF-8。",
  "In {file}, {n} of the dates could not be read, so today's is used.":
    "{file} 里有 {n} 个日期无法识别，改用今天的日期。",
  "These columns are not imported: {columns}.": "这些列不会导入：{columns}。",
  "Nothing here is filed by project, so the one that you named is not used.":
    "这里的内容都不分项目，所以没有用到你指定的项目。",
  "The secrets are stored unmasked, since `secrets` is set to warn.":
    "由于 `secrets` 设为 warn，敏感信息会按原文保存。",
  "The inbox holds {limit} proposals, so no more are made.":
    "收件箱最多容纳 {limit} 条提议，不再生成更多。",
  "The chats are saved, but cannot be searched yet. {error}":
    "对话已保存，但暂时还不能搜索。{error}",
  "What belongs to a project is filed under {project}.": "属于项目的内容会归入 {project}。",
  "These apply in every project.": "这些内容适用于所有项目。",
  "Chats with {name} are a story. Nothing is learned from them, and only a persona of that name with its own memory finds them.":
    "与 {name} 的对话是故事。澜不会从中学习，只有同名且拥有独立记忆的人格才能找到它们。",
  "{name} shares your memory, and speaks once you choose that persona.":
    "{name} 与你共享记忆，选用这个人格后才会由它来说话。",
  "To talk to {name}, choose it under Persona.": "想和 {name} 聊天，请在“人格”里选用它。",
  "You have a pin tagged {tag} already. Both are kept: compare them.":
    "你已经有一条标签为 {tag} 的固定记忆。两条都会保留，请比较一下。",
  "persona.json takes the place of the default persona's text.":
    "persona.json 会取代默认人格的文本。",
  "{name} is here already, and your edits stay. Under Persona it can be reset to the card.":
    "{name} 已经存在，你的修改会保留。在“人格”里可以重置为角色卡的内容。",
  "This persona keeps a memory of its own, and sees none of yours. Change that under Persona.":
    "这个人格拥有独立的记忆，看不到你的记忆。可以在“人格”里更改。",
  "This is a lorebook. Its entries join {name}, the persona in use.":
    "这是一本世界书，其条目会加入正在使用的人格 {name}。",
  "Attached projects": "已关联的项目",
  "Chat topics": "对话主题",
  "Comments and marks": "注释和标记",
  "Index lines": "索引行",
  "Instructions with no project": "没有项目的指令",
  "{file}, line {n}": "{file} 第 {n} 行",
  "{file}, item {n}": "{file} 第 {n} 项",
  "Which project is this for?": "这属于哪个项目？",
  "Choose a project": "选择项目",
  "Or the path of its folder": "或填写项目文件夹的路径",
  "Use this folder": "使用这个文件夹",
  "To choose a project, cancel and choose the file again.": "要选择项目，请取消后重新选择文件。",
  "Earlier imports": "以前的导入",
  "{n} imported {n|entry|entries}": "导入的 {n} 个条目",
};
