"""The quick ways through a store agree with reading its batches one by one."""

import pytest

from arena.store import Stage, Tally, open_results, reader
from tests.publish.site.stores import make_results


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """More batches count than fit a page, among those of a replaced bot and another stage."""
    folder, names = tmp_path_factory.mktemp("results"), ["flaky", *"abcdefghijklmnop"]
    make_results(folder, names, deals=1)
    make_results(folder, names[:4], deals=1, stage=Stage("final", "final", {}))
    return make_results(folder, [*names, "late"], deals=2, changed=["c"])


@pytest.mark.parametrize("lineups_a_query", [1, 7, 900])
@pytest.mark.not_quick
def test_tallies_are_those_of_the_batches_that_count(folder, monkeypatch, lineups_a_query):
    monkeypatch.setattr(reader, "_LINEUPS_A_QUERY", lineups_a_query)
    with open_results(folder) as results:
        expected = [
            Tally(*b.lineup[:2], *b[1:4], b.places, b.stalled, b.faulted, b.spending())
            for b in results.batches()
        ]
        assert list(results.tallies()) == expected
    assert len(expected) == 2 * (153 + 120)


def test_so_are_the_counted_deals(folder):
    with open_results(folder) as results:
        assert {bots: sorted(spans) for bots, spans in results.counting_deals()} == {
            lineup.bots: sorted((b.first_deal, b.deals) for b in results.batches_of(lineup))
            for lineup in results.lineups()
        }
