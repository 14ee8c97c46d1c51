"""Makes one vector of a text's token vectors, in the way that the model was trained for."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lan_memory.errors import ModelError

POOLING_FILE = "1_Pooling/config.json"

States = NDArray[np.float32]

_POOLS: dict[str, Callable[[States], Any]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states: np.average(states, 0, np.arange(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}
# sentence-transformers wrote a flag for each mode before it wrote `pooling_mode`.
_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


def pooling_modes(folder: Path) -> list[str]:
    """The mean, for a model that does not say."""
    path = folder / POOLING_FILE
    config = json.loads(path.read_bytes()) if path.exists() else {}
    named = config.get("pooling_mode") or [m for flag, m in _FLAGS.items() if config.get(flag)]
    modes = [named] if isinstance(named, str) else named or ["mean"]
    if unknown := [mode for mode in modes if mode not in _POOLS]:
        raise ModelError(f"{path} asks for {unknown[0]!r}, and Lan knows {', '.join(_POOLS)}")
    return modes


def pooled(states: States, modes: Sequence[str]) -> States:
    """`states` has a row for each token, and none for padding."""
    if not len(states):
        states = np.zeros((1, states.shape[1]), np.float32)
    return np.concatenate([_POOLS[mode](states) for mode in modes])
