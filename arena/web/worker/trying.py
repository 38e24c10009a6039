"""Tries a draft from the editor. Like the other tasks, it runs in a process with no Django."""

import re
import tempfile
import zlib
from collections.abc import Collection
from pathlib import Path

from arena import cache
from arena.builds.logs import gist
from arena.feedback.log import beside_moves
from arena.publish.site.scripts import replay_script
from arena.settings import Settings
from arena.submissions.archives import zipped
from arena.templates import helper_names
from arena.text import printable
from arena.web.draft_files import DraftFiles
from arena.web.wording import reworded, without_commands
from arena.web.worker.tasks import Paged, public_text, read_upload
from arena.workflows.check import try_bot

GAMES, SECONDS = 20, 0.3  # whichever comes first
PRINTED_LINES = 300


def try_draft(settings: Settings, files: DraftFiles, name: str) -> Paged:
    """Its page is the replay with that `name`: of the game with a fault, or else the first."""
    cache.keep_only([])  # as this process may have tried others
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, f"{files.stem}.zip")
        source.write_bytes(zipped(files.tree()))
        bot = read_upload(source, "Your draft")
        check = try_bot(bot, settings, GAMES, SECONDS)

    def public(text: str) -> str:
        return public_text(text, bot, settings)

    rules, fault = settings.rules, check._fault
    number, game = check._example or (None, None)
    lines = [line for line in check.log or () if line["game"] in (None, number)]
    shown = lines[-PRINTED_LINES:] if fault else lines[:PRINTED_LINES]
    printed = beside_moves(shown, rules.presenter().move_text)
    verdict = reworded(public(check._verdict)).rpartition("\n\n")[0]  # without its hash
    said = printable(fault.stderr, multiline=True) if fault else check._build.log
    result = {
        "ok": check.ok,
        "verdict": verdict,
        "place": None if check.ok else place_of_error(verdict, bot.files),
        "why": "" if check.ok else re.sub(r"^\S+:\d+: ", "", gist(public(said))),  # less its place
        "has_game": game is not None,
        "warnings": [without_commands(reworded(public(one))) for one in check.warnings],
        "printed": [(doing, public(text)) for doing, text in printed],
        "left_out": len(lines) - len(shown),
    }
    if game is None:
        return Paged(result, None)
    sides = [(None, "sparring partner" if bot else "your draft") for bot in game.seating]
    script = replay_script(f"replays/{name}.js", rules, game, name, sides)
    return Paged(result, zlib.compress(script.encode()))


def place_of_error(verdict: str, files: Collection[str]) -> tuple[str, int] | None:
    """A file and a line: the author's own, if any is named, rather than the starter's helper."""
    names = "|".join(map(re.escape, files))
    found = list(re.finditer(rf'(?<![\w.-])({names})(", line |:|\(|:line )(\d{{1,7}})', verdict))
    if in_python := [place for place in found if place[2].startswith('"')]:
        found = in_python[::-1]  # whose innermost call comes last
    found.sort(key=lambda place: place[1] in helper_names())
    return (found[0][1], int(found[0][3])) if found and files else None
