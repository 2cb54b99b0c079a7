"""One trip through SUMO. Traffic exists only near the recorded vehicle, which keeps long trips cheap."""

import math
import tempfile
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from ..errors import UserError
from .driver import STEP_S, Driver, Lead
from .habits import Habits
from .roads import LANE_WIDTH_M, Stretch, build_network
from .vehicles import Series, Vehicle

try:
    import libsumo
    import sumo
except ImportError as error:
    raise UserError(
        f"Simulating needs SUMO ({error}). In the checkout, run: pip install '.[simulate]'"
    ) from error

EGO = "ego"
BEHIND_M, AHEAD_M = 140.0, 300.0  # the part of the road that holds traffic
RADAR_RANGE_M = 160.0
TRACKS = 6
START_M = 6.0
PARKED_S = 4.0
LANE_CHANGE_S = 4.0
STOPPING_FOR_LIGHT_MPS2 = 3.2  # a driver who would have to brake harder drives on

_OTHER_TYPES = """
<vType id="car" length="4.5" carFollowModel="IDM" accel="1.5" decel="2" tau="1.2" lcAssertive="1.3"/>
<vType id="lorry" length="12" carFollowModel="IDM" accel="0.9" decel="1.6" tau="1.6" maxSpeed="24.5"/>
"""


@dataclass(frozen=True)
class Motion:
    """What really happened, once every `STEP_S`."""

    speed_mps: Series
    position_m: Series
    lateral_m: Series  # from the centre of the rightmost lane, positive left
    grade: Series
    cruising: Series
    track_id: Series  # steps x TRACKS; 0 is no object
    track_ahead_m: Series
    track_lateral_m: Series


@dataclass
class _Other:
    start_m: float
    length_m: float
    speed_factor: float


class _Surroundings:
    """The other vehicles, made just out of sight and removed when they fall out of it."""

    def __init__(self, road: Sequence[Stretch], random: Random) -> None:
        self._road = road
        self._starts = [stretch.start_m for stretch in road]
        self._random = random
        self._others: dict[str, _Other] = {}

    def stretch_at(self, position_m: float) -> int:
        return max(bisect_right(self._starts, position_m) - 1, 0)

    def ahead_of(self, position_m: float) -> list[tuple[float, float, str]]:
        """The gap, lateral position and name of each vehicle in radar range, nearest first."""
        seen = []
        for name in libsumo.vehicle.getIDList():
            if name == EGO:
                continue
            other = self._others[name]
            ahead_m = other.start_m + libsumo.vehicle.getDistance(name) - position_m
            if not -BEHIND_M - 40 < ahead_m < AHEAD_M + 40:
                libsumo.vehicle.remove(name)
            elif other.length_m < ahead_m < RADAR_RANGE_M:
                seen.append((ahead_m - other.length_m, _lateral_m(name), name))
        return sorted(seen)

    def stir(self, position_m: float) -> None:
        """Top up the traffic, and let one of its drivers change pace."""
        random = self._random
        names = libsumo.vehicle.getIDList()
        here = self._road[self.stretch_at(position_m + AHEAD_M / 2)]
        wanted = here.vehicles_per_lane_km * here.lanes * (BEHIND_M + AHEAD_M) / 1000
        if random.random() < 0.25 * (wanted - len(names) + 1):
            from_behind = here.lanes > 1 and position_m > BEHIND_M and random.random() < 0.35
            self._add(position_m - BEHIND_M if from_behind else position_m + random.uniform(0.6, 1) * AHEAD_M)
        name = random.choice(names)
        if name != EGO and random.random() < len(names) / (4 if here.jam else 22):
            change = random.uniform(0.15, 1.2) if here.jam else random.gauss(1, 0.04)
            libsumo.vehicle.setSpeedFactor(name, self._others[name].speed_factor * change)

    def _add(self, position_m: float) -> None:
        random = self._random
        first = self.stretch_at(position_m)
        stretch = self._road[first]
        if position_m >= stretch.end_m:
            return
        name = str(len(self._others) + 1)
        lane = random.randrange(stretch.lanes)
        lorry = lane == 0 and random.random() < (0.25 if stretch.kind == "motorway" else 0.08)
        speed_factor = random.gauss(0.93 + 0.08 * lane, 0.06)
        self._others[name] = _Other(position_m, 12 if lorry else 4.5, speed_factor)
        # The end of its route is where it turns off.
        last = min(first + random.randint(1, 3 if stretch.kind == "country" else 7), len(self._road))
        libsumo.route.add(name, [str(n) for n in range(first, last)])
        place = {"departLane": str(lane), "departPos": str(position_m - stretch.start_m)}
        libsumo.vehicle.add(name, name, "lorry" if lorry else "car", departSpeed="max", **place)
        libsumo.vehicle.setSpeedFactor(name, speed_factor)


def _lateral_m(name: str) -> float:
    lane: int = libsumo.vehicle.getLaneIndex(name)
    return lane * LANE_WIDTH_M + float(libsumo.vehicle.getLateralLanePosition(name))


def _slow_points(
    road: Sequence[Stretch], here: int, position_m: float, speed_mps: float, lateral_m: float
) -> list[tuple[float, float]]:
    """The distance to each lower limit, red light and lane end within sight, and the speed there."""
    points = []
    for n in range(here, len(road) - 1):
        distance_m = road[n].end_m - position_m
        if distance_m > 450:
            break
        points.append((distance_m, road[n + 1].limit_mps))
        lane_ends = round(lateral_m / LANE_WIDTH_M) >= road[n + 1].lanes
        can_stop = speed_mps**2 < 2 * STOPPING_FOR_LIGHT_MPS2 * distance_m + 4
        lit = road[n].red_s and can_stop and distance_m < 150
        red = lit and libsumo.trafficlight.getRedYellowGreenState(str(n + 1))[0] != "G"
        if red or (lane_ends and distance_m < 150):
            points.append((distance_m - 2, 0.0))
    return points


def _adopt(habits: Habits, driver: Driver) -> None:
    """SUMO changes lanes for the driver, so it must know the pace and gaps that the driver wants."""
    driver.habits = habits
    libsumo.vehicle.setSpeedFactor(EGO, habits.speed_factor)
    libsumo.vehicle.setTau(EGO, max(habits.headway_s, STEP_S))
    libsumo.vehicle.setParameter(EGO, "laneChangeModel.lcSpeedGain", str(habits.pushiness))
    libsumo.vehicle.setParameter(EGO, "laneChangeModel.lcAssertive", str(max(habits.pushiness, 1.4)))


def _drive(
    road: Sequence[Stretch], driver: Driver, phases: Sequence[Habits], steps: int, random: Random
) -> Motion:
    surroundings = _Surroundings(road, random)
    hills = [(random.uniform(0, 0.016), random.uniform(150, 700), random.uniform(0, 7)) for _ in range(2)]
    own = np.zeros((5, steps))
    tracks = np.zeros((3, steps, TRACKS))
    slots: dict[str, int] = {}
    for step in range(steps):
        habits = phases[step * len(phases) // steps]
        if step == 0 or habits is not driver.habits:
            _adopt(habits, driver)
        speed = libsumo.vehicle.getSpeed(EGO)
        position_m = START_M + libsumo.vehicle.getDistance(EGO)
        lateral_m = _lateral_m(EGO)
        grade = sum(height * math.sin(position_m / length_m + phase) for height, length_m, phase in hills)
        own[:, step] = speed, position_m, lateral_m, grade, driver.cruising

        seen = surroundings.ahead_of(position_m)
        in_path = next((other for other in seen if abs(other[1] - lateral_m) < 0.65 * LANE_WIDTH_M), None)
        tracked = (
            seen[:TRACKS] if in_path is None or in_path in seen[:TRACKS] else [*seen[: TRACKS - 1], in_path]
        )
        slots = {name: slots[name] for _, _, name in tracked if name in slots}
        for gap_m, other_lateral_m, name in tracked:
            if name not in slots:
                slots[name] = min(set(range(TRACKS)) - set(slots.values()))
            tracks[:, step, slots[name]] = int(name), gap_m, other_lateral_m

        lead = in_path and Lead(
            in_path[0], libsumo.vehicle.getSpeed(in_path[2]), libsumo.vehicle.getAcceleration(in_path[2])
        )
        here = surroundings.stretch_at(position_m)
        slow_points = _slow_points(road, here, position_m, speed, lateral_m)
        if step * STEP_S >= PARKED_S:
            speed += STEP_S * driver.decide(speed, road[here].limit_mps, grade, lead, slow_points)
        libsumo.vehicle.setSpeed(EGO, max(speed, 0.0))
        if step % 2 == 0:
            surroundings.stir(position_m)
        libsumo.simulationStep()
    return Motion(*own, *tracks)


def drive(
    road: Sequence[Stretch],
    vehicle: Vehicle,
    phases: Sequence[Habits],
    likes_cruise: bool,
    duration_s: float,
    random: Random,
) -> Motion:
    """Drive from rest for `duration_s`, with each of the `phases` for an equal part of that time."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        types = folder / "types.xml"
        own_type = f'<vType id="{EGO}" length="{vehicle.length_m}" maxSpeed="{vehicle.top_speed_mps}"/>'
        types.write_text(f"<additional>{_OTHER_TYPES}{own_type}</additional>")
        options = {
            "net-file": build_network(road, Path(sumo.SUMO_HOME, "bin", "netconvert"), folder),
            "additional-files": types,
            "seed": random.randrange(1 << 30),
            "step-length": STEP_S,
            "step-method.ballistic": "true",
            "lanechange.duration": LANE_CHANGE_S,
            "collision.action": "none",
            "time-to-teleport": -1,
            "max-depart-delay": 0,
            "xml-validation": "never",
            "no-warnings": "true",
            "no-step-log": "true",
        }
        libsumo.start(["sumo", *(f"--{option}={value}" for option, value in options.items())])
    try:
        libsumo.route.add(EGO, [str(n) for n in range(len(road))])
        libsumo.vehicle.add(EGO, EGO, EGO, departPos=str(START_M))
        libsumo.vehicle.setSpeedMode(EGO, 0)
        libsumo.simulationStep()
        driver = Driver(phases[0], vehicle, likes_cruise, random)
        return _drive(road, driver, phases, round(duration_s / STEP_S) + 1, random)
    finally:
        libsumo.close()
