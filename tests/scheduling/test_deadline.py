"""`--finish-in`, and what a run says of its pace. benchmarks/deadline.py shows how exact it is."""

from collections import Counter

import pytest

from arena import api
from tests.support import add_python_bot, arena, exported, leaderboard, tournament

SLEEPS = "time.sleep({} * ('legal' in message))"


@pytest.fixture
def club(tmp_path):
    add_python_bot(tmp_path, "one")
    add_python_bot(tmp_path, "two")
    return tmp_path


def test_every_lineup_ends_level_and_the_result_is_an_ordinary_ladder(club):
    add_python_bot(club, "sleepy", SLEEPS.format(0.001))
    arena("tournament", "bots", "--finish-in", "6s", cwd=club)
    games = Counter((game["id"].split("-")[0], game["id"][-1]) for game in exported(club))
    (deals,) = set(games.values())
    assert len(games) == 6
    board = leaderboard(club)
    assert board["games"] == board["planned_games"] == 6 * deals
    grown = arena("tournament", "bots", "--deals", deals + 1, cwd=club)
    assert f"6 to play, {6 * deals} stored" in grown.stderr
    arena("verify", cwd=club)


def test_it_stops_at_the_deals_that_are_given(club):
    tournament(club, "--finish-in", "1h", deals=7)
    tournament(club, "--results", "plain", deals=7)
    assert exported(club) == exported(club, "--results", "plain")
    assert leaderboard(club) == leaderboard(club, "--results", "plain")


def test_too_little_time_is_refused_with_advice_that_can_be_followed(club):
    add_python_bot(club, "slow", SLEEPS.format(0.5))
    said = tournament(club, "--finish-in", "15s", "--jobs=2", status=1).stderr
    assert all(words in said for words in ("cannot fit in 15 s", "mostly for slow", "--game-time"))
    assert not (club / "results").exists()


def test_a_first_move_that_outlasts_the_deadline_is_not_waited_for(club):
    add_python_bot(club, "slow", SLEEPS.format(3000))
    said = tournament(club, "--finish-in", "30s", "--move-time", 3600, "--jobs=3", status=1).stderr
    assert all(words in said for words in ("cannot fit in 30 s", "mostly for slow"))


def first_news(club, wanted, **settings):
    """Stops the tournament there."""

    def stop_at(news):
        if wanted(news):
            raise StopIteration(news)

    with pytest.raises(RuntimeError) as stopped:
        api.tournament(club / "bots", results=club / "results", on_progress=stop_at, **settings)
    return stopped.value.__cause__.value


def test_games_are_counted_as_they_end_and_the_slow_bot_is_named(club):
    add_python_bot(club, "two", SLEEPS.format(0.01))
    news = first_news(club, lambda news: news.unit == "games" and news.done and "ETA" in str(news))
    assert "mostly for two" in news.outlook
    assert api.Results(club / "results").leaderboard().to_dict()["games"] == 0


def test_a_slow_bot_is_timed_before_any_of_its_games_has_ended(club):
    add_python_bot(club, "two", SLEEPS.format(0.9))
    news = first_news(club, lambda news: "this will take" in news.text or news.done > 2, jobs=1)
    assert "hours, mostly for two" in news.text


def test_the_plan_shows_the_longest_that_the_run_could_take(club):
    said = tournament(club, "--game-time", 100, "--jobs=2", deals=3).stderr
    assert "Longest   10 minutes" in said
