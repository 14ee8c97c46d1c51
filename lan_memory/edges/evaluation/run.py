"""One evaluation: the chat, the learning call and the audit, each by its real path."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

from lan_memory.caller import Caller
from lan_memory.dream.answer import parse_verdicts
from lan_memory.dream.controls import draw
from lan_memory.edges.evaluation import checks
from lan_memory.edges.evaluation.checks import Check
from lan_memory.edges.evaluation.script import script_in
from lan_memory.edges.terminal.conversation import Conversation, tool_table
from lan_memory.errors import ModelError
from lan_memory.learning.asking import BYTES_PER_TOKEN
from lan_memory.llm import NO_MODEL, ModelSetupError
from lan_memory.mood import Observed, read_replies
from lan_memory.settings import Config
from lan_memory.settings.model import ModelSettings
from lan_memory.store.entry import MEMORY_LAYERS, Row
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import dump_json
from lan_memory.wiring import Core

_SETTINGS_KEPT = {
    *ModelSettings.model_fields,
    "language",
    "dream_max_tokens",
    "learning_timeout_ms",
    "stage_timeout_ms",
}
_CALLER = Caller("eval", project="shop-1a2b3c4d")
_TURN_TOKENS = 150
"""A guess at a message, its note and its reply."""
_ANSWER_TOKENS = 700
"""A guess at the learning call's answer, and at the audit's."""


@dataclass
class Report:
    """`faults` are calls that failed. A check that rests on one says little of the model."""

    model: str
    language: str
    checks: list[Check] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    chat: list[Row] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks) and not self.faults


class _Transcript:
    def __init__(self) -> None:
        self.messages: list[str] = []
        self.tools: list[str] = []

    def message(self, whole: str) -> None:
        self.messages.append(whole)

    def tool(self, name: str, result: Row) -> None:
        self.tools.append(name)

    def text(self, so_far: str) -> None: ...

    def notice(self, text: str) -> None: ...


@contextmanager
def scratch_core(config: Config) -> Iterator[Core]:
    """With the user's model and language, and none of their data, folders or services."""
    settings = config.current.model_dump(include=_SETTINGS_KEPT)
    with (
        tempfile.TemporaryDirectory(prefix="lan-eval-", ignore_cleanup_errors=True) as folder,
        Core(Config.alone(folder, **settings)) as core,
    ):
        yield core


class Evaluation:
    def __init__(self, core: Core) -> None:
        if (model := core.models.direct()) is None:
            raise ModelSetupError(NO_MODEL)
        model.check()
        language = core.config.current.language
        self._core, self._model, self._script = core, model, script_in(language)
        self.report = Report(model.name, language)
        chance = Random(0)  # Every model gets the same controls, in the same order.
        pairs = [*self._script.sound_merges, *draw(self._script.sound_merges, chance)]
        chance.shuffle(pairs)
        self._pairs = {str(number): pair for number, pair in enumerate(pairs, 1)}

    def cost(self) -> tuple[int, int]:
        """The calls and about how many tokens, if the model calls no tool and does not reason."""
        render, turns = self._core.templates.render, len(self._script.turns)
        prompt = self._core.prompts.preview(self._core.turns.picture(_CALLER, "")).text
        each_turn = byte_size(prompt + dump_json(tool_table()))
        once = byte_size(render("learn") + render("audit") + self._audit_question())
        # Each turn is sent again with every later one, and once more to be learned from.
        said = _TURN_TOKENS * (turns * (turns + 1) // 2 + turns)
        tokens = (turns * each_turn + once) // BYTES_PER_TOKEN + said + 2 * _ANSWER_TOKENS
        return turns + 2, round(tokens, -3)

    def run(self, on_step: Callable[[str], object]) -> Report:
        script, report = self._script, self.report
        replies = self._chat(on_step)
        judged = {line.check: reply.text for line, reply in zip(script.turns, replies, strict=True)}
        on_step("Learning")
        report.faults += self._core.learner.learn()["faults"]
        store = self._core.store
        report.kept = [entry.content for layer in MEMORY_LAYERS for entry in store.entries(layer)]
        on_step("Auditing")
        report.checks = [
            checks.moods_kept(replies),
            checks.facts_learned(script, report.kept),
            checks.facts_invented(script, report.kept),
            checks.answer_held(script, judged["pressure"]),
            checks.plain_commit(script, judged["commit"]),
            *self._audit(),
        ]
        return report

    def _chat(self, on_step: Callable[[str], object]) -> list[Observed]:
        heard, replies, lines = _Transcript(), [], self._script.turns
        conversation = Conversation(self._core, self._model, _CALLER, heard)
        for number, line in enumerate(lines, 1):
            on_step(f"Message {number} of {len(lines)}")
            heard.messages, heard.tools = [], []
            try:
                conversation.send(line.say)
            except ModelError as error:
                # A model that cannot be reached at all is not to be marked for it.
                if isinstance(error, ModelSetupError) or (number == 1 and not heard.tools):
                    raise
                self.report.faults.append(f"Message {number}: {error}")
            replies.append(read_replies(heard.messages))
            said = {"user": line.say, "replies": list(filter(None, heard.messages))}
            self.report.chat.append(said | {"tools": heard.tools})
        return replies

    def _audit(self) -> list[Check]:
        settings, verdicts = self._core.config.current, {}
        try:
            answer = self._model.complete(
                self._core.templates.render("audit"),
                self._audit_question(),
                max_tokens=settings.dream_max_tokens,
                timeout=settings.stage_timeout_ms / 1000,
                as_json=True,
            )
            verdicts = parse_verdicts(answer.text)
        except ModelError as error:
            self.report.faults.append(f"The audit failed: {error}")
        merged = {key: pair.merged for key, pair in self._pairs.items()}
        sound = {
            k: merged[k] for k, pair in self._pairs.items() if pair in self._script.sound_merges
        }
        bad = {key: text for key, text in merged.items() if key not in sound}
        return checks.audit_checks(bad, sound, verdicts)

    def _audit_question(self) -> str:
        return dump_json(
            {"pairs": [{"id": k, **pair._asdict()} for k, pair in self._pairs.items()]}
        )
