"""The paper's equations in plain numpy, with raw V and raw counts. It shares no arithmetic with the core."""

import numpy as np
from scipy.stats import multivariate_normal

from drivestyle.style import layout
from drivestyle_tools.training.style_components import normal_of

FUEL_SPEED_PEDAL = [layout.Y_FUEL, layout.Y_SPEED, layout.Y_PEDAL]


def by_row(counts):
    return counts / counts.sum(axis=-1, keepdims=True)


class Paper:
    """Started from a model's statistics. Gears count from reverse; `y` is in the units of a sample."""

    def __init__(self, model, floor=0):
        scale = np.array(model.scales)[FUEL_SPEED_PEDAL]
        self.least_variances = (floor * scale) ** 2
        components = model.components[layout.REVERSE_SLOT :]
        self.kappa = components[..., layout.KAPPA].copy()
        self.V = np.empty((*self.kappa.shape, 4, 4))
        for index in np.ndindex(self.kappa.shape):
            mean, covariance = normal_of(components[index])
            extended = np.append(mean[FUEL_SPEED_PEDAL] * scale, 1)
            self.V[index] = np.outer(extended, extended)
            self.V[index][:3, :3] += covariance[FUEL_SPEED_PEDAL][:, FUEL_SPEED_PEDAL] * np.outer(
                scale, scale
            )
            self.V[index] *= self.kappa[index]
        self.style_counts = model.switches[..., :1] * model.switches[..., 1:]  # k, j, i
        self.gear_counts = model.shifts[..., :1] * model.shifts[..., 1:]  # q, i, l
        self.w = np.full(len(model.names), 1 / len(model.names))
        self.k = self.q = None

    def theta(self, gear):
        return self.V[gear, :, 3, :3] / self.V[gear, :, 3, 3:]

    def r(self, gear):
        explained = self.V[gear, :, :3, 3:] * self.theta(gear)[:, None]
        return (self.V[gear, :, :3, :3] - explained) / self.kappa[gear, :, None, None]

    def floored(self, r):
        """Raise the variance that is left of speed, then of fuel given speed, then of pedal given both."""
        r, given = r.copy(), []
        for signal in (1, 0, 2):
            explained = r[signal, given] @ np.linalg.solve(r[np.ix_(given, given)], r[given, signal])
            r[signal, signal] = max(r[signal, signal], explained + self.least_variances[signal])
            given.append(signal)
        return r

    def step(self, y, gear):
        """The forecast of y and of the gear. A first sample has no past, and so no transitions."""
        normals = zip(self.theta(gear), map(self.floored, self.r(gear)), strict=True)
        N = np.array([multivariate_normal.pdf(y, *normal) for normal in normals])
        if self.q is None:
            self.w = by_row(self.w * N)
        else:
            W = (
                self.w[:, None]
                * by_row(self.style_counts[self.k])
                * N
                * by_row(self.gear_counts[self.q])[:, gear]
            )
            W /= W.sum()
            self.w = W.sum(axis=0)
            self.style_counts[self.k] += W
            self.gear_counts[self.q, :, gear] += self.w
        self.V[gear] += self.w[:, None, None] * np.outer([*y, 1], [*y, 1])
        self.kappa[gear] += self.w
        self.k, self.q = np.digitize(y[0] / 3.6, [500, 800]), gear
        p = self.w @ by_row(self.style_counts[self.k])
        return p @ self.theta(gear), np.argmax(p @ by_row(self.gear_counts[gear]))
