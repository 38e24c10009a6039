"""What must be the same on every machine of a cluster, for its games to be the same."""

import sys
from collections.abc import Mapping
from importlib import import_module

from arena.version import VERSION, hash_of_code


def installed() -> dict[str, str]:
    """Other releases call this by name, so its name and shape must stay."""
    return {
        "arena": f"{VERSION} (code {hash_of_code()[:8]})",
        "Python": "{}.{}".format(*sys.version_info),
        **{name: import_module(name).__version__ for name in ("dask", "distributed")},
    }


def mismatch(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str | None:
    differences = [
        f"{name} {theirs.get(name, 'unknown')} where this machine has {version}"
        for name, version in ours.items()
        if theirs.get(name) != version
    ]
    return f"It has {', and '.join(differences)}." if differences else None
