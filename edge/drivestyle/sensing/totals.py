"""Distance, fuel and idling, by the trapezoid rule between readings. A long gap adds nothing."""

from ..arithmetic.port import Ints, hot
from .fuel import AIR_FLOW_SOURCE
from .layout import (
    CONFIRMED_DISTANCE,
    CONFIRMED_DISTANCE_PARTS,
    CONFIRMED_DISTANCE_TICKS,
    CURRENT,
    ENGINE_SPEED,
    FUEL,
    METERED,
    METERED_TICKS,
    PARTS,
    PERIOD_MS,
    POWER_TAKE_OFF,
    PREVIOUS,
    SLOW_TICKS,
    SLOWING_TICKS,
    SOURCE,
    SPAN_TICKS,
    SPEED,
    TICK_MS,
    TRIP_DISTANCE,
    TRIP_DISTANCE_PARTS,
    TRIP_DISTANCE_TICKS,
    TRIP_ESTIMATED_TICKS,
    TRIP_FUEL,
    TRIP_FUEL_TICKS,
    TRIP_IDLE_FUEL,
    TRIP_IDLE_TICKS,
    VALUE,
)
from .sampled import SLOW_MS, UNKNOWN

STANDING = 100  # 1 km/h
RUNNING_RPM = 200
TRACE_FUEL = 400  # ml/h; an air-flow meter reads up to this much in a hybrid whose engine has stopped


@hot
def _add(state: Ints, total: int, rate: int, ticks: int) -> None:
    parts = state[total + 1] + rate % PARTS * ticks
    state[total] += rate // PARTS * ticks + parts // PARTS
    state[total + 1] = parts % PARTS


@hot
def _middle(state: Ints, signal: int) -> int:
    return (state[signal + PREVIOUS] + state[signal + VALUE]) // 2


@hot
def is_standing(state: Ints) -> int:
    speed = state[SPEED + CURRENT]
    return 1 if speed >= 0 and speed < STANDING else 0


@hot
def is_idling(state: Ints) -> int:
    """1 while the vehicle stands with its engine running, and drives no power take-off."""
    rpm = state[ENGINE_SPEED + CURRENT]
    running = rpm >= RUNNING_RPM or state[FUEL + CURRENT] > (0 if rpm == UNKNOWN else TRACE_FUEL)
    return is_standing(state) if running and state[POWER_TAKE_OFF + CURRENT] != 1 else 0


def confirm_distance(state: Ints) -> None:
    """Speed has changed, so the distance up to here did not come from a stuck sensor."""
    state[CONFIRMED_DISTANCE] = state[TRIP_DISTANCE]
    state[CONFIRMED_DISTANCE_PARTS] = state[TRIP_DISTANCE_PARTS]
    state[CONFIRMED_DISTANCE_TICKS] = state[TRIP_DISTANCE_TICKS]


def take_back_distance(state: Ints) -> None:
    """Speed has turned out to be stuck: what it added since it last changed was made up."""
    state[TRIP_DISTANCE] = state[CONFIRMED_DISTANCE]
    state[TRIP_DISTANCE_PARTS] = state[CONFIRMED_DISTANCE_PARTS]
    state[TRIP_DISTANCE_TICKS] = state[CONFIRMED_DISTANCE_TICKS]


def _count_slow_time(state: Ints, ticks: int) -> None:
    """The period follows a change of rate with some delay, so the intervals that made it slow count too."""
    state[SLOWING_TICKS] = state[SLOWING_TICKS] + ticks if ticks * TICK_MS > SLOW_MS else 0
    if state[SPEED + PERIOD_MS] > SLOW_MS:
        state[SLOW_TICKS] += max(state[SLOWING_TICKS], ticks)
        state[SLOWING_TICKS] = 0


def _add_fuel(state: Ints, rate: int, ticks: int, idling: int) -> None:
    if rate >= 0 or is_standing(state) == 0:  # power that comes in at a standstill is from a charger
        _add(state, TRIP_FUEL, rate, ticks)
        if idling:
            _add(state, TRIP_IDLE_FUEL, rate, ticks)


@hot
def add_to_totals(state: Ints) -> None:
    """Once a tick: add the time that each new reading of speed and fuel closes."""
    fuel = state[FUEL + CURRENT]
    idling = is_idling(state)

    ticks = state[SPEED + SPAN_TICKS]
    if ticks:
        _add(state, TRIP_DISTANCE, _middle(state, SPEED), ticks)
        state[TRIP_DISTANCE_TICKS] += ticks
        _count_slow_time(state, ticks)
        if idling:
            state[TRIP_IDLE_TICKS] += ticks

    ticks = state[FUEL + SPAN_TICKS]
    state[TRIP_FUEL_TICKS] += ticks
    if state[FUEL + SOURCE] == AIR_FLOW_SOURCE:
        state[TRIP_ESTIMATED_TICKS] += ticks
    if state[METERED] != UNKNOWN and fuel != UNKNOWN:
        _add_fuel(state, state[METERED], 1, idling)
        if ticks == 0:  # a meter's first amount needs no earlier rate
            state[TRIP_FUEL_TICKS] += state[METERED_TICKS]
        ticks = ticks - state[METERED_TICKS] if ticks > state[METERED_TICKS] + 1 else 0  # what the meter lost
    if ticks:
        _add_fuel(state, _middle(state, FUEL), ticks, idling)
