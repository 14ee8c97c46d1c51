"""Invented cards, in each container."""

import base64
import io
import json
import zipfile
import zlib

import png
from PIL import Image

FIELDS = {
    "name": "Mira",
    "description": "{{char}} keeps the lighthouse for {{user}}. 她怕黑。",
    "personality": "dry",
    "scenario": "A storm is near.",
    "first_mes": "Wipe your boots, <USER>.",
    "mes_example": "<START>\n{{user}}: Tea?\n<BOT>: Always.\n<START>\n{{char}}: Mind the stairs.",
}


def card(version=2, **fields):
    spec = {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0"}
    return spec | {"data": FIELDS | fields}


def entry(keys, content, **fields):
    return {"keys": keys, "content": content, "enabled": True, "use_regex": True} | fields


def as_json(value):
    return json.dumps(value, ensure_ascii=False).encode()


def text_chunk(value, keyword=b"chara", kind=b"tEXt"):
    text = base64.b64encode(as_json(value))
    bodies = {
        b"tEXt": text,
        b"zTXt": b"\0" + zlib.compress(text),
        b"iTXt": b"\1\0en\0\0" + zlib.compress(text),
    }
    return kind, keyword + b"\0" + bodies[kind]


def as_png(*chunks):
    picture, file = io.BytesIO(), io.BytesIO()
    png.Writer(1, 1).write(picture, [[0]])
    *image, end = png.Reader(bytes=picture.getvalue()).chunks()
    png.write_chunks(file, [*image, *chunks, end])
    return file.getvalue()


def as_charx(content, member="card.json", assets=()):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in [(member, content), *assets]:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def image(form="PNG", colour="teal", size=(40, 60), **options):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, form, **options)
    return file.getvalue()


def pictured(value, colour="teal"):
    """A card inside a picture that can be seen."""
    *chunks, end = png.Reader(bytes=image(colour=colour)).chunks()
    file = io.BytesIO()
    png.write_chunks(file, [*chunks, text_chunk(value), end])
    return file.getvalue()


def world(*rows):
    """A world file, as SillyTavern saves one."""
    return {"entries": {str(uid): {"uid": uid} | row for uid, row in enumerate(rows)}}
