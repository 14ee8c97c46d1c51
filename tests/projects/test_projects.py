"""What was filed under a project's other ids is found, and a moved project is attached."""

import json
import shutil

import pytest

from lan_memory import Caller, project_id
from lan_memory.caller import folder_id
from lan_memory.edges.mcp.sources import RemoteLan
from tests.conftest import TOKEN
from tests.support.lans import FakeModel, OpenLan

DEPLOY = "Deploy with make ship"


def remember(lan, project, content=DEPLOY):
    return lan.call(
        "lan_remember", {"content": content, "scope": "project"}, Caller(project=project)
    )


def recalled(lan, folder, query="deploy"):
    found = lan.call("lan_recall", {"query": query}, Caller(project=project_id(folder)))
    return [each["content"] for each in found["results"]]


def focus(lan, folder, **arguments):
    note = lan.call("lan_focus", arguments, workspace=folder)["focus"]
    return note and note["text"]


def fill(lan, project):
    """As format 1 did, which filed everything under the folder's own id."""
    caller = Caller(session="old", project=project)
    remember(lan, project)
    lan.call(
        "lan_exp_record",
        {"category": "ci", "content": "Retry the flaky upload", "scope": "project"},
        caller,
    )
    lan.call("lan_focus", {"text": "Rewrite the basket"}, caller)
    lan.end_turn(caller, 1, "I'm migrating the billing service to Postgres this week.", "Good.")


def assert_all_is_found(lan, folder):
    caller = Caller(session=f"new in {folder}", project=project_id(folder))
    told = "\n".join(lan.begin_turn(caller, "Where were we?"))
    assert [text for text in (DEPLOY, "basket", "billing service") if text not in told] == []
    assert recalled(lan, folder) == [DEPLOY]
    assert "flaky" in json.dumps(lan.call("lan_exp_list", {"category": "ci"}, caller))
    assert focus(lan, folder) == "Rewrite the basket"


@pytest.mark.parametrize("stored", ["shop/src/接口", "fix", "fix/docs"])
@pytest.mark.parametrize("asking", ["shop", "fix/docs"])
def test_what_a_folder_had_is_found_from_all_its_repository(lan, shop, git, stored, asking):
    git(shop, "worktree", "add", "--detach", shop.parent / "fix")
    (shop.parent / "fix" / "docs").mkdir()
    fill(lan, folder_id(shop.parent / stored))
    before = (lan.data_dir / "memory.jsonl").read_bytes()
    assert_all_is_found(lan, shop.parent / asking)
    assert (lan.data_dir / "memory.jsonl").read_bytes() == before


def test_a_folder_too_deep_for_the_search_is_found_once_it_is_used(lan, shop, monkeypatch):
    monkeypatch.setattr("lan_memory.repository.MOST_FOLDERS_LISTED", 1)
    remember(lan, folder_id(deep := shop / "src" / "接口"))
    assert [recalled(lan, folder) for folder in (shop, deep, shop)] == [[], [DEPLOY], [DEPLOY]]


def test_a_worktree_that_is_removed_leaves_its_memories(lan, shop, git):
    git(shop, "worktree", "add", "--detach", fix := shop.parent / "fix")
    remember(lan, folder_id(fix))
    assert recalled(lan, shop) == [DEPLOY]
    git(shop, "worktree", "remove", fix)
    remember(lan, "other-12345678", "Deploy by hand")
    with OpenLan(lan.data_dir) as later:
        assert recalled(later, shop) == recalled(later, fix) == [DEPLOY]


def test_namesakes_and_inner_repositories_stay_apart(lan, shop, repository):
    for other in (repository(shop.parent / "mall"), repository(shop / "vendor")):
        remember(lan, folder_id(other / "src"))
        assert (recalled(lan, shop), recalled(lan, other)) == ([], [DEPLOY])


def test_a_folder_that_leaves_its_repository_takes_what_it_had(lan, shop, repository):
    remember(lan, folder_id(shop / "src"))
    remember(lan, project_id(shop), "Deploy on Fridays")
    assert len(recalled(lan, shop)) == 2
    repository(shop / "src")
    assert recalled(lan, shop / "src") == [DEPLOY]
    assert recalled(lan, shop) == ["Deploy on Fridays"]


def test_an_older_entry_is_not_saved_twice_and_can_be_forgotten(lan, shop):
    first = remember(lan, folder_id(shop / "src"))
    assert remember(lan, project_id(shop))["id"] == first["id"]
    assert lan.call("lan_forget", {"keyword": "make ship"}, workspace=shop)["removed"] == 1


def test_learning_is_shown_an_older_entry_so_that_it_can_correct_it(data_dir, shop):
    with OpenLan(data_dir, chat_model=(model := FakeModel())) as lan:
        remember(lan, folder_id(shop / "src"))
        caller = Caller(session="a", project=project_id(shop))
        lan.end_turn(caller, 1, "We deploy with make release now.", "Noted.")
        lan.learn()
    assert [each["content"] for each in model.questions[0]["known"]] == [DEPLOY]


def test_each_folder_keeps_its_focus_note_until_the_project_gets_a_new_one(lan, shop):
    for folder in (shop, shop / "src"):
        lan.call("lan_focus", {"text": folder.name}, Caller(project=folder_id(folder)))
    folders = shop, shop / "src", shop / "src" / "接口"
    assert [focus(lan, folder) for folder in folders] == ["shop", "src", "shop"]
    focus(lan, shop, text="Ship it")
    assert {focus(lan, folder) for folder in folders} == {"Ship it"}
    focus(lan, shop / "src", text="")
    assert {focus(lan, folder) for folder in folders} == {None}


def test_an_app_on_another_machine_still_finds_what_its_folder_had(lan, server, shop):
    remember(lan, folder_id(shop / "src"))
    caller = Caller(project=project_id(shop / "src"))
    shutil.move(shop, shop.with_name("out of the server's sight"))
    found = RemoteLan(server.url, TOKEN).call("lan_recall", {"query": "deploy"}, caller)
    assert [each["content"] for each in found["results"]] == [DEPLOY]


def test_a_moved_project_is_attached_by_a_command_and_that_is_undone(lan, shop, cli):
    fill(lan, folder_id(shop / "src"))
    assert recalled(lan, shop) == [DEPLOY]
    moved = shop.rename(shop.with_name("store"))
    assert recalled(lan, moved) == []
    listed = cli("project").stdout
    assert f"{folder_id(shop)}  2 entries, 1 chat\n" in listed
    assert "not on this machine" in listed

    assert project_id(moved) in cli("project", "attach", shop, "--to", moved).stdout
    assert_all_is_found(lan, moved / "src")
    cli("undo")
    assert (recalled(lan, moved), focus(lan, moved)) == ([], None)
    assert "neither a folder" in cli("project", "attach", shop, "--to", "stoer", code=1).stderr


def test_a_project_that_moves_twice_and_back_keeps_everything(lan, api, home):
    places = [home / name for name in ("one", "two", "three")]
    for number, place in enumerate(places):
        remember(lan, project_id(place), f"Deploy step {number}")
    for place in places[1:]:
        body = {"project": project_id(places[0]), "workspace": str(place)}
        assert api.post("/projects/attach", json=body).json()["ok"]
    assert [len(recalled(lan, place)) for place in places] == [3, 3, 3]
    [project] = api.get("/projects").json()["items"]
    assert (project["id"], project["entries"]) == (project_id(places[2]), 3)
    assert api.get("/memory", params={"scope": project["id"]}).json()["count"] == 3

    assert api.post("/projects/detach", json={"project": project_id(places[0])}).json()["ok"]
    assert [len(recalled(lan, place)) for place in places] == [1, 2, 2]


def test_the_history_of_a_project_has_that_of_its_other_ids(lan, api):
    fill(lan, "shop-12345678")
    api.post("/projects/attach", json={"project": "shop-12345678", "to": "store-12345678"})
    ids = "store-12345678", "mall-12345678"
    assert [api.get("/history", params={"project": id_}).json()["count"] for id_ in ids] == [1, 0]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"project": "shop-12345678"}, "either `to` or `workspace`"),
        ({"project": "shop-12345678", "to": "store"}, "not a project's id"),
        ({"project": "shop-12345678", "to": "global"}, "not a project"),
        ({"project": "story:lan", "to": "shop-12345678"}, "not a project"),
        ({"project": "shop-12345678", "to": "shop-12345678"}, "one project already"),
        ({"project": "shop-00000000", "to": "store-12345678"}, "Nothing is filed"),
    ],
)
def test_a_wrong_attachment_is_refused(lan, api, body, reason):
    remember(lan, "shop-12345678")
    assert reason in api.post("/projects/attach", json=body).json()["error"]
    assert not (lan.data_dir / "projects" / "attached.json").exists()


def test_damaged_files_fail_no_turn_and_are_not_overwritten(lan, api, shop):
    remember(lan, folder_id(shop / "src"))
    (folder := lan.data_dir / "projects").mkdir()
    for name in ("attached.json", "found.json"):
        (folder / name).write_text("{torn")
    assert DEPLOY in lan.prompt("Hello", session="a", workspace=shop)
    assert "attached.json is not used" in " ".join(lan.status()["faults"])
    body = {"project": project_id(shop), "to": "store-12345678"}
    assert api.post("/projects/attach", json=body).status_code == 409
    assert (folder / "attached.json").read_text() == "{torn"
