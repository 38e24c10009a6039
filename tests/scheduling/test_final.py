"""`arena final`, with real bots. A wide margin and short games keep it quick."""

import json
import shutil

import pytest
from click.testing import CliRunner

from arena import api
from arena.cli.main import cli
from arena.errors import ArenaError, UsageError
from arena.settings import load_settings
from arena.standings import compute_standings
from arena.standings.podium import latest_final
from arena.store import ResultsWriter, claim_results, open_results
from arena.workflows.final import run_final
from arena.workflows.progress import Reporter
from tests.support import SEED, add_python_bot, add_shipped, arena, exported, leaderboard, slow

MARGIN = 0.2
# Its play depends on how long its process has lived, so other bounds of a batch would show.
MOODY = "move = message.get('id', 0) % 2 if message.get('phase') == 'arrange' else 0"


def league(folder, deals=2, **settings):
    api.tournament(folder / "bots", results=folder / "results", deals=deals, seed=SEED, **settings)


def final(folder, said=None, margin=MARGIN, **flags):
    settings = load_settings({"results": folder / "results", **flags}, folder / "bots")
    return run_final(settings, 100 * margin, Reporter(None if said is None else said.append))


def games(folder, stage=None):
    with open_results(folder / "results", stage) as results:
        return [(game.id, game.rounds) for game in results.games()]


@pytest.fixture(scope="module")
def after_league(tmp_path_factory):
    folder = tmp_path_factory.mktemp("league")
    add_shipped(folder, "tactician.py", "random.py")
    add_python_bot(folder, "moody", MOODY)
    add_python_bot(folder, "plain")
    league(folder)
    return folder


@pytest.fixture(scope="module")
def after_final(after_league, tmp_path_factory):
    folder = shutil.copytree(after_league, tmp_path_factory.mktemp("final"), dirs_exist_ok=True)
    done = arena("final", "bots", "--margin", 100 * MARGIN, "--format", "json", cwd=folder)
    return folder, json.loads(done.stdout)


@pytest.fixture
def unsettled(after_league, tmp_path):
    return shutil.copytree(after_league, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def settled(after_final, tmp_path):
    return shutil.copytree(after_final[0], tmp_path, dirs_exist_ok=True)


def test_the_top_are_ordered_or_level(after_final):
    folder, answer = after_final
    ranges = {bot["name"]: (bot["rank_low"], bot["rank_high"]) for bot in answer["ranking"]}
    assert answer["settled"]
    assert ranges == {"tactician": (1, 1), "moody": (2, 3), "plain": (2, 3), "random": (4, 4)}
    assert answer["games"] == len(exported(folder, "--stage", "final")) > 0
    with open_results(folder / "results") as results:
        assert latest_final(results).to_dict() == answer


def test_the_league_is_left_as_it_was(after_league, after_final):
    folder, _ = after_final
    assert games(folder) == games(after_league)
    saved = [(f / "results" / "leaderboard.json").read_text() for f in (folder, after_league)]
    assert saved[0] == saved[1]
    decks = [{rounds[0].deck for _, rounds in games(folder, stage)} for stage in (None, "final")]
    assert decks[0].isdisjoint(decks[1])
    with open_results(after_league / "results") as results:
        assert latest_final(results) is None


def test_it_verifies_and_its_bots_repeat_it(after_final):
    folder, answer = after_final
    done = arena("verify", "--rerun", "bots", "--bot", "moody", cwd=folder)
    assert f"{answer['games'] + len(games(folder)):,} games" in done.stdout


def test_asking_again_plays_nothing(settled, after_final, monkeypatch):
    before = (settled / "results" / "arena.sqlite").read_bytes()
    monkeypatch.chdir(settled)
    table = CliRunner().invoke(cli, ["final", "bots", "--margin", "20%"]).stdout
    assert f"The top 3 are settled, after {after_final[1]['games']} games" in table
    assert "share the place" in " ".join(table.split())
    assert (settled / "results" / "arena.sqlite").read_bytes() == before


def test_an_interrupted_final_ends_with_the_same_games(unsettled, after_final, monkeypatch):
    add_batch, added = ResultsWriter.add_batch, []

    def interrupted(store, batch):
        added.append(batch)
        if len(added) == 7:
            raise KeyboardInterrupt
        add_batch(store, batch)

    monkeypatch.setattr(ResultsWriter, "add_batch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        final(unsettled, jobs=3)
    with open_results(unsettled / "results") as results:
        assert not latest_final(results).settled
    assert final(unsettled, jobs=1).to_dict() == after_final[1]
    assert games(unsettled, "final") == games(after_final[0], "final")


def test_a_deadline_leaves_it_unsettled(unsettled):
    answer = final(unsettled, margin=0.001, top=2, finish_in="2s")
    assert (answer.settled, answer.games) == (False, len(games(unsettled, "final")))


def test_a_league_that_has_grown_gets_a_new_final(settled):
    before = games(settled, "final")
    league(settled, deals=3)
    with open_results(settled / "results") as results:
        assert not latest_final(results).follows_from(results, compute_standings(results))
    assert final(settled, top=1).stage == "final-2"
    assert games(settled, "final") == before
    with open_results(settled / "results") as results:
        assert latest_final(results).follows_from(results, compute_standings(results))


def test_a_rerun_passes_over_the_final_games_of_a_bot_that_was_replaced(settled):
    add_python_bot(settled, "plain", "move = 0")
    league(settled)
    finals = exported(settled, "--stage", "final")
    kept = [game for game in finals if '"plain"' not in json.dumps(game)]
    assert len(kept) < len(finals)
    done = arena("verify", "--rerun", "bots", cwd=settled)
    assert f"{len(kept) + leaderboard(settled)['games']:,} games again" in done.stdout


@pytest.mark.parametrize("stage", [[], ["--stage", "final"]])
def test_an_excluded_winner_leaves_the_podium(settled, stage):
    arena("exclude", "tactician", "--reason", "It is the teacher's.", *stage, cwd=settled)
    with open_results(settled / "results") as results:
        old = latest_final(results)
    new = final(settled, top=9, finish_in="0.001")
    assert (old.settled, new.stage) == (False, "final-2")
    for answer in old, new:
        assert {bot.name for bot in answer.ranking} == {"moody", "plain", "random"}


def test_finalists_must_be_the_bots_that_the_league_rated(unsettled):
    add_python_bot(unsettled, "plain", "move = 0")
    (unsettled / "bots" / "moody.py").unlink()
    with pytest.raises(UsageError, match="plain has changed") as refusal:
        final(unsettled)
    assert "moody is missing" in str(refusal.value)


def test_a_newcomer_and_an_unfinished_league_are_warned_of(unsettled):
    add_python_bot(unsettled, "late", "move = 0")
    with claim_results(unsettled / "results") as store, store.transaction():
        store.add_run(deals=5, lineups=6, planned_games=60)
    final(unsettled, said := [], finish_in="0.001")
    warnings = " ".join(news.text for news in said if news.kind == "warning")
    assert "not in the final: late" in warnings
    assert "only 24 of its 60 games" in warnings


def test_a_finalist_that_cannot_start_today_stops_the_final(unsettled):
    with pytest.raises(ArenaError, match=r"(?s)tactician cannot play.*arena exclude"):
        final(unsettled, languages={"python": {"run": "false"}})
    with open_results(unsettled / "results") as results:
        assert latest_final(results) is None


def test_without_a_league_nothing_is_made(tmp_path):
    add_shipped(tmp_path, "random.py")
    with pytest.raises(UsageError, match="Run `arena tournament` first"):
        final(tmp_path)
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("table", [{"seats": 3}, slow({"rules": "teams"})])
def test_other_tables_take_their_rules_from_the_league(tmp_path, table):
    add_shipped(tmp_path, "tactician.py", "random.py")
    add_python_bot(tmp_path, "plain")
    league(tmp_path, deals=1, **table)
    answer = final(tmp_path, top=1)
    assert (answer.settled, answer.ranking[0].name) == (True, "tactician")
    assert {len(rounds[0].places) for _, rounds in games(tmp_path, "final")} == {
        table.get("seats", 4)
    }


@pytest.mark.parametrize("flags", [["--margin", "nan"], ["--margin", "0"], ["--margin", "two"]])
def test_a_bad_margin_is_refused(flags, tmp_path):
    assert "2 means 52%" in arena("final", "bots", *flags, cwd=tmp_path, status=2).stderr
