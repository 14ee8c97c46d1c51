"""Settings of recall."""

from pydantic import BaseModel, Field


class RecallSettings(BaseModel, frozen=True, defer_build=True):
    auto_recall: bool = Field(
        default=True, description="Bring related memories into each turn without being asked."
    )
    embedding_model: str = Field(
        default="",
        max_length=2000,
        description="Adds search by meaning. A Hugging Face name or a folder with an ONNX model, "
        "such as `sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2`, or `litellm:` and "
        "a litellm embedding model. Unset means keyword search only.",
    )
    embedding_api_base: str = Field(
        default="",
        max_length=2000,
        description="The endpoint of a litellm embedding model, for a local server or a proxy.",
    )
