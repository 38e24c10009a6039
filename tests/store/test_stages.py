"""A stage has bots and deals of its own, and stays out of the league."""

import pytest

from arena import api
from arena.store import Stage, claim_results, open_results
from tests.publish.site.stores import make_results
from tests.support import arena, arena_process, exported

FINAL = Stage("Spring final", "final", {"top": 2})


@pytest.fixture
def league(tmp_path):
    return api.Results(make_results(tmp_path / "results"))


def test_the_league_does_not_change(tmp_path, league):
    before = league.leaderboard().to_dict(), list(league.games()), league.history()
    make_results(tmp_path / "results", ["ada", "bob", "newcomer"], deals=3, stage=FINAL)
    assert (league.leaderboard().to_dict(), list(league.games()), league.history()) == before
    assert exported(tmp_path, "--all") == before[1]


def test_its_games_are_fresh_and_can_be_read_and_verified(tmp_path, league):
    make_results(tmp_path / "results", ["ada", "bob"], stage=FINAL)
    games = exported(tmp_path, "--stage", "spring FINAL")
    old_deals = [game["rounds"][0]["deal"] for game in league.games()]
    assert [game["rounds"][0]["deal"] in old_deals for game in games] == [False] * 4
    assert "Verified 16 games" in arena("verify", cwd=tmp_path).stdout
    sent = arena("replay", games[0]["id"], "--transcript", 0, cwd=tmp_path).stdout
    assert '"type":"end"' in sent
    with open_results(tmp_path / "results", FINAL.name) as final:
        assert (final.stage, [run.id for run in final.runs]) == (FINAL, [2])


def test_an_unknown_stage_is_refused(league):
    with pytest.raises(api.UsageError, match=r"Unknown stage 'final'.*league"):
        next(league.games(stage="final"))


def test_a_second_claim_is_refused_and_does_not_free_the_first(tmp_path, league):
    with claim_results(tmp_path / "results"):
        for _ in range(2):
            with pytest.raises(api.ArenaError, match="Another tournament"):
                claim_results(tmp_path / "results").__enter__()
        for name in "ab":
            (tmp_path / "bots" / name).mkdir(parents=True)
        other = arena_process("tournament", "bots", cwd=tmp_path, status=1)
        assert "Another tournament" in other.stderr
