"""Speed, acceleration, engine speed, gear and pedal."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from drivestyle.sensing.sampled import MAX_GEAR

from ...vehicles.quantities import QUANTITIES
from ...vehicles.rules import MAX_MAPPED_BITS
from ..traces import Trace, correlation, fit
from .guess import MOVING_KPH, Findings, Guess, held, mapped, meanings, measure, unit_of, unitless

SPEED = r"speed|\bspd\b|\bsp\b|\bvss?\b|veloc|geschw|vitesse|\bv veh|\bveh v\b"
NOT_SPEED = (
    r"rel\b|relative|\blat\b|lateral|vertical|target|\btgt|\bobj|\blead|track|avg|average|\bmean|varia|cruise"
    r"|\bcrz|\bsign\b|\bmap\b|fleet|expect|offset|engine|motor|rpm|\bfan\b|wiper|wind|steer|turbo|shaft|inverse"
)
WHEEL = r"wheel(?! based)|\bwhl|\b[fr][lr]\b|axle|\b(left|right)\b"
SHOWN = r"\bui\b|disp|dash|cluster|meter|digital|analog|\bhud\b|kombi|angez|anzeig|gps|gnss"
PEDAL = r"pedal|\bpdl\b|\ba?ped pos|\bgas\b|accelerator|\bap[ps]\b"
THROTTLE = r"throttle|\btps\b|drossel"
GEAR = r"gear|gang\b"
HARDEST_BRAKING_KPH = 45  # in a second
STEADY_RATIO = 0.03  # of change in a second
MOST_SPEEDS = 64  # each is compared with all others


def _name(guess: Guess, pattern: str, points: float = 2) -> bool:
    guess.favour(points, "named so", named := guess.trace.named(pattern))
    return named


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
        _name(guess, SPEED)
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


def turns_with_wheels(findings: Findings, trace: Trace) -> bool:
    """As an electric motor or an output shaft does, and an engine, which idles and shifts, does not."""
    covers_gears = findings.moved and np.nanmin(findings.speed_kph) < np.nanmax(findings.speed_kph) / 3
    return bool(covers_gears and abs(correlation(findings.speed_kph, trace.by_second)) > 0.995)


def engine_speed(findings: Findings) -> Iterator[Guess]:
    for trace in findings.without(
        r"target|idle|\bfan\b|pump|turb|shaft|input|output|wheel|axle|compress|\bpto\b"
    ):
        assumed = "rpm" if trace.named(r"\brpm\b|eng(ine)? sp(ee)?d|drehzahl") else None
        guess = measure(trace, QUANTITIES["engine_speed"], "rpm", assumed)
        if guess and not turns_with_wheels(findings, trace) and guess.trace.values.max(initial=0) > 300:
            _name(guess, r"\beng|\brpm\b|^n$|drehzahl")
            guess.favour(1, "sent by the engine", trace.in_message(r"\beng|\bmot|\bec[mu]\b|\beec|\bems"))
            guess.favour(2, "", trace.varies)
            guess.favour(-2, "", trace.named(SHOWN) or trace.in_message(r"trans|gear|\btcu|getriebe"))
            yield guess


def _explains_ratio(findings: Findings, gears: Trace) -> bool:
    """Between shifts, speed over engine speed follows the gear."""
    if "engine_speed" not in findings.chosen:
        return False
    engine_rpm = findings.chosen["engine_speed"].trace.by_second
    driving = (findings.speed_kph > MOVING_KPH) & (engine_rpm > 0)
    ratios = np.log(np.where(driving, findings.speed_kph, np.nan) / engine_rpm)
    steady = np.abs(np.gradient(ratios)) < STEADY_RATIO
    values = held(gears, len(ratios))[steady]
    forward = (values >= 1) & (values <= MAX_GEAR)
    if len(np.unique(values[forward])) < 3 or forward.mean() < 0.8:
        return False
    values, speeds = values[forward], findings.speed_kph[steady][forward]
    follows = correlation(values, ratios[steady][forward])
    # A coarse speed follows the ratio too. But it has one value for each speed, where gears overlap.
    by_speed = held(gears, len(ratios))[driving][np.argsort(findings.speed_kph[driving])]
    overlaps = np.mean(by_speed != np.sort(by_speed)) > 0.25
    is_calm = np.count_nonzero(np.diff(gears.values)) < np.count_nonzero(driving) / 2
    return bool(is_calm and follows > 0.8 and (overlaps or follows > correlation(values, speeds)))


def gear(findings: Findings) -> Iterator[Guess]:
    for trace in findings.without(r"target|select|lever|ratio|recommend|suggest|next|ziel"):
        is_small = 3 <= trace.bits <= MAX_MAPPED_BITS and trace.step == 1 if trace.bits else trace.named(GEAR)
        if not (is_small and len(trace.values) and (findings.moved or trace.named(GEAR))):
            continue
        guess = Guess(mapped(trace, meanings(trace, QUANTITIES["gear"])))
        named = _name(guess, GEAR)
        guess.favour(1, "", trace.named(r"current|actual|\bact\b|engaged|\bist"))
        values = held(guess.trace, len(findings.speed_kph))
        forward = np.where((findings.speed_kph > MOVING_KPH) & (values <= MAX_GEAR), values, np.nan)
        if trace.varies and _explains_ratio(findings, guess.trace):
            guess.favour(4, "explains engine speed over speed")
            guess.doubts += ["its name does not say gear, so check that first gear is 1"] * (not named)
        elif named and correlation(findings.speed_kph, forward) > 0.5:
            guess.favour(1, "rises with speed")
        elif named:
            guess.refuse("it does not rise with speed here, and may be the lever")
        else:
            continue
        yield guess


def _rest(guess: Guess) -> bool:
    """Whether it keeps returning to one low value, as a pedal does and a load does not."""
    values = guess.trace.values
    lowest = float(np.quantile(values[values > 0] if np.mean(values == 0) < 0.02 else values, 0.02))
    share = float(np.mean(np.abs(values - lowest) < 0.5))
    rests = share > 0.08 and lowest < 30
    if lowest >= 1:
        guess.keys["rest"] = round(lowest, 1) if rests else "learn"
    guess.favour(1 + share - lowest / 30, f"rests at {lowest:.0f} %", rests)
    return rests


def _travel(trace: Trace) -> Guess | None:
    """For a signal that is named as a pedal. Many DBC files leave it as a count, of an unknown span."""
    pedal, highest = QUANTITIES["pedal"], trace.values.max()
    span = trace.step * (2**trace.bits - 1) + trace.offset if trace.bits else highest
    is_count = unitless(trace) and trace.step == 1 and trace.maximum != 100 and span > 200
    if not (trace.bits and (is_count or np.quantile(trace.values, 0.98) > 110)):
        return measure(trace, pedal, "%", "fraction" if 0 < span < 1.5 else "%")
    full = trace.maximum if trace.maximum and max(highest, 200) <= trace.maximum <= span else span
    factor = float(f"{100 / max(full, highest):.4g}")
    guess = measure(replace(trace.converted(lambda values: values * factor), unit="%"), pedal, "%")
    if guess and (unitless(trace) or unit_of(trace, pedal)):
        guess.keys, guess.reasons, guess.score = {"unit": "%", "factor": factor}, [], -2
        guess.doubts.append(f"it is a count, and {full:g} is assumed to be full travel")
        return guess
    return None


def pedal(findings: Findings) -> Iterator[Guess]:
    unless = r"brake|\bbrk|brems|clutch|kuppl|load|torque|release|press|switch|kick|idle|remote|level|temp"
    for trace in findings.without(unless):
        named = trace.named(f"{PEDAL}|{THROTTLE}") and (trace.bits or 8) >= 6 and len(trace.values) > 0
        if not (guess := _travel(trace) if named else measure(trace, QUANTITIES["pedal"], "%")):
            continue
        if not guess.fault:
            rests = _rest(guess)
            follows = correlation(findings.acceleration_mps2, guess.trace.by_second)
            guess.favour(2 + follows, f"pressed when gaining speed (r = {follows:.2f})", follows > 0.2)
            if not _name(guess, PEDAL, 4) and trace.named(THROTTLE):
                guess.favour(0, "named as the throttle")
            if not (named or (rests and follows > 0.4 and trace.rate_hz >= 5)):
                continue
            guess.refuse("it falls when the vehicle gains speed", follows < -0.2)
            if not trace.varies:  # as under cruise control
                guess.refuse("it never changes", findings.moved and (guess.doubts or not rests))
                guess.doubts.append("it was never pressed in this log")
                guess.score -= 4
        if named or not guess.fault:
            yield guess
