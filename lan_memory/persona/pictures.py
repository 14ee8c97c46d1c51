"""Cards' pictures. Each is drawn again as a plain PNG, and filed under its checksum.

A persona's file only names its picture. So the change record, the trash and a copy carry a name
and never the bytes, and a picture stays until nothing that could come back names it.
"""

import hashlib
import io
import re
import struct
import warnings
from collections.abc import Iterable

from lan_memory.store.draft import Draft
from lan_memory.store.files import Files, explained

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
PICTURES_FOLDER = "personas/pictures"
PICTURE_NAME = re.compile(r"[0-9a-f]{32}\.png")
MAX_PICTURE_BYTES = 8 * 1024 * 1024
MAX_MEGAPIXELS = 40

_MAX_SIDE = 1280  # Even noise then stays within MAX_PICTURE_BYTES.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_BLANK_SIZE, _BLANK_COLOUR = (400, 600), "#5b7fa6"


def redrawn(data: bytes) -> bytes:
    """Only the pixels. Empty for what is no raster image, is damaged or is too large."""
    from PIL import Image, ImageOps

    file = io.BytesIO()
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as source,
        ):
            if source.width * source.height > MAX_MEGAPIXELS * 10**6:
                return b""
            mode = "RGBA" if source.has_transparency_data else "RGB"
            image = ImageOps.exif_transpose(source).convert(mode)
        image.thumbnail((_MAX_SIDE, _MAX_SIDE))
        image.info.clear()
        image.save(file, "PNG")
    except (OSError, ValueError, SyntaxError, EOFError, struct.error, Image.DecompressionBombError):
        return b""
    return file.getvalue()


def blank_picture() -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.new("RGB", _BLANK_SIZE, _BLANK_COLOUR).save(file, "PNG")
    return file.getvalue()


def picture_name(picture: bytes) -> str:
    return f"{hashlib.sha256(picture).hexdigest()[:32]}.png"


class Pictures:
    def __init__(self, files: Files) -> None:
        self._files = files

    def add(self, draft: Draft, picture: bytes) -> str:
        name = picture_name(picture)
        if not self.read(name):
            path = f"{PICTURES_FOLDER}/{name}"
            draft.stage(path, self._files.stage(path, [picture]))
        return name

    def read(self, name: str) -> bytes:
        """Empty unless the file is there, and is the one that Lan drew."""
        path = self._files.root / PICTURES_FOLDER / name
        if not PICTURE_NAME.fullmatch(name) or not 0 < self._files.size(path) <= MAX_PICTURE_BYTES:
            return b""
        with explained("read", path):
            picture = path.read_bytes()
        is_sound = picture.startswith(PNG_SIGNATURE) and picture_name(picture) == name
        return picture if is_sound else b""

    def names(self) -> set[str]:
        paths = (self._files.root / PICTURES_FOLDER).glob("*.png")
        return {path.name for path in paths if PICTURE_NAME.fullmatch(path.name)}

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            self._files.remove(f"{PICTURES_FOLDER}/{name}")
