"""Keeps the attempt that counts in each imported bot's folder, as the late policy changes."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from arena.classroom.bots_folder import BotsFolder, plain_name
from arena.classroom.counting import Counting, what_counts
from arena.classroom.lateness import LatePolicy, read_late_policy
from arena.errors import ArenaError
from arena.files import locked
from arena.settings import Settings, load_settings
from arena.submissions import swap
from arena.submissions.owners import read_owner
from arena.submissions.register import (
    REGISTER,
    SERVER,
    ImportedBot,
    KeptAttempt,
    Register,
    Sender,
    Student,
    read_register,
    write_register,
)

Change = Literal["new", "updated", "unchanged", "kept"]


class Outcome(NamedTuple):
    bot: ImportedBot
    counting: Counting | None  # None if no attempt of its students is this bot's any more
    change: Change
    differs: bool = False  # whether its files or its record were out of date
    replaced: Path | None = None  # the folder that holds the version before
    why_kept: str = ""


def late_policy(settings: Settings, register: Register) -> LatePolicy:
    """The last --due is the deadline, until the one in arena.toml is changed."""
    is_in_force = register.due and settings.due == register.due_in_file
    return read_late_policy(settings, register.due if is_in_force else settings.due)


def remember_due(register: Register, settings: Settings, flag: str | None) -> LatePolicy:
    """The policy of an import. Its `settings` may have the `flag` in place of the file's due."""
    written = load_settings({}, path=settings.file).due if settings.file else None
    if flag or settings.due != written:
        register.due, register.due_in_file = flag or settings.due, written
    elif written != register.due_in_file:
        register.due = register.due_in_file = None
    return read_late_policy(settings, register.due or written)


def out_of_date(folder: Path, policy: LatePolicy) -> dict[str, str]:
    """The bots that are not the attempt that counts, each with what is in the way, if anything.

    An edit of that attempt is as good as it.
    """
    if not (folder / REGISTER).is_file():
        return {}
    with locked(folder, required=False):
        bots = BotsFolder(folder)
        outcomes = _plan(bots, open_register(folder), policy)
    return {one.bot.name: one.why_kept for one in outcomes if one.change != "unchanged"}


def bring_up_to_date(folder: Path, policy: LatePolicy) -> list[Outcome]:
    """Returns the bots that changed, and those that could not because they were edited by hand."""
    if not (folder / REGISTER).is_file():
        return []
    with locked(folder, required=False):
        swap.settle(folder)
        register = open_register(folder)
        outcomes = settle(BotsFolder(folder), register, policy)
        if register.due_in_file and policy.due not in (None, register.due):
            register.due = register.due_in_file = None  # or changing it back would revive --due
            with suppress(OSError):
                write_register(folder, register)
    return [one for one in outcomes if one.differs or one.why_kept]


def open_register(folder: Path) -> Register:
    """With the senders, which the first release did not write down."""
    register = read_register(folder)
    if register.bots and not register.senders:
        bots = BotsFolder(folder)
        for bot in register.bots:
            if bot.source != SERVER and bot.students and (bot.digest or bots.entries(bot.name)):
                bot.digest = bot.digest or bots.digest_of(bot.name) or ""  # that import was killed
                register.senders.append(_sender_of(bot))
    return register


def _sender_of(bot: ImportedBot) -> Sender:
    times, late = list(filter(None, [bot.submitted])), bot.late and not bot.submitted
    attempt = KeptAttempt(bot.digest, times=times, late=late, stem=bot.stem, problem=bot.problem)
    keys = bot.keys or [bot.name]
    if bot.group:
        named = {key: Student(key, bot.group) for key in keys}
        start = "" if bot.source == "canvas" else "roster "
        members = {start + student.id: student for student in bot.students}
    else:
        named = members = {
            next((key for key in keys if key in map(str.lower, s.ids)), other): s
            for s, other in zip(bot.students, keys, strict=False)
        }
    id_source = read_owner(bot.owner).source or bot.source
    return Sender(bot.source, named, {**members}, id_source, bot.group, bool(bot.group), [attempt])


def settle(bots: BotsFolder, register: Register, policy: LatePolicy) -> list[Outcome]:
    """Makes the folder and the register's bots what the senders' attempts say.

    The register names what is coming before a folder changes. So whenever this is cut short,
    the next run tells its own work from the teacher's edits, and no bot lacks its owner.
    """
    outcomes = _plan(bots, register, policy)
    if not any(one.differs for one in outcomes):
        return outcomes
    known = {bot.name for bot in register.bots}
    for bot, counting, change, *_ in outcomes:
        if counting and change in ("new", "updated"):
            if bot.name not in known:
                register.bots.append(bot)
            bot.incoming = counting.attempt.digest
    write_register(bots.path, register)
    for index, (bot, counting, change, *_) in enumerate(outcomes):
        backup = None
        if counting is None and change == "updated":
            backup = bots.set_aside(bot.name) if bots.entries(bot.name) else None
            register.bots.remove(bot)
        elif counting and bot.incoming:
            tree = bots.kept(bot.incoming)
            if tree is None:
                raise ArenaError(
                    f"{bots.kept_in(bot.incoming)}, which holds the attempt of {bot.name} that "
                    "counts, is missing or was changed. Import the download that has it again."
                )
            backup = bots.install(bot.name, tree)
            bot.digest, bot.incoming = bot.incoming, None
        outcomes[index] = outcomes[index]._replace(replaced=backup)
    write_register(bots.path, register)
    return outcomes


def _plan(bots: BotsFolder, register: Register, policy: LatePolicy) -> list[Outcome]:
    """Brings the records up to date in memory, and says what their folders need."""
    counted = list(what_counts(register.senders, policy))
    earlier = _earlier(counted, register)
    labels = [_label(counting) for counting in counted]
    new = [label for index, label in enumerate(labels) if index not in earlier]
    names = bots.new_names(new, labels, register)
    outcomes = []
    for index, counting in enumerate(counted):
        bot = earlier.get(index) or ImportedBot(
            next(names), counting.sender.source, [], [], None, "", None, False
        )
        outcomes.append(_refresh(bot, counting, bots, policy))
    return [*outcomes, *_retired(bots, register, {one.bot.name for one in outcomes})]


def _refresh(bot: ImportedBot, counting: Counting, bots: BotsFolder, policy: LatePolicy) -> Outcome:
    before, attempt, entries = replace(bot), counting.attempt, bots.entries(bot.name)
    change: Change = "unchanged"
    if not entries:
        # The first release kept no copy from which to restore a bot that was removed.
        is_gone = bot.digest == attempt.digest and not bots.kept_in(bot.digest).is_dir()
        change = "unchanged" if is_gone else "new"
    elif bot.incoming or bot.digest != attempt.digest:
        found = bots.digest_of(bot.name)
        if found and found in (bot.incoming, attempt.digest):
            bot.digest = found
        if bot.digest != attempt.digest:
            change = "updated" if found == bot.digest else "kept"
    bot.incoming, why = None, ""
    if change == "kept":
        why = (
            f"{entries[0]} is not what the last import put there, so the attempt that counts "
            f"waits in {bots.kept_in(attempt.digest)}. Move it, and import or grade again."
        )
        submitted = datetime.fromisoformat(bot.submitted) if bot.submitted else None
        edited = KeptAttempt(bot.digest, late=bot.late and not submitted)
        owner = counting._replace(attempt=edited, submitted=submitted).owner(policy)
    else:
        bot.submitted = counting.submitted.isoformat() if counting.submitted else None
        bot.stem, bot.problem, owner = attempt.stem, attempt.problem, counting.owner(policy)
    bot.students, bot.late, bot.owner = owner.students, owner.late, str(owner)
    differs = change in ("new", "updated") or bot != before
    is_shared = counting.sender.is_group or len(owner.students) > len(counting.sender.named)
    bot.keys, bot.group = counting.keys, counting.sender.group if is_shared else None
    return Outcome(bot, counting, change, differs, why_kept=why)


def _retired(bots: BotsFolder, register: Register, current: set[str]) -> Iterator[Outcome]:
    for bot in register.bots:
        if bot.source == SERVER or bot.name in current:
            continue
        entries = bots.entries(bot.name)
        if not entries or (bots.digest_of(bot.name) or "edited") in (bot.digest, bot.incoming):
            yield Outcome(bot, None, "updated", differs=True)
        else:
            why = f"{entries[0]} no longer counts for anybody, but it was edited. Move it."
            yield Outcome(bot, None, "kept", why_kept=why)


def _earlier(counted: list[Counting], register: Register) -> dict[int, ImportedBot]:
    """By the index in `counted`. If partners have split up, the bot stays with its namesake."""
    known: dict[tuple[str, str], list[ImportedBot]] = {}
    for bot in register.bots:
        for key in bot.keys or [bot.name]:
            known.setdefault((bot.source, key), []).append(bot)
    claims = {
        (bot.keys != one.keys, not bot.name.startswith(plain_name(_label(one))), index, bot.name)
        for index, one in enumerate(counted)
        for key in one.keys
        for bot in known.get((one.sender.source, key), ())
    }
    free = {bot.name: bot for bot in register.bots}
    found: dict[int, ImportedBot] = {}
    for *_, index, name in sorted(claims):
        if index not in found and name in free:
            found[index] = free.pop(name)
    return found


def _label(counting: Counting) -> Student:
    """After whom a new bot is named."""
    sender = counting.sender
    named = [one for key, one in sender.named.items() if key in counting.students]
    first = (named or list(sender.named.values()))[0]
    if sender.source == "moodle" and sender.is_group:  # its name may have a member's too
        return replace(first, name=sender.group or first.name)
    return first
