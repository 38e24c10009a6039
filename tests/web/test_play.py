"""Games by hand, with the real host and sandbox. test_first_bot.py plays one in a browser."""

import json
import shutil
import zlib
from base64 import b64decode
from random import Random

import psutil
import pytest

from arena.scheduling.worker import WorkerProcess
from arena.trust import trust
from arena.web.event_settings import forget
from arena.web.models import Team, Upload
from arena.web.play import room as rooms
from arena.web.views import play
from tests.publish.site.test_other_games import HOSTILE
from tests.support import wait_until
from tests.web.clients import text_of, upload
from tests.web.worker.club import bot, is_gone

pytestmark = pytest.mark.not_quick
EVERY_OFFER = "seats = 3\n[rule]\njump_in = true\nplay_again = true\nstall_limit = 9\n"


@pytest.fixture(autouse=True)
def room(monkeypatch):
    monkeypatch.setattr(play, "room", room := rooms.Room())
    yield room
    for game in list(room._shown.values()):
        room.leave(game.person)
    wait_until(lambda: not room._has_host)


@pytest.fixture
def ada(log_in):
    return log_in("ada")


def play_under(folder, settings):
    (folder.root / "arena.toml").write_text(settings)
    trust(folder.root)
    forget(folder.event())  # as the first rules would stay in force


def sit(client, opponent="bot:random", seat=0):
    return client.post("/play/new", {"opponent": opponent, "seat": seat})


def own_version(client, source):
    upload(client, {"bot.py": source.encode()})
    Upload.objects.update(status="accepted")
    return "version:1"


def news(client):
    """Once it is the person's turn, or the game is over."""

    def look():
        seen = client.get("/play/look").json()
        return (seen["offer"] or seen["over"]) and seen

    seen = wait_until(look)
    return seen | {"game": seen["game"] and json.loads(zlib.decompress(b64decode(seen["game"])))}


def play_through(client):
    """All that it is sent."""
    dice, sent = Random(0), [news(client)]
    while offer := sent[-1]["offer"]:
        moves = [at for at, (label, _) in enumerate(offer[1]) if label != "Pick up the pile"]
        client.post("/play/move", {"stamp": sent[-1]["stamp"], "move": dice.choice(moves)})
        sent.append(news(client))
    return sent


@pytest.mark.parametrize(
    "settings",
    [EVERY_OFFER, 'rules = "teams"\n[rule]\nlose_at = 3\nstall_limit = 4\n'],
    ids=["offers", "teams and rounds"],
)
def test_a_whole_game_shows_only_what_that_seat_may_see(folder, ada, settings):
    play_under(folder, settings)
    assert sit(ada, seat=1).url == "/play/"
    sent, before = play_through(ada), []
    for seen in sent:
        frames = [frame for round in seen["game"]["rounds"] for frame in round["frames"]]
        assert frames[: len(before)] == before  # so the page can go on where it was
        assert bool(seen["game"]["result"]) == seen["over"]
        before = frames
    for line, seat_lines, _, _, _, hands, _, face_down, _, _, turn, public_turn in frames:
        assert len(hands) > 2
        hidden = [*hands[:1], *hands[2:], *face_down]
        assert not any(card for row in hidden for card in b64decode(row))
        assert all(b64decode(hands[1]))
        assert seat_lines is public_turn is None
        assert line.startswith("@1") or "did not" not in line.replace("did not fit", "")
        assert turn[0] == 1 or turn[1] not in ("again", "jump")
    assert (sent[-1]["note"], sent[-1]["game"]["names"][1]) == ("", "You")
    for label, effect in (choice for seen in sent[:-1] for choice in seen["offer"][1]):
        assert ("pile leaves the game" in effect) == label.startswith("Play 10")


def test_another_game_offers_its_own_view_and_moves(folder, ada):
    shutil.copy(HOSTILE, folder.root / "wild.py")
    play_under(folder, 'rules = "wild.py"\n')
    assert "bot:tactician" not in text_of(ada.get("/play/"))
    assert sit(ada, "bot:tactician").status_code == 400
    sit(ada, seat=1)
    sent = play_through(ada)
    assert [label[:7] for label, _ in sent[0]["offer"][1]] == ["takes 0", "takes 1", "takes 2"]
    assert len(sent) == 4
    assert "secret1" in json.dumps(sent)
    assert "secret0" not in json.dumps(sent)
    assert "@0: takes" not in json.dumps(sent)


def test_a_late_or_foreign_move_changes_nothing(ada, log_in):
    sit(ada)
    first, eve = news(ada), log_in("eve")
    eve.post("/play/move", {"stamp": first["stamp"], "move": 0})
    for stamp, move in (first["stamp"] - 1, 0), (first["stamp"], -1), (first["stamp"], 99):
        ada.post("/play/move", {"stamp": stamp, "move": move})
    assert ada.get(f"/play/look?stamp={first['stamp']}").status_code == 204
    assert eve.get("/play/look").json() == {"number": None}
    for _ in range(2):
        ada.post("/play/move", {"stamp": first["stamp"], "move": 0})
    assert news(ada)["offer"][0].startswith("Your move. You may play")
    assert "@0 played" not in json.dumps(news(ada)["game"])


def test_ones_own_version_is_confined_and_faults_as_on_the_ladder(folder, ada, log_in):
    folder.key.write_text("a canary")
    prying = bot(on_message=f'message["type"] == "turn" and open({str(folder.key)!r})')
    sit(ada, own_version(ada, prying), seat=1)
    last = play_through(ada)[-1]["game"]
    assert last["places"] == [2, 1]
    assert "(crash)" in last["rounds"][0]["frames"][-1][0]
    assert sit(log_in("eve"), "version:1").status_code == 400
    Team.objects.get(name="ada").rule("Copied")
    assert sit(ada, "version:1").status_code == 403


def test_a_bot_that_cannot_start_is_named(ada):
    sit(ada, own_version(ada, "def ("))
    assert news(ada)["note"].startswith("The server cannot start version 1")


def test_an_idle_game_ends_and_gives_up_its_place(ada, log_in, monkeypatch, room):
    monkeypatch.setattr(rooms, "MOST_BOTS", 1)
    eve = log_in("eve")
    sit(ada)
    assert "Every table is taken" in text_of(sit(eve))
    with monkeypatch.context() as patch:
        patch.setattr(rooms, "IDLE_SECONDS", 0.2)
        assert sit(ada).status_code == 302  # in place of her own
    wait_until(lambda: not room._running)
    assert "had not moved" in news(ada)["note"]
    assert sit(eve).status_code == 302
    monkeypatch.setattr(rooms, "IDLE_SECONDS", 0)
    wait_until(lambda: ada.get("/play/look").json() == {"number": None})


def test_fewer_may_play_an_upload_than_a_reference_bot(folder, ada, log_in, monkeypatch):
    play_under(folder, "jobs = 1\n")
    monkeypatch.setattr(rooms, "MOST_UPLOADS", 1)
    eve = log_in("eve")
    assert sit(ada, own_version(ada, bot())).status_code == 302
    assert "Play a reference bot" in text_of(sit(eve, own_version(eve, bot())))
    assert sit(eve).status_code == 302


def test_leaving_or_a_lost_host_leaves_no_process(ada, monkeypatch):
    hosts = []

    def start(*arguments):
        hosts.append(WorkerProcess(*arguments))
        return hosts[-1]

    monkeypatch.setattr(rooms, "WorkerProcess", start)

    def new_processes():
        sit(ada)
        assert news(ada)["offer"]
        host = psutil.Process(hosts[-1]._process.pid)
        return [host, *host.children(recursive=True)]

    processes = new_processes()
    processes[0].kill()
    assert "no fault of yours" in wait_until(lambda: news(ada)["note"])
    wait_until(lambda: all(map(is_gone, processes)))
    processes = new_processes()
    ada.post("/play/leave")
    wait_until(lambda: all(map(is_gone, processes)))
    assert "A new game" in text_of(ada.get("/play/"))


@pytest.mark.parametrize(
    ("opponent", "seat"),
    [("bot:../bots/random.py", 0), ("random", 0), ("bot:random", 2), ("bot:random", "x")],
)
def test_only_listed_opponents_and_seats(ada, opponent, seat):
    assert sit(ada, opponent, seat).status_code == 400


def test_a_bot_that_this_machine_cannot_build_is_not_offered(folder, ada):
    play_under(folder, '[languages.cpp]\ntool = "no-such-compiler"\n')
    page = ada.get("/play/").text
    assert "bot:tactician" in page
    assert "champion" not in page
    assert sit(ada, "bot:champion").status_code == 400
