"""Where a game's class comes from, and where the blame lies when it goes wrong."""

import ctypes
import sys
import traceback
from functools import cache
from hashlib import sha256
from itertools import count
from pathlib import Path
from threading import Thread
from time import process_time, sleep
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from arena.errors import GameError, UsageError
from arena.other_games import openspiel

MOST_BYTES = 1 << 20
MOST_SECONDS = 10  # of CPU time, for one call of a game's code
_MODULE = "arena_game_"  # how the name of a game's module begins


class Source(NamedTuple):
    """It holds the code itself, so every worker plays the same game, whatever becomes of the file.

    Nothing is run until `game_class` is asked for.
    """

    label: str  # the file's path, or openspiel:NAME
    code: bytes | None = None

    @staticmethod
    def read(path: Path) -> "Source":
        try:
            with path.open("rb") as file:
                code = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise UsageError(f"Cannot read the game {path}: {error.strerror}.") from error
        if len(code) > MOST_BYTES:
            raise UsageError(f"The game {path} is over {MOST_BYTES >> 20} MiB. Shorten it.")
        return Source(str(path), code.replace(b"\r\n", b"\n"))  # which git or an editor may change

    @property
    def version(self) -> str:
        return openspiel.version() if self.code is None else sha256(self.code).hexdigest()

    @property
    def game_class(self) -> Any:
        return openspiel.game_class(self.label) if self.code is None else _run(self)

    def option(self, name: str, usual: Any = None) -> Any:
        """What the class sets under that name, or else its file."""
        in_file = vars(sys.modules[self.game_class.__module__]).get(name, usual)
        return getattr(self.game_class, name, in_file)

    def error(self, part: str, problem: str) -> GameError:
        """At the line where that part of the class is defined. A field is set by `apply`."""
        found = (getattr(self.game_class, name, None) for name in (part, "apply", "__init__"))
        codes = (getattr(getattr(one, "fget", one), "__code__", None) for one in found)
        line = next((code.co_firstlineno for code in codes if code), None)
        if part.isupper() and self.code:
            line = self.code.partition(part.encode())[0].count(b"\n") + 1
        return self.error_at(line, problem)

    def blame(self, error: BaseException, part: str) -> BaseException:
        """What to raise for an `error` that came while that part of the game was used."""
        frames = list(traceback.walk_tb(error.__traceback__))
        is_signal = frames[-1][0].f_globals.get("__name__", "").startswith("arena.")
        if isinstance(error, KeyboardInterrupt | GameError) or (
            isinstance(error, SystemExit) and is_signal
        ):
            return error
        problem = f"{type(error).__name__}: {error}".rstrip(":. ") + "."
        if isinstance(error, _Stuck):
            problem = f"one call ran for over {MOST_SECONDS} s. Look for a loop that never ends."
        elif isinstance(error, ImportError):
            problem += " A game is one file, which imports only what is installed."
        elif isinstance(error, SyntaxError) and error.filename == self.label:
            return self.error_at(error.lineno, f"{type(error).__name__}: {error.msg}.")
        own = [line for frame, line in frames if frame.f_code.co_filename == self.label]
        if own or not part:
            return self.error_at(own[-1] if own else None, problem)
        return self.error(part, problem)

    def error_at(self, line: int | None, problem: str) -> GameError:
        if self.code is None:
            return GameError(f"{self.label}: {problem}\nChoose other settings, or another game.")
        return GameError(
            f"{self.label}, line {line or 1}: {problem}\n"
            "This is the game's fault, and no bot is charged. Mend the file, and run again. "
            "If games of it are stored already, name a new --results folder."
        )


@cache
def _run(source: Source) -> Any:
    module = ModuleType(_MODULE + source.version[:12])
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    vars(module).update(__file__=source.label, print=_print_to_stderr)
    _watch_for_endless_calls()
    try:
        exec(compile(source.code or b"", source.label, "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        raise source.blame(error, "") from None
    classes = {one for one in vars(module).values() if isinstance(one, type)}
    games = [one for one in classes if hasattr(one, "apply") and hasattr(one, "view")]
    if getattr(module, "Game", None) in games:
        return module.Game
    if len(games) != 1:
        raise source.error_at(1, "define one class, Game, with the methods apply and view.")
    return games[0]


def _print_to_stderr(*values: object, **options: Any) -> None:
    """Stdout is for results."""
    options.setdefault("file", sys.stderr)
    print(*values, **options)


class _Stuck(Exception):
    pass


@cache
def _watch_for_endless_calls() -> None:
    """From a thread, since a timer around every call would cost more than most moves."""

    def watch() -> None:
        began: dict[FrameType, tuple[float, int]] = {}
        for second in count():
            sleep(1)
            calls = {_game_call(top): thread for thread, top in sys._current_frames().items()}
            began = {call: began.get(call, (process_time(), second)) for call in calls if call}
            for call, (cpu, first) in began.items():
                # A busy machine may hold a call up for much longer than it takes.
                if max(process_time() - cpu, (second - first) / 10) > MOST_SECONDS:
                    stop = ctypes.c_ulong(calls[call]), ctypes.py_object(_Stuck)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(*stop)

    Thread(target=watch, daemon=True).start()


def _game_call(top: FrameType) -> FrameType | None:
    """The frame at which a thread entered a game's code."""
    frames = reversed([frame for frame, _ in traceback.walk_stack(top)])
    return next((f for f in frames if f.f_globals.get("__name__", "").startswith(_MODULE)), None)
