"""Each style's name in a driver's words, and its economy, from its centre."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from drivestyle.sensing.sampled import WHOLE_SHARE

STANDING_KPH = 6
SPEED_NAMES = ((25, "crawling"), (60, "slow cruising"), (110, "cruising"), (np.inf, "fast cruising"))
# Accelerations count in standard deviations of the vehicle's own, since a truck's hard is a car's gentle.
BRAKING, COASTING, ACCELERATING, HARD = -1.2, -0.25, 0.4, 1.5
SLOWEST_KPH = 4  # fuel for each kilometre has no value at a standstill


@dataclass(frozen=True)
class Centre:
    speed_kph: float
    acceleration: float  # in standard deviations
    fuel: float  # a rate, in any unit


def regime(centre: Centre) -> str:
    if centre.acceleration >= HARD:
        return "hard acceleration"
    if centre.acceleration >= ACCELERATING:
        return "accelerating"
    if centre.acceleration <= BRAKING:
        return "braking"
    if centre.speed_kph < STANDING_KPH:
        return "standing"
    if centre.acceleration <= COASTING:
        return "coasting"
    return next(name for below_kph, name in SPEED_NAMES if centre.speed_kph < below_kph)


def name_styles(centres: list[Centre]) -> tuple[str, ...]:
    """Styles of one regime are told apart by their speed or, at the same speed, by their load."""
    names = [regime(centre) for centre in centres]
    uses = Counter(names)
    for index, centre in enumerate(centres):
        if uses[names[index]] > 1 and centre.speed_kph >= STANDING_KPH:
            names[index] += f" near {round(centre.speed_kph, -1):.0f} km/h"
    for name, count in Counter(names).items():
        if count > 1:
            twins = sorted(
                (i for i, other in enumerate(names) if other == name), key=lambda i: centres[i].fuel
            )
            loads = ["light load", "heavy load"] if count == 2 else [f"load {n + 1}" for n in range(count)]
            for twin, load in zip(twins, loads, strict=True):
                names[twin] = f"{name}, {load}"
    return tuple(names)


def _thirst(centre: Centre) -> float:
    return centre.fuel / max(centre.speed_kph, SLOWEST_KPH)


def _braked_away(centre: Centre, moving: list[Centre]) -> float:
    """The fuel for each kilometre that wins back the speed lost, less what drag would have taken anyway."""
    steadiest = min(moving, key=lambda other: abs(other.acceleration))
    hardest = max(moving, key=lambda other: other.acceleration)
    if (gained := hardest.acceleration - steadiest.acceleration) < ACCELERATING:
        return 0
    price = max(_thirst(hardest) - _thirst(steadiest), 0) / gained
    return max(price * (steadiest.acceleration - centre.acceleration) - max(_thirst(steadiest), 0), 0)


def economies(centres: list[Centre]) -> tuple[int, ...]:
    """From 10,000 for the least fuel for each kilometre, burnt or braked away, down to 0 for the most."""
    moving = [centre for centre in centres if centre.speed_kph >= STANDING_KPH] or centres
    thirsts = np.array([_thirst(centre) + _braked_away(centre, moving) for centre in centres])
    shares = 1 - (thirsts - thirsts.min()) / (np.ptp(thirsts) or 1)
    return tuple(np.rint(WHOLE_SHARE * shares).astype(int).tolist())
