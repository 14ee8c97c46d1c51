"""Describes the routes as OpenAPI: requests from their declarations, and answers from `ANSWERS`."""

import inspect

from pydantic import TypeAdapter
from pydantic.alias_generators import to_pascal
from pydantic.json_schema import GenerateJsonSchema

from lan_memory.edges.web.routes import ENDPOINTS
from lan_memory.network import PREFIX
from lan_memory.resources import version
from tests.docs.answers import ANSWERS, FILES
from tests.docs.shapes import Error, shape

JSON = "application/json"
# The others are between Lan and its own adapter and hooks, and may change with any release.
PUBLIC = [endpoint for endpoint in ENDPOINTS if not endpoint.path.startswith("/host/")]


class Schemas(GenerateJsonSchema):
    def field_title_should_be_set(self, schema):
        return False

    def field_is_required(self, field, total):
        """A model's answer has each field, even one with a default."""
        is_answer = self.mode == "serialization" and field["type"] == "model-field"
        return is_answer or super().field_is_required(field, total)


def describe_api():
    types = {("error", "serialization"): Error}
    for endpoint in PUBLIC:
        if body := endpoint.needs.get("body"):
            types[endpoint, "validation"] = body
        if answer := _answer(endpoint):
            types[endpoint, "serialization"] = answer
    schemas, definitions = TypeAdapter.json_schemas(
        [(*key, TypeAdapter(kind)) for key, kind in types.items()],
        ref_template="#/components/schemas/{model}",
        schema_generator=Schemas,
    )
    paths = {}
    for endpoint in PUBLIC:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint, schemas)
    error = {JSON: {"schema": schemas["error", "serialization"]}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "lan-memory", "version": version()},
        "servers": [{"url": PREFIX}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": definitions["$defs"],
            "responses": {"Error": {"description": "Why not, and what to do.", "content": error}},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _answer(endpoint):
    route = f"{endpoint.method} {endpoint.path}"
    assert route in ANSWERS | FILES, f"Say what {route} answers, in tests/docs/answers.py."
    answer, name = ANSWERS.get(route), to_pascal(f"{endpoint.handler.__name__}_answer")
    return shape(name, answer) if isinstance(answer, dict) else answer


def _operation(endpoint, schemas):
    query = {}
    if "query" in endpoint.needs:
        query = endpoint.needs["query"].model_json_schema(schema_generator=Schemas)
    content = {media_type: {} for media_type in FILES.get(f"{endpoint.method} {endpoint.path}", [])}
    if answer := schemas.get((endpoint, "serialization")):
        content = {JSON: {"schema": answer}} | content
    operation = {
        "operationId": f"{endpoint.method.lower()}{endpoint.path.replace('/', '_')}",
        "description": " ".join(inspect.getdoc(endpoint.handler).split()),
        "parameters": [
            {"name": name, "in": "query", "required": name in query.get("required", [])}
            | {"schema": schema}
            for name, schema in query.get("properties", {}).items()
        ],
        "responses": {
            "200": {"description": f"The answer, as {' or '.join(content)}.", "content": content},
            "default": {"$ref": "#/components/responses/Error"},
        },
    }
    if body := schemas.get((endpoint, "validation")):
        operation["requestBody"] = {"content": {JSON: {"schema": body}}}
    elif "upload" in endpoint.needs:
        operation["requestBody"] = {"content": {"application/octet-stream": {}}}
    return operation
