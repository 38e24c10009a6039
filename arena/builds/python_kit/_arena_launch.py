"""Starts a Python bot as `python bot.py` would, but from bytecode and whatever it is called.

Runs inside the sandbox, under the bots' interpreter, so it imports next to nothing.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

# What a fork server imports once, for all its bots. Python seeds `random` anew in each copy.
USUAL = (
    "bisect collections.abc copy dataclasses enum functools heapq itertools json math operator "
    "random re time typing arena.bot"
)

_HELPERS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "arena", "bot")


class SpareProtocol:
    """For a starter's main.py that came alone. It is asked last, so a bot's own file wins."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        return PathFinder.find_spec(name, [_HELPERS]) if name == "protocol" else None


def launch() -> None:
    if sys.platform == "win32":  # so that it writes the same bytes as anywhere else
        for name in ("stdout", "stderr"):
            getattr(sys, name).reconfigure(newline="\n")
    if "ARENA_REHEARSAL" in os.environ:
        rehearsal = os.path.join(os.path.dirname(__file__), "_arena_rehearse.py")
        exec(SourceFileLoader("rehearsal", rehearsal).get_code("rehearsal") or "", {})
    del sys.argv[0]
    path = os.path.abspath(sys.argv[0])
    folder, file = os.path.split(path)
    own = [folder] if folder == os.getcwd() else [folder, os.getcwd()]
    # In a bot called random.py, `import random` means the library.
    shadows = PathFinder.find_spec(os.path.splitext(file)[0]) is not None
    sys.path[:] = sys.path + own if shadows and file != "__main__.py" else own + sys.path
    sys.meta_path.append(SpareProtocol())

    loader = SourceFileLoader("__main__", path)
    module = type(sys)("__main__")
    vars(module).update(__file__=path, __loader__=loader, __builtins__=sys.modules["builtins"])
    if len(own) > 1:
        module.__package__ = os.path.relpath(folder).replace(os.sep, ".")
    sys.modules["__main__"] = module
    try:
        exec(loader.get_code("__main__") or "", vars(module))
    except Exception as error:
        frames = error.__traceback__ and error.__traceback__.tb_next  # the bot's own
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


if __name__ == "__main__":
    if serve := os.environ.pop("ARENA_FORK_SERVER", ""):
        for name in USUAL.split():
            __import__(name)
        exec(serve, {})  # which returns in each bot's process
    launch()
