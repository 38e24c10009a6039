"""What a worker is asked to do before it plays. Only its cache remembers anything."""

from arena.errors import ArenaError, HostError
from arena.referee.table import Conditions
from arena.sandbox import Sandbox, open_sandbox
from arena.submissions import Languages, Program, Submission, cache_folder, unpack
from arena.tournament.field import prepare

# The bot has started once for the organiser. One that only sometimes does must still get to play.
START_ATTEMPTS = 5


class Unfit(HostError):
    """The worker lacks something, so asking it again would not help."""


def choose_sandbox(mode: str) -> Sandbox:
    try:
        return open_sandbox(mode, [cache_folder()])
    except ArenaError as error:
        raise Unfit(str(error)) from error


def has_files(submission: Submission) -> bool:
    return submission.snapshot.is_dir()


def take_files(parcel: bytes) -> None:
    unpack(parcel)


def make_program(submission: Submission, languages: Languages, conditions: Conditions) -> Program:
    for _ in range(START_ATTEMPTS):
        contender = prepare(submission, languages, conditions)
        if contender.program is not None:
            return contender.program
        if contender.failed_start is None:
            break
    raise Unfit(f"{contender.entrant.status}: {contender.entrant.reason}")
