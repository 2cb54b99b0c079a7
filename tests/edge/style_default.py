"""The default preset as docs/style.md states it, in matrices. It shares no arithmetic with the core."""

import numpy as np

from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.style import layout
from drivestyle_tools.model.style import DEFAULT
from tests.edge.style_drives import CRUISE, FUEL, GEAR, PEDAL, SPEED

LOWER = np.tril_indices(4)


def square(triangle):
    matrix = np.zeros((4, 4))
    matrix[LOWER] = matrix.T[LOWER] = triangle
    return matrix


def gain_of(counted, weight):
    total = counted[0] + weight
    counted[0] = min(total, DEFAULT.count_cap)
    return weight / total


def count_transition(row, taken, weight):
    row[1:] += gain_of(row, weight) * (np.eye(len(row) - 1)[taken] - row[1:])


def cost(errors, covariance, known):
    """Minus the log density, as a sum over each signal given those before it."""
    total, given = 0, []
    for signal in np.flatnonzero(known):
        slopes = np.linalg.solve(covariance[np.ix_(given, given)], covariance[given, signal])
        explained = slopes @ covariance[given, signal]
        variance = max(covariance[signal, signal] - explained, 0.15**2)
        covariance[signal, signal] = explained + variance
        trust, error = DEFAULT.density_powers[signal], errors[signal] - slopes @ errors[given]
        total += trust * np.log(variance) / 2 + min(
            trust * error**2 / variance / 2, DEFAULT.cost_caps[signal]
        )
        given.append(signal)
    return total


class Default:
    """For samples whose speed is known and read often. NaN stands for an absent signal."""

    def __init__(self, model):
        self.model, styles = model, len(model.names)
        self.components, self.switches = model.components.copy(), model.switches.copy()
        self.shifts, self.regressions = model.shifts.copy(), model.regressions.copy()
        self.w, self.p = np.zeros(styles), np.full(styles, 1 / styles)
        self.factored, self.moved = np.zeros((styles, 10)), np.zeros(styles)
        self.readings, self.slot = np.full(3, np.nan), layout.POOLED_SLOT
        self.band = self.last_forecast = self.factored_for = None

    def step(self, sample):
        """The forecasts of speed, fuel rate and pedal, and the chance of each gear from reverse up."""
        sample = np.where(sample == UNKNOWN, np.nan, sample)
        readings = np.array([sample[SPEED], sample[FUEL], np.nan if sample[CRUISE] == 1 else sample[PEDAL]])
        changes, self.readings = readings - self.readings, readings
        stretched = min(sample[SPEED], 600 + 5 * (sample[SPEED] - 600))
        values = np.clip(np.r_[stretched, changes[0], readings[1:], changes[1:]] / self.model.scales, -8, 8)
        slot_before, self.slot = self.slot, int(np.nan_to_num(sample[GEAR] + 2))
        shifts = self.shifts[slot_before - 1] if slot_before and self.slot else None
        self._weigh_and_learn(values[:4], shifts)
        self.band = 3 if np.isnan(sample[FUEL]) else np.digitize(sample[FUEL], self.model.fuel_bands)
        counted = np.where(self.w > DEFAULT.negligible, self.w, 0)
        self.p = DEFAULT.least_chance + counted @ self.switches[self.band, :, 1:]
        return readings + self._forecast(values), self.p @ self.shifts[self.slot - 1, :, 1:]

    def _weigh_and_learn(self, y, shifts):
        known, components = np.isfinite(y), self.components[self.slot]
        stale = (self.moved > DEFAULT.negligible) | (self.factored_for != (self.slot, *known))
        self.factored[stale], self.moved[stale] = components[stale, 5:], 0
        self.factored_for = (self.slot, *known)
        pairs = zip(components[:, 1:5], self.factored, strict=True)
        costs = np.array([cost(y - mean, square(triangle), known) for mean, triangle in pairs])
        costs -= costs.min()
        before, self.w = self.w, self.p * np.exp(-costs) * (costs < DEFAULT.hopeless_cost)
        if shifts is not None:
            self.w *= shifts[:, self.slot] + DEFAULT.least_chance
        self.w /= self.w.sum()
        active = np.flatnonzero(self.w > DEFAULT.negligible)
        for earlier in np.flatnonzero(before > DEFAULT.negligible):
            row = self.switches[self.band, earlier]
            joint = self.w * before[earlier] * (row[1:] + DEFAULT.least_chance) / self.p
            for style in active[joint[active] > DEFAULT.negligible]:
                count_transition(row, style, joint[style])
        for style in active:
            self._learn_component(components[style], style, y, known)
            if shifts is not None:
                count_transition(shifts[style], self.slot - 1, self.w[style])

    def _learn_component(self, component, style, y, known):
        gain, freedom = gain_of(component, self.w[style]), DEFAULT.covariance_adaptation
        self.moved[style] += gain
        errors, centre = np.nan_to_num(y - component[1:5]), self.model.centres[style]
        component[1:5] += gain * np.nan_to_num(
            centre + DEFAULT.mean_adaptations * (y - centre) - component[1:5]
        )
        spread = (1 - gain) * (component[5:] + gain * freedom * np.outer(errors, errors)[LOWER])
        spread += gain * (1 - freedom) * self.model.spreads[style]
        component[5:] = np.where((known | known[:, None])[LOWER], spread, component[5:])

    def _forecast(self, values):
        changes = [layout.Y_ACCELERATION, layout.Y_FUEL_CHANGE, layout.Y_PEDAL_CHANGE]
        if self.last_forecast:
            style, x, forecast = self.last_forecast
            misses = np.nan_to_num(values[changes] - forecast)
            self.regressions[style] += DEFAULT.forecast_rate * np.outer(misses, x) / (1 + x[:-1] @ x[:-1] / 4)
        style = self.w.argmax()
        x = np.r_[np.nan_to_num(values - np.r_[self.model.centres[style], 0, 0]), 1]
        self.last_forecast = style, x, self.regressions[style] @ x
        return self.regressions[style] @ x * np.take(self.model.scales, changes)
