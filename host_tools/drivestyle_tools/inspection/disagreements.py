"""Compare the signals and controllers that report the same quantity."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from drivestyle.sensing.frames import EXTENDED

from ..vehicles.profile import Binding
from ..vehicles.vehicle import Vehicle
from .signals import carried_by, message_traces
from .survey import Survey
from .traces import Series

# Each quantity's unit, and the difference in it that sound sources may have beside TOLERANCE.
COMPARED = {"speed": ("km/h", 3), "fuel": ("L/h", 0.5), "engine_speed": ("rpm", 100)}
TOLERANCE = 0.1
FEWEST_SECONDS = 5


class Claim(NamedTuple):
    """What one signal of one controller said in each second."""

    origin: str
    by_second: Series

    def text(self, unit: str) -> str:
        lowest, highest = np.nanmin(self.by_second), np.nanmax(self.by_second)
        ends = dict.fromkeys(f"{end:,.{int(unit == 'L/h')}f}" for end in (lowest, highest))
        return f"{self.origin} {'says' if lowest < highest else 'always says'} {' to '.join(ends)} {unit}"


def _claims(
    vehicle: Vehicle, binding: Binding, unit: str, survey: Survey, channels: Mapping[int, str]
) -> Iterator[Claim]:
    found = vehicle.find(binding)
    for bus in (each for each in survey.buses if each.name == channels.get(found.bus)):
        for can_id in sorted(carried_by(bus, found.ids)):
            alone = replace(
                survey, streams={k: v for k, v in survey.streams.items() if k == (bus.name, can_id)}
            )
            protocol = vehicle.buses[found.bus].protocol
            for trace in message_traces(found.file, found.message, bus, protocol, alone):
                if trace.name == found.signal.name and np.isfinite(trace.by_second).any():
                    scale = binding.scale(trace.unit) / binding.quantity.units[unit]
                    digits = 8 if can_id & EXTENDED else 3
                    origin = f"{binding.signal} in {can_id & ~EXTENDED:0{digits}X}"
                    yield Claim(origin, np.abs(trace.by_second * scale))


def _differ(first: Series, second: Series, slack: float) -> bool:
    """In most of the seconds in which both spoke and either showed something."""
    larger = np.maximum(first, second)
    telling = larger > slack
    apart = np.abs(first - second)[telling] > slack + TOLERANCE * larger[telling]
    return len(apart) >= FEWEST_SECONDS and bool(apart.mean() > 0.5)


def disagreements(vehicle: Vehicle, survey: Survey, channels: Mapping[int, str]) -> Iterator[str]:
    """A paragraph for each quantity whose sources disagree. `channels` names each bus's channel."""
    for name, (unit, slack) in COMPARED.items():
        bindings = [
            each for each in vehicle.profile.bindings if each.name == name and unit in each.quantity.units
        ]
        claims = [claim for each in bindings for claim in _claims(vehicle, each, unit, survey, channels)]
        if any(_differ(a.by_second, b.by_second, slack) for a, b in combinations(claims, 2)):
            yield (
                f"The sources of {name.replace('_', ' ')} disagree: "
                f"{'; '.join(claim.text(unit) for claim in claims)}. "
                "The first that says anything but 0 is used."
            )
