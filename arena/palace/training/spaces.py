"""The observation and the actions of `arena.bot`, as Gymnasium's spaces and NumPy's arrays."""

from itertools import accumulate
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space
from numpy.typing import NDArray

from arena.palace import observation
from arena.palace.actions import ACTION_COUNT, action_mask

Observation = NDArray[np.float32]

_SIZES = [field.size for field in observation.FIELDS]
_HIGH = np.repeat([field.high for field in observation.FIELDS], _SIZES).astype(np.float32)
_UINT8, _INT8, _FLOAT32 = np.dtype(np.uint8), np.dtype(np.int8), np.dtype(np.float32)

# Where each field lies in an observation.
FIELDS = {
    field.name: slice(end - field.size, end)
    for field, end in zip(observation.FIELDS, accumulate(_SIZES), strict=True)
}


def observation_space() -> Space[Any]:
    return Box(np.zeros_like(_HIGH), _HIGH, dtype=np.float32)


def mask_space() -> Space[Any]:
    return Box(0, 1, (ACTION_COUNT,), dtype=np.int8)


def action_space() -> Space[Any]:
    return Discrete(ACTION_COUNT)


def observation_array(numbers: bytearray) -> Observation:
    return np.frombuffer(numbers, _UINT8).astype(_FLOAT32)


def mask_array(actions: list[int]) -> NDArray[np.int8]:
    return np.frombuffer(action_mask(actions), _INT8)
