"""Python bots that import themselves as a package which is not where Python looks for one.

That is so if the bot's top folder is itself the package, or if the package lies in src/.
"""

import posixpath
import re
import sys
from dataclasses import replace

from arena.builds.sources import Sources
from arena.submissions.filetypes import stem_of, suffix_of
from arena.submissions.submission import Start, Submission, store

_IMPORT = r"(?m)^[ \t]*(?:from|import) +(\w{1,100})(?:\.| +import +)(\w+)"
_OTHERS = {*sys.stdlib_module_names, "arena", "numpy"}  # os.path, arena.bot, numpy.random


def package_name(sources: Sources, stderr: str) -> str | None:
    """If a bot's failure at hello is of that kind, the name by which the package is imported."""
    missing = re.search(r"No module named '(\w+)'", stderr)
    if not missing and "attempted relative import" not in stderr:
        return None
    python = [path for path in sources.files if suffix_of(path) == ".py"]
    if missing and any(f"/{missing[1]}/" in path for path in python):
        return missing[1]
    modules = {stem_of(path.partition("/")[0]) for path in python}
    imports = re.findall(_IMPORT, "\n".join(map(sources.text, python)))
    names = [name for name, inner in imports if inner in modules and name not in modules | _OTHERS]
    if not missing:
        return names[0] if names else "package"
    is_package = "__init__.py" in python or "__main__.py" in python
    return missing[1] if is_package and missing[1] in names else None


def with_package_at_top(submission: Submission, start: Start) -> Submission:
    """With a second copy of the package's files, in a folder of its name at the top."""
    tree, folder = submission.read_files(), f"{start.package}/"
    homes = (path.partition(f"/{folder}")[0] for path in tree if f"/{folder}" in path)
    home = min((f"{above}/{folder}" for above in homes), key=len, default="")
    moved = {path: folder + path.removeprefix(home) for path in tree if path.startswith(home)}
    kept = {path: data for path, data in tree.items() if not f"{path}/".startswith(folder)}
    version, files = store(kept | {new: tree[path] for path, new in moved.items()})
    entry = moved.get(start.entry or "", start.entry)
    run = tuple(
        f"./{entry}" if posixpath.normpath(word) == start.entry else word
        for word in submission.manifest.run
    )
    manifest = replace(submission.manifest, run=run)
    start = Start(entry if entry in files else None)
    return replace(submission, version=version, files=files, manifest=manifest, start=start)
