"""Data that a page loads on demand. It comes as scripts, since `file://` allows no `fetch`."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from arena.publish.site.bots import PublicBots
from arena.publish.site.figures import verdict
from arena.publish.site.frames import packed_replay
from arena.publish.site.picks import Picks
from arena.publish.site.stats import SiteStats
from arena.store import Results

Files = Iterator[tuple[str, str]]


def replay_scripts(results: Results, picks: Picks) -> Files:
    for game in picks.games:
        bots = [(side.bot.slug, side.bot.name) for side in game.sides]
        packed = packed_replay(results.config.rules, game.id, results.game(game.id).record, bots)
        yield _script(f"replays/{game.id}.js", packed)


def match_scripts(public_bots: PublicBots, stats: SiteStats, picks: Picks) -> Files:
    """For each bot, its games against each opponent."""
    replays: defaultdict[tuple[str, str], list[object]] = defaultdict(list)
    for game in picks.games:
        ending = "forfeit" if game.faulted else "stall" if game.stalled else ""
        for own, other in permutations(game.sides, 2):
            outcome = "w" if own.place < other.place else "l" if own.place > other.place else "t"
            replays[own.bot.slug, other.bot.slug].append((game.id, outcome, game.moves, ending))
    for bot in public_bots.playing:
        opponents = {
            opponent.slug: {
                "name": opponent.name,
                "verdict": verdict(score),
                "tally": {"w": score.wins, "t": score.ties, "l": score.losses},
                "outcomes": stats.profiles[bot.slug].outcomes[opponent.slug],
                "replays": replays[bot.slug, opponent.slug],
            }
            for opponent in public_bots.playing
            if (score := public_bots.score(bot, opponent))
        }
        yield _script(f"matches/{bot.slug}.js", {"name": bot.name, "opponents": opponents})


def _script(path: str, data: object) -> tuple[str, str]:
    arguments = json.dumps([path, data], separators=(",", ":"))[1:-1]
    arguments = arguments.replace("<", "\\u003c")  # harmless even if pasted into a page
    return path, f"arena.deliver({arguments});\n"
