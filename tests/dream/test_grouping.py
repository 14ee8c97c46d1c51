import numpy as np

from lan_memory.dream import grouping
from lan_memory.dream.grouping import fits_one_batch, pack, related_groups, similar_groups
from lan_memory.store.entry import Entry

FILLER = [f"note{number}a about{number}b" for number in range(200)]


def test_look_alikes_are_grouped_and_the_rest_left_out():
    texts = [
        "Has a cat named Miso",
        "用户住在宁波",
        *FILLER,
        "小禾住在宁波",
        "The cat's name is Miso",
        "",
        "?",
    ]
    assert similar_groups(texts) == [[0, 203], [1, 202]]


def test_kinds_and_cues_bring_an_old_and_a_new_address_together():
    described = [
        ("Lives at 4 Rua Nova, Porto", "profile", ["address", "home", "住址", "Portugal"]),
        ("Mum is in Bath", "person", ["address", "home", "mother"]),
        ("上个月搬到了格拉茨", "profile", ["Home address", "搬家", "Austria"]),
        ("Is a nurse", "profile", ["job", "hospital"]),
        *((text, "note", []) for text in FILLER),
    ]
    rows = [{"content": text, "kind": kind, "cues": cues} for text, kind, cues in described]
    assert similar_groups([row["content"] for row in rows]) == []
    assert related_groups([Entry("memory", "", row) for row in rows], None) == [[0, 2]]


def test_a_crowd_of_look_alikes_gives_bounded_batches():
    texts = [
        f"Weekly report {number % 5} was sent. " + "长" * (number % 7 * 400)
        for number in range(600)
    ]
    groups = similar_groups(texts)
    batches = pack(groups, texts)
    assert sorted(at for batch in batches for at in batch) == list(range(len(groups)))
    assert 0 < sum(map(len, groups)) <= 2 * len(texts)
    for batch in batches:
        assert fits_one_batch([texts[at] for group in batch for at in groups[group]])


def test_vectors_find_what_shares_no_word(monkeypatch):
    monkeypatch.setattr(grouping, "_VECTOR_BLOCK", 60)
    texts = ["Owns a bicycle", *FILLER, "有一辆自行车"]
    vectors = np.random.default_rng(1).standard_normal((len(texts), 64), np.float32)
    vectors[-1] = vectors[0] + 0.1 * vectors[-1]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert similar_groups(texts) == []
    assert similar_groups(texts, vectors) == [[0, 201]]
