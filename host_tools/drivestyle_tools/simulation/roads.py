"""A trip's road: one straight corridor of stretches. Bends and turns are stretches with a low speed."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from random import Random

from ..errors import UserError

KPH = 1 / 3.6
LANE_WIDTH_M = 3.5
TYPICAL_SPEED_MPS = {"town": 7.5, "country": 20.0, "motorway": 30.0}
VEHICLES_PER_LANE_KM = {"town": (3.0, 22.0), "country": (1.0, 10.0), "motorway": (2.0, 16.0)}
JAM_VEHICLES_PER_LANE_KM = 30.0


@dataclass(frozen=True)
class Stretch:
    length_m: float
    lanes: int
    limit_mps: float
    turn: int = 0  # 1 left, -1 right
    red_s: int = 0  # of the traffic light at its end, if it has one
    jam: bool = False
    kind: str = ""
    start_m: float = 0.0
    vehicles_per_lane_km: float = 0.0

    @property
    def end_m(self) -> float:
        return self.start_m + self.length_m


def _town(random: Random) -> Iterator[Stretch]:
    while True:
        lanes, limit_kph = random.choices([(1, 30), (1, 50), (2, 50), (2, 70)], [2, 5, 2, 1])[0]
        ending = random.choices(["light", "turn", "none"], [4, 3, 3])[0]
        red_s = random.randint(20, 45) if ending == "light" else 0
        yield Stretch(random.uniform(3, 11) * limit_kph, lanes, limit_kph * KPH, red_s=red_s)
        if ending == "turn":
            yield Stretch(20, lanes, random.uniform(10, 24) * KPH, turn=random.choice([1, -1]))


def _country(random: Random) -> Iterator[Stretch]:
    limit_mps = random.choice([80, 90, 90, 100]) * KPH
    straight_m = random.uniform(900, 2600)
    while True:
        passing_lane = random.random() < 0.2
        yield Stretch(random.uniform(0.5, 1.5) * straight_m, 1 + passing_lane, limit_mps)
        ending = random.choices(["bend", "village", "roundabout", "none"], [5, 1.2, 0.8, 3])[0]
        if ending == "bend":
            yield Stretch(random.uniform(120, 400), 1, limit_mps * random.uniform(0.7, 0.92))
        elif ending == "village":
            yield Stretch(random.uniform(300, 700), 1, 50 * KPH)
        elif ending == "roundabout":
            yield Stretch(40, 1, random.uniform(22, 32) * KPH, turn=-1)


def _motorway(random: Random) -> Iterator[Stretch]:
    lanes = random.choice([2, 2, 3])
    limit_kph = random.choice([100, 110, 120, 120, 130, 140])
    while True:
        yield Stretch(random.uniform(1500, 4000), lanes, limit_kph * KPH)
        ending = random.choices(["lower limit", "jam", "none"], [4.5, 0.3, 5.2])[0]
        if ending == "lower limit":
            yield Stretch(random.uniform(600, 2000), lanes, (limit_kph - random.choice([20, 20, 40])) * KPH)
        elif ending == "jam":
            yield Stretch(random.uniform(400, 900), lanes, random.uniform(25, 50) * KPH, jam=True)


_PLANS = {"town": _town, "country": _country, "motorway": _motorway}


def plan_road(kinds: Sequence[str], duration_s: float, random: Random) -> list[Stretch]:
    """Give each kind of road about the same time. The last goes on further than anyone can drive."""
    road: list[Stretch] = []
    end_m = 0.0
    for index, kind in enumerate(kinds):
        if index < len(kinds) - 1:
            goal_m = end_m + TYPICAL_SPEED_MPS[kind] * duration_s / len(kinds)
        else:
            goal_m = end_m + 2.2 * TYPICAL_SPEED_MPS[kind] * duration_s + 2000
        density = random.uniform(*VEHICLES_PER_LANE_KM[kind])
        for stretch in _PLANS[kind](random):
            here = JAM_VEHICLES_PER_LANE_KM if stretch.jam else density * random.uniform(0.6, 1.4)
            road.append(replace(stretch, kind=kind, start_m=end_m, vehicles_per_lane_km=here))
            end_m += stretch.length_m
            if end_m >= goal_m:
                break
    return road


def build_network(road: Sequence[Stretch], netconvert: Path, folder: Path) -> Path:
    """Write the SUMO network, in which stretch `n` is edge `n` and ends at node `n + 1`."""
    nodes = ['<node id="0" x="0" y="0"/>']
    edges, connections, lights = [], [], []
    for n, stretch in enumerate(road):
        control = "traffic_light" if stretch.red_s and n < len(road) - 1 else "priority"
        nodes.append(f'<node id="{n + 1}" x="{stretch.end_m}" y="0" type="{control}"/>')
        edges.append(
            f'<edge id="{n}" from="{n}" to="{n + 1}" numLanes="{stretch.lanes}" width="{LANE_WIDTH_M}"'
            f' speed="{stretch.limit_mps}" length="{stretch.length_m}"/>'
        )
    for n, (stretch, following) in enumerate(pairwise(road)):
        through = min(stretch.lanes, following.lanes)
        connections += [
            f'<connection from="{n}" to="{n + 1}" fromLane="{lane}" toLane="{lane}"/>'
            for lane in range(through)
        ]
        if stretch.red_s:
            phases = "".join(
                f'<phase duration="{seconds}" state="{colour * through}"/>'
                for colour, seconds in (("G", 30), ("y", 4), ("r", stretch.red_s))
            )
            lights.append(
                f'<tlLogic id="{n + 1}" type="static" programID="0" offset="{17 * n}">{phases}</tlLogic>'
            )
    network = folder / "road.net.xml"
    command = [str(netconvert), "-o", str(network), "--no-internal-links", "--xml-validation", "never"]
    parts = {"node": nodes, "edge": edges, "connection": connections, "tllogic": lights}
    for name, elements in parts.items():
        root = "tlLogics" if name == "tllogic" else f"{name}s"
        (folder / f"{name}.xml").write_text(f"<{root}>{''.join(elements)}</{root}>")
        command += [f"--{name}-files", str(folder / f"{name}.xml")]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise UserError(f"{netconvert} failed: {result.stderr.strip()} Reinstall the package eclipse-sumo.")
    return network
