"""k-means over the prior samples: each one's known style, and how many styles they suggest."""

import warnings

import numpy as np
from numpy.random import Generator
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances, silhouette_score

from drivestyle.style_layout import MAX_STYLES

from ..model.style import Floats
from ..model.style_json import FEWEST_STYLES
from .style_samples import Members

FITTED_POINTS = 20_000
JUDGED_POINTS = 1500
TAIL = 0.01  # of each signal is pulled in, or a few outliers would get a style to themselves
TRIES = 8
SMALLEST_SHARE = 0.025


def _without_outliers(points: Floats) -> Floats:
    return np.clip(points, *np.quantile(points, [TAIL, 1 - TAIL], axis=0))


def _some(points: Floats, most: int, random: Generator) -> Floats:
    return random.choice(points, min(most, len(points)), replace=False)


def _k_means(points: Floats, styles: int, random: Generator, tries: int = 1) -> KMeans:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # too few distinct points
        return KMeans(styles, n_init=tries, random_state=random.integers(1 << 31)).fit(points)


def cluster(points: Floats, styles: int, random: Generator) -> Members:
    """The tightest of some tries among those with no tiny cluster. Dull points may give fewer than `styles`."""
    points = _without_outliers(points)
    fitted = _some(points, FITTED_POINTS, random)

    def fault(fit: KMeans) -> tuple[float, float]:
        smallest = np.bincount(fit.labels_, minlength=styles).min() / len(fitted)
        return max(SMALLEST_SHARE - smallest, 0), fit.inertia_

    best = min((_k_means(fitted, styles, random) for _ in range(TRIES)), key=fault)
    return np.unique(best.predict(points), return_inverse=True)[1]


def suggest_styles(points: Floats, random: Generator) -> int:
    """The number of clusters with the widest mean silhouette."""
    judged = _some(_without_outliers(points), JUDGED_POINTS, random)
    distances = pairwise_distances(judged)

    def silhouette(styles: int) -> float:
        labels = _k_means(judged, styles, random, tries=3).labels_
        return float(silhouette_score(distances, labels, metric="precomputed")) if labels.any() else -1

    return max(range(FEWEST_STYLES, MAX_STYLES + 1), key=silhouette)
