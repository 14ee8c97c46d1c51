"""A seeded user's messages, the replies to them, and a scripted reader that knows their facts.

The text is made from the retrieval sets. It means nothing, but its words are as common as in real
text, which is what decides the cost of searching and storing it.
"""

import random
import re
from datetime import date, timedelta
from typing import NamedTuple

from lan_memory.text.encoding import one_line

FACT_SHARE = 1 / 8
"""Of the messages."""
CORRECTION_SHARE = 1 / 8
"""Of the facts."""
PASTE_SHARE = 1 / 20

_KINDS = {"note": 6, "plan": 4, "preference": 3, "project": 3, "person": 2, "profile": 1}
_FACTS_IN_MIND = 200


class Exchange(NamedTuple):
    message: str
    reply: str


class SimulatedUser:
    def __init__(self, corpus, seed=1):
        self._corpus, self._chance = corpus, random.Random(seed)
        self._unread = {}
        """For each fact that the reader has not met yet, the fact that it corrects, if any."""
        self._in_mind = {False: [], True: []}

    def exchange(self, *, chinese, states_a_fact=False):
        """About 180 bytes from the user, and 1,000 in reply, with a long tail of each."""
        chance = self._chance
        message = self._text(120, chinese)
        if states_a_fact or chance.random() < FACT_SHARE:
            message = f"{self._fact(chinese)}\n{self._text(60, chinese)}"
        elif chance.random() < PASTE_SHARE:
            message += f"\n```\n{self._text(1200, False)}\n```"
        labels = ("Vibe", "Sparks", "Will")
        mood = "".join(f"{label}: {self._sentence(chinese)[:40]}\n" for label in labels)
        return Exchange(message, f"<mood>\n{mood}</mood>\n\n{self._text(700, chinese)}")

    def regretted(self):
        """A fact that was stated a while ago, and will not be corrected now."""
        facts = max(self._in_mind.values(), key=len)
        return facts.pop(0) if facts else ""

    def read(self, question):
        """The answer to a learning call, or to one that asks for older memories' cues."""
        if "entries" in question:
            return {
                "entries": [
                    {"id": e["id"]} | self._about(e["content"]) for e in question["entries"]
                ]
            }
        messages = question["messages"]
        facts = [fact for message in messages for fact in self._facts_in(message, question)]
        chinese = not messages[0]["text"].isascii()
        steps = [self._sentence(chinese) for _ in range(self._chance.choice([0, 0, 1, 2]))]
        return {"facts": facts, "summary": self._text(200, chinese), "steps": steps}

    def _facts_in(self, message, question):
        said = message["text"].partition("\n")[0]
        if said not in self._unread:
            return
        old, about = self._unread.pop(said), self._about(said)
        ids = (entry["id"] for entry in question["known"] if entry["content"] == old)
        fact = {"message": message["id"], "quote": said, "content": said} | about
        if about["kind"] == "plan":
            day = date.fromisoformat(message["at"][:10]) + timedelta(self._chance.randint(1, 20))
            is_yearly = self._chance.random() < 1 / 20
            fact |= {"on": f"--{day:%m-%d}"} if is_yearly else {"on": str(day), "until": str(day)}
        yield fact | {"replaces": next(ids, None)}

    def _about(self, content):
        """Four cues from the text, and four from elsewhere, as a model adds the other language."""
        [kind] = self._chance.choices(list(_KINDS), list(_KINDS.values()))
        texts = content, self._sentence(content.isascii())
        cues = [cue for text in texts for cue in re.findall(r"[a-z]{5,}|[一-鿿]{2}", text)[:4]]
        return {"kind": kind, "cues": cues}

    def _fact(self, chinese):
        facts, fact, old = self._in_mind[chinese], self._sentence(chinese), None
        if facts and self._chance.random() < CORRECTION_SHARE:
            old = facts.pop(self._chance.randrange(len(facts)))
            fact = one_line(old[: len(old) * 2 // 3] + fact[len(fact) * 2 // 3 :])
        facts[:] = [*facts, fact][-_FACTS_IN_MIND:]
        self._unread[fact] = old
        return fact

    def _text(self, usual_bytes, chinese):
        wanted, text = usual_bytes * self._chance.lognormvariate(0, 0.7), self._sentence(chinese)
        while len(text.encode()) < wanted:
            text += " " + self._sentence(chinese)
        return text

    def _sentence(self, chinese):
        return one_line(self._corpus.sentence(self._chance, chinese=chinese))
