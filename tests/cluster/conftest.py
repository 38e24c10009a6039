import pytest

from benchmarks.loopback import loopback


@pytest.fixture
def dask(tmp_path):
    """Starts real schedulers and workers, and ends them afterwards."""
    pytest.importorskip("distributed")
    with loopback(tmp_path / "dask") as cluster:
        yield cluster
