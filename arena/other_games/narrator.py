"""A game step by step: each move in words, and what each seat then sees."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from arena.other_games.ruleset import OtherGame
from arena.other_games.state import OtherState
from arena.records import FORFEITED, Fault
from arena.text import printable


class Step(NamedTuple):
    mover: int | None
    line: str
    seat_lines: list[str | None]  # None for a seat that notices nothing
    views: list[str]  # JSON, by seat
    pictures: list[str]
    is_fault: bool

    def line_for(self, viewer: int | None) -> str | None:
        return self.line if viewer is None else self.seat_lines[viewer]


class Narrator:
    """Even that a seat has moved can be a secret. So unless the game has PUBLIC_MOVES, the others
    are told nothing until their own view changes. A picture is drawn from a view alone.
    """

    def __init__(
        self,
        rules: OtherGame,
        deck: bytes,
        names: Sequence[str],
        faults: Callable[[], list[Fault]],
        for_page: bool = False,
    ) -> None:
        self._state, self._names, self._faults = rules.new_game(), names, faults
        self._is_public, self._for_page = bool(rules.source.option("PUBLIC_MOVES")), for_page
        self._state.deal(deck)
        self._state.begin()
        self._views: list[str] = []
        self.first = self._step(None, "The game begins.", is_public=True)

    def after(self, index: int) -> Step:
        state = self._state
        seat, name = state.seat, self._names[state.seat]
        if index == FORFEITED:
            fault = next(fault for fault in self._faults() if fault.seat == seat)
            line = f"{name} forfeits ({fault.kind}): it {fault.detail}."
        else:
            words = move_words(state, state.legal[index])
            if self._for_page:  # where @1 would stand for a name
                words = words.replace("@", "@\u200b")
            how = "" if state.drawn < 0 else " (at random)"
            line = f"{name}: {words}{' (forced)' if state.listed == 1 else how}"
        state.apply(index)
        return self._step(seat, line, self._is_public or index == FORFEITED, index == FORFEITED)

    def _step(self, mover: int | None, line: str, is_public: bool, is_fault: bool = False) -> Step:
        before, seats = self._views, range(len(self._names))
        views = self._views = [self._state.view(seat) for seat in seats]
        seat_lines: list[str | None] = [line for _ in seats]
        for seat in seats:
            if not is_public and seat != mover:
                is_noticed = views[seat] != before[seat] or not self._state.legal
                seat_lines[seat] = "Another seat has moved." if is_noticed else None
        pictures = {view: self._picture(view) for view in set(views)}
        return Step(mover, line, seat_lines, views, [pictures[view] for view in views], is_fault)

    def _picture(self, view: str) -> str:
        if self._for_page and (svg := self._state.text("draw_svg", view)) is not None:
            return svg
        return view_text(self._state, view)


def view_text(state: OtherState, view: str) -> str:
    if (text := state.text("draw_text", view)) is None:
        value = json.loads(view)
        fields = value.items() if isinstance(value, dict) else ()
        text = "\n".join(f"{key}: {json_text(one)}" for key, one in fields) or json_text(value)
    return printable(text.rstrip(), multiline=True)


def move_words(state: OtherState, move: Any) -> str:
    as_json = state.as_json(move, "legal")
    return printable(state.text("move_text", as_json) or json_text(json.loads(as_json)))


def json_text(value: Any) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
