"""What a site must not give away."""

import html
import json
import re
import shlex
import shutil

import pytest

from arena.errors import ArenaError, UsageError
from arena.palace import make_rules
from arena.publish.site.bots import KEY_FILE, pseudonyms_for
from arena.publish.site.earlier import NAMES_FILE
from arena.store import open_results
from arena.store.seeds import commitment
from arena.submissions.owners import Owner
from arena.submissions.register import Student
from tests.publish.site.stores import all_text, files_of, make_results, publish, replay_ids
from tests.support import SEED, add_python_bot, arena, arena_process, exported, tournament

FLAGS = ["--rules", "pressure", "--rule", "powers.7=lower", "--move-time", "20", "--sandbox", "off"]


@pytest.fixture(scope="module")
def event(tmp_path_factory):
    """A real tournament, with a canary in every private place."""
    folder = tmp_path_factory.mktemp("CANARY_PATH")
    add_python_bot(folder, "steady", setup="# CANARY_SOURCE")
    spoil = "print('CANARY_STDERR', file=sys.stderr); print('CANARY_STDOUT', flush=True)"
    add_python_bot(folder, "noisy", f"if message.get('id') == 9: {spoil}")
    add_python_bot(folder, "unborn", setup="import CANARY_IMPORT")
    add_python_bot(folder, "garbled", setup="CANARY_BUILD (")
    tournament(folder, *FLAGS, deals=2)
    return folder


def test_nothing_private_is_published(event):
    with open_results(event / "results") as results:
        private = [
            *(e.reason for e in results.entrants),
            *(b.incidents() for b in results.batches()),
        ]
        private.append(results.build_log("garbled"))
    assert {"STDERR", "STDOUT", "IMPORT", "BUILD"} <= set(
        re.findall("CANARY_([A-Z]+)", str(private))
    )

    done = arena("publish", event / "site", "--results", event / "results")

    assert "4 bots, 4 games, 4 replays" in done.stdout
    text = all_text(event / "site")
    assert "CANARY" not in text
    assert SEED not in text
    for public in (commitment(SEED), "startup_failed", "build_failed", "not JSON (protocol)"):
        assert public in text


def about_commands(site):
    about = (site / "about.html").read_text()
    markup = re.search('<code id="command">(.*?)</code>', about, re.DOTALL)[1]
    lines = html.unescape(re.sub("</?span>", "", markup)).splitlines()
    return [shlex.split(line)[1:] for line in lines]


def test_the_revealed_seed_and_command_reproduce_the_event(event, tmp_path):
    done = arena("publish", tmp_path / "site", "--reveal-seed", cwd=event)
    assert "whoever reads the seed" in done.stderr
    (command,) = about_commands(tmp_path / "site")

    shutil.copytree(event / "bots", tmp_path / "bots")
    arena(*command, cwd=tmp_path)
    games = exported(event)
    assert exported(tmp_path) == games
    about = (tmp_path / "site/about.html").read_text()
    assert all(version in about for version in games[0]["versions"])
    steady = next((tmp_path / "bots").glob("steady*"))
    check = re.search('id="hash-command">arena (.*) YOUR_BOT<', about)[1]
    printed = arena(check, steady, cwd=tmp_path).stdout
    assert f"steady</bdi></a></dt><dd><code>{re.search('Hash: (.+)', printed)[1]}<" in about


def test_abouts_commands_hold_for_a_ladder_that_grew(tmp_path):
    ladder, again = tmp_path / "ladder", tmp_path / "again"
    ladder.mkdir()
    for name in ("ada", "bob"):
        add_python_bot(ladder, name)
    for deals in (1, 4):
        tournament(ladder, "--sandbox", "off", deals=deals)
    shutil.copytree(ladder / "bots", again / "bots")
    commands = about_commands(publish(ladder / "results", ladder / "site", reveal_seed=True))
    assert [command[2:4] for command in commands] == [["--deals", "1"], ["--deals", "4"]]
    for command in commands:
        arena_process(*command, cwd=again)  # with another order of hashes
    assert exported(again) == exported(ladder)

    add_python_bot(ladder, "late")
    tournament(ladder, "--sandbox", "off", deals=2)
    (command,) = about_commands(publish(ladder / "results", ladder / "site", reveal_seed=True))
    assert "played 16 games again, with the same moves" in arena(*command, cwd=ladder).stdout


@pytest.mark.parametrize(("stored", "expected"), [(None, "tournament"), ([2, 1, 2], "verify")])
def test_about_offers_a_new_tournament_only_if_it_would_be_the_same(tmp_path, stored, expected):
    rules, stored = make_rules(seats=3), stored and stored.__getitem__
    results = make_results(tmp_path / "results", "abcd", rules, stored=stored)
    (command,) = about_commands(publish(results, tmp_path / "site", replays=0))
    assert command[0] == expected


def test_a_deal_is_shown_only_once_every_rotation_is_played(tmp_path):
    results = make_results(
        tmp_path / "results", ["ada", "flaky"], deals=9, stored=lambda rotation: (9, 2)[rotation]
    )
    site = publish(results, tmp_path / "site")
    assert sorted(name.split("-", 1)[1] for name in replay_ids(site)) == [
        "0-0",
        "0-1",
        "1-0",
        "1-1",
    ]
    for page in site.rglob("*.html"):
        assert "Partial results.</strong> 11 of 18 games" in page.read_text()


NAMES = ["alpha_bot", "beta_bot", "gamma_bot"]


@pytest.mark.not_quick
def test_an_anonymous_site_holds_nothing_that_names_a_bot(tmp_path):
    results = tmp_path / "results"
    make_results(results, NAMES, author=lambda name: "Some Author", absent=["delta_bot"])
    site = publish(results, tmp_path / "site")
    with open_results(results) as stored:
        telling = [*NAMES, "delta_bot", "Some Author", "perl"]
        telling += [entrant.version[:8] for entrant in stored.entrants]
    assert all(text in all_text(site) for text in telling)

    done = arena("publish", "site", "--anonymous", cwd=tmp_path)

    assert KEY_FILE in done.stderr
    published = all_text(site)
    assert [text for text in telling if re.search(rf"\b{text}", published)] == []
    key = json.loads((results / KEY_FILE).read_text())
    real, shown = (
        [(bot["name"], bot["wins"]) for bot in json.loads(text)["bots"]]
        for text in (
            arena("leaderboard", "--format", "json", cwd=tmp_path).stdout,
            (site / "leaderboard.json").read_text(),
        )
    )
    assert dict(shown) == {key[name]: wins for name, wins in real}


@pytest.mark.not_quick
def test_real_names_are_refused_after_pseudonyms_until_they_are_meant(tmp_path):
    results = make_results(tmp_path / "results", NAMES, deals=1)
    public, staff = tmp_path / "public", tmp_path / "staff"
    before = files_of(publish(results, public, anonymous=True))
    assert "--real-names" in arena("publish", "public", cwd=tmp_path, status=2).stderr
    with pytest.raises(UsageError, match="shown under pseudonyms"):
        publish(results, staff)
    with pytest.raises(UsageError, match="opposites"):
        publish(results, staff, anonymous=True, real_names=True)
    assert not staff.exists()

    arena("publish", "staff", "--real-names", cwd=tmp_path)
    for _ in range(2):  # once is enough, but only for that folder
        assert NAMES[0] in all_text(publish(results, staff))
    with pytest.raises(UsageError, match="shown under pseudonyms"):
        publish(results, tmp_path / "third")
    publish(results, staff, anonymous=True)
    (results / KEY_FILE).unlink()
    for site in (public, staff):
        with pytest.raises(UsageError, match="holds an anonymous site"):
            publish(results, site)
    assert files_of(public) == before


@pytest.mark.not_quick
@pytest.mark.parametrize(
    ("owner", "is_student"),
    [
        (Owner([Student("7", "Student A")], "moodle"), True),
        (Owner([Student("7", "Student A")], "canvas", late=True), True),
        (Owner([Student("b", "b"), Student("7", "Student A", ("a",))], "server"), True),
        (Owner([Student("a", "a"), Student("b", "b")], "server"), False),  # who joined by code
        ("somebody", False),
    ],
)
def test_students_go_by_pseudonyms_until_real_names_are_chosen(tmp_path, owner, is_student):
    results = make_results(tmp_path / "results", ["student-a", "student-b"], owner=str(owner))

    def is_named(site="site", **options):
        return "student-" in all_text(publish(results, tmp_path / site, **options))

    assert [is_named(), is_named()] == [not is_student] * 2
    assert is_named(real_names=True)
    assert is_named()
    assert is_named("another") != is_student


def test_an_anonymous_site_of_the_first_release_is_recognised(tmp_path):
    results = make_results(tmp_path / "results", NAMES, deals=1)
    site = publish(results, tmp_path / "site", anonymous=True)
    (results / KEY_FILE).unlink()
    (site / NAMES_FILE).unlink()
    (site / "about.html").write_text("<p>The bots go by pseudonyms. Their hashes are withheld")
    with pytest.raises(UsageError, match="holds an anonymous site"):
        publish(results, site)


def test_pseudonyms_last_as_the_ladder_changes(tmp_path):
    results = make_results(tmp_path / "results", NAMES)
    first = files_of(publish(results, tmp_path / "one", anonymous=True))
    assert files_of(publish(results, tmp_path / "two", anonymous=True)) == first

    before = pseudonyms_for(NAMES, results)
    later = pseudonyms_for(["aardvark", "Beta_Bot"], results)
    assert later["Beta_Bot"] == before["beta_bot"]
    assert later["aardvark"] not in before.values()
    assert pseudonyms_for(NAMES, results) == before


def test_pseudonyms_follow_from_nothing_public_and_never_run_out(tmp_path):
    names = [f"bot{number}" for number in range(1500)]
    first = pseudonyms_for(names, tmp_path)
    (tmp_path / KEY_FILE).unlink()
    assert pseudonyms_for(names, tmp_path) != first
    assert len(set(first.values())) == len(names)


def test_tied_and_absent_bots_are_not_in_the_order_of_their_real_names(tmp_path):
    results = make_results(tmp_path / "results", "abc", stored=lambda _: 0, absent="de")
    key = {"a": "Z", "b": "X", "c": "Y", "d": "W", "e": "V"}
    (results / KEY_FILE).write_text(json.dumps(key), encoding="utf-8-sig")
    site = publish(results, tmp_path / "site", anonymous=True)
    bots = json.loads((site / "leaderboard.json").read_text())["bots"]
    assert "".join(bot["name"] for bot in bots) == "XYZVW"


@pytest.mark.parametrize("key", ["{", "[]", '{"a": 1}', '{"a": " "}', '{"a": "X", "b": "X"}'])
def test_a_damaged_key_is_refused_and_kept(tmp_path, key):
    (tmp_path / KEY_FILE).write_text(key)
    with pytest.raises(ArenaError, match=f"Cannot use .*{KEY_FILE}"):
        pseudonyms_for(["new"], tmp_path)
    assert (tmp_path / KEY_FILE).read_text() == key


def test_a_teams_members_are_named_only_with_real_names_and_never_by_their_ids(tmp_path):
    team = Owner([Student("s4711", "Ann Ash"), Student("s4712", "Bo Birch")], "canvas")
    results = make_results(tmp_path / "results", ["group-1", "group-2"], owner=str(team))
    assert "Birch" not in all_text(publish(results, tmp_path / "hidden"))
    site = publish(results, tmp_path / "named", real_names=True)
    assert "<bdi>Ann Ash, Bo Birch</bdi>" in (site / "index.html").read_text("utf-8")
    assert "s4711" not in all_text(site)
