"""The style step beside river's and scikit-learn's k-means, and training on 100 hours. Made-up drives."""

import time

import numpy as np
from river.cluster import KMeans as RiverKMeans
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.model.style_run import run_style
from drivestyle_tools.training.style import train_style
from tests.bench.measure import report
from tests.edge.style_drives import GEAR, GEARS, drive

ROUNDS = 9


def least_cpu_s(*works):
    """Taken in turns, so that a busy moment costs each of them alike."""

    def cpu_s(work):
        started = time.process_time()
        work()
        return time.process_time() - started

    return np.min([[cpu_s(work) for work in works] for _ in range(ROUNDS)], axis=0)


def standardised(trip):
    return (trip[:, :GEAR] - trip[:, :GEAR].mean(axis=0)) / trip[:, :GEAR].std(axis=0)


def step_beside_river(model):
    trip = drive(36_000, 1)
    rows = [dict(zip(("fuel", "speed", "pedal"), row, strict=True)) for row in standardised(trip).tolist()]

    def river():
        clusters = RiverKMeans(n_clusters=7, seed=0)
        for row in rows:
            clusters.learn_predict_one(row)

    ours, fixed, peer = (1e6 / len(trip)) * least_cpu_s(
        lambda: run_style(model, [trip], gears=GEARS),
        lambda: run_style(model, [trip], gears=GEARS, fixed=True),
        river,
    )
    figures = f"{ours:6.2f} µs  river {peer:.2f} µs   {peer / ours:.1f}x   (fixed point {fixed:.2f} µs)"
    report("style step, in a batch", figures, "10x", peer >= 10 * ours)


def trip_beside_sklearn(model):
    trips = [drive(1500, seed) for seed in range(10)]
    points = list(map(standardised, trips))
    ours, peer = (1e3 / len(trips)) * least_cpu_s(
        lambda: [run_style(model, [trip], gears=GEARS) for trip in trips],
        lambda: [KMeans(7, n_init=1, random_state=0).fit_predict(own) for own in points],
    )
    report(
        "styles of a 1,500 s trip",
        f"{ours:6.2f} ms  scikit-learn {peer:.2f} ms   {peer / ours:.1f}x",
        "2x",
        peer >= 2 * ours,
    )


def training():
    trips = [drive(3600, seed) for seed in range(100)]
    started = time.process_time()
    train_style(trips)
    seconds = time.process_time() - started
    report("training styles on 100 h", f"{seconds:6.2f} s", "under 60 s", seconds < 60)


def main():
    with threadpool_limits(1):
        model = bundled_model("car").style
        step_beside_river(model)
        trip_beside_sklearn(model)
        training()


if __name__ == "__main__":
    main()
