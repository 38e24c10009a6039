"""Where the bots that ship with arena are."""

from pathlib import Path

PLAY_ANY_GAME = ("random",)
PALACE_ONLY = "It plays only Palace. Of the shipped bots, only random can play another game."


def reference_bots_folder() -> Path:
    """Inside the package when it came from a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parent
    carried = package / "_reference_bots"
    return carried if carried.is_dir() else package.parent / "bots"


def reference_names() -> set[str]:
    return {path.stem for path in reference_bots_folder().iterdir()}
