"""How long a pool's workers last, and which batches it sends them together."""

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


def batch_of(bots, deals=1):
    return Batch(*form_lineup(SEED, dict.fromkeys(bots, "1")), 0, range(deals))


def group_sizes(batches):
    """With a second for a group. A deal takes `a` and `b` an eighth of that, and `s` a minute."""
    groups = _Groups(batches, 1)
    groups.note_played([batch_of("as")], 60)
    groups.note_played([batch_of("ab", 8)], 1)
    taken = list(iter(groups.take, []))
    assert [batch for group in taken for batch in group] == batches
    return list(map(len, taken))


def test_quick_batches_go_out_together():
    assert group_sizes([batch_of("ab")] * 20) == [8, 8, 4]
    assert group_sizes([batch_of("ab", 3)] * 5) == [2, 2, 1]


def test_a_batch_that_is_long_or_may_be_goes_out_alone():
    quick = [batch_of("ab")] * 2
    for other in (batch_of("ab", 100), batch_of("as"), batch_of(["a", "new"])):
        assert group_sizes([*quick, other, other, *quick]) == [2, 1, 1, 2]
