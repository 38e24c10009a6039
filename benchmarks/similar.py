"""How long `arena similar` takes for a large class: `python -m benchmarks.similar [HAND_INS]`.

Each hand-in is a starter with 300 lines of made-up code added, in Python, Java or C++. Two are
renamed copies of the tactician. All of them are entered in a grading stage with the games of one
of three shipped bots, so that each plays like a hundred others, which is the slowest case.
"""

import random
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.builds import load_languages
from arena.store import GRADE, Entrant, claim_results, open_results
from arena.store.seeds import graded_lineup
from arena.submissions import find_submissions
from arena.templates import create_bot
from benchmarks.measuring import ARENA, BOTS, cost, field

HAND_INS = 300
LINES = 300
DEALS = 100  # as many as are compared


def made_up_code(language: str, dice: random.Random, lines: int = LINES) -> str:
    def value(depth: int) -> str:
        name = dice.choice(["rank", "count", "best_score", "pile_size", "hand", "unseen_cards"])
        if not depth:
            return dice.choice([name, str(dice.randrange(15)), f"turn.{name}"])
        a, b, sign = value(depth - 1), value(dice.randrange(depth)), dice.choice("+-*/%<>")
        return dice.choice(
            [f"{a} {sign} {b}", f"({a} {sign} {b})", f"max({a}, {b})", f"{name}[{a}]"]
        )

    text = []
    for number in range(lines // 5):
        test, first, last = value(2), value(3), value(2)
        if language == "python":
            body = (
                f"    # Weigh the move.\n    if {test}:\n        rank = {first}\n    return {last}"
            )
            text.append(f"def helper{number}(turn, rank):\n{body}")
        else:
            body = (
                f"    // Weigh the move.\n    if ({test}) rank = {first};\n    return {last};\n}}"
            )
            text.append(f"static int helper{number}(Turn turn, int rank) {{\n{body}")
    return "\n" + "\n\n".join(text) + "\n"


def make_class(folder: Path, hand_ins: int) -> None:
    dice = random.Random("class")
    for number in range(hand_ins - 2):
        language = ("python", "java", "cpp")[number % 3]
        with create_bot(folder / f"student{number:03}", language).open("a") as main:
            main.write(made_up_code(language, dice))
    tactician = (BOTS / "tactician.py").read_text()
    for name in ("copy1", "copy2"):
        (folder / f"{name}.py").write_text(
            re.sub(r"\b(worth|copies|self)\b", rf"\1_{name}", tactician)
        )


def grade_by_copying(bots: Path, results: Path, scratch: Path) -> None:
    """Grading 300 bots is not what is measured, so each gets the games of one of three models."""
    models = field(
        scratch / "models", [BOTS / n for n in ("tactician.py", "lowest.c", "random.py")]
    )
    cost(ARENA, "grade", models, "--results", scratch / "graded", "--deals", DEALS)
    with open_results(scratch / "graded", GRADE) as graded:
        config, stage = graded.config, graded.stage
        games = [list(graded.batches_of(lineup)) for lineup in graded.lineups()]
    hand_ins = find_submissions(bots, load_languages({}, None).suffixes)
    with claim_results(results, stage) as store:
        with store.transaction():
            store.create(config)
            store.set_entrants(
                {Entrant(b.name, b.version, None, "ok", None, None): "" for b in hand_ins}
            )
            store.add_run(DEALS, len(hand_ins), len(hand_ins) * DEALS * 2)
        store.begin_playing()
        for number, bot in enumerate(hand_ins):
            for batch in games[number % len(games)]:
                _, names, versions = batch.lineup
                lineup, _ = graded_lineup(
                    store.seed, (bot.name, names[1]), (bot.version, versions[1])
                )
                store.add_batch(batch._replace(lineup=lineup))


def main(hand_ins: int) -> None:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        bots, results = scratch / "bots", scratch / "results"
        make_class(bots, hand_ins)
        megabytes = sum(path.stat().st_size for path in bots.rglob("*") if path.is_file()) / 1e6
        print(f"{hand_ins} hand-ins, {megabytes:.1f} MB of source.")
        command = ARENA, "similar", bots, "--results", results
        for title in ("Source only", "Source and play"):
            if title != "Source only":
                grade_by_copying(bots, results, scratch)
            taken = cost(*command, env={"ARENA_CACHE": str(scratch / title)})
            print(f"{title}, with an empty cache: {taken.seconds:.1f} s, {taken.mib:.0f} MiB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else HAND_INS)
