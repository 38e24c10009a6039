"""Results folders full of real games, played at random in this process, and ways to read a site."""

import json
import random
import zlib
from base64 import b64decode
from hashlib import sha256

import msgspec

from arena.games.course import play_game
from arena.limits import Limits
from arena.palace import make_rules
from arena.palace.adapter.ruleset import Palace
from arena.publish.site import Options, publish_site
from arena.records import FORFEITED, Fault, FaultDiagnostics, GameRecord, UsageTotals
from arena.scheduling.lineups import choose_lineups
from arena.standings import compute_standings
from arena.standings.history import keep_unfinished_standings
from arena.standings.podium import final_for
from arena.store import (
    LEAGUE,
    Entrant,
    Incident,
    Stage,
    StoredBatch,
    TournamentConfig,
    claim_results,
    open_results,
)
from arena.store.seeds import commitment, deal_key, form_lineup, seating
from tests.palace.mixes import pick_move
from tests.support import SEED

COURSE_NAMES = [
    *(f"cs101_hw3_{name}" for name in ("ada_lovelace", "ada_byron", "bob", "eve", "grace_hopper")),
    *(f"cs101_hw3_submission_{number}" for number in range(20240118, 20240122)),
    "cs101_hw3_maximiliana_featherstonehaugh",
    "careless",
    "flaky",
]
HOSTILE_NAMES = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(2)>',
    "</script><!--",
    "../../outside",
    "..",
    "index",
    "CON",
    "Ada",
    "ada",
    "__proto__",
    "=HYPERLINK(1)",
    "{{ 7*7 }} @1 #a?b%20 & [x](y)",
    "W" * 100,
    "\u05e9\u05dc\u05d5\u05dd 12",
    "evil\u202egnp.\x1b[31m",
]


class Dice:
    """A player that mostly lays its lowest card if it is `keen`, and may forfeit."""

    def __init__(self, rng, keen=True, forfeits=0.0):
        self.rng, self.keen, self.forfeits = rng, keen, forfeits
        self.forfeited_at = None

    def start_round(self, state, seat, seed):
        pass

    end_round = staticmethod(lambda state: None)

    def choose(self, state):
        if self.rng.random() < self.forfeits:
            self.forfeited_at = state.seat
            return FORFEITED
        return 0 if self.keen and self.rng.random() < 0.8 else pick_move(self.rng, state.legal)


def make_results(
    folder,
    names=("ada", "bob", "eve"),
    rules=None,
    deals=2,
    *,
    author=None,
    owner=None,
    stored=None,
    absent=(),
    stage=LEAGUE,
    changed=(),
    history=False,
    owners=(),
):
    """`stored(rotation)` says how many deals of that rotation have been played so far.

    The bots in `changed` have a second version. `history` keeps the last run's standings.
    A bot called `flaky` forfeits now and then, and `careless` plays badly.
    """
    rules, rng = Palace(rules or make_rules()), random.Random(0)
    versions = {
        name: sha256(name.encode() + b"2" * (name in changed)).hexdigest()
        for name in [*names, *absent]
    }
    entrants = [Entrant(n, versions[n], author and author(n), "ok", None, "perl") for n in names]
    entrants[0] = entrants[0]._replace(owner=owner)
    entrants = [bot._replace(owner=bot.name) if bot.name in owners else bot for bot in entrants]
    entrants += [Entrant(n, versions[n], None, "build_failed", "REASON", "c") for n in absent]
    lineups = choose_lineups(names, rules.sides, 500, SEED)
    planned = len(lineups) * rules.sides * deals
    with claim_results(folder, stage) as store:
        if history:
            keep_unfinished_standings(store)
        with store.transaction():
            if store.blank:
                store.create(TournamentConfig(rules, Limits(), "off", SEED, commitment(SEED)))
            store.set_entrants(dict.fromkeys(entrants, "BUILD LOG"))
            store.add_run(deals, len(lineups), planned)
        store.begin_playing()
        for bots in lineups:
            lineup, secret = form_lineup(store.seed, {name: versions[name] for name in bots})
            for rotation in range(rules.sides):
                played = store.stored_deals(lineup.id)
                first = max((span.stop for turn, span in played if turn == rotation), default=0)
                if span := range(first, stored(rotation) if stored else deals):
                    store.add_batch(_batch(rules, lineup, secret, rotation, span, rng))
    return folder


def add_final(folder, top=3, deals=2):
    """A final among the league's best, which has not been settled."""
    with open_results(folder) as league:
        config = final_for(league, compute_standings(league), top, 0.02)
        changed = [
            bot.name
            for bot in config.finalists
            if bot.version != sha256(bot.name.encode()).hexdigest()
        ]
    stage = Stage("final", "final", msgspec.json.decode(msgspec.json.encode(config)))
    names = [bot.name for bot in config.finalists]
    make_results(folder, names, deals=deals, stage=stage, changed=changed)


def _batch(rules, lineup, secret, rotation, deals, rng):
    records, incidents = [], []
    for deal in deals:
        seated = seating(rules.sides, deal, rotation)
        names = [lineup.bots[bot] for bot in seated]
        sides = [Dice(rng, name != "careless", 0.012 * (name == "flaky")) for name in names]
        players = sides * (rules.seats // rules.sides)
        rounds, ending = play_game(rules, deal_key(secret, deal), players)
        seats = [side.forfeited_at for side in sides if side.forfeited_at is not None]
        faults = [Fault(seat, "timeout", "did not answer in time") for seat in seats]
        records.append(GameRecord(seated, ending.places, faults, rounds))
        diagnostics = FaultDiagnostics("cpu", stderr=b"STDERR")
        incidents += [Incident(deal, seated[f.seat % rules.sides], f, diagnostics) for f in faults]
    spending = [UsageTotals(100, 0.2, 0.007)] * rules.sides
    return StoredBatch.pack(lineup, rotation, deals.start, "off", records, spending, incidents)


def publish(results, site, **options):
    with open_results(results) as stored:
        publish_site(stored, site, Options(options.pop("title", "Test cup"), **options))
    return site


def stored_games(results):
    with open_results(results) as stored:
        return {game.id: game for game in stored.games()}


def script_data(path):
    arguments = path.read_text().removeprefix("arena.deliver(").removesuffix(");\n")
    _, data = json.loads(f"[{arguments}]")
    return json.loads(zlib.decompress(b64decode(data))) if isinstance(data, str) else data


def matches_of(site):
    """For each pair, the better bot first: their games' outcomes, and their replays."""
    bots = script_data(site / "matches/index.js")["bots"]
    files = {name: script_data(site / f"matches/{slug}.js") for slug, name in bots}
    return {
        (name, bots[int(other)][1]): (outcomes, data["replays"].get(other, []))
        for name, data in files.items()
        for other, outcomes in data["outcomes"].items()
    }


def replay_ids(site):
    return {path.stem for path in site.glob("replays/*.js")}


def files_of(site):
    paths = sorted(path for path in site.rglob("*") if path.is_file())
    return {path.relative_to(site).as_posix(): path.read_bytes() for path in paths}


def all_text(site):
    """Every file's name and content, with the replays unpacked."""
    texts = [f"{name}\n{content.decode()}" for name, content in files_of(site).items()]
    texts += [
        str(script_data(path)) for path in site.glob("*/*.js") if path.parent.name != "assets"
    ]
    return "\n".join(texts)
