"""All that arena knows of a game. Each game fills in these four classes:

- `Ruleset`: the game with its settings chosen. Whatever has `rules` holds one.
- `GameState`: one game under way, and what its bots are told.
- `Presenter`: the game for people, in words, in the terminal, in exports and on the site.
- `Analyst`: what it takes to judge how a bot plays.

`course.py` plays and replays any game through the first two. `arena/catalogue.py` finds a game by
its name, and is the only way from here to a particular one.
"""

from arena.games.analyst import Analyst
from arena.games.presenter import Presenter
from arena.games.ruleset import Ruleset
from arena.games.state import GameState

__all__ = ["Analyst", "GameState", "Presenter", "Ruleset"]
