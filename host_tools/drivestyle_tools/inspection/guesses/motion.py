"""Speed and acceleration."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ...vehicles.quantities import QUANTITIES
from ..traces import Trace, fit
from .guess import Findings, Guess, measure

SPEED = r"speed|\bspd\b|\bsp\b|\bvss?\b|veloc|geschw|vitesse|\bv veh|\bveh v\b"
NOT_SPEED = (
    r"rel\b|relative|\blat\b|lateral|vertical|target|\btgt|\bobj|\blead|track|avg|average|\bmean|varia|cruise"
    r"|\bcrz|\bsign\b|\bmap\b|fleet|expect|offset|engine|motor|rpm|\bfan\b|wiper|wind|steer|turbo|shaft|inverse"
)
WHEEL = r"wheel(?! based)|\bwhl|\b[fr][lr]\b|axle|\b(left|right)\b"
SHOWN = r"\bui\b|disp|dash|cluster|meter|digital|analog|\bhud\b|kombi|angez|anzeig|gps|gnss"
HARDEST_BRAKING_KPH = 45  # in a second
MOST_SPEEDS = 64  # each is compared with all others


def _same_speed(one: Trace, other: Trace) -> bool:
    line = fit(one.by_second, other.by_second)
    return bool(line and line.correlation > 0.98 and 0.9 < line.slope < 1.1)


def speed(findings: Findings) -> Iterator[Guess]:
    """Many signals tell the speed, and they vouch for one another."""
    guesses = []
    for trace in findings.without(NOT_SPEED):
        assumed = "km/h" if trace.named(SPEED) and (trace.bits or 8) >= 8 else None
        if guess := measure(trace, QUANTITIES["speed"], "km/h", assumed):
            guesses.append(guess)
    guesses = sorted(guesses, key=lambda guess: not guess.trace.named(SPEED))[:MOST_SPEEDS]
    for guess in guesses:
        steps = np.abs(np.diff(guess.trace.by_second))
        jumps = np.count_nonzero(steps > HARDEST_BRAKING_KPH) > 1 + 0.02 * np.isfinite(steps).sum()
        guess.refuse("it jumps faster than a vehicle can", jumps)
    sound = [guess.trace for guess in guesses if not guess.fault]
    for guess in guesses:
        trace = guess.trace
        agreeing = [other for other in sound if other is not trace and _same_speed(trace, other)]
        guess.favour_name(SPEED)
        guess.favour(1, "", trace.named(r"\bveh"))
        guess.favour(3, f"agrees with {len(agreeing)} more", agreeing)
        guess.favour(4, "", len(np.unique(trace.values)) > 10)
        guess.favour(1, "", trace.rate_hz >= 9)
        guess.favour(-2.5, "", trace.step >= 1 and trace.place)
        guess.favour(-3, "as shown to the driver", trace.named(SHOWN) or trace.in_message(SHOWN))
        is_one_of_four = Counter(other.message for other in agreeing)[trace.message] >= 3 and trace.place
        guess.favour(-2, "one wheel's", trace.named(WHEEL) or is_one_of_four)
        yield guess


def acceleration(findings: Findings) -> Iterator[Guess]:
    """Only on evidence: without a sensor, it is filtered from speed, which is better than a wrong one."""
    for trace in findings.without(r"\blat|\by\b|\bz\b|vertical|quer|\brel\b|\bobj|\blead|track"):
        guess = measure(trace, QUANTITIES["acceleration"], "m/s^2", "m/s^2" if trace.named("accel") else None)
        line = guess and fit(findings.acceleration_mps2, guess.trace.by_second)
        if guess and line and abs(line.correlation) > 0.8 and 0.7 < abs(line.slope) < 1.4:
            sign = 1 if line.slope > 0 else -1
            if abs(np.nanmean(sign * guess.trace.by_second - findings.acceleration_mps2)) < 0.5:
                guess.favour(
                    10 * abs(line.correlation), f"follows the change of speed (r = {line.correlation:.2f})"
                )
                guess.keys |= {"sign": -1} if sign < 0 else {}
                yield guess
