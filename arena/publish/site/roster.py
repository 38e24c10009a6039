"""The bots as the public sees them."""

import re
import unicodedata
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from arena.standings import Rating, Score, Standing
from arena.standings.leaderboard import standings_of
from arena.store import Results
from arena.text import printable

_SLUG_LENGTH = 40
# Hosts serve `index` for a whole folder, and Windows keeps the others for devices.
_RESERVED = re.compile(r"index|con|prn|aux|nul|(com|lpt)[0-9]")


class Bot(NamedTuple):
    name: str
    slug: str
    author: str | None
    language: str | None
    version: str | None
    standing: Standing

    @property
    def rating(self) -> Rating | None:
        """None until it has played: before that the fit can only repeat its prior."""
        return self.standing.rating if self.standing.games else None


class Roster:
    """With pseudonyms, nothing that is left depends on a real name, not even an order."""

    def __init__(self, results: Results, pseudonyms: Mapping[str, str] | None) -> None:
        entrants = {entrant.name: entrant._replace(reason=None) for entrant in results.entrants}
        tallies = results.tallies()
        if pseudonyms is not None:
            entrants = {
                name: entrant._replace(
                    name=pseudonyms[name], author=None, language=None, version=""
                )
                for name, entrant in entrants.items()
            }
            tallies = (t._replace(bots=tuple(pseudonyms[b] for b in t.bots)) for t in tallies)
        self.standings = standings_of(entrants.values(), tallies, results.planned_games)

        stored_names = {entrant.name: name for name, entrant in entrants.items()}
        self.by_stored_name: dict[str, Bot] = {}
        for standing in self.standings.bots:
            entrant = entrants[stored_names[standing.name]]
            self.by_stored_name[stored_names[standing.name]] = Bot(
                printable(entrant.name),
                slug(entrant.name),
                entrant.author and printable(entrant.author),
                entrant.language,
                entrant.version or None,
                standing,
            )
        self.bots = list(self.by_stored_name.values())  # best first
        self.playing = [bot for bot in self.bots if bot.standing.rating]
        self.absent = self.bots[len(self.playing) :]

    def score(self, bot: Bot, opponent: Bot) -> Score | None:
        return self.standings.score(bot.standing.name, opponent.standing.name)


def slug(name: str) -> str:
    """A name for files and URLs that is safe on every system, and depends on no other bot."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = "-".join(re.findall(r"[a-z0-9]+(?:_[a-z0-9]+)*", letters))[:_SLUG_LENGTH].strip("-")
    if plain == name and name and not _RESERVED.fullmatch(name):
        return name
    # No plain name has two hyphens in a row, so none can be made to equal this.
    return f"{plain or 'bot'}--{sha256(name.encode()).hexdigest()[:12]}"
