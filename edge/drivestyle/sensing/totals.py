"""Distance, fuel and idling, by the trapezoid rule between readings. Nothing is added across a gap."""

from ..arithmetic.port import Ints, hot
from .layout import (
    CURRENT,
    ENGINE_SPEED,
    FUEL,
    METERED,
    PARTS,
    POWER_TAKE_OFF,
    PREVIOUS,
    SPAN_TICKS,
    SPEED,
    TRIP_DISTANCE,
    TRIP_FUEL,
    TRIP_FUEL_TICKS,
    TRIP_IDLE_FUEL,
    TRIP_IDLE_TICKS,
    VALUE,
)
from .sampled import UNKNOWN

STANDING = 100  # 1 km/h
RUNNING_RPM = 200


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
def add_to_totals(state: Ints) -> None:
    fuel = state[FUEL + CURRENT]
    standing = is_standing(state)
    idling = 0
    if (fuel > 0 or state[ENGINE_SPEED + CURRENT] >= RUNNING_RPM) and state[POWER_TAKE_OFF + CURRENT] != 1:
        idling = standing

    ticks = state[SPEED + SPAN_TICKS]
    if ticks:
        _add(state, TRIP_DISTANCE, _middle(state, SPEED), ticks)
        if idling:
            state[TRIP_IDLE_TICKS] += ticks

    rate, ticks = _middle(state, FUEL), state[FUEL + SPAN_TICKS]
    state[TRIP_FUEL_TICKS] += ticks
    if state[METERED] != UNKNOWN and fuel != UNKNOWN:
        rate, ticks = state[METERED], 1
    if ticks and (rate >= 0 or standing == 0):  # power that comes in at a standstill is from a charger
        _add(state, TRIP_FUEL, rate, ticks)
        if idling:
            _add(state, TRIP_IDLE_FUEL, rate, ticks)
