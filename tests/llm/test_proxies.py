"""A proxy in the environment is used for other machines, and never for this one."""

import os
import select
import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest

from lan_memory.llm import DirectModel
from lan_memory.network import http_client, proxy_for, request_errors
from tests.support.scripted_model import Reply, ScriptedModel

ELSEWHERE = "http://model.invalid"
each_proxy = pytest.mark.parametrize(
    ("variable", "scheme"),
    [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks5"), ("all_proxy", "socks")],
)
each_client = pytest.mark.parametrize("name", ["openai/x", "deepseek/deepseek-v4-flash"])


class Relay(StreamRequestHandler):
    """An HTTP and SOCKS5 proxy that takes every address for the scripted model's."""

    def handle(self):
        self.server.connections += 1
        client = self.request
        if client.recv(1, socket.MSG_PEEK) == b"\x05":
            client.recv(256)
            client.sendall(b"\x05\x00")
            client.recv(512)
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        with socket.create_connection(("127.0.0.1", urlsplit(self.server.model.url).port)) as far:
            other = {client: far, far: client}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)


@pytest.fixture(autouse=True)
def no_other_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def proxy(variable, scheme, monkeypatch):
    with (
        ScriptedModel(fallback=lambda _: Reply("pong")) as model,
        ThreadingTCPServer(("127.0.0.1", 0), Relay) as server,
    ):
        server.model, server.connections, server.daemon_threads = model, 0, True
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{server.server_address[1]}")
        yield server
        server.shutdown()


def ping(name, url):
    return DirectModel(name, url).complete("S", "ping", max_tokens=5, timeout=60).text


@each_client
@each_proxy
def test_only_a_model_elsewhere_is_reached_through_the_proxy(proxy, name):
    assert (ping(name, proxy.model.url), proxy.connections) == ("pong", 0)
    assert (ping(name, ELSEWHERE), proxy.connections) == ("pong", 1)


@each_proxy
def test_lans_own_client_does_the_same(proxy):
    for url, connections in ((proxy.model.url, 0), (ELSEWHERE, 1)):
        with http_client(url, 60) as client:
            assert "pong" in client.post("/messages", json={"messages": []}).text
        assert proxy.connections == connections


@pytest.mark.parametrize(
    "host", ["localhost:11434", "127.0.0.2", "[::1]:80", "0.0.0.0:8000", "llm.localhost", "nas.lan"]
)
def test_this_machine_and_the_users_exceptions_have_no_proxy(host, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "proxy.invalid:7890")
    monkeypatch.setenv("NO_PROXY", ".lan")

    assert proxy_for(f"http://{host}/v1") is None
    assert proxy_for(ELSEWHERE) == "http://proxy.invalid:7890"


def test_a_proxy_of_an_unknown_kind_is_named(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "gopher://proxy.invalid")

    with pytest.raises(request_errors(), match="http, https or socks5"):
        http_client(ELSEWHERE, 1)
