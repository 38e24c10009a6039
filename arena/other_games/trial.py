"""Random play, which finds most of a new game's faults before any bot is started.

It is done in new processes. So a crash becomes a message, and it shows if a game depends on the
order of a set of strings, which differs from one Python to the next.
"""

import os
import pickle
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from random import Random
from time import process_time
from typing import NamedTuple
from xml.etree import ElementTree

import msgspec

from arena import cache
from arena.errors import ArenaError, UsageError
from arena.other_games.source import Source
from arena.other_games.state import NOT_REPEATABLE, SEED_BYTES, OtherState
from arena.version import VERSION

_FEWEST_GAMES, _MOST_GAMES, _ENOUGH_SECONDS = 6, 200, 1.0
_OTHER_PYTHONS = 4  # which each play the fewest
_BOOT = "import sys; sys.path[:] = {!r}; from {} import _answer; _answer()"


class Findings(NamedTuple):
    chance: bool
    usual_moves: int


class _Played(NamedTuple):
    checksum: int  # of every position
    choices: list[int]  # at each move


def try_game(source: Source, rules: bytes, seats: int, opening: int) -> Findings:
    """Raises GameError. A game that has passed is remembered in the cache."""
    name = source.label if source.code is None else ""
    key = cache.key_of("trial", VERSION, name, source.version, rules, opening)
    if note := cache.read_note(key):
        return msgspec.json.decode(note, type=Findings)
    play = partial(_play_apart, source, rules, seats)
    games = play(0)
    with ThreadPoolExecutor() as threads:
        others = list(threads.map(play, range(1, _OTHER_PYTHONS + 1) if source.code else ()))
    if any(other != games[:_FEWEST_GAMES] for other in others):
        raise source.error("apply", NOT_REPEATABLE)
    left = [sum(choices > 1 for choices in game.choices[opening:]) for game in games]
    if opening and left.count(0) > len(left) / 2:
        raise UsageError(
            f"Most games of {source.label} are over within the opening of {opening} moves, before "
            "a bot has chosen any. Give a smaller --opening."
        )
    findings = Findings(games[::2] != games[1::2], max(sum(left) // len(left), 1))
    cache.write_note(key, msgspec.json.encode(findings))
    return findings


def _play_apart(source: Source, rules: bytes, seats: int, number: int) -> list[_Played]:
    done = subprocess.run(
        [sys.executable, "-c", _BOOT.format(sys.path, __name__)],
        input=pickle.dumps((source, rules, seats, _FEWEST_GAMES if number else _MOST_GAMES)),
        env=os.environ | {"PYTHONHASHSEED": str(number)},
        capture_output=True,
    )
    if done.returncode or not done.stdout:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise source.error("apply", f"it ended the Python that ran it. {last_words[:200]}")
    answer: list[_Played] | ArenaError = pickle.loads(done.stdout)
    if isinstance(answer, ArenaError):
        raise answer
    return answer


def _answer() -> None:
    source, rules, seats, most = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # for whatever the game prints
        try:
            games = _random_games(partial(OtherState, source, rules, seats, 0), seats, most)
            pickle.dump(list(games), answers)
        except ArenaError as error:
            pickle.dump(error, answers)


def _random_games(new_state: Callable[[], OtherState], seats: int, most: int) -> Iterator[_Played]:
    """In pairs that have the same dice and different seeds. So only chance can part a pair."""
    for number in range(most):
        if number >= _FEWEST_GAMES and number % 2 == 0 and process_time() > _ENOUGH_SECONDS:
            return
        deck, dice = sha256(b"trial %d" % number).digest()[:SEED_BYTES], number // 2
        # With no views at first, since those of a game that never ends may grow without end.
        alone, chooser = _begun(new_state(), deck), Random(dice)
        while alone.legal:
            alone.apply(chooser.randrange(len(alone.legal)))
        record = alone.end_round()
        one, other = _begun(new_state(), deck), _begun(new_state(), deck)
        played = _side_by_side(one, other, seats, Random(dice), number < _FEWEST_GAMES)
        if one.end_round() != record:
            raise one.error("apply", NOT_REPEATABLE)
        yield played


def _begun(state: OtherState, deck: bytes) -> OtherState:
    state.deal(deck)
    state.begin()
    return state


def _side_by_side(
    one: OtherState, other: OtherState, seats: int, dice: Random, draw: bool
) -> _Played:
    """Move by move, which also shows whatever two games share."""
    checksum, choices = 0, list[int]()
    while True:
        position = _position(one, seats)
        if position != _position(other, seats):
            raise one.error("apply" if choices else "__init__", NOT_REPEATABLE)
        checksum = zlib.crc32(position.encode(), checksum)
        if not one.legal:
            one.end_round()
            return _Played(zlib.crc32(bytes(one.places), checksum), choices)
        choices.append(len(one.legal))
        index = dice.randrange(len(one.legal))
        if draw:
            _try_drawing(one, index)
        one.apply(index)
        other.apply(index)


def _position(state: OtherState, seats: int) -> str:
    views = "".join(map(state.view, range(seats)))
    return f"{state.seat}{state.as_json(state.legal, 'legal')}{views}"


def _try_drawing(state: OtherState, index: int) -> None:
    view = state.view(state.seat)
    state.text("move_text", state.as_json(state.legal[index], "legal"))
    state.text("draw_text", view)
    if (picture := state.text("draw_svg", view)) is not None:
        try:
            if ElementTree.fromstring(picture).tag != "{http://www.w3.org/2000/svg}svg":
                raise ElementTree.ParseError('it must be <svg xmlns="http://www.w3.org/2000/svg">')
        except ElementTree.ParseError as error:
            raise state.error("draw_svg", f"a browser cannot show its picture: {error}.") from None
