"""Gets past the folders and archives that a hand-in comes wrapped in."""

from arena.submissions import names
from arena.submissions.kinds import repair
from arena.submissions.tree import Tree, Unreadable

MAX_NESTED_ARCHIVES = 3


def unwrap(tree: Tree) -> Tree:
    """Peels off wrapper folders and archives, down to the bot's own files, and repairs those."""
    for _ in range(MAX_NESTED_ARCHIVES + 1):
        while folder := _wrapper(tree):
            tree = {
                p[len(folder) + 1 :]: data for p, data in tree.items() if p.startswith(f"{folder}/")
            }
        if not tree:
            raise Unreadable("It holds no files. Hand in the bot's source.")
        rest = [
            p for p in tree if names.is_manifest(p) or not (_is_extra(p) or names.is_clutter(p))
        ]
        if len(rest) != 1 or not names.is_archive(rest[0]):
            return {path: repair(path, data) for path, data in tree.items()}
        from arena.submissions.archives import read_archive

        tree = read_archive(rest[0], tree[rest[0]])
    raise Unreadable(f"Its archives are nested over {MAX_NESTED_ARCHIVES} deep. Pack it just once.")


def _wrapper(tree: Tree) -> str | None:
    """The folder at the top that holds the whole bot, if there is one."""
    folders = {path.partition("/")[0] for path in tree if "/" in path}
    beside = [path for path in tree if "/" not in path and not _is_extra(path)]
    if len(folders) != 1 or any(map(names.is_manifest, beside)):
        return None
    (folder,) = folders
    if f"{folder}/{names.MANIFEST}" in tree:
        return folder if all(map(names.is_clutter, beside)) else None
    # The modules of a Python package may import each other by its name, so it has to stay.
    return None if beside or f"{folder}/__init__.py" in tree else folder


def _is_extra(name: str) -> bool:
    return name.startswith(".git") or names.is_document(name)
