"""The game of Palace, with no I/O and nothing but the standard library.

The names below are public and stay. The modules inside this package may change.
"""

from arena.palace.game import Game
from arena.palace.moves import Move
from arena.palace.rules import Rules, make_rules

__all__ = ["Game", "Move", "Rules", "make_rules"]
