"""Turns texts into vectors, with a local ONNX model or through litellm."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from lan_memory.errors import ModelError
from lan_memory.llm.library import load_litellm
from lan_memory.recall.pooling import POOLING_FILE, pooled, pooling_modes
from lan_memory.text.secrets import mask_secrets

Matrix = NDArray[np.float32]

_ENDPOINT_PREFIX = "litellm:"
_ENDPOINT_SECONDS = 60
_MOST_CHARACTERS = 2_000
_MOST_TOKENS = 256
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_WEIGHTS = ("onnx/model.onnx", "model.onnx")


class Embedder(Protocol):
    identity: str
    """Differs between any two models whose vectors cannot be compared."""

    def embed(self, texts: Sequence[str]) -> Matrix:
        """One row of length 1 for each text."""


def load_embedder(name: str, api_base: str, data_dir: Path) -> Embedder:
    """Slow: it may download the model. A relative folder is inside the data directory."""
    if api_base or name.startswith(_ENDPOINT_PREFIX):
        return EndpointEmbedder(name.removeprefix(_ENDPOINT_PREFIX).strip(), api_base)
    folder = data_dir / Path(name).expanduser()
    if folder.is_dir():
        return OnnxEmbedder(folder, name)
    if not _HUB_NAME.fullmatch(name):
        raise ModelError(f"there is no folder {folder}")
    return OnnxEmbedder(_from_hub(name), name)


class OnnxEmbedder:
    def __init__(self, folder: Path, name: str) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        weights = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), None)
        if weights is None or not (folder / "tokenizer.json").is_file():
            raise ModelError(f"{folder} must hold tokenizer.json, and {' or '.join(_WEIGHTS)}")
        self._pooling, file = pooling_modes(folder), weights.stat()
        self.identity = f"{name} {file.st_size} {file.st_mtime_ns} {'+'.join(self._pooling)}"
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.enable_padding(**(self._tokenizer.padding or {}) | {"length": None})
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = max((os.cpu_count() or 2) // 2, 1)  # The rest is the user's.
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> Matrix:
        encodings = self._tokenizer.encode_batch([text[:_MOST_CHARACTERS] for text in texts])
        fields = {
            "input_ids": "ids",
            "attention_mask": "attention_mask",
            "token_type_ids": "type_ids",
        }
        inputs = {
            name: np.array([getattr(encoding, field) for encoding in encodings], np.int64)
            for name, field in fields.items()
        }
        wanted = {needed.name: inputs[needed.name] for needed in self._session.get_inputs()}
        states = self._session.run(None, wanted)[0]
        if states.ndim == 2:  # The model pools by itself.
            return _unit_rows(states)
        masks = inputs["attention_mask"].astype(bool)
        texts_states = (each[mask] for each, mask in zip(states, masks, strict=True))
        return _unit_rows([pooled(each, self._pooling) for each in texts_states])


class EndpointEmbedder:
    def __init__(self, name: str, api_base: str) -> None:
        self.identity = f"{name} {api_base}"
        self._litellm = load_litellm()
        self._connection: dict[str, Any] = {"model": name}
        if api_base:
            self._connection["api_base"] = api_base
            if self._litellm.validate_environment(name)["missing_keys"]:
                self._connection["api_key"] = "none"  # A local server needs none; litellm does.

    def embed(self, texts: Sequence[str]) -> Matrix:
        masked = [mask_secrets(text).text[:_MOST_CHARACTERS] or " " for text in texts]
        answer = self._litellm.embedding(
            input=masked, timeout=_ENDPOINT_SECONDS, max_retries=0, **self._connection
        )
        if len(answer.data) != len(texts):
            raise ModelError(f"it answered {len(texts)} texts with {len(answer.data)} vectors")
        items = sorted(answer.data, key=lambda item: item["index"])
        return _unit_rows([item["embedding"] for item in items])


def _from_hub(name: str) -> Path:
    """The model's folder in the hub's cache. Once it is there, nothing asks the network again."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    if any(isinstance(try_to_load_from_cache(name, file), str) for file in _WEIGHTS):
        return Path(hf_hub_download(name, "tokenizer.json", local_files_only=True)).parent
    folder = Path(hf_hub_download(name, "tokenizer.json")).parent
    with suppress(EntryNotFoundError):
        hf_hub_download(name, POOLING_FILE)
    for file in _WEIGHTS:  # Last, so that their presence means that all is there.
        with suppress(EntryNotFoundError):
            hf_hub_download(name, file)
            return folder
    raise ModelError(f"the hub gave no {' or '.join(_WEIGHTS)} for it")


def _unit_rows(rows: Any) -> Matrix:
    matrix = np.asarray(rows, np.float32)
    if matrix.ndim != 2 or not matrix.size or not np.isfinite(matrix).all():
        raise ModelError("its answer is not a list of vectors")
    unit: Matrix = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    return unit
