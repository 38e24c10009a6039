"""The starting files of an organiser's folder. What exists already is left alone."""

import filecmp
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path

from arena.errors import UsageError
from arena.files import drafted, replace_file
from arena.games import Ruleset
from arena.settings import FILE_NAME, Settings, load_settings
from arena.submissions.filetypes import stem_of
from arena.templates import create_bot
from arena.text import name_key
from arena.trust import trust
from arena.workflows.event import class_list, settings_like, with_rules
from arena.workflows.setup import shipped_bots

_TEMPLATES = Path(__file__).parent.parent / "templates" / "club"
WORKFLOW_PATH = Path(".github/workflows/arena.yml")

# A runner has no ssh key, a password must not be committed, and a quote would end the expression.
_PUBLIC_URL = re.compile(r"https://[\w.:-]+/[\w./~%+-]+", re.ASCII)


def workflow(source: str, openspiel: bool = False) -> str:
    """`source` is what pip installs where the repository's variable is not set. It may be empty."""
    text, install_steps = (
        (_TEMPLATES / name).read_text(encoding="utf-8")
        for name in ("workflow.yml", "install_steps.yml")
    )
    if openspiel:  # at this version, as another would count as a changed game
        install_steps += (
            f"          python -I -m pip install open_spiel=={metadata.version('open_spiel')}\n"
        )
    return text.replace("@INSTALL@", f"\n{install_steps}").replace("@SOURCE@", source)


def own_source() -> str:
    """The git URL and commit that this copy was installed from, or else nothing."""
    try:
        origin = json.loads(metadata.distribution("arena").read_text("direct_url.json") or "")
        url, commit = origin["url"], origin["vcs_info"]["commit_id"]
        is_git = origin["vcs_info"]["vcs"] == "git" and "subdirectory" not in origin
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return ""
    usable = is_git and _PUBLIC_URL.fullmatch(url) and commit.isalnum()
    return f"git+{url}@{commit}" if usable else ""


SAMPLE_SETTINGS = _TEMPLATES / "arena.toml"
IGNORED_BY_GIT = "# The results hold the seed.\n/results/\n/site/\n__pycache__/\n"


def start_like(folder: Path, other: Settings, rules: Ruleset | None) -> Iterator[tuple[Path, str]]:
    """Gives `folder` the settings and the roster of another event, unless it has settings."""
    file = folder / FILE_NAME
    if _namesake(file):
        return
    text, copies = settings_like(replace(other, game_file=None) if rules else other, folder)
    _require_room([folder], [file])
    for path, source in copies.items():
        if source == other.roster and source.is_file():
            yield _provide(path, class_list(source))
        elif source.exists():
            yield _provide(path, partial(copy_contents, source))
    yield from _provide_settings(file, text, rules)  # last, so that a second run can finish


def set_up_club(
    folder: Path, arena_source: str | None = None, rules: Ruleset | None = None
) -> Iterator[tuple[Path, str]]:
    """Yields each path, and what became of it. With `arena_source`, adds the workflow."""
    file, bots = folder / FILE_NAME, folder / "bots"
    files = [] if arena_source is None else [folder / ".gitignore", folder / WORKFLOW_PATH]
    _require_room([bots, *(path.parent for path in files)], [file, *files])

    # A club that only wants the workflow may have removed the reference bots on purpose.
    wants_bots = arena_source is None or not (bots.is_dir() and _namesake(file))
    yield from _provide_settings(file, SAMPLE_SETTINGS.read_text(encoding="utf-8"), rules)
    generic, has_file = False, False
    with suppress(UsageError):  # the command that needs the settings will say what is wrong
        settings = load_settings({}, path=_namesake(file))
        generic, has_file = settings.generic, bool(settings.game_file)
    if arena_source is not None:
        yield _provide(files[0], IGNORED_BY_GIT.encode())
        yield _provide(files[1], workflow(arena_source, generic and not has_file).encode())
    for bot in shipped_bots(generic).values() if wants_bots else ():
        yield _provide(bots / bot.name, partial(copy_contents, bot), stem_of)


def set_up_class(folder: Path, rules: Ruleset | None = None) -> Iterator[tuple[Path, str]]:
    """As `set_up_club`, with no bots. The handout follows the settings that are there by then."""
    from arena.classroom.handout import TEMPLATES, handout_files, write_handout
    from arena.workflows.grade import DEALS

    file, bots, handout = folder / FILE_NAME, folder / "bots", folder / "handout"
    _require_room([bots, handout], [file])
    yield from _provide_settings(file, (TEMPLATES / FILE_NAME).read_text(encoding="utf-8"), rules)
    settings = load_settings({}, path=_namesake(file))
    shipped = shipped_bots()
    baselines = [name if name in shipped else None for name in map(name_key, settings.baselines)]
    files = handout_files(settings, own_source(), baselines, settings.deals or DEALS)
    _require_room([], [handout / name for name in files])
    if settings.bots == bots:
        yield _provide(bots, Path.mkdir)
    yield from write_handout(handout, files)
    if settings.game_file:
        yield _hand_out(settings.game_file, handout / settings.game_file.name)
    starter = partial(create_bot, language="python", generic=settings.generic)
    yield _provide(handout / "starter", starter)


def _provide_settings(file: Path, text: str, rules: Ruleset | None) -> Iterator[tuple[Path, str]]:
    """A game's file is copied too, so that the event is one folder."""
    if rules and (existing := _namesake(file)):
        if load_settings({}, path=existing).rules != rules:
            raise UsageError(f"{existing} has other rules. Change them there, or use a new folder.")
    elif rules:
        text = with_rules(text, rules)
        if rules.file:
            copy, change = _provide(
                file.with_name(rules.file.name), partial(copy_contents, rules.file)
            )
            if not filecmp.cmp(copy, rules.file, shallow=False):
                raise UsageError(f"{copy} is not {rules.file}. Move it, or name another folder.")
            yield copy, change
    yield _provide(file, text.encode())


def _hand_out(game: Path, copy: Path) -> tuple[Path, str]:
    """Students need the very game that they are graded by, to try their bots."""
    with suppress(OSError):
        trust(copy.parent)
    if not copy.exists() or filecmp.cmp(game, copy, shallow=False):
        return _provide(copy, partial(copy_contents, game))
    replace_file(copy, game.read_bytes())
    return copy, "Updated"


def _require_room(folders: list[Path], files: list[Path]) -> None:
    for folder in folders:
        for step in (folder, *folder.parents):
            if os.path.lexists(step) and not step.is_dir():
                raise UsageError(f"The file {step} is in the way. Move it, or name another folder.")
    for file in files:
        if file.is_dir():
            raise UsageError(f"The folder {file} is in the way. Move it, or name another folder.")


def _namesake(path: Path, part: Callable[[str], str] = str) -> Path | None:
    """What is there under that name, in any letter case. A second would hide it or clash."""
    wanted = name_key(part(path.name))
    entries = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
    return next((entry for entry in entries if name_key(part(entry.name)) == wanted), None)


def _provide(
    path: Path, content: bytes | Callable[[Path], object], part: Callable[[str], str] = str
) -> tuple[Path, str]:
    if existing := _namesake(path, part):
        return existing, "Kept"
    path.parent.mkdir(parents=True, exist_ok=True)
    with drafted(path) as draft:  # or the next run would keep half of it
        if callable(content):
            content(draft)
        else:
            draft.write_bytes(content)
    if path.name == FILE_NAME:  # it is the user's own, so its settings may run programs
        with suppress(OSError):
            trust(path.parent)
    return path, "Made"


def copy_contents(source: Path, target: Path) -> None:
    """Without the modes, since an installed package may be read-only."""
    if source.is_dir():
        target.mkdir()
        for child in source.iterdir():
            copy_contents(child, target / child.name)
    else:
        shutil.copyfile(source, target)
