"""Gibbs sampling beside tomotopy's Labeled LDA: words a second on one core, after both have settled."""

import resource
import time
from functools import partial

from drivestyle_tools.training.gibbs import Sampler, fit_topics
from tests.host_tools.training.corpora import planted, tomotopy_model

SWEEPS = 10
TRIP_WORDS = 6000  # ten minutes


def cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def compare(topics, labels_a_trip, trips, vocabulary):
    corpus, labels, _ = planted(topics, labels_a_trip, trips, TRIP_WORDS, vocabulary)
    sampler, model = Sampler(corpus, labels, topics, seed=0), tomotopy_model(corpus, labels, topics, seed=0)
    contenders = (lambda: [sampler.sweep() for _ in range(SWEEPS)], partial(model.train, SWEEPS, workers=1))
    rounds = [[cpu_seconds(work) for work in contenders] for _ in range(5)]
    ours, theirs = (trips * TRIP_WORDS * SWEEPS / min(times[2:]) / 1e6 for times in zip(*rounds, strict=True))
    shape = f"{topics} labels, {'/'.join(map(str, labels_a_trip))} a trip, {trips} trips, {vocabulary} words"
    print(f"{shape:52} {ours:7.1f} M/s   tomotopy {theirs:5.1f} M/s   {ours / theirs:5.1f}x")


def main():
    corpus, labels, _ = planted(3, [2], 600, TRIP_WORDS, 2000)
    fit_topics(corpus[:2], labels[:2], 3, sweeps=1)
    seconds = cpu_seconds(lambda: fit_topics(corpus, labels, 3))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"100 hours of words, two labels a trip, all sweeps: {seconds:.1f} s, peak {peak_mb:.0f} MB")
    for case in (
        (3, [2], 6, 500),
        (3, [2], 60, 2000),
        (3, [1, 2, 3], 60, 2000),
        (8, [3], 60, 20000),
        (8, [8], 60, 2000),
    ):
        compare(*case)


if __name__ == "__main__":
    main()
