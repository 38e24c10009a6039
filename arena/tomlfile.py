"""Reads a TOML file however an editor saved it."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.decoding import decode, without_fence
from arena.errors import UsageError

MAX_BYTES = 16 * 1024  # tomllib needs memory by the square of a dotted key's length


@dataclass(frozen=True)
class TomlFile:
    label: str
    text: str
    table: dict[str, Any]

    def locate(self, key: str) -> str:
        """The file's label, with the line that sets `key` where there is one."""
        name = re.escape(key).replace("_", "[-_ ]")
        pattern = re.compile(rf"""^[^#]*?(?<![\w-]){name}["']?\s*[=.\]]""", re.IGNORECASE)
        for number, line in enumerate(self.text.split("\n"), start=1):
            if pattern.match(line):
                return f"{self.label}, line {number}"
        return self.label


def read_toml(path: Path, label: str | None = None, max_bytes: int = MAX_BYTES) -> TomlFile:
    """Raises UsageError naming the file (as `label`, if given) and the line."""
    label = label or str(path)
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {label}: {error.strerror}.") from error
    if len(data) > max_bytes:
        raise UsageError(f"{label} is over {max_bytes // 1024} KiB. Shorten it.")
    text = without_fence(decode(data)).replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\u00a0", " ")  # no-break spaces come with text pasted from a web page
    try:
        return TomlFile(label, text, tomllib.loads(text))
    except RecursionError:
        raise UsageError(f"{label} nests its values too deeply. Flatten them.") from None
    except ValueError as error:
        last_line = text.rstrip("\n").count("\n") + 1
        problem = str(error).replace("at end of document", f"at line {last_line}")
        raise UsageError(
            f"{label} is not valid TOML: {problem}. "
            'Write one setting a line, as in: key = "text in straight quotes"'
        ) from error


def plain_key(key: str) -> str:
    """One spelling for `Move-Time`, `move time` and `move_time`."""
    return re.sub(r"[-\s]+", "_", key.strip().lower())
