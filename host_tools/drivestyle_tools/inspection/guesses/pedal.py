"""The accelerator pedal."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...vehicles.quantities import QUANTITIES
from ..physics import lead_over
from ..traces import Trace, correlation
from .guess import Findings, Guess, measure, unit_of, unitless

PEDAL = r"pedal|\bpdl\b|\ba?ped pos|\bgas\b|accelerator|\bacc(el)? (pos|ped)|\bap[ps]\b|\bpv\b"
THROTTLE = r"throttle|\btps\b|drossel"
NOT_PEDAL = (
    r"brake|\bbrk|brems|clutch|kuppl|load|torque|release|press|switch|kick|idle|remote|level|temp"
    r"|target|duty|gate|\begr\b|boost"
)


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
    """The driver's foot moves first. Valves and loads follow the engine, and so lag behind it."""
    for trace in findings.without(NOT_PEDAL):
        named = trace.named(f"{PEDAL}|{THROTTLE}") and (trace.bits or 8) >= 6 and len(trace.values) > 0
        if not (guess := _travel(trace) if named else measure(trace, QUANTITIES["pedal"], "%")):
            continue
        if not guess.fault:
            rests = _rest(guess)
            follows = correlation(findings.acceleration_mps2, guess.trace.by_second)
            guess.favour(2 + follows, f"pressed when gaining speed (r = {follows:.2f})", follows > 0.2)
            lead = lead_over(guess.trace.by_second, findings.acceleration_mps2)
            guess.favour(float(np.clip(10 * lead, -2, 2)), "")
            if not guess.favour_name(PEDAL, 4) and trace.named(THROTTLE):
                guess.favour(0, "named as the throttle")
            if not (named or (rests and follows > 0.4 and lead > -0.05 and trace.rate_hz >= 5)):
                continue
            guess.doubts += ["its name does not say pedal, and a valve may move alike"] * (not named)
            guess.refuse("it falls when the vehicle gains speed", follows < -0.2)
            if not trace.varies:  # as under cruise control
                guess.refuse("it never changes", findings.moved and (guess.doubts or not rests))
                guess.doubts.append("it was never pressed in this log")
                guess.score -= 4
        if named or not guess.fault:
            yield guess
