"""Palace for reinforcement learning, in PettingZoo's form and Gymnasium's. See docs/training.md.

The names in `__all__` are public and stay. The modules inside this package may change.
"""

from importlib.util import find_spec

if not (find_spec("gymnasium") and find_spec("pettingzoo")):
    raise ModuleNotFoundError(
        "arena.env needs PettingZoo and Gymnasium. Install arena with its train extra: "
        "in arena's own folder, pip install '.[train]'."
    )

import gymnasium

from arena.env.multi import env
from arena.env.solo import SoloEnv
from arena.env.spaces import FIELDS

__all__ = ["FIELDS", "SoloEnv", "env"]

gymnasium.register("arena/Palace-v0", entry_point="arena.env:SoloEnv")
