"""The peers of the board benchmark, as one would usually write them. Runs in MicroPython."""

import gc
from array import array
from time import ticks_diff, ticks_us

STYLES, GEARS, BANDS = 7, 8, 3


def timed(step, inputs):
    """Mean and worst microseconds, and bytes of garbage, for one call."""
    total = worst = garbage = 0
    for arguments in inputs:
        gc.collect()
        before = gc.mem_alloc()
        started = ticks_us()
        step(*arguments)
        took = ticks_diff(ticks_us(), started)
        garbage += gc.mem_alloc() - before
        total, worst = total + took, max(worst, took)
    return total / len(inputs), worst, garbage / len(inputs)


class UlabMixture:
    """The paper's static mixture, vectorised over the styles. It makes no forecast."""

    def __init__(self):
        from ulab import numpy as np

        self.np = np
        centres = np.linspace(-1.5, 1.5, STYLES)
        self.means = [[centres.copy() for _ in range(3)] for _ in range(GEARS)]
        # The covariance's upper triangle, row by row.
        self.spreads = [[np.full(STYLES, float(v)) for v in (1, 0, 0, 1, 0, 1)] for _ in range(GEARS)]
        self.counts = np.ones((GEARS, STYLES))
        self.shifts = [np.ones((GEARS, STYLES)) for _ in range(GEARS)]
        self.switches = [np.ones((STYLES, STYLES)) for _ in range(BANDS)]
        self.weights = np.full(STYLES, 1 / STYLES)
        self.gear = self.band = 0

    def step(self, fuel, speed, pedal, gear):
        np = self.np
        mean, spread = self.means[gear], self.spreads[gear]
        x, y, z = fuel - mean[0], speed - mean[1], pedal - mean[2]
        xx, xy, xz, yy, yz, zz = spread
        xx = xx + 0.02
        slope_y, slope_z = xy / xx, xz / xx
        rest_y, cross = yy + 0.02 - slope_y * xy, yz - slope_y * xz
        slope_zy = cross / rest_y
        rest_z = zz + 0.02 - slope_z * xz - slope_zy * cross
        error_y = y - slope_y * x
        error_z = z - slope_z * x - slope_zy * error_y
        distance = x * x / xx + error_y * error_y / rest_y + error_z * error_z / rest_z
        density = np.exp((np.min(distance) - distance) * 0.5) / np.sqrt(xx * rest_y * rest_z)
        shifts, switches = self.shifts[self.gear], self.switches[self.band]
        density *= shifts[gear] / np.sum(shifts, axis=0)
        joint = switches * (self.weights / np.sum(switches, axis=1)).reshape((STYLES, 1)) * density
        joint /= np.sum(joint)
        self.weights = weights = np.sum(joint, axis=0)
        switches += joint
        shifts[gear] += weights
        self.counts[gear] += weights
        gain = weights / self.counts[gear]
        keep = 1 - gain
        moves = (gain * x, gain * y, gain * z)
        for index in range(3):
            mean[index] += moves[index]
        for index, (row, error) in enumerate(((0, x), (0, y), (0, z), (1, y), (1, z), (2, z))):
            spread[index] = keep * (spread[index] + moves[row] * error)
        self.gear, self.band = gear, (fuel > -0.3) + (fuel > 0.5)
        return np.argmax(weights)


class BytecodeDecoder:
    """Integer decoding from a table of signals, as bytecode that allocates nothing."""

    def __init__(self, messages):
        self.messages = messages
        self.values = array("i", [0] * 256)
        self.seen_ms = array("i", [0] * 256)

    def on_frame(self, key, data, now_ms):
        for slot, first, last, step, shift, bits, signed, scale, offset in self.messages[key]:
            raw, index = data[first], first
            while index != last:
                index += step
                raw = raw << 8 | data[index]
            raw = raw >> shift & (1 << bits) - 1
            if signed and raw >> bits - 1:
                raw -= 1 << bits
            self.values[slot] = raw * scale + offset
            self.seen_ms[slot] = now_ms
