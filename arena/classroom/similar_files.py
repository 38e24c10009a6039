"""Which of a bot's files hold code, whatever they are called, and in which language."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, guess_lexer
from pygments.lexers.c_cpp import CFamilyLexer

from arena.classroom.similar_macros import Preprocessor, TooMuchWork
from arena.decoding import decode
from arena.submissions.filetypes import is_clutter, is_document, suffix_of

MOST_FILE_BYTES = 200_000  # a larger one is data, or somebody's library
MOST_BOT_BYTES = 500_000

# Modules of Pygments. That for graphics claims every .inc file.
_DATA_LEXERS = (".configs", ".css", ".data", ".graphics", ".html", ".markup", ".sql")
_WORD = re.compile(rb"\b[A-Za-z_]\w*")
_SIGNS_OF_CODE = re.compile(rb"\b(?:if|else|for|while|return|def)\b"), re.compile(rb"\w\(")


class CodeFile(NamedTuple):
    lexer: Lexer
    text: str
    expanded: str  # the same lines, without macros


def code_files(files: Mapping[str, bytes]) -> tuple[dict[str, CodeFile], list[str]]:
    """Smallest first. Also the paths that were too large to read, or to expand."""
    paths = sorted((p for p in files if "node_modules/" not in p), key=lambda p: (len(files[p]), p))
    lexers = {path: lexer for path in paths if (lexer := _lexer_for(path, files[path]))}
    programs = [p for p, lexer in lexers.items() if not lexer.__module__.endswith(_DATA_LEXERS)]
    # A program may run or include a file that is named like data.
    sizes = accumulate(len(files[path]) for path in programs)
    hosts = [path for path, size in zip(programs, sizes, strict=True) if size <= MOST_BOT_BYTES]
    for path in set(paths).difference(programs):
        if hosts and _is_code(files[path]):
            name = path.rpartition("/")[2]
            naming = [host for host in hosts if name.encode() in files[host]]
            if naming or not is_document(name):
                lexers[path] = lexers[(naming or hosts)[-1]]

    found, unread, size = {}, [], 0
    for path in filter(lexers.__contains__, paths):
        size += len(files[path])
        if len(files[path]) > MOST_FILE_BYTES or size > MOST_BOT_BYTES:
            unread.append(path)
        else:
            text = _text_of(files[path])
            found[path] = CodeFile(lexers[path], text, text)
    in_c = [path for path, file in found.items() if isinstance(file.lexer, CFamilyLexer)]
    small = {path for path in paths if len(files[path]) <= MOST_FILE_BYTES}.difference(unread)
    preprocessor = Preprocessor(small, lambda path: _text_of(files[path]))
    # A header is read where it is included, with the macros that hold there.
    for path in sorted(in_c, key=lambda path: not suffix_of(path).startswith(".c")):
        try:
            included = preprocessor.expand(path)
        except TooMuchWork:
            unread.append(path)
        else:
            for other, expanded in included.items():
                found[other] = CodeFile(lexers[path], _text_of(files[other]), expanded)
    return found, unread


def _is_code(data: bytes) -> bool:
    """Prose has keywords but no calls. A table or a log has neither. JSON and HTML are data."""
    head = data[:MOST_FILE_BYTES]
    if b"\0" in head or head.lstrip().startswith((b"{", b"[", b"<")):
        return False
    words = len(_WORD.findall(head))
    return all(50 * len(sign.findall(head)) > words for sign in _SIGNS_OF_CODE)


def _text_of(data: bytes) -> str:
    return decode(data).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n") + "\n"


def _lexer_for(path: str, data: bytes) -> Lexer | None:
    """None for what is not named like a program's source."""
    name = path.rpartition("/")[2]
    if is_clutter(name) or is_document(name):
        return None
    if not suffix_of(name) and data.startswith(b"#!"):
        return guess_lexer(decode(data[:100].partition(b"\n")[0]))
    return _lexer_of(suffix_of(name))


@cache
def _lexer_of(suffix: str) -> Lexer | None:
    lexer = find_lexer_class_for_filename(f"bot{suffix}")
    return lexer() if lexer else None
