"""A trip's totals and scores, read from the core's buffers into the summary's names and units."""

from typing import Any

from drivestyle.arithmetic.port import Ints
from drivestyle.sensing import layout

from ..coaching.summary import coaching_totals
from ..model.file import Model
from .behaviour_totals import behaviour_totals
from .buffers import Buffers

TRIFLING_SHARE = 0.01  # air flow often stands in for a moment, until the first fuel rate comes
PROBLEMS = {
    "short_frames": layout.SHORT_FRAMES,
    "remote_frames": layout.REMOTE_FRAMES,
    "error_frames": layout.ERROR_FRAMES,
    "not_available": layout.NOT_AVAILABLE,
    "out_of_range": layout.OUT_OF_RANGE,
    "speed_spikes": layout.SPEED_SPIKES,
    "stale_signals": layout.STALE_SIGNALS,
    "stuck_signals": layout.STUCK_SIGNALS,
    "lost_frames": layout.LOST_FRAMES,
}


def has_coarse_fuel(state: Ints) -> bool:
    """Whether the fuel total came from a coarse counter, which does not tell when it was used."""
    return bool(2 * state[layout.TRIP_COARSE_TICKS] > state[layout.TRIP_FUEL_TICKS])


def trip_totals(buffers: Buffers, model: Model) -> dict[str, Any]:
    """It reads only the core's `trip_parts` of the buffers, which are all that a board keeps of a trip."""
    state, electric = buffers.state.data, model.vehicle_class == "electric"

    def amount(field: int, per_unit: int) -> float:
        return round((state[field] + state[field + 1] / layout.PARTS) / per_unit, 6)

    has_fuel = state[layout.TRIP_FUEL_TICKS] > 0 or amount(layout.TRIP_FUEL, 1) != 0
    has_rate = has_fuel and not has_coarse_fuel(buffers.state)
    fuel = amount(layout.TRIP_FUEL, 1000) if has_fuel else None
    idle_fuel = amount(layout.TRIP_IDLE_FUEL, 1000) if has_rate else None
    idle_ticks = state[layout.TRIP_IDLE_TICKS]

    def missed_s(covered: int) -> float:
        return max(state[layout.TRIP_TICKS] - state[covered], 0) / layout.TICKS_PER_SECOND

    fuel_missed_s = missed_s(layout.TRIP_FUEL_TICKS) if has_fuel else None
    estimated = state[layout.TRIP_ESTIMATED_TICKS] > TRIFLING_SHARE * state[layout.TRIP_FUEL_TICKS]
    return {
        "duration_s": state[layout.TRIP_TICKS] / layout.TICKS_PER_SECOND,
        "distance_km": amount(layout.TRIP_DISTANCE, 100),
        "distance_missed_s": missed_s(layout.TRIP_DISTANCE_TICKS),
        **(
            {
                "fuel_l": None,
                "energy_kwh": fuel,
                "idle_energy_kwh": idle_fuel,
                "energy_missed_s": fuel_missed_s,
            }
            if electric
            else {
                "fuel_l": fuel,
                "idle_fuel_l": idle_fuel,
                "fuel_missed_s": fuel_missed_s,
                "fuel_is_estimate": estimated if has_fuel else None,
            }
        ),
        "idle_s": idle_ticks / layout.TICKS_PER_SECOND if has_rate or idle_ticks else None,
        **coaching_totals(buffers.coach.data, fuel, idle_fuel, electric),
        **behaviour_totals(buffers.behaviour.data, model, amount(layout.TRIP_DISTANCE, 100)),
        "problems": {name: state[field] for name, field in PROBLEMS.items()},
    }
