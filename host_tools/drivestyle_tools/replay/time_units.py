"""Refuse times in the wrong unit, before they become an absurd trip.

A clock in milliseconds that is read as seconds makes a minute's drive last 17 hours. The opposite mistake
makes an hour's last four seconds. Times that are Unix dates cannot be either, and need no check.
"""

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.layout import TICKS_PER_SECOND, TRIP_GAP_TICKS

from ..logs.batches import Frames

TRIP_GAP_S = TRIP_GAP_TICKS / TICKS_PER_SECOND
FEW_STEPS = 5  # fewer tell no rate
SLOW_STEP_S = 4  # 250 readings a second, stretched a thousand times
FAST_STEP_S = 0.2  # a reading every 10 s, with minutes taken for seconds
SLOWEST_LAUNCH_S = 300
LONGEST_WITHOUT_STOP_S = 8 * 3600
LONGEST_WITHOUT_PAUSE_S = 14 * 3600
BUSY_BUS_IDS, LONGEST_ON_BUSY_BUS_S = 10, 3600  # one batch holds only seconds of such a bus
MOST_FRAMES_PER_S = 40_000  # twice what a bus at 1 Mbit/s can carry
MOST_KPH_PER_S = 54  # 1.5 g
CLEAR_CHANGE_KPH = 10
MOVING_KPH = 1


def impossible_rows(time_us: NDArray[np.int64], speed_kph: NDArray[np.float64]) -> str | None:
    """Why no vehicle gave these speeds at these times, or None if one could. NaN is no reading."""
    known = np.isfinite(speed_kph)
    time_s, speed_kph = time_us[known] / 1e6, speed_kph[known]
    steps_s = np.diff(time_s)
    moving = (speed_kph[1:] > MOVING_KPH) & (steps_s > 0)
    if np.count_nonzero(moving) < FEW_STEPS:
        return None
    step_s = float(np.median(steps_s[moving]))
    if step_s > TRIP_GAP_S:
        return "its readings are over three minutes apart, so each is a trip of its own"
    if step_s > 1.5 or len(steps_s) * step_s > LONGEST_WITHOUT_STOP_S:
        if cause := _too_slow(np.cumsum(steps_s.clip(0, 10 * step_s)), speed_kph[1:], step_s):
            return f"its readings are {step_s:.3g} s apart, and {cause}"
    elif len(steps_s) >= 10 * FEW_STEPS and (total_s := np.abs(steps_s).sum()) < 0.2:
        return f"its {len(time_s):,} readings take {total_s:.2g} s"
    elif step_s < FAST_STEP_S and _usual_kph_per_s(time_s, speed_kph) > MOST_KPH_PER_S:
        return f"its readings are {step_s:.2g} s apart, and the speed changes faster than any vehicle's"
    return None


def _too_slow(time_s: NDArray[np.float64], speed_kph: NDArray[np.float64], step_s: float) -> str | None:
    """A stretched drive never stops or, if it does, takes many minutes to move off each time."""
    if time_s[-1] < LONGEST_WITHOUT_STOP_S:
        return None
    last_stop_s = np.maximum.accumulate(np.where(speed_kph > MOVING_KPH, 0, time_s))
    longest_s = (time_s - last_stop_s).max()
    if step_s > 1.5 and longest_s > LONGEST_WITHOUT_STOP_S * (1 if step_s >= SLOW_STEP_S else 3):
        return f"go {longest_s / 3600:,.0f} h without a stop"
    under_way = speed_kph >= CLEAR_CHANGE_KPH
    stops_s, firsts = np.unique(last_stop_s[under_way], return_index=True)
    launches_s = (time_s[under_way][firsts] - stops_s)[stops_s > 0]
    if len(launches_s) and (usual_s := np.median(launches_s)) > max(SLOWEST_LAUNCH_S, 2.5 * step_s):
        return f"take {usual_s / 60:,.0f} minutes to get from rest to {CLEAR_CHANGE_KPH} km/h"
    return None


def _usual_kph_per_s(time_s: NDArray[np.float64], speed_kph: NDArray[np.float64]) -> float:
    """The pace of clear changes in speed that are made of many small ones, unlike spikes and noise."""
    changes = np.flatnonzero(np.diff(speed_kph)) + 1
    time_s, speed_kph = time_s[changes], speed_kph[changes]
    if len(changes) < 2 * FEW_STEPS or np.median(np.abs(np.diff(speed_kph))) > CLEAR_CHANGE_KPH / 2:
        return 0
    for lag in (4, 16, 64, 256):
        change_kph, taken_s = np.abs(speed_kph[lag:] - speed_kph[:-lag]), time_s[lag:] - time_s[:-lag]
        clear = (change_kph >= CLEAR_CHANGE_KPH) & (taken_s > 0)
        if np.count_nonzero(clear) > len(clear) / 4:
            return float(np.median(change_kph[clear] / taken_s[clear]))
    return 0


def mixes_vehicles(time_us: NDArray[np.int64], speed_kph: NDArray[np.float64]) -> bool:
    """Whether the speed leaps between many rows, as it does when those of several vehicles take turns."""
    known = np.isfinite(speed_kph)
    time_us, speed_kph = time_us[known], speed_kph[known]
    possible_kph = CLEAR_CHANGE_KPH + np.abs(time_us[1:] - time_us[:-1]) * (MOST_KPH_PER_S / 1e6)
    leaps = np.count_nonzero(np.abs(speed_kph[1:] - speed_kph[:-1]) > possible_kph)
    return bool(leaps > max(4 * FEW_STEPS, len(time_us) / 4))


def impossible_frames(frames: Frames) -> str | None:
    """Why no bus carried these frames at these times, or None if one could."""
    span_s = int(np.ptp(frames.time_us)) / 1e6
    busiest = int(np.bincount(frames.channel).max())
    if busiest >= 1000 and 0 < span_s < busiest / MOST_FRAMES_PER_S:
        return f"it has {busiest / span_s:,.0f} frames a second, more than a bus can carry"
    if span_s < FEW_STEPS * TRIP_GAP_S:
        return None
    identifiers, counts = np.unique(frames.can_id, return_counts=True)
    steps_s = np.diff(frames.time_us[frames.can_id == identifiers[counts.argmax()]]) / 1e6
    step_s = float(np.median(steps_s)) if len(steps_s) >= FEW_STEPS else 0
    longest_s = LONGEST_WITHOUT_PAUSE_S if len(identifiers) < BUSY_BUS_IDS else LONGEST_ON_BUSY_BUS_S
    if step_s > TRIP_GAP_S or (step_s >= SLOW_STEP_S and step_s * len(steps_s) > longest_s):
        return f"its commonest frame comes every {step_s:,.0f} s, for {span_s / 3600:,.1f} h"
    return None
