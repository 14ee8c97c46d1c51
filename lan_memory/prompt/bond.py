"""A persona's shared past with the user, as a part of the system prompt."""

from lan_memory.chats.bond import Bond, BondNote
from lan_memory.clock import Zone, local_moment
from lan_memory.ids import fingerprint
from lan_memory.prompt.parts import Part, Parts
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import one_line
from lan_memory.text.fences import neutralised

BOND_BYTES = 1024

_MOST_TRIED = 30


def bond_part(bond: Bond, parts: Parts) -> Part:
    """Each kind takes its turn, newest first, so that a run of moments crowds out no promise."""

    if not bond.met:
        return Part("bond", budget=BOND_BYTES)

    def rendered(notes: list[BondNote]) -> str:
        shown = [
            {
                "day": _day(note, parts.zone),
                "kind": note.kind,
                "text": neutralised(parts.masked(one_line(note.text))),
            }
            for note in sorted(notes, key=lambda note: note.at)
        ]
        return parts.render(
            "bond", met=bond.met, is_new=bond.met == parts.today.isoformat(), notes=shown
        )

    newest = bond.notes[::-1]
    rank = {
        note.id: sum(n.kind == note.kind for n in newest[:at]) for at, note in enumerate(newest)
    }
    kept: list[BondNote] = []
    for note in sorted(newest, key=lambda note: rank[note.id])[:_MOST_TRIED]:
        if byte_size(rendered([*kept, note])) <= BOND_BYTES:
            kept.append(note)
    shown = {note.id: note.text for note in kept}
    return Part(
        "bond", rendered(kept), BOND_BYTES, shown, {}, {k: fingerprint(t) for k, t in shown.items()}
    )


def _day(note: BondNote, zone: Zone) -> str:
    moment = local_moment(note.at, zone)
    return moment.date().isoformat() if moment else ""
