import pytest

MEMORIES = [
    "我对花生过敏",
    "用户住在杭州",
    "家里有一只猫，叫年糕",
    "周五要提交季度预算，别忘了写总结",
    "Maya is the user's sister",
    "Maya's birthday is on 3 March",
    "Otto's birthday is on 9 June",
    "User's name is Tom",
    "User likes green tea in the morning and a good book at night",
    "Run the tests with make check; thanks to the cache it is quick",
    "Wrote a function to open the garden gate, and is happy with it",
    "제 이름은 민수입니다",
    "うどんが好きです",
]


@pytest.fixture
def shelf(shelf):
    shelf.add(*MEMORIES, created_at="")
    return shelf


@pytest.mark.parametrize(
    "message",
    [
        "",
        "good morning!",
        "thanks, that's great",
        "happy to hear it",
        "run the tests",
        "write a function that opens a file",
        "tell me a joke",
        "I'm back",
        "你好呀",
        "帮我写个总结",
        "提交一下",
        "我知道了",
    ],
)
def test_small_talk_and_stock_requests_recall_nothing(shelf, message):
    assert shelf.recalled(message, "Who is Maya?") == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("我对什么过敏？", 0),
        ("what am I allergic to", 0),
        ("我住哪", 1),
        ("我的猫叫什么", 2),
        ("季度预算做到一半了", 3),
        ("When is Maya's birthday?", 5),
        ("otto", 6),
        ("What's my name?", 7),
        ("hi! which tea do I like?", 8),
        ("how do I run the tests?", 9),
        ("내 이름이 뭐야?", 11),
        ("うどんは？", 12),
    ],
)
def test_real_questions_get_through(shelf, message, expected):
    assert shelf.recalled(message)[0] == MEMORIES[expected]


@pytest.mark.parametrize("message", ["and her birthday?", "她的生日呢"])
def test_a_follow_up_draws_on_the_last_messages(shelf, message):
    found = shelf.recalled(message, "Otto called", "Tell me about Maya", "ok")
    assert found[0] == "Maya's birthday is on 3 March"


def test_a_new_subject_leaves_the_last_one_behind(shelf):
    assert shelf.recalled("What's my name?", "Tell me about Maya") == ["User's name is Tom"]


def test_experience_is_recalled_in_its_own_project(shelf):
    lesson = "Restart sentinel after a redis upgrade"
    shelf.add(lesson, layer="experience", category="ops", scope="shop-2")
    assert shelf.recalled("please upgrade redis", project="shop-2") == [lesson]
    assert shelf.recalled("please upgrade redis", project="blog-1") == []


def test_a_question_about_a_day_recalls_that_day(shelf):
    shelf.add("Bought a kettle", on="2025-05-13T09:00")
    assert shelf.recalled("我昨天跟你说了什么？") == ["Bought a kettle"]
    assert shelf.recalled("what was the date yesterday?") == []


@pytest.mark.parametrize(
    "paste",
    [
        "INFO worker idle\n" * 100_000,
        " ".join(f"Clause c{n}x binds party p{n}y." for n in range(1_500)) + " ",
        "".join(chr(0x4E00 + n % 9_000) + "。" * (n % 30 == 29) for n in range(39_990)),
        "x" * 40_000 + " ",
        "lorem ipsum dolor sit amet consectetur adipiscing elit sed " * 700,
    ],
    ids=["log", "prose", "chinese", "blob", "unpunctuated"],
)
@pytest.mark.parametrize("shape", ["{}{}", "{}{}\nthanks!", "{1}\n{0}"])
def test_the_question_beside_a_huge_paste_is_heard(shelf, paste, shape):
    message = shape.format(paste, "When is Maya's birthday?")
    assert "Maya's birthday is on 3 March" in shelf.recalled(message)[:2]


def test_a_question_on_a_later_line_is_heard(shelf):
    form = "Full name, date of birth, address, next of kin, insurer, known conditions, signature"
    assert shelf.recalled(f"got this form\n{form}\nwhat am I allergic to?")[0] == MEMORIES[0]


def test_a_chance_word_in_a_text_to_work_on_recalls_nothing(shelf):
    text = "I drank tea while the committee debated zoning, parking fees and the harbour bridge."
    assert shelf.recalled(f"Proofread this paragraph.\n{text}") == []


def test_a_stock_request_recalls_the_rule_about_it(shelf):
    shelf.add("Never commit directly to main", kind="instruction")
    shelf.add("Sign everything off", kind="instruction", cues=["commit", "提交"])
    assert len(shelf.recalled("commit this")) == 2
    assert "Sign everything off" in shelf.recalled("提交一下")


def test_a_request_recalls_its_topic(shelf):
    shelf.add("The cache is redis, on port 6380")
    assert shelf.recalled("restart redis") == ["The cache is redis, on port 6380"]


def test_it_can_be_switched_off(shelf):
    shelf.config.save({"auto_recall": False})
    assert shelf.recalled("我对什么过敏？") == []
    assert shelf.found("我对什么过敏？") == ["我对花生过敏"]
