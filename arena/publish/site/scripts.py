"""Data that a page loads on demand. It comes as scripts, since `file://` allows no `fetch`."""

import json
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from itertools import permutations
from typing import Any

import msgspec
import numpy as np

from arena.games import Ruleset
from arena.games.words import result_text, seat_names, team_name
from arena.publish.site.bots import PublicBots
from arena.publish.site.figures import lean, verdict
from arena.publish.site.folder import Files
from arena.publish.site.games import GameTable
from arena.publish.site.picks import Picks, usual_leads
from arena.records import GameRecord
from arena.standings import Score
from arena.store import Results

LISTED_GAMES = 600  # for each pair of bots

# For each side, or else each seat: the slug of its page, if it has one, and its name.
Named = Sequence[tuple[str | None, str]]

_LETTERS = "ltw"  # by lead, from -1
_UNPLAYED = "-"


def replay_scripts(results: Results, public_bots: PublicBots, picks: Picks) -> Files:
    def script(path: str, game_id: str) -> str:
        rules, game = results.config.rules, results.game(game_id)
        bots = [public_bots.by_stored_name[name] for name in game.bots[: rules.sides]]
        return replay_script(
            path, rules, game.record, game.id, [(bot.slug, bot.name) for bot in bots]
        )

    paths = {game.path: game.id for game in picks.games.values()}
    return {path: partial(script, path, game_id) for path, game_id in paths.items()}


def replay_script(path: str, rules: Ruleset, game: GameRecord, game_id: str, bots: Named) -> str:
    """For the viewer."""
    rounds = rules.presenter().frames(game, game_id, seat_marks(rules))
    data = viewer_data(rules, bots, rounds, game.places)
    return _script(path, data, level=4)  # one frame is much like the next: this saves nine tenths


def seat_marks(rules: Ruleset) -> list[str]:
    """The viewer puts names in their place."""
    return [f"@{seat}" for seat in range(rules.seats)]


def viewer_data(
    rules: Ruleset, bots: Named, rounds: list[dict[str, Any]], places: Sequence[int]
) -> dict[str, object]:
    """A game that is still going on has no `places`."""
    return {
        "bots": bots,
        "names": seat_names([name for _, name in bots] * (rules.seats // len(bots))),
        "teams": [team_name(seat % rules.sides) for seat in range(rules.seats) if rules.teams],
        "hasRounds": rules.most_rounds > 1,
        "places": places or None,
        "result": result_text(rules.sides, seat_marks(rules), places) if places else None,
        "rounds": rounds,
    }


def match_scripts(public_bots: PublicBots, table: GameTable, picks: Picks, stamp: str) -> Files:
    """The list of bots, and for each its results against the others, who go by their numbers.

    There are many pairs, so a pair's games are only in the file of the better bot. `stamp` lets a
    page notice that two files are not of one site.
    """
    replays: defaultdict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for game in picks.games:
        bots, places = table.members[table.lineup_of(game)].tolist(), table.places[game].tolist()
        for (bot, mine), (opponent, theirs) in permutations(zip(bots, places, strict=True), 2):
            if bot < opponent:
                replays[bot].append((opponent, game, (mine < theirs) - (mine > theirs)))

    @cache
    def letters(column: int, other: int) -> str:
        """For every game, how it ended between two columns of its lineup."""
        mine, theirs = table.places[:, column], table.places[:, other]
        codes = np.frombuffer(f"{_LETTERS}{_UNPLAYED}".encode(), np.uint8)
        return str(codes[np.where(mine, np.sign(theirs - mine) + 1, -1)].tobytes(), "ascii")

    def outcomes(bot: int) -> dict[int, dict[str, str]]:
        """By opponent and lineup: a letter for each of the first games, by deal, then rotation."""
        found: defaultdict[int, dict[str, str]] = defaultdict(dict)
        room: dict[int, int] = {}
        lineups, columns = table.lineups_of(bot)
        rows = lineups, columns, table.members[lineups], *table.starts[[lineups, lineups + 1]]
        for lineup, column, bots, start, stop in zip(*(r.tolist() for r in rows), strict=True):
            for other, opponent in enumerate(bots):
                if opponent > bot and (left := room.get(opponent, LISTED_GAMES)):
                    listed = letters(column, other)[start : min(stop, start + left)]
                    found[opponent][table.lineups[lineup]] = listed
                    room[opponent] = left - len(listed)
        return found

    def script(path: str, bot: int) -> str:
        scores = dict(public_bots.scores(public_bots.playing[bot]))
        distinct: dict[Score, int] = {}
        against = [
            distinct.setdefault(scores[other], len(distinct)) if other in scores else None
            for other in range(len(public_bots.playing))
        ]
        shown = defaultdict(list)
        for opponent, game, lead in replays[bot]:
            ending = "forfeit" if table.faulted[game] else "stall" if table.stalled[game] else ""
            game_id, _, moves = picks.games[game]
            usual = lead in usual_leads(scores[opponent])
            shown[opponent].append((game_id, _LETTERS[lead + 1], moves, ending, usual))
        data = {"scores": list(map(_score_data, distinct)), "against": against}
        return _script(path, data | {"outcomes": outcomes(bot), "replays": shown, "stamp": stamp})

    index = {"bots": [(bot.slug, bot.name) for bot in public_bots.playing], "stamp": stamp}
    paths = [f"matches/{bot.slug}.js" for bot in public_bots.playing]
    files: Files = {path: partial(script, path, bot) for bot, path in enumerate(paths)}
    return files | {"matches/index.js": partial(_script, "matches/index.js", index)}


def _score_data(score: Score) -> dict[str, object]:
    return {
        "shares": [f"{share:.1%}" for share in (score.low, score.score, score.high)],
        "tally": {"w": score.wins, "t": score.ties, "l": score.losses},
        "lean": lean(score),
        "verdict": verdict(score),
    }


def packed(data: object, level: int) -> str:
    """As `arena.unpack` in site.js reads it."""
    return b64encode(zlib.compress(msgspec.json.encode(data), level)).decode()


def _script(path: str, data: object, level: int = 6) -> str:
    return f'arena.deliver({json.dumps(path)},"{packed(data, level)}");\n'
