import json
import threading
import time

from lan_memory.caller import project_id
from tests.conftest import LEGACY_STORE
from tests.transfer.exports import chatgpt

CHATS = json.dumps([chatgpt("I live in Porto.", "Noted.")])


def upload(api, content, name="conversations.json"):
    headers = {"Content-Type": "application/octet-stream"}
    return api.post("/import/upload", params={"name": name}, content=content, headers=headers)


def settled(api, answer):
    job, deadline = answer.raise_for_status().json(), time.monotonic() + 60
    while job["state"] in ("previewing", "importing") and time.monotonic() < deadline:
        time.sleep(0.01)
        job = api.get("/import/progress", params={"id": job["id"]}).json()
    return job


def test_the_command_previews_and_needs_agreement(cli, save, snapshot):
    path = save(CHATS, "我的 chats.json")
    refused = cli("import", path, code=1)
    assert "ChatGPT export" in refused.stdout and "1 past chat" in refused.stdout
    assert "Add --yes" in refused.stderr
    assert json.loads(cli("import", path, "--dry-run", "--json").stdout)["added"]["turns"] == 1
    assert "Expected a ChatGPT" in cli("import", save("{}"), "--yes", code=1).stderr
    assert snapshot() == {}


def test_the_commands_move_everything_to_another_directory(cli, snapshot, tmp_path):
    assert "Imported 6 pins, 30 memories" in cli("import", LEGACY_STORE, "--yes").stdout
    (tmp_path / "all").write_text(cli("export").stdout, encoding="utf-8")
    cli("import", "all", "--yes", DSH_LAN_DATA_DIR=str(tmp_path / "other"))
    assert snapshot(tmp_path / "other") == snapshot()


def test_the_command_files_instructions_under_the_project_named(cli, save, lan, tmp_path):
    path = save("- Use pnpm\n", "AGENTS.md")
    assert "neither a folder" in cli("import", path, "--project", "shpo", code=1).stderr
    cli("import", path, "--project", tmp_path, "--yes")
    assert [entry.scope for entry in lan.store.entries("memory")] == [project_id(tmp_path)]


def test_export_replaces_no_file_unasked(cli, legacy_dir, tmp_path):
    cli("export", "all.md")
    assert "## Memories (30)" in (tmp_path / "all.md").read_text(encoding="utf-8")
    assert "Add --yes" in cli("export", "-o", "all.md", code=1).stderr
    assert "data directory" in cli("export", legacy_dir / "memory.jsonl", "--yes", code=1).stderr


def test_an_upload_is_previewed_applied_and_undone(lan, api, snapshot):
    preview = settled(api, upload(api, CHATS))
    assert (preview["state"], preview["report"]["added"]["inbox"]) == ("ready", 1)
    assert lan.store.count("inbox") == 0
    done = settled(api, api.post("/import/apply", json={"id": preview["id"]}))
    assert (done["state"], lan.store.count("inbox")) == ("done", 1)
    assert api.post("/import/apply", json={"id": preview["id"]}).status_code == 409
    api.post("/undo", json={"operation": done["report"]["operation"]}).raise_for_status()
    assert snapshot() == {}


def test_a_failed_cancelled_or_displaced_upload_leaves_no_file(api, snapshot):
    failed = settled(api, upload(api, b"\0\1\2", "photo.bin"))
    assert failed["state"] == "failed" and "Nothing in photo.bin" in failed["error"]
    displaced, *kept = (settled(api, upload(api, CHATS))["id"] for _ in range(5))
    assert api.get("/import/progress", params={"id": displaced}).status_code == 404
    for job_id in kept:
        api.post("/import/cancel", json={"id": job_id}).raise_for_status()
    assert snapshot() == {}


def test_a_preview_can_be_cancelled_while_it_reads(lan, api, snapshot, monkeypatch):
    go_on, preview = threading.Event(), lan.importer.preview
    monkeypatch.setattr(lan.importer, "preview", lambda *given: go_on.wait(60) and preview(*given))
    job = lan.imports.get(upload(api, CHATS).json()["id"])
    api.post("/import/cancel", json={"id": job.id}).raise_for_status()
    go_on.set()
    lan.scheduler.stop()
    assert (job.state, job.progress[1], snapshot()) == ("cancelled", 0, {})


def test_the_export_route_sends_a_file(legacy_dir, api):
    answer = api.get("/export")
    assert answer.headers["Content-Disposition"].endswith('.jsonl"')
    assert len([json.loads(line) for line in answer.content.splitlines()]) == 51
    assert "# Lan memory" in api.get("/export", params={"format": "markdown"}).text
    assert api.get("/export", params={"format": "pdf"}).status_code == 400
