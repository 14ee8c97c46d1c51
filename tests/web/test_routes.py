from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.entries import contents, remember, rows_on_disk

JSON = {"Content-Type": "application/json"}


def test_the_old_plugins_reads(legacy_dir, api):
    status = api.get("/status").json()
    assert (status["dataDir"], status["pinned"], status["memory"]) == (str(legacy_dir), 6, 30)
    assert status["dream"]["stats"]["tookMs"] == 22200
    assert status["lastMood"].startswith("Vibe: closing time")
    assert api.get("/memory").json()["items"] == rows_on_disk(legacy_dir / "memory.jsonl")
    third = api.get("/memory?layer=pinned").json()["items"][2]
    assert (third["id"], third["tag"], third["fits"]) == ("p2", "units", True)


@pytest.mark.parametrize("form", ["id", "key", "position"])
def test_a_pin_is_deleted_by_what_get_returned(legacy_dir, api, lan, form):
    second = api.get("/memory?layer=pinned").json()["items"][1] | {"position": 1}
    assert (
        api.delete("/memory", params={"layer": "pinned", "id": second[form]}).json()["removed"] == 1
    )
    assert second["content"] not in contents(lan, "pinned")


def test_two_pins_without_a_tag_both_stay(api, data_dir):
    for content in ("one", "two"):
        api.post("/memory?layer=pinned", json={"content": content})
    assert (data_dir / "pinned.md").read_text("utf-8") == "[用户] one\n[用户] two\n"


def test_a_character_split_across_chunks_arrives_whole(api, lan):
    body = '{"content": "上海"}'.encode()
    added = api.post("/memory", content=iter([body[:14], body[14:]]), headers=JSON).json()
    assert (added["item"]["content"], added["item"]["source"]) == ("上海", "user")


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/memory?layer=nope", b"", 400),
        ("POST", "/memory?layer=nope", b'{"content": "x"}', 405),
        ("DELETE", "/memory?layer=nope&id=1", b"", 405),
        ("PUT", "/memory", b"{}", 405),
        ("GET", "/nope", b"", 404),
        ("POST", "/memory", b'{"content": " "}', 400),
        ("POST", "/memory?layer=experience", b'{"content": "x"}', 400),
        ("POST", "/memory", b"{", 400),
        ("POST", "/memory", b"null", 400),
        ("POST", "/memory", b'{"content": "\xff"}', 400),
        ("PATCH", "/memory?id=nope", b'{"content": "x"}', 404),
        ("POST", "/undo", b"", 404),
        ("POST", "/backups/restore", b'{"name": "../token"}', 404),
        ("PATCH", "/settings", b'{"api_base": "http://example.org"}', 400),
        ("POST", "/tools/call", b'{"name": "nope"}', 404),
    ],
)
def test_errors_are_json(api, method, path, body, status):
    response = api.request(method, path, content=body, headers=JSON)
    assert (response.status_code, list(response.json())) == (status, ["error"])


@pytest.mark.parametrize("is_chunked", [False, True])
def test_an_oversized_body_gets_413(api, is_chunked):
    body = b" " * 3 * 2**20
    response = api.post("/memory", content=iter([body]) if is_chunked else body, headers=JSON)
    assert (response.status_code, list(response.json())) == (413, ["error"])


def test_search_filter_and_pages(legacy_dir, api):
    page = api.get("/memory", params={"tag": "宠物", "limit": 1, "order": "newest"}).json()
    assert (page["count"], page["items"][0]["content"]) == (3, "豆包的疫苗下次在 12 月打")
    assert api.get("/memory", params={"query": "MARATHON 2:05"}).json()["count"] == 1
    assert api.get("/memory", params={"query": "%"}).json()["count"] == 0
    assert api.get("/memory/tags").json()["items"][0] == {"tag": "dream", "count": 21}


def test_edit_delete_restore_undo_and_purge(api, lan):
    target = {"id": remember(lan, "one")}
    assert api.patch(
        "/memory", params=target, json={"content": "two", "expected": "one"}
    ).is_success
    stale = api.patch("/memory", params=target, json={"content": "three", "expected": "one"})
    assert stale.status_code == 409
    assert len(api.get("/memory/revisions", params=target).json()["items"]) == 2
    api.delete("/memory", params=target)
    assert api.get("/trash?query=TWO").json()["items"][0]["row"]["content"] == "two"
    operation = api.post("/trash/restore", json={"ids": [target["id"]]}).json()["operation"]
    assert contents(lan) == ["two"]
    assert api.post("/undo", json={"operation": operation}).json()["reverted"] == 1
    assert [item["undone"] for item in api.get("/changes?limit=2").json()["items"]] == [False, True]
    assert api.post("/purge", json={"trash": True}).json()["erased"] == 1
    assert api.get("/trash").json()["count"] == 0


def test_backup_and_restore(api, lan):
    remember(lan, "one")
    name = api.post("/backups").json()["backup"]["name"]
    remember(lan, "two")
    safety = api.post("/backups/restore", json={"name": name}).json()["safety"]
    assert contents(lan) == ["one"]
    assert {item["name"] for item in api.get("/backups").json()["items"]} == {name, safety}


def test_settings_are_saved_and_credentials_hidden(api):
    api.patch("/settings", json={"trash_days": 3})
    items = {item["name"]: item for item in api.get("/settings").json()["items"]}
    assert items["trash_days"]["value"] == 3
    assert "api_token" not in items


def test_tools_and_the_prompt(api):
    call = {"name": "lan_pin", "arguments": {"tag": "t", "content": "a rule"}}
    assert api.post("/tools/call", json=call).json() == {"ok": True, "reason": ""}
    assert "a rule" in api.post("/prompt").json()["prompt"]
    assert api.get("/tools").json()["items"][0]["name"] == "lan_pin"


def test_a_client_that_closes_its_connection_still_reads_the_413(api):
    url = api.base_url
    with closing(HTTPConnection(url.host, url.port, timeout=60)) as connection:
        headers = {**api.headers, **JSON, "connection": "close"}
        connection.request("POST", f"{url.path}memory", b"x" * 12 * 2**20, headers)
        assert connection.getresponse().status == 413


def test_the_status_and_the_mood_answer_any_method_as_they_did(legacy_dir, api):
    assert api.post("/status").json()["memory"] == 30
    assert api.post("/mood").json() == api.get("/mood").json()


@pytest.mark.parametrize("path", ["/memory", "/trash"])
def test_a_filter_uses_every_word_or_is_refused(api, lan, path):
    words = " ".join(f"w{number}x" for number in range(30))
    remember(lan, words)
    if path == "/trash":
        lan.changes.undo()
    assert api.get(path, params={"query": words}).json()["count"] == 1
    assert api.get(path, params={"query": f"{words} absent"}).json()["count"] == 0
    assert api.get(path, params={"query": "w" * 10_001}).status_code == 400


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/undo", {"operation": "x" * 5000}),
        ("/purge", {"ids": ["x" * 5000]}),
        ("/backups/restore", {"name": "x" * 5000}),
        ("/tools/call", {"name": "lan_update", "arguments": {"id": "x" * 5000, "content": "a"}}),
    ],
)
def test_an_id_past_its_limit_is_refused_and_not_repeated(api, path, body):
    response = api.post(path, json=body)
    assert (response.status_code, len(response.text) < 200) == (400, True)


def test_a_nan_in_a_row_does_not_spoil_the_listing(api, data_dir):
    data_dir.mkdir(exist_ok=True)
    (data_dir / "memory.jsonl").write_text('{"id": "a", "content": "tea", "tags": NaN}\n')
    assert api.get("/memory").json()["items"] == [{"id": "a", "content": "tea", "tags": None}]
