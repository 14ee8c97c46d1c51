"""Ids and hashes."""

import hashlib
import secrets
import string
import time

MAX_ID_CHARACTERS = 1000
SHORT_ID_CHARACTERS = 6
_BASE_36 = string.digits + string.ascii_lowercase


def short_hash(text: str, length: int = 16) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:length]


def short_id(entry_id: str) -> str:
    """How a prompt names an entry. The end of an id is its random part."""
    return entry_id[-SHORT_ID_CHARACTERS:]


def fingerprint(content: str) -> str:
    """Equal for texts that differ only in case or spacing."""
    return short_hash(" ".join(content.casefold().split()))


def new_id() -> str:
    """Epoch milliseconds in base 36, a hyphen and six random characters."""
    milliseconds, digits = time.time_ns() // 1_000_000, ""
    while milliseconds:
        milliseconds, digit = divmod(milliseconds, 36)
        digits = _BASE_36[digit] + digits
    return f"{digits}-{''.join(secrets.choice(_BASE_36) for _ in range(6))}"
