"""The styles found while driving, beside clusters found afterwards by k-means and fuzzy c-means."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.stats import kruskal
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

Points = NDArray[np.float64]
Members = NDArray[np.int64]

ONLINE = "styles"
FUZZY_ROUNDS = 300
FUZZY_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Comparison:
    methods: tuple[str, ...]
    centres_p: float | None  # Kruskal-Wallis; None where all values are the same
    sizes_p: float | None
    agreement: float | None  # adjusted Rand index, for a pair


def k_means(points: Points, clusters: int, seed: int) -> Members:
    members: Members = KMeans(clusters, random_state=seed).fit_predict(points)
    return members


def fuzzy_c_means(points: Points, clusters: int, seed: int) -> Members:
    """Bezdek's method with exponent 2, which neither scipy nor scikit-learn has."""
    centres, _ = kmeans_plusplus(points, clusters, random_state=seed)
    for _ in range(FUZZY_ROUNDS):
        nearness = 1 / np.maximum(cdist(centres, points, "sqeuclidean"), 1e-12)
        weights = (nearness / nearness.sum(axis=0)) ** 2
        centres, earlier = weights @ points / weights.sum(axis=1, keepdims=True), centres
        if np.abs(centres - earlier).max() < FUZZY_TOLERANCE:
            break
    members: Members = nearness.argmax(axis=0)
    return members


OFFLINE: dict[str, Callable[[Points, int, int], Members]] = {
    "k-means": k_means,
    "fuzzy c-means": fuzzy_c_means,
}


def _same_distribution_p(samples: list[Points]) -> float | None:
    return float(kruskal(*samples).pvalue) if np.ptp(np.concatenate(samples)) else None


def compare_clusters(
    samples: Points, styles: Members, clusters: int, seed: int
) -> tuple[list[Comparison], dict[str, float]]:
    """Every pair of methods and then all three; and the CPU seconds that each offline method took."""
    points = (samples - samples.mean(axis=0)) / np.maximum(samples.std(axis=0), 1e-9)
    members, seconds = {ONLINE: styles}, {}
    for name, method in OFFLINE.items():
        with threadpool_limits(1):  # one core each, and no idle threads on the bill
            started = time.thread_time()
            members[name] = method(points, clusters, seed)
            seconds[name] = time.thread_time() - started
    centres = {
        name: np.concatenate([points[own == cluster].mean(axis=0) for cluster in np.unique(own)])
        for name, own in members.items()
    }
    sizes = {name: np.unique(own, return_counts=True)[1].astype(float) for name, own in members.items()}
    comparisons = [
        Comparison(
            names,
            _same_distribution_p([centres[name] for name in names]),
            _same_distribution_p([sizes[name] for name in names]),
            float(adjusted_rand_score(*(members[name] for name in names))) if len(names) == 2 else None,
        )
        for names in (*combinations(members, 2), tuple(members))
    ]
    return comparisons, seconds
