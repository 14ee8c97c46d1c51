"""Loads litellm, and reads its table of models."""

import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from lan_memory.llm.base import INTERRUPTIONS


@cache
def load_litellm() -> Any:
    """Import litellm, which takes seconds, with its own downloads and `.env` loading off."""
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    _adjust(litellm)
    return litellm


def _adjust(litellm: Any) -> None:
    import httpx
    from litellm.litellm_core_utils import core_helpers
    from litellm.llms.custom_httpx.http_handler import get_ssl_configuration

    from lan_memory.llm.transport import ProxyChoosingTransport

    litellm.suppress_debug_info = True  # Its banners go to stdout, which may be carrying JSON.
    litellm.DEFAULT_MAX_RETRIES = 0  # An embedding call reads `max_retries=0` as "the default".
    # It would report these as "stop", and offers no public way to see the provider's own reason.
    getattr(core_helpers, "_FINISH_REASON_MAP", {}).update({each: each for each in INTERRUPTIONS})
    # Providers use one hook or the other. A program that embeds Lan may have set its own.
    transport = ProxyChoosingTransport(get_ssl_configuration)
    litellm.sync_transport = getattr(litellm, "sync_transport", None) or transport
    litellm.client_session = litellm.client_session or httpx.Client(
        transport=transport, follow_redirects=True
    )


def output_limit(name: str) -> int | None:
    """Providers refuse a request for more tokens than the model can write."""
    limit: int | None = _facts(name).get("max_output_tokens")
    return limit


def least_reasoning(name: str) -> dict[str, Any]:
    """The parameters that turn a model's reasoning off, or as low as it goes."""
    facts = _facts(name)
    if not facts and name.startswith("openai/"):
        # A server of the user's own. litellm would drop the parameter for a name it does not know.
        return {"reasoning_effort": "none", "allowed_openai_params": ["reasoning_effort"]}
    if facts and not facts.get("supports_reasoning"):
        return {}
    if facts.get("supports_none_reasoning_effort") is not False:
        return {"reasoning_effort": "none"}
    lowest = "minimal" if facts.get("supports_minimal_reasoning_effort") else "low"
    return {"reasoning_effort": lowest}


def _facts(name: str) -> Mapping[str, Any]:
    known = load_litellm().model_cost
    return known.get(name) or known.get(name.partition("/")[2]) or {}
