"""Lets a check with no sandbox find the use of files that the sandbox will forbid."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from arena import cache
from arena.builds import Program
from arena.builds.build_dir import changed_files
from arena.referee.table import Conditions
from arena.sandbox import Policy, Process, Sandbox
from arena.text import listed, printable

_VARIABLE = "ARENA_REHEARSAL"  # for the launcher of Python bots
_NOTES_READ = 4096  # bytes


@dataclass(frozen=True)
class Rehearsal(Sandbox):
    """Stands in for the back end `off`."""

    inner: Sandbox
    notes: Path  # how the names of its files of notes begin
    name: str = "off"

    def start(self, argv: Sequence[str], policy: Policy, *, merge_output: bool = False) -> Process:
        if not policy.writable:
            notes = {_VARIABLE: str(self._notes_of(policy.folder))}
            policy = replace(policy, env={**policy.env, **notes})
        return self.inner.start(argv, policy, merge_output=merge_output)

    def warnings(self, program: Program) -> list[str]:
        with suppress(FileNotFoundError), self._notes_of(program.folder).open("rb") as file:
            names = sorted(set(file.read(_NOTES_READ).decode(errors="replace").splitlines()))
            return [
                f"it used {printable(listed(names))}, which the sandbox will forbid. "
                "A bot can read only its own folder, and write only under $TMPDIR."
            ]
        return []

    def _notes_of(self, folder: Path) -> Path:
        return self.notes.with_suffix(f".{cache.key_of(str(folder))}")


@contextmanager
def rehearsing(conditions: Conditions) -> Iterator[Conditions]:
    if conditions.sandbox.name != "off":
        yield conditions
        return
    notes = cache.cache_folder() / "notes" / os.urandom(8).hex()  # pruned there, if we are killed
    notes.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        yield replace(conditions, sandbox=Rehearsal(conditions.sandbox, notes))
    finally:
        for path in notes.parent.glob(f"{notes.name}.*"):
            path.unlink(missing_ok=True)


def undo_changes(program: Program | None) -> str:
    """If the program has changed its own folder, drops that build and says what it changed."""
    if program is None or not (changed := changed_files(program.folder)):
        return ""
    cache.discard(program.folder.parent)
    return (
        f"It changed {printable(listed(changed))}. In a tournament, a bot's own folder is "
        "read-only. Print to stderr instead, or write under $TMPDIR."
    )
