"""Names for an anonymous site. They are drawn at random, so only the key links them to a bot."""

import json
import secrets
from collections.abc import Iterable, Iterator
from itertools import count, product
from pathlib import Path

from arena.errors import ArenaError
from arena.files import replace_file
from arena.publish.site.folder import locked
from arena.text import name_key, printable

KEY_FILE = "pseudonyms.json"

_COLOURS = (
    "Amber Azure Bronze Cedar Cobalt Copper Coral Crimson Emerald Flint Golden Hazel Indigo Ivory "
    "Jade Lilac Maple Misty Ochre Olive Onyx Opal Pearl Ruby Russet Saffron Scarlet Silver Teal "
    "Violet"
)
_ANIMALS = (
    "Badger Beaver Bison Condor Crane Dolphin Falcon Ferret Finch Fox Gazelle Gecko Hare Heron "
    "Ibex Jaguar Kestrel Koala Lemur Lynx Marten Moose Narwhal Ocelot Orca Osprey Otter Owl Panda "
    "Puffin Quail Raven Robin Salmon Seal Stork Tapir Tiger Walrus Wren"
)


def pseudonyms_for(names: Iterable[str], results: Path) -> dict[str, str]:
    """Adds new bots to the key. A bot that has left keeps its pseudonym, in case it returns."""
    path = results / KEY_FILE
    with locked(results):
        key = _read_key(path)
        spellings = {name_key(name): name for name in key}
        unused = _unused(set(key.values()))
        stored = {n: n if n in key else spellings.get(name_key(n), n) for n in names}
        if newcomers := {name: next(unused) for name in stored.values() if name not in key}:
            key |= newcomers
            replace_file(path, json.dumps(key, indent=2, sort_keys=True, ensure_ascii=False) + "\n")
            path.chmod(0o600)
    return {name: key[spelling] for name, spelling in stored.items()}


def _read_key(path: Path) -> dict[str, str]:
    try:
        key = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"it is not JSON ({error})") from error
    if not isinstance(key, dict) or not all(_is_name(alias) for alias in key.values()):
        raise _damaged(path, 'it should give a text for each name, as in {"greedy": "Jade Owl"}')
    if len(set(key.values())) < len(key):
        raise _damaged(path, "two bots have the same pseudonym")
    return {name: printable(alias) for name, alias in key.items()}


def _is_name(alias: object) -> bool:
    return isinstance(alias, str) and bool(alias.strip())


def _damaged(path: Path, problem: str) -> ArenaError:
    return ArenaError(f"Cannot use {path}: {problem}. Mend it, or delete it to draw new names.")


def _unused(taken: set[str]) -> Iterator[str]:
    for lap in count(1):
        suffix = f" {lap}" if lap > 1 else ""
        names = [f"{a} {b}{suffix}" for a, b in product(_COLOURS.split(), _ANIMALS.split())]
        secrets.SystemRandom().shuffle(names)
        yield from (name for name in names if name not in taken)
