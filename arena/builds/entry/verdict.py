"""From the files that were tried to the one that plays, or whose failure is reported."""

import json
import re

import msgspec

from arena.builds.causes import is_a_lack
from arena.builds.entry.candidates import SET_ASIDE, Candidates, Rank
from arena.builds.entry.tryout import Tryout
from arena.submissions import Start
from arena.submissions.whole_class import USE_IMPORT
from arena.text import listed

_HELPERS = ("shell", "executable")  # the languages of run_game.sh and gradlew


class Verdict(msgspec.Struct):
    start: Start
    answered: bool
    warnings: list[str] = []
    refusal: str | None = None


class Contender:
    def __init__(self, tryout: Tryout, rank: Rank, place: tuple[int, ...]) -> None:
        """`place` is among the programs of one build."""
        self.tryout, self.rank, self.place = tryout, rank, place
        self.order = rank, place
        built, failure = tryout.build, tryout.failure
        self.file = built.start.entry or ""
        self.name, self.language = built.entry or self.file, built.language
        self.crashed = built.program is None or bool(failure and failure.exit_status)
        self.did_nothing = tryout.did_nothing


def decide(tried: list[Contender], files: Candidates) -> tuple[Contender, list[str], str | None]:
    """The one to report, the warnings, and the reason if no choice can be made."""
    answering = [one for one in tried if one.tryout.answered]
    ranked = sorted(tried, key=lambda one: one.order, reverse=True)
    if not answering:
        meant = max(ranked, key=lambda one: _likeness_of_failure(one, files))
        is_plain = meant.crashed  # then a library beside it is no news
        others = [o.name for o in ranked if o is not meant and not (is_plain and o.did_nothing)]
        also = f"{listed(others)} did not answer hello either."
        return meant, [f"{meant.name} was taken for the bot. {also}"] if others else [], None

    best = next(one for one in ranked if one.tryout.answered)
    ahead = [one for one in ranked if one.order >= best.order]
    failed = [one for one in ahead if not one.tryout.answered]
    if broken := next((one for one in failed if _is_the_bot(one, best, files)), None):
        warning = (
            f"{best.name} could start the bot too, and answers hello, but {broken.name} looks "
            f"like the one that is meant to play. {how_to_choose(best.name)}"
        )
        return broken, [warning], None
    if len(tied := [one.name for one in ahead if one.tryout.answered]) > 1:
        return best, [], _refusal(tied)
    warnings = [
        f"{best.name} plays, because {one.name} does not start. {one.tryout.why_not()}"
        for one in failed
        if _is_news(one, best, files)
    ][:3]
    if others := [one.name for one in answering if one is not best]:
        verb = "answers" if len(others) == 1 else "answer"
        warnings.append(
            f"{best.name} plays, but {listed(others)} also {verb} hello. {how_to_choose(others[0])}"
        )
    return best, warnings, None


def may_stand_in(path: str, source: Contender, files: Candidates) -> bool:
    """Whether `path` is its author's own build of a source that this machine cannot build."""
    built = source.tryout.build
    lacks = built.status == "toolchain_missing" or is_a_lack(built.reason or "")
    return lacks and files.is_built_from(path, source.file)


def how_to_choose(path: str) -> str:
    line = f"run = [{json.dumps(f'./{path}', ensure_ascii=False)}]"
    beside = re.sub(r"/.*", "/", path)
    return f"To choose {path}, put the line {line} in a bot.toml beside {beside}."


def _refusal(tied: list[str]) -> str:
    refusal = f"Any of {listed(tied)} could start the bot: each answers hello."
    is_a_class = len(tied) > 2 or len({name.rpartition("/")[0] for name in tied}) > 1
    advice = f" If this is several people's work, {USE_IMPORT}." if is_a_class else ""
    return f"{refusal} {how_to_choose(tied[0])}{advice}"


def _likeness_of_failure(one: Contender, files: Candidates) -> tuple[bool, ...]:
    """Of files that all failed, which has the failure that the author needs to hear of."""
    is_bot = one.file and (files.is_named_as_the_bot(one.file) or files.looks_like_a_bot(one.file))
    return (
        one.rank.tier != SET_ASIDE,
        bool(is_bot) and not one.did_nothing,
        one.language == "notebook" or one.tryout.build.status == "toolchain_missing",
        one.language not in _HELPERS,
    )


def _is_the_bot(failed: Contender, other: Contender, files: Candidates) -> bool:
    """Whether `failed` is a bot with a mistake, which `other` must not play in place of."""
    why = failed.tryout.failure
    if failed.order == other.order or failed.language == "notebook":
        return False
    if may_stand_in(other.file, failed, files):
        return False
    if failed.rank == other.rank:  # two programs of one build, with no source to go by
        return bool(why and ((why.exit_status or 0) < 0 or why.waiting_for_input))
    is_above, is_used = failed.rank.is_above(other.rank), failed.file in files.uses(other.file)
    is_a_library = is_used and not failed.crashed if is_above else is_used or failed.did_nothing
    if is_a_library:
        return False
    is_named = files.is_named_as_the_bot(failed.file) and not failed.did_nothing
    if other.file in files.uses(failed.file):  # as a script does that trains or tests it
        return is_named and (is_above or files.speaks_itself(failed.file))
    if files.speaks_itself(failed.file) or (is_named and is_above and failed.crashed):
        return True
    # All that is left to go by is that it uses a kit, as a helper script may do too.
    is_at_home = "/" in other.file and files.is_named_as_the_bot(other.file.partition("/")[0])
    is_likely = is_named or not (failed.did_nothing or is_at_home)
    return is_likely and files.looks_like_a_bot(failed.file)


def _is_news(failed: Contender, best: Contender, files: Candidates) -> bool:
    """A library or a helper script that does not answer is not."""
    if failed.rank == best.rank and failed.place:
        return failed.crashed
    if failed.file in files.uses(best.file):
        return False
    is_unexpected = failed.crashed and failed.language not in _HELPERS
    is_above = failed.rank.is_above(best.rank)
    return (is_above and is_unexpected) or files.looks_like_a_bot(failed.file)
