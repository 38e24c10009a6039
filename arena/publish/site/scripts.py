"""Data that a page loads on demand. It comes as scripts, since `file://` allows no `fetch`."""

import json
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import permutations

import msgspec

from arena.narration import need_text, places_text, round_steps, seat_names
from arena.palace.rules import Rules
from arena.publish.site.bots import PublicBots
from arena.publish.site.figures import verdict
from arena.publish.site.picks import Picks
from arena.publish.site.stats import GameSummary, SiteStats
from arena.records import GameRecord, replay
from arena.store import Results

Files = Iterator[tuple[str, str]]


def replay_scripts(results: Results, picks: Picks) -> Files:
    encoder = msgspec.json.Encoder(enc_hook=cache(need_text))  # a scene's `need` goes as words
    for game in picks.games:
        data = _replay_data(results.config.rules, game, results.game(game.id).record)
        # One frame is much like the next, so this saves nine tenths.
        packed = zlib.compress(encoder.encode(data), 3)
        yield _script(f"replays/{game.id}.js", b64encode(packed).decode())


def _replay_data(rules: Rules, game: GameSummary, record: GameRecord) -> dict[str, object]:
    """For the viewer, which knows no rule. assets/frames.js reads a frame's fields by position."""
    bots = [side.bot for side in game.sides]
    marks = [f"@{seat}" for seat in range(rules.seats)]  # the viewer puts names in their place
    rounds = []
    for _, state, board, moves in replay(rules, record, game.id):
        frames = [
            (step.line, step.seat_lines, step.events, step.flipped, *step.scene)
            for step in round_steps(state, moves, marks)
        ]
        rounds.append({"frames": frames, "places": state.places, "scores": board.scores})
    return {
        "bots": [(bot.slug, bot.name) for bot in bots],
        "names": seat_names([bot.name for bot in bots] * (rules.seats // rules.sides)),
        "places": record.places,
        "result": places_text(marks, record.places),
        "faults": [f"{marks[f.seat]} {f.detail} ({f.kind})." for f in record.faults],
        "rounds": rounds,
    }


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
