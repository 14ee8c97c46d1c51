"""A card's picture: coming in, being served, and going out again."""

import base64
import io
import random
from datetime import timedelta

import png
import pytest
from PIL import Image

from lan_memory.caller import Caller
from lan_memory.persona.cards import read_card
from lan_memory.persona.cautions import cautions
from lan_memory.persona.pictures import MAX_PICTURE_BYTES
from tests.persona.cards import as_charx, as_json, card, image, pictured

ME = Caller()
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><circle r="9"/></svg>'


def with_icon(data, uri="embeded://assets/a"):
    value = card(3, assets=[{"type": "icon", "name": "main", "uri": uri}])
    return as_charx(as_json(value), assets=[("assets/a", data)])


def imported(lan, data):
    return lan.persona_editor.import_card(read_card(data), ME)


def picture_of(lan, persona="mira"):
    return lan.personas.library.pictures.read(lan.personas.get(persona).picture)


CARRIERS = {
    "PNG": lambda: pictured(card()),
    "CHARX, WebP": lambda: with_icon(image("WEBP")),
    "CHARX, GIF": lambda: with_icon(image("GIF")),
    "JPEG and CHARX": lambda: image("JPEG", comment="a note") + as_charx(as_json(card())),
    "data URI": lambda: with_icon(
        b"", f"data:image/png;base64,{base64.b64encode(image()).decode()}"
    ),
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_only_the_pixels_are_kept(carrier):
    read = read_card(CARRIERS[carrier]())

    drawn = Image.open(io.BytesIO(read.picture))
    assert drawn.size == (40, 60)
    assert drawn.getpixel((9, 9)) == pytest.approx((0, 128, 128), abs=4)
    kinds = {kind for kind, _ in png.Reader(bytes=read.picture).chunks()}
    assert (kinds, cautions(read)) == ({b"IHDR", b"IDAT", b"IEND"}, [])


def test_what_is_no_sound_raster_image_is_left_out_and_named():
    vast = io.BytesIO()
    Image.new("1", (7000, 7000)).save(vast, "PNG")
    for data in (SVG, image()[:60], image("TIFF"), vast.getvalue()):
        read = read_card(with_icon(data))
        assert (read.picture, dict(cautions(read))) == (b"", {"picture": ""})
    elsewhere = read_card(with_icon(b"", "https://example.com/a.png"))
    assert (elsewhere.picture, cautions(elsewhere)) == (b"", [("ignored", "assets")])


def test_a_large_picture_is_scaled_to_within_the_limit():
    noise, file = random.Random(1).randbytes(1400 * 1400 * 4), io.BytesIO()
    Image.frombytes("RGBA", (1400, 1400), noise).save(file, "PNG", compress_level=0)

    picture = read_card(with_icon(file.getvalue())).picture

    assert Image.open(io.BytesIO(picture)).size == (1280, 1280)
    assert len(picture) <= MAX_PICTURE_BYTES


def test_it_is_served_only_as_the_png_that_lan_drew(api, lan):
    mira = imported(lan, pictured(card()))

    answer = api.get("/persona/picture", params={"id": "mira"})

    assert (answer.content, answer.headers["Content-Type"]) == (picture_of(lan), "image/png")
    assert answer.headers["X-Content-Type-Options"] == "nosniff"
    assert api.get("/persona/picture").status_code == 404
    (lan.data_dir / "personas/pictures" / mira.picture).write_bytes(SVG)
    assert api.get("/persona/picture", params={"id": "mira"}).status_code == 404
    (lan.data_dir / "other.png").write_bytes(image())
    (lan.data_dir / "personas/mira.json").write_text('{"picture": "../../other.png"}')
    assert api.get("/persona/picture", params={"id": "mira"}).status_code == 404


def test_it_follows_its_persona_and_stays_out_of_the_record(lan):
    imported(lan, pictured(card()))
    picture, editor = picture_of(lan), lan.persona_editor
    editor.edit(ME, "mira", soul="mine")
    editor.reset(ME, "mira")
    lan.changes.undo(editor.delete(ME, editor.copy(ME, "mira", "Nora").id))
    editor.delete(ME, "mira")
    lan.persona_trash.restore(ME, "mira")

    assert picture_of(lan) == picture_of(lan, "nora") == picture != b""
    record = (lan.data_dir / "history.jsonl").read_bytes()
    assert b"IHDR" not in record and base64.b64encode(picture)[:20] not in record


def test_it_is_deleted_once_the_trash_has_let_its_persona_go(lan):
    imported(lan, pictured(card()))
    imported(lan, pictured(card(name="Nora"), "red"))
    lan.persona_editor.delete(ME, "nora")
    pictures, now = lan.personas.library.pictures, lan.store.clock()

    lan.persona_trash.drop_pictures(now - timedelta(days=1))
    assert len(pictures.names()) == 2
    lan.persona_trash.drop_pictures(now + timedelta(days=1))
    assert pictures.names() == {lan.personas.get("mira").picture}


def test_a_backup_brings_it_back(lan, cli):
    mira = imported(lan, pictured(card()))
    picture, backup = picture_of(lan), lan.backups.create("manual")
    lan.persona_editor.delete(ME, "mira")
    lan.personas.library.pictures.remove([mira.picture])

    cli("restore", backup.name, "--yes")

    assert picture_of(lan) == picture
    assert lan.status()["faults"] == []


def test_a_card_that_came_without_it_gains_it_and_an_export_carries_both(lan, cli, tmp_path):
    imported(lan, as_json(card()))
    (tmp_path / "in.png").write_bytes(pictured(card()))

    cli("import", "in.png", "--yes")
    cli("persona", "export", "mira", "-o", "out.PNG")

    data = (tmp_path / "out.PNG").read_bytes()
    out = read_card(data)
    assert (out.picture, out.data) == (picture_of(lan), lan.personas.get("mira").card.data)
    assert out.picture and b"tEXtchara\0" in data and b"tEXtccv3\0" in data
    assert lan.personas.library.ids() == ["lan", "plain", "mira"]


def test_a_persona_with_no_picture_exports_a_png_too(api, lan):
    answer = api.get("/persona/export", params={"format": "png"})

    assert read_card(answer.content).text("description") == lan.personas.get().soul
