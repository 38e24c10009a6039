"""How much source code two bots share, whatever their names, numbers, comments and layout.

A file becomes a list of tokens, and each run of RUN tokens in a row becomes one number, its
*fingerprint*. Bots are compared by their sets of fingerprints. See docs/similarity.md.
"""

import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from time import thread_time
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pygments.token import Comment, Name, Number, Operator, Punctuation, String, _TokenType

from arena.classroom.similar_files import CodeFile, code_files

RUN = 16  # tokens: two or three lines
# A share is out of at least this many fingerprints, as two very short bots are bound to be alike.
FEWEST_FINGERPRINTS = 100
# Code is no news if more than this many hand-ins of one folder have it, and more than half of them.
COMMON_ABOVE = 10
MOST_BOT_SECONDS = 10  # a lexer can be very slow on text that is made to be hard

_WEIGHTS = np.cumprod(np.full(RUN, 0x9E3779B97F4A7C15, np.uint64))  # which wrap round at 64 bits

Fingerprints = NDArray[np.uint64]


class Code(NamedTuple):
    """One file's text, as it is compared."""

    text: str
    lines: NDArray[np.int32]  # of each token, from 1
    fingerprints: Fingerprints  # of the run that begins at each token
    own: NDArray[np.bool_]  # for each of those: whether it is mostly not a starter's


class Source(NamedTuple):
    files: dict[str, Code]
    unread: list[str]  # paths that were too large or too slow to read

    def fingerprints(self) -> Fingerprints:
        own = [code.fingerprints[code.own] for code in self.files.values()]
        return np.unique(np.concatenate([np.zeros(0, np.uint64), *own]))


class Passage(NamedTuple):
    path: str
    first: int  # line, from 1
    last: int
    text: list[str]


class Match(NamedTuple):
    tokens: int
    a: Passage
    b: Passage


class SourceReader:
    """Reads bots' files, each distinct file once, and marks what is in `starters`."""

    def __init__(self, starters: Iterable[Mapping[str, bytes]]) -> None:
        self._given: Fingerprints = np.zeros(0, np.uint64)
        self._known: dict[CodeFile, Code] = {}
        # Each file alone too, since a library may be larger than a bot may be.
        wholes = list(starters)
        singles = [{path: data} for starter in wholes for path, data in starter.items()]
        given = [self.read(files).fingerprints() for files in (*wholes, *singles)]
        self._given = np.unique(np.concatenate([self._given, *given]))
        self._known = {key: self._marked(code) for key, code in self._known.items()}

    def read(self, files: Mapping[str, bytes]) -> Source:
        end, (found, unread) = thread_time() + MOST_BOT_SECONDS, code_files(files)
        source = Source({}, unread)
        for path, file in found.items():
            if file not in self._known and (code := _scan(file, end)):
                self._known[file] = self._marked(code)
            if file in self._known:
                source.files[path] = self._known[file]
            else:
                source.unread.append(path)
        return source

    def _marked(self, code: Code) -> Code:
        """A small edit to a starter makes many new fingerprints, which are not the bot's own."""
        if not len(code.fingerprints):
            return code
        run = np.ones(RUN, np.int64)
        given_tokens = np.convolve(_among(code.fingerprints, self._given), run) > 0
        return code._replace(own=np.convolve(given_tokens, run, "valid") <= RUN // 2)


class SourceComparison:
    """Bots are numbered by their position in `sources`: folder by folder, then the shipped."""

    def __init__(self, sources: Sequence[Source], folder_sizes: Sequence[int]) -> None:
        self._sources = sources
        holders: defaultdict[int, list[int]] = defaultdict(list)
        for bot, source in enumerate(sources):
            for fingerprint in source.fingerprints().tolist():
                holders[fingerprint].append(bot)
        hand_ins, common, start = sum(folder_sizes), list[int](), 0
        for size in folder_sizes:
            most = max(COMMON_ABOVE, size // 2)
            common += [
                key
                for key, bots in holders.items()
                if bisect_left(bots, start + size) - bisect_left(bots, start) > most
                if bots[-1] < hand_ins  # a shipped bot's code stays in, however many have copied it
            ]
            start += size
        self.has_common_code = len(common) >= FEWEST_FINGERPRINTS
        # What two shipped bots have is the usual way to read messages and answer them.
        common += [key for key, bots in holders.items() if len(bots) > 1 and bots[-2] >= hand_ins]
        self._common = np.sort(np.array(common, np.uint64))
        for fingerprint in set(common):
            del holders[fingerprint]

        self.shared = np.zeros((len(sources), len(sources)), np.int64)
        for bots, count in Counter(map(tuple, holders.values())).items():
            self.shared[np.ix_(bots, bots)] += count
        # Out of the smaller bot, so that padding a copy does not hide it.
        sizes = self.shared.diagonal()
        smaller = np.minimum(sizes[:, None], sizes)
        shares = self.shared / np.maximum(smaller, FEWEST_FINGERPRINTS)
        self.shares: NDArray[np.float64] = np.where(smaller > 0, shares, np.nan)

    def matches(self, a: int, b: int) -> list[Match]:
        """The passages of `a` that `b` has too, longest first."""
        places: dict[int, tuple[str, int]] = {}
        for path, code in self._sources[b].files.items():
            starts = np.flatnonzero(code.own & ~_among(code.fingerprints, self._common))[::-1]
            keys = code.fingerprints[starts].tolist()
            places.update((key, (path, at)) for key, at in zip(keys, starts.tolist(), strict=True))
        found = []
        for path, code in self._sources[a].files.items():
            end, keys = 0, code.fingerprints.tolist()
            for start in np.flatnonzero(code.own).tolist():
                if start < end or keys[start] not in places:
                    continue
                other_path, other_start = places[keys[start]]
                other = self._sources[b].files[other_path]
                tokens = RUN - 1 + _alike(code, start, other, other_start)
                mine = _passage(path, code, start, tokens)
                found.append(Match(tokens, mine, _passage(other_path, other, other_start, tokens)))
                end = start + tokens
        return sorted(found, key=lambda match: -match.tokens)


def _alike(code: Code, start: int, other: Code, other_start: int) -> int:
    """How many fingerprints in a row agree from there."""
    ours, theirs = code.fingerprints[start:], other.fingerprints[other_start:]
    same = ours[: len(theirs)] == theirs[: len(ours)]
    return len(same) if same.all() else int(same.argmin())


def _passage(path: str, code: Code, start: int, tokens: int) -> Passage:
    first, last = code.lines.item(start), code.lines.item(start + tokens - 1)
    return Passage(path, first, last, code.text.split("\n", last)[first - 1 : last])


def _among(fingerprints: Fingerprints, in_order: Fingerprints) -> NDArray[np.bool_]:
    return in_order.searchsorted(fingerprints, "right") > in_order.searchsorted(fingerprints)


def _scan(file: CodeFile, end: float) -> Code | None:
    """None if the thread's clock passes `end` first."""
    tokens, lines, line = [], [], 1
    for count, (_, kind, value) in enumerate(file.lexer.get_tokens_unprocessed(file.expanded)):
        if count % 64 == 0 and thread_time() > end:
            return None
        for token in _plain(kind, value):
            tokens.append(token)
            lines.append(line)
        line += value.count("\n")
    fingerprints: Fingerprints = np.zeros(0, np.uint64)
    if len(tokens) >= RUN:
        fingerprints = sliding_window_view(np.array(tokens, np.uint64), RUN).dot(_WEIGHTS)
    own = np.ones(len(fingerprints), bool)
    return Code(file.text, np.array(lines, np.int32), fingerprints, own)


@lru_cache(1 << 16)
def _plain(kind: _TokenType, value: str) -> tuple[int, ...]:
    """What is left of a token once all that is easy to change has gone. It may be nothing."""
    if kind in Comment or kind in String.Doc:
        words = []
    elif kind in Name:
        words = ["name"]
    elif kind in Number:
        words = ["number"]
    elif kind in Operator or kind in Punctuation:
        # Lexers join signs that touch, and a semicolon is optional in some languages.
        words = [value] if value.isalpha() else [sign for sign in value if sign not in "; \n"]
    else:
        words = value.strip("'\"`").split()
    return tuple(zlib.crc32(word.encode()) for word in words)
