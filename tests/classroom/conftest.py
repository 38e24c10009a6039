import math
from copy import copy
from functools import cache
from time import thread_time

import pytest

from arena.classroom import similar_source
from arena.classroom.similar_files import code_files

scan = similar_source._scan
scanned = cache(lambda file: scan(file, math.inf))
found = cache(lambda items: code_files(dict(items)))


@pytest.fixture
def lexing_once(monkeypatch):
    """Or every `arena similar` would spend seconds on the same starters and shipped bots."""

    def scan_once(file, end):
        return scanned(file) if thread_time() < end else scan(file, end)

    def find_once(files):
        return map(copy, found(tuple(files.items())))

    monkeypatch.setattr(similar_source, "_scan", scan_once)
    monkeypatch.setattr(similar_source, "code_files", find_once)
