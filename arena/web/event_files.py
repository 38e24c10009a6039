"""A new event's folder, from what an organiser chose. Imports nothing of Django.

An organiser is not the machine's owner, and so can name no program and no path.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from arena.catalogue import named_games
from arena.errors import ArenaError, UsageError
from arena.scheduling.worker import WorkerProcess
from arena.settings import FILE_NAME, RULE_KEYS, Settings
from arena.text import name_key, unknown
from arena.tomlfile import plain_key
from arena.web.event_settings import Changes, apply, checked
from arena.web.folder import ServerFolder
from arena.workflows.event import settings_like
from arena.workflows.init import copy_contents
from arena.workflows.setup import shipped_bots

TRIAL_SECONDS = 60
_FREE = (
    *("rule", "seats", "opening", "deals", "lineups", "seed", "jobs", "finish_in", "top"),
    *("move_time", "game_time", "start_time", "memory", "processes", "disk", "games", "log"),
    *("due", "grading", "points", "column", "stage"),
)
_BOTS = "against", "opponent"
_MACHINES = "languages", "jobs", "cluster"  # every event has these from the first
_NOT_COPIED = "roster", "host", "port", "url", "proxy"
_OWNERS = "bots", "results", "also", "languages", "cluster", "sandbox", *_NOT_COPIED


def game_files(server: ServerFolder, like: Settings | None) -> dict[str, Path]:
    """Those that an event may choose, by name."""
    own = {like.game_file.name: like.game_file} if like and like.game_file else {}
    return own | server.games()


def write_event(folder: Path, server: ServerFolder, chosen: Changes, like: Settings | None) -> None:
    games = game_files(server, like)
    changes = _allowed(chosen, games, like.against if like else ())
    text, copies = settings_like(source := like or server.event().settings(), folder)
    document = tomlkit.parse(text) if like else tomlkit.document()
    if like is None:
        document.update(bots="bots", results="results")
        written = tomlkit.parse(text).unwrap()
        document.update({key: written[key] for key in written if plain_key(key) in _MACHINES})
        copies = {}
    dropped = [*_NOT_COPIED]
    if ("rules",) in changes:  # the old game's settings and baselines may not suit the new
        dropped += [*RULE_KEYS, *_BOTS]
        copies = {path: old for path, old in copies.items() if old != source.game_file}
        if (game := changes["rules",]) in games:
            copies[folder / game] = games[game]
    folder.mkdir()
    try:
        apply(dict.fromkeys((key,) for key in dropped), document)
        apply(changes, document)
        (file := folder / FILE_NAME).write_text(tomlkit.dumps(document), encoding="utf-8")
    except (TOMLKitError, ValueError, TypeError, RecursionError) as error:
        raise UsageError(f"arena.toml cannot hold these settings: {error}.") from None
    if like and like.bots and like.bots.is_dir() and like.generic == checked(file).generic:
        (folder / "bots").mkdir()  # with the shipped bots that the owner has kept
        kept = (
            bot for bot in shipped_bots(like.generic).values() if (like.bots / bot.name).exists()
        )
        copies |= {folder / "bots" / bot.name: bot for bot in kept}
    for path, old in copies.items():
        if old != source.roster and old.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            copy_contents(old, path)
    _require_playable(file)


def _allowed(chosen: Changes, games: Mapping[str, Path], baselines: tuple[str, ...]) -> Changes:
    """`baselines` are those of the event that it is like, which may be files."""
    changes: dict[tuple[str, ...], Any] = {}
    for (spelling, *inner), value in chosen.items():
        key = plain_key(spelling)
        if key == "rules" and isinstance(value, Mapping):
            key = "rule"
        if key == "sandbox" and value == "auto":
            continue
        if key in _OWNERS:
            raise UsageError(
                f"Only the machine's owner can set {key}, in the event's arena.toml. Leave it out."
            )
        if key == "rules" and value is not None:
            value = _game(str(value), games)
        elif key in _BOTS and value is not None:
            bots = map(str, value if isinstance(value, list) else [value])
            value = [bot if bot in baselines else _shipped(bot) for bot in bots]
        elif key not in (known := (*_FREE, *_BOTS, "rules")):
            raise UsageError(unknown("setting", spelling, known))
        if key == "grading" and isinstance(value, Mapping):  # so that the rest of it is kept
            changes |= {(key, name): one for name, one in value.items()}
        else:
            changes[key, *inner] = value
    return changes


def _game(typed: str, games: Mapping[str, Path]) -> str:
    names = {plain_key(name): name for name in (*named_games(), *games)}
    if plain_key(typed) not in names:
        raise UsageError(
            f"{typed[:80]!r} is not a game that this server offers. Choose a preset of Palace, "
            "openspiel:NAME if that extra is installed, or the name of a file that the machine's "
            "owner has put in the server's games folder."
        )
    return names[plain_key(typed)]


def _shipped(typed: str) -> str:
    if name_key(typed) not in shipped_bots():
        raise UsageError(unknown("shipped bot", typed, shipped_bots()))
    return name_key(typed)


def _require_playable(file: Path) -> None:
    """Another game is tried in a process of its own, since its settings may crash it."""
    if not checked(file).generic:
        return
    process = WorkerProcess(0, 1)
    try:
        process.send(_try_game, file)
        is_done = process.connection.poll(TRIAL_SECONDS)
        answer = process.receive() if is_done else ArenaError("It takes too long.")
    finally:
        process.stop()
    if isinstance(answer, ArenaError):
        why = str(answer).partition("\n")[0].replace(f"{file.parent}/", "")
        why = re.sub(r"^arena\.toml, line \d+: ", "", why)
        raise UsageError(f"The game cannot be played with these settings. {why}")


def _try_game(file: Path) -> None:
    settings = checked(file)
    able, title = shipped_bots(generic=True), settings.rules.title
    if unable := [name for name in settings.against if name in shipped_bots().keys() - able]:
        raise UsageError(f"{unable[0]} cannot play {title}. Choose another baseline.")
