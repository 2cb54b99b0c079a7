"""`replay --scheduler`, on a cluster of two worker processes on loopback."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from drivestyle_tools.locations import DATA
from drivestyle_tools.replay import cluster
from tests.host_tools.history.drives import MONDAY_S, drive, run, stored, write_log
from tests.host_tools.live.running import eventually

distributed = pytest.importorskip("distributed", reason='pip install ".[cluster]"')


@pytest.fixture(scope="module")
def client():
    """Dask gives a job up once two workers have died on it, and restarts each that dies."""
    settings = {"dashboard_address": "127.0.0.1:0", "allowed_failures": 1}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=settings,
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_worker_killed_midway_leaves_the_same_trips_each_once(client, tmp_path, capsys):
    logs = [write_log(tmp_path / f"{n}.csv", drive(seed=n, start_s=MONDAY_S + n)) for n in range(12)]
    (tmp_path / "bad.csv").write_text("nothing\n")

    def replay(name, *more):
        files = {
            option: tmp_path / f"{name}.{end}" for option, end in (("--out", "csv"), ("--summary", "json"))
        }
        words = [word for pair in files.items() for word in pair]
        assert run("replay", *logs, tmp_path / "bad.csv", *words, "--history", tmp_path / name, *more) == 1
        return [path.read_bytes() for path in files.values()], stored(
            tmp_path / name, "fingerprint", "fuel_l"
        )

    def hold_up(dask_worker):
        """Makes this worker stop in the middle of its second log."""
        from drivestyle_tools.replay import cluster

        replay_file, begun = cluster.replay_file, []

        def slowed(*args, **options):
            begun.append(args[0])
            if len(begun) == 2:
                (tmp_path / "pid").write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGSTOP)
            return replay_file(*args, **options)

        cluster.replay_file = slowed

    expected = replay("here")
    with ThreadPoolExecutor(1) as pool:
        client.run(hold_up, workers=[min(client.nthreads())])
        pid = tmp_path / "pid"
        killed = pool.submit(
            lambda: os.kill(int(eventually(lambda: pid.exists() and pid.read_text())), signal.SIGKILL)
        )
        assert replay("there", "--scheduler", client.scheduler.address) == expected
        killed.result()
    assert len(expected[1]) == 12 and capsys.readouterr().err.count("bad.csv") >= 2


def test_a_profile_and_a_model_travel_to_the_workers(client, tmp_path):
    words = ("replay", DATA / "demo.log.gz", "--vehicle", "demo", "--model", DATA / "car.model", "--summary")
    assert (
        run(*words, tmp_path / "here")
        == run(*words, tmp_path / "there", "--scheduler", client.scheduler.address)
        == 0
    )
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()


def test_a_log_that_kills_every_worker_is_named_and_stops_no_other(client, tmp_path, capsys):
    def die_on_it():
        from drivestyle_tools.replay import cluster

        replay_file = cluster.replay_file
        cluster.replay_file = lambda log, *args, **options: (
            os._exit(1) if log.name == "huge.csv" else replay_file(log, *args, **options)
        )

    client.wait_for_workers(2)
    client.register_worker_callbacks(die_on_it)  # also for the workers that take the dead ones' places
    logs = [write_log(tmp_path / "huge.csv"), write_log(tmp_path / "a.csv", drive(seed=1))]
    assert run("replay", *logs, "--scheduler", client.scheduler.address, "--history", tmp_path / "h") == 1
    assert "huge.csv was not replayed on the cluster" in capsys.readouterr().err
    assert stored(tmp_path / "h", "source") == ["a.csv"]


def test_a_scheduler_that_is_not_there_is_one_clear_message(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECTING_S", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert run("replay", write_log(tmp_path / "a.csv"), "--scheduler", address) == 1
    assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err
