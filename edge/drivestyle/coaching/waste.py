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
    PEAK_SPEED,
    REVVING,
    RPM_MARGIN,
    RPM_PER_POWER,
    SMOOTH_ACCELERATION,
    SMOOTH_SPEED,
    SPARE_RPM,
    SPEEDING,
    STOOD_S,
    TOP_RATIO,
    USUAL_FROM_REST,
    WHEEL_POWER,
)
from .motion import HIGHEST_RPM, drag_at
from .symbols import COEFFICIENT_ONE, clamp, coefficient, is_hybrid, power_of, ratio, term, times

GOOD_IDLE_S = 90  # 95 % of real stops are shorter
RACING_RPM = 2000  # above any cold idle
COASTING = 250  # what the engine, or a slight hill, takes from a driver who has lifted off
# Beyond that, a good driver brakes away 30 J/kg for each kilometre, and 39 J/kg for each stop. A stop from
# under 37 km/h is allowed three quarters of its energy of motion, which is speed² / STOP_DIVISOR.
GOOD_BRAKING, GOOD_STOP, STOP_DIVISOR = 30, 3900, 3500
STOP_SPEED, UNDER_WAY_SPEED, FAST_STOP_SPEED = 1000, 2000, 4000
BRAKE_LAG_S = 3  # the smooth speed goes on falling for this long
STEEPEST_HILL = 1500  # slowing faster is braking, whatever the brake signal says
PRESSED_PEDAL, HEAVY_PEDAL = 1000, 6000
GREATEST_LOAD = 10_000


@inline
def usual_acceleration(coach: Ints, speed: int) -> int:
    """About 95 % of real acceleration at this speed is gentler."""
    return max(coach[USUAL_FROM_REST] - speed // 7, 600)


def _friction(coach: Ints, rpm: int) -> int:
    """The power that the engine loses. Each turn costs more at higher speed."""
    return coach[FRICTION] * rpm // 1000 * (1000 + rpm) // 5000


def _book(coach: Ints, cause: int, cost: int, avoidable: int) -> int:
    coach[CAUSE_SUMS + cause] += cost
    coach[AVOIDABLE_SUMS + cause] += avoidable
    return avoidable


def _idling_waste(coach: Ints, rpm: int, idling: int) -> int:
    """All of a long wait is avoidable, and of a short one what goes on racing the engine."""
    coach[IDLED_S] = coach[IDLED_S] + idling if coach[STOOD_S] else 0
    if not idling:
        return 0
    fuel, wasted = max(coach[term(FUEL_TERM)], 0), 0
    if coach[IDLED_S] > GOOD_IDLE_S:
        wasted = COEFFICIENT_ONE - 1
    elif rpm > RACING_RPM and not is_hybrid(coach):
        wasted = ratio(rpm - RACING_RPM, rpm, COEFFICIENT_ONE - 1)
    _book(coach, IDLING, fuel, times(fuel, wasted))
    return times(coach[BASE_LOAD], wasted)


def _braking_waste(state: Ints, coach: Ints) -> int:
    """Over a trip, braking beyond a good driver's is avoidable. The gauge takes what is unusually hard."""
    speed, braked = coach[SMOOTH_SPEED], coach[term(BRAKED)]
    cruising = state[SAMPLE_CRUISE] == 1
    # Speed lost with the brake off or the pedal down went into a hill. A motor brakes without the brake.
    may_brake = state[BRAKE + CURRENT] != 0 or cruising or not coach[HAS_ENGINE]
    if may_brake or coach[SMOOTH_ACCELERATION] < -STEEPEST_HILL:
        coach[BRAKE_S] = BRAKE_LAG_S
    elif coach[BRAKE_S]:
        coach[BRAKE_S] -= 1
    if not coach[BRAKE_S] or state[SAMPLE_PEDAL] > PRESSED_PEDAL:
        braked = 0
    allowed = power_of(speed, GOOD_BRAKING)
    peak = coach[PEAK_SPEED]
    if speed < STOP_SPEED and peak > UNDER_WAY_SPEED:
        allowed += min(peak * peak // STOP_DIVISOR, GOOD_STOP)
    coach[PEAK_SPEED] = 0 if speed < STOP_SPEED else clamp(speed, peak, FAST_STOP_SPEED)
    _book(coach, BRAKING, braked, 0 if cruising else max(braked - power_of(speed, COASTING), 0) - allowed)
    return max(braked - power_of(speed, usual_acceleration(coach, speed) * 2 // 3), 0)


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
        friction = _friction(coach, rpm)
        burnt = ratio(coach[term(FUEL_TERM)], coach[coefficient(OF_MOTION, INERTIA)], 1 << 12)
        if burnt < friction // 3:
            return 0
        load = max(load, burnt - friction)
    usual = coach[EASY_RPM] + coach[RPM_PER_POWER] * min(load, GREATEST_LOAD) // 100
    return max(rpm - max(usual, coach[TOP_RATIO] * state[SCENE_SPEED] // 10_000), 0)


def _revving_waste(state: Ints, coach: Ints, rpm: int) -> int:
    above = _rpm_above_usual(state, coach, rpm) if rpm and state[SCENE_SPEED] >= STOP_SPEED else 0
    spare = coach[SPARE_RPM] = max(above - coach[RPM_MARGIN], 0)
    if not above:
        return 0
    lost = _friction(coach, rpm)
    return _book(coach, REVVING, lost - _friction(coach, rpm - above), lost - _friction(coach, rpm - spare))


def weigh_waste(state: Ints, coach: Ints, rpm: int, idling: int) -> None:
    """Add this second to the trip's causes, and move the gauge, which is 0 where half the power is waste."""
    speed, power = coach[SMOOTH_SPEED], coach[WHEEL_POWER]
    rpm = clamp(rpm, 0, HIGHEST_RPM)
    revving = _revving_waste(state, coach, rpm)
    waste = revving + _idling_waste(coach, rpm, idling) + _braking_waste(state, coach)
    waste += _book(
        coach, SPEEDING, _cost_of_speed(coach, coach[EASY_SPEED]), _cost_of_speed(coach, coach[GOOD_SPEED])
    )
    # Power that will be braked away: all of it while closing on the vehicle ahead, else what is unusual.
    unusual = power_of(speed, coach[SMOOTH_ACCELERATION] - usual_acceleration(coach, speed))
    waste += max(power if coach[CLOSING_S] > 1 else unusual, 0)
    spent = coach[BASE_LOAD] + abs(power) + revving
    economy = WHOLE_SHARE - clamp(ratio(waste, spent, 2 * WHOLE_SHARE), 0, WHOLE_SHARE)
    coach[ECONOMY] = economy if coach[ECONOMY] == UNKNOWN else (coach[ECONOMY] + economy + 1) >> 1
