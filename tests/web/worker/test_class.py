"""A class that the worker finds in the bots folder, as after an import while it runs."""

from arena.submissions.register import ImportedBot, Register, write_register
from arena.web.worker import supervisor
from tests.support import wait_until
from tests.web.clients import first_event
from tests.web.worker.club import bot, leaderboard, new_club


def test_the_board_is_closed_before_it_names_an_imported_student(empty_folder, tmp_path):
    with new_club(empty_folder, tmp_path / "club") as folder:
        bots, owner = folder.root / "bots", "Student A [7] (moodle)"
        (bots / "student-a").mkdir(parents=True)
        (bots / "student-a" / "bot.py").write_text(bot())
        record = ImportedBot("student-a", "moodle", [], [], None, owner, None, False)
        write_register(bots, Register([record]))
        with supervisor.supervised():
            wait_until(lambda: "student-a" in str(leaderboard()))
            assert first_event().visibility == "members"
