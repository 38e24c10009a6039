from dataclasses import replace
from pathlib import Path

import pytest

from arena.cli.tournament import command as tournament_command
from arena.errors import UsageError
from arena.limits import Limits
from arena.settings import load_settings
from arena.workflows.init import SAMPLE_SETTINGS
from arena.workflows.tournament import DEALS
from tests.palace.games import palace

EVERYTHING = """\
bots = "entries"
results = "out"
deals = 7
finish_in = "1h 30m"
game_time = 9
lineups = 9
seed = "café"
jobs = 3
cluster = "tcp://127.0.0.1:1"
move_time = 0.5
start-time = 3
memory = 100
processes = 2
disk = 1
sandbox = "off"
rules = "pressure"
seats = 3
opening = 0

[rule]
play_again = true
powers.7 = "lower"
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings_from(text, encoding="utf-8", **flags):
    Path("bots").mkdir(exist_ok=True)
    Path("arena.toml").write_bytes(text.encode(encoding))
    return load_settings(flags)


def test_every_flag_can_stand_in_the_file():
    flags = {parameter.name for parameter in tournament_command.params}
    assert all(flag in EVERYTHING.replace("-", "_") for flag in flags)
    settings = settings_from(EVERYTHING)
    assert settings.rules == palace("pressure", seats=3, play_again=True, powers={7: "lower"})
    assert settings.limits == Limits(0.5, 3, 100, 2, 1, 9)
    assert (settings.deals, settings.lineups, settings.seed, settings.jobs) == (7, 9, "café", 3)
    assert (settings.sandbox, settings.cluster) == ("off", "tcp://127.0.0.1:1")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (EVERYTHING.replace("\n", "\r\n"), "utf-8-sig"),
        (EVERYTHING, "utf-16"),
        (EVERYTHING.replace(" ", "\u00a0"), "utf-8"),
        (EVERYTHING, "cp1252"),
        (EVERYTHING.replace("deals", "Deals").replace("pressure", " Pressure"), "utf-8"),
        (EVERYTHING.replace("= 7", '= "7"').replace("true", '"Yes"'), "utf-8"),
    ],
)
def test_a_file_as_people_save_it(text, encoding):
    saved, clean = settings_from(text, encoding), settings_from(EVERYTHING)
    assert (saved, saved.rules) == (clean, clean.rules)


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [("90s", 90), ("20M", 1200), ("1.5 hours", 5400), ("1h30m", 5400), (45, 45)],
)
def test_durations(typed, seconds):
    assert load_settings({"finish_in": typed}).finish_in == seconds


@pytest.mark.parametrize("typed", ["", "soon", "0s", "-5m", "1h30", "5ms", "1e9", "721h"])
def test_what_is_no_duration(typed):
    with pytest.raises(UsageError, match="--finish-in must be a time such as"):
        load_settings({"finish_in": typed})


def test_flags_win_rule_by_rule():
    settings = settings_from(EVERYTHING, deals="2", rule=("play_again=false", "powers.J=reverse"))
    assert settings.deals == 2
    assert settings.rules == palace("pressure", seats=3, powers={7: "lower", 11: "reverse"})
    assert settings_from("seats = 2", rules="three-handed").rules.seats == 3


def test_the_file_beside_the_bots_is_second_choice_and_its_paths_are_its_own():
    Path("club/bots").mkdir(parents=True)
    Path("club/arena.toml").write_text('results = "out"')
    assert load_settings({}, Path("club/bots")).results == Path("club/out")
    assert load_settings({"results": "out"}, Path("club/bots")).results == Path("out")
    Path("arena.toml").write_text("deals = 5")
    assert load_settings({}, Path("club/bots")).results == Path("results")


def test_the_sample_shows_the_real_defaults():
    defaults = load_settings({"deals": DEALS})
    limits = [name for name, default in vars(Limits()).items() if default]
    text = SAMPLE_SETTINGS.read_text()
    for key in ("results", "deals", "lineups", "sandbox", "rules", "seats", *limits):
        assert f"# {key} =" in text
        text = text.replace(f"# {key} =", f"{key} =")
    assert replace(settings_from(text), file=None, bots=None) == defaults


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("deals = 3\nseats = = 2", "line 2"),
        ('deals = 3\nseed = "open', "line 2"),
        ("\n\ndeal = 3", "line 3: Unknown setting 'deal'. Did you mean deals?"),
        ("\ndeals = true", "line 2: deals must be a whole number"),
        ("move_time = -1", "line 1: move_time must be"),
        ("move_time = 1\nmove-time = 2", "set twice"),
        ('\nrules = "nope"', "line 2: Unknown rules preset"),
        ("[rule]\njump_in = 3", "line 2: jump_in cannot be 3"),
        ("[rule]\njump_in = true\ndeals = 3", "Move deals above the first [heading]"),
        ('[rule.powers]\n7 = "fly"', "powers.7: Unknown power"),
        ("#" * 70_000, "over 16 KiB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_broken_file_is_named_with_its_line(text, words):
    with pytest.raises(UsageError, match=r"arena\.toml") as refusal:
        settings_from(text)
    assert words in str(refusal.value)
