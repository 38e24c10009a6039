"""The release, in one place."""

import os

VERSION = "0.3.0"
_CODE = (".py", ".c", ".html", ".css", ".js", ".svg")


def hash_of_code() -> str:
    """With the pages' templates and assets. Two commits can share a release number."""
    from hashlib import sha256  # which `arena --help` can do without

    digest = sha256()
    for folder, inner, names in os.walk(os.path.dirname(__file__)):
        inner[:] = sorted(set(inner) - {"__pycache__", "_reference_bots"})  # only a wheel has those
        for name in sorted(name for name in names if name.endswith(_CODE)):
            with open(os.path.join(folder, name), "rb") as file:
                digest.update(file.read().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
