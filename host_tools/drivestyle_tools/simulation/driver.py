"""The driver of the recorded vehicle, who chooses an acceleration twice a second.

SUMO's own car-following models hold a speed exactly or jitter around it. People drift, change their
minds and ease into each action, and those are the things that the behaviour words measure.
"""

import math
from dataclasses import dataclass
from random import Random

from .habits import Habits
from .vehicles import Vehicle

STEP_S = 0.5
STANDING_GAP_M = 2.0
REFLEX_HEADWAY_S = 0.3  # nearer than this, anyone brakes as hard as it takes
HARDEST_BRAKING_MPS2 = 8.0
CRUISE_RESPONSE_S = 4.0
CRUISE_FROM_MPS = 21.0


@dataclass(frozen=True)
class Lead:
    gap_m: float
    speed_mps: float
    acceleration_mps2: float


@dataclass
class Drift:
    """A random value of unit spread that forgets its past in `memory_s`."""

    memory_s: float
    value: float = 0.0

    def step(self, random: Random) -> float:
        kept = math.exp(-STEP_S / self.memory_s)
        self.value = kept * self.value + math.sqrt(1 - kept * kept) * random.gauss(0, 1)
        return self.value


class Driver:
    def __init__(self, habits: Habits, vehicle: Vehicle, likes_cruise: bool, random: Random) -> None:
        self.habits = habits
        self.cruising = False
        self._vehicle = vehicle
        self._likes_cruise = likes_cruise
        self._random = random
        self._acceleration = 0.0
        self._whim = 0.0
        self._foot = Drift(2.5)
        self._gap = Drift(20.0)
        self._vigour = Drift(25.0)
        self._mood = Drift(60.0)

    def decide(
        self,
        speed: float,
        limit_mps: float,
        grade: float,
        lead: Lead | None,
        slow_points: list[tuple[float, float]],
    ) -> float:
        """The acceleration for the next step. `slow_points` are (distance, speed limit there)."""
        habits, random = self.habits, self._random
        vigour = self._vehicle.agility * math.exp(0.27 * self._vigour.step(random))
        # At speed, people use less of both pedals.
        pull = habits.acceleration_mps2 * vigour / (1 + (speed / 21) ** 2)
        braking = habits.braking_mps2 * vigour / (1 + (speed / 34) ** 2)

        # Calm spells and busy ones alternate.
        unrest = self._vehicle.agility * min(math.exp(0.55 * self._mood.step(random)), 1.7)

        free = self._free_acceleration(speed, limit_mps, unrest)
        wanted = min(max(free, -0.6 * braking), pull)
        unhindered = wanted
        for distance_m, limit_there in slow_points:
            needed = (speed**2 - (limit_there * habits.speed_factor) ** 2) / (
                2 * max(distance_m, 0.3 * speed, 0.1)
            )
            if needed > 0.55 * braking:
                wanted = min(wanted, -min(needed * needed / braking, 1.25 * needed))
            elif limit_there == 0 and distance_m < 4:
                wanted = min(wanted, -speed - 0.1)
        headway_s = habits.headway_s * math.exp(0.25 * self._gap.step(random))
        if lead:
            wanted = min(wanted, self._following_acceleration(speed, lead, headway_s, braking))
        self._work_cruise(speed, wanted < unhindered - 0.15, free)

        if not self.cruising:
            wanted += habits.unsteadiness_mps2 * unrest * self._foot.step(random) * min(speed / 3, 1)
        wanted = max(min(wanted, self._vehicle.greatest_acceleration(speed, grade)), -HARDEST_BRAKING_MPS2)
        urgent = wanted < -1.5 * braking
        self._acceleration += (0.75 if urgent else 0.45) * (wanted - self._acceleration)
        self._acceleration = max(self._acceleration, -speed / STEP_S)
        return self._acceleration

    def _free_acceleration(self, speed: float, limit_mps: float, unrest: float) -> float:
        habits = self.habits
        usual = min(limit_mps * habits.speed_factor, self._vehicle.top_speed_mps)
        if self.cruising:
            return (usual - speed) / CRUISE_RESPONSE_S
        if self._random.random() < STEP_S / habits.whim_s:
            self._whim = max(-2.2, min(unrest * self._random.gauss(0, 1), 2.2))
        whim_mps = self._whim * habits.whim_mps * min(1, (limit_mps / 25) ** 0.5)
        shortfall = min(usual + whim_mps, self._vehicle.top_speed_mps) - speed
        # Town speeds are reached briskly, motorway speeds at leisure.
        return shortfall / (habits.response_s * min(1.15, 0.3 + speed / 32))

    def _following_acceleration(self, speed: float, lead: Lead, headway_s: float, braking: float) -> float:
        spare_m = lead.gap_m - STANDING_GAP_M - headway_s * speed
        closing_wanted = spare_m / (1.2 * self.habits.response_s * min(1, 0.35 + speed / 25))
        if spare_m > 0:
            closing_wanted = min(closing_wanted, math.sqrt(braking * spare_m))
        closing = speed - lead.speed_mps
        wanted = (closing_wanted - closing) / (1 + 0.9 * headway_s)
        if lead.speed_mps < 0.3 and lead.gap_m < 2 * STANDING_GAP_M:
            wanted = min(wanted, -speed - 0.1)
        room_m = max(lead.gap_m - STANDING_GAP_M - 0.6 * max(closing, 0), 0.2)
        needed = max(closing, 0) ** 2 / (2 * room_m)
        if lead.acceleration_mps2 < -0.5:
            stopping_m = lead.speed_mps**2 / (-2 * lead.acceleration_mps2)
            needed = max(needed, speed**2 / (2 * (room_m + stopping_m)))
        if closing > 0 and room_m < REFLEX_HEADWAY_S * speed + 0.5:
            return min(wanted, lead.acceleration_mps2 - 1.5 * closing - 0.3)
        if needed > 0.8 * braking:
            return min(max(wanted, -1.3 * needed), -needed)
        return max(wanted, -braking)

    def _work_cruise(self, speed: float, hindered: bool, free_acceleration: float) -> None:
        if hindered or speed < CRUISE_FROM_MPS:
            self.cruising = False
        elif self._likes_cruise and abs(free_acceleration) < 0.15 and self._random.random() < STEP_S / 25:
            self.cruising = True
