"""`python -m arena.cli.changed_bots BOTS`: which bots do these changed files belong to?

Paths come in and go out ended by NUL. It fails on what `arena check` cannot see from one bot: a
link, or two bots of one name. Clubs' workflows call this, so its name and behaviour must stay.
"""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from arena.errors import ArenaError
from arena.settings import load_settings
from arena.submissions import Submission, find_submissions
from arena.text import name_key, printable
from arena.workflows.setup import languages_of


def changed_bots(folder: Path, files: Iterable[Path]) -> list[Path]:
    touched = {path for file in files for path in (file, *file.parents)}
    submissions = find_submissions(folder, languages_of(load_settings({}, folder)).suffixes)
    changed = [bot for bot in submissions if bot.source in touched]
    for bot in changed:
        if bot.problem:
            raise ArenaError(f"{bot.source}: {bot.problem}")
        for other in submissions:
            if other is not bot and _asks_for(other) == _asks_for(bot):
                raise ArenaError(
                    f"Two bots are named {bot.claim or bot.name!r}: {bot.source} and "
                    f"{other.source}. Give one another name in its bot.toml."
                )
    return [bot.source for bot in changed]


def _asks_for(bot: Submission) -> str:
    return name_key(bot.claim or bot.name)


if __name__ == "__main__":
    paths = [Path(os.fsdecode(name)) for name in sys.stdin.buffer.read().split(b"\0") if name]
    try:
        bots = changed_bots(Path(sys.argv[1]), paths)
    except ArenaError as error:
        sys.exit(f"Error: {printable(str(error))}")
    sys.stdout.buffer.write(b"".join(os.fsencode(bot) + b"\0" for bot in bots))
