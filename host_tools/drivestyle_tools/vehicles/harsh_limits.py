"""What counts as a harsh event, by class of vehicle. A profile's [harsh] table can set each limit."""

from typing import NamedTuple

from .keys import Keys


class HarshLimits(NamedTuple):
    acceleration_mps2: float
    braking_mps2: float
    cornering_mps2: float
    close_following_s: float


CAR_LIMITS = HarshLimits(3.0, 3.5, 4.0, 0.9)
CLASS_LIMITS = {"car": CAR_LIMITS, "electric": CAR_LIMITS, "heavy": HarshLimits(2.0, 3.0, 3.0, 1.2)}
LOWEST, HIGHEST = 0.2, 10  # in m/s², and in seconds alike


def harsh_limits(profile: Keys, vehicle_class: str) -> HarshLimits:
    """Those of the class, with what the profile's [harsh] table sets."""
    keys = profile.table("harsh", HarshLimits._fields)
    usual = CLASS_LIMITS[vehicle_class]._asdict()
    return HarshLimits(*(keys.number(name, LOWEST, HIGHEST) or limit for name, limit in usual.items()))
