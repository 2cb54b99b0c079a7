"""Replays logs on the workers of a Dask cluster.

A worker writes nothing: all that a log gives comes back as its result. So a log that Dask runs again,
because its worker died, still counts once.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed, parallel_config
from joblib._dask import DaskDistributedBackend

from ..errors import UserError
from .jobs import Replayed, Settings, attempt, replay_file
from .row_files import RowFormat
from .rows import Rows

CONNECTING_S = 10

RowBodies = list[tuple[tuple[str, ...], bytes]]  # pieces of a rows file, each with the names of its columns


def replay_on_cluster(
    address: str, logs: Sequence[Path], names: Sequence[str], settings: Settings, row_format: RowFormat | None
) -> Iterator[tuple[Replayed | UserError, RowBodies]]:
    """The result of each log in turn. Workers must find the logs under the same paths."""
    # joblib would place a large argument on one worker, and it would be lost with that worker.
    work = partial(_replay, settings, row_format)
    with _connected(address):
        jobs = (delayed(work)(log.absolute(), name) for log, name in zip(logs, names, strict=True))
        results = Parallel(n_jobs=-1, batch_size=1, return_as="generator")(jobs)
        for result, log in zip(results, logs, strict=True):
            if isinstance(result, BaseException):
                yield UserError(f"{log} was not replayed on the cluster: {result}"), []
            else:
                yield result


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    """Gives Dask's error as a job's result. joblib alone waits for ever for a job that kills every worker."""

    def effective_n_jobs(self, n_jobs: int) -> int:
        """At least 2, since joblib would do the work of a lone worker here."""
        return max(2, int(super().effective_n_jobs(n_jobs)))

    def submit(self, job: Any, callback: Any = None) -> Any:
        future = super().submit(job, callback)
        future.add_done_callback(lambda done: done.exception() and callback([done.exception()]))
        return future


def _replay(
    settings: Settings, row_format: RowFormat | None, log: Path, name: str
) -> tuple[Replayed | UserError, RowBodies]:
    bodies: RowBodies = []

    def on_rows(rows: Rows) -> None:
        assert row_format
        bodies.append((tuple(rows), row_format.body(rows)))

    work = partial(replay_file, log, settings, name=name, on_rows=on_rows if row_format else None)
    return attempt(work, log), bodies


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """Within the block, joblib sends its work to the scheduler at this address."""
    if not find_spec("distributed"):
        raise UserError('--scheduler needs Dask. Install it, from a checkout, with: pip install ".[cluster]"')
    from distributed import Client

    try:
        client = Client(address, timeout=CONNECTING_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler answers at {address}: {error}. Start one with `dask scheduler`."
        ) from error
    with client:
        _check_workers(client.run(version, "drivestyle", on_error="return"), address)
        try:
            with parallel_config(_Backend(client=client)):
                yield
        except CancelledError as error:
            raise UserError(f"The scheduler at {address} was lost. Nothing was written.") from error


def _check_workers(releases: dict[str, object], address: str) -> None:
    if not releases:
        raise UserError(
            f"The scheduler at {address} has no workers. Start some with `dask worker {address}`."
        )
    ours = version("drivestyle")
    for worker, release in releases.items():
        if release != ours:
            has = f"drivestyle {release}" if isinstance(release, str) else "no drivestyle"
            raise UserError(f"The worker {worker} has {has}. Install drivestyle {ours} there.")
