"""Checks what a server sends against the published OpenAPI file."""

import json
from functools import cache
from pathlib import Path

import jsonschema_rs

from lan_memory.network import PREFIX

OPENAPI_FILE = Path(__file__).parents[2] / "docs" / "reference" / "openapi.json"
REMEDY = "Mend the route or tests/docs/answers.py, and run: uv run python -m tests.docs.references"


def _closed(schema):
    """Programs must allow for new fields. Here, one that the file does not name is a fault."""
    is_object = schema.get("type") == "object" and "properties" in schema
    return {"additionalProperties": False} | schema if is_object else schema


@cache
def _api():
    return json.loads(OPENAPI_FILE.read_text("utf-8"), object_hook=_closed)


@cache
def _validators(method, path, is_success):
    """By media type, with None for one that is not JSON."""
    components = _api()["components"]
    response = components["responses"]["Error"]
    if is_success:
        response = _api()["paths"][path][method.lower()]["responses"]["200"]
    return {
        media_type: jsonschema_rs.Draft202012Validator(
            content["schema"] | {"components": components}
        )
        if content
        else None
        for media_type, content in response["content"].items()
    }


def mismatches(method, path, status, media_type, body):
    if status == 200 and method.lower() not in _api()["paths"].get(path, {}):
        return []  # Not a documented route.
    validators = _validators(method, path, status == 200)
    if media_type not in validators:
        return [f"{method} {path}: {status} as {media_type}"]
    if not validators[media_type]:
        return []
    # A lone surrogate is good JSON, but the validator cannot read one.
    answer = json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
    return [
        f"{method} {path} at {error.instance_path}: {error.message}"
        for error in validators[media_type].iter_errors(json.loads(answer))
    ]


def checked(app, found):
    """The same ASGI application, which adds each of its answers' mismatches to `found`."""

    async def checking(scope, receive, send):
        start, chunks = {}, []

        async def hear(message):
            if message["type"] == "http.response.start":
                start.update(message)
            elif message.get("more_body"):
                chunks.append(message["body"])
            else:
                media_type = dict(start["headers"]).get(b"content-type", b"").decode().split(";")[0]
                body = b"".join([*chunks, message.get("body", b"")])
                route = scope["method"], scope["path"].removeprefix(PREFIX)
                found.extend(mismatches(*route, start["status"], media_type, body))
            await send(message)

        await app(scope, receive, hear if scope.get("path", "").startswith(PREFIX) else send)

    return checking
