"""The game of Palace.

The names below are public and stay. The modules inside this package may change.

The modules at this level are the engine and what a bot can know of a game. They do no I/O and need
only the standard library, since they are copied into each Python bot's sandbox. The packages beside
them are for arena itself, which reaches them through `adapter`.
"""

from arena.palace.game import Game
from arena.palace.moves import Move
from arena.palace.rules import Rules, make_rules

__all__ = ["Game", "Move", "Rules", "make_rules"]
