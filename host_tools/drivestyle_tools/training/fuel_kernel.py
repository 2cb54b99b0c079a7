"""The coach's learning over a recorded trip, in the portable subset."""

from drivestyle.arithmetic.port import Ints
from drivestyle.coaching.fuel_model import learn_vehicle
from drivestyle.coaching.layout import FOLLOWS, HAS_ENGINE
from drivestyle.coaching.motion import follow_speed, set_terms
from drivestyle.coaching.step import restart_coach
from drivestyle.sensing.sampled import UNKNOWN


def learn_trip(coach: Ints, seconds: int, speeds: Ints, rpms: Ints, fuels: Ints) -> None:
    restart_coach(coach)
    for second in range(seconds):
        if speeds[second] == UNKNOWN:
            coach[FOLLOWS] = 0
        else:
            rpm = rpms[second] if coach[HAS_ENGINE] else UNKNOWN
            follow_speed(coach, speeds[second])
            set_terms(coach, rpm)
            learn_vehicle(coach, rpm, fuels[second])
