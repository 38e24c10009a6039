"""A server's folder with a real worker, which the tests reach as the web process does."""

import json
import shutil
from contextlib import contextmanager
from unittest import mock

import psutil
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from arena.store.live import open_live
from arena.web import board, uploads, worker
from arena.web.accounts import create_account, find_account
from arena.web.folder import ServerFolder
from arena.web.models import Job, Team, Upload
from arena.web.worker import supervisor
from tests.support import BOTS, SEED, wait_until
from tests.web.clients import first_event
from tests.web.conftest import use_folder

DEALS = 4
USUAL_BOOT = worker.BOOT
_HURRIED_BOOT = USUAL_BOOT.replace("arena.web.worker.main", "tests.web.worker.hurried")
_BOT = """\
import json, os, sys, time
{setup}
for line in sys.stdin:
    message = json.loads(line)
    {on_message}
    if "id" in message:
        print(json.dumps({{"id": message["id"], "move": 0}}), flush=True)
"""


def bot(setup="", on_message="pass"):
    return _BOT.format(setup=setup, on_message=on_message)


@contextmanager
def new_club(empty_folder, root, settings=""):
    """With two reference bots, and no worker yet."""
    folder = ServerFolder(shutil.copytree(empty_folder.root, root))
    (root / "arena.toml").write_text(f'deals = {DEALS}\njobs = 2\nseed = "{SEED}"\n{settings}')
    for name in "random.py", "rank_order.py":
        shutil.copy(BOTS / name, root / "bots")
    with use_folder(folder), mock.patch.object(worker, "BOOT", _HURRIED_BOOT):
        yield folder
        connection.close()


def account(name):
    return find_account(name) or create_account(name)


def upload(name, source=None, **files):
    """A `source` is bot.py. Other files are named with __ for a full stop."""
    named = {key.replace("__", "."): text for key, text in files.items()}
    named |= {"bot.py": source} if source else {}
    sent = [SimpleUploadedFile(path, text.encode()) for path, text in named.items()]
    return uploads.receive(account(name), first_event(), sent, timezone.now())


def reaches(subject, *statuses):
    wait_until(lambda: subject.refresh_from_db() or subject.status in statuses)
    return subject


def checked(sent):
    return reaches(sent, Upload.Status.ACCEPTED, Upload.Status.REJECTED)


def finished(job):
    return reaches(job, Job.Status.DONE, Job.Status.FAILED)


def leaderboard(name=None):
    return json.loads(board.View(first_event(), name and account(name)).leaderboard())


def settled(folder):
    """Waits until the board shows all the games of the versions that are to play. Returns it."""

    def is_settled():
        teams = Team.objects.exclude(playing=None)
        wanted = {(t.name, t.playing.version, not t.ruling) for t in teams}
        with open_live(folder.root / "results") as results:
            if results is None or not results.runs:
                return False
            entered = {(e.name, e.version, e.status == "ok") for e in results.entrants}
            games = sum(tally.deals for tally in results.tallies())
            shown = board._board(folder.event().board())
            is_drawn = shown.files and {n for n, *_ in entered} == shown.bots.keys()
            figures = json.loads(shown.file("leaderboard.json") or "{}")
            return (
                wanted <= entered
                and is_drawn
                and shown.last_batch == results.last_batch
                and figures["games"] == games == results.planned_games
                and (shown.moment, shown.rulings) == (results.moment, len(results.rulings))
                and figures
            )

    return wait_until(is_settled)


def stored_games(folder):
    with open_live(folder.root / "results") as results:
        return results.stored_games


def worker_process():
    return psutil.Process(
        wait_until(
            lambda: supervisor.health(first_event()).alive and supervisor.health(first_event()).pid
        )
    )


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
