"""How long a pool's workers last, and which batches it sends them together."""

from math import inf

from arena.builds import build, load_languages
from arena.limits import Limits
from arena.referee.table import Conditions
from arena.sandbox import open_sandbox
from arena.scheduling.batches import Batch
from arena.scheduling.pool import LocalPool, _Groups
from arena.store.seeds import form_lineup
from arena.submissions import read_submission
from tests.palace.games import palace
from tests.support import BOTS, SEED, needs


@needs("cc")
def test_workers_are_kept_between_calls_and_replaced_if_they_die():
    sandbox, warnings = open_sandbox("auto"), []
    program = build(read_submission(BOTS / "lowest.c"), load_languages(), sandbox).program
    batch = Batch(*form_lineup(SEED, {"a": "1", "b": "1"}), 0, range(2))
    conditions = Conditions(palace(), Limits(), sandbox)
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


def batch_of(seconds):
    return Batch(*form_lineup(SEED, {"a": "1", "b": "1"}), 0, range(1), seconds)


def group_sizes(batches):
    """With a second for a group."""
    groups = _Groups(batches, 1)
    taken = list(iter(groups.take, []))
    assert [batch for group in taken for batch in group] == batches
    return list(map(len, taken))


def test_quick_batches_go_out_together():
    assert group_sizes([batch_of(1 / 8)] * 20) == [8, 8, 4]
    assert group_sizes([batch_of(3 / 8)] * 5) == [2, 2, 1]


def test_a_batch_that_is_long_or_may_be_goes_out_alone():
    quick = [batch_of(1 / 8)] * 2
    for other in batch_of(12), batch_of(inf):
        assert group_sizes([*quick, other, other, *quick]) == [2, 1, 1, 2]
