"""Takes a person out of an event's bots and results, and out of all that was written from them."""

import json
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

from arena.files import file_stem, locked, replace_file, replace_own_files
from arena.publish.site.bots import KEY_FILE
from arena.settings import Settings
from arena.store import claim_results
from arena.store.erasure import Erasure, erase
from arena.store.schema import FILE_NAME, REPORTS_FOLDER
from arena.submissions.owners import read_owner
from arena.submissions.register import REGISTER, SERVER, Student, read_register, write_register
from arena.submissions.swap import ARCHIVE, settle
from arena.text import name_key
from arena.workflows.assignment import grading_stages, leave_feedback
from arena.workflows.baselines import SOURCES, forget_copy
from arena.workflows.progress import Reporter
from arena.workflows.tournament import conclude

ERASED = "(erased)"


def blotter(words: Iterable[str], spared: Iterable[str] = ()) -> Callable[[str], str]:
    """Blots those words out of a text, but not out of a `spared` name: Ada 2 is not Ada."""
    own = set(filter(None, words))
    longer = {name for name in spared if any(word in name for word in own)}
    choices = map(re.escape, sorted(own | longer, key=len, reverse=True))
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(choices)})(?!\w)")
    return lambda text: pattern.sub(lambda found: ERASED if found[0] in own else found[0], text)


def erasure_of(
    ids: Collection[str],
    bots: Mapping[str, str | None],
    text: Callable[[str], str],
    teammate: str | None = None,
) -> Erasure:
    """`ids` are those that nobody else has."""
    keys = dict.fromkeys(map(name_key, ids))

    def without_them(line: str) -> str:
        owner = read_owner(line)
        others = [one for one in owner.students if keys.keys().isdisjoint(map(name_key, one.ids))]
        if others == owner.students:
            return line
        return str(owner._replace(students=others)) if others else ERASED

    return Erasure(keys, without_them, bots, text, teammate)


def change_of(students: Sequence[tuple[Student, Student]]) -> Erasure:
    """Each as they were and as they are. The last of their ids is their account's name."""
    successors: dict[str, str | None] = {}
    for before, now in students:
        lost = set(map(name_key, before.ids)) - set(map(name_key, now.ids))
        successors |= dict.fromkeys(lost, now.id)
    by_name = {before.ids[-1]: now for before, now in students}

    def renewed(line: str) -> str:
        owner = read_owner(line)
        now = [by_name.get(one.ids[-1], one) for one in owner.students]
        if owner.source != SERVER or now == owner.students:
            return line
        return str(owner._replace(students=list(dict.fromkeys(now))))

    return Erasure(successors, renewed)


def erase_from_event(settings: Settings, erasure: Erasure) -> None:
    """Nobody else may be writing to it. If this is cut short, run it again."""
    if settings.bots and settings.bots.is_dir():
        _erase_bots(settings.bots, erasure)
    folder = settings.results
    if not (folder / FILE_NAME).is_file():
        return
    for version in erase(folder, erasure, settings.game_file):
        forget_copy(folder, version)
    for old, new in erasure.bots.items():  # a kept copy may be named after its bot
        for copy in folder.glob(f"{SOURCES}/*/{file_stem(old)}") if new else ():
            copy.rename(copy.with_name(file_stem(erasure.name(old))))
    erase_pseudonyms(folder / KEY_FILE, erasure)
    with claim_results(folder, game_file=settings.game_file) as store:
        if not store.blank and store.runs and (folder / REPORTS_FOLDER).is_dir():
            bots = settings.bots or Path()
            sources = {bot.name: bots / file_stem(bot.name) for bot in store.entrants}
            conclude(store, None, sources, Reporter())
        else:
            replace_own_files(folder, [])
        for stage in grading_stages(store):
            leave_feedback(store.in_stage(stage.name), Reporter())


def erase_pseudonyms(key: Path, erasure: Erasure) -> None:
    if key.is_file():
        pairs = json.loads(key.read_bytes()).items()
        left = {erasure.name(bot): alias for bot, alias in pairs if not erasure.drops(bot)}
        replace_file(key, json.dumps(left, indent=2, ensure_ascii=False) + "\n", 0o600)


def _erase_bots(bots: Path, erasure: Erasure) -> None:
    """A bot that gets a new name is put back by the server, from its upload."""
    with locked(bots):
        settle(bots)
        for stem in map(file_stem, erasure.bots):
            for folder in bots / stem, bots / ARCHIVE / stem:
                shutil.rmtree(folder, ignore_errors=True)
        if (bots / REGISTER).is_file():
            register = read_register(bots)
            register.bots = [bot for bot in register.bots if bot.name not in erasure.bots]
            for bot in register.bots:
                bot.students = [one for one in bot.students if all(map(erasure.id, one.ids))]
                bot.owner = erasure.owner(bot.owner)
            write_register(bots, register)
