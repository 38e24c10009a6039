"""The reports that a server keeps for each version of a bot."""

from arena.feedback.version_reports import VersionReports
from arena.store.live import open_live
from tests.publish.site.stores import make_results
from tests.support import add_python_bot, tournament


def changes(reports, folder):
    with open_live(folder) as results:
        return {(name, version): report for name, version, report in reports.changes(results)}


def of(name, found):
    return [report for (bot, _), report in found.items() if bot == name]


def test_each_version_keeps_its_faults_grouped_by_cause(tmp_path):
    script = """
        games += message["type"] == "start"
        if games == 2:
            print("my hand is", message, file=sys.stderr)
            raise (KeyError if message["seed"] % 2 else ValueError)(message["seed"])
    """
    add_python_bot(tmp_path, "moody", script, "games = 0")
    add_python_bot(tmp_path, "steady")
    tournament(tmp_path, deals=12)
    reports = VersionReports()
    (first,) = of("moody", changes(reports, tmp_path / "results"))
    errors = [cause.explanation.partition("Error: ")[0].split()[-1] for cause in first.causes]
    assert (first.games, sorted(errors)) == (24, ["Key", "Value"])
    assert first.faults >= 8
    assert changes(reports, tmp_path / "results") == {}

    add_python_bot(tmp_path, "moody")
    tournament(tmp_path, deals=12)
    (second,) = of("moody", changes(reports, tmp_path / "results"))
    assert (second.games, second.causes) == (24, [])
    afresh = of("moody", changes(VersionReports(), tmp_path / "results"))
    assert sorted(afresh, key=lambda report: report.faults) == [second, first]


def test_an_example_waits_until_its_deal_has_been_played_from_every_seat(tmp_path):
    reports, names = VersionReports(), ["flaky", "ada"]
    make_results(tmp_path, names, deals=20, stored=lambda rotation: 0 if rotation else 20)
    ((cause,),) = (report.causes for report in of("flaky", changes(reports, tmp_path)))
    assert (cause.kind, cause.game, cause.explanation) == ("timeout", None, "")
    make_results(tmp_path, names, deals=20)
    ((cause,),) = (report.causes for report in of("flaky", changes(reports, tmp_path)))
    assert cause.game
    assert "STDERR" in cause.explanation
