"""The students' handout, made from the settings in force.

It names each setting that it shows, so the seed, the cluster and the teacher's paths stay out.
"""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from hashlib import sha256
from importlib import metadata
from itertools import chain, count
from pathlib import Path

from arena.builds import load_languages
from arena.builds.toolchains import MissingTool, whole_toolchain
from arena.classroom.marks import read_marking
from arena.decoding import decode
from arena.errors import HostError
from arena.files import replace_file
from arena.settings import FILE_NAME, Settings
from arena.submissions.tree import MAX_BYTES
from arena.templates import MAIN_FILES
from arena.version import VERSION

TEMPLATES = Path(__file__).parent / "templates"
HANDOUT = "handout.md"
WHEEL = f"arena-{VERSION}-py3-none-any.whl"  # that a server offers
_BEGIN = "arena init --class writes from here to the end mark. Put your own text outside."
_END = "End mark"
_MARKED = re.compile(
    rf"^[^\n]*{re.escape(_BEGIN)}[^\n]*\n(?P<text>.*?)^[^\n]*{_END} (?P<digest>\w+)[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


def handout_files(
    settings: Settings, source: str, baselines: list[str | None], deals: int, server: str = ""
) -> dict[str, str]:
    """By name. pip installs from `source`, if any. A baseline that is not shipped is None.

    With the address of a `server`, bots are uploaded there, and it has the deadline.
    """
    import jinja2

    template = jinja2.Template(
        (TEMPLATES / HANDOUT).read_text(encoding="utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    marking, rules = read_marking(settings), settings.rules
    page = template.render(
        rules=rules,
        as_text=_as_text if rules.generic else str,
        open_spiel=rules.generic and not rules.file and metadata.version("open_spiel"),
        game_flag=f" --rules {shlex.quote(rules.file.name)}" if rules.file else "",
        server=server,
        due=not server and settings.due and re.sub(r"(?<=\d)T", " ", settings.due),
        source=source,
        version=VERSION,
        wheel=WHEEL,
        opponent=next(filter(None, baselines), rules.opponent),
        baselines=[f"`{name}`" if name else "a bot of your teacher's" for name in baselines],
        languages=list(buildable_languages(settings)),
        limits=settings.limits,
        mebibytes=MAX_BYTES >> 20,
        deals=f"as many as {deals:,}" if settings.finish_in else f"{deals:,}",
        scale=marking.scale,
        starter=marking.starter,
        penalty=marking.late.penalty,
        late_days=marking.late.days,
        sheet=rules.presenter().sheet(),
    )
    return {HANDOUT: page, FILE_NAME: _public_settings(settings), "protocol.md": protocol_page()}


def _as_text(words: str) -> str:
    """A game's own words, in which nothing is markup but `code`."""
    return re.sub(r"(`[^`]+`)|[\\`*_<>&#\[]", lambda found: found[1] or f"\\{found[0]}", words)


def buildable_languages(settings: Settings) -> Iterator[str]:
    """Those with a starter whose tools this machine has."""
    languages = load_languages(settings.languages, settings.file and settings.file.parent)
    for name in MAIN_FILES:
        with suppress(MissingTool, HostError):
            if (language := languages.by_name.get(name)) and language.tool:
                whole_toolchain(language, languages)
            yield name


def write_handout(folder: Path, files: dict[str, str]) -> Iterator[tuple[Path, str]]:
    """Yields each path and what became of it. Nothing that the teacher wrote is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        first = folder / name
        spares = (first.with_suffix(f".new{n if n > 1 else ''}{first.suffix}") for n in count(1))
        for path in chain([first], spares):
            old = decode(path.read_bytes()) if path.exists() else None
            new = _refreshed(name, old, text)
            if new is None:
                yield path, "Edited"
                continue
            if new != old:
                replace_file(path, new)
            yield path, "Made" if old is None else "Kept" if new == old else "Updated"
            break


def _refreshed(name: str, old: str | None, text: str) -> str | None:
    """The file with `text` between its marks. None if the teacher has written between them."""
    comment = "# {}\n" if name.endswith(".toml") else "<!-- {} -->\n"
    title = ""
    if name == HANDOUT:  # which stays outside the marks, for the teacher to change
        title, text = re.split(r"(?<=\n\n)", text, maxsplit=1)
    text = f"\n{text}\n"
    marked = comment.format(_BEGIN) + text + comment.format(f"{_END} {_digest(text)}")
    if old is None:
        return title + marked
    found = _MARKED.search(old)
    if found is None or _digest(found["text"]) != found["digest"]:
        return None
    return old[: found.start()] + marked + old[found.end() :]


def _digest(text: str) -> str:
    """The same after an editor has changed the line ends or wrapped the lines."""
    return sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def _public_settings(settings: Settings) -> str:
    preset, changes = settings.rules.as_typed()
    values = {
        "rules": preset,
        "seats": settings.rules.seats,
        "rule": [f"{name}={value}" for name, value in changes.items()] or None,
        "opening": settings.rules.opening if settings.generic else None,
        **asdict(settings.limits),
    }
    lines = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}\n"
        for name, value in values.items()
        if value is not None
    ]
    return "".join(["# The course's rules and limits.\n", *lines])


def protocol_file() -> Path:
    package = Path(__file__).resolve().parent.parent
    carried = package / "_protocol.md"  # in a wheel
    return carried if carried.is_file() else package.parent / "protocol.md"


def protocol_page() -> str:
    """Without its links to pages that the handout does not have."""
    page = protocol_file().read_text(encoding="utf-8")
    return re.sub(r"\[([^\[\]]+)\]\((?:docs|bots)/[^)]*\)", r"\1", page)
