"""Carries a submission to another machine."""

import zlib
from dataclasses import replace
from pathlib import Path

import msgspec

from arena.errors import HostError
from arena.submissions import names
from arena.submissions.submission import Submission, store
from arena.submissions.tree import Tree, Unreadable, safe_path, version_of


class _Parcel(msgspec.Struct):
    submission: Submission
    tree: Tree


def pack(submission: Submission) -> bytes:
    """The submission with its files, for a machine that shares none with this one."""
    parcel = _Parcel(submission, submission.read_files())
    data = msgspec.msgpack.encode(parcel, enc_hook=lambda path: names.clean_name(path.name))
    return zlib.compress(data, level=1)


def unpack(data: bytes) -> Submission:
    """The reverse of `pack`. Puts the files in this machine's cache."""
    try:
        data = zlib.decompress(data)
        parcel = msgspec.msgpack.decode(data, type=_Parcel, dec_hook=lambda _, name: Path(name))
        tree = {safe_path(path): content for path, content in parcel.tree.items()}
        if tree and version_of(tree) != parcel.submission.version:
            raise Unreadable("its files do not match its hash")
    except (zlib.error, ValueError, Unreadable) as error:
        raise HostError(f"A submission was damaged on its way here: {error}.") from error
    return replace(parcel.submission, files=store(tree)[1] if tree else ())
