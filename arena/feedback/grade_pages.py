"""A page for each graded bot, which needs no other file and can be sent to its author."""

import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec
from jinja2 import Template

from arena.builds.logs import without_paths
from arena.cache import cache_folder, key_of
from arena.catalogue import DEFAULT_RULES
from arena.feedback.diagnose import explain, short_log
from arena.feedback.pages import standalone
from arena.feedback.practice import FIRST_DEALS, Practice, lineups_by_bot, one_practice, with_keys
from arena.feedback.usage import close_calls, spent_at_fault, usage_table
from arena.files import Hashed, file_stem, replace_own_files
from arena.publish.site.bots import KEY_FILE, pseudonyms_for
from arena.publish.site.scripts import replay_script
from arena.records import UsageTotals
from arena.settings import as_flags
from arena.standings.grades import Grade
from arena.store import Incident, Lineup, Results, StoredGame
from arena.store.memory import Memory, remembering
from arena.store.transcripts import game_transcript
from arena.text import name_key, printable

FOLDER_NAME = "feedback"
GAMES_SHOWN = 3

Steps = Sequence[tuple[str, str]]  # from a score to a mark: a title and a text for each


class _LostGame(NamedTuple):
    id: str
    opponent: str
    place: int
    script: str


class _Play(NamedTuple):
    """All that a page takes from its bot's games, which is most of the work."""

    practice: Practice
    spent: UsageTotals
    transcripts: list[bytes]  # one for each example of a fault, compressed
    lost: list[_LostGame]


def write_feedback(
    stage: Results, grades: list[Grade], marks: Mapping[str, Steps], anonymous: bool = False
) -> tuple[Path, list[Path]]:
    """Returns the pages' folder, and the files of other people that were in the way.

    With `anonymous`, or once the site has been published so, a page has its bot's pseudonym.
    """
    within = f"{FOLDER_NAME}/{file_stem(stage.stage.name)}"
    folder = stage.folder / within
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    pages = _Pages(stage, grades, marks, anonymous)
    with remembering(stage, "feedback") as memory:
        return folder, replace_own_files(stage.folder, pages.render(memory), 0o600, within)


def feedback_pages(
    stage: Results, grades: list[Grade], marks: Mapping[str, Steps]
) -> dict[str, bytes]:
    """By file name, those of the bots in `marks`. One page is made sooner than all are recalled."""
    with remembering(stage, "feedback") if len(marks) > 1 else nullcontext(Memory()) as memory:
        pages = _Pages(stage, grades, marks, anonymous=False).render(memory)
        return {name: page.make() for name, page in pages}


class _Pages:
    def __init__(
        self, stage: Results, grades: list[Grade], marks: Mapping[str, Steps], anonymous: bool
    ) -> None:
        stage.config.rules.require_code()  # even if no replay is made
        anonymous = anonymous or (stage.folder / KEY_FILE).exists()
        self._stage, self._config = stage, stage.config
        self._grades, self._marks = grades, marks
        names = [grade.name for grade in self._grades]
        self._pseudonyms = pseudonyms_for(names, stage.folder) if anonymous else {}
        self._lineups, self._practising = lineups_by_bot(stage), lineups_by_bot(stage.practice)
        # A baseline that was given by its path may be a rival's bot.
        rivals = {text for bot in stage.versions() for text in (name_key(bot.name), bot.version)}
        self._labels = {
            one.version: printable(one.name)
            if one.shipped or not (anonymous or rivals & {name_key(one.name), one.version})
            else f"baseline {number}"
            for number, one in enumerate(stage.baselines, start=1)
        }
        private = cache_folder(), stage.folder.resolve().parent, Path.home(), Path(sys.prefix)
        known = [str(path) for path in private if len(path.parts) > 2]
        self._tidy = partial(without_paths, folder=stage.folder.resolve(), known=known)

    def render(self, memory: Memory) -> Iterator[tuple[str, Hashed]]:
        rules, limits = self._config.rules, self._config.limits
        template = standalone("grade.html", rules)
        shared = {
            "stage": self._stage.stage.name,
            "limits": limits.describe(),
            "flags": as_flags(rules, limits, "auto"),
            "limit_flags": as_flags(DEFAULT_RULES, limits, "auto"),
            "baselines": list(self._labels.values()),
            "ranked": sum(grade.rank is not None for grade in self._grades),
            "commitment": self._config.commitment,
        }
        marked = [grade for grade in self._grades if grade.name in self._marks]
        for grade, key in with_keys(self._stage, marked):
            play = memory.get(key_of(key, self._labels), partial(self._play, grade))
            values = self._values(grade, play)
            yield f"{file_stem(grade.name)}.html", _page(template, shared | values, memory)

    def _play(self, grade: Grade) -> _Play:
        stage, lineups, spent = self._stage, self._lineups[grade.name], UsageTotals()
        if grade.score is None:
            return _Play(Practice(0, [], Counter(), [], []), spent, [], [])
        for lineup in lineups:
            for batch in stage.batches_of(lineup):
                spent.add(batch.spending()[0])
        shown = one_practice(stage, grade, lineups, self._practising[grade.name])
        transcripts = [
            zlib.compress(b"".join(game_transcript(stage, game, incident.fault.seat)), 1)
            for game, incident in shown.examples
        ]
        lost = self._lost_games(shown.lineups, min(shown.deals, FIRST_DEALS))
        return _Play(shown, spent, transcripts, lost)

    def _values(self, grade: Grade, play: _Play) -> dict[str, object]:
        """The template gets nothing of another bot's, nor the store."""
        limits, shown, spent = self._config.limits, play.practice, play.spent
        log = short_log(self._stage.build_log(grade.name))
        return {
            "bot": grade,
            "steps": self._marks[grade.name],
            "pseudonym": self._pseudonyms.get(grade.name),
            "reason": self._tidy(printable(grade.reason or "", multiline=True)),
            "log": self._tidy(printable(log, multiline=True)),
            "usage": usage_table(spent, limits),
            "close_calls": close_calls(spent, limits),
            "kinds": shown.kinds,
            "faults": list(map(self._fault, shown.examples, play.transcripts)),
            "unseen": shown.unseen,
            "practised": shown.deals,
            "games": [game[:-1] for game in play.lost],
            "replays": {game.id: game.script for game in play.lost},
        }

    def _fault(self, example: tuple[str, Incident], transcript: bytes) -> tuple[object, ...]:
        """Its game, kind, explanation and transcript."""
        game, incident = example
        limits, why = self._config.limits, incident.diagnostics
        words = f"{explain(why, limits, self._tidy)}\n{spent_at_fault(why, limits)}"
        return game, incident.fault.kind, words, transcript

    def _lost_games(self, lineups: list[Lineup], deals: int) -> list[_LostGame]:
        """Played to the end, where there are such. The earliest come first."""
        batches = (batch for lineup in lineups for batch in self._stage.batches_of(lineup))
        games = (game for batch in batches if batch.first_deal < deals for game in batch.games())
        lost = [game for game in games if game.deal < deals and _own_place(game) > 1]
        lost.sort(key=lambda game: (bool(game.faults), game.record.stalled, game.deal))
        return [self._packed(game) for game in lost[:GAMES_SHOWN]]

    def _packed(self, game: StoredGame) -> _LostGame:
        name, opponent = printable(game.lineup.bots[0]), self._labels[game.lineup.versions[1]]
        if name_key(opponent) == name_key(name):
            opponent += " (baseline)"
        sides = [(None, opponent if bot else name) for bot in game.record.seating]
        script = replay_script(
            f"replays/{game.id}.js", self._config.rules, game.record, game.id, sides
        )
        return _LostGame(game.id, opponent, _own_place(game), script)


def _page(template: Template, values: Mapping[str, object], memory: Memory) -> Hashed:
    """The same values give the same page, so its hash is known from then on."""
    made = cache(lambda: Hashed.of(template.render(values)))
    key = sha256(msgspec.msgpack.encode(values)).digest()
    return Hashed(memory.get(key, lambda: made().digest), lambda: made().make())


def _own_place(game: StoredGame) -> int:
    return game.places[game.record.seating.index(0)]
