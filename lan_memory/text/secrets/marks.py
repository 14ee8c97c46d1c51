"""A mark recognises a secret when it comes again, without holding it.

Whatever recognises a secret also confirms a guess at it. A mark does not protect a PIN or a
dictionary word from someone who reads the mark and tries them all.
"""

import hashlib
import os
import re
from typing import NamedTuple, Self

from lan_memory.text.secrets.rules import KINDS

LONGEST_MARKED = 4096


class Mark(NamedTuple):
    """The hash has two salted parts: a byte that is cheap to slide along a text, and a digest."""

    kind: str
    length: int
    salt: bytes
    checksum: int
    digest: bytes

    @classmethod
    def of(cls, secret: str, kind: str) -> Self:
        salt = os.urandom(8)
        checksum = _window_checksums(secret, len(secret), salt)[0]
        return cls(kind, len(secret), salt, checksum, _digest(secret, salt))

    @classmethod
    def parse(cls, written: str) -> Self | None:
        match = re.fullmatch(
            r"([\w ]{1,20}):([1-9][0-9]{0,3}):([0-9a-f]{16}):([0-9a-f]{10})", str(written)
        )
        if not match or match[1] not in KINDS or int(match[2]) > LONGEST_MARKED:
            return None
        hashed = bytes.fromhex(match[4])
        return cls(match[1], int(match[2]), bytes.fromhex(match[3]), hashed[0], hashed[1:])

    def __str__(self) -> str:
        return f"{self.kind}:{self.length}:{self.salt.hex()}:{self.checksum:02x}{self.digest.hex()}"

    def secret_in(self, text: str) -> str | None:
        checksums = _window_checksums(text, self.length, self.salt)
        start = checksums.find(self.checksum)
        while start >= 0:
            candidate = text[start : start + self.length]
            if _digest(candidate, self.salt) == self.digest:
                return candidate
            start = checksums.find(self.checksum, start + 1)
        return None


def _digest(secret: str, salt: bytes) -> bytes:
    encoded = secret.encode("utf-8", "surrogatepass")
    return hashlib.blake2s(encoded, digest_size=4, salt=salt).digest()


def _window_checksums(text: str, length: int, salt: bytes) -> bytes:
    """For each start, the XOR of the next `length` characters, each mapped to a salted byte.

    One big integer does all windows at once, so only one window in 256 needs a digest.
    """
    if len(text) < length:
        return b""
    low_bytes = text.encode("utf-32-le", "surrogatepass")[::4]
    salted = low_bytes.translate(hashlib.shake_128(salt).digest(256))
    to_the_end = int.from_bytes(salted, "little")
    for doubling in range(len(text).bit_length()):
        to_the_end ^= to_the_end >> (8 << doubling)
    windows = to_the_end ^ (to_the_end >> 8 * length)
    return windows.to_bytes(len(text), "little")[: len(text) - length + 1]
