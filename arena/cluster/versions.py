"""What must be the same on every machine of a cluster, for its games to be the same."""

import sys
from collections.abc import Mapping
from hashlib import sha256
from importlib import import_module
from pathlib import Path

from arena.version import VERSION


def installed() -> dict[str, str]:
    """Other releases call this by name, so its name and shape must stay."""
    return {
        "arena": f"{VERSION} (code {_hash_of_code()})",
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


def _hash_of_code() -> str:
    """Two commits can share a release number. Objects of most modules travel between machines."""
    package, digest = Path(__file__).parent.parent, sha256()
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.c")]):
        if not path.is_relative_to(package / "_reference_bots"):  # which only a wheel has
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:8]
