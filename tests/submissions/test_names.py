"""A bot.toml can neither stop a run nor displace another bot."""

from pathlib import Path

import pytest

from arena import api
from arena.cli.changed_bots import changed_bots
from arena.errors import ArenaError
from arena.submissions import find_submissions, read_submission, settle_names
from arena.submissions.install import install, private_copy
from tests.submissions.handins import LANGUAGES, write
from tests.submissions.test_submit import GOOD, hand_in_as, playing, put, version
from tests.support import arena


def claims(name, author=""):
    return {"main.py": GOOD, "bot.toml": f'name = "{name}"\nauthor = "{author}"'}


def names(bots):
    return {bot.source.name: bot.name for bot in bots}


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ({"ann.py": "", "a": claims("ANN")}, ["ann", "a"]),
        ({"ann.py": "", "ann": claims("ann")}, ["ann", "ann (2)"]),
        ({"ann.py": "", "ann": {"bot.toml": "name ="}}, ["ann", "ann (2)"]),
        ({"ann": claims("ann"), "a": claims("ann")}, ["ann", "a"]),
        ({"a": claims("my bot"), "b": claims("My Bot")}, ["a", "b"]),
        ({"ann.py": "", "x": claims("ace"), "ace": claims("ann")}, ["ann", "ace", "ace (2)"]),
        ({"a": claims("b"), "b": claims("a")}, ["b", "a"]),
    ],
)
def test_a_name_goes_to_the_bot_with_the_best_right(tmp_path, entries, expected):
    bots = find_submissions(write(tmp_path, entries), LANGUAGES.suffixes)
    assert names(bots) == dict(zip(entries, expected, strict=True))
    assert settle_names(bots) == bots


@pytest.mark.parametrize("change", [{}, {"more.py": ""}])
def test_a_bot_keeps_the_name_that_it_played_under(tmp_path, change):
    before = find_submissions(write(tmp_path, {"z": claims("ace", "Zoë")}), LANGUAGES.suffixes)
    write(tmp_path, {"z": change, "a": claims("ace", "Al")})
    bots = settle_names(find_submissions(tmp_path, LANGUAGES.suffixes), before)
    assert names(bots) == {"z": "ace", "a": "a"}


def test_a_ladder_grows_by_a_bot_that_claims_a_name_in_use(tmp_path):
    bots, news = write(tmp_path / "bots", {"ann.py": GOOD, "z": claims("ace")}), []
    api.tournament(bots, results=tmp_path / "results", deals=1, jobs=1)
    before = list(api.Results(tmp_path / "results").games())
    write(bots, {"a": claims("ace", "Al")})
    api.tournament(bots, results=tmp_path / "results", deals=1, jobs=1, on_progress=news.append)
    after = list(api.Results(tmp_path / "results").games())
    assert len(after) == 3 * len(before)
    assert all(game in after for game in before)
    assert any("plays as 'a'" in str(line) for line in news)


def test_a_pull_request_that_claims_a_name_in_use_fails(tmp_path):
    write(tmp_path, {"ann.py": "", "bob.py": "", "a": claims("ann")})
    with pytest.raises(ArenaError, match="Two bots are named 'ann'"):
        changed_bots(tmp_path, [tmp_path / "a/bot.toml"])
    assert changed_bots(tmp_path, [tmp_path / "bob.py"]) == [tmp_path / "bob.py"]


ACE, BY_ANN, BY_BOB = (f'name = "ace"\nauthor = "{author}"' for author in ("", "Ann", "Bob"))


@pytest.mark.parametrize(
    ("first", "second", "is_allowed"),
    [
        (("ace.py", None), ("ace", BY_BOB), True),
        (("week1", BY_ANN), ("week2.zip", BY_ANN), True),
        (("mine", ACE), ("mine", ACE), True),
        (("ace.py", None), ("mine", ACE), False),
        (("ace", 'author = "Ann"'), ("mine", BY_ANN), False),
        (("submission.zip", BY_ANN), ("submission.zip", BY_BOB), False),
        (("mine", BY_ANN), ("mine", ACE), False),
        (("mine", ACE), ("theirs", ACE), False),
    ],
)
def test_who_may_replace_a_bot(tmp_path, first, second, is_allowed):
    bots = tmp_path / "bots"
    old, new = (
        hand_in_as(tmp_path / mark / name, mark, manifest)
        for mark, (name, manifest) in (("1", first), ("2", second))
    )
    put(old, bots)
    if is_allowed:
        put(new, bots)
    else:
        with pytest.raises(ArenaError, match="--replace"):
            put(new, bots)
        assert playing(bots) == {"ace": version(old)}
        with private_copy(read_submission(new), LANGUAGES.suffixes) as bot:
            install(bot, bots, LANGUAGES.suffixes, forced=True)
    assert playing(bots) == {"ace": version(new)}


def test_a_false_claim_does_not_keep_a_bot_from_its_next_version(tmp_path):
    bots = write(tmp_path / "bots", {"ann.py": "", "a": claims("ann")})
    replaced = put(hand_in_as(tmp_path / "ann.py"), bots).replaced
    assert [bot.source.name for bot in replaced] == ["ann.py"]


def test_submit_replaces_a_shipped_bot_only_when_told_to(tmp_path):
    write(tmp_path, {"bots/rank_order.py": GOOD, "mine": claims("Rank_Order")})
    command = "submit", "mine", "--to", "bots"
    refusal = arena(*command, cwd=tmp_path, status=1).stderr
    assert f"belongs to {Path('bots/rank_order.py')}" in refusal
    assert "Installed Rank_Order" in arena(*command, "--replace", cwd=tmp_path).stdout
