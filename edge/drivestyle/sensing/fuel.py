"""Fuel rate or power, worked out from what the vehicle reports in its place."""

from ..arithmetic.port import Ints
from .layout import (
    AIR_FLOW,
    BATTERY_CURRENT,
    BURNS_PETROL,
    ENGINE_SPEED,
    INTAKE_TEMPERATURE,
    MANIFOLD_PRESSURE,
    PETROL,
    SWEPT_PETROL,
    VOLTAGE,
)
from .meter import offer_rate
from .record import age_ms_of, ever_heard, just_heard, last_reading, period_ms_of, source_of, trusted
from .sampled import UNKNOWN
from .sources import AIR_FLOW_SOURCE, BATTERY_SOURCE, FIRST_WAIT_MS, MANIFOLD_SOURCE, sender_of

FREEZING_K = 273
SWEPT_PETROL_BITS = 8


def _is_recent(state: Ints, signal: int) -> bool:
    """Whether its latest reading can go with one of this tick, even if it has had only one so far."""
    if just_heard(state, signal) or trusted(state, signal) != UNKNOWN:
        return True
    has_one_reading = ever_heard(state, signal) and period_ms_of(state, signal) == 0
    return has_one_reading and age_ms_of(state, signal) < FIRST_WAIT_MS


def _burns_petrol(table: Ints, state: Ints, air_signal: int) -> bool:
    """By the profile, or else by the bus.

    Controllers that know nothing of the engine answer "spark ignition" by default. Their addresses come after
    that of the engine's, which is the one that measures the air.
    """
    if table[BURNS_PETROL] != UNKNOWN:
        return table[BURNS_PETROL] == 1
    from_engine = sender_of(source_of(state, PETROL)) <= sender_of(source_of(state, air_signal))
    return from_engine and last_reading(state, PETROL) == 1


def _petrol_by_speed_density(table: Ints, state: Ints) -> int:
    """The ml/h that the air in the cylinders burns. Its density goes as pressure over temperature."""
    kelvin = FREEZING_K + last_reading(state, INTAKE_TEMPERATURE) // 10
    air = last_reading(state, MANIFOLD_PRESSURE) * last_reading(state, ENGINE_SPEED) // kelvin
    return air * table[SWEPT_PETROL] >> SWEPT_PETROL_BITS


def work_out_fuel(table: Ints, state: Ints) -> None:
    """Offer a fuel rate for each stand-in that has been heard since the last tick.

    This waits for the tick, so that the order of readings within a row or a frame does not matter.
    """
    if just_heard(state, BATTERY_CURRENT) and _is_recent(state, VOLTAGE):
        offer_rate(
            state, last_reading(state, BATTERY_CURRENT) * last_reading(state, VOLTAGE) // 100, BATTERY_SOURCE
        )
    if just_heard(state, AIR_FLOW) and _burns_petrol(table, state, AIR_FLOW):
        offer_rate(state, last_reading(state, AIR_FLOW), AIR_FLOW_SOURCE)
    if table[SWEPT_PETROL] and just_heard(state, MANIFOLD_PRESSURE) and _is_recent(state, ENGINE_SPEED):
        # Temperature changes slowly, and is often asked for seldom.
        has_temperature = ever_heard(state, INTAKE_TEMPERATURE) or just_heard(state, INTAKE_TEMPERATURE)
        if has_temperature and _burns_petrol(table, state, MANIFOLD_PRESSURE):
            offer_rate(state, _petrol_by_speed_density(table, state), MANIFOLD_SOURCE)
