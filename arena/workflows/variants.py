"""A bot as an author gives it: a function, a path or a shipped bot, or a variant of those two."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from arena.bot.protocol import Choose
from arena.errors import UsageError
from arena.settings import Settings, load_settings
from arena.submissions import Submission, function_submission, read_submission
from arena.workflows.setup import find_bot

BotName = str | os.PathLike[str]
Bot = BotName | Choose
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*=")
_EXAMPLE = '"DEPTH=3 mybot --fast"'


def read_bot(given: Bot) -> Submission:
    """`mybot`, or a variant of it, as in `DEPTH=3 mybot --fast`. A path that exists wins."""
    if callable(given):
        return function_submission(given)
    path, variables, arguments = _parts(given)
    return _varied(read_submission(path), variables, arguments)


def label_of(given: Bot) -> str:
    """What messages are to call it."""
    return function_submission(given).name if callable(given) else os.fspath(given)


def paths_of(players: Iterable[object]) -> Iterator[Path]:
    """Of those that are not functions."""
    return (_parts(given)[0] for given in players if not callable(given))


def own_settings(
    flags: Mapping[str, Any], bot: Submission, named: Iterable[Bot | None]
) -> Settings:
    """For work on one bot. In arena.toml the deals, time and secret seed are the tournament's."""
    paths = paths_of(one for one in named if one is not None)
    settings = load_settings(flags, named=paths, near=bot.source.parent)
    unset: Any = {key: None for key in ("seed", "deals", "finish_in") if flags.get(key) is None}
    return replace(settings, cluster=None, **unset)


def as_compared(bot: Submission, name: str) -> Submission:
    """The variant of `bot` that `arena compare` stored under `name`."""
    line = re.sub(r" \(\d+\)$", "", name)  # a copy of it, at a larger table
    # The bot's own name may hold spaces and quotes, as may a path that was typed in its place.
    for own in (bot.name, bot.source.name):
        if found := re.fullmatch(rf"((?:\w+=.* )?)(?:\S*[/\\])?{re.escape(own)}/?( .*)?", line):
            with suppress(ValueError):
                return _varied(bot, shlex.split(found[1]), shlex.split(found[2] or ""))
    with suppress(ValueError):
        variables, (_, *arguments) = _variables_and_rest(line)
        return _varied(bot, variables, arguments)
    return bot


def _parts(given: object) -> tuple[Path, list[str], list[str]]:
    if not isinstance(given, str | os.PathLike):
        raise UsageError(
            f"Give a bot as a function, a path or a shipped bot's name, not {given!r}."
        )
    if not isinstance(given, str) or len(given.split()) < 2 or os.path.exists(given):
        return find_bot(given), [], []
    try:
        variables, (name, *arguments) = _variables_and_rest(given)
        if not os.path.exists(path := find_bot(name)):
            raise UsageError(f"There is no file or folder {path}. Check the path.")
    except ValueError as error:  # which a UsageError is too
        raise UsageError(
            f"There is no file or folder {given}, and it is no variant such as {_EXAMPLE}. "
            f"{str(error).rstrip('.')}. In a variant, a path with spaces needs quotes of its own."
        ) from None
    return path, variables, arguments


def _variables_and_rest(line: str) -> tuple[list[str], list[str]]:
    if "\0" in line:
        raise ValueError("It holds a NUL character")
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = ""  # on Windows a backslash is part of a path
    words = list(lexer)
    variables = list(takewhile(_VARIABLE.match, words[:-1]))
    return variables, words[len(variables) :]


def _varied(bot: Submission, variables: list[str], arguments: list[str]) -> Submission:
    pairs = tuple((name, value) for name, _, value in (word.partition("=") for word in variables))
    return replace(bot, arguments=tuple(arguments), variables=pairs)


def as_variant(bot: Submission, name: str) -> str:
    """`name`, with the bot's variables before it and its arguments after it."""
    variables = (f"{variable}={shlex.quote(value)}" for variable, value in bot.variables)
    return " ".join([*variables, name, *map(shlex.quote, bot.arguments)])
