"""Plays batches on the workers of a Dask scheduler. Dask is imported only when it is used.

On the organiser's machine, `dispatch` picks a `remote_worker` for each batch and talks to it
through `link`. On that worker, `relay` passes each of the `tasks` to a referee process.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec

from arena.builds import Languages
from arena.errors import UsageError
from arena.referee.table import Conditions
from arena.scheduling.batches import Runner
from arena.submissions import Submission


def check(address: str) -> None:
    """Raises within seconds if the scheduler is out of reach or the cluster's versions differ."""
    _require_dask()
    from arena.cluster.link import open_link

    with open_link(address) as link:
        link.start(link.require_a_matching_worker()).result()


@contextmanager
def connect(
    address: str,
    bots: Mapping[str, Submission],
    languages: Languages,
    conditions: Conditions,
    warn: Callable[[str], None],
) -> Iterator[Runner]:
    """Raises on entry if the cluster has workers and none of them can play.

    `bots` go by the keys of `Batch.keys_in`, and more may be added while it plays.
    """
    _require_dask()
    from arena.cluster.dispatch import Cluster
    from arena.cluster.link import open_link
    from arena.cluster.remote_worker import Job

    with open_link(address) as link:
        yield Cluster(link, Job(bots, languages, conditions), warn)


def _require_dask() -> None:
    if not (find_spec("dask") and find_spec("distributed")):
        raise UsageError(
            "--cluster needs Dask, which is not installed. Install arena with its cluster extra: "
            "in arena's own folder, pip install '.[cluster]'."
        )
