"""A pool's workers last from one call of `play` to the next, and no longer than the pool."""

from arena.builds import build, load_languages
from arena.limits import Limits
from arena.palace.rules import make_rules
from arena.referee.table import Conditions
from arena.sandbox import open_sandbox
from arena.store.seeds import form_lineup
from arena.submissions import read_submission
from arena.tournament.batches import Batch
from arena.tournament.pool import LocalPool
from tests.support import BOTS, SEED, needs


@needs("cc")
def test_workers_are_kept_between_calls_and_replaced_if_they_die():
    sandbox, warnings = open_sandbox("auto"), []
    program = build(read_submission(BOTS / "lowest.c"), load_languages(), sandbox).program
    batch = Batch(*form_lineup(SEED, {"a": "1", "b": "1"}), 0, range(2))
    conditions = Conditions(make_rules(), Limits(), sandbox)
    with LocalPool({"a": program, "b": program}, conditions, 1, warnings.append) as pool:

        def play():
            (played,) = pool.play([batch])
            return played.records(), pool._workers[0]

        games, first = play()
        assert play() == (games, first)
        first._process.kill()
        first._process.wait()
        again, second = play()
        assert (again, second.alive, warnings) == (games, True, [])
    assert not second.alive
