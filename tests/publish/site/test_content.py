"""The site's figures and files, against the stored games."""

import re
import subprocess
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import ArenaError
from arena.palace import make_rules
from arena.palace.rules import Rules
from arena.publish.site import Options, Site, stats
from arena.publish.site.bots import PublicBots, slug
from arena.publish.site.figures import short_labels
from arena.publish.site.games import GameTable, TallyLog
from arena.store import open_results
from arena.store.memory import Memory
from arena.text import printable
from tests.palace.narration.test_steps import game_steps
from tests.publish.site.stores import (
    HOSTILE_NAMES,
    files_of,
    make_results,
    matches_of,
    publish,
    replay_ids,
    stored_games,
)
from tests.store.damage import forge_a_move
from tests.support import ARENA, add_python_bot, arena, arena_process, wait_until

FIELD = ["flaky", "ada", "bob", "eve", "ivy"]


def stats_of(results):
    """And the bots' names, best first."""
    with open_results(results) as stored:
        log = TallyLog()
        names = list(PublicBots(stored, None, log.copying(stored.tallies())).by_stored_name)
        table = GameTable(log, names, stored.config.rules.sides)
        return stats.SiteStats(stored, table, len(names), Memory()), names


@pytest.mark.parametrize("rules", [Rules(), make_rules(seats=4), make_rules("teams", seats=6)])
def test_profiles_count_what_the_games_show(tmp_path, rules):
    results = make_results(tmp_path / "results", FIELD[: rules.sides], rules, deals=4)
    games, (counted, names) = stored_games(results).values(), stats_of(results)
    marks = [f"@{seat}" for seat in range(rules.seats)]
    lines = {g.id: " ".join(s.line for s in game_steps(rules, g.record, marks)[0]) for g in games}
    clean = [game for game in games if not game.faults]
    assert 0 < len(clean) < len(games)
    for name, profile in zip(names, counted.profiles, strict=True):
        wins = Counter(
            game.bots.index(name)
            for game in games
            if {b for b, place in zip(game.bots, game.places, strict=True) if place == 1} == {name}
        )
        assert profile.games_by_seat == [4] * rules.sides
        assert profile.wins_by_seat == [wins[side] for side in range(rules.sides)]
        assert profile.slowest_move == pytest.approx(0.007)
        kinds = [f.kind for game in games for f in game.faults if game.bots[f.seat] == name]
        assert profile.faults == Counter(kinds)

        def count(pattern, name=name):
            seats = [(g, seat) for g in clean for seat, bot in enumerate(g.bots) if bot == name]
            return sum(len(re.findall(f"@{seat} {pattern}", lines[g.id])) for g, seat in seats)

        pickups, by_choice = (
            count("(had to pick|chose to pick|picked) up"),
            count("chose to pick up"),
        )
        habits = {0: pickups, 1: by_choice, 2: count("[^@]* burned the pile")}
        assert profile.style == stats.Style(len(clean), Counter(habits))


def test_a_pairs_games_are_listed_by_their_ids(tmp_path):
    results = make_results(tmp_path / "results", FIELD[:4], make_rules(seats=3), deals=3)
    site, games = publish(results, tmp_path / "site", replays=0), stored_games(results)
    (better, worse), (outcomes, _) = next(iter(matches_of(site).items()))
    listed = {
        f"{lineup}-{index // 3}-{index % 3}": letter
        for lineup, letters in outcomes.items()
        for index, letter in enumerate(letters)
    }
    gaps = {
        game.id: game.places[game.bots.index(worse)] - game.places[game.bots.index(better)]
        for game in games.values()
        if {better, worse} < set(game.bots)
    }
    assert len(gaps) == 18
    assert listed == {id: "w" if gap > 0 else "l" if gap < 0 else "t" for id, gap in gaps.items()}


def test_the_sample_is_the_first_deals_and_is_stated(tmp_path, monkeypatch):
    results = make_results(tmp_path / "results", deals=5)
    monkeypatch.setattr(stats, "SAMPLE_MOVES", 1950)
    samples = [profile.sample for profile in stats_of(results)[0].profiles]
    assert {side.game % 10 for sample in samples for side in sample} == {0, 1, 2, 3}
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
    counted, _ = stats_of(results)
    assert not counted.every_lineup_sampled
    assert min(profile.style.games for profile in counted.profiles) >= 4


@pytest.mark.not_quick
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


@pytest.mark.parametrize(("suffix", "format"), [("csv", "csv"), ("md", "markdown")])
def test_downloads_are_the_commands_own_tables(club, suffix, format):
    printed = arena("leaderboard", "--format", format, cwd=club).stdout
    assert (club / f"site/leaderboard.{suffix}").read_text("utf-8") == printed


def test_the_same_results_give_the_same_site(club, tmp_path):
    arena_process("publish", tmp_path, "--replays", 100, "--title", "Test cup", cwd=club)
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
    game = forge_a_move(results)
    with pytest.raises(ArenaError, match=f"Game {game.id}: move 6 of round 1 is not legal"):
        publish(results, tmp_path / "site")
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("firm", [0, 2])
def test_the_headline_leaves_provisional_bots_out(tmp_path, monkeypatch, firm):
    results = make_results(tmp_path / "results")
    names = stats_of(results)[1]
    rough = names[: 3 - firm]
    monkeypatch.setattr("arena.publish.site.bots.provisional_bots", lambda *_: set(rough))
    with open_results(results) as stored:
        front = Site(stored, Options("Club", served=True), (), Memory()).files()["index.html"]()
    headline = re.search(r'<p class="lede">(.*?)</p>', front, re.DOTALL)[1]
    assert [name for name in names if f">{name}<" in headline] == names[3 - firm :]
    assert ("leaves out 1 provisional rating." if firm else "too early to say") in headline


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


@pytest.mark.not_quick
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


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("cs101_hw3_ada cs101_hw3_bob rank_order", "…ada …bob rank_order"),
        ("cs101_hw3_ada cs101_hw3_bob cs101_hw4_ada cs101_hw4_eve", "…hw3_ada …bob …hw4_ada …eve"),
        ("cs101student0417 cs101student0418", "…0417 …0418"),
        ("HomeworkAda HomeworkBob bot_1 bot_2", "…Ada …Bob bot_1 bot_2"),
        ("cs101_hw3_ada cs101_hw3_ada_2", "…ada …ada_2"),
    ],
)
def test_labels_leave_out_what_long_names_share(names, labels):
    assert short_labels(names.split()) == labels.split()
