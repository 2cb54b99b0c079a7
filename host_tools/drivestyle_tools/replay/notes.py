"""What a reader of a trip's summary should know about how far it can be trusted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing import layout
from drivestyle.sensing.sampled import SLOW_MS

from ..vehicles.quantities import QUANTITIES
from ..vehicles.vehicle import Vehicle

WELL_KNOWN = 0.95  # of the trip
GRACE_S = 3  # signals take a moment to start
LONG_ENOUGH = 100  # 1 km; a shorter trip may be one long braking


class Coverage(NamedTuple):
    known_s: float
    period_s: float  # 0 after a single reading


def coverage(state: NDArray[np.int32], vehicle: Vehicle) -> dict[str, Coverage]:
    """For each quantity that was heard in this trip."""
    names = ["power" if vehicle.electric else "fuel"]
    names += [name for name, quantity in QUANTITIES.items() if quantity.signal != layout.FUEL]
    records = {name: state[QUANTITIES[name].signal :].tolist() for name in names}
    return {
        name: Coverage(record[layout.KNOWN_TICKS] / layout.TICKS_PER_SECOND, record[layout.PERIOD_MS] / 1000)
        for name, record in records.items()
        if record[layout.LIMIT_MS]
    }


def trip_notes(state: NDArray[np.int32], vehicle: Vehicle, cruise_share: float) -> Iterator[str]:
    duration_s = state[layout.TRIP_TICKS] / layout.TICKS_PER_SECOND
    heard = coverage(state, vehicle)
    if (period_s := heard["speed"].period_s) > SLOW_MS / 1000:
        yield (
            f"Speed comes once in {period_s:.1f} s. That gives totals and a rough style; acceleration, the "
            f"forecast and behaviour need a reading at least every {SLOW_MS // 1000} s, and are unknown."
        )
    if state[layout.TRIP_FUEL_ESTIMATED]:
        yield "Fuel is an estimate from air flow, at 14.7 parts of air to one of petrol."
    elif "fuel" not in heard and any(binding.name == "air_flow" for binding in vehicle.profile.bindings):
        yield (
            "Fuel is unknown: there was no fuel rate, and air flow tells it only for a petrol engine. "
            'If this is one, say fuel_type = "petrol" in a profile.'
        )
    if vehicle.electric and state[layout.TRIP_FUEL] < 0 and state[layout.TRIP_DISTANCE] >= LONG_ENOUGH:
        yield (
            "The battery gained energy. Unless the trip ran downhill, this vehicle counts discharge as "
            "negative: add sign = -1 to its power or current in a profile."
        )
    for name, (known_s, period_s) in heard.items():
        if name != "petrol" and known_s + GRACE_S + 2 * period_s < WELL_KNOWN * duration_s:
            effect = ", so its total leaves out the rest" if name in ("speed", "fuel", "power") else ""
            words = name.replace("_", " ").capitalize()
            yield f"{words} was known for only {known_s / duration_s:.0%} of the trip{effect}."
    if cruise_share > 1 - WELL_KNOWN:
        yield f"Cruise control drove for {cruise_share:.0%} of the trip. That time is not scored."
