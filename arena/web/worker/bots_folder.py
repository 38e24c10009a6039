"""Keeps the server's bots folder an ordinary one, which holds the version that each team plays."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from arena.files import drafted, file_stem, locked, remove_drafts
from arena.submissions.filetypes import stem_of
from arena.submissions.owners import Owner
from arena.submissions.register import SERVER, ImportedBot, read_register, write_register
from arena.submissions.swap import ARCHIVE, put_in_place
from arena.text import name_key
from arena.web.application import current_folder
from arena.web.models import Team
from arena.web.worker.tasks import upload_folder, upload_stem
from arena.workflows.setup import shipped_bots


def create_bots_folder(bots: Path, generic: bool) -> None:
    """With the reference bots, unless it is there already: the organiser may have removed some."""
    if not bots.exists():
        remove_drafts(bots)
        with drafted(bots) as draft:
            draft.mkdir(parents=True)
            for path in shipped_bots(generic).values():
                (shutil.copytree if path.is_dir() else shutil.copy)(path, draft / path.name)


def update_bots_folder(bots: Path, teams: Sequence[Team]) -> None:
    """The register gives each bot its team's name, and says which upload it is a copy of."""
    with locked(bots):
        register = read_register(bots)
        ours = {bot.name: bot for bot in register.bots if bot.source == SERVER}
        others = [bot for bot in register.bots if bot.source != SERVER]

        def save(record: ImportedBot) -> None:
            if ours.get(record.name) != record:
                ours[record.name] = record
                register.bots = [*others, *ours.values()]
                write_register(bots, register)

        playing = {team: team.playing for team in teams if team.playing and team.members.all()}
        for name in ours.keys() - {team.name for team in playing}:  # left empty, or renamed
            _take_out(bots, ours.pop(name))
            register.bots = [*others, *ours.values()]
            write_register(bots, register)
        for team, upload in playing.items():
            before, folder = ours.get(team.name), bots / file_stem(team.name)
            if not (before and before.keys == [upload.path] and folder.is_dir()):
                save(_record(team, []))  # first, so that it never plays under another name
                _install(upload_folder(upload.source), bots, folder.name, before)
            save(_record(team, [upload.path]))


def _record(team: Team, keys: list[str]) -> ImportedBot:
    assert team.playing is not None
    students = [member.student for member in sorted(team.members.all(), key=lambda one: one.pk)]
    owner, submitted = str(Owner(students, SERVER)), team.playing.created.isoformat()
    stem = upload_stem(team.playing.source, team.name)
    return ImportedBot(team.name, SERVER, keys, students, None, owner, submitted, False, stem=stem)


def _take_out(bots: Path, bot: ImportedBot) -> None:
    """Its files are kept, like those of any version that has played."""
    if (folder := bots / file_stem(bot.name)).is_dir():
        copy = bots / ARCHIVE / folder.name / [*bot.keys, "last"][0].partition("/")[0]
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir(parents=True)
        folder.rename(copy / folder.name)


def _install(files: Path, bots: Path, name: str, before: ImportedBot | None) -> None:
    old = [
        path
        for path in bots.iterdir()
        if name_key(path.name if path.is_dir() else stem_of(path.name)) == name_key(name)
    ]
    replaced = put_in_place(partial(shutil.copytree, files), bots / name, old, name)
    if replaced and before and before.keys:
        # One copy for each upload, or going back and forth would fill the disk.
        copy = replaced.with_name(before.keys[0].partition("/")[0])
        shutil.rmtree(copy, ignore_errors=True)
        replaced.rename(copy)
        if not (current_folder().uploads / copy.name).exists():  # its team has deleted it already
            shutil.rmtree(copy, ignore_errors=True)
