"""Describes the routes as OpenAPI, from their declarations."""

import inspect
from collections.abc import Iterable

from pydantic.json_schema import models_json_schema

from lan_memory.edges.web.endpoint import Endpoint, Json
from lan_memory.network import PREFIX
from lan_memory.resources import version

_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


def describe_api(endpoints: Iterable[Endpoint]) -> Json:
    """The `/host/` routes are left out: they are between Lan and its own DSH adapter."""
    public = [endpoint for endpoint in endpoints if not endpoint.path.startswith("/host/")]
    bodies = dict.fromkeys(each.needs["body"] for each in public if "body" in each.needs)
    references, definitions = models_json_schema(
        [(body, "validation") for body in bodies], ref_template="#/components/schemas/{model}"
    )
    paths: dict[str, Json] = {}
    for endpoint in public:
        operation = _operation(endpoint)
        if body := endpoint.needs.get("body"):
            schema = references[body, "validation"]
            operation["requestBody"] = {"content": {"application/json": {"schema": schema}}}
        elif "upload" in endpoint.needs:
            operation["requestBody"] = {"content": {"application/octet-stream": {}}}
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "lan-memory", "version": version()},
        "servers": [{"url": PREFIX}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": definitions["$defs"] | {"Error": _ERROR},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(endpoint: Endpoint) -> Json:
    query = endpoint.needs["query"].model_json_schema() if "query" in endpoint.needs else {}
    error = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    return {
        "operationId": f"{endpoint.method.lower()}{endpoint.path.replace('/', '_')}",
        "description": " ".join((inspect.getdoc(endpoint.handler) or "").split()),
        "parameters": [
            {"name": name, "in": "query", "required": name in query.get("required", [])}
            | {"schema": schema}
            for name, schema in query.get("properties", {}).items()
        ],
        "responses": {
            "200": {"description": "Done."},
            "default": {"description": "Why not, and what to do.", "content": error},
        },
    }
