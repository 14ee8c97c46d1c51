"""All that Lan keeps about one chat. It is under `chats/`, in a file for each lifetime."""

from typing import NamedTuple

from pydantic import BaseModel

from lan_memory.caller import GLOBAL_SCOPE, Origin
from lan_memory.clock import epoch_seconds
from lan_memory.ids import short_hash
from lan_memory.runtime.erasure import Reach, Trace

REMEMBERED_TURNS = 200


class Note(BaseModel, defer_build=True):
    """A line for the digest, with the turns that it was made from. Format 1 names none."""

    text: str
    at: str = ""
    turns: list[str] = []

    def trace(self, session: str, project: str = "") -> Trace:
        origin = Origin(session, f"note-{short_hash(self.text + self.at, 10)}")
        at = epoch_seconds(self.at) or 0
        return Trace("note", origin, at, "", self.text, tuple(self.turns), project=project)

    def is_in(self, session: str, reach: Reach) -> bool:
        """A note goes whole: with a hole in it, it would mislead the next chat."""
        is_derived = session in reach.touched_chats and (
            reach.takes(session, self.turns) or self.trace(session).is_in(reach)
        )
        return is_derived or reach.phrases.stand_in(self.text)


class Chat(BaseModel, extra="allow", defer_build=True):
    """What a chat was about. `topic` is its latest substantive message, and `outcome` the reply."""

    session: str
    app: str = ""
    project: str = GLOBAL_SCOPE
    parent: str = ""
    persona: str = ""
    """Who spoke last."""
    turns: int = 0
    updated_at: str = ""
    title: Note | None = None
    topic: Note | None = None
    outcome: Note | None = None
    summary: Note | None = None
    next_steps: list[Note] = []
    steps_turn: int = 0
    """The count of turns when the next steps were named."""
    seen: str = ""
    """The latest turns as the host names them, split by spaces."""

    @property
    def notes(self) -> list[Note]:
        return [
            *filter(None, [self.title, self.topic, self.outcome, self.summary]),
            *self.next_steps,
        ]

    @property
    def subject(self) -> str:
        """The best that is known of what the work is."""
        note = self.summary or self.topic or self.title
        return note.text if note else ""

    @property
    def subject_at(self) -> str:
        return max((note.at for note in self.notes), default="")

    def count_turn(self, report: str) -> None:
        self.turns += 1
        self.seen = " ".join([*self.seen.split(), report][-REMEMBERED_TURNS:])

    def without(self, reach: Reach) -> "Chat":
        gone = [note for note in self.notes if note.is_in(self.session, reach)]
        if not gone:
            return self
        names = ("title", "topic", "outcome", "summary")
        blank: dict[str, object] = {name: None for name in names if getattr(self, name) in gone}
        steps = [step for step in self.next_steps if step not in gone]
        return self.model_copy(update=blank | {"next_steps": steps})


class Unwanted(NamedTuple):
    """Hashes of the words of a keyword or a statement that was forgotten in mid-turn."""

    words: list[str]
    is_statement: bool


class Heard(BaseModel, defer_build=True):
    """A turn from its start. `said` is a hash by which its end is recognised."""

    id: str
    said: str = ""
    text: str = ""
    """The start of the message, masked, for a follow-up that leans on it."""
    reply: str = ""
    """Of the latest turn that ended, masked, for the lore that it wakes."""
    persona: str = ""
    story: str = ""
    """With `persona`, as they were when it began."""
    project: str | None = None
    private: bool = False
    by_tool: bool = False
    """Whether only a tool's call has told of it."""
    answered: bool = False
    report: str = ""
    """Set at its end: the host's name for it."""
    host_id: str | None = None
    message: str = ""
    """All of it, masked. With `host_id`, for a host that does not send it again at the end."""
    secrets: list[str] = []
    """The kinds that were masked in `message`."""
    unwanted: list[Unwanted] = []


class Lapses(BaseModel, frozen=True, defer_build=True):
    """How many of a chat's replies were asked for a mood, and how many came without."""

    replies: int = 0
    in_a_row: int = 0
    kept_since: int | None = None
    """The replies with a mood since the last without, if there was one."""

    def after(self, *, has_mood: bool) -> "Lapses":
        if not has_mood:
            return Lapses(replies=self.replies + 1, in_a_row=self.in_a_row + 1, kept_since=0)
        kept_since = None if self.kept_since is None else self.kept_since + 1
        return Lapses(replies=self.replies + 1, kept_since=kept_since)


class Course(BaseModel, defer_build=True):
    """A chat's latest turns, oldest first, and marks of the secrets that were masked in it."""

    session: str
    turns: list[Heard] = []
    secret_marks: list[str] = []
    started_by: Origin | None = None
    """For a subagent: the turn of the user's chat that it works for."""
    lapses: Lapses = Lapses()


class Told(BaseModel, defer_build=True):
    """A chat's system prompt, and what its notes have told it since."""

    persona: str = ""
    """The revision that `head` was rendered from."""
    head: str = ""
    tail: str = ""
    holds: list[str] | None = None
    """The fingerprints of the entries in `tail`. Format 1 did not say."""
    mood_origin: Origin | None = None
    """Of the mood in `tail`."""
    bond: dict[str, Origin] = {}
    """The notes in `tail`, by fingerprint."""
    story: str = ""
    pins: dict[str, str] = {}
    fingerprints: dict[str, str] = {}
    """Of each of the `pins`."""
    profile: dict[str, tuple[str, str]] = {}
    """For each entry that it was told of, the hash of its line and its fingerprint."""
    profile_in_tail: list[str] = []
    mood: str = ""
    reminded_as: str = ""
    """The revision of the persona at the last reminder of the mood block."""
    reminded_after: int = 0
    """The count of the chat's replies at that time."""
    recalled: list[str] = []
    lore: list[str] = []
    agenda: str = ""
    """A hash of the day and the items of the last one that it had."""
    briefed: bool = False
    """Whether it has had the digest of other chats."""
    off_record: bool = False
    outdated: bool = False
    """Whether the system prompt is to be rebuilt, after a compaction in mid-turn."""

    @property
    def asks_for_mood(self) -> bool:
        """Not while moods are off, nor with a contract that has no block."""
        return "<mood>" in self.head

    def rests_on(self, reach: Reach, still_true: set[str]) -> bool:
        """Whether the system prompt holds something in reach, but for the `still_true` entries."""
        if self.holds is None:
            return bool(self.tail and (reach.touched_chats or reach.fingerprints))
        origins = [self.mood_origin or Origin(), *self.bond.values()]
        has_turn = any(turn and reach.takes(chat, [turn]) for chat, turn in origins)
        return has_turn or not (reach.fingerprints - still_true).isdisjoint(self.holds)

    def without(self, reach: Reach) -> "Told":
        """A pin that goes is left empty, so that the chat is still told of its end."""
        gone = {key for key, each in self.fingerprints.items() if each in reach.fingerprints}
        is_old = self.holds is None and self.rests_on(reach, set())
        pins = {
            key: "" if is_old or key in gone or reach.phrases.stand_in(line) else line
            for key, line in self.pins.items()
        }
        rest = self.model_copy(update={"pins": pins})
        is_in_tail = self.rests_on(reach, set()) or reach.phrases.stand_in(self.tail)
        return rest.without_system_prompt() if is_in_tail else rest

    def without_system_prompt(self) -> "Told":
        """The head goes too: a card's text may hold the user's name, from the profile."""
        rest = self.model_copy(update={"head": "", "tail": "", "persona": ""})
        rest.holds, rest.mood_origin, rest.bond = [], None, {}
        return rest
