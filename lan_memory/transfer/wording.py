"""Each line of an import's report, under a code that stays the same in every language."""

from lan_memory.memory.fields import MAX_CONTENT_CHARACTERS, MAX_TAG_CHARACTERS, MAX_TAGS
from lan_memory.persona.editor import KEEPS_APART

FORMATS = {
    "chatgpt": "ChatGPT export",
    "claude": "Claude export",
    "deepseek": "DeepSeek export",
    "sillytavern": "SillyTavern chat",
    "messages": "list of messages",
    "memsearch": "memsearch journal",
    "daily_notes": "daily notes",
    "soul": "SOUL.md",
    "profile": "USER.md",
    "agent_memory": "an agent's memory",
    "instructions": "project instructions",
    "mcp_memory": "MCP memory server",
    "shared_memory": "Shared Memory store",
    "lan_directory": "Lan data",
    "lan_export": "Lan export",
    "json": "JSON list",
    "csv": "CSV list",
    "markdown": "Markdown list",
    "text": "text list",
    "card": "character card",
}
KINDS = {
    "pinned": ("pin", "pins"),
    "memory": ("memory", "memories"),
    "experience": ("experience", "experiences"),
    "inbox": ("proposal for the inbox", "proposals for the inbox"),
    "chats": ("past chat", "past chats"),
    "turns": ("turn of searchable history", "turns of searchable history"),
    "topics": ("chat's topic and open steps", "chats' topics and open steps"),
    "moods": ("mood", "moods"),
    "personas": ("persona or lorebook", "personas or lorebooks"),
    "bonds": ("bond", "bonds"),
    "focus": ("set of focus notes", "sets of focus notes"),
    "projects": ("list of attached projects", "lists of attached projects"),
}
REASONS = {
    "present": "Lan has it already.",
    "repeated": "It comes earlier in this import.",
    "forgotten": "You forgot or rejected it here. Restore it from the trash, or remember it anew.",
    "conflict": "Lan has its own version, and keeps that.",
    "empty": "It has no text.",
    "unreadable": "It could not be read. Mend it and import again.",
    "too_long": f"It is over {MAX_CONTENT_CHARACTERS:,} characters or {MAX_TAGS} tags. Split it.",
    "trashed": "It is in the other program's trash.",
    "forgotten_there": "The other Lan was asked to forget it.",
    "not_a_fact": "It is a cached chat message, not a fact.",
    "private": 'The chat was marked "do not remember".',
    "hidden": "It is a system, tool or reasoning message, not dialogue.",
    "abandoned": "The message was edited or regenerated, so it is not in the visible thread.",
    "attachment": "It is an image or an attached file whose text is not in the export.",
    "heading": "It is a title or a heading, not an entry.",
    "markup": "It is a comment, front matter, a citation mark or a widget.",
    "index": "It points to a file that is imported in full.",
    "no_project": "It is a project's instruction. Import it again with `--project FOLDER`.",
    "other_file": "The file is not one that Lan reads in this folder or archive.",
}
CAUSES = {
    "not_json": "not a JSON object",
    "not_utf8": "save it as UTF-8",
    "no_content": 'it has no "content" text',
    "no_messages": "it has no messages",
    "no_time": "it has no date",
    "no_day": "it has no date. Name the file YYYY-MM-DD.md",
    "loose_text": "the text is under no `### HH:MM` heading",
    "extra_cells": "more cells than columns. Quote the text",
    "too_deep": "a row is nested too deeply",
    "unknown_row": "a row lacks its text, or is from a newer program",
    "bad_pin": "a pin with no text, or the marker of a merge conflict",
    "long_tag": f"a tag has over {MAX_TAG_CHARACTERS} characters",
    "long_soul": "it is too long for a persona",
    "has_moods": "moods go only into a Lan that has none",
}
WARNINGS = {
    "no_user": "The user's side is missing from {n:,} of the chats in {file}.",
    "no_replies": "The assistant's side is missing from {n:,} of the chats in {file}.",
    "profile_full": (
        "The profile's {bytes:,} bytes have no room for {n:,} of these entries. They are kept as "
        "notes, which are recalled only when a message calls for them. To have them in every "
        "chat, shorten the file or raise `profile_bytes` before you import."
    ),
    "unplaced": "The project of these memories is not known, so they are recalled in every one.",
    "encoding": "{file} was read as {encoding}. If its text looks wrong, save it as UTF-8.",
    "bad_date": "In {file}, {n:,} of the dates could not be read, so today's is used.",
    "unused_columns": "These columns are not imported: {columns}.",
    "unused_project": "Nothing here is filed by project, so the one that you named is not used.",
    "unmasked": "The secrets are stored unmasked, since `secrets` is set to warn.",
    "inbox_full": "The inbox holds {limit:,} proposals, so no more are made.",
    "not_indexed": "The chats are saved, but cannot be searched yet. {error}",
}
REMARKS = WARNINGS | {
    "project": "What belongs to a project is filed under {project}.",
    "every_project": "These apply in every project.",
    "story": (
        "Chats with {name} are a story. Nothing is learned from them, and only a persona of that "
        "name with its own memory finds them."
    ),
    "shares_memory": "{name} shares your memory, and speaks once you choose that persona.",
    "use_persona": "To talk to {name}: lan-memory persona use {id}",
    "same_tag": "You have a pin tagged {tag} already. Both are kept: compare them.",
    "default_persona": "persona.json takes the place of the default persona's text.",
    "card": "{text}",
    "card_edited": "{text}",
    "keeps_apart": KEEPS_APART,
    "lorebook": "This is a lorebook. Its entries join {name}, the persona in use.",
}
