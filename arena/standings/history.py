"""The standings that each run left, which the store keeps when bots change or go."""

from typing import Any

import msgspec

from arena.standings.grades import as_placings, compute_grades
from arena.standings.leaderboard import Standings, compute_standings
from arena.store import GRADE, Results, ResultsWriter, Run
from arena.store.model import Placing, RunStandings


def keep_standings(store: ResultsWriter, run: Run, standings: Standings) -> None:
    store.add_standings(run, standings.games, _placings(store, standings), finished=True)


def keep_unfinished_standings(store: ResultsWriter) -> None:
    """Before a new run: a killed one, or one of format 1, has yet to leave its standings."""
    for run in [] if store.blank else store.runs[-1:]:
        if store.standings_after(run) is None:
            _, games, bots = _current(store)
            store.add_standings(run, games, bots, finished=False)


def history(results: Results) -> dict[str, Any]:
    """Every run of a stage, oldest first, as `arena history --format json` prints it."""
    versions = {(bot.name, bot.version): bot for bot in results.versions()}

    def described(bot: Placing) -> dict[str, Any]:
        entrant = versions[bot.name, bot.version]
        details = {"entry": entrant.entry, "owner": entrant.owner, "added": entrant.added}
        score = {"mu": None, "score": bot.mu} if results.stage.kind == GRADE else {}
        return msgspec.structs.asdict(bot) | details | score

    runs, records = results.runs, []
    for run in runs:
        finished, games, bots = results.standings_after(run) or (
            _current(results) if run is runs[-1] else RunStandings(None, run.planned_games, [])
        )
        records.append(
            {
                "run": run.id,
                "stage": run.stage,
                "started": run.started,
                "finished": finished,
                "deals": run.deals,
                "games": games,
                "planned_games": run.planned_games,
                "bots": list(map(described, bots)),
            }
        )
    return {"runs": records}


def _current(results: Results) -> RunStandings:
    if results.stage.kind == GRADE:
        grades = compute_grades(results)
        return RunStandings(None, sum(grade.games for grade in grades), as_placings(grades))
    standings = compute_standings(results)
    return RunStandings(None, standings.games, _placings(results, standings))


def _placings(results: Results, standings: Standings) -> list[Placing]:
    versions = {bot.name: bot.version for bot in results.entrants}
    return [bot.placing(versions[bot.name]) for bot in standings.bots]
