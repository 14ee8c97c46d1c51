"""Find keys, tokens, passwords and ID numbers in text, and mask them.

A secret is known by its shape (a vendor's prefix, a checksum) or by what introduces it (a name, a
flag, a tag), never by randomness alone, so hashes and UUIDs pass.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from lan_memory.text.secrets.marks import LONGEST_MARKED, Mark
from lan_memory.text.secrets.rules import KINDS, Place, rules_for

SecretPolicy = Literal["redact", "warn", "off"]
MASK_PREFIX = "[REDACTED "
_MAX_ECHOES = 50
_MAX_MARKS = 20
_MAX_PASSES = 5
_BLANK = "\0"


class Masked(NamedTuple):
    """The text to store, and the kinds of secret that were found in it."""

    text: str
    kinds: tuple[str, ...] = ()


def mask_secrets(text: str) -> Masked:
    """Replace each secret with `[REDACTED kind]`, leaving the words around it alone."""
    return screen(text, "redact")


def screen(text: str, policy: SecretPolicy) -> Masked:
    """Apply the user's policy: `redact` masks, `warn` only reports, and `off` does not look."""
    texts, kinds = screen_all([text], policy)
    return Masked(texts[0], kinds)


def screen_all(texts: Sequence[str], policy: SecretPolicy) -> tuple[list[str], tuple[str, ...]]:
    """Screen texts that belong together: a reply may repeat the password that a message stated."""
    screened, kinds, _ = screen_turn(texts, policy, ())
    return screened, kinds


def screen_turn(
    texts: Sequence[str], policy: SecretPolicy, marks: Sequence[str]
) -> tuple[list[str], tuple[str, ...], list[str]]:
    """Like `screen_all`, but also mask the secrets of earlier turns, which `marks` stand for.

    The third result is the marks to pass next time. Malformed marks are dropped.
    """
    earlier = [mark for mark in map(Mark.parse, marks) if mark][-_MAX_MARKS:]
    if policy == "off":
        return list(texts), (), [str(mark) for mark in earlier]
    repeated = {
        secret: mark.kind for mark in earlier for text in texts if (secret := mark.secret_in(text))
    }
    masked, kinds, known = _mask_all(list(texts), repeated)
    fresh = [
        Mark.of(secret, kind)
        for secret, kind in known.items()
        if secret not in repeated and len(secret) <= LONGEST_MARKED
    ]
    latest = [str(mark) for mark in [*earlier, *fresh][-_MAX_MARKS:]]
    return masked if policy == "redact" else list(texts), kinds, latest


def _mask_all(
    texts: list[str], known: dict[str, str]
) -> tuple[list[str], tuple[str, ...], dict[str, str]]:
    """Return the masked texts, the kinds, and every traceable secret with its kind."""
    kinds: list[str] = []
    # A mask changes what stands beside its neighbours, so look again until nothing is left.
    for _ in range(_MAX_PASSES):
        found = [(text, list(_find(text))) for text in texts]
        if not known and not any(places for _, places in found):
            break
        stated = ((text[start:end], kind) for text, places in found for start, end, kind in places)
        traceable = ((secret, kind) for secret, kind in stated if _can_be_traced(secret))
        for secret, kind in islice(traceable, _MAX_ECHOES):
            known = {**known, secret: known.get(secret, kind)}
        masked = [_mask(text, [*places, *_echoes(text, known)]) for text, places in found]
        if not any(one.kinds for one in masked):
            break
        texts = [one.text for one in masked]
        kinds += [kind for one in masked for kind in one.kinds]
    return texts, tuple(dict.fromkeys(kinds)), known


def _without_masks(text: str) -> str:
    """Blank out earlier masks, whose own words would introduce secrets. Offsets are kept."""
    if MASK_PREFIX in text:
        for mask in (f"{MASK_PREFIX}{kind}]" for kind in KINDS):
            text = text.replace(mask, _BLANK * len(mask))
    return text


def _find(text: str) -> Iterator[Place]:
    text = _without_masks(text)
    lowered = text.replace("İ", "i").lower()  # The one letter that grows when it is lowered.
    for rule in rules_for(lowered):
        for place in rule.places(text, lowered):
            if text[place.start : place.end].strip(_BLANK):
                yield place


def _echoes(text: str, known: dict[str, str]) -> Iterator[Place]:
    """Where a known secret comes again, without the words that gave it away."""
    text = _without_masks(text)
    for secret, kind in known.items():
        # Found without a pattern of its own, which would keep the secret in the regex cache.
        start = text.find(secret)
        while start >= 0:
            end = start + len(secret)
            if not re.search(r"\w", text[start - 1 : start] + text[end : end + 1], re.ASCII):
                yield Place(start, end, kind)
            start = text.find(secret, end)


def _can_be_traced(secret: str) -> bool:
    """A short word may well mean something else in the next sentence."""
    return len(secret) >= (8 if secret.isascii() and secret.isalpha() else 4)


def _mask(text: str, found: list[Place]) -> Masked:
    pieces: list[str] = []
    kinds: dict[str, None] = {}
    position = 0
    for start, end, kind in sorted(found, key=lambda place: place.start):
        if start >= position:
            pieces += [text[position:start], f"{MASK_PREFIX}{kind}]"]
            kinds[kind] = None
        position = max(position, end)
    return Masked("".join([*pieces, text[position:]]), tuple(kinds))
