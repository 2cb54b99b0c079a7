"""What a reader of a trip's summary should know about how far it can be trusted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing import layout
from drivestyle.sensing.record import ever_heard, known_ticks_of, source_of
from drivestyle.sensing.sampled import SLOW_MS
from drivestyle.sensing.sources import AIR_FLOW_SOURCE, MANIFOLD_SOURCE

from ..vehicles.quantities import QUANTITIES
from ..vehicles.vehicle import Vehicle
from .totals import TRIFLING_SHARE, has_coarse_fuel

WELL_KNOWN = 0.95  # of the trip
GRACE_S = 3  # signals take a moment to start
ONE_KM = 100  # as TRIP_DISTANCE counts it; a shorter trip may be one long braking
# These only serve to work out another signal, which has its own note.
INDIRECT = (
    layout.PETROL,
    layout.AIR_FLOW,
    layout.MANIFOLD_PRESSURE,
    layout.INTAKE_TEMPERATURE,
    layout.BATTERY_CURRENT,
    layout.VOLTAGE,
)


class Coverage(NamedTuple):
    """How well one signal was heard over a whole trip."""

    known_s: float
    intervals: int  # between readings, apart from dropouts
    intervals_s: float

    @property
    def period_s(self) -> float:
        """The mean time between readings; 0 after a single one."""
        return self.intervals_s / max(self.intervals, 1)


def _seconds(ticks: int) -> float:
    return int(ticks) / layout.TICKS_PER_SECOND


def _span(seconds: float, duration_s: float) -> str:
    time = f"{seconds:.0f} s" if seconds < 600 else f"{seconds / 60:,.0f} min"
    share = seconds / duration_s
    return f"{time} of the trip ({share:.{0 if 0.01 <= share <= 0.99 else 1}%})"


def coverage(state: NDArray[np.int32], vehicle: Vehicle) -> dict[str, Coverage]:
    """For each quantity that was heard in this trip."""
    other_supply = "fuel" if vehicle.electric else "power"
    return {
        name: Coverage(
            _seconds(known_ticks_of(state, quantity.signal)),
            int(state[quantity.signal + layout.INTERVALS]),
            _seconds(state[quantity.signal + layout.INTERVAL_TICKS]),
        )
        for name, quantity in QUANTITIES.items()
        if ever_heard(state, quantity.signal) and name != other_supply
    }


def _slow_speed_notes(state: NDArray[np.int32], speed: Coverage, duration_s: float) -> Iterator[str]:
    slow_s = _seconds(state[layout.SLOW_TICKS])
    needs = f"acceleration, the forecast and behaviour need a reading at least every {SLOW_MS // 1000} s"
    if slow_s and slow_s >= speed.intervals_s:
        yield (
            f"Speed comes once in {speed.period_s:.1f} s. That gives totals and a rough style; {needs}, and "
            "are unknown."
        )
    elif slow_s > TRIFLING_SHARE * duration_s:
        yield (
            f"For {_span(slow_s, duration_s)}, speed came too seldom for more than totals and a rough style: "
            f"{needs}."
        )


def _fuel_notes(state: NDArray[np.int32], vehicle: Vehicle, heard: dict[str, Coverage]) -> Iterator[str]:
    fuel_s, estimated_s = (
        _seconds(state[layout.TRIP_FUEL_TICKS]),
        _seconds(state[layout.TRIP_ESTIMATED_TICKS]),
    )
    used, unit = ("Energy", "kWh") if vehicle.electric else ("Fuel", "L")
    if has_coarse_fuel(state):
        step = state[layout.LEAST_COARSE_STEP] / layout.PARTS / 1000
        steps = f"moves in steps of {step:.2g} {unit}" if step else "did not move"
        yield f"{used} comes from a counter that {steps}. The total may be one step off, and has no rate."
    elif estimated_s > TRIFLING_SHARE * fuel_s:
        part = "" if estimated_s >= WELL_KNOWN * fuel_s else f" for {estimated_s / fuel_s:.0%} of its time"
        litres, efficiency = vehicle.profile.displacement_l, vehicle.profile.volumetric_efficiency
        source = source_of(state, layout.FUEL)
        is_counted = source < AIR_FLOW_SOURCE and state[layout.METER_KIND] in (layout.AMOUNT, layout.COUNTER)
        if is_counted or not (litres or "air_flow" in heard):
            yield f"{used} is an estimate{part}, because readings that count it were lost."
        elif source == MANIFOLD_SOURCE or "air_flow" not in heard:
            yield (
                f"Fuel is a rough estimate from manifold pressure{part}, for {litres:g} L at a "
                f"volumetric_efficiency of {efficiency:g}."
            )
        else:
            yield f"Fuel is an estimate from air flow{part}, at 14.7 parts of air to one of petrol."
    elif not fuel_s and state[layout.METER_KIND] == layout.AMOUNT:
        yield f"{used} is unknown: too many of the frames that count it were lost."
    elif "fuel" not in heard and "air_flow" in heard:
        yield (
            "Fuel is unknown: there was no fuel rate, and air flow tells it only for a petrol engine. "
            'If this is one, say fuel_type = "petrol" in a profile.'
        )
    elif not vehicle.electric and "fuel" not in heard and "manifold_pressure" in heard:
        yield (
            "Fuel is unknown. For a petrol engine, manifold pressure tells it together with engine speed and "
            'intake temperature, once a profile has fuel_type = "petrol" and displacement_l, in litres.'
        )
    if vehicle.electric and state[layout.TRIP_FUEL] < 0 and state[layout.TRIP_DISTANCE] >= ONE_KM:
        yield (
            "The battery gained energy. Unless the trip ran downhill, this vehicle counts discharge as "
            "negative: add sign = -1 to its power or current in a profile."
        )


def _gap_notes(state: NDArray[np.int32], heard: dict[str, Coverage], duration_s: float) -> Iterator[str]:
    """The first and the last reading of a signal seldom fall on the very ends of the trip. That is no gap."""
    totals = {
        "speed": ("distance", layout.TRIP_DISTANCE_TICKS),
        "fuel": ("fuel total", layout.TRIP_FUEL_TICKS),
        "power": ("energy total", layout.TRIP_FUEL_TICKS),
    }
    for name, signal in heard.items():
        words = name.replace("_", " ")
        if name in totals:
            total, covered = totals[name]
            missed_s = duration_s - _seconds(state[covered])
            if missed_s > 1 + 2 * signal.period_s:
                yield f"The {total} leaves out {_span(missed_s, duration_s)}, for which {words} was unknown."
            continue
        is_patchy = signal.known_s + GRACE_S + 2 * signal.period_s < WELL_KNOWN * duration_s
        if is_patchy and QUANTITIES[name].signal not in INDIRECT:
            yield f"{words.capitalize()} was known for only {signal.known_s / duration_s:.0%} of the trip."


def lost_frame_notes(state: NDArray[np.int32]) -> Iterator[str]:
    if lost := state[layout.LOST_FRAMES]:
        yield (
            f"The unit could not keep up with the bus, and lost frames: {lost:,} at most. "
            "Totals may be low, and brief events may be missing."
        )


def trip_notes(state: NDArray[np.int32], vehicle: Vehicle, cruise_share: float) -> Iterator[str]:
    """Sentences on the trip whose totals `state` holds. Each is true of the trip as a whole."""
    duration_s = _seconds(state[layout.TRIP_TICKS])
    heard = coverage(state, vehicle)
    yield from _slow_speed_notes(state, heard["speed"], duration_s)
    yield from _fuel_notes(state, vehicle, heard)
    if has_coarse_fuel(state):  # it has no record of its own, but its total may have gaps
        heard["power" if vehicle.electric else "fuel"] = Coverage(0, 1, GRACE_S)
    yield from _gap_notes(state, heard, duration_s)
    yield from lost_frame_notes(state)
    if cruise_share > 1 - WELL_KNOWN:
        yield f"Cruise control drove for {cruise_share:.0%} of the trip. That time is not scored."
