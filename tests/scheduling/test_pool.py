"""How long a pool's workers last, and which batches it sends them together."""

from itertools import count
from unittest.mock import Mock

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


def batch_of(names, deals=1):
    return Batch(*form_lineup(SEED, dict.fromkeys(names, "1")), 0, range(deals))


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


class Echo:
    """A worker that answers each group with the group itself."""

    alive, progress = True, None

    def __init__(self, *_):
        self.connection, self.sizes = Mock(), []

    def send(self, _, group, *__):
        self._group = group
        self.sizes.append(len(group))

    def receive(self):
        return self._group


def test_any_callers_batches_are_grouped_but_only_while_no_worker_is_free(monkeypatch):
    monkeypatch.setattr("arena.scheduling.pool.WorkerProcess", Echo)
    monkeypatch.setattr("arena.scheduling.pool.wait", lambda connections, _: connections)
    monkeypatch.setattr("arena.scheduling.pool.monotonic", count(step=1e-6).__next__)

    def largest_group(batches, workers):
        pool = LocalPool(dict.fromkeys("ab"), None, workers)
        assert len(list(pool.play(batches))) == 20
        return max(size for worker in pool._workers.values() for size in worker.sizes)

    assert largest_group([batch_of("ab")] * 20, workers=2) == 18
    # The pool takes None for "no batch just now". A ladder's queue leaves workers spare so.
    in_pairs = [batch_of("ab"), batch_of("ab"), None] * 10
    assert largest_group(in_pairs, workers=20) == 1
