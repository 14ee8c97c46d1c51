"""Whatever the model answers, every fact stays recallable and undo is exact."""

import json
import random

import pytest

from lan_memory.errors import ConflictError, ModelError
from lan_memory.llm import Completion, ModelTimeoutError
from tests.dream.world import USER, agreeable, auditor, merge

FACTS = [
    "Has a cat named Miso",
    "Has an orange cat named Miso",
    "Has a cat named Miso",
    "Allergic to peanuts",
    "Allergic to shrimp",
    "Staging listens on 8443",
    "Production listens on 9443",
    "Does not drink milk",
    "I live in Porto",
    "I moved to Graz",
    "用户住在宁波",
    "用户住在宁波鄞州区",
    "姐姐的生日是5月2日",
    "每周跑步三次",
]
INVENTION = "owns a yacht"


def hostile(rng):
    def proposal(entries):
        start = rng.randrange(len(entries))
        chosen = entries[start : start + rng.choice([2, 2, 3])]
        texts = [entry["content"] for entry in chosen]
        whole = "; ".join(texts)
        words = whole.split()
        content = rng.choice(
            [
                whole,
                max(texts, key=len),
                texts[0],
                f"{whole} and {INVENTION}",
                " ".join(rng.sample(words, len(words))),
                "",
            ]
        )
        ids = [entry["id"] for entry in chosen] + rng.choice([[], [], [], ["x"], [chosen[0]["id"]]])
        return merge(ids, content)["merges"][0]

    def answer(entries):
        old, new = rng.choices(entries, k=2)
        text = json.dumps(
            {
                "merges": [proposal(entries) for _ in range(rng.randint(1, 3))],
                "supersedes": [{"old": old["id"], "new": new["id"]}],
            }
        )
        faults = [
            ModelTimeoutError("It hung."),
            ModelError("It broke."),
            Completion(text, "length"),
            text[: rng.randrange(len(text))],
            '{"lines": []}',
            '{"merges": [null, {"ids": 3}]}',
        ]
        reply = text if rng.random() < 0.6 else rng.choice(faults)
        if isinstance(reply, Exception):
            raise reply
        return reply

    return answer


@pytest.mark.parametrize("accepts_all", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_repeated_dreams_lose_nothing(world, seed, accepts_all):
    rng = random.Random(seed)
    world.add(*FACTS, tags=["life"])
    states = []
    for round_number in range(6):
        fickle = auditor(lambda pair: rng.random() < 0.9)
        audit = rng.choice([agreeable, fickle, lambda pairs: "All fine!", lambda pairs: {}])
        world.answer(hostile(rng), audit).name = f"hostile {round_number}"
        before = world.rows()
        if operation := world.dream().operation:
            states.append((operation, before))
        for change in world.dreams.reviews.waiting() if accepts_all else []:
            before = world.rows()
            try:
                states.append((world.dreams.reviews.accept(USER, change.id).operation, before))
            except ConflictError:
                assert world.rows() == before
        for fact in FACTS:
            assert any(fact in entry.wordings for entry in world.found(fact))
        if not accepts_all:
            live = " ".join(world.contents())
            assert INVENTION not in live
            assert all(word in live for fact in FACTS for word in fact.split() if word != "a")

    assert states
    for operation, before in reversed(states):
        world.changes.undo(operation)
        assert world.rows() == before
