"""What tells the three kinds of driver apart, and how much one person differs from the next."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np

TEMPERS = {"careful": -1.0, "moderate": 0.0, "aggressive": 1.0}

# Spreads, on the scale of TEMPERS.
PERSON_SPREAD = 0.1  # of all of a person's habits together
HABIT_SPREAD = 0.2  # of each habit on its own
DAY_SPREAD = 0.07  # from trip to trip


@dataclass(frozen=True)
class Habits:
    speed_factor: float  # of the limit
    headway_s: float
    acceleration_mps2: float  # from rest
    braking_mps2: float
    response_s: float  # in which a difference from the wanted speed is made up
    whim_mps: float  # spread of the wanted speed
    whim_s: float  # mean time between changes of the wanted speed
    unsteadiness_mps2: float  # of the foot on the pedal
    weaving_m: float
    signalling: float  # chance of using the lamp
    pushiness: float  # SUMO's eagerness to overtake, and to accept small gaps
    revving: float  # part of the engine's range used before changing up


_CAREFUL_MODERATE_AGGRESSIVE = {
    "speed_factor": (0.94, 1.02, 1.12),
    "headway_s": (2.7, 1.6, 0.75),
    "acceleration_mps2": (1.0, 1.9, 3.0),
    "braking_mps2": (0.8, 1.5, 2.6),
    "response_s": (12.0, 6.2, 3.2),
    "whim_mps": (0.8, 2.0, 4.0),
    "whim_s": (60.0, 40.0, 16.0),
    "unsteadiness_mps2": (0.035, 0.06, 0.13),
    "weaving_m": (0.17, 0.2, 0.25),
    "signalling": (0.97, 0.88, 0.65),
    "pushiness": (1.0, 1.5, 2.6),
    "revving": (0.25, 0.36, 0.6),
}


def draw_quirks(random: Random) -> dict[str, float]:
    """How far one person's habits lie from those typical of their kind."""
    person = random.gauss(0, PERSON_SPREAD)
    return {name: person + random.gauss(0, HABIT_SPREAD) for name in _CAREFUL_MODERATE_AGGRESSIVE}


def draw_habits(kind: str, quirks: dict[str, float], random: Random) -> Habits:
    """The habits of that person on one trip."""
    temper = TEMPERS[kind] + random.gauss(0, DAY_SPREAD)
    habits = {}
    for name, typical in _CAREFUL_MODERATE_AGGRESSIVE.items():
        curve = np.polyfit(list(TEMPERS.values()), np.log(typical), 2)
        habits[name] = math.exp(np.polyval(curve, temper + quirks[name]))
    return Habits(**habits)
