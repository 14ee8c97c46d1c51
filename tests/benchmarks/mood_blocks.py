"""How many of a real model's replies carry a mood, in the terminal chat. Needs DSH_LAN_MODEL.

Each chat has a new store, so that all share one system prompt and a slow model reads it once.
"""

import tempfile

from lan_memory.caller import Caller
from lan_memory.edges.terminal.conversation import Conversation
from lan_memory.mood import read_replies
from lan_memory.settings import Config
from lan_memory.wiring import Core

CHATS = [
    [
        "hey",
        "long day. three meetings that could've been emails",
        "what kind of music are you into?",
        "ha ok. which is bigger, a blue whale or a 737?",
        "thanks, you're the best",
        "honestly I feel awful, my grandad is in hospital again",
        "gonna sleep. night",
    ],
    [
        "one-liner to count the lines of all .py files?",
        "and skip .venv",
        "git says detached HEAD, is that bad? short answer",
        "ok fixed",
        "tabs or spaces",
        "sorry I haven't been around for a few weeks btw",
        "brb lunch",
    ],
    [
        "在吗",
        "今天下雨，不想出门",
        "晚饭吃啥好，说一个就行",
        "一公里等于多少米",
        "你是不是在关心我",
        "晚安",
    ],
]


class Replies:
    def __init__(self):
        self.messages = []

    def message(self, whole):
        self.messages.append(whole)

    def text(self, so_far): ...

    def tool(self, name, result): ...

    def notice(self, text): ...


def main():
    kept = 0
    for messages in CHATS:
        with tempfile.TemporaryDirectory() as folder, Core(Config(folder, language="en")) as core:
            replies = Replies()
            conversation = Conversation(core, core.models.direct(), Caller("cli"), replies)
            for message in messages:
                replies.messages.clear()
                conversation.send(message)
                has_mood = bool(read_replies(replies.messages).mood)
                kept += has_mood
                print("mood" if has_mood else "NONE", repr(message), replies.messages, flush=True)
    print(f"{kept} of {sum(map(len, CHATS))} replies carry a mood.")


if __name__ == "__main__":
    main()
