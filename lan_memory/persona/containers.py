"""Gets a card's JSON out of the file that carries it: plain JSON, PNG or CHARX."""

import base64
import io
import json
import math
import zipfile
import zlib
from itertools import islice
from typing import Any

from lan_memory.errors import InvalidInputError
from lan_memory.text.encoding import well_formed

MAX_CARD_BYTES = 20 * 1024 * 1024
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
CHARX_MEMBER = "card.json"
EXPECTED = "Expected a character card (V1, V2 or V3) as JSON, PNG or CHARX, or a lorebook as JSON."

_MAX_PNG_CHUNKS = 100_000
_MAX_DEPTH = 50
_MAX_VALUES = 1_000_000


def unpack(data: bytes) -> Any:
    _check_size(len(data))
    if data.startswith(PNG_SIGNATURE):
        data = _from_png(data)
    elif data.startswith(b"PK"):
        data = _from_charx(data)
    elif data.startswith((b"RIFF", b"\xff\xd8")):
        raise InvalidInputError("WebP and JPEG images carry no card. Download it as PNG or JSON.")
    return parse_json(data)


def parse_json(data: bytes) -> Any:
    """The value, with nothing in it that cannot be written back as JSON."""
    if sum(map(data.count, b",[{")) > _MAX_VALUES:
        raise InvalidInputError(f"The card has over {_MAX_VALUES:,} values. Shorten its lorebook.")
    try:
        return _plain(json.loads(data, strict=False), _MAX_DEPTH)
    except UnicodeError as error:
        raise InvalidInputError(f"The file is not UTF-8 text. Save it so. {EXPECTED}") from error
    except RecursionError as error:
        raise InvalidInputError(f"The card is nested over {_MAX_DEPTH} levels deep.") from error
    except ValueError as error:
        raise InvalidInputError(f"The card is not valid JSON ({error}). {EXPECTED}") from error


def _check_size(size: int) -> None:
    if size > MAX_CARD_BYTES:
        raise InvalidInputError(
            f"A card may be {MAX_CARD_BYTES >> 20} MB at most, packed or unpacked. Export it as "
            f"JSON without its images, or unzip a CHARX and import its {CHARX_MEMBER}."
        )


def _from_png(data: bytes) -> bytes:
    import png

    found: dict[bytes, tuple[bytes, bytes]] = {}
    try:
        for kind, content in islice(png.Reader(bytes=data).chunks(), _MAX_PNG_CHUNKS):
            if kind in (b"tEXt", b"zTXt", b"iTXt"):
                keyword, _, rest = content.partition(b"\0")
                found[keyword.lower()] = kind, rest
        chunk = found.get(b"ccv3") or found.get(b"chara")
        # Extra padding is ignored, and some writers leave theirs out.
        card = chunk and base64.b64decode(_chunk_text(*chunk) + b"==")
    except InvalidInputError:
        raise
    except (png.Error, zlib.error, ValueError) as error:
        raise InvalidInputError(f"The PNG is damaged ({error}). Download it again.") from error
    if not card:
        raise InvalidInputError(
            "This PNG holds no character card. Chat apps and image editors strip the card from "
            "the picture, so download the original file."
        )
    return card


def _chunk_text(kind: bytes, rest: bytes) -> bytes:
    if kind == b"zTXt":
        return _inflate(rest[1:])
    if kind == b"iTXt":
        text = rest[2:].split(b"\0", 2)[-1]  # After the language and the translated keyword.
        return _inflate(text) if rest.startswith(b"\1") else text
    return rest


def _inflate(packed: bytes) -> bytes:
    text = zlib.decompressobj().decompress(packed, MAX_CARD_BYTES + 1)
    _check_size(len(text))
    return text


def _from_charx(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            member = archive.getinfo(CHARX_MEMBER)
            # Only for these methods does zipfile bound what one read may unpack.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotImplementedError("unusual compression")
            with archive.open(member) as file:
                card = file.read(MAX_CARD_BYTES + 1)
    except KeyError as error:
        raise InvalidInputError(f"The zip has no {CHARX_MEMBER} at its root. {EXPECTED}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InvalidInputError(
            f"The CHARX cannot be read ({error}). Download it again, or import its {CHARX_MEMBER}."
        ) from error
    _check_size(len(card))
    return card


def _plain(value: Any, depth: int) -> Any:
    if depth < 0:
        raise RecursionError
    if isinstance(value, dict):
        return {well_formed(key): _plain(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, depth - 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return well_formed(value) if isinstance(value, str) else value
