"""A command's settings: the defaults, then arena.toml, then the flags."""

import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from arena.catalogue import DEFAULT_NAME, given_rules, is_generic, settled_by, typed_rules
from arena.cores import MOST_WORKERS_ON_WINDOWS, usable_cores
from arena.errors import RuleError, UsageError
from arena.files import replace_file
from arena.games import Ruleset
from arena.games.ruleset import MOST_SEATS
from arena.limits import Limits
from arena.text import shell_word, unknown
from arena.tomlfile import TomlFile, plain_key, read_toml
from arena.trust import FILE_NAME as FILE_NAME
from arena.trust import settings_file_in as settings_file_in
from arena.trust import user_file, vetted

DAY = 86_400
OWN_COMMANDS = "check, compare, review, tune and play"  # which take the user's own default
_MOST_JOBS = MOST_WORKERS_ON_WINDOWS if sys.platform == "win32" else 512


class _Unfit(Exception):
    """Its text says what the value should have been."""


def _whole(least: int, most: int) -> Callable[[object], int]:
    def convert(value: object) -> int:
        text = str(value).strip()
        if not (text.isdecimal() and len(text) < 19 and least <= int(text) <= most):
            raise _Unfit(f"a whole number from {least} to {most:,}")
        return int(text)

    return convert


def _seconds(value: object) -> float:
    try:
        seconds = float(str(value))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= DAY:
        raise _Unfit(f"a number of seconds, above 0 and at most {DAY:,}")
    return seconds


def _points(value: object) -> float:
    if not re.fullmatch(r"\d{1,6}(\.\d+|,\d\d?)?", text := str(value).strip()) or not (
        points := float(text.replace(",", "."))
    ):
        raise _Unfit("a number of points above 0, such as 20")
    return points


def _duration(value: object) -> float:
    text = str(value).lower().replace(" ", "")
    parts = re.findall(
        r"(\d{1,9}(?:\.\d+)?)(h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?|$)", text
    )
    seconds = sum(float(number) * {"h": 3600, "m": 60}.get(unit[:1], 1) for number, unit in parts)
    # A bare number is seconds, but the end of 1h30 could mean either.
    is_clear = "".join(map("".join, parts)) == text and (len(parts) == 1 or text[-1:].isalpha())
    if not (is_clear and 0 < seconds <= 30 * DAY):
        raise _Unfit("a time such as 90s, 20m or 1h30m, of at most 720h")
    return seconds


def _texts(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, list | tuple) and value else [value]
    return tuple(map(_text, values))


def _bots(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    return tuple(_text(os.fspath(one) if isinstance(one, os.PathLike) else one) for one in values)


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise _Unfit("true or false")
    return value


def _time(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else _text(value)  # TOML has its own times


def _text(value: object) -> str:
    if type(value) not in (str, int) or not str(value).strip() or "\0" in str(value):
        raise _Unfit("text that is not empty")
    return str(value)


def _seed(value: object) -> str:
    # Bytes on the command line that are not UTF-8 could not be stored as they are.
    return _text(value).encode(errors="backslashreplace").decode()


def _path(value: object) -> Path:
    typed = os.fspath(value) if isinstance(value, os.PathLike) else value
    return Path(os.path.expanduser(_text(typed)))


def _game(value: object) -> str | Path:
    is_file = isinstance(value, os.PathLike) or _text(value).strip().lower().endswith(".py")
    return _path(value) if is_file else _text(value)


def _sandbox(value: object) -> str:
    mode = str(value).strip().lower()
    if mode not in ("auto", "off"):
        raise _Unfit("auto or off")
    return mode


def _table(value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise _Unfit("a table, under a [heading] of its own")
    return value


def _rule_changes(value: object) -> dict[str, object]:
    """From a table or a list of KEY=VALUE. An inner table gives keys such as `powers.7`."""
    if isinstance(value, str):
        value = [value]
    if isinstance(value, list | tuple):
        if not all(isinstance(item, str) and "=" in item for item in value):
            raise _Unfit("KEY=VALUE, as in jump_in=true or powers.7=lower")
        value = dict(item.split("=", 1) for item in value)
    if not isinstance(value, Mapping):
        raise _Unfit("a table of rule settings")
    changes = {}
    for key, setting in value.items():
        if isinstance(setting, Mapping):
            changes.update({f"{key.strip()}.{inner}": one for inner, one in setting.items()})
        else:
            changes[key.strip()] = setting
    return changes


@dataclass(frozen=True)
class Settings:
    """One that a user can set is annotated with the function that reads it."""

    find_rules: Callable[[], Ruleset] = field(compare=False)
    generic: bool  # the game is not Palace
    game_file: Path | None
    limits: Limits
    file: Path | None  # the arena.toml that was read
    sandbox: Annotated[str, _sandbox] = "auto"
    distrust: str | None = None  # which of the file's settings were left out, and why
    deals: Annotated[int | None, _whole(1, 10**9)] = None  # each kind of stage has its own default
    finish_in: Annotated[float | None, _duration] = None  # seconds
    lineups: Annotated[int, _whole(1, 10**6)] = 500
    seed: Annotated[str | None, _seed] = None
    jobs: Annotated[int, _whole(1, _MOST_JOBS)] = field(default_factory=usable_cores)
    cluster: Annotated[str | None, _text] = None
    bots: Annotated[Path | None, _path] = None
    results: Annotated[Path, _path] = Path("results")
    languages: Annotated[Mapping[str, Mapping[str, Any]], _table] = field(default_factory=dict)
    given: frozenset[str] = field(default=frozenset(), compare=False)  # by the file or a flag
    top: Annotated[int, _whole(1, 1000)] = 3
    against: Annotated[tuple[str, ...], _texts] = ()
    stage: Annotated[str | None, _text] = None
    roster: Annotated[Path | None, _path] = None
    due: Annotated[str | None, _time] = None
    column: Annotated[str | None, _text] = None
    points: Annotated[float | None, _points] = None  # that an assignment is marked out of
    also: Annotated[tuple[str, ...], _bots] = ()
    opponent: Annotated[tuple[str, ...], _bots] = ()
    games: Annotated[int | None, _whole(1, 10**6)] = None
    log: Annotated[bool, _flag] = False
    grading: Annotated[Mapping[str, Any], _table] = field(default_factory=dict)
    private: tuple[Path, ...] = ()  # more folders that no bot may read, such as a server's
    host: Annotated[str, _text] = "127.0.0.1"
    port: Annotated[int, _whole(0, 65_535)] = 8000
    url: Annotated[str | None, _text] = None
    proxy: Annotated[str, _text] = "127.0.0.1"

    @property
    def rules(self) -> Ruleset:
        """Only this runs a game's file, so a command that plays nothing never does."""
        return self.find_rules()

    @property
    def baselines(self) -> tuple[str, ...]:
        return self.against or (self.rules.baseline,)

    def under(self, rules: Ruleset) -> "Settings":
        found = partial(_itself, rules)  # which can be pickled, unlike a lambda or a cache
        return replace(self, find_rules=found, generic=rules.generic, game_file=rules.file)


def _itself(rules: Ruleset) -> Ruleset:
    return rules


RULE_KEYS = "rules", "rule", "seats", "opening"
_CONVERTERS: dict[str, Callable[[object], Any]] = {
    "rules": _game,
    "rule": _rule_changes,
    "seats": _whole(2, MOST_SEATS),
    "opening": _whole(0, 10_000),
    **dict.fromkeys(["move_time", "start_time", "game_time"], _seconds),
    "memory": _whole(1, 1 << 20),
    "processes": _whole(1, 4096),
    "disk": _whole(0, 1 << 20),
    **{f.name: read for f in fields(Settings) for read in getattr(f.type, "__metadata__", ())},
}


def load_settings(
    flags: Mapping[str, Any],
    bots: Path | None = None,
    path: Path | None = None,
    *,
    named: Iterable[Path] = (),
    near: Path | None = None,
) -> Settings:
    """`flags` maps names to what was typed, or to None. `bots` or `near` helps to find arena.toml,
    unless an event's own `path` is given. `named` are the bots that were given one by one."""
    is_event, path = path is not None, path or _find_file(bots or near)
    file = read_toml(path) if path else None
    written = _from_file(file, path.parent) if file and path else {}
    typed = {
        key: _convert(key, value, f"--{key.replace('_', '-')}")
        for key, value in flags.items()
        if key in _CONVERTERS and value not in (None, ())
    }
    game = (written | typed).get("rules", DEFAULT_NAME)
    written, distrust = vetted(path, written, typed, bots, named, is_event)
    is_refused = isinstance(game, Path) and "rules" not in written | typed
    find_rules = cache(partial(_resolve_rules, written, typed, file, is_refused and distrust))
    if not is_generic(game):
        find_rules()  # which is quick, and shows a mistake at once
    chosen = {key: value for key, value in (written | typed).items() if key not in RULE_KEYS}
    chosen["game_file"] = game if isinstance(game, Path) and not is_refused else None
    limits = Limits(**{f.name: chosen.pop(f.name) for f in fields(Limits) if f.name in chosen})
    if bots is not None:
        chosen["bots"] = bots
    chosen |= {"limits": limits, "distrust": distrust, "given": frozenset(written | typed)}
    return Settings(find_rules, is_generic(game), file=path, **chosen)


def named_game_file(typed: object) -> Path | None:
    """For replays: from `--rules` or this folder's arena.toml, and never from the results."""
    return load_settings({"rules": typed}, path=settings_file_in(Path())).game_file


def own_sandbox() -> str:
    """The user's default for the OWN_COMMANDS. No other command may ask for it."""
    if not ((path := user_file()).is_absolute() and os.path.isfile(path)):
        return "auto"
    file, mode = read_toml(path), "auto"
    for key, value in file.table.items():
        if plain_key(key) != "sandbox":
            raise UsageError(f"{file.locate(key)}: only sandbox can be set here. Remove {key}.")
        mode = _convert("sandbox", value, f"{file.locate(key)}: {key}")
    return mode


def save_own_sandbox(typed: str) -> None:
    mode = _convert("sandbox", typed, "--sandbox")
    user_file().parent.mkdir(parents=True, exist_ok=True)
    replace_file(user_file(), f'# For arena {OWN_COMMANDS}.\nsandbox = "{mode}"\n')


def with_own_default(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags of one of the OWN_COMMANDS, as if the user had typed their own default."""
    is_off = flags.get("sandbox") is None and own_sandbox() == "off"
    return {**flags, "sandbox": "off"} if is_off else dict(flags)


def checked_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A Python caller's settings as flags. `rules` may be a game's own object."""
    if strange := [key for key in keywords if key not in _CONVERTERS]:
        raise UsageError(unknown("setting", strange[0], _CONVERTERS))
    # NumPy's numbers become plain ones.
    flags = {k: v.item() if getattr(v, "ndim", None) == 0 else v for k, v in keywords.items()}
    if rules := given_rules(flags.get("rules")):
        flags["rules"], changes = rules.as_typed()
        flags["rule"] = changes | _convert("rule", flags.get("rule", {}), "rule")
        flags.setdefault("seats", rules.seats)
    return flags


def exact_rules(rules: object, keywords: Mapping[str, Any]) -> Ruleset | None:
    """A game's own object stands as it is, whatever arena.toml says, unless keywords change it."""
    return None if {"rule", "seats", "opening"} & {*keywords} else given_rules(rules)


def as_flags(rules: Ruleset, limits: Limits, sandbox: str, *, defaults: bool = False) -> list[str]:
    """The flags that give these settings. Those that only repeat a default need `defaults`."""
    preset, changes = rules.as_typed()
    usual = {"rules": DEFAULT_NAME, "seats": 2, **asdict(Limits()), "sandbox": "auto"}
    wanted = {"rules": preset, "seats": rules.seats, **asdict(limits), "sandbox": sandbox}
    if rules.generic:  # whose own defaults may be any
        usual["seats"], wanted["opening"], wanted["rules"] = None, rules.opening, shell_word(preset)
    flags = [
        f"--{name.replace('_', '-')} {value}".removesuffix(".0")
        for name, value in wanted.items()
        if value is not None and (defaults or value != usual.get(name))
    ]
    return flags + [f"--rule {shell_word(f'{name}={value}')}" for name, value in changes.items()]


def _find_file(bots: Path | None) -> Path | None:
    folders = [Path()]
    if bots is not None:
        folders.append(bots / ".." if bots.name in ("", "..") else bots.parent)
    return next(filter(None, map(settings_file_in, folders)), None)


def _convert(key: str, value: object, label: str) -> Any:
    try:
        return _CONVERTERS[key](value)
    except _Unfit as wanted:
        shown = " ".join(map(str, value)) if isinstance(value, tuple) else value
        raise UsageError(f"{label} must be {wanted}, not {shown!r}.") from None


def _from_file(file: TomlFile, folder: Path) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for spelling, value in file.table.items():
        key, where = plain_key(spelling), file.locate(spelling)
        if key == "rules" and isinstance(value, Mapping):
            key = "rule"  # [rules] is the heading that most people guess
        if key not in _CONVERTERS:
            problem = unknown("setting", spelling, _CONVERTERS)
            raise UsageError(f"{where}: {problem} House rules go under [rule].")
        if key in written:
            raise UsageError(f"{where}: {key} is set twice. Remove one.")
        converted = _convert(key, value, f"{where}: {spelling}")
        written[key] = folder / converted if isinstance(converted, Path) else converted
    return written


def _resolve_rules(
    written: Mapping[str, Any], typed: Mapping[str, Any], file: TomlFile | None, refusal: object
) -> Ruleset:
    if refusal:  # Palace must not be played in the place of a game that was left out
        raise UsageError(str(refusal))
    from_file, from_flags = _rule_entries(written), _rule_entries(typed)
    # What a preset on the command line stands for is a flag too, and wins.
    for key in settled_by(typed.get("rules", "")):
        from_file.pop(key, None)
    changes = from_file | from_flags
    game, opening = changes.pop("rules", DEFAULT_NAME), changes.pop("opening", None)
    if is_generic(game):  # whose code may look a setting up just as it was spelled
        spelled = {plain_key(key): key for one in (written, typed) for key in one.get("rule", ())}
        changes = {k if k == "seats" else spelled[k]: value for k, value in changes.items()}
    try:
        return typed_rules(game, changes, opening)
    except RuleError as error:
        in_file, in_flags = (
            any(key.partition(".")[0] == error.setting for key in entries)
            for entries in (from_file, from_flags)
        )
        if file is None or in_flags or not in_file:
            raise
        hint = ""
        if error.setting in _CONVERTERS and error.setting not in RULE_KEYS:
            hint = f" Move {error.setting} above the first [heading]."
        raise UsageError(f"{file.locate(error.setting)}: {error}{hint}") from None


def _rule_entries(given: Mapping[str, Any]) -> dict[str, Any]:
    entries = {plain_key(key): value for key, value in given.get("rule", {}).items()}
    for key in entries.keys() & {"seats", "opening"}:
        entries[key] = _convert(key, entries[key], key)
    return entries | {key: given[key] for key in ("rules", "seats", "opening") if key in given}
