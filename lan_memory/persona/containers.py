"""The files that carry a card and its picture: plain JSON, PNG or CHARX."""

import base64
import io
import json
import math
import zipfile
import zlib
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from lan_memory.errors import InvalidInputError
from lan_memory.persona.pictures import PNG_SIGNATURE
from lan_memory.store.entry import Row
from lan_memory.text.encoding import dump_json, well_formed

MAX_CARD_BYTES = 20 * 1024 * 1024
JPEG_SIGNATURE = b"\xff\xd8\xff"
CHARX_MEMBER = "card.json"
EXPECTED = "Expected a character card (V1, V2 or V3) as JSON, PNG or CHARX, or a lorebook as JSON."

_MAX_PNG_CHUNKS = 100_000
_MAX_DEPTH = 50
_MAX_VALUES = 1_000_000
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_IN_ARCHIVE = ("embeded://", "embedded://", "__asset:")  # The first is the spec's spelling.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class Unpacked(NamedTuple):
    """`image` is unchecked, and `None` if the file has none."""

    value: Any
    image: bytes | None = None
    has_more_assets: bool = False


def unpack(data: bytes) -> Unpacked:
    _check_size(len(data))
    image, archive = None, b""
    if data.startswith(PNG_SIGNATURE):
        text, image = _from_png(data)
    elif data.startswith(b"PK"):
        text, archive = _from_charx(data), data
    elif data.startswith(JPEG_SIGNATURE) and b"PK\5\6" in data[-70_000:]:
        text, archive, image = _from_charx(data), data, data  # RisuAI appends it to the picture.
    elif data.startswith((b"RIFF", JPEG_SIGNATURE)):
        raise InvalidInputError("This image carries no card. Download it as PNG or JSON.")
    else:
        text = data
    value = parse_json(text)
    assets = _assets(value)
    icons = [asset for asset in assets if asset.get("type") == "icon"]
    main = [icon for icon in icons if icon.get("name") == "main"] or icons
    icon = _asset(str(main[0].get("uri")), archive) if main else None
    return Unpacked(
        value, icon or image or icon, len(assets) > (bool(icon or image) and bool(main))
    )


def packed_in_png(card: Row, picture: bytes) -> bytes:
    """As V3 and as V2, which is all that older apps look for."""
    import png

    older = card | {"spec": "chara_card_v2", "spec_version": "2.0"}
    texts = [
        (b"tEXt", keyword + b"\0" + base64.b64encode(dump_json(value).encode()))
        for keyword, value in ((b"chara", older), (b"ccv3", card))
    ]
    *image, end = png.Reader(bytes=picture).chunks()
    file = io.BytesIO()
    png.write_chunks(file, [*image, *texts, end])
    return file.getvalue()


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


def _from_png(data: bytes) -> tuple[bytes, bytes]:
    """The card, and the picture without it."""
    import png

    drawing, picture = [], io.BytesIO()
    found: dict[bytes, tuple[bytes, bytes]] = {}
    try:
        for kind, content in islice(png.Reader(bytes=data).chunks(), _MAX_PNG_CHUNKS):
            if kind in _TEXT_CHUNKS:
                keyword, _, rest = content.partition(b"\0")
                found[keyword.lower()] = kind, rest
            else:
                drawing.append((kind, content))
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
    png.write_chunks(picture, drawing)
    return card, picture.getvalue()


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
        card = _member(data, CHARX_MEMBER)
    except KeyError as error:
        raise InvalidInputError(f"The zip has no {CHARX_MEMBER} at its root. {EXPECTED}") from error
    except _ZIP_ERRORS as error:
        raise InvalidInputError(
            f"The CHARX cannot be read ({error}). Download it again, or import its {CHARX_MEMBER}."
        ) from error
    _check_size(len(card))
    return card


def _member(data: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        member = archive.getinfo(name)
        # Only for these methods does zipfile bound what one read may unpack.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise NotImplementedError("unusual compression")
        with archive.open(member) as file:
            return file.read(MAX_CARD_BYTES + 1)


def _assets(value: Any) -> list[Row]:
    """`ccdefault:` stands for the file's own picture, or for the app's."""
    fields = value.get("data") if isinstance(value, dict) else None
    assets = fields.get("assets") if isinstance(fields, dict) else None
    listed = assets if isinstance(assets, list) else []
    return [a for a in listed if isinstance(a, dict) and a.get("uri") != "ccdefault:"]


def _asset(uri: str, archive: bytes) -> bytes | None:
    """Empty if it cannot be read. `None` if it is elsewhere: nothing is ever fetched."""
    prefix = next(filter(uri.startswith, _IN_ARCHIVE), None) if archive else None
    if not prefix and not uri.startswith("data:"):
        return None
    with suppress(KeyError, *_ZIP_ERRORS):
        if prefix:
            return _member(archive, uri.removeprefix(prefix))
        return base64.b64decode(uri.partition(",")[2] + "==")
    return b""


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
