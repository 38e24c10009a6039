"""arena's messages name flags and commands. On the site they name its pages and fields instead."""

import re
from pathlib import Path

from arena.store.repeats import REMEDY
from arena.submissions.whole_class import USE_IMPORT

_AGAIN = "start the round again under Rounds"
# tests/web/test_wording.py checks that each is still written somewhere.
ON_THE_SITE = {
    "run `arena grade` again": _AGAIN,
    "Run `arena grade` again": "Start the round again under Rounds",
    "Name one with --column": "Name one in the field Column",
    "Name another with --column": "Name another in the field Column",
    "name another column with --column": "name another in the field Column",
    "Give the maximum with --points N": "Give the maximum in the field Points",
    "--points is ": "The number of points is ",
    "Leave out --points, or change the assignment's points": (
        "Make them agree, under Settings or in the course system"
    ),
    "Keep one, and `arena exclude` the rest": "Under People, give each student their own id",
    "or import again with a --roster that has both kinds of id": (
        "or give a roster with those ids under People"
    ),
    "Give --stage another": "Give the round another name",
    "The name after --stage": "The round's name",
    "Leave --against out to go on with it, or begin another --stage": (
        "Tick no baseline to go on with it, or give the round another name"
    ),
    ", or give --against the path of that very version": "",
    "give --regrade NAME, or --same-assignment for all": (
        "start it again, and tick “Take late and changed bots into an earlier round”"
    ),
    "in a new --stage": "in a round of another name",
    "in another --stage": "in a round of another name",
    " unless you run `arena exclude`": "",
    " (see `arena doctor`) and run again": f" and {_AGAIN}",
    f"{REMEDY}, and a new --results folder": "An event with a longer opening would vary them",
    "leave the bot out with `arena exclude`": "disqualify it on its team's page",
    "Add bots and run `arena tournament`, or undo an exclusion": (
        "Wait for more uploads, or reinstate a team"
    ),
    "Put them back as they were, or run `arena tournament` first": (
        "Start the final again once the ladder has rated them"
    ),
    "Run `arena tournament` first to give": "Start the final again later, to give",
    "Give a longer --finish-in, ": "Give a longer time limit. ",
    "Fix that, and try it with `arena check`": "Fix that, and try again",
    f"not one bot. {USE_IMPORT}": "not one bot",
    USE_IMPORT: "each of them uploads their own",
    " `arena check` explains more.": "",
    " `arena doctor` lists what Python bots can import.": "",
}
_FOR_A_TERMINAL = re.compile(r"(?<!\S)--[a-z]|`arena |\barena grade\b")


def reworded(text: str) -> str:
    """It drops nothing else, so it suits a text that quotes a bot or a person."""
    for old, new in ON_THE_SITE.items():
        text = text.replace(old, new)
    return text


def for_the_site(message: str, folder: Path | None = None) -> str:
    """Any other sentence that needs a terminal is left out, and so is the way to the `folder`."""
    message = reworded(message.replace(f"{folder}/", "") if folder else message)
    return without_commands(message) or message


def without_commands(text: str) -> str:
    """The sentences that need no terminal, which may be none."""
    sentences = re.split(r"(?<=\.\s)", text)
    return "".join(one for one in sentences if not _FOR_A_TERMINAL.search(one)).strip()
