"""Pages that can be sent to an author: the site's styles and viewer are written into them."""

import zlib
from base64 import b64encode
from pathlib import Path

from jinja2 import ChoiceLoader, FileSystemLoader, Template

from arena.games import Ruleset
from arena.publish.site.pages import assets, environment


def standalone(name: str, rules: Ruleset) -> Template:
    site = environment()
    site.globals.update(rules=rules, presenter=rules.presenter(), assets=dict(assets()))
    site.filters.update(base64=lambda data: b64encode(data).decode(), unpacked=zlib.decompress)
    assert site.loader is not None
    own = FileSystemLoader(Path(__file__).with_name("templates"))
    return site.overlay(loader=ChoiceLoader([own, site.loader])).get_template(name)
