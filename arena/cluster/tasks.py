"""What a worker is asked to do before it plays, and how a submission travels to it."""

import pickle
import zlib
from dataclasses import replace
from pathlib import Path

from arena import cache
from arena.builds import Languages, Program
from arena.errors import ArenaError, HostError
from arena.referee.table import Conditions
from arena.sandbox import Sandbox, open_sandbox
from arena.scheduling.prepare import prepare
from arena.submissions import Submission, store
from arena.submissions.tree import Tree, Unreadable, safe_path, version_of

# The bot has started once for the organiser. One that only sometimes does must still get to play.
START_ATTEMPTS = 5


class Unfit(HostError):
    """The worker lacks something, so asking it again would not help."""


def choose_sandbox(mode: str) -> Sandbox:
    try:
        return open_sandbox(mode, [cache.cache_folder()])
    except ArenaError as error:
        raise Unfit(str(error)) from error


def has_files(submission: Submission) -> bool:
    return cache.use(submission.snapshot)


def make_program(submission: Submission, languages: Languages, conditions: Conditions) -> Program:
    for _ in range(START_ATTEMPTS):
        bot = prepare(submission, languages, conditions)
        if bot.program is not None:
            cache.prune()
            return bot.program
        if bot.entrant.status != "startup_failed":
            break
    raise Unfit(f"{bot.entrant.status}: {bot.entrant.reason}")


def pack(submission: Submission) -> bytes:
    """The submission with its files, for a machine that shares none with this one."""
    try:
        parcel = replace(submission, source=Path(submission.source.name)), submission.read_files()
    except HostError as error:  # this machine's trouble, so no other worker would do better
        raise ArenaError(str(error)) from error
    return zlib.compress(pickle.dumps(parcel), level=1)


def unpack(data: bytes) -> Submission:
    """The reverse of `pack`. Puts the files in this machine's cache."""
    try:
        parcel: tuple[Submission, Tree] = pickle.loads(zlib.decompress(data))
        submission, files = parcel
        tree = {safe_path(path): content for path, content in files.items()}
        if tree and version_of(tree) != submission.version:
            raise Unreadable("its files do not match its hash")
    except (zlib.error, Unreadable) as error:
        raise HostError(f"A submission was damaged on its way here: {error}.") from error
    return replace(submission, files=store(tree)[1] if tree else ())
