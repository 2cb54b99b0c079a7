"""The first normal components: the sums that the update gives when each sample's style is known."""

import numpy as np

from drivestyle.arithmetic.floating import LEAST_VARIANCE, LIMIT
from drivestyle.style import layout

from ..model.style import DEFAULT, Floats, StyleModel
from ..model.style_json import MOST_COUNT
from .style_samples import Prior

LOWER = np.tril_indices(layout.Y_SIZE)
PAPER_DIAGONAL = 0.1
FIRST_COUNT = 300  # the most samples that training counts for, so that a vehicle soon outweighs it
GUESS_COUNT = 10  # the samples that a guess counts for, where data is scarce
OTHER_VEHICLE_VARIANCE = 0.25  # added to that of a borrowed signal


def _moments(points: Floats) -> Floats:
    """The paper's V for a static model: the sum of [1; y][1; y]'."""
    extended = np.column_stack([np.ones(len(points)), points])
    return np.asarray(extended.T @ extended)


def normal_of(component: Floats) -> tuple[Floats, Floats]:
    covariance = np.empty((layout.Y_SIZE, layout.Y_SIZE))
    covariance[LOWER] = covariance.T[LOWER] = component[layout.COVARIANCE :]
    return component[layout.MEAN : layout.COVARIANCE], covariance


def _borrow(like: StyleModel, known: list[int], centre: Floats) -> tuple[Floats, Floats]:
    """What `like` expects of every signal where the known ones are at `centre`: means and variances."""
    costs, means, variances = [], [], []
    for mean, covariance in map(normal_of, like.components[layout.POOLED_SLOT]):
        block = covariance[np.ix_(known, known)] + LEAST_VARIANCE * np.eye(len(known))
        whitened = np.linalg.pinv(block) @ (centre - mean[known])
        costs.append(((centre - mean[known]) @ whitened + np.linalg.slogdet(block)[1]) / 2)
        means.append(mean + covariance[:, known] @ whitened)
        variances.append(covariance.diagonal())
    weights = np.exp(min(costs) - np.array(costs))
    expected = np.average(means, axis=0, weights=weights)
    return expected, np.average(np.add(variances, np.square(means - expected)), axis=0, weights=weights)


def _in_each_gear(prior: Prior, style: int, paper: bool, like: StyleModel | None) -> Floats:
    own = prior.members == style
    points, slots = prior.values[own][:, prior.signals], prior.seen.slots[own]
    mean, covariance = np.zeros(layout.Y_SIZE), np.eye(layout.Y_SIZE)
    if like:
        centre = points.mean(axis=0) * np.divide(prior.scales, like.scales)[prior.signals]
        mean, variances = _borrow(like, prior.signals, centre)
        covariance = np.diag(variances + OTHER_VEHICLE_VARIANCE)
    pooled = _moments(points)
    components = []
    for slot in range(layout.NEUTRAL_SLOT + prior.seen.gears + 1):
        sums = pooled if slot == layout.POOLED_SLOT else _moments(points[slots == slot])
        if paper:
            sums = sums + PAPER_DIAGONAL * np.eye(len(sums))
            count = min(sums[0, 0], MOST_COUNT)
        else:
            count = min(sums[0, 0] + GUESS_COUNT, FIRST_COUNT)
            pooled_count = (1 - DEFAULT.covariance_adaptation) * sums[0, 0] + GUESS_COUNT
            sums = DEFAULT.covariance_adaptation * sums + pooled_count * pooled / len(points)
        mean[prior.signals] = known_mean = sums[0, 1:] / sums[0, 0]
        spread = sums[1:, 1:] / sums[0, 0] - np.outer(known_mean, known_mean)
        covariance[np.ix_(prior.signals, prior.signals)] = spread
        components.append([count, *np.clip([*mean, *covariance[LOWER]], -LIMIT, LIMIT)])
    return np.array(components)


def first_components(prior: Prior, paper: bool, like: StyleModel | None) -> Floats:
    return np.stack([_in_each_gear(prior, style, paper, like) for style in range(prior.styles)], axis=1)
