"""The outcome of one check."""

from dataclasses import dataclass, field
from typing import Literal

from lan_memory.store.entry import Row


@dataclass
class Check:
    """A part that is not `in_use` is optional and not set up, which is no fault."""

    name: str
    facts: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    in_use: bool = True

    @property
    def state(self) -> Literal["ok", "off", "fault"]:
        return "fault" if self.faults else "ok" if self.in_use else "off"

    def off(self, how_to_start: str) -> None:
        self.in_use = False
        self.facts.append(how_to_start)

    def as_dict(self) -> Row:
        return {"name": self.name, "state": self.state, "facts": self.facts, "faults": self.faults}
