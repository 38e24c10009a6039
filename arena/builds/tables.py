"""Lays the [languages] tables of arena.toml over the shipped ones."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from arena.builds.exposure import is_too_wide
from arena.builds.languages import (
    COMMANDS,
    Language,
    Languages,
    Table,
    language_name,
    shipped,
    spellings,
)
from arena.errors import UsageError
from arena.submissions.commands import PLACEHOLDER, SHELL, parse_command
from arena.text import unknown

PLACEHOLDERS = (
    *("tool", "bin", "root", "options", "kit", "heap", "output"),
    *("entry", "entry_folder", "sources", "all_sources", "main_class", "classpath", "includes"),
    *("python", "scripts", "java", "java_options", "javascript", "javascript_options"),
)
_FIELDS = Language.__struct_fields__[1:]
_LISTS = ("suffixes", "companions", "markers", "builds", "needs", "tool", "commands", "readable")
# For these, a table with suffixes and a command takes nothing from the shipped one.
_REPLACED_WHOLE = ("csharp", "haskell", "kotlin", "lua", "php", "typescript")
_INHERITED = ("tool", "locate", "version", "needs", "readable", "env", "remedy")


def load_languages(
    overrides: Mapping[str, Mapping[str, Any]] = {}, base: Path | None = None
) -> Languages:
    """The shipped languages, changed by `overrides`, whose relative paths start from `base`."""
    tables, configured = dict(shipped()), []
    if not isinstance(overrides, Mapping):
        raise UsageError("languages must hold a table for each language, as in [languages.lua].")
    for written, override in overrides.items():
        name = language_name(written)
        try:
            table = _tidy(override)
            if name in _REPLACED_WHOLE and _is_whole(table):
                tables.pop(name, None)
                name = written.strip().lower()
            under = tables.get(name, {})
            configured.append(name)
            tables[name] = _merge(under, _anchor(table, under, base or Path()))
        except ValueError as error:
            raise UsageError(f"[languages.{written}]: {error}") from error
    languages = {}
    for name in tables:
        try:
            languages[name] = _finish(name, tables)
        except ValueError as error:
            raise UsageError(f"[languages.{name}]: {error}") from error
    return Languages(languages, tuple(configured))


def _is_whole(table: Table) -> bool:
    return bool({"suffixes", "markers"} & {*table} and {"build", "run"} & {*table})


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _tidy(table: object) -> Table:
    """Checks one table from arena.toml, and gives each field its one shape."""
    from arena.tomlfile import plain_key

    if not isinstance(table, Mapping):
        raise ValueError('It must be a table, with lines such as tool = "venv/bin/python".')
    tidy: Table = {}
    for written, value in table.items():
        key = plain_key(written)
        if key not in _FIELDS:
            raise ValueError(unknown("field", written, _FIELDS))
        try:
            tidy[key] = _tidy_value(key, value)
        except msgspec.ValidationError as error:
            raise ValueError(
                f"{key} has the wrong type. {str(error).partition(' - at')[0]}."
            ) from error
        except ValueError as error:
            raise ValueError(f"{key} {error}.") from error
    return tidy


def _tidy_value(key: str, value: Any) -> Any:
    if key in COMMANDS:
        value = parse_command(value)
    value = _listed(value) if key in _LISTS else value
    value = getattr(msgspec.convert({"name": "", key: value}, Language), key)
    words = [*value, *value.values()] if isinstance(value, dict) else _listed(value)
    if any("\0" in word for word in words) or (key in _LISTS and "" in words):
        raise ValueError("holds an empty word or a NUL character. Remove it")
    if key == "main":
        try:
            re.compile(value)
        except re.error as error:
            raise ValueError(f"is not a regular expression: {error}") from error
    elif key in ("suffixes", "companions"):
        value = tuple("." + suffix.lower().lstrip("*.") for suffix in value)
    elif key != "remedy":
        for name in re.findall(PLACEHOLDER, " ".join(words)):
            if name not in PLACEHOLDERS:
                raise ValueError(f"has a slip. {unknown('placeholder', name, PLACEHOLDERS)[:-1]}")
    return value


def _anchor(table: Table, under: Table, base: Path) -> Table:
    """Makes paths absolute, and finds the tool in a command that names it outright."""

    def absolute(path: str) -> str:
        # Links stay: the python of a virtual environment is one, and must be run by that name.
        return path if path.startswith("{") else os.path.abspath(base / os.path.expanduser(path))

    def program(word: str) -> str:
        return absolute(word) if os.path.dirname(word) else word

    if "tool" in table:
        table["tool"] = tuple(map(program, table["tool"]))
    for key, other in (("build", "run"), ("run", "build")):
        first, *rest = table.get(key) or (SHELL,)
        in_the_bot = first.startswith("./") and not os.path.isfile(absolute(first))
        if first == SHELL or first.startswith("{") or in_the_bot:
            continue
        first = program(first)
        is_spoken_for = "{tool}" in (under | table).get(other, ())  # as java is, beside javac
        if not is_spoken_for or spellings(first).intersection(under.get("commands", ())):
            table.setdefault("tool", (first,))
        table[key] = ("{tool}" if table.get("tool") == (first,) else first, *rest)
    table["readable"] = tuple(map(absolute, table.get("readable", ())))
    for path in table["readable"]:
        if os.path.isabs(path) and is_too_wide(path):
            raise ValueError(
                f"readable would let bots read all of {path}, which holds private files. "
                "Name just the toolchain's own folders."
            )
    return table


def _merge(under: Table, over: Table) -> Table:
    merged = under | {key: value for key, value in over.items() if value or key != "tool"}
    for key in ("env", "script_env"):
        merged[key] = under.get(key, {}) | over.get(key, {})
    merged["readable"] = (*under.get("readable", ()), *over.get("readable", ()))
    return merged


def _finish(name: str, tables: dict[str, Table]) -> Language:
    table = tables[name]
    like = table.get("like")
    for other in (*table.get("needs", ()), *table.get("builds", ()), *([like] if like else ())):
        if other not in tables:
            raise ValueError(unknown("language", other, tables))
    if like:
        # A project's tool takes other flags than the compiler does; a jar runs on the same JVM.
        inherited = _INHERITED if "markers" in table else (*_INHERITED, "options", "script_env")
        table = _merge({key: tables[like][key] for key in inherited if key in tables[like]}, table)
    language = msgspec.convert(table | {"name": name}, Language)
    if not (language.suffixes or language.markers):
        hint = unknown("language", name, shipped())
        raise ValueError(f'{hint} To add one, give it suffixes = [".xyz"] and a run command.')
    if not (language.run or language.build):
        raise ValueError('It needs a command, as in run = ["lua", "{entry}"].')
    if not language.tool and "{tool}" in (*language.build, *language.run):
        raise ValueError('It uses {tool}, so it needs a line such as tool = "lua".')
    if "commands" in table or like:
        return language
    return msgspec.structs.replace(language, commands=tuple(map(os.path.basename, language.tool)))
