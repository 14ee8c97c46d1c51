"""The `server` fixture checks every answer against the OpenAPI file. That check can fail."""

import pytest
from starlette.responses import PlainTextResponse

from lan_memory.edges.web import endpoint
from lan_memory.edges.web.endpoint import json_response
from tests.docs.answers import ANSWERS, FILES
from tests.docs.openapi import PUBLIC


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
