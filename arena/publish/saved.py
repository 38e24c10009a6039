"""The copies of the leaderboard that a finished tournament leaves in its results folder."""

import json
import math
from pathlib import Path

from arena.errors import ArenaError
from arena.files import replace_own_files
from arena.publish.tables import render
from arena.standings import Standings
from arena.standings.leaderboard import DIGITS
from arena.store.schema import LEADERBOARD_FILES

# Another machine's arithmetic may round the last digit the other way.
TOLERANCE = 1.5 * 10**-DIGITS


def save_leaderboard(folder: Path, standings: Standings) -> list[Path]:
    """Returns the files that were left alone, since arena did not write them."""
    files = ((name, render(standings, format)) for format, name in LEADERBOARD_FILES.items())
    return replace_own_files(folder, files)


def check_saved_leaderboard(folder: Path, standings: Standings) -> bool:
    """False if none is saved. Raises if it is not what the games give."""
    path = folder / LEADERBOARD_FILES["json"]
    try:
        saved = json.loads(path.read_bytes())
    except FileNotFoundError:
        return False
    except (ValueError, RecursionError) as error:
        raise ArenaError(f"{path} is not JSON. Delete it, and run the tournament again.") from error
    if difference := _first_difference(saved, json.loads(render(standings, "json")), "leaderboard"):
        raise ArenaError(f"{path} is not what the stored games give: {difference}.")
    return True


def _first_difference(saved: object, derived: object, where: str) -> str | None:
    if isinstance(saved, dict) and isinstance(derived, dict):
        where = derived.get("name", where)
        parts = [(saved.get(key), value, f"{key} of {where}") for key, value in derived.items()]
    elif isinstance(saved, list) and isinstance(derived, list):
        if len(saved) != len(derived):
            return f"it lists {len(saved)} bots, not {len(derived)}"
        parts = [(a, b, where) for a, b in zip(saved, derived, strict=True)]
    elif saved == derived or (
        isinstance(saved, float)
        and isinstance(derived, float)
        and math.isclose(saved, derived, abs_tol=TOLERANCE)
    ):
        return None
    else:
        return f"{where} is {saved!r} and should be {derived!r}"
    return next(filter(None, (_first_difference(*part) for part in parts)), None)
