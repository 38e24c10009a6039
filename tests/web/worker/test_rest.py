"""A later event's own worker: it rests once the event has ended, and wakes when it is needed."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from arena.web import board, uploads
from arena.web.events import create_event, delete_event
from arena.web.worker import rest, supervisor
from tests.support import arena, wait_until
from tests.web.clients import configure, first_event
from tests.web.worker import club


@pytest.mark.slow
def test_an_ended_event_rests_and_commands_can_write_to_it(empty_folder, tmp_path, monkeypatch):
    def rests():
        wait_until(lambda: supervisor.health(event).resting)
        assert supervisor.health(event).alive

    def shown():
        return board.View(event, None).leaderboard()

    monkeypatch.setattr(rest, "IDLE_SECONDS", 1)
    with club.new_club(empty_folder, tmp_path / "club"), supervisor.supervised():
        delete_event(create_event("hw2", {}))
        event = create_event("hw2", {("deals",): 1, ("rules",): "openspiel:nim"})
        file = SimpleUploadedFile("bot.py", club.bot().encode())
        sent = club.checked(uploads.receive(club.account("ada"), event, [file], timezone.now()))
        configure(event, deadline=timezone.now() - timedelta(1))
        rests()
        assert b'"ada"' in shown()
        assert b'"ada"' not in board.View(first_event(), None).leaderboard()

        arena("exclude", "ada", "--reason", "by hand", cwd=event.folder.root)
        wait_until(lambda: b"excluded" in shown())
        rests()
        match = event.jobs.create(kind="match", upload=sent, opponent="random")
        assert club.finished(match).status == "done"
        with supervisor.paused(event):
            arena("verify", cwd=event.folder.root)
            arena("exclude", "ada", "--undo", cwd=event.folder.root)
        wait_until(lambda: b"excluded" not in shown())
        assert supervisor.health(event).restarts == 0
        assert not supervisor.health(first_event()).resting
