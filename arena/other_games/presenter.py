"""Any game for people, from no more than its views and its moves."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from arena.games.presenter import Offer, Presenter, Sheet
from arena.games.replay import RoundReplay, replay
from arena.games.state import Player
from arena.other_games.narrator import Narrator, Step, json_text, move_words, view_text
from arena.other_games.ruleset import OtherGame
from arena.other_games.state import OtherState
from arena.records import FORFEITED, Fault, GameRecord
from arena.text import plural, printable


class OtherPresenter(Presenter[OtherState]):
    template = "other_game.html"
    columns = "choices", "chosen", "at_random", "played", "view"  # the last two are JSON

    def __init__(self, rules: OtherGame) -> None:
        self.rules = rules

    def sheet(self) -> Sheet:
        """The rules are the game's docstring, with a line for each paragraph."""
        rules, game = self.rules, self.rules.source.game_class
        in_file = sys.modules[game.__module__].__doc__ if rules.file else None
        text = "\n\n".join(filter(None, [in_file, game.__doc__]))
        told = [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]
        table = [f"There are {rules.seats} seats, and each deal is played from every one of them."]
        table += [f"The setting {key} is {value}." for key, value in rules.as_typed()[1].items()]
        if rules.opening:
            table.append(f"Each game opens with {plural(rules.opening, 'move')} made at random.")
        table.append("A seat that has only one legal move is not asked for it.")
        table.append("A bot that faults is placed last.")
        sections = {"The game": told or [f"Its rules are the code of {rules.as_typed()[0]}."]}
        sections["At this table"] = table
        shown = {heading: list(map(printable, lines)) for heading, lines in sections.items()}
        return Sheet(f"The rules of {rules.title}", shown)

    def move_text(self, move: Any) -> str:
        return printable(json_text(move))

    def decision(self, state: OtherState) -> tuple[str, list[str]]:
        seen = view_text(state, state.view(state.seat))
        return seen, [move_words(state, move) for move in state.legal]

    def person(
        self, names: Sequence[str], read_line: Callable[[], str], faults: Callable[[], list[Fault]]
    ) -> Player:
        from arena.other_games.terminal import Person  # which brings in rich

        return Person(self.rules, names, read_line, faults)

    def show(
        self, game: GameRecord, game_id: str, names: Sequence[str], viewer: int | None
    ) -> None:
        from arena.other_games.terminal import StepScreen

        screen = StepScreen(names, viewer)
        for step in self._told(game, game_id, names):
            screen.step(step)

    def steps(
        self, game: GameRecord, game_id: str, names: Sequence[str], viewer: int | None
    ) -> list[dict[str, Any]]:
        steps = [
            {
                "seat": step.mover if line == step.line else None,
                "text": line,
                "views": [
                    json.loads(view) if viewer in (None, seat) else None
                    for seat, view in enumerate(step.views)
                ],
            }
            for step in self._told(game, game_id, names)
            if (line := step.line_for(viewer))
        ]
        return [{"places": game.places, "stalled": False, "steps": steps}]

    def frames(self, game: GameRecord, game_id: str, names: Sequence[str]) -> list[dict[str, Any]]:
        """As site/other_game.js reads them. A picture that all seats share is sent once."""
        return [self._round(self._told(game, game_id, names, for_page=True))]

    def follow(
        self, state: OtherState, seat: int, names: Sequence[str], faults: Callable[[], list[Fault]]
    ) -> Callable[[], dict[str, Any]]:
        narrator = Narrator(self.rules, state.deck, names, faults, for_page=True)
        steps = [narrator.first]

        def so_far() -> dict[str, Any]:
            steps.extend(map(narrator.after, state.moves[len(steps) - 1 :]))
            return self._round(
                step._replace(line=line, seat_lines=[], pictures=[step.pictures[seat]])
                for step in steps
                if (line := step.line_for(seat))
            )

        return so_far

    def offer(self, state: OtherState) -> Offer:
        return Offer("Your move.", [(move_words(state, move), "") for move in state.legal])

    def _round(self, steps: Iterable[Step]) -> dict[str, Any]:
        frames = []
        for step in steps:
            pictures = step.pictures if len(set(step.pictures)) > 1 else step.pictures[:1]
            forfeits = step.mover if step.is_fault else None
            frames.append((step.line, step.seat_lines, pictures, forfeits))
        return {"frames": frames, "svg": hasattr(self.rules.source.game_class, "draw_svg")}

    def deal(self, state: OtherState) -> dict[str, Any]:
        return {"seed": state.deck.hex()}

    def moves(self, moves: RoundReplay) -> list[Any]:
        return [(seat, json.loads(json.dumps(move))) for seat, move in moves]

    def own_moves(self, moves: RoundReplay) -> list[list[Any]]:
        return [[seat, _like_tuples(move)] for seat, move in self.moves(moves)]

    def row(self, state: OtherState, move: Any, index: int) -> tuple[object, ...]:
        chosen = index if index == FORFEITED else max(index, state.drawn)
        played, view = state.as_json(move, "legal"), state.view(state.seat)
        return state.listed, chosen, int(state.drawn >= 0), played, view

    def _told(
        self, game: GameRecord, game_id: str, names: Sequence[str], for_page: bool = False
    ) -> Iterator[Step]:
        ((record, _),) = replay(self.rules.new_game(), game, game_id)  # which checks all of it
        narrator = Narrator(self.rules, record.deck, names, lambda: game.faults, for_page)
        yield narrator.first
        yield from map(narrator.after, record.moves)


class _Array(list[Any]):
    """A list in JSON, which may be a tuple in a game's own moves. It equals both."""

    def __eq__(self, other: object) -> bool:
        return list(self) == (list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def _like_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _like_tuples(inner) for key, inner in value.items()}
    return _Array(map(_like_tuples, value)) if isinstance(value, list) else value
