"""Whose arena.toml may run a program: one in an event's folder, and none that came with a bot."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena.errors import UsageError
from arena.store.schema import FILE_NAME as STORE_NAME
from arena.submissions.filetypes import is_document, is_manifest, stem_of
from arena.submissions.register import REGISTER
from arena.text import listed, shell_word

FILE_NAME = "arena.toml"
_BOTS = "bots"


def _runs_unconfined(bots: Sequence[str], flags: Mapping[str, Any], folder: Path) -> bool:
    is_shipped = (bot.isidentifier() and not os.path.lexists(folder / bot) for bot in bots)
    return flags.get("sandbox") == "off" and not all(is_shipped)


# Every setting that can name code or a place to run it, or lift a protection, belongs here. Each
# has a test of whether its value does so, which also gets the flags and the file's folder.
GUARDED: dict[str, Callable[[Any, Mapping[str, Any], Path], bool]] = {
    "rules": lambda game, *_: isinstance(game, Path),
    "languages": lambda tables, *_: bool(tables),
    "sandbox": lambda mode, *_: mode == "off",
    "cluster": lambda *_: True,
    "opponent": _runs_unconfined,
    "against": _runs_unconfined,
}


def vetted(
    file: Path | None,
    written: dict[str, Any],
    flags: Mapping[str, Any],
    bots: Path | None,
    named: Iterable[Path],
    is_event: bool,
) -> tuple[dict[str, Any], str | None]:
    """Those of the file's settings that count, and what to tell the user of the others.

    The command was given the folder `bots` or the single bots `named`, or `is_event` by its nature.
    """
    if file is None:
        return written, None
    folder, in_force = file.parent, written.keys() - flags.keys()
    keys = [k for k, test in GUARDED.items() if k in in_force and test(written[k], flags, folder)]
    if not keys or os.fsencode(folder.resolve()) in _trusted():
        return written, None
    named = list(named)
    bots = bots or flags.get("bots") or (None if named else written.get("bots"))
    if not _is_hand_in(folder) and (is_event or _is_event(folder, bots, named)):
        return written, None
    name_it = (
        f"If you trust the game, add --rules {shell_word(written['rules'])}. "
        if "rules" in keys
        else ""
    )
    return {key: value for key, value in written.items() if key not in keys}, (
        f"{file} may have come with a bot, so it cannot set {listed(keys)}. {name_it}"
        f"If it is your own, run this once: arena config --trust {shell_word(folder)}"
    )


def _is_event(folder: Path, bots: Path | None, named: list[Path]) -> bool:
    """Whether it holds the bots folder, and none of the named bots can have brought it along."""
    usual = folder / _BOTS
    if any(_within(folder, path) for path in (bots, usual) if path):
        return False
    is_named_as_event = bots is not None and bots.is_dir() and _within(bots, folder)
    for bot in named:
        is_entered = _within(bot, usual, all) and not _within(usual, bot)
        if _within(folder, bot) or (_within(bot, folder) and not (is_entered or is_named_as_event)):
            return False
    return is_named_as_event or usual.is_dir()


def _is_hand_in(folder: Path) -> bool:
    """Whether it has a bot's own files, lies among an event's bots, or holds results."""
    names = [path.name for path in folder.glob("*") if not is_document(path.name)]
    if STORE_NAME in names:
        return True
    return any(is_manifest(name) or stem_of(name).lower() == "main" for name in names) or any(
        os.path.exists(above / REGISTER) or (above.name == _BOTS and settings_file_in(above.parent))
        for above in folder.resolve().parents
    )


def _within(path: Path, folder: Path, how: Callable[[Iterable[bool]], bool] = any) -> bool:
    """As typed, or with links followed. A hand-in can hold links."""
    ways = os.path.abspath, os.path.realpath
    return how(Path(way(path)).is_relative_to(way(folder)) for way in ways)


def settings_file_in(folder: Path) -> Path | None:
    """Its arena.toml, in any letter case."""
    spellings = [folder / FILE_NAME, *sorted(folder.glob("[Aa][Rr][Ee][Nn][Aa].[Tt][Oo][Mm][Ll]"))]
    return next(filter(os.path.isfile, spellings), None)


def user_file() -> Path:
    """Where a user's own default is kept: never a place that depends on the current folder."""
    home = os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME", "")
    return Path(home if os.path.isabs(home) else os.path.expanduser("~/.config"), "arena/user.toml")


def trusted_list() -> Path:
    return user_file().with_name("trusted.txt")


def trust(folder: Path) -> None:
    """From now on its arena.toml counts in full, whatever the command."""
    if settings_file_in(folder) is None:
        raise UsageError(f"There is no {FILE_NAME} in {folder}. Name the folder that holds it.")
    if (line := os.fsencode(folder.resolve())) not in _trusted():
        trusted_list().parent.mkdir(parents=True, exist_ok=True)
        with trusted_list().open("ab") as file:
            file.write(b"\n" + line)  # an editor may have dropped the last line's end


def _trusted() -> list[bytes]:
    with suppress(OSError):
        if trusted_list().is_absolute():
            return trusted_list().read_bytes().splitlines()
    return []
