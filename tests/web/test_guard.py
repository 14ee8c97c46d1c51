import pytest
from starlette.datastructures import Headers

from lan_memory.edges.web.guard import allowed_name, refusal
from lan_memory.edges.web.server import Server, stored_token
from lan_memory.errors import InvalidInputError
from tests.support.entries import contents


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Bearer 错".encode()}, 401),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "example.org"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_a_refused_request_changes_nothing(api, lan, headers, status):
    response = api.post("/memory", json={"content": "x"}, headers=headers)
    assert (response.status_code, list(response.json())) == (status, ["error"])
    assert contents(lan) == []


def test_the_page_needs_no_token_and_may_call_its_own_server(api, server):
    page = api.get(f"{server.url}/", headers={"Authorization": ""})
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert api.get("/status", headers={"Origin": server.url}).status_code == 200
    assert api.get(f"{server.url}/ui/%2e%2e/pyproject.toml").status_code == 404


@pytest.mark.parametrize(
    ("host", "peer", "named", "is_served"),
    [
        ("localhost:1", "127.0.0.1", [], True),
        ("[::1]:1", "::ffff:127.0.0.1", [], True),
        ("localhost:1", "192.0.2.7", [], False),
        ("LAN.example.org", "192.0.2.7", ["lan.example.org"], True),
        ("other.example.org", "192.0.2.7", ["lan.example.org"], False),
        ("[", "127.0.0.1", [], False),
    ],
)
def test_other_machines_need_named_hosts(host, peer, named, is_served):
    assert (refusal(Headers({"Host": host}), peer, named) is None) == is_served


def test_listening_beyond_loopback_is_refused_without_named_hosts(lan):
    with pytest.raises(InvalidInputError, match="config allowed_hosts"):
        Server(lan, "t" * 40, "0.0.0.0")


def test_a_port_in_use_says_what_to_do(lan, server):
    with pytest.raises(InvalidInputError, match="--port"):
        Server(lan, "token", port=server.port)


def test_the_generated_token_lasts(lan):
    assert stored_token(lan) == stored_token(lan) != ""


@pytest.mark.parametrize(
    ("setting", "name"),
    [("Nas.example:80", "nas.example"), ("https://nas.example/", "nas.example"), ("fd00::1",) * 2],
)
def test_an_allowed_host_is_read_however_it_is_written(setting, name):
    assert allowed_name(setting) == name
