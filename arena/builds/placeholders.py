"""The values that a bot's files give to the placeholders of a language's commands."""

import os
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from arena.builds.languages import c, hook, java, lore, shipped_name
from arena.builds.sources import Sources
from arena.submissions.commands import Command

OUTPUT = "./arena-bot"


def main_class(path: str, text: str) -> str:
    language = shipped_name(path)
    if pattern := language and lore()[language].module:
        return found[1] if (found := re.search(pattern, text)) else "Main"
    return str((hook(language, "main_class") or java.main_class)(path, text))


@dataclass(frozen=True)
class Placeholders:
    """Those that depend on the bot's files. Each is worked out only when a command asks for it."""

    sources: Sources
    entries: Sequence[str]  # that tie as the likeliest to start the bot
    proper_names: Mapping[str, str]
    output: str = OUTPUT
    flags: Command = ()  # the author's, for the interpreter

    def __call__(self, name: str) -> Sequence[str] | None:
        sources = self.sources
        match name:
            case "flags":
                return self.flags
            case "output":
                return [self.output]
            case "entry":
                return self._paths([self._entry])
            case "entry_folder":
                return self._paths([posixpath.dirname(self._entry)])
            case "sources":
                return self._paths(sources.compiled_with(self._entry, other_mains=False))
            case "all_sources":
                return self._paths(sources.compiled_with(self._entry, other_mains=True))
            case "classpath":
                return [os.pathsep.join([".", *self._paths(java.class_path(sources.files))])]
            case "includes":
                folders = self._paths(c.include_folders(sources.files, sources.text))
                return [word for folder in folders for word in ("-idirafter", folder)]
            case "main_class":
                return [main_class(self._entry, sources.text(self._entry))]
        return None

    @property
    def _entry(self) -> str:
        return self.sources.only(self.entries)

    def _paths(self, files: Iterable[str]) -> list[str]:
        """With ./ in front, so that no file's name can pass for a flag."""
        return [*dict.fromkeys(f"./{self.proper_names.get(path, path)}" for path in files)]
