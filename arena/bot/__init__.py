"""Write a bot in Python as one function. Uses nothing but the standard library.

The names below are public and stay. The modules inside this package may change.
"""

from arena.bot.memory import Memory
from arena.bot.protocol import Turn, run

__all__ = ["Memory", "Turn", "run"]
