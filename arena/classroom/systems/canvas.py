"""Canvas: `{name}[_LATE]_{user id}_{attachment id}_{file}`, all in one folder.

A quiz has `{name}{user id}_question_{question id}_{attachment id}_{file}`.
"""

import re
from collections import Counter
from collections.abc import Container
from statistics import median
from typing import NamedTuple

from arena.classroom.systems.attempt import TEXT_ENTRY, Attempt, Reading
from arena.classroom.words import names_agree
from arena.submissions.filetypes import suffix_of
from arena.submissions.register import Student
from arena.submissions.tree import Tree

_ANY = re.DOTALL | re.IGNORECASE  # the markers have changed their case over the years
_ANONYMOUS = re.compile(r"(LATE_)?anon_([^\W_]+)_(\d+)_(.+)", _ANY)
_IDS = re.compile(r"(?=([-_]LATE)?_(\d+)_(\d+)_(.+))", _ANY)
_QUIZ = re.compile(r"((?:(?!_\d+_\d).)*?)(\d+)_question_(\d+)_(\d+)_(.+)", _ANY)


class _FileName(NamedTuple):
    name: str
    late: bool
    user: str
    attachment: str
    file: str


def read(reading: Reading) -> None:
    choices = {item: _readings(item.name, reading) for item in reading.items}
    for item in [item for item in choices if not choices[item]]:
        reading.skip(item, TEXT_ENTRY)
        del choices[item]

    # team_2_1001_5001_bot.py may be user 1001's bot.py, or user 2's 5001_bot.py. What speaks for
    # a reading is a known user, more files of that user, and ids as long as the other ids are.
    every = [name for names in choices.values() for name in names]
    files = Counter(user for user, _ in {(name[:3], name.attachment) for name in every})
    sure = [names[0] for names in choices.values() if len(names) == 1]
    usual = sure and (median(len(n.user) for n in sure), median(len(n.attachment) for n in sure))

    def likelihood(name: _FileName) -> tuple[object, ...]:
        user, attachment = len(name.user), len(name.attachment)
        fit = -abs(user - usual[0]) - abs(attachment - usual[1]) if usual else min(user, attachment)
        known = name.user in reading.known.own_ids, name.user in reading.known.names
        return name.late, known, files[name[:3]], fit

    chosen = {item: max(names, key=likelihood) for item, names in choices.items()}
    for item, name in sorted(chosen.items(), key=lambda pair: pair[1].attachment.zfill(30)):
        student = Student(name.user, name.name)
        attempt = reading.add(item, name.file, Attempt([name.user], [student]))
        attempt.late, attempt.rank = name.late, int(name.attachment[:18])
    if any(not name.user.isdecimal() for name in chosen.values()):
        reading.warnings.append(
            "this download is anonymous, and Canvas's gradebook does not have its ids. "
            "To fill in a gradebook, download and import again once the names are shown."
        )


def _readings(name: str, reading: Reading) -> list[_FileName]:
    if quiz := _QUIZ.fullmatch(name):
        reading.assignment.add(f"question {quiz[3]}")
        who, user = quiz[1], quiz[2]
        for cut in range(1, len(user)):  # a name may end in digits too
            if names_agree(who + user[:cut], reading.known.names.get(user[cut:], "")):
                who, user = who + user[:cut], user[cut:]
                break
        return [_FileName(who, False, user, quiz[4], quiz[5])]
    if anonymous := _ANONYMOUS.fullmatch(name):
        return [_FileName("anon", bool(anonymous[1]), anonymous[2], anonymous[3], anonymous[4])]
    return [
        _FileName(name[: ids.start()], bool(ids[1]), ids[2], ids[3], ids[4])
        for ids in _IDS.finditer(name)
    ]


# A name that the student has used before gains -1, -2 and so on, and in the end a UUID.
_NUMBERED = re.compile(
    r"(?P<stem>.+)-(?:[1-9]\d{0,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"(?P<suffix>(?:\.[^.]+)*)",
    re.DOTALL,
)
_MEANINGFUL = re.compile(
    r"(?:main|__main__|__init__|index|program|protocol|json)\.\w+"
    r"|.+\.(?:java|csproj|tar\.\w+)|(?:gnu)?makefile"
    r"|(?:bot|cargo)\.toml|cargo\.lock|go\.(?:mod|sum)|(?:package|tsconfig)\.json"
    r"|cmakelists\.txt|pom\.xml|requirements\.txt",
    re.IGNORECASE,
)
_IMPORT = re.compile(r"import|require|include|run_module|\b(?:from|mod|use)\b")
_MOST_TEXT = 1 << 20
_MOST_NUMBERED = 200


def undo_numbering(tree: Tree, suffixes: Container[str]) -> Tree:
    """Takes Canvas's -1 or -2 off the names that show a sign of it. `suffixes` are source files'.

    A student may really have called a file bot-2.py, so a name stays without such a sign, or if
    another file uses it as it is, or if two files would end up with one name.
    """
    numbered = {path: match for path in tree if (match := _NUMBERED.fullmatch(path))}
    if not numbered or len(numbered) > _MOST_NUMBERED:
        return tree
    plain = {path: match["stem"] + match["suffix"] for path, match in numbered.items()}
    taken = Counter(plain.get(path, path).lower() for path in tree)
    texts = [data for data in sorted(tree.values(), key=len) if b"\0" not in data[:1024]]
    text = b"\n".join(texts)[:_MOST_TEXT].decode(errors="replace")
    imports = "\n".join(line for line in text.splitlines() if _IMPORT.search(line))

    def is_used(name: str) -> bool:
        module = name.partition(".")[0]
        return _has_word(text, name) or (suffix_of(name) in suffixes and _has_word(imports, module))

    free = [path for path in plain if taken[plain[path].lower()] == 1 and not is_used(path)]
    renamed = {path for path in free if _MEANINGFUL.fullmatch(plain[path]) or is_used(plain[path])}
    if renamed:  # the student did hand in again, so the other sources were numbered too
        renamed |= {path for path in free if suffix_of(path) in suffixes}
    return {plain[path] if path in renamed else path: data for path, data in tree.items()}


def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<![\w-])(?<!\w\.){re.escape(word)}(?![\w-])", text))
