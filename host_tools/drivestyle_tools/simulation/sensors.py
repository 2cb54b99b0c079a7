"""What the vehicle's sensors make of its motion, ten times a second, with their noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from .driver import STEP_S
from .habits import Habits
from .powertrain import TICK_S, powertrain
from .roads import LANE_WIDTH_M, Stretch
from .traffic import RADAR_RANGE_M, Motion
from .vehicles import Series, Vehicle

TICKS_PER_STEP = round(STEP_S / TICK_S)


@dataclass(frozen=True)
class Drive:
    """One value every `TICK_S`. NaN is no reading."""

    signals: dict[str, Series]  # under the names of a signal table; `turn_signal` is 1 left, -1 right
    object_ahead_m: Series  # ticks x radar slots
    object_left_m: Series

    def __len__(self) -> int:
        return len(self.object_ahead_m)


def smooth_noise(ticks: int, memory_s: float, random: Generator) -> Series:
    """Noise of unit spread that changes over about `memory_s`."""
    width = memory_s / TICK_S
    noise: Series = gaussian_filter1d(random.standard_normal(ticks), width, mode="wrap")
    return noise * float(np.sqrt(2 * np.sqrt(np.pi) * width))


def _every_tick(series: Series, smoothing_s: float = 0) -> Series:
    steps = np.arange(len(series))
    ticks: Series = np.interp(np.arange(steps[-1] * TICKS_PER_STEP) / TICKS_PER_STEP, steps, series)
    return gaussian_filter1d(ticks, smoothing_s / TICK_S, mode="nearest") if smoothing_s else ticks


def _turn_signal(turn: Series, lane: Series, signalling: Series, random: Generator) -> Series:
    """On from some seconds before each turn or lane change, if the driver bothers."""
    signal = np.zeros(len(lane))
    for tick in np.flatnonzero(np.diff(lane)):
        if random.random() < signalling[tick]:
            signal[max(tick - random.integers(20, 40), 0) : tick + 12] = np.sign(lane[tick + 1] - lane[tick])
    for tick in np.flatnonzero((turn[1:] != 0) & (turn[:-1] == 0)):
        if random.random() < signalling[tick]:
            signal[max(tick - random.integers(30, 60), 0) : tick + 30] = turn[tick + 1]
    return signal


def _vehicles(motion: Motion) -> tuple[Series, Series]:
    """Each track's distance and lateral position, for as long as it holds the same vehicle."""
    held = (motion.track_id[:-1] == motion.track_id[1:]) & (motion.track_id[1:] > 0)
    unseen = np.repeat(np.where(held, 0, np.nan), TICKS_PER_STEP, axis=0)
    ahead_m, lateral_m = (
        np.column_stack([_every_tick(track) for track in tracks.T]) + unseen
        for tracks in (motion.track_ahead_m, motion.track_lateral_m)
    )
    return ahead_m, lateral_m


def _passing(position_m: Series, spacing_m: float, present: NDArray[np.bool_], random: Generator) -> Series:
    """The distance to the next of a row of things that we only ever pass."""
    places_m = np.cumsum(random.exponential(spacing_m, int(2 * position_m[-1] / spacing_m) + 1))
    ahead_m = np.append(places_m, np.inf)[np.searchsorted(places_m, position_m)] - position_m
    return np.where(present & (ahead_m < RADAR_RANGE_M), ahead_m, np.nan)


def _radar(
    motion: Motion, lateral_m: Series, lanes: Series, kind: NDArray[np.str_], random: Generator
) -> tuple[Series, Series]:
    position_m = _every_tick(motion.position_m)
    ticks = len(position_m)
    oncoming_m = position_m + 18 * TICK_S * np.arange(ticks)
    ahead_m, across_m = _vehicles(motion)
    oncoming = _passing(oncoming_m, random.uniform(200, 1200), kind != "motorway", random)
    parked = _passing(position_m, random.uniform(60, 400), kind == "town", random)
    ahead_m = np.column_stack([ahead_m, oncoming, parked])
    across_m = np.column_stack([across_m, lanes * LANE_WIDTH_M, np.full(ticks, -0.95 * LANE_WIDTH_M)])
    left_m = across_m - lateral_m[:, None] + random.normal(0, 1, ahead_m.shape) * (0.04 + 0.002 * ahead_m)
    ahead_m = ahead_m + random.normal(0, 0.12, ahead_m.shape)
    in_view = (np.abs(left_m) < 1 + ahead_m) & (ahead_m > 0.3) & (random.random(ahead_m.shape) > 0.004)
    return np.where(in_view, ahead_m, np.nan), np.where(in_view, left_m, np.nan)


def sense(
    motion: Motion, road: Sequence[Stretch], vehicle: Vehicle, phases: Sequence[Habits], random: Generator
) -> Drive:
    speed_mps = _every_tick(motion.speed_mps, 0.25)
    ticks = len(speed_mps)
    phase = np.arange(ticks) * len(phases) // ticks
    revving, weaving_m, signalling = np.array([(h.revving, h.weaving_m, h.signalling) for h in phases])[
        phase
    ].T
    place = np.searchsorted([stretch.end_m for stretch in road], _every_tick(motion.position_m))
    turn, lanes = np.array([(stretch.turn, stretch.lanes) for stretch in road], float)[place].T
    kind = np.array([stretch.kind for stretch in road])[place]

    path_m = _every_tick(motion.lateral_m, 0.5)
    # Weaving goes with the distance driven, so a standing vehicle keeps its place.
    driven_ticks = np.cumsum(np.minimum(speed_mps / 15, 1))
    weave = np.interp(driven_ticks, np.arange(ticks), smooth_noise(ticks, 2.5, random))
    lateral_m = path_m + weaving_m * weave + random.normal(0, 0.08)
    offset_m = lateral_m - LANE_WIDTH_M * np.round(lateral_m / LANE_WIDTH_M)
    no_lines = np.where((turn != 0) | (smooth_noise(ticks, 3, random) > 2.3), np.nan, 0)

    moving = np.minimum(speed_mps / 2, 1)
    signals = powertrain(vehicle, speed_mps, _every_tick(motion.grade), revving)
    cruising = np.repeat(motion.cruising[1:], TICKS_PER_STEP)
    signals["pedal_pct"] *= 1 - cruising
    signals["brake_pressed"] *= 1 - cruising
    if "fuel_lph" in signals:
        signals["fuel_lph"] *= 1 + 0.015 * smooth_noise(ticks, 0.4, random)
    shake_mps2 = random.uniform(0.02, 0.07) * moving * smooth_noise(ticks, 0.12, random)
    signals |= {
        "speed_kph": np.maximum(3.6 * speed_mps + 0.04 * moving * smooth_noise(ticks, 0.15, random), 0),
        "accel_mps2": np.gradient(speed_mps, TICK_S) + shake_mps2,
        "cruise_active": cruising,
        "turn_signal": _turn_signal(turn, np.round(path_m / LANE_WIDTH_M), signalling, random),
        "lane_offset_m": offset_m + 0.02 * smooth_noise(ticks, 0.3, random) + no_lines,
        "lane_width_m": LANE_WIDTH_M + 0.03 * smooth_noise(ticks, 2, random) + no_lines,
    }
    return Drive(signals, *_radar(motion, lateral_m, lanes, kind, random))
