"""Which folders of a toolchain a bot may read."""

import os
from pathlib import Path

from arena.cache import cache_folder

_SYSTEM = ("/usr/", "/bin/", "/sbin/", "/lib/")  # the sandbox opens these anyway
# Only these parts of an installation are opened: its top folder may hold anything else.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")
_HOMES = ("/home", "/Users")


def is_system(path: str) -> bool:
    return f"{path}/".startswith(_SYSTEM)


def is_too_wide(path: str) -> bool:
    """Whether opening `path` would open a home folder, the current folder or the cache."""
    real = os.path.realpath(path)
    homes = "/root", *_HOMES, os.path.expanduser("~"), os.path.expanduser("~/.local/share")
    return os.path.dirname(real) in _HOMES or any(
        Path(os.path.realpath(private)).is_relative_to(real)
        for private in (*homes, os.getcwd(), cache_folder())
    )


def conda_parts(tool: str) -> list[str]:
    """A tool in a conda environment links to its libraries, and Node.js reads its SSL settings."""
    for folder in list(Path(tool).parents)[:5]:
        if os.path.isdir(folder / "conda-meta") and (parts := parts_of(str(folder))):
            return [*parts, f"{folder}/ssl/openssl.cnf"]
    return []


def parts_of(root: str) -> list[str]:
    """What a tool that is installed under `root` may need of it."""
    home = os.path.realpath(os.path.expanduser("~"))
    if is_system(root) or os.path.realpath(root) in ("/", home):
        return []
    try:
        # conda keeps its compilers' headers in a folder named after the target.
        names = sorted(name for name in os.listdir(root) if name in _PARTS or "-conda" in name)
    except OSError:
        return []
    return [path for name in names if not is_too_wide(path := f"{root}/{name}")]
