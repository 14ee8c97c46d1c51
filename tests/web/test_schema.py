"""Sends generated requests to every documented route of a real server."""

import json

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from lan_memory.network import PREFIX
from tests.conftest import TOKEN
from tests.support.conformance import OPENAPI_FILE

API = json.loads(OPENAPI_FILE.read_text("utf-8"))
SCHEMA = schemathesis.openapi.from_dict(API)
EXAMPLES = settings().max_examples // 20


@pytest.mark.parametrize("path", API["paths"])
def test_no_request_gets_a_500(legacy_dir, server, path):
    cases = [
        SCHEMA[path][method].as_strategy(generation_mode=mode)
        for method in API["paths"][path]
        for mode in GenerationMode
    ]

    @settings(
        max_examples=EXAMPLES * len(API["paths"][path]),
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(cases))
    def send(case):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        response = case.call(base_url=server.url + PREFIX, headers=headers, timeout=60)
        assert response.status_code < 500, response.text

    send()
