"""The bots as the public sees them, under their own names or under pseudonyms."""

import json
import re
import secrets
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import chain, count, product
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from arena.decoding import decode
from arena.errors import ArenaError
from arena.files import locked, replace_file
from arena.standings import Rating, Score, Standing, Standings
from arena.standings.leaderboard import standings_of
from arena.standings.provisional import provisional_bots
from arena.store import Entrant, Results, Tally
from arena.submissions.owners import read_owner
from arena.text import name_key, printable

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
    provisional: bool = False

    @property
    def rating(self) -> Rating | None:
        """None until it has played: before that the fit can only repeat its prior."""
        return self.standing.rating if self.standing.games else None


class PublicBots:
    """With pseudonyms, nothing that is left depends on a real name, not even an order."""

    def __init__(
        self,
        results: Results,
        pseudonyms: Mapping[str, str] | None,
        tallies: Iterable[Tally],
        served: bool = False,
    ) -> None:
        self.anonymous = pseudonyms is not None
        entrants = {bot.name: bot._replace(reason=None, owner=None) for bot in results.entrants}
        bylines = {} if self.anonymous else {bot.name: _byline(bot) for bot in results.entrants}
        if pseudonyms is not None:
            entrants = {
                name: entrant._replace(
                    name=pseudonyms[name], author=None, language=None, version=""
                )
                for name, entrant in entrants.items()
            }
            rename = pseudonyms.__getitem__
            tallies = (Tally(t.lineup, tuple(map(rename, t.bots)), *t[2:]) for t in tallies)
        self.standings = standings_of(entrants.values(), tallies, results.planned_games)

        stored_names = {entrant.name: name for name, entrant in entrants.items()}
        self.provisional = _provisional(results, self.standings, stored_names) if served else set()
        self.by_stored_name: dict[str, Bot] = {}
        for standing in self.standings.bots:
            entrant = entrants[stored_names[standing.name]]
            self.by_stored_name[stored_names[standing.name]] = Bot(
                printable(entrant.name),
                slug(entrant.name),
                bylines.get(stored_names[standing.name]),
                entrant.language,
                entrant.version or None,
                standing,
                standing.name in self.provisional,
            )
        self.bots = list(self.by_stored_name.values())  # best first
        self.playing = [bot for bot in self.bots if bot.standing.rating]
        self.absent = self.bots[len(self.playing) :]

    @property
    def leaders(self) -> list[Bot]:
        """Those that could be the best, if provisional ratings are left out."""
        firm = [(bot, bot.rating) for bot in self.playing if bot.rating and not bot.provisional]
        ranks = [rating.rank for _, rating in firm]
        return [bot for n, (bot, own) in enumerate(firm) if set(own.level_with) >= set(ranks[:n])]

    def score(self, bot: Bot, opponent: Bot) -> Score | None:
        return self.standings.score(bot.standing.name, opponent.standing.name)

    def scores(self, bot: Bot) -> list[tuple[int, Score]]:
        """Against each bot that it has met, with that bot's place in `playing`."""
        row = enumerate(self.standings.scores(bot.standing.name))
        return [(opponent, score) for opponent, score in row if score]

    def worst_first(self, bot: Bot) -> list[tuple[int, Score]]:
        return sorted(self.scores(bot), key=lambda pair: pair[1].score)


def _byline(bot: Entrant) -> str | None:
    """With a team's members, whom its name does not tell. Their ids stay private."""
    students, author = read_owner(bot.owner or "").students, bot.author or ""
    members = [student.name for student in students if students[1:]]
    names = [author, *(name for name in members if name not in author)]
    return printable(", ".join(filter(None, names))) or None


def _provisional(results: Results, standings: Standings, stored: Mapping[str, str]) -> set[str]:
    shown = {stored[bot.name]: bot.name for bot, _ in standings.rated}
    sides, lineups = results.config.rules.sides, dict.fromkeys(shown.values(), len(shown) - 1)
    if sides > 2:
        planned = filter(set(shown).issuperset, results.planned_lineups())
        lineups = Counter(shown[name] for name in chain(*planned))
    return provisional_bots(standings, lineups, sides, results.runs[-1].deals)


def slug(name: str) -> str:
    """A name for files and URLs that is safe on every system, and depends on no other bot."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = "-".join(re.findall(r"[a-z0-9]+(?:_[a-z0-9]+)*", letters))[:_SLUG_LENGTH].strip("-")
    if plain == name and name and not _RESERVED.fullmatch(name):
        return name
    # No plain name has two hyphens in a row, so none can be made to equal this.
    return f"{plain or 'bot'}--{sha256(name.encode()).hexdigest()[:12]}"


KEY_FILE = "pseudonyms.json"
_Pseudonym = Annotated[str, msgspec.Meta(pattern=r"\S")]

_COLOURS = (
    "Amber Azure Bronze Cedar Cobalt Copper Coral Crimson Emerald Flint Golden Hazel Indigo Ivory "
    "Jade Lilac Maple Misty Ochre Olive Onyx Opal Pearl Ruby Russet Saffron Scarlet Silver Teal "
    "Violet"
)
_ANIMALS = (
    "Badger Beaver Bison Condor Crane Dolphin Falcon Ferret Finch Fox Gazelle Gecko Hare Heron "
    "Ibex Jaguar Kestrel Koala Lemur Lynx Marten Moose Narwhal Ocelot Orca Osprey Otter Owl Panda "
    "Puffin Quail Raven Robin Salmon Seal Stork Tapir Tiger Walrus Wren"
)


def pseudonyms_for(names: Iterable[str], results: Path) -> dict[str, str]:
    """Adds new bots to the key. A bot that has left keeps its pseudonym, in case it returns."""
    path = results / KEY_FILE
    with locked(results, required=False):
        key = _read_key(path)
        spellings = {name_key(name): name for name in key}
        unused = _unused(set(key.values()))
        stored = {n: n if n in key else spellings.get(name_key(n), n) for n in names}
        if newcomers := {name: next(unused) for name in stored.values() if name not in key}:
            key |= newcomers
            text = json.dumps(key, indent=2, sort_keys=True, ensure_ascii=False)
            replace_file(path, text + "\n", 0o600)
    return {name: key[spelling] for name, spelling in stored.items()}


def _read_key(path: Path) -> dict[str, str]:
    try:
        key = msgspec.json.decode(decode(path.read_bytes()), type=dict[str, _Pseudonym])
        if len(set(key.values())) < len(key):
            raise ValueError("two bots have the same pseudonym")
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise ArenaError(
            f"Cannot use {path}: {error}. It should be JSON with a text for each name, as in "
            '{"greedy": "Jade Owl"}. Mend it, or delete it to draw new names.'
        ) from error
    return {name: printable(alias) for name, alias in key.items()}


def _unused(taken: set[str]) -> Iterator[str]:
    for lap in count(1):
        suffix = f" {lap}" if lap > 1 else ""
        names = [f"{a} {b}{suffix}" for a, b in product(_COLOURS.split(), _ANIMALS.split())]
        secrets.SystemRandom().shuffle(names)
        yield from (name for name in names if name not in taken)
