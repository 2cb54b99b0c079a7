"""The mixture's inputs, from one second's sample: y in standard units, the gears l and q, and the band k."""

from ..arithmetic.fixed import ZERO, Reals, div, saturate
from ..arithmetic.port import Ints, hot, inline
from ..sensing.sampled import (
    SAMPLE_CRUISE,
    SAMPLE_FUEL,
    SAMPLE_GEAR,
    SAMPLE_PEDAL,
    SAMPLE_SLOW,
    SAMPLE_SPEED,
    UNKNOWN,
)
from .layout import (
    GEAR_SLOT,
    GEAR_SLOT_BEFORE,
    HIGH_BAND,
    HIGH_BAND_FUEL,
    LAGGING_SPEED,
    LOW_BAND,
    MIDDLE_BAND,
    MIDDLE_BAND_FUEL,
    NEUTRAL_SLOT,
    POOLED_SLOT,
    PRESENT,
    READINGS,
    REVERSE_SLOT,
    SCALES,
    SLOTS,
    STATIC,
    UNKNOWN_BAND,
    WALKING_SPEED,
    WALKING_STRETCH,
    Y_ACCELERATION,
    Y_FUEL,
    Y_FUEL_CHANGE,
    Y_PEDAL,
    Y_PEDAL_CHANGE,
    Y_SPEED,
)
from .symbols import y

LAG_S = 5


@inline
def is_present(present: int, a: int) -> int:
    """1 if entry a of y is known. `present` is `style[PRESENT]`."""
    return (present >> a) & 1


@hot
def _set_y(style: Ints, mixture: Reals, a: int, reading: int) -> None:
    standard = ZERO
    if reading != UNKNOWN:
        standard = saturate(div(reading, style[SCALES + a]))
        style[PRESENT] |= 1 << a
    mixture[y(a)] = standard


def _set_y_and_change(style: Ints, mixture: Reals, a: int, change: int, reading: int) -> None:
    difference = UNKNOWN
    if reading != UNKNOWN and style[READINGS + a] != UNKNOWN and style[STATIC] == 0:
        difference = reading - style[READINGS + a]
    style[READINGS + a] = reading
    _set_y(style, mixture, a, reading)
    _set_y(style, mixture, change, difference)


def _refine_motion(style: Ints, mixture: Reals, speed: int, slow: int) -> None:
    if speed < WALKING_SPEED:
        _set_y(style, mixture, Y_SPEED, WALKING_SPEED - WALKING_STRETCH * (WALKING_SPEED - speed))
    if slow == 1 and style[LAGGING_SPEED] != UNKNOWN:
        # Such a speed moves in steps. One that trails it has the same slope on average, and has it smoothly.
        change = (speed - style[LAGGING_SPEED]) // LAG_S
        style[LAGGING_SPEED] += change
        _set_y(style, mixture, Y_ACCELERATION, change)
    else:
        style[LAGGING_SPEED] = speed


def take_inputs(state: Ints, style: Ints, mixture: Reals) -> None:
    """Set y, l and q. An entry of y that is unknown is 0, and has no bit in PRESENT."""
    style[PRESENT] = 0
    _set_y_and_change(style, mixture, Y_SPEED, Y_ACCELERATION, state[SAMPLE_SPEED])
    if not style[STATIC]:
        _refine_motion(style, mixture, state[SAMPLE_SPEED], state[SAMPLE_SLOW])
    _set_y_and_change(style, mixture, Y_FUEL, Y_FUEL_CHANGE, state[SAMPLE_FUEL])
    # Under cruise control a resting pedal says nothing about the engine's load.
    pedal = UNKNOWN if state[SAMPLE_CRUISE] == 1 else state[SAMPLE_PEDAL]
    _set_y_and_change(style, mixture, Y_PEDAL, Y_PEDAL_CHANGE, pedal)
    style[GEAR_SLOT_BEFORE] = style[GEAR_SLOT]
    slot = state[SAMPLE_GEAR] + NEUTRAL_SLOT
    style[GEAR_SLOT] = slot if REVERSE_SLOT <= slot < style[SLOTS] else POOLED_SLOT


def fuel_band(style: Ints, fuel: int) -> int:
    """k: the data that the pointer depends on."""
    if fuel == UNKNOWN:
        return UNKNOWN_BAND
    if fuel < style[MIDDLE_BAND_FUEL]:
        return LOW_BAND
    return MIDDLE_BAND if fuel < style[HIGH_BAND_FUEL] else HIGH_BAND
