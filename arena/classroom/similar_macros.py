"""Expands the macros of a bot in C or C++, which could otherwise hide a copy.

A real preprocessor would read any file that a hand-in names, and needs a compiler. This one knows
only the bot's own files, and keeps every token on its line. It follows #ifdef, #ifndef, #if 0 and
#if 1, and otherwise takes the last definition.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

MOST_WORK = 2_000_000  # characters read and made for one bot; each macro can double the last

_TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]+|//[^\n]*|/\*.*?(?:\*/|\Z))|R"(\w{0,16})\(.*?(?:\)\2"|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\.?\d(?:[eEpP][+-]|'?[\w.])*|[\w$]+"""
    r"""|##|\.\.\.|.""",
    re.DOTALL,
)
_CONTINUED = re.compile(r"^(?:.*\\\n)+.*", re.MULTILINE)


class TooMuchWork(Exception):
    """The macros expand without end, or nearly."""


class _Token(NamedTuple):
    text: str
    line: int
    touches: bool = False  # the token before it
    inside: frozenset[str] = frozenset()  # the macros that it came from, which it cannot call again


class _Macro(NamedTuple):
    parameters: list[str] | None
    is_variadic: bool
    body: list[_Token]


class Preprocessor:
    def __init__(self, paths: Collection[str], read: Callable[[str], str]) -> None:
        """`paths` are all of a bot's files that could be included."""
        self._paths, self._text_of, self._work = paths, read, 0
        self._by_name = {posixpath.basename(path): path for path in sorted(paths)}
        self._macros: dict[str, _Macro] = {}
        self._included: dict[str, str] = {}
        self._finished: set[str] = set()

    def expand(self, path: str) -> dict[str, str]:
        """The text of this file and of those that it includes, each only the first time."""
        self._macros, self._included = {}, {}
        try:
            if path not in self._finished:
                self._read(path)
        except RecursionError:
            raise TooMuchWork from None
        new = {path: text for path, text in self._included.items() if path not in self._finished}
        self._finished.update(new)
        return new

    def _read(self, path: str) -> None:
        self._included[path], text = "", self._text_of(path)
        self._spend(len(text))
        done: list[_Token] = []
        code: list[_Token] = []
        # For each open #if: whether this branch is compiled, or None if that is not known here.
        branches: list[bool | None] = []
        for line in _lines(text):
            if line[0].text != "#":
                code += line
                continue
            done += self._expand(code)
            code = []
            directive, name = (*(token.text for token in line[1:3]), "", "")[:2]
            if directive in ("ifdef", "ifndef"):
                branches.append((name in self._macros) == (directive == "ifdef"))
            elif directive == "if":
                branches.append({"0": False, "1": True}.get(name) if len(line) == 3 else None)
            elif directive in ("else", "elif", "endif") and branches:
                before = branches.pop()
                branches += [None if before is None else not before] * (directive != "endif")
            elif False not in branches[-100:]:  # deeper than compilers go
                self._obey(directive, line[2:], path)
            if directive.startswith(("if", "el", "endif")):  # the lexer drops what #if 0 holds
                done.append(_Token(f"#{directive} {name}", line[0].line))
        self._included[path] = _joined(done + self._expand(code))

    def _obey(self, directive: str, words: list[_Token], path: str) -> None:
        if directive == "define" and words:
            self._macros[words[0].text] = _macro(words[1:])
        elif directive == "undef" and words:
            self._macros.pop(words[0].text, None)
        elif directive == "include":
            name = "".join(token.text for token in self._expand(words)).strip('"<>')
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            found = beside if beside in self._paths else self._by_name.get(posixpath.basename(name))
            if found and found not in self._included:
                self._read(found)

    def _expand(self, tokens: list[_Token]) -> list[_Token]:
        done, waiting = [], tokens[::-1]
        while waiting:
            token = waiting.pop()
            macro = None if token.text in token.inside else self._macros.get(token.text)
            is_called = bool(waiting) and waiting[-1].text == "("
            if macro is None or not (macro.parameters is None or is_called):
                done.append(token)
            else:
                arguments = {} if macro.parameters is None else self._arguments(macro, waiting)
                waiting += self._replacement(token, macro, arguments)[::-1]
        return done

    def _arguments(self, macro: _Macro, waiting: list[_Token]) -> dict[str, list[_Token]]:
        """Takes them from `waiting`, with their brackets."""
        names = macro.parameters or []
        arguments: list[list[_Token]] = [[]]
        waiting.pop()
        depth = 1
        while waiting:
            token = waiting.pop()
            self._spend(1)
            if not (depth := depth + (token.text == "(") - (token.text == ")")):
                break
            is_last = macro.is_variadic and len(arguments) == len(names)
            if token.text == "," and depth == 1 and not is_last:
                arguments.append([])
            else:
                arguments[-1].append(token)
        self._spend(len(names))
        return {name: [] for name in names} | dict(zip(names, arguments, strict=False))

    def _replacement(
        self, call: _Token, macro: _Macro, arguments: Mapping[str, list[_Token]]
    ) -> list[_Token]:
        made: list[_Token] = []
        inside, texts = call.inside | {call.text}, ["", *(token.text for token in macro.body), ""]
        self._spend(len(inside) + len(texts))
        for before, text, after in zip(texts, texts[1:], texts[2:], strict=False):
            if text == "##" or (text == "#" and after in arguments):
                continue
            if text not in arguments:
                tokens = [_Token(text, call.line)]
            elif before == "#":
                words = " ".join(token.text for token in arguments[text])
                tokens = [_Token('"' + re.sub(r'["\\]', r"\\\g<0>", words) + '"', call.line)]
            elif "##" in (before, after):
                tokens = arguments[text] or [_Token("", call.line)]
            else:
                tokens = self._expand(arguments[text])
            if before == "##" and made:
                tokens = [_Token(made.pop().text + tokens[0].text, call.line), *tokens[1:]]
            self._spend(sum(len(token.text) + len(inside) for token in tokens))
            made += (token._replace(inside=inside) for token in tokens)
        return [token for token in made if token.text]

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MOST_WORK:
            raise TooMuchWork


def _macro(words: list[_Token]) -> _Macro:
    """From what follows its name."""
    texts = [token.text for token in words]
    if not (texts[:1] == ["("] and words[0].touches and ")" in texts):
        return _Macro(None, False, words)
    end = texts.index(")")
    parameters = "".join(texts[1:end]).split(",")
    names = [name.removesuffix("...") or "__VA_ARGS__" for name in parameters]
    return _Macro(names, parameters[-1].endswith("..."), words[end + 1 :])


def _lines(text: str) -> Iterator[list[_Token]]:
    """The tokens of each line that has any. A backslash continues a line."""
    text = _CONTINUED.sub(lambda m: m[0].replace("\\\n", "") + "\n" * m[0].count("\\\n"), text)
    tokens: list[_Token] = []
    line, touches = 1, False
    for match in _TOKEN.finditer(text + "\n"):
        if match[0] == "\n" and tokens:
            yield tokens
            tokens = []
        elif match[0] != "\n" and not match["skip"]:
            tokens.append(_Token(match[0], line, touches))
        line, touches = line + match[0].count("\n"), not match["skip"]


def _joined(tokens: list[_Token]) -> str:
    pieces, line = [], 1
    for token in tokens:
        pieces += ["\n" * (token.line - line) or " ", token.text]
        line = max(line, token.line) + token.text.count("\n")
    return "".join(pieces).lstrip(" ") + "\n"
