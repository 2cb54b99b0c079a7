"""The forecast's first regressions, fitted so that they also serve vehicles unlike those in the logs."""

import numpy as np
from numpy.typing import NDArray

from drivestyle.arithmetic.floating import LIMIT
from drivestyle.style import layout

from ..model.style import Floats
from .style_samples import CHANGES

RIDGE_SAMPLES = 20  # so that little data forecasts no change
NOISE_VARIANCE = 0.05  # that another vehicle is taken to add to each regressor, in standard units
ABSENT_SHARE = 0.4  # of the time that the fuel rate is taken to be absent, and likewise the pedal


def _fit(regressors: Floats, changes: Floats) -> Floats:
    """Least squares, in expectation over noise and over absent signals, which the core sets to zero."""
    known = np.isfinite(changes)
    regressors, changes = regressors[known], changes[known]
    kept, kept_together = np.ones(layout.REGRESSORS), np.ones((layout.REGRESSORS, layout.REGRESSORS))
    for signal in (layout.Y_FUEL, layout.Y_PEDAL):
        own = np.isin(np.arange(layout.REGRESSORS), [signal, CHANGES[signal]])
        kept[own] *= 1 - ABSENT_SHARE
        kept_together[own | own[:, None]] *= 1 - ABSENT_SHARE
    ridge = (RIDGE_SAMPLES + NOISE_VARIANCE * len(changes)) * np.eye(layout.REGRESSORS)
    gram = kept_together * (regressors.T @ regressors) + ridge
    return np.asarray(np.linalg.solve(gram, kept * (regressors.T @ changes)))


def fit_regressions(values: Floats, styles: NDArray[np.int32], centres: Floats) -> Floats:
    """For each style, each change of the next second on the values of a second in which it was active."""
    regressions = []
    for style, centre in enumerate(centres):
        seconds = np.flatnonzero(styles[:-1] == style)
        regressors = np.column_stack([values[seconds], np.ones(len(seconds))])
        regressors[:, : layout.Y_SIZE] -= centre
        regressors = np.clip(np.nan_to_num(regressors), -LIMIT, LIMIT)
        regressions.append([_fit(regressors, values[seconds + 1, change]) for change in CHANGES.values()])
    return np.clip(regressions, -LIMIT, LIMIT)
