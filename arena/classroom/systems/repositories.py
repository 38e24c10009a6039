"""A folder of cloned repositories, each named `{assignment}-{username}`."""

import os
import re
import subprocess
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path

from arena.classroom.systems.attempt import Attempt, Reading, shared_start
from arena.submissions.register import Student


def read(reading: Reading) -> None:
    prefix = _shared_prefix([item.name for item in reading.items], reading)
    for item in reading.items:
        username = item.name.removeprefix(prefix) or item.name
        committed = _last_commit(top / item.path) if (top := reading.download.top) else None
        reading.add(item, None, Attempt([item.name], [Student(username, username)], committed))


def _shared_prefix(names: list[str], reading: Reading) -> str:
    # A stray folder, such as the teacher's own, need not share it.
    start, count = Counter(name.partition("-")[0] for name in names).most_common(1)[0]
    if 2 * count > len(names):
        names = [name for name in names if name.startswith(f"{start}-")]
    prefixes = accumulate((f"{part}-" for part in shared_start(names, "-")), initial="")

    def likelihood(prefix: str) -> tuple[int, bool, bool, int]:
        """Usernames may begin alike too, so the longest prefix is only the last resort."""
        known = sum(name.removeprefix(prefix).lower() in reading.known.names for name in names)
        names_the_folder = reading.folder in (f"{prefix}submissions", prefix[:-1])
        is_earlier = prefix in reading.earlier_assignment
        return known, bool(prefix) and names_the_folder, is_earlier, len(prefix)

    prefix = max(prefixes, key=likelihood)
    if prefix and (len(names) > 1 or any(likelihood(prefix)[:2])):  # one name alone shows none
        reading.assignment.add(prefix)
    return prefix


def _last_commit(clone: Path) -> datetime | None:
    if clone.is_symlink() or not (clone / ".git").is_dir():
        return None
    # Unlike `git log`, this runs no program that the clone's settings name, and fetches nothing.
    command = ["git", f"--git-dir={clone / '.git'}", "cat-file", "commit", "HEAD"]
    environment = {"PATH": os.environ.get("PATH", os.defpath), "GIT_ALLOW_PROTOCOL": "none"}
    with suppress(OSError, ValueError, OverflowError, subprocess.SubprocessError):
        commit = subprocess.run(command, env=environment, capture_output=True, timeout=20).stdout
        if committer := re.search(rb"^committer .*> (\d+) [-+]\d+$", commit, re.MULTILINE):
            return datetime.fromtimestamp(int(committer[1]), UTC)
    return None
