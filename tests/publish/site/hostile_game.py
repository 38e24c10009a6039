"""A game in which all that can hold text holds markup: <script>alert(1)</script> @1 `a<b`.

![picture](https://example.invalid/x) <img src=x onerror=alert(2)> \x1b[31m
"""

from pathlib import Path
from random import Random
from xml.sax.saxutils import escape

MARKUP = "</script><img src=x onerror=alert(3)> @1 @9 \x1b\u202e"


class Game:
    """Each seat makes three moves, which the others do not notice."""

    TITLE = "</title><i>Wild</i> \x07"

    def __init__(self, rules, seed):
        dice = Random(seed)
        self.secrets = [f"secret{seat}x{dice.getrandbits(32)}" for seat in range(rules["seats"])]
        self.points = [[] for _ in self.secrets]
        self.seat, self.legal = 0, [0, 1, 2]

    def apply(self, index):
        self.fail_if_told_to("apply")
        self.points[self.seat].append(index)
        self.seat = (self.seat + 1) % len(self.points)
        if len(self.points[-1]) == 3:
            totals = list(map(sum, self.points))
            self.legal, self.places = [], [1 + sum(t > own for t in totals) for own in totals]

    def view(self, seat):
        return {"secret": self.secrets[seat], "points": self.points[seat], MARKUP: MARKUP}

    def move_text(self, move):
        self.fail_if_told_to("move_text")
        return f"takes {move} {MARKUP}"

    def draw_svg(self, view):
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 20" onload="alert(4)">'
            '<script>alert(5)</script><image href="https://example.invalid/y"/>'
            f'<text y="9" font-size="5">#{escape(view["secret"])} {view["points"]} 5%</text></svg>'
        )

    def fail_if_told_to(self, part):
        if Path(__file__).with_name(f"fail-{part}").exists():
            raise ValueError("ONLY FOR THE ORGANISER")
