"""What a Python bot gets besides its own files: a launcher, `arena.palace` and `arena.bot`.

The kit is a copy, since the installed package also carries the reference bots.
"""

from contextlib import suppress
from functools import cache as once
from pathlib import Path

from arena import cache
from arena.builds.toolchains import MissingTool, Toolchain, ask
from arena.submissions.tree import Tree, version_of
from arena.submissions.unpacking import write_tree

_MODULES = ("__init__.py", "errors.py", "text.py")
_PACKAGES = ("palace", "bot")


def kit_folder(python: Toolchain) -> Path:
    tree, version = _contents()
    target = cache.cache_folder() / "kits" / cache.key_of(version, python.stamp)
    if not target.is_dir():
        with cache.entry_lock(target):
            if not target.is_dir():
                _make(target, tree, python)
    return target


def _make(target: Path, tree: Tree, python: Toolchain) -> None:
    with cache.filling(target) as draft:
        write_tree(tree, draft)
        compile_all = "-I", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash"
        with suppress(MissingTool):  # an old Python can still run bots that do not import arena
            ask((python.tool, *compile_all, str(draft / "arena")))


@once
def _contents() -> tuple[Tree, str]:
    here = Path(__file__).parent
    package = here.parent.parent
    public = [package / name for name in _MODULES]
    public += [path for name in _PACKAGES for path in (package / name).rglob("*.py")]
    tree = {f"arena/{path.relative_to(package)}": path.read_bytes() for path in public}
    tree |= {path.name: path.read_bytes() for path in here.glob("_arena_*.py")}
    return tree, version_of(tree)
