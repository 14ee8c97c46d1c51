"""The `server` fixture checks every answer against the OpenAPI file. That check can fail."""

import pytest
from starlette.responses import PlainTextResponse

from lan_memory import Caller
from lan_memory.edges.web import endpoint
from lan_memory.edges.web.endpoint import json_response
from tests.docs.answers import ANSWERS, FILES
from tests.docs.openapi import PUBLIC
from tests.support.entries import remember


@pytest.mark.parametrize(
    ("response", "complaint"),
    [
        (json_response({"items": [{"tag": "tea"}]}), '"count" is a required property'),
        (json_response({"items": [{"tag": "tea", "count": "1"}]}), 'not of type "integer"'),
        (json_response({"items": [], "more": True}), "'more' was unexpected"),
        (json_response({}, 404), '"error" is a required property'),
        (PlainTextResponse("tea"), "200 as text/plain"),
    ],
)
def test_an_answer_that_differs_is_noticed(api, mismatches, monkeypatch, response, complaint):
    monkeypatch.setattr(endpoint, "json_response", lambda _: response)
    api.get("/memory/tags")
    assert complaint in mismatches.pop()


def test_answers_are_described_for_the_routes_that_there_are():
    assert {*ANSWERS, *FILES} == {f"{each.method} {each.path}" for each in PUBLIC}


def test_an_earlier_wording_is_described_where_it_is_found_and_where_it_would_return(api, lan):
    entry, chat = remember(lan, "Lives in Porto"), Caller("dsh", "a")
    lan.begin_turn(chat, "I moved to Graz")
    lan.call("lan_update", {"id": entry, "content": "Lives in Graz"}, chat)
    lan.end_turn(chat, 1, "I moved to Graz", ["Noted."])
    [hit] = api.get("/recall?q=Porto").json()["items"]
    assert [old["content"] for old in hit["earlier"]] == ["Lives in Porto"]
    preview = api.delete("/chats?session=a&memories=true&preview=true").json()
    assert preview["fallBack"][0]["becomes"] == ["Lives in Porto"]
