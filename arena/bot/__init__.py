"""Write a bot in Python as one function. Uses nothing but the standard library.

The names below are public and stay. The modules inside this package may change.
"""

from arena.bot.protocol import Turn, run
from arena.palace.memory import Memory

__all__ = ["Memory", "Turn", "run"]
