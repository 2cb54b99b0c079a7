"""What this second cost beyond the needed, what of that a good driver would have saved, and the gauge.

"A good driver" is measured on real trips: of five like trips, one is driven at least as well.
"""

from ..arithmetic.port import Ints, inline
from ..sensing.layout import BRAKE, CURRENT
from ..sensing.sampled import SAMPLE_CRUISE, SAMPLE_FUEL, SAMPLE_PEDAL, SCENE_SPEED, UNKNOWN, WHOLE_SHARE
from .layout import (
    AVOIDABLE_SUMS,
    BASE_LOAD,
    BRAKE_S,
    BRAKED,
    BRAKING,
    CAUSE_SUMS,
    CLOSING_S,
    EASY_RPM,
    EASY_SPEED,
    ECONOMY,
    FRICTION,
    FUEL_TERM,
    GOOD_SPEED,
    HAS_ENGINE,
    IDLED_S,
    IDLING,
    INERTIA,
    OF_MOTION,
    REVVING,
    RPM_MARGIN,
    RPM_PER_POWER,
    SMOOTH_ACCELERATION,
    SMOOTH_SPEED,
    SPARE_RPM,
    SPEEDING,
    STOOD_S,
    TOP_RATIO,
    UNDER_WAY,
    WHEEL_POWER,
)
from .motion import HIGHEST_RPM, drag_at
from .symbols import clamp, coefficient, is_hybrid, power_of, ratio, term

GOOD_IDLE_S = 90  # 95 % of real stops are shorter
COASTING = 250  # what the engine, or a slight hill, takes from a driver who has lifted off
# Beyond that, a good driver brakes away 0.035 J/kg for each metre, and 30 J/kg for each stop.
GOOD_BRAKING, GOOD_STOP = 35, 3000
STOP_SPEED, UNDER_WAY_SPEED = 1000, 2000
BRAKE_LAG_S = 3  # the smooth speed goes on falling for this long
STEEPEST_HILL = 1500  # slowing faster is braking, whatever the brake signal says
PRESSED_PEDAL, HEAVY_PEDAL = 1000, 6000
GREATEST_LOAD = 10_000


@inline
def usual_acceleration(speed: int) -> int:
    """About 95 % of real acceleration at this speed is gentler."""
    return max(2200 - speed // 7, 600)


def _book(coach: Ints, cause: int, cost: int, avoidable: int) -> int:
    coach[CAUSE_SUMS + cause] += cost
    coach[AVOIDABLE_SUMS + cause] += avoidable
    return avoidable


def _idling_waste(coach: Ints, idling: int) -> int:
    coach[IDLED_S] = coach[IDLED_S] + idling if coach[STOOD_S] else 0
    too_long = idling and coach[IDLED_S] > GOOD_IDLE_S
    if idling:
        fuel = max(coach[term(FUEL_TERM)], 0)
        _book(coach, IDLING, fuel, fuel if too_long else 0)
    return coach[BASE_LOAD] if too_long else 0


def _braking_waste(state: Ints, coach: Ints) -> int:
    """Over a trip, braking beyond a good driver's is avoidable. The gauge takes what is unusually hard."""
    speed, braked = coach[SMOOTH_SPEED], coach[term(BRAKED)]
    cruising = state[SAMPLE_CRUISE] == 1
    # Speed lost with the brake off or the pedal down went into a hill. A motor brakes without the brake.
    may_brake = state[BRAKE + CURRENT] != 0 or cruising or not coach[HAS_ENGINE]
    coach[BRAKE_S] = (
        BRAKE_LAG_S
        if may_brake or coach[SMOOTH_ACCELERATION] < -STEEPEST_HILL
        else max(coach[BRAKE_S] - 1, 0)
    )
    if not coach[BRAKE_S] or state[SAMPLE_PEDAL] > PRESSED_PEDAL:
        braked = 0
    allowed = power_of(speed, GOOD_BRAKING)
    if speed > UNDER_WAY_SPEED:
        coach[UNDER_WAY] = 1
    elif speed < STOP_SPEED and coach[UNDER_WAY]:
        coach[UNDER_WAY] = 0
        allowed += GOOD_STOP
    _book(coach, BRAKING, braked, 0 if cruising else max(braked - power_of(speed, COASTING), 0) - allowed)
    return max(braked - power_of(speed, usual_acceleration(speed) * 2 // 3), 0)


def _cost_of_speed(coach: Ints, slower: int) -> int:
    """The drag saved by covering the same distance more slowly, less the base load of the extra time."""
    speed = coach[SMOOTH_SPEED]
    if speed <= slower:
        return 0
    saved = power_of(speed, drag_at(coach, speed) - drag_at(coach, slower))
    return max(saved - coach[BASE_LOAD] * (speed - slower) // slower, 0)


def _rpm_above_usual(state: Ints, coach: Ints, rpm: int) -> int:
    """0 where the driver does not choose the engine's speed, or where it brakes the vehicle."""
    load, pedal = coach[WHEEL_POWER], state[SAMPLE_PEDAL]
    if load <= 0 or is_hybrid(coach) or pedal > HEAVY_PEDAL or (pedal == 0 and state[SAMPLE_CRUISE] != 1):
        return 0
    if state[SAMPLE_FUEL] != UNKNOWN:
        # Speed does not show a hill, but fuel does.
        friction = coach[FRICTION] * rpm // 1000
        burnt = ratio(coach[term(FUEL_TERM)], coach[coefficient(OF_MOTION, INERTIA)], 1 << 12)
        if burnt < friction >> 1:
            return 0
        load = max(load, burnt - friction)
    usual = coach[EASY_RPM] + coach[RPM_PER_POWER] * min(load, GREATEST_LOAD) // 100
    return max(rpm - max(usual, coach[TOP_RATIO] * state[SCENE_SPEED] // 10_000), 0)


def _revving_waste(state: Ints, coach: Ints, rpm: int) -> int:
    above = 0
    if rpm > 0 and state[SCENE_SPEED] >= STOP_SPEED:
        above = _rpm_above_usual(state, coach, min(rpm, HIGHEST_RPM))
    spare = coach[SPARE_RPM] = max(above - coach[RPM_MARGIN], 0)
    return _book(coach, REVVING, coach[FRICTION] * above // 1000, coach[FRICTION] * spare // 1000)


def weigh_waste(state: Ints, coach: Ints, rpm: int, idling: int) -> None:
    """Add this second to the trip's causes, and move the gauge, which is 0 where half the power is waste."""
    speed, power = coach[SMOOTH_SPEED], coach[WHEEL_POWER]
    revving = _revving_waste(state, coach, rpm)
    waste = revving + _idling_waste(coach, idling) + _braking_waste(state, coach)
    waste += _book(
        coach, SPEEDING, _cost_of_speed(coach, coach[EASY_SPEED]), _cost_of_speed(coach, coach[GOOD_SPEED])
    )
    # Power that will be braked away: all of it while closing on the vehicle ahead, else what is unusual.
    unusual = power_of(speed, coach[SMOOTH_ACCELERATION] - usual_acceleration(speed))
    waste += max(power if coach[CLOSING_S] > 1 else unusual, 0)
    spent = coach[BASE_LOAD] + abs(power) + revving
    economy = WHOLE_SHARE - clamp(ratio(waste, spent, 2 * WHOLE_SHARE), 0, WHOLE_SHARE)
    coach[ECONOMY] = economy if coach[ECONOMY] == UNKNOWN else (coach[ECONOMY] + economy + 1) >> 1
