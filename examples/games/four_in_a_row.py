"""Two players take turns to drop a disc into a column. Four in a row wins, in any direction.

A move is a column, from 0. The view has the `columns`, each from the bottom up. A disc is the
number of its seat.
"""

from typing import Any

WIDTH, HEIGHT = 7, 6


class Game:
    SEATS = 2
    OPENING = 4  # there is no chance, so the first moves are made at random
    PUBLIC_MOVES = True

    def __init__(self, rules: dict[str, Any], seed: str) -> None:
        self.discs: dict[tuple[int, int], int] = {}
        self.columns: list[list[int]] = [[] for _ in range(WIDTH)]
        self.seat, self.legal, self.places = 0, list(range(WIDTH)), [1, 1]

    def apply(self, index: int) -> None:
        x = self.legal[index]
        y = len(self.columns[x])
        self.columns[x].append(self.seat)
        self.discs[x, y] = self.seat
        self.legal = [at for at in range(WIDTH) if len(self.columns[at]) < HEIGHT]
        for dx, dy in (1, 0), (0, 1), (1, 1), (1, -1):
            line = "".join(str(self.discs.get((x + n * dx, y + n * dy), ".")) for n in range(-3, 4))
            if str(self.seat) * 4 in line:
                self.legal, self.places[1 - self.seat] = [], 2
        self.seat = 1 - self.seat

    def view(self, seat: int) -> dict[str, Any]:
        return {"columns": self.columns}

    def draw_text(self, view: dict[str, Any]) -> str:
        columns = [["XO"[disc] for disc in one] + ["."] * HEIGHT for one in view["columns"]]
        rows = [" ".join(column[y] for column in columns) for y in reversed(range(HEIGHT))]
        return "\n".join([*rows, " ".join(map(str, range(WIDTH)))])

    def draw_svg(self, view: dict[str, Any]) -> str:
        shapes = f'<rect width="{WIDTH}" height="{HEIGHT}" rx=".3" fill="#2456a6"/>'
        for x, column in enumerate(view["columns"]):
            for y in range(HEIGHT):
                fill = ("#d33", "#fc3")[column[y]] if y < len(column) else "white"
                shapes += f'<circle cx="{x + 0.5}" cy="{HEIGHT - y - 0.5}" r=".4" fill="{fill}"/>'
        box = f"0 0 {WIDTH} {HEIGHT}"
        return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{shapes}</svg>'
