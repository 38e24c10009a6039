"""A bot's files as the editor has them. Imports nothing of Django."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from arena.errors import UsageError
from arena.submissions.filetypes import is_source, stem_of, suffix_of
from arena.submissions.tree import Tree, Unreadable, safe_path
from arena.templates import MAIN_FILES, helper_names
from arena.web.worker.tasks import read_upload

MOST_FILES, MOST_BYTES = 100, 512 << 10  # that a draft holds itself
TOO_LONG = (
    f"A draft may hold {MOST_FILES} files and {MOST_BYTES >> 10} KiB of text. Shorten it, or "
    "upload your bot under My bot."
)

# By name, the likeliest to be edited first. With no text, a file is taken from the version that
# the draft began from: it is too large for the editor, or is no text.
Files = list[tuple[str, str | None]]


class DraftFiles(Struct):
    files: Files
    stem: str  # the name of their archive, which may say which of them is the bot
    base: str | None  # the path of that version's source

    def __post_init__(self) -> None:
        try:
            self.files = [(safe_path(name), text) for name, text in self.files]
        except Unreadable as error:
            raise UsageError(str(error)) from None

    def tree(self) -> Tree:
        kept = {}
        if self.base and Path(self.base).exists() and any(text is None for _, text in self.files):
            kept = read_upload(Path(self.base), self.stem).read_files()
        try:
            return {
                name: kept[name] if text is None else text.encode() for name, text in self.files
            }
        except KeyError as error:
            name = error.args[0].rpartition("/")[2]
            raise UsageError(
                f"{name} was in a version that has been deleted. Remove it from your draft."
            ) from None


def for_editing(tree: Tree, stem: str) -> Files:
    """Leaves half of a draft's room for what its author will write."""

    def order(name: str) -> tuple[object, ...]:
        is_code = is_source(name) or suffix_of(name) in map(suffix_of, MAIN_FILES.values())
        is_main = name in MAIN_FILES.values() or stem_of(name) == stem
        return not is_code, not is_main, name in helper_names(), len(tree[name]), name

    files: Files = []
    room, places = MOST_BYTES // 2, MOST_FILES // 2
    for name in sorted(tree, key=order):
        text = None
        if places and len(tree[name]) <= room and b"\0" not in tree[name]:
            with suppress(UnicodeDecodeError):
                text = tree[name].decode()
                room, places = room - len(tree[name]), places - 1
        files.append((name, text))
    return files


def require_room(files: Files) -> None:
    texts = [text for _, text in files if text is not None]
    if len(texts) > MOST_FILES or sum(len(text.encode()) for text in texts) > MOST_BYTES:
        raise UsageError(TOO_LONG)
