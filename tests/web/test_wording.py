"""Messages for a terminal, as the site shows them."""

import ast
from pathlib import Path

from arena.store.repeats import REMEDY
from arena.submissions.whole_class import USE_IMPORT
from arena.web.wording import ON_THE_SITE, for_the_site
from tests.support import ROOT


def test_every_phrase_that_is_reworded_is_still_in_some_message():
    sources = (path for path in (ROOT / "arena").rglob("*.py") if path.name != "wording.py")
    nodes = (node for path in sources for node in ast.walk(ast.parse(path.read_bytes())))
    texts = "\n".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    phrases = [old.removeprefix(REMEDY).removesuffix(USE_IMPORT) for old in ON_THE_SITE]
    assert [phrase for phrase in phrases if phrase not in texts] == []


def test_a_sentence_for_a_terminal_is_left_out_and_so_is_the_servers_path():
    said = "/srv/club/results holds no league. Run `arena tournament` first, or give --results."
    assert for_the_site(said, Path("/srv/club")) == "results holds no league."
    assert for_the_site("It is for a league. Give --stage another, like hw1.").endswith(
        "Give the round another name, like hw1."
    )
