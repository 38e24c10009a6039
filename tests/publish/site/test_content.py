"""The site's figures and files, against the stored games."""

import re
import subprocess
import zlib
from collections import Counter
from contextlib import suppress
from itertools import combinations
from urllib.parse import urlsplit
from xml.etree import ElementTree

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import ArenaError
from arena.palace import make_rules
from arena.palace.rules import Rules
from arena.publish.site import picks, stats
from arena.publish.site.bots import PublicBots, slug
from arena.store import open_results
from arena.text import printable
from tests.narration.test_steps import game_steps
from tests.publish.site.stores import (
    HOSTILE_NAMES,
    files_of,
    make_results,
    publish,
    replay_ids,
    script_data,
    stored_games,
)
from tests.store.damage import forge
from tests.support import ARENA, add_python_bot, arena, wait_until

FIELD = ["flaky", "ada", "bob", "eve", "ivy"]


def stats_of(results):
    with open_results(results) as stored:
        return stats.SiteStats(stored, PublicBots(stored, None), 0)


@pytest.mark.parametrize("rules", [Rules(), make_rules(seats=4), make_rules("teams", seats=6)])
def test_profiles_count_what_the_games_show(tmp_path, rules):
    results = make_results(tmp_path / "results", FIELD[: rules.sides], rules, deals=4)
    games, profiles = stored_games(results).values(), stats_of(results).profiles
    marks = [f"@{seat}" for seat in range(rules.seats)]
    lines = {g.id: " ".join(s.line for s in game_steps(rules, g.record, marks)[0]) for g in games}
    clean = [game for game in games if not game.faults]
    assert 0 < len(clean) < len(games)
    for name, profile in profiles.items():
        wins = Counter(
            game.bots.index(name)
            for game in games
            if {b for b, place in zip(game.bots, game.places, strict=True) if place == 1} == {name}
        )
        assert profile.games_by_seat.tolist() == [4] * rules.sides
        assert profile.wins_by_seat.tolist() == [wins[side] for side in range(rules.sides)]
        kinds = [f.kind for game in games for f in game.faults if game.bots[f.seat] == name]
        assert profile.faults == Counter(kinds)

        def count(pattern, name=name):
            seats = [(g, seat) for g in clean for seat, bot in enumerate(g.bots) if bot == name]
            return sum(len(re.findall(f"@{seat} {pattern}", lines[g.id])) for g, seat in seats)

        assert profile.style == stats.Style(
            len(clean),
            pickups=count("(had to pick|chose to pick|picked) up"),
            voluntary_pickups=count("chose to pick up"),
            burns=count("[^@]* burned the pile"),
        )


def test_a_pairs_games_are_listed_by_their_ids(tmp_path):
    results = make_results(tmp_path / "results", FIELD[:4], make_rules(seats=3), deals=3)
    site, games = publish(results, tmp_path / "site", replays=0), stored_games(results)
    match = script_data(site / "matches/ada.js")["opponents"]["flaky"]
    listed = {
        f"{lineup}-{index // 3}-{index % 3}": letter
        for lineup, letters in match["outcomes"].items()
        for index, letter in enumerate(letters)
    }
    gaps = {
        game.id: game.places[game.bots.index("flaky")] - game.places[game.bots.index("ada")]
        for game in games.values()
        if {"ada", "flaky"} < set(game.bots)
    }
    assert len(gaps) == 18
    assert listed == {id: "w" if gap > 0 else "l" if gap < 0 else "t" for id, gap in gaps.items()}


def test_the_sample_is_the_first_deals_and_is_stated(tmp_path, monkeypatch):
    results = make_results(tmp_path / "results", deals=5)
    monkeypatch.setattr(stats, "SAMPLE_MOVES", 1500)
    assert {seen.id.split("-")[1] for seen in stats_of(results).summaries} == {"0", "1"}
    site = publish(results, tmp_path / "site", replays=25)
    assert len(replay_ids(site)) == 25
    assert (
        "sample of 12 games, less those that were forfeited: up to 2 deals"
        in (site / "about.html").read_text()
    )
    assert "sample</a> of 8." in (site / "bot/ada.html").read_text()


def test_a_large_field_is_sampled_by_lineup_but_leaves_no_bot_out(tmp_path, monkeypatch):
    results = make_results(tmp_path / "results", "abcdefgh", deals=1)
    monkeypatch.setattr(stats, "SAMPLE_MOVES", 200)
    monkeypatch.setattr(stats, "LEAST_SAMPLE", 4)
    counted = stats_of(results)
    assert not counted.every_lineup_sampled
    assert min(profile.style.games for profile in counted.profiles.values()) >= 4


@pytest.mark.parametrize("cap", [0, 1, 10])
def test_replays_are_capped_and_every_link_leads_somewhere(club, tmp_path, cap):
    site = publish(club / "results", tmp_path, replays=cap)
    assert len(replay_ids(site)) == cap
    for page in site.rglob("*.html"):
        for link in map(urlsplit, re.findall(r'(?:href|src)="([^"#][^"]*)"', page.read_text())):
            assert not link.netloc
            assert not link.path.startswith("/")
            assert (page.parent / link.path).is_file()
            if link.fragment.startswith("game="):
                assert link.fragment.removeprefix("game=") in replay_ids(site)


def test_every_pair_gets_a_replay_before_any_gets_many(club, tmp_path):
    site, games = publish(club / "results", tmp_path, replays=10), stored_games(club / "results")
    pairs = {tuple(sorted(games[game].bots)) for game in replay_ids(site)}
    assert pairs == set(combinations(["ada", "bob", "careless", "flaky"], 2))


def test_by_default_long_games_get_fewer_replays(club, monkeypatch):
    counted = stats_of(club / "results")
    assert len(picks.pick_replays(counted, None).games) == 144
    monkeypatch.setattr(picks, "DEFAULT_MOVES", 2000)
    moves = [game.moves for game in picks.pick_replays(counted, None).games]
    assert sum(moves[:-1]) < 2000 <= sum(moves)
    assert len(picks.pick_replays(counted, 100).games) == 100


@pytest.mark.parametrize(("suffix", "format"), [("csv", "csv"), ("md", "markdown")])
def test_downloads_are_the_commands_own_tables(club, suffix, format):
    printed = arena("leaderboard", "--format", format, cwd=club).stdout
    assert (club / f"site/leaderboard.{suffix}").read_text("utf-8") == printed


def test_the_same_results_give_the_same_site(club, tmp_path):
    arena("publish", tmp_path, "--replays", 100, "--title", "Test cup", cwd=club)
    assert files_of(tmp_path) == files_of(club / "site")


def test_publishing_while_the_tournament_runs(tmp_path):
    for name in ("ada", "bob"):
        add_python_bot(tmp_path, name)
    flags = ["--deals", "1000000", "--jobs", "1", "--seed", "short", "--sandbox", "off"]
    with subprocess.Popen([*ARENA, "tournament", "bots", *flags], cwd=tmp_path) as running:
        try:
            wait_until(lambda: games_so_far(tmp_path / "results"))
            done = arena("publish", "site", "--replays", 0, cwd=tmp_path)
            assert running.poll() is None
        finally:
            running.terminate()
    assert "marked as partial" in done.stderr
    assert "short enough to be guessed" in done.stderr
    assert "of 2,000,000 games have been played" in (tmp_path / "site/index.html").read_text()


def games_so_far(results):
    with suppress(ArenaError), open_results(results) as stored:
        return stored.stored_games


def test_a_damaged_game_is_named_and_nothing_is_published(tmp_path):
    results = make_results(tmp_path / "results", "ab", deals=1)
    game = next(iter(stored_games(results).values()))
    game.rounds[0].moves[5] = 999
    packed = zlib.compress(msgspec.msgpack.encode([game.record]))
    forge(results, "UPDATE batches SET games = ? WHERE rotation = 0", packed)
    with pytest.raises(ArenaError, match=f"Game {game.id}: move 6 of round 1 is not legal"):
        publish(results, tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_no_games_yet(tmp_path):
    results = make_results(tmp_path / "results", stored=lambda _: 0, absent=["broken"])
    site = publish(results, tmp_path / "site")
    front = (site / "index.html").read_text()
    assert "No game has been played yet" in front
    assert "0 of 12 games" in front
    assert 'class="interval"' not in front
    assert "no games yet" in (site / "badges/ada.svg").read_text()
    assert "did not play" in (site / "badges/broken.svg").read_text()
    assert "did not build" in (site / "bot/broken.html").read_text()


def test_each_hostile_name_gets_its_own_page_and_badge(hostile_site):
    assert sorted(path.name for path in hostile_site.parent.iterdir()) == ["results", "site"]
    assert len({path.name.lower() for path in hostile_site.glob("bot/*")}) == len(HOSTILE_NAMES) + 1
    for name in HOSTILE_NAMES:
        title = ElementTree.parse(hostile_site / f"badges/{slug(name)}.svg").getroot()[0]
        assert title.text.startswith(f"{printable(name)}: #")


@given(st.text() | st.text("aA-_. ", max_size=45) | st.sampled_from(["index", "nul", "com1"]))
def test_a_slug_is_safe_and_cannot_be_taken_by_another_name(name):
    assert re.fullmatch("[a-z0-9][a-z0-9_-]{0,53}", slug(name))
    assert slug(name) not in ("index", "nul", "com1")
    assert slug(name) == name or slug(slug(name)) != slug(name)


def test_a_plain_name_is_its_own_slug():
    assert [slug("rank_order"), slug("team-4")] == ["rank_order", "team-4"]
