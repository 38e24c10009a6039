"""Which games get a replay, what is claimed of them, and that links to them last."""

import json
import re
import shutil
from collections import Counter
from itertools import combinations, permutations

import pytest

from arena.palace import make_rules
from arena.publish.site import picks, stats
from arena.publish.site.earlier import NAMES_FILE, REPLAYS_FILE
from tests.publish.site.stores import make_results, publish, replay_ids, stored_games
from tests.support import slow

pytestmark = pytest.mark.not_quick

FIELD = ["careless", "flaky", *"abcdefg"]
CARD = re.compile(r'#game=([^"]+)">\s*<strong>(.*?)</strong>.*?<small>(.*?)</small>', re.DOTALL)


def lead(game, bot, opponent):
    mine, theirs = (game.places[game.bots.index(name)] for name in (bot, opponent))
    return (mine < theirs) - (mine > theirs)


def leads(games, bot, opponent):
    return Counter(lead(g, bot, opponent) for g in games if {bot, opponent} <= set(g.bots))


@pytest.fixture(scope="module", params=[2, 3], ids="{} seats".format)
def field(request, tmp_path_factory):
    """Results, and all their games."""
    names, deals = (FIELD, 3) if request.param == 2 else (FIELD[:6], 1)
    results = tmp_path_factory.mktemp("field")
    make_results(results, names, make_rules(seats=request.param), deals)
    return results, stored_games(results)


def cards_of(site, name):
    page = (site / f"bot/{name}.html").read_text()
    return {title: (game, note) for game, title, note in CARD.findall(page)}


def ranks_of(site):
    bots = json.loads((site / "leaderboard.json").read_text())["bots"]
    return {bot["name"]: bot["rank"] for bot in bots}


def test_every_pair_has_a_replay_of_its_usual_result(field, tmp_path):
    results, games = field
    site = publish(results, tmp_path, replays=50)
    shown = [games[game] for game in replay_ids(site)]
    for bot, opponent in permutations(ranks_of(site), 2):
        counts, among_shown = leads(games.values(), bot, opponent), leads(shown, bot, opponent)
        assert among_shown[-1] if counts[-1] > counts[1] else among_shown


def test_with_little_room_each_bot_loses_to_its_worst_opponent(field, tmp_path):
    results, games = field
    site = publish(results, tmp_path, replays=12)
    for bot in (ranks := ranks_of(site)):
        counts = {other: leads(games.values(), bot, other) for other in ranks if other != bot}
        scores = {other: (c[1] - c[-1]) / c.total() for other, c in counts.items()}
        cards = cards_of(site, bot)
        (title,) = (title for title in cards if title.startswith("A loss to its worst opponent"))
        game = games[cards[title][0]]
        named = re.findall("<bdi>(.*)</bdi>", title) if game.bots[2:] else set(game.bots) - {bot}
        (worst,) = named
        assert (scores[worst], lead(game, bot, worst)) == (min(scores.values()), -1)


def test_a_bot_that_faults_has_a_link_to_a_fault(field, tmp_path, monkeypatch):
    monkeypatch.setattr(picks, "_LEADERS", 2)
    results, games = field
    site = publish(results, tmp_path, replays=30)
    page = (site / "bot/flaky.html").read_text()
    game = games[re.search('#game=([^"]+)">Watch one', page)[1]]
    assert "flaky" in [game.bots[game.record.seating[it.seat]] for it in game.record.faults]


@pytest.mark.parametrize("field", [2], indirect=True)
@pytest.mark.parametrize("cap", [5, 15, 25, 35])
def test_an_upset_is_never_a_pairs_only_replay(field, tmp_path, monkeypatch, cap):
    monkeypatch.setattr(picks, "_LEADERS", 2)
    results, games = field
    shown = [games[game] for game in replay_ids(publish(results, tmp_path, replays=cap))]
    for bot, opponent in permutations(FIELD, 2):
        counts, among_shown = leads(games.values(), bot, opponent), leads(shown, bot, opponent)
        assert among_shown[-1] or not among_shown or counts[-1] <= counts[1]


def test_a_best_win_is_the_best_of_all_games_and_nothing_else_claims_to_be(
    field, tmp_path, monkeypatch
):
    monkeypatch.setattr(stats, "SAMPLE_MOVES", 1)
    monkeypatch.setattr(stats, "LEAST_SAMPLE", 2)
    results, games = field
    site = publish(results, tmp_path, replays=60)
    for bot in (ranks := ranks_of(site)):
        beaten = {
            game.id: min(ranks[other] for other in game.bots if other != bot)
            for game in games.values()
            if bot in game.bots and sum(lead(game, bot, o) for o in game.bots) == len(game.bots) - 1
        }
        cards = cards_of(site, bot)
        assert ("Best win" in cards) == bool(beaten)
        if beaten:
            game, note = cards.pop("Best win")
            assert beaten[game] == min(beaten.values()) == int(re.search(r"\d+", note)[0])
            assert ("forfeit" in note) == bool(games[game].faults)
        assert all(title.startswith("A ") for title in cards)


def test_a_best_win_that_cannot_be_shown_yet_is_not_claimed_of_another_game(tmp_path):
    results = make_results(tmp_path / "results", FIELD, deals=9, stored=lambda r: (9, 1)[r])
    site, games = publish(results, tmp_path / "site"), stored_games(results).values()
    ranks, dropped = ranks_of(site), 0
    for bot in ranks:
        best = min(ranks[other] for other in ranks if other != bot and leads(games, bot, other)[1])
        _, note = cards_of(site, bot).get("Best win", (None, None))
        assert note is None or re.search(r"\d+", note)[0] == str(best)
        dropped += note is None
    assert dropped


def test_every_pair_gets_a_replay_before_any_gets_many(club, tmp_path):
    site, games = publish(club / "results", tmp_path, replays=9), stored_games(club / "results")
    pairs = {tuple(sorted(games[game].bots)) for game in replay_ids(site)}
    assert pairs == set(combinations(["ada", "bob", "careless", "flaky"], 2))


def test_by_default_long_games_get_fewer_replays(tmp_path, monkeypatch):
    results = make_results(tmp_path / "results", deals=6)
    monkeypatch.setattr(picks, "DEFAULT_MOVES", 600)
    games = stored_games(results)
    moves = [len(games[g].rounds[0].moves) for g in replay_ids(publish(results, tmp_path / "few"))]
    assert sum(moves) - max(moves) < 600 <= sum(moves)
    monkeypatch.undo()
    assert len(replay_ids(publish(results, tmp_path / "all"))) == 36


@pytest.mark.parametrize(
    ("cap", "left"),
    [
        (None, "the site alone"),
        (20, "the results alone"),
        slow(20, "the site alone"),
        slow(None, "the results alone"),
    ],
)
def test_links_between_untouched_bots_outlast_a_change(tmp_path, monkeypatch, cap, left):
    monkeypatch.setattr(picks, "DEFAULT_REPLAYS", 20)
    results = make_results(tmp_path / "results", FIELD, deals=1)
    site = tmp_path / "site"
    before, games = replay_ids(publish(results, site, replays=cap)), stored_games(results)
    if left == "the site alone":  # as the first release left things
        (results / REPLAYS_FILE).unlink()
        (site / NAMES_FILE).unlink()
    else:
        publish(results, tmp_path / "trial", replays=0)
        shutil.rmtree(site)

    make_results(results, [*FIELD[:-1], "late"], deals=2, changed=["a"])
    after = replay_ids(publish(results, site, replays=cap))

    untouched = {game for game in before if {"a", FIELD[-1]}.isdisjoint(games[game].bots)}
    assert before & after == untouched != set()
    assert len(after) == cap or "A loss to its worst opponent" in cards_of(site, "late")
    assert replay_ids(publish(results, site, replays=cap)) == after
    assert len(replay_ids(publish(results, site, replays=3))) == 3


@pytest.mark.parametrize("text", ["{", "[]", '{"default": ["x", "z-0-0", "0-99999999999-0"]}'])
def test_a_damaged_list_of_replays_is_started_afresh(tmp_path, text):
    results = make_results(tmp_path / "results", deals=1)
    (results / REPLAYS_FILE).write_text(text)
    shown = replay_ids(publish(results, tmp_path / "site"))
    assert json.loads((results / REPLAYS_FILE).read_text()) == {"default": sorted(shown)}
