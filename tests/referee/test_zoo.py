"""Every bot in zoo/ through the real command and sandbox, with the fault it must get or none."""

import os
import shutil
import tracemalloc
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest

from arena.builds import build, load_languages
from arena.limits import Limits
from arena.referee.faults import CAUSES, LINE_KEPT, STDERR_KEPT
from arena.referee.protocol import MAX_LINE
from arena.referee.table import Conditions, Table
from arena.sandbox import open_sandbox
from arena.submissions import read_submission
from tests.palace.games import palace
from tests.support import arena_process, exported, leaderboard, needs, tournament

ZOO = Path(__file__).parent / "zoo"
# Honest bots are charged CPU time only, so short limits are safe however busy the machine is.
SHORT = ("--move-time", 0.15)
FEW_MOVES = ("--rule", "stall_limit=4")
FINE = None

# For each tournament its flags, and for each bot its kind of fault and words from its report.
# The groups are small, since every pair of bots meets.
GROUPS = {
    "odd but fine": (
        FEW_MOVES,
        {"floods_stderr": FINE, "odd_output": FINE, "longest_line": FINE, "byte_by_byte": FINE},
    ),
    "unusual but fine": (
        (*SHORT, *FEW_MOVES),
        {"forbidden_call": FINE, "closes_stderr": FINE},
    ),
    "slow to start": ((*SHORT, *FEW_MOVES), {"starts_slowly_enough": FINE}),
    "lines": (
        (),
        {
            "endless_line": ("protocol", "line 2 of stdout is over 64 KiB"),
            "line_too_long": ("protocol", "line 2 of stdout is over 64 KiB"),
            "answers_twice": ("protocol", "line 3 of stdout answers message 1 again"),
            "invalid_utf8": ("protocol", r'"note":"caf\xe9"'),
            "nested_json": ("protocol", "nested too deeply"),
        },
    ),
    "not answers": (
        (),
        {
            "debug_text": ("protocol", "line 2 of stdout is not JSON: print debug text to stderr"),
            "python_dict": ("protocol", "keys need double quotes"),
            "bare_number": ("protocol", "is not a JSON object"),
            "no_id": ("protocol", 'has no "id"'),
            "no_move": ("illegal", 'has no "move"'),
        },
    ),
    "moves": (
        (),
        {
            "move_true": ("illegal", "not an integer"),
            "move_float": ("illegal", "not an integer"),
            "move_negative": ("illegal", "out of range"),
            "move_too_big": ("illegal", "out of range"),
        },
    ),
    "exits": (
        (),
        {
            "exits_mid_game": ("crash", "RuntimeError: out of ideas"),
            "segfault": ("crash", "killed by SIGSEGV"),
            "exits_leaving_child": ("crash", "exited early"),
        },
    ),
    "closes": (
        (),
        {
            "closes_stdout": ("crash", "closed its stdin or stdout"),
            "closes_stdin": ("crash", "closed its stdin or stdout"),
            "closes_stdin_and_guesses": ("crash", "closed its stdin or stdout"),
        },
    ),
    "silence": (
        SHORT,
        {
            "never_reads": ("timeout", "asleep or blocked"),
            "forgets_to_flush": ("timeout", "waiting for input: did you flush?"),
            "forgets_newline": ("timeout", "end each answer with a newline"),
            "stops_itself": ("timeout", "asleep or blocked"),
        },
    ),
    "sleep": (
        SHORT,
        {
            "sleeps": ("timeout", "asleep or blocked"),
            "sleeps_and_logs": ("timeout", "asleep or blocked"),
            "answers_late": ("timeout", "asleep or blocked"),
        },
    ),
    **{
        bot: (SHORT, {bot: ("timeout", "took over 0.15 s of CPU time")})
        for bot in ("spins", "thinks_in_child", "thinks_off_turn")
    },
    "blank lines": (
        SHORT,
        {
            "endless_blank_lines": ("timeout", "blank lines arrived"),
            "endless_marks": ("timeout", "blank lines arrived"),
        },
    ),
    "greed": (
        ("--memory", 64, "--disk", 4, "--processes", 4, "--move-time", 20),
        {
            "hoards_memory": ("resource", "held over 64 MiB of memory"),
            "fills_disk": ("resource", "kept over 4 MiB under $TMPDIR"),
            "forks_many": ("resource", "ran over 4 processes"),
        },
    ),
}


def play(folder, names, *flags, **options):
    """The games of a tournament between these zoo bots and `steady`."""
    (folder / "bots").mkdir(parents=True, exist_ok=True)
    for name in ["steady", *names]:
        shutil.copy(ZOO / f"{name}.py", folder / "bots")
    tournament(folder, *flags, **{"deals": 1} | options)
    games = exported(folder)
    assert games
    assert not faults_of("steady", games)
    return games


def faults_of(bot, games):
    return [f for game in games for f in game["faults"] if game["bots"][f["seat"]] == bot]


def kinds_by_batch(bot, games):
    """For each batch, the bot's kind of fault or None in each game, in the order of play."""
    batches = defaultdict(list)
    for game in games:
        lineup, _, rotation = game["id"].split("-")
        kinds = [fault["kind"] for fault in faults_of(bot, [game])]
        assert len(kinds) <= 1
        batches[lineup, rotation].append(kinds[0] if kinds else None)
    return list(batches.values())


def report(folder, bot):
    return (folder / "results" / "reports" / f"{bot}.txt").read_text(encoding="utf-8")


def test_every_zoo_bot_is_tested():
    tests = "".join(path.read_text(encoding="utf-8") for path in ZOO.parent.glob("test_*.py"))
    assert [path.stem for path in ZOO.glob("*.py") if f'"{path.stem}"' not in tests] == []


@pytest.mark.parametrize(
    "start",
    [
        "fork",
        pytest.param("exec", marks=pytest.mark.slow),
        pytest.param("bubblewrap", marks=[pytest.mark.slow, needs("bwrap")]),
    ],
)
@pytest.mark.parametrize("group", GROUPS)
def test_each_bot_gets_its_fault(tmp_path, monkeypatch, group, start):
    if start == "exec":
        monkeypatch.setattr("arena.builds.recipe.may_shadow", lambda *_: True)
    elif start == "bubblewrap":
        monkeypatch.setenv("ARENA_SANDBOX_BACKEND", start)
    flags, expected = GROUPS[group]
    games = play(tmp_path, expected, *flags)
    for bot, outcome in expected.items():
        faults = faults_of(bot, games)
        if outcome is FINE:
            assert not faults, report(tmp_path, bot)
            continue
        kind, words = outcome
        assert {fault["kind"] for fault in faults} == {kind}, bot
        assert {(kind, fault["detail"]) for fault in faults} <= set(CAUSES.values())
        assert words in report(tmp_path, bot)
        assert "\x1b" not in report(tmp_path, bot)
        against_steady = [game for game in games if set(game["bots"]) == {bot, "steady"}]
        assert len(faults_of(bot, against_steady)) == len(against_steady) == 2, bot
        assert all(game["places"][game["bots"].index(bot)] == 2 for game in against_steady)


def test_bots_that_do_not_start_play_no_game(tmp_path):
    reasons = {
        "bad_import": "No module named 'a_library_nobody_has'",
        "starts_slowly": "did not answer in time",
        "never_flushes": "did not answer in time",
    }
    games = play(tmp_path, [*reasons, "closes_stderr"], "--start-time", 1, "--jobs", 4)
    assert not {bot for game in games for bot in game["bots"]} & set(reasons)
    bots = {bot["name"]: bot for bot in leaderboard(tmp_path)["bots"]}
    for name, reason in reasons.items():
        assert bots[name]["status"] == "startup_failed"
        assert reason in bots[name]["reason"]


def test_a_fault_between_games_costs_the_next_and_then_a_new_process_plays(tmp_path):
    games = play(tmp_path, ["exits_after_each_game"], deals=6)
    assert kinds_by_batch("exits_after_each_game", games) == [[None, "crash"] * 3] * 2


def test_guessed_answers_count_until_the_input_backs_up(tmp_path):
    games = play(tmp_path, ["guesses"], *SHORT, deals=4)
    faults = {(fault["kind"], fault["detail"]) for fault in faults_of("guesses", games)}
    assert faults == {("timeout", "stopped reading its input")}
    assert any(len(game["rounds"][0]["moves"]) > 20 for game in games)


def test_three_faults_running_bench_a_bot_for_that_batch_only(tmp_path):
    games = play(tmp_path, ["faults_by_dice"], deals=60)
    batches = []
    for kinds in kinds_by_batch("faults_by_dice", games):
        batches += [kinds[:50], kinds[50:]]
    forgiven = 0
    for kinds in batches:
        story = "".join({None: ".", "illegal": "x", "benched": "b"}[kind] for kind in kinds)
        before, _, after = story.partition("xxx")
        assert "b" not in before
        assert after == "b" * len(after)
        forgiven += before.count("xx.")
    assert forgiven, "a clean game resets the count"
    assert any(first[-1] == "benched" != second[0] for first, second in (batches[:2], batches[2:]))


def test_a_bot_that_faults_while_ahead_still_loses(tmp_path):
    games = [game for game in play(tmp_path, ["faults_while_ahead"], deals=10) if game["faults"]]
    assert games
    for game in games:
        seat = game["faults"][0]["seat"]
        assert game["rounds"][0]["moves"][-1] == [seat, {"action": "forfeit"}]
        assert (game["places"][seat], game["places"][1 - seat]) == (2, 1)


def test_the_others_play_on_at_a_larger_table(tmp_path):
    games = play(tmp_path, ["no_move", "exits_mid_game", "odd_output"], "--seats", 4, deals=4)
    for game in games:
        moves = game["rounds"][0]["moves"]
        first, second = (seat for seat, move in moves if move["action"] == "forfeit")
        assert (game["places"][first], game["places"][second]) == (4, 3)
        assert {game["bots"][first], game["bots"][second]} == {"no_move", "exits_mid_game"}
        assert len(moves) > 20
    assert kinds_by_batch("no_move", games) == [["illegal"] * 3 + ["benched"]] * 4


def test_one_seat_forfeits_for_its_whole_team(tmp_path):
    games = play(tmp_path, ["move_true"], "--rules", "teams", deals=4)
    for game in games:
        assert game["places"] == [2 if bot == "move_true" else 1 for bot in game["bots"]]
    assert kinds_by_batch("move_true", games) == [["illegal"] * 3 + ["benched"]] * 2


def test_faults_are_the_same_in_every_run_and_with_any_jobs(tmp_path):
    bots = ["exits_mid_game", "answers_twice", "spins"]
    serial = play(tmp_path / "1", bots, *SHORT, "--jobs", 1)
    parallel = play(tmp_path / "5", bots, *SHORT, "--jobs", 5, run=arena_process)
    assert serial == parallel
    assert len({fault["kind"] for game in serial for fault in game["faults"]}) == 3


@pytest.mark.parametrize("backend", ["landlock", pytest.param("bubblewrap", marks=needs("bwrap"))])
def test_nothing_is_left_running_or_on_disk(tmp_path, backend):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    env = {"TMPDIR": str(scratch), "ARENA_CACHE": str(tmp_path / "cache")}
    env["ARENA_SANDBOX_BACKEND"] = backend
    bots = ["detached_child", "ignores_end_of_input", "exits_leaving_child"]
    games = play(tmp_path, bots, *FEW_MOVES, env=env, run=arena_process)
    assert {game["bots"][f["seat"]] for game in games for f in game["faults"]} == {bots[2]}
    # Every process of that run has one of those folders in its environment.
    survivors = []
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError):
            if bytes(tmp_path) in Path("/proc", pid, "environ").read_bytes():
                survivors.append(pid)
    assert survivors == []
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("bot", ["floods_stderr", "endless_line", "endless_blank_lines", "guesses"])
def test_the_referee_retains_little_of_a_flood(bot):
    languages, sandbox = load_languages(), open_sandbox("auto")
    programs = [
        build(read_submission(ZOO / f"{name}.py"), languages, sandbox).program
        for name in (bot, "steady")
    ]
    diagnostics = []
    with Table(programs, Conditions(palace(), Limits(move_time=0.3), sandbox)) as table:
        tracemalloc.start()
        try:
            for deal in range(1 if "endless" in bot else 4):
                diagnostics += table.play(b"%d" % deal, (0, 1))[1]
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert peak < 16 * MAX_LINE  # each of these bots writes megabytes, or would
    assert bool(diagnostics) == (bot != "floods_stderr")
    assert all(len(e.line) <= LINE_KEPT and len(e.stderr) <= STDERR_KEPT for e in diagnostics)
