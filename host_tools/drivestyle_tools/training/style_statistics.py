"""The mixture's first statistics: the sums that its update gives when each sample's style is known."""

import numpy as np
from numpy.typing import NDArray

from drivestyle import style_layout as layout
from drivestyle.floating import LEAST_VARIANCE, LIMIT

from ..model.style import Floats, StyleModel
from .style_samples import CHANGES, Mask, Members

LOWER = np.tril_indices(layout.SIGNALS)
RIDGE = 10.0  # in samples


def moments(points: Floats) -> Floats:
    """The paper's V for a static model: the sum of [1; y][1; y]'."""
    extended = np.column_stack([np.ones(len(points)), points])
    return extended.T @ extended


def moments_of_normal(mean: Floats, covariance: Floats) -> Floats:
    extended = moments(mean[None])
    extended[1:, 1:] += covariance
    return extended


def normal_of(sums: Floats) -> tuple[Floats, Floats]:
    mean = sums[0, 1:] / sums[0, 0]
    return mean, sums[1:, 1:] / sums[0, 0] - np.outer(mean, mean)


def component_of(count: float, mean: Floats, covariance: Floats) -> Floats:
    return np.concatenate([[count], np.clip(mean, -LIMIT, LIMIT), np.clip(covariance[LOWER], -LIMIT, LIMIT)])


def covariance_of(component: Floats) -> Floats:
    covariance = np.empty((layout.SIGNALS, layout.SIGNALS))
    covariance[LOWER] = covariance.T[LOWER] = component[layout.COVARIANCE :]
    return covariance


def borrow(like: StyleModel, known: list[int], centre: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of every signal at `centre`, by `like`'s pooled mixture. In its standard units."""
    pooled = like.components[layout.POOLED_SLOT]
    costs, means, variances = [], [], []
    for component in pooled:
        mean = component[layout.MEAN : layout.COVARIANCE]
        covariance = covariance_of(component) + LEAST_VARIANCE * np.eye(layout.SIGNALS)
        block, error = covariance[np.ix_(known, known)], centre - mean[known]
        whitened = np.linalg.pinv(block) @ error
        costs.append((error @ whitened + np.linalg.slogdet(block)[1]) / 2)
        means.append(mean + covariance[:, known] @ whitened)
        variances.append(covariance.diagonal())
    weights = np.exp(min(costs) - np.array(costs))
    mean = np.average(means, axis=0, weights=weights)
    return mean, np.average(np.add(variances, np.square(means - mean)), axis=0, weights=weights)


def transition_rows(counts: Floats, most_count: float) -> Floats:
    totals = counts.sum(axis=-1, keepdims=True)
    return np.concatenate([np.minimum(totals, most_count), counts / totals], axis=-1)


def tally(shape: tuple[int, ...], *indices: Members) -> Floats:
    flat = np.bincount(np.ravel_multi_index(indices, shape), minlength=np.prod(shape))
    return flat.reshape(shape).astype(np.float64)


def _ridge(regressors: Floats, changes: Floats, towards: Floats) -> Floats:
    gram = regressors.T @ regressors + RIDGE * np.eye(layout.REGRESSORS)
    return np.asarray(np.linalg.solve(gram, regressors.T @ changes + RIDGE * towards))


def fit_regressions(values: Floats, styles: NDArray[np.int32], follows: Mask, centres: Floats) -> Floats:
    """For each style, each change of the next second on this second's values. Little data leaves no change."""
    regressors = np.column_stack([values, np.ones(len(values))])
    regressors[:, : layout.SIGNALS] -= centres[np.maximum(styles, 0)]
    regressors = np.clip(np.nan_to_num(regressors[:-1]), -LIMIT, LIMIT)
    regressions = np.zeros((len(centres), layout.ROWS, layout.REGRESSORS))
    for row, change in enumerate(CHANGES.values()):
        usable = follows[1:] & np.isfinite(values[1:, change])
        for style in range(len(centres)):
            own = usable & (styles[:-1] == style)
            regressions[style, row] = _ridge(
                regressors[own], values[1:, change][own], np.zeros(layout.REGRESSORS)
            )
    return np.clip(regressions, -LIMIT, LIMIT)
