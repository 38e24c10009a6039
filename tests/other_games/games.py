"""Games for the tests, as an organiser would write them."""

import textwrap

from tests.support import ROOT, add_python_bot, add_shipped

EXAMPLES = ROOT / "examples" / "games"
NIM = """\
class Game:
    def __init__(self, rules, seed):
        self.stones, self.seats = rules.get("stones", 21), rules["seats"]
        self.seat, self.legal, self.rules, self.seed = 0, [1, 2, 3], rules, seed
        pass  # at the start

    def apply(self, index):
        self.stones -= self.legal[index]
        self.legal = [take for take in (1, 2, 3) if take <= self.stones]
        self.places = [1 if seat == self.seat else 2 for seat in range(self.seats)]
        self.seat = (self.seat + 1) % self.seats
        pass  # after a move

    def view(self, seat):
        pass  # in a view
        return {"stones": self.stones}
"""
# Only bots that always take one stone get here. Random play all but never does.
RARELY = "self.n = getattr(self, 'n', 0) + 1\n        if self.n == 20 and self.stones == 1: "
# Each seat names a number, which the other may never learn. The higher wins.
SEALED_BIDS = """\
class Game:
    def __init__(self, rules, seed):
        self.seat, self.bids = 0, [None, None]
        self.legal = ["north-1", "north-2"]

    def apply(self, index):
        self.bids[self.seat] = self.legal[index]
        self.seat, self.legal = 1, [] if self.seat else ["south-1", "south-2"]
        if not self.legal:
            self.places = [1 + (own[-1] < max(bid[-1] for bid in self.bids)) for own in self.bids]

    def view(self, seat):
        return {"bid": self.bids[seat]}
"""


def nim(folder, start="pass", move="pass", view="pass", more="", name="nim.py"):
    """Writes Nim, with a line of one's own in each method, and `more` at the end of the class."""
    source = NIM.replace("pass  # at the start", start).replace("pass  # after a move", move)
    source = source.replace("pass  # in a view", view) + textwrap.indent(more, "    ")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(source, encoding="utf-8")
    return folder / name


def two_bots(folder):
    add_shipped(folder, "random.py")
    add_python_bot(folder, "first")
