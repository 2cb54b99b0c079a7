"""From readings of speed to the power at the wheels, and to the fuel model's terms.

p = v (1.05 a + rolling + drag v²)        per kilogram; 1.05 allows for what spins
"""

from ..arithmetic.port import Ints
from ..sensing.totals import RUNNING_RPM, STANDING
from .layout import (
    BASE,
    BRAKED,
    DRAG,
    DRAG_AT_100_KPH,
    DRIVEN_RPM,
    FOLLOWS,
    HARD,
    HELD_S,
    INERTIA,
    JUMPS,
    LAST_HELD_S,
    LAST_READING,
    READING_CHANGE,
    RIPPLE,
    ROLLING,
    ROLLING_RESISTANCE,
    RPM_SQUARED,
    SMOOTH_ACCELERATION,
    SMOOTH_SPEED,
    STOOD_S,
    WHEEL_POWER,
)
from .symbols import clamp, power_of, term

LONGEST_HOLD_S = 15
LONG_HOLD_S, JUMP = 4, 300
HELD_JUMPS = 2  # so many in a row show a logger that repeats old readings
GREATEST_CHANGE = 4000  # in a second: 11 m/s²
BASE_TERM = 200  # the constant, at about the size of the other terms
HARD_POWER = 1000
PARKED_S = 120  # longer than 98 % of real stops
HIGHEST_RPM = 16_000


def follow_speed(coach: Ints, reading: int) -> None:
    """Move the smooth speed towards the reading: the more slowly, the longer the last reading was held.

    That spreads a logger's steps over the time that they stand for, and irons out whole km/h.
    """
    if not coach[FOLLOWS]:
        coach[FOLLOWS] = 1
        coach[SMOOTH_SPEED] = coach[LAST_READING] = reading
    held_s = coach[HELD_S] = min(coach[HELD_S] + 1, LONGEST_HOLD_S)
    step = coach[READING_CHANGE] = clamp(reading - coach[LAST_READING], -GREATEST_CHANGE, GREATEST_CHANGE)
    if step:
        coach[JUMPS] = min(coach[JUMPS] + 1, HELD_JUMPS) if held_s >= LONG_HOLD_S and abs(step) >= JUMP else 0
        coach[LAST_READING] = reading
        coach[LAST_HELD_S] = held_s
        coach[HELD_S] = 0
    elif held_s == LONGEST_HOLD_S:
        coach[JUMPS] = 0
    change = 2 * (reading - coach[SMOOTH_SPEED]) // (coach[LAST_HELD_S] + 2)
    change = clamp(change, -GREATEST_CHANGE, GREATEST_CHANGE)
    coach[SMOOTH_SPEED] += change
    coach[SMOOTH_ACCELERATION] = change * 25 // 9
    coach[STOOD_S] = coach[STOOD_S] + 1 if reading < STANDING else 0


def drag_at(coach: Ints, speed: int) -> int:
    """The deceleration by air drag."""
    return (speed // 10) * (speed // 10) // 1000 * coach[DRAG_AT_100_KPH] // 1000


def set_terms(coach: Ints, rpm: int) -> None:
    """`rpm` may be UNKNOWN. Without it, a vehicle that has stood for PARKED_S is taken as switched off."""
    acceleration = coach[SMOOTH_ACCELERATION]
    speed = coach[SMOOTH_SPEED] - acceleration * 9 // 50  # in the middle of the second
    inertia = coach[term(INERTIA)] = power_of(speed, acceleration * 21 // 20)
    rolling = coach[term(ROLLING)] = power_of(speed, coach[ROLLING_RESISTANCE])
    drag = coach[term(DRAG)] = power_of(speed, drag_at(coach, speed))
    power = coach[WHEEL_POWER] = inertia + rolling + drag
    coach[term(BRAKED)] = max(-power, 0)
    # The driving that smoothing took away. It is real in one log and noise in another, as the fuel will tell.
    change = coach[READING_CHANGE]
    unsmoothed = power_of(coach[LAST_READING] - (change >> 1), change * 35 // 12) + rolling + drag
    coach[term(RIPPLE)] = 0 if coach[JUMPS] else max(unsmoothed, 0) - max(power, 0)
    coach[term(HARD)] = max(power - HARD_POWER, 0)
    coach[term(BASE)] = BASE_TERM if coach[STOOD_S] < PARKED_S or rpm >= RUNNING_RPM else 0
    rpm = clamp(rpm, 0, HIGHEST_RPM)
    coach[term(RPM_SQUARED)] = rpm * rpm // 5000
    coach[term(DRIVEN_RPM)] = rpm // 5 if power > 0 else 0
