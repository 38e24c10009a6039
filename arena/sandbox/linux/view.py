"""The part of the file system that a sandboxed program may read."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from arena.errors import HostError
from arena.reference_bots import reference_bots_folder

DEVICES = ("/dev/zero", "/dev/random", "/dev/urandom")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# What the loader and language runtimes read in /etc. Node exits without its OpenSSL settings.
_SETTINGS = ("ld.so.cache", "alternatives", "localtime", "mime.types", "crypto-policies")
_OPENSSL = ("ssl/openssl.cnf", "pki/tls/openssl.cnf")
_VERSIONED_SETTINGS = ("java", "python3", "ld-musl-")
# People's own work, though it lies under /usr.
_PROJECTS = ("/usr/src", "/usr/local/src", "/usr/home")


class View(NamedTuple):
    paths: tuple[str, ...]  # real paths, each readable with all beneath it
    links: tuple[tuple[str, str], ...]  # other names that lead into them: (name, target)
    listable: tuple[str, ...]  # folders whose names can be read, though not all their files


@lru_cache(maxsize=256)
def view(toolchain: tuple[Path, ...], private: tuple[str, ...]) -> View:
    """The system's programs and libraries and a toolchain, less whatever is private."""
    for path in toolchain:
        _refuse_if_too_wide(os.path.realpath(path), private)
    # The shipped bots lie inside a toolchain if arena was installed with no virtual environment.
    shipped = os.path.realpath(reference_bots_folder())
    secrets = [path for path in private if not is_within(path, shipped)]
    secrets += filter(_names_in, _PROJECTS)
    private = *secrets, shipped
    real = {
        name: os.path.realpath(name)
        for name in [*_system_paths(), *map(os.path.abspath, toolchain)]
        if os.path.exists(name)
    }
    found = {piece for path in real.values() for piece in _carve(path, private)}
    links = {name: os.readlink(name) for name in found if os.path.islink(name)}
    paths = _outermost(found - links.keys())
    links |= {name: path for name, path in real.items() if name != path}
    names = _outermost({*paths, *links})
    # Python has to list the folders above them to import anything, and their names are no secret.
    opened = [piece for path in real.values() for piece in _carve(path, tuple(secrets))]
    listable = [piece for piece in opened if piece != shipped and is_within(shipped, piece)]
    linked = tuple((name, links[name]) for name in names if name in links)
    return View(tuple(paths), linked, tuple(listable))


def is_within(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")


def _system_paths() -> list[str]:
    versioned = [name for name in _names_in("/etc") if name.startswith(_VERSIONED_SETTINGS)]
    return [*_SYSTEM, *(f"/etc/{name}" for name in (*_SETTINGS, *_OPENSSL, *versioned))]


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def _refuse_if_too_wide(path: str, private: tuple[str, ...]) -> None:
    if path in private or is_within(os.path.realpath(os.path.expanduser("~")), path):
        raise HostError(
            f"A toolchain would let bots read all of {path}. "
            "Name the toolchain's own folder instead."
        )


def _carve(path: str, private: tuple[str, ...]) -> Iterator[str]:
    """Cover a path with pieces that hold nothing private. A rule cannot have exceptions."""
    if path in private:
        return
    if os.path.islink(path) or not any(is_within(secret, path) for secret in private):
        yield path
        return
    for name in _names_in(path):
        yield from _carve(os.path.join(path, name), private)


def _outermost(paths: set[str]) -> list[str]:
    kept: list[str] = []
    for path in sorted(paths, key=lambda path: path.split("/")):
        if not kept or not is_within(path, kept[-1]):
            kept.append(path)
    return kept
