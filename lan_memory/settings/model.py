"""Which model Lan calls by itself."""

from pydantic import BaseModel, Field


class ModelSettings(BaseModel, frozen=True, defer_build=True):
    model: str = Field(
        default="",
        max_length=200,
        description="A litellm model name, such as `deepseek/deepseek-v4-flash`. Its key comes "
        "from the provider's usual variable, such as `DEEPSEEK_API_KEY`. When unset, Lan uses "
        "DSH's model while DSH is running, and otherwise none.",
    )
    api_base: str = Field(
        default="",
        max_length=2000,
        description="The model's endpoint, for a local server or a proxy, such as "
        "`http://localhost:11434/v1`.",
    )
