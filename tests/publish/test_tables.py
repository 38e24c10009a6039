import csv
import io
import json
import re
from itertools import combinations

import numpy as np
import pytest

from arena.errors import UsageError
from arena.publish.tables import render
from arena.records import UsageTotals
from arena.standings.leaderboard import standings_of
from arena.tables import markdown_cell, spreadsheet_cell
from benchmarks.ratings_fields import entrant, evenly_skilled, modelled, rate, tallies, tally

SKILLS = {"Zoë": 30, "007": 25.05, "rank_order": 25, "=evil|\x1b[2J<b>": 20}
BROKEN = entrant("broken")._replace(status="build_failed", reason="main.c:1: error\n\x1b[31mboom")


def games(skills=SKILLS):
    return modelled(skills, combinations(skills, 2), 100, np.random.default_rng(0))


@pytest.fixture(scope="module")
def standings():
    entrants = [entrant(name)._replace(author='@Åsa, "team" 4') for name in SKILLS]
    return standings_of([BROKEN, *entrants], tallies(games()), 1200)


def spreadsheet(text):
    return list(csv.DictReader(io.StringIO(text.encode().decode("utf-8-sig"), newline="")))


def test_json_lists_the_best_first_and_those_that_did_not_play_last(standings):
    document = json.loads(render(standings, "json"))
    best, *_, broken = document["bots"]
    assert document["games"] == 1200
    assert [bot["rank"] for bot in document["bots"]] == [1, 2, 3, 4, None]
    assert (best["name"], best["status"], best["games"], best["faults"]) == ("Zoë", "ok", 600, 0)
    assert best["low"] < best["mu"] < best["high"] < best["mu"] + 2 * best["sigma"]
    assert sum(bot["wins"] for bot in document["bots"]) == 1200
    assert broken == {
        **dict.fromkeys(["rank", "author", "mu", "sigma", "low", "high", "rank_low", "rank_high"]),
        **dict.fromkeys(["games", "wins", "faults", "stalls"], 0),
        "name": "broken",
        "status": "build_failed",
        "reason": BROKEN.reason,
        "more_deals": None,
    }


def test_json_holds_nothing_that_depends_on_timing():
    slower = [batch._replace(usage=[UsageTotals(1, 9.0)] * 2) for batch in tallies(games())]
    one, other = rate(games()), standings_of(map(entrant, SKILLS), slower)
    assert render(one, "json", head_to_head=True) == render(other, "json", head_to_head=True)
    assert render(one, "table") != render(other, "table")


def test_the_table_says_who_cannot_be_told_apart(standings):
    table = render(standings, "table")
    first, second, third, _ = (re.split(r"  +", row.strip()) for row in table.splitlines()[2:6])
    assert (first[:3], first[-1]) == (["1", "1", "Zoë"], "clear")
    assert second[1] == third[1] == "2-3"
    assert re.fullmatch(r"too close \(\+[\d,]+\)", second[-1])
    assert "007" in (second[2], third[2])
    assert "cannot be told apart" in " ".join(table.split())
    assert "broken: build_failed\n    main.c:1: error\n" in table


@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown"])
@pytest.mark.parametrize("head_to_head", [False, True])
def test_no_format_can_steer_a_terminal(standings, format, head_to_head):
    text = render(standings, format, baseline="=evil|\x1b[2J<b>", head_to_head=head_to_head)
    assert "\x1b" not in text
    assert "evil" in text


def test_one_fault_in_many_games_still_shows():
    batch = tally(("a", "b"), 0, 0, [[1, 2]] * 5000)._replace(faulted=b"\0\1" + bytes(9998))
    rows = render(standings_of(map(entrant, "ab"), [batch]), "table").splitlines()
    assert ["<0.1%" in row for row in rows[2:4]] == [False, True]


@pytest.mark.parametrize("format", ["table", "markdown"])
def test_an_unfinished_tournament_is_marked(format):
    text = render(standings_of(map(entrant, "ab"), [], 2000), format, head_to_head=True)
    assert "Partial results: 0 of 2,000 games." in text


def test_csv_is_a_gradebook(standings):
    text = render(standings, "csv", baseline="rank_order")
    rows = {row["name"]: row for row in spreadsheet(text)}
    assert text.startswith("\ufeffrank,name,author,status,mu,")
    assert text.count("\r\n") == text.count("\n") == 6
    assert set(rows) == {"Zoë", "007", "rank_order", r"'=evil|\x1b[2J<b>", "broken"}
    assert rows["Zoë"]["author"] == '\'@Åsa, "team" 4'
    assert float(rows["Zoë"]["baseline_score"]) == standings.score("Zoë", "rank_order").score
    assert (rows["Zoë"]["think_ms"], rows["Zoë"]["fault_rate"]) == ("1.0", "0.0")
    assert (rows["broken"]["status"], rows["broken"]["mu"]) == ("build_failed", "")


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *[(text, f"'{text}") for text in ("=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\uff1d1")],
        ("a;=1+1", "a;'=1+1"),
        ("\t=1", r"\t=1"),
        ("a\r\n=1", r"a\r\n=1"),
        ("well-behaved; really", "well-behaved; really"),
    ],
)
def test_a_spreadsheet_runs_no_name(text, cell):
    assert spreadsheet_cell(text) == cell


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("rank_order", "rank_order"),
        ("_a_ **b** `c`", r"\_a\_ \*\*b\*\* \`c\`"),
        ("a|b\\", r"a\|b\\"),
        ("![x](y)", r"!\[x\](y)"),
        ("<img src=x>&amp;", "&lt;img src=x&gt;&amp;amp;"),
        ("www.example.org http://x", r"www\.example.org http\://x"),
        ("a\nb", r"a\\nb"),
    ],
)
def test_markdown_shows_a_name_as_it_is(text, cell):
    assert markdown_cell(text) == cell


def test_markdown_keeps_its_columns_and_quotes_no_build_log(standings):
    text = render(standings, "markdown")
    rows = text.split("\n\n")[0].splitlines()
    assert [len(re.findall(r"(?<!\\)\|", row)) for row in rows] == [12] * 6
    assert "broken (build_failed)" in text
    assert "main.c" not in text


def test_the_baseline_is_found_however_it_is_typed(standings):
    document = json.loads(render(standings, "json", baseline=" ZOE\u0308"))
    scores = [bot["baseline"] for bot in document["bots"]]
    assert document["baseline"] == "Zoë"
    assert scores[0] is scores[-1] is None
    assert all(s["low"] < s["score"] < s["high"] < 0.5 and s["games"] == 200 for s in scores[1:-1])


@pytest.mark.parametrize(
    ("name", "message"), [("rank_ordr", "Did you mean rank_order?"), ("broken", "build_failed")]
)
def test_a_baseline_must_have_played(standings, name, message):
    with pytest.raises(UsageError, match=message):
        render(standings, "table", baseline=name)


def test_bots_that_never_met_the_baseline_are_pointed_out():
    chain = {pair: places for pair, places in games().items() if pair != ("Zoë", "007")}
    text = " ".join(render(rate(chain), "table", baseline="007").split())
    assert "1 bot never met it: raise --lineups." in text


def test_head_to_head_in_every_format(standings):
    score = standings.score("Zoë", "007")
    pairs = json.loads(render(standings, "json", head_to_head=True))["head_to_head"]
    rows = spreadsheet(render(standings, "csv", head_to_head=True))
    assert len(pairs) == len(rows) == 12
    assert [p["wins"] for p in pairs if (p["name"], p["opponent"]) == ("Zoë", "007")] == [
        score.wins
    ]
    for format in ("table", "markdown"):
        assert f"{score.score:.1%} ({score.low * 100:.1f}-" in render(
            standings, format, head_to_head=True
        )


def test_the_head_to_head_of_a_large_field_is_a_list_that_fits_a_screen():
    text = render(rate(games(evenly_skilled(12, 5))), "table", head_to_head=True)
    pairs = text.split("\n\n")[-1].splitlines()[2:]
    assert len(pairs) == 66
    assert max(map(len, pairs)) < 80
