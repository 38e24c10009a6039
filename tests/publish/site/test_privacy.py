"""What a site must not give away."""

import html
import json
import re
import shlex
import shutil

import pytest

from arena.errors import ArenaError
from arena.publish.site.bots import KEY_FILE, pseudonyms_for
from arena.store import open_results
from arena.store.seeds import commitment
from tests.publish.site.stores import all_text, files_of, make_results, publish, replay_ids
from tests.support import SEED, add_python_bot, arena, exported, tournament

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


def test_the_revealed_seed_and_command_reproduce_the_event(event, tmp_path):
    done = arena("publish", tmp_path / "site", "--reveal-seed", cwd=event)
    assert "whoever reads the seed" in done.stderr
    about = (tmp_path / "site/about.html").read_text()
    markup = re.search('<code id="command">(.*?)</code>', about)[1]
    _, *arguments = shlex.split(html.unescape(re.sub("</?span>", "", markup)))

    shutil.copytree(event / "bots", tmp_path / "bots")
    arena(*arguments, cwd=tmp_path)
    games = exported(event)
    assert exported(tmp_path) == games
    assert all(version in about for version in games[0]["versions"])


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
