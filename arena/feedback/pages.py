"""Pages that can be sent to an author: the site's styles and viewer are written into them."""

import zlib
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2 import ChoiceLoader, FileSystemLoader, Template
from jinja2.bccache import Bucket, BytecodeCache

from arena.cache import key_of, read_note, write_note
from arena.errors import HostError
from arena.games import Ruleset
from arena.publish.site.pages import assets, environment
from arena.store.memory import code_in_use


def standalone(name: str, rules: Ruleset) -> Template:
    site = environment()
    site.globals.update(rules=rules, presenter=rules.presenter(), assets=dict(assets()))
    site.filters.update(base64=lambda data: b64encode(data).decode(), unpacked=zlib.decompress)
    assert site.loader is not None
    own = FileSystemLoader(Path(__file__).with_name("templates"))
    loader = ChoiceLoader([own, site.loader])
    return site.overlay(loader=loader, bytecode_cache=_Compiled()).get_template(name)


class _Compiled(BytecodeCache):
    """Compiling the templates takes far longer than making one page."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(HostError):  # there may be no cache
            bucket.bytecode_from_string(read_note(_key(bucket)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(HostError):
            write_note(_key(bucket), bucket.bytecode_to_string())


def _key(bucket: Bucket) -> str:
    return key_of("template", bucket.key, code_in_use(), jinja2.__version__)
