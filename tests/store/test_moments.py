"""Reading a league as it stood at a moment in the past."""

from arena.standings import compute_standings
from arena.standings.podium import latest_final
from arena.store import claim_results
from arena.store.live import open_live
from tests.publish.site.stores import add_final, make_results


def test_going_back_hides_all_that_came_later_but_the_rulings(tmp_path):
    make_results(tmp_path, ["ada", "bob", "eve"])
    with open_live(tmp_path) as results:
        moment, before = results.moment, compute_standings(results)
    make_results(tmp_path, ["ada", "bob", "eve", "new"], deals=4, changed=["bob"], history=True)
    add_final(tmp_path)
    with open_live(tmp_path) as results:
        guessed = results.moment_of(moment.last_batch, ["ada", "bob", "eve"])
        assert (guessed.run, guessed.bots) == (moment.run, moment.bots)
        results.go_back_to(moment)
        assert compute_standings(results).bots == before.bots
        assert (len(results.runs), latest_final(results)) == (1, None)
    with claim_results(tmp_path) as store:
        store.add_ruling(None, "eve", "disqualified", "copied")
    with open_live(tmp_path) as results:
        results.go_back_to(moment)
        assert {bot.name for bot, _ in compute_standings(results).rated} == {"ada", "bob"}
