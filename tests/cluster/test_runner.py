"""The runner itself, called as the tournament calls it."""

import itertools
import subprocess
from contextlib import closing

import pytest

from arena import cluster
from arena.builds import load_languages
from arena.errors import ArenaError
from arena.limits import Limits
from arena.referee.table import Conditions
from arena.sandbox import open_sandbox
from arena.scheduling.batches import Batch
from arena.scheduling.prepare import prepare_all
from arena.store.seeds import form_lineup
from arena.submissions import find_submissions
from tests.cluster.support import WITHOUT_SANDBOX
from tests.palace.games import palace
from tests.support import SEED, add_python_bot, needs

pytest.importorskip("distributed")


class Field:
    def __init__(self, folder):
        add_python_bot(folder, "one")
        add_python_bot(folder, "two")
        self.languages = load_languages()
        self.conditions = Conditions(palace(), Limits(), open_sandbox("auto"))
        submissions = find_submissions(folder / "bots", self.languages.suffixes)
        self.contenders = prepare_all(submissions, self.languages, self.conditions, 1)
        self.warnings = []
        self.taken = 0

    def connect(self, address):
        warn = self.warnings.append
        bots = {bot.entrant.name: bot.submission for bot in self.contenders}
        return cluster.connect(address, bots, self.languages, self.conditions, warn)

    def batches(self):
        """Without end."""
        versions = {c.entrant.name: c.entrant.version for c in self.contenders}
        for deal in itertools.count():
            self.taken += 1
            yield Batch(*form_lineup(SEED, versions), 0, range(deal, deal + 1))

    def play(self, address, count):
        with self.connect(address) as runner:
            return list(runner.play(itertools.islice(self.batches(), count)))


@pytest.fixture
def field(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.cluster.dispatch.SETTLE_SECONDS", 0)
    return Field(tmp_path)


def test_work_in_flight_is_bounded_and_a_lost_cache_is_made_again(dask, field):
    dask.start_scheduler()
    worker = dask.start_worker()
    deals = []
    with field.connect(dask.address) as runner, closing(runner.play(field.batches())) as played:
        for batch in itertools.islice(played, 6):
            assert field.taken <= len(deals) + 2
            assert batch.incidents() == []
            deals.append(batch.first_deal)
            if len(deals) == 2:
                worker.cache.rename(worker.folder / "lost")
    assert len(set(deals)) == 6
    assert "its batch will be played again" in field.warnings[0]


def test_with_no_fit_worker_nothing_begins(dask, field, monkeypatch):
    dask.start_scheduler()
    monkeypatch.setattr("arena.cluster.dispatch.PATIENCE_SECONDS", 0)
    with pytest.raises(ArenaError, match=r"No worker has joined\. Start one for tcp"):
        field.play(dask.address, 1)

    dask.start_worker(env=WITHOUT_SANDBOX)
    with pytest.raises(ArenaError, match=r"No worker can play\.\n.*No sandbox works"):
        field.play(dask.address, 1)


def test_a_worker_or_a_batch_that_keeps_failing_is_given_up(dask, field, monkeypatch):
    dask.start_scheduler()
    worker = dask.start_worker()
    worker.cache.mkdir()
    (worker.cache / "builds").write_text("a file in the way")
    with pytest.raises(ArenaError, match=r"No worker can play\.\n.*failed 3 times.*builds"):
        field.play(dask.address, 2)
    assert len(field.warnings) == 3

    monkeypatch.setattr("arena.cluster.dispatch.ATTEMPTS", 2)
    with pytest.raises(ArenaError, match="One batch has now failed 2 times"):
        field.play(dask.address, 1)


@needs("openssl")
def test_tls(dask, field, tmp_path):
    from dask import config

    def certificate(name):
        cert, key = str(tmp_path / f"{name}.pem"), str(tmp_path / f"{name}.key")
        request = "openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=arena"
        subprocess.run([*request, "-out", cert, "-keyout", key], check=True, capture_output=True)
        return cert, key

    def holding(cert, key):
        settings = {"ca-file": ours[0], "client.cert": cert, "client.key": key}
        return config.set({f"distributed.comm.tls.{k}": value for k, value in settings.items()})

    ours, strangers = certificate("ours"), certificate("strangers")
    flags = "--tls-ca-file", ours[0], "--tls-cert", ours[0], "--tls-key", ours[1]
    dask.start_scheduler(*flags)
    dask.start_worker(*flags)
    assert dask.address.startswith("tls://")
    with holding(*ours):
        assert len(field.play(dask.address, 2)) == 2
    with holding(*strangers), pytest.raises(ArenaError, match="one authority"):
        cluster.check(dask.address)
    with holding(ours[0], "missing.key"), pytest.raises(ArenaError, match="TLS settings"):
        cluster.check(dask.address)
    with pytest.raises(ArenaError, match="needs a certificate"):
        cluster.check(dask.address)
    with pytest.raises(ArenaError, match=r"hung up.*tls://"):
        cluster.check(dask.address.replace("tls:", "tcp:"))
