"""What a Python bot gets besides its own files: a launcher, `arena.palace` and `arena.bot`.

The kit is a copy, since the installed package also carries the reference bots. It has the
source of the engine, and beside that the compiled engine if the install has one for this Python.
"""

from contextlib import suppress
from functools import cache as once
from pathlib import Path

from arena import cache
from arena.builds.languages import script_files
from arena.builds.toolchains import MissingTool, Toolchain, ask
from arena.submissions.tree import Tree, version_of
from arena.submissions.unpacking import write_tree

SCRIPTS = "_arena_scripts"  # the build steps of other languages travel in the kit too
_MODULES = ("__init__.py", "errors.py", "text.py")
_PACKAGES = ("palace", "bot")
_TRY_ENGINE = "import sys; sys.path.insert(0, sys.argv[1]); import arena.bot, arena._hot__mypyc"


def kit_folder(python: Toolchain) -> Path:
    tree, version = _contents()
    target = cache.cache_folder() / "kits" / cache.key_of(version, python.stamp)
    compile_all = python.tool, "-I", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash"
    if not cache.use(target):
        with cache.entry_lock(target):
            if not cache.use(target):
                with cache.filling(target) as draft:
                    write_tree(tree, draft)
                    with suppress(MissingTool):  # an old Python can run bots that do without arena
                        ask((*compile_all, str(draft / "arena")))
                    _drop_unusable_engine(python, draft)
    return target


def _drop_unusable_engine(python: Toolchain, kit: Path) -> None:
    """Another version of Python would pass it over, but another build of ours may fail on it."""
    if compiled := list(kit.rglob("*.so")):
        try:
            ask((python.tool, "-IBc", _TRY_ENGINE, str(kit)))
        except MissingTool:
            for path in compiled:
                path.unlink()


@once
def _contents() -> tuple[Tree, str]:
    here = Path(__file__).parent
    package = here.parent.parent
    public = [package / name for name in _MODULES]
    public += [path for name in _PACKAGES for path in (package / name).glob("*.py")]
    tree = {f"arena/{path.relative_to(package).as_posix()}": path.read_bytes() for path in public}
    compiled = here / "compiled"  # by hatch_build.py, laid out as in the kit
    tree |= {p.relative_to(compiled).as_posix(): p.read_bytes() for p in compiled.rglob("*.so")}
    tree |= {path.name: path.read_bytes() for path in here.glob("_arena_*.py")}
    tree |= {f"{SCRIPTS}/{name}": data for name, data in script_files().items()}
    return tree, version_of(tree)
