"""A chat in Claude Code or Codex, as the events that its hooks bring."""

import itertools
import json

from lan_memory.caller import Caller, project_id
from lan_memory.edges.hook.answering import answer_raw
from lan_memory.edges.mcp.sources import LocalLan


def context_in(printed):
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


class HookedChat:
    """`send` takes an event's bytes, and gives what the hook prints."""

    def __init__(self, lan, folder, session="chat", app="claude-code", send=None):
        self.folder, self.session, self.app = folder, session, app
        self.source, self._turns, self._turn = LocalLan(lan), itertools.count(1), ""
        self._send = send or (lambda raw: answer_raw(lan, app, "", raw))

    def event(self, name, **fields):
        key = "turn_id" if self.app == "codex" else "prompt_id"
        common = {"session_id": self.session, "cwd": str(self.folder), key: self._turn}
        event = common | {"hook_event_name": name} | fields
        return context_in(self._send(json.dumps(event).encode()))

    def start(self, source="startup"):
        return self.event("SessionStart", source=source)

    def ask(self, prompt, **fields):
        self._turn = f"turn-{next(self._turns)}"
        return self.event("UserPromptSubmit", prompt=prompt, **fields)

    def reply(self, text="Done."):
        return self.event("Stop", last_assistant_message=text)

    def turn(self, prompt, reply="Done."):
        told = self.ask(prompt)
        self.reply(reply)
        return told

    def call(self, tool, arguments, **fields):
        self.event(
            "PreToolUse", tool_name=f"mcp__lan-memory__{tool}", tool_input=arguments, **fields
        )
        return self.source.call(tool, arguments, Caller(self.app, project=project_id(self.folder)))
