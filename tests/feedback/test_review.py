import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from arena import api
from arena.palace import Game, make_rules
from arena.palace.adapter.topics import difference_of
from arena.palace.moves import FLIPS, PASS, PICKUP, Move
from arena.scheduling.review import BOT
from benchmarks.review import FLAWED_BOT, simulated_review
from tests.support import BOTS, ROOT, SEED, add_python_bot, arena, needs, slow

FOUR_IN_A_ROW = ROOT / "examples" / "games" / "four_in_a_row.py"
# Whoever takes the last stone wins. It is best to leave a multiple of four.
NIM = """
import random
class Game:
    def __init__(self, rules, seed):
        self.stones = random.Random(seed).randint(9, 40) if rules.get("dice", True) else 10
        self.seat, self.legal = 0, [1, 2, 3]
    def apply(self, index):
        self.stones -= self.legal[index]
        self.places = [1, 2] if self.seat == 0 else [2, 1]
        self.seat, self.legal = 1 - self.seat, [1, 2, 3][: self.stones]
    def view(self, seat):
        return {"stones": self.stones}
"""
KINDS = """
    def move_kind(self, move):
        return "last" if move == self.stones else "other"
"""
PLAYS_NIM = "if 'view' in message: move = max(message['view']['stones'] % 4 - 1, 0)"


def flawed(flaw):
    return f"FLAW={flaw} {shlex.quote(str(FLAWED_BOT))}"


def review(bot, *flags, deals=20, **options):
    done = arena("review", bot, "--seed", SEED, "--deals", deals, *flags, **options)
    return json.loads(done.stdout) if "json" in flags else done.stdout


def as_json(bot, *flags, **options):
    return review(bot, "--format", "json", *flags, **options)


@pytest.mark.parametrize(
    ("flaw", "kind", "detail", "deals"),
    [
        ("worst_up", "arrange", "face_up", 60),
        slow("one_at_a_time", "count", "more_low", 300),
        slow("highest", "rank", "lower", 100),
        slow("hoards_powers", "pickup", "lay", 100),
    ],
)
def test_a_planted_flaw_comes_first(flaw, kind, detail, deals):
    result = as_json(flawed(flaw), "--coach", "rank_order", deals=deals)
    first = result["findings"][0]
    assert (first["kind"], first["detail"]) == (kind, detail)
    assert 0 < first["low"] < first["gain"] < first["high"]
    assert result["score"] < result["coach_score"] == 0.5
    assert (result["faults"], result["deals"]) == (0, deals)
    assert len({example["position"] for example in first["examples"]}) == 3


def test_an_examples_command_puts_the_bot_in_that_position_and_any_jobs_give_one_review():
    flags = flawed("highest"), "--coach", "rank_order"
    result = as_json(*flags, "--jobs", 1, deals=40)
    assert as_json(*flags, "--jobs", 3, deals=40) == result
    for example in result["findings"][0]["examples"]:
        turn, (_, *command) = example["turn"], shlex.split(example["reproduce"])
        assert example["coach_move"]["rank"] < example["move"]["rank"]
        assert json.loads(Path(command[-2]).read_text().splitlines()[-1]) == turn
        assert example["coach_move"] in turn["legal"]
        label = {11: "J", 12: "Q", 13: "K", 14: "A"}.get(rank := example["move"]["rank"], rank)
        assert f"Its last answer: play {label}" in arena(*command).stdout


def test_a_function_is_reviewed_and_the_caller_hears_of_the_progress(tmp_path):
    news, page = [], tmp_path / "page.html"
    asked = {"deals": 60, "seed": SEED, "output": page, "on_progress": news.append}
    result = api.review(lambda turn: 0, coach="rank_order", **asked)
    assert result.findings[0]["kind"] == "arrange"
    assert result.to_dict()["findings"] == result.findings
    assert page.read_text("utf-8") == result.page()
    assert "Your bot: arrange" in str(result)
    assert {"Watching", "Measuring"} <= {step.text for step in news if step.finished}


def test_a_bot_that_plays_as_its_coach_does_has_no_finding(tmp_path):
    twin = tmp_path / "twin.py"
    twin.write_text((BOTS / "tactician.py").read_text() + "# a copy\n")
    result = as_json(twin, "--coach", "tactician", deals=4)
    assert (result["findings"], result["stages"]) == ([], [])
    assert result["score"] == result["coach_score"]


@pytest.mark.not_quick
def test_luck_is_seldom_a_finding_and_a_real_gain_is_measured_on_deals_of_its_own():
    assert sum(bool(simulated_review(seed, 40).gains) for seed in range(100)) <= 5
    measured = simulated_review(0, gain=0.2)
    [(arm, gain)] = measured.gains
    assert arm.topic.detail == "0"
    assert gain.low < 0.2 < gain.high
    assert measured.fresh.trials[BOT][0].batches[0].first_deal >= 200  # after the search's


@pytest.mark.parametrize("flags", [[], ["--rules", "teams"], ["--rules", "continuous"]])
def test_the_coach_hears_every_event_once_and_sees_only_the_bots_seat(tmp_path, flags):
    """It counts the pile from its events, and crashes if a turn disagrees."""
    counting = """
        if message["type"] == "start":
            pile, seat = [], message["seat"]
        for event in message.get("events", []):
            if event["action"] in ("play", "flip"):
                pile += [event["rank"]] * event.get("count", 1)
            elif event["action"] in ("pickup", "burn"):
                assert pile == event["cards"]
                pile = []
        if message["type"] == "turn":
            assert (pile, seat) == (message["pile"], message["seat"])
            assert not any("hand" in player for player in message["players"])
    """
    coach = add_python_bot(tmp_path, "counter", counting)
    result = as_json("rank_order", "--coach", coach, "--rule=stall_limit=20", *flags, deals=2)
    assert result["stages"]


def test_a_bot_that_faults_is_told_that_first(tmp_path):
    sometimes = "if message['type'] == 'start' and message['seed'] % 8 == 0: 1 / 0"
    told = review(add_python_bot(tmp_path, "shaky", sometimes), "--coach", "rank_order", deals=4)
    assert re.match(r"Your bot faulted in \d+ of \d+ games", told)
    assert told.index("ZeroDivisionError") < told.index("The coach, rank_order, scores")
    _, *command = shlex.split(re.search(r"arena check .*", told)[0])
    assert "ZeroDivisionError" in arena(*command, status=1).stdout

    result = as_json(add_python_bot(tmp_path, "wrong", "move = -1"), "--coach", "rank_order")
    assert (result["score"], result["coach_score"], result["findings"]) == (0, None, [])
    assert result["first_fault"]["kind"] == "illegal"


def test_a_bot_that_cannot_bear_being_overruled_is_told_so(tmp_path):
    trusting = """
        if message.get("phase") == "arrange":
            chosen = message["legal"][0]["face_up"]
        for event in message.get("events", []):
            if event["action"] == "arrange" and event["seat"] == message.get("seat"):
                assert event["face_up"] == chosen
    """
    result = as_json(add_python_bot(tmp_path, "t", trusting), "--coach", "rank_order", deals=4)
    assert result["faults"] == 0
    assert "It may count on its own answers being played" in result["notes"][0]


def test_a_coachs_fault_is_not_the_bots(tmp_path):
    coach = add_python_bot(tmp_path, "bad", "if message.get('id') == 3: 1 / 0")
    error = arena("review", "rank_order", "--coach", coach, status=1).stderr
    assert "The coach bad faulted" in error
    assert "ZeroDivisionError" in error


@needs("g++")
def test_the_coach_is_the_strongest_that_can_run(tmp_path):
    few = "random", "--rule=stall_limit=2", "--rule=setup=none"
    assert as_json(*few, deals=1)["coach"] == "champion"
    (tmp_path / "bwrap").symlink_to(shutil.which("bwrap") or "none")
    assert as_json(*few, deals=1, env={"PATH": str(tmp_path)})["coach"] == "tactician"


@needs("g++")
@pytest.mark.slow
def test_the_second_coach_shows_a_rule_of_thumb_that_the_strongest_breaks():
    result = as_json(flawed("one_at_a_time"), deals=200)
    first = result["findings"][0]
    assert (result["coach"], first["coach"], first["kind"]) == ("champion", "tactician", "count")
    assert len({one["title"] for one in result["findings"]}) == len(result["findings"])


def test_a_tournaments_seed_deals_and_time_are_not_the_reviews(tmp_path):
    (tmp_path / "arena.toml").write_text(f'seed = "{SEED}"\ndeals = 1\nfinish_in = "2h"\n')
    done = arena("review", "rank_order", "--coach", "rank_order", cwd=tmp_path)
    assert SEED not in done.stderr
    assert "at most 55 s" in done.stderr


def test_when_little_fits_in_the_time_it_says_so(tmp_path):
    result = arena("review", "random", "--coach", "rank_order", "--finish-in", "0.01")
    assert "Give a longer --finish-in" in result.stdout


@pytest.mark.parametrize(("source", "kinds"), [(NIM, {"stage"}), (NIM + KINDS, {"last", "other"})])
def test_another_game_has_its_own_kinds_or_else_stages(tmp_path, source, kinds):
    (game := tmp_path / "nim.py").write_text(source)
    coach, bot = add_python_bot(tmp_path, "coach", PLAYS_NIM), add_python_bot(tmp_path, "one")
    result = as_json(bot, "--rules", game, "--coach", coach, deals=200)
    assert result["findings"]
    assert {finding["kind"] for finding in result["findings"]} <= kinds
    example = result["findings"][0]["examples"][0]
    assert example["position"] == f"stones: {example['turn']['view']['stones']}"
    assert (example["move"], example["coach_move"]) == (1, example["turn"]["view"]["stones"] % 4)
    assert "Its last answer: 1" in arena(*shlex.split(example["reproduce"])[1:]).stdout


def test_one_game_played_over_and_over_shows_nothing(tmp_path):
    (game := tmp_path / "nim.py").write_text(NIM)
    coach, bot = add_python_bot(tmp_path, "coach", PLAYS_NIM), add_python_bot(tmp_path, "one")
    flags = "--rules", game, "--rule=dice=false", "--coach", coach, "--against", bot
    result = as_json(bot, *flags, deals=100)
    assert result["coach_score"] > result["score"]
    assert not result["findings"]
    assert "--opening" in result["notes"][0]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--rules", FOUR_IN_A_ROW], "Name a strong bot with --coach"),
        (["--coach", "champoin"], "champion"),
        (["--deals", 10**6], "at most 20,000 deals"),
        (["--output", "main.py"], "Name an .html file"),
        (["--output", "nowhere/page.html"], "a folder that exists"),
    ],
)
def test_bad_input_is_refused_before_any_game(tmp_path, flags, words):
    assert words in arena("review", "random", *flags, cwd=tmp_path, status=2).stderr


def play(rank, count=1):
    return Move({"action": "play", "rank": rank, "count": count})


@pytest.mark.parametrize(
    ("own", "coachs", "named"),
    [
        (PICKUP, play(2), "pickup lay"),
        (play(10), PASS, "pickup take"),
        (FLIPS[0], PICKUP, "pickup take"),
        (play(4), play(4, 2), "count more_low"),
        (play(2, 2), play(2), "count fewer_high"),
        (play(10), play(9, 2), "special keep"),
        (play(14), play(15), "special spend"),
        (play(10), play(2), "rank power"),
        (play(9), play(3, 2), "rank lower"),
        (play(3), play(9), "rank higher_drawing"),
        (FLIPS[0], FLIPS[1], None),
    ],
)
def test_how_two_moves_differ(own, coachs, named):
    topic = difference_of(Game(make_rules(), seed=1)._round, own, coachs)
    assert (topic and f"{topic.kind} {topic.detail}") == named
