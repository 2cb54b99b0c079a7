"""k-means over the prior samples: each one's known style, and how many styles they suggest."""

import warnings

import numpy as np
from numpy.random import Generator
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances, silhouette_score

from drivestyle.style.layout import MAX_STYLES

from ..model.style import Floats
from ..model.style_json import FEWEST_STYLES
from .style_samples import Mask, Members

FITTED_POINTS = 20_000
JUDGED_POINTS = 1500
TAIL = 0.01  # of each signal is pulled in, or a few outliers would get a style to themselves
TRIES = 8
SMALLEST_SHARE = 0.025
LEAST_EXPLAINED = 0.75  # of the variance; slow against fast alone often has the widest silhouette


def _without_outliers(points: Floats) -> Floats:
    return np.clip(points, *np.quantile(points, [TAIL, 1 - TAIL], axis=0))


def _some(points: Floats, most: int, random: Generator) -> Floats:
    return random.choice(points, min(most, len(points)), replace=False)


def _k_means(points: Floats, styles: int, random: Generator, tries: int = 1) -> KMeans:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # too few distinct points
        return KMeans(styles, n_init=tries, random_state=random.integers(1 << 31)).fit(points)


def _cluster(points: Floats, styles: int, random: Generator) -> Members:
    """The tightest of several tries, among those with no tiny cluster."""
    points = _without_outliers(points)
    fitted = _some(points, FITTED_POINTS, random)

    def fault(fit: KMeans) -> tuple[float, float]:
        smallest = np.bincount(fit.labels_, minlength=styles).min() / len(fitted)
        return max(SMALLEST_SHARE - smallest, 0), fit.inertia_

    best = min((_k_means(fitted, styles, random) for _ in range(TRIES)), key=fault)
    return np.unique(best.predict(points), return_inverse=True)[1]


def find_styles(points: Floats, standing: Mask, styles: int, random: Generator) -> Members:
    """Standing gets a style to itself, which k-means would merge with crawling. Dull points give fewer."""
    if standing.mean() < SMALLEST_SHARE / 2 or np.count_nonzero(~standing) < 2 * styles:
        return _cluster(points, styles, random)
    members = np.zeros(len(points), np.intp)
    members[~standing] = 1 + _cluster(points[~standing], styles - 1, random)
    return members


def suggest_styles(points: Floats, random: Generator) -> int:
    """The number of clusters with the widest mean silhouette, among those that explain most of the points."""
    judged = _some(_without_outliers(points), JUDGED_POINTS, random)
    distances = pairwise_distances(judged)
    tolerated_inertia = (1 - LEAST_EXPLAINED) * len(judged) * judged.var(axis=0).sum()

    def merit(styles: int) -> tuple[bool, float]:
        fit = _k_means(judged, styles, random, tries=3)
        width = silhouette_score(distances, fit.labels_, metric="precomputed") if np.ptp(fit.labels_) else -1
        return fit.inertia_ <= tolerated_inertia, width

    return max(range(FEWEST_STYLES, MAX_STYLES + 1), key=merit)
