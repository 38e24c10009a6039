"""A course's folder, graded in this process with real bots."""

import re
from base64 import b64decode
from contextlib import contextmanager

from arena.settings import load_settings
from arena.store import open_results
from arena.workflows.exclude import rule_on
from arena.workflows.grade import run_grading
from arena.workflows.progress import Reporter
from arena.workflows.setup import folder_bots
from arena.workflows.verify import verify_results
from tests.classroom.downloads import BOT
from tests.support import SEED, add_python_bot

CRASHER = BOT.replace(b'"move": 0', b'"move": 1 // (message["type"] != "turn")')
# Its moves depend on its dice and on how many messages its process has had.
STATEFUL = {
    "setup": "import random; seen = 0",
    "on_message": """
        seen += 1
        if message['type'] == 'start':
            random.seed(message['seed'])
        if message['type'] == 'turn' and (seen % 7 == 0 or random.random() < 0.05):
            move = min(1, len(message['legal']) - 1)
    """,
}


class Course:
    def __init__(self, folder):
        self.folder, self.bots, self.results = folder, folder / "bots", folder / "results"
        self.said = ""  # by the latest command

    def add(self, name, on_message="pass", setup="", comment=""):
        return add_python_bot(self.folder, name, on_message, f"{setup}\n# {comment}")

    def settings(self, **flags):
        return load_settings({"results": self.results, "jobs": 1, **flags}, self.bots)

    def reporter(self, watch=lambda news: None):
        self.said = ""

        def listen(news):
            self.said += f"{news}\n"
            watch(news)

        return Reporter(listen)

    def grade(self, regrade=(), anonymous=False, same=False, watch=lambda news: None, **flags):
        """The grades, by name."""
        settings = self.settings(**{"seed": SEED, **flags})
        bots, reporter = folder_bots(settings), self.reporter(watch)
        options = {"more_deals": "deals" in flags, "same_assignment": same, "anonymous": anonymous}
        sheet = run_grading(settings, bots, reporter, regrade, **options)
        return {grade.name: grade for grade in sheet.bots}

    def rule(self, bot, action, reason=None, stage=None):
        return rule_on(self.results, bot, action, reason, stage, self.reporter())

    def verify(self, rerun=False, bot=None):
        return verify_results(self.settings(), self.reporter(), self.bots if rerun else None, bot)

    @contextmanager
    def stage(self, name="grade"):
        with open_results(self.results, name) as results:
            yield results

    def play_of(self, bot, stage="grade"):
        """Its batches' bounds, seats, cards and moves, with no names."""
        with self.stage(stage) as results:
            return {
                (batch.lineup.versions[1], batch.rotation, batch.first_deal): batch.records()
                for batch in results.batches(bot)
            }

    def page(self, bot, stage="grade"):
        return (self.results / "feedback" / stage / f"{bot}.html").read_text("utf-8")


def transcripts(page):
    return [b64decode(text) for text in re.findall(r'base64,([^"]+)">fault-', page)]
