"""The arena that is running, as a wheel. With no compiled code in it, it suits every system."""

from base64 import urlsafe_b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path

from arena.classroom.handout import protocol_file
from arena.reference_bots import reference_bots_folder
from arena.submissions.archives import zipped
from arena.version import VERSION

_INFO = f"arena-{VERSION}.dist-info"
_DESCRIPTION = b"Wheel-Version: 1.0\nGenerator: arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def own_wheel() -> bytes:
    files = dict(_files(Path(__file__).resolve().parent.parent, "arena"))
    files |= _files(reference_bots_folder(), "arena/_reference_bots")
    files["arena/_protocol.md"] = protocol_file().read_bytes()
    for name in ("METADATA", "entry_points.txt"):
        files[f"{_INFO}/{name}"] = (metadata.distribution("arena").read_text(name) or "").encode()
    files[f"{_INFO}/WHEEL"] = _DESCRIPTION
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{_INFO}/RECORD"] = "".join([*record, f"{_INFO}/RECORD,,\n"]).encode()
    return zipped(files)


def _files(folder: Path, place: str) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.suffix not in (".so", ".pyc"):
            yield f"{place}/{path.relative_to(folder).as_posix()}", path.read_bytes()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")
