"""Rulings, from the site and from the command line, and what they and a freeze do to a board."""

import pytest
from django.test import Client
from django.utils import timezone

from arena.store import claim_results
from arena.web import board, uploads
from arena.web.accounts import create_account
from arena.web.errors import Refused
from arena.web.models import Team
from arena.web.worker import boards, supervisor
from tests.publish.site.stores import make_results
from tests.support import arena
from tests.web.clients import configure, first_event, team_of, text_of
from tests.web.worker.club import account, bot, checked, leaderboard, new_club, settled, upload


def client(name):
    browser = Client()
    browser.force_login(account(name))
    return browser


@pytest.mark.not_quick
def test_a_ruling_of_the_command_line_stands_until_it_is_lifted_on_the_site(empty_folder, tmp_path):
    with new_club(empty_folder, tmp_path / "club") as club:
        create_account("boss", organiser=True)
        team_of(account("eve")).rule("before any results, and with no bot")
        with supervisor.supervised():
            checked(upload("ada", bot()))
            settled(club)
        arena("exclude", "ada", "--disqualify", "--reason", "copied it", cwd=club.root)
        with supervisor.supervised():
            checked(upload("bob", bot("# bob")))
            assert statuses(settled(club))["ada"] == "disqualified"
            assert not first_event().jobs.exists()
            for name, reason in ("ada", "copied it"), ("eve", "no bot"):
                with pytest.raises(Refused, match=reason):
                    upload(name, bot())
            page = f"/organiser/teams/{Team.objects.get(name='ada').pk}"
            assert "Disqualified: <bdi>copied it" in client("boss").get(page).text
            client("boss").post(f"{page}/ruling", {"reinstate": ""})
            assert statuses(settled(club))["ada"] == "ok"


@pytest.mark.not_quick
def test_a_version_keeps_its_faults_and_prints_after_going_back(empty_folder, tmp_path):
    # It passes the check, whose games are all in one process, and fails at a start from seat 1.
    crash = (
        'assert not (message["type"] == "start" and (seen := seen + 1) == 1 and message["seat"])'
    )
    with new_club(empty_folder, tmp_path / "club") as club, supervisor.supervised():
        first = checked(upload("ada", bot("print('<one>', file=sys.stderr)")))
        settled(club)
        checked(upload("ada", bot("seen = 0; print('<two>', file=sys.stderr)", crash)))
        settled(club)
        uploads.go_back_to(first)
        settled(club)
        good, bad = (client("ada").get(f"/my/versions/{number}") for number in (1, 2))
        assert "&lt;one&gt;" in good.text
        for words in "<two>", "AssertionError", "It has forfeited", "no longer comparable":
            assert (words in text_of(good), words in text_of(bad)) == (False, True)
        assert "without a fault" not in bad.text
        assert bad.text.count("<h3>Crash") == 1
        assert "Forfeited" in client("ada").get("/my/").text


def statuses(shown):
    return {one["name"]: one["status"] for one in shown["bots"]}


@pytest.fixture
def draw(folder):
    """Draws the boards here, so that the test decides what happens between two of them."""
    event = first_event()
    drawer = boards._Boards(event.folder, event.settings.rules)

    def draw():
        with boards.open_with(event.settings.results, event.settings.rules) as results:
            drawing = drawer.draw(results, "Cup", anonymous=False)
        drawer.show(event.settings.results, *drawing)
        return leaderboard()

    return draw


def test_a_freeze_that_begins_while_a_board_is_drawn_keeps_the_one_on_show(
    folder, draw, monkeypatch
):
    make_results(folder.root / "results")
    shown, site = draw(), boards.Site
    make_results(folder.root / "results", deals=4)

    def slowly(*arguments):
        if first_event().frozen_at is None:
            configure(frozen_at=timezone.now())
        return site(*arguments)

    monkeypatch.setattr(boards, "Site", slowly)
    assert draw() == draw() == shown
    configure(visibility="anonymous")
    assert leaderboard()["games"] == shown["games"]
    configure(visibility="public", frozen_at=None)
    assert draw()["games"] == 2 * shown["games"]


@pytest.mark.parametrize("is_released", [False, True])
def test_a_disqualified_team_leaves_a_frozen_board_which_tells_nothing_later(
    folder, draw, is_released
):
    def rule(*ruling):
        with claim_results(results) as store:
            store.add_ruling(None, "eve", *ruling)
        return draw()

    results = make_results(folder.root / "results")
    shown = draw()
    if is_released:  # whose boards do not say how far the results had got
        old = board.read_board(path := folder.event().board())
        old.moment = None
        path.write_bytes(boards._encode(old))
    configure(frozen_at=timezone.now())
    make_results(results, ["ada", "bob", "eve", "new"], deals=4, changed=["bob"], history=True)
    without = rule("disqualified", "copied it")
    assert statuses(without) == {"ada": "ok", "bob": "ok", "eve": "disqualified"}
    assert without["games"] == shown["games"] / 3
    assert rule("reinstated", None) == shown
