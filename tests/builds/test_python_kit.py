"""The kit's compiled engine. tests/test_wheel.py has a real one."""

from importlib.machinery import EXTENSION_SUFFIXES

from arena import api
from arena.builds import python_kit
from arena.submissions.tree import version_of
from tests.support import add_python_bot


def test_the_source_serves_where_the_compiled_engine_does_not_load(tmp_path, monkeypatch):
    tree = python_kit._contents()[0] | {f"arena/palace/round{EXTENSION_SUFFIXES[0]}": b"foreign"}
    monkeypatch.setattr(python_kit, "_contents", lambda: (tree, version_of(tree)))
    bot = add_python_bot(tmp_path, "searcher", setup="from arena.palace import Game; Game()")
    assert api.check(bot, games=1).ok
