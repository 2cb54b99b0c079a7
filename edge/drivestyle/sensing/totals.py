"""Distance, fuel and idling, by the trapezoid rule between readings. A long gap adds nothing."""

from ..arithmetic.port import Ints, hot, inline
from .layout import (
    ENGINE_SPEED,
    FUEL,
    METERED,
    METERED_TICKS,
    PARTS,
    POWER_TAKE_OFF,
    SLOW_TICKS,
    SLOWING_TICKS,
    SPEED,
    TICK_MS,
    TRIP_COARSE_TICKS,
    TRIP_DISTANCE,
    TRIP_DISTANCE_TICKS,
    TRIP_ESTIMATED_TICKS,
    TRIP_FUEL,
    TRIP_FUEL_TICKS,
    TRIP_IDLE_FUEL,
    TRIP_IDLE_TICKS,
)
from .record import (
    changes_of,
    ever_heard,
    joined_ticks,
    last_reading,
    period_ms_of,
    reading_before,
    source_of,
    trusted,
)
from .sampled import SLOW_MS, UNKNOWN
from .sources import AIR_FLOW_SOURCE

STANDING = 100  # 1 km/h
RUNNING_RPM = 200
LONGEST_STEP_TICKS = 20_000  # that `_accumulate` takes within 31 bits
TRACE_FUEL = 400  # ml/h; an air-flow meter reads up to this much in a hybrid whose engine has stopped


@inline
def _parts_of(total: int) -> int:
    """Each total of `layout` has its parts in the next field."""
    return total + 1


@hot
def _accumulate(state: Ints, total: int, rate: int, ticks: int) -> None:
    """Add a rate per hour, kept up for so many ticks, to a total."""
    parts = state[_parts_of(total)] + rate % PARTS * ticks
    state[total] += rate // PARTS * ticks + parts // PARTS
    state[_parts_of(total)] = parts % PARTS


@inline
def _mean_since_last(state: Ints, signal: int) -> int:
    """The signal's mean between its last two readings, if it moved in a straight line."""
    return (reading_before(state, signal) + last_reading(state, signal)) >> 1


@hot
def is_standing(state: Ints) -> int:
    """1 if speed is known, and below 1 km/h."""
    speed = trusted(state, SPEED)
    return 1 if speed >= 0 and speed < STANDING else 0


@hot
def is_idling(state: Ints) -> int:
    """1 while the vehicle stands with its engine running, and drives no power take-off."""
    rpm = trusted(state, ENGINE_SPEED)
    running = rpm >= RUNNING_RPM or trusted(state, FUEL) > (0 if rpm == UNKNOWN else TRACE_FUEL)
    return is_standing(state) if running and trusted(state, POWER_TAKE_OFF) != 1 else 0


def correct_distance(state: Ints, speed: int, ticks: int) -> None:
    """Add so many ticks at this speed to the distance or, if `ticks` is negative, take them back."""
    state[TRIP_DISTANCE_TICKS] += ticks
    while ticks:
        some = min(max(ticks, -LONGEST_STEP_TICKS), LONGEST_STEP_TICKS)
        _accumulate(state, TRIP_DISTANCE, speed, some)
        ticks -= some


def _count_slow_time(state: Ints, ticks: int) -> None:
    """The period follows a change of rate with some delay, so the intervals that made it slow count too."""
    state[SLOWING_TICKS] = state[SLOWING_TICKS] + ticks if ticks * TICK_MS > SLOW_MS else 0
    if period_ms_of(state, SPEED) > SLOW_MS:
        state[SLOW_TICKS] += max(state[SLOWING_TICKS], ticks)
        state[SLOWING_TICKS] = 0


def _add_fuel(state: Ints, rate: int, ticks: int, idling: int) -> None:
    """Add to the fuel total, and to the idle fuel as well if `idling` is 1."""
    if rate >= 0 or is_standing(state) == 0:  # power that comes in at a standstill is from a charger
        _accumulate(state, TRIP_FUEL, rate, ticks)
        if idling:
            _accumulate(state, TRIP_IDLE_FUEL, rate, ticks)


def add_coarse_fuel(state: Ints, amount: int, ticks: int) -> None:
    """Add what a coarse counter has counted in so many ticks, unless the vehicle has told a fuel rate."""
    if last_reading(state, FUEL) == 0 and changes_of(state, FUEL) == 0:
        _add_fuel(state, amount, 1, 0)
        state[TRIP_COARSE_TICKS] += ticks
        if not ever_heard(state, FUEL):
            state[TRIP_FUEL_TICKS] += ticks


@hot
def add_to_totals(state: Ints) -> None:
    """Once a tick: add the time that each new reading of speed and fuel closes."""
    idling = is_idling(state)

    ticks = joined_ticks(state, SPEED)
    if ticks:
        _accumulate(state, TRIP_DISTANCE, _mean_since_last(state, SPEED), ticks)
        state[TRIP_DISTANCE_TICKS] += ticks
        _count_slow_time(state, ticks)
        if idling:
            state[TRIP_IDLE_TICKS] += ticks

    ticks = joined_ticks(state, FUEL)
    state[TRIP_FUEL_TICKS] += ticks
    is_metered = state[METERED] != UNKNOWN
    if is_metered and trusted(state, FUEL) != UNKNOWN:
        _add_fuel(state, state[METERED], 1, idling)
        if ticks == 0:  # a meter's first amount needs no earlier rate
            state[TRIP_FUEL_TICKS] += state[METERED_TICKS]
        ticks = ticks - state[METERED_TICKS] if ticks > state[METERED_TICKS] + 1 else 0  # what the meter lost
    if ticks:
        _add_fuel(state, _mean_since_last(state, FUEL), ticks, idling)
        if is_metered or source_of(state, FUEL) >= AIR_FLOW_SOURCE:
            state[TRIP_ESTIMATED_TICKS] += ticks
