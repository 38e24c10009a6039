"""What earlier sites commit the next one to: their pseudonyms, and the links to their replays."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import TypeVar

import msgspec

from arena.errors import UsageError
from arena.files import locked, replace_file
from arena.publish.site.bots import KEY_FILE
from arena.store import Results
from arena.submissions.owners import has_students

NAMES_FILE = "arena-site.json"  # in the site: which names it shows
REPLAYS_FILE = "replays.json"  # in the results: for each value of --replays, the games last shown
# Sites that have no NAMES_FILE say this on their About page.
_OLD_SIGN_OF_PSEUDONYMS = b"<p>The bots go by pseudonyms."

T = TypeVar("T")


class Names(msgspec.Struct):
    anonymous: bool = False
    real_names: bool = False  # the organiser has said that they are meant


def choose_names(asked: Names, results: Results, site: Path) -> Names:
    """Once there are pseudonyms, the same ratings under real names would give them all away."""
    if asked.anonymous and asked.real_names:
        raise UsageError("--anonymous and --real-names are opposites. Give one of them.")
    if asked.anonymous or asked.real_names:
        return asked
    before = _read(site / NAMES_FILE, Names) or Names()
    if before.real_names:
        return before
    if has_students(bot.owner for bot in results.versions()):
        return Names(anonymous=True)
    with suppress(OSError):
        before.anonymous |= _OLD_SIGN_OF_PSEUDONYMS in (site / "about.html").read_bytes()
    if before.anonymous:
        problem = f"{site} holds an anonymous site"
    elif (key := results.folder / KEY_FILE).exists():
        problem = f"These bots have been shown under pseudonyms ({key})"
    else:
        return asked
    raise UsageError(
        f"{problem}, and real names beside the same ratings would show who is who. "
        "Add --anonymous, or --real-names if you mean to publish the names."
    )


def earlier_replays(results: Results, site_files: Iterable[str], cap: int | None) -> set[str]:
    """Those in the site's folder, and those last published from these results to any folder."""
    paths = map(PurePosixPath, site_files)
    in_site = {path.stem for path in paths if path.parent.name == "replays"}
    return in_site.union(_replay_lists(results).get(_list_name(cap), ()))


def remember_replays(results: Results, cap: int | None, games: Iterable[str]) -> None:
    """For a site that is made afresh each time. Results of format 1 are only ever read."""
    if results.format_version > 1:
        with suppress(OSError), locked(results.folder, required=False):  # it may be read-only
            lists = _replay_lists(results) | {_list_name(cap): sorted(games)}
            replace_file(results.folder / REPLAYS_FILE, json.dumps(lists) + "\n")


def _list_name(cap: int | None) -> str:
    """A list for each cap, so that one trial with a huge cap does not swell every later site."""
    return "default" if cap is None else str(cap)


def _replay_lists(results: Results) -> dict[str, list[str]]:
    return _read(results.folder / REPLAYS_FILE, dict[str, list[str]]) or {}


def _read(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, ValueError, RecursionError):
        return None
