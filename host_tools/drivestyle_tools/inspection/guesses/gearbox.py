"""Engine speed and gear."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from drivestyle.sensing.sampled import MAX_GEAR

from ...vehicles.quantities import QUANTITIES
from ...vehicles.rules import MAX_MAPPED_BITS
from ..physics import LEAST_IN_STEP, MOVING_KPH, share_in_neutral, share_in_step
from ..traces import Series, Trace, correlation
from .guess import Findings, Guess, held, mapped, meanings, measure
from .motion import SHOWN

NOT_ENGINE = (
    r"target|\btgt?\b|\btar\b|\bidl|leerlauf|\bfan\b|pump|turb|shaft|input|output|wheel|axle|compress|\bpto\b"
)
GEAR = r"gear|gang\b"
STEADY_RATIO = 0.03  # of change in a second
FASTEST_IDLE_RPM = 1500
USUAL_GEARS = 8
LOWEST_CODE = 5  # a number below this is a gear, however it is used


def turns_with_wheels(findings: Findings, trace: Trace) -> bool:
    """As an electric motor or an output shaft does, and an engine, which idles and shifts, does not."""
    covers_gears = findings.moved and np.nanmin(findings.speed_kph) < np.nanmax(findings.speed_kph) / 3
    return bool(covers_gears and abs(correlation(findings.speed_kph, trace.by_second)) > 0.995)


def _weigh_movement(findings: Findings, guess: Guess) -> None:
    """An engine follows the wheels in each gear, and is never quite steady. An idle target does neither."""
    values = guess.trace.values
    guess.favour(3, "", np.count_nonzero(np.diff(values)) > guess.trace.known_s / 2)
    standing = np.nan_to_num(guess.trace.by_second[findings.speed_kph < 1])
    guess.favour(3, "idles at a standstill", len(standing) > 2 and np.median(standing) > 300)
    in_step = share_in_step(findings.speed_kph, guess.trace.by_second)
    if in_step is None:
        return
    guess.favour(6, "moves with the speed", in_step >= LEAST_IN_STEP)
    is_like_idling = values.max() < FASTEST_IDLE_RPM or np.ptp(values) < 0.1 * values.max()
    guess.refuse("it does not move with the speed", in_step < LEAST_IN_STEP and is_like_idling)


def engine_speed(findings: Findings) -> Iterator[Guess]:
    for trace in findings.without(NOT_ENGINE):
        assumed = "rpm" if trace.named(r"\brpm\b|eng(ine)? sp(ee)?d|drehzahl") else None
        guess = measure(trace, QUANTITIES["engine_speed"], "rpm", assumed)
        if guess and not turns_with_wheels(findings, trace) and guess.trace.values.max(initial=0) > 300:
            guess.favour_name(r"\beng|\brpm\b|^n$|drehzahl")
            guess.favour(1, "sent by the engine", trace.in_message(r"\beng|\bmot|\bec[mu]\b|\beec|\bems"))
            guess.favour(2, "", trace.varies)
            guess.favour(-2, "", trace.named(SHOWN) or trace.in_message(r"trans|gear|\btcu|getriebe"))
            _weigh_movement(findings, guess)
            yield guess


def _ratios(findings: Findings) -> Series:
    """The logarithm of speed over engine speed in each second of driving, and NaN in the others."""
    engine = findings.chosen.get("engine_speed")
    engine_rpm = engine.trace.by_second if engine else np.zeros(len(findings.speed_kph))
    driving = (findings.speed_kph > MOVING_KPH) & (engine_rpm > 0)
    return np.asarray(np.log(np.where(driving, findings.speed_kph, np.nan) / engine_rpm))


def _codes(findings: Findings, gears: Trace) -> list[int]:
    """High numbers that are no gears: makers use them for neutral, reverse and shifting.

    A true high gear is not held at a standstill, and is longer than the gears below it.
    """
    values, ratios = held(gears, len(findings.speed_kph)), _ratios(findings)
    slowest, lengths = {}, {}
    for value in np.unique(values[(values >= 1) & (values <= MAX_GEAR)]).astype(int).tolist():
        speeds, own_ratios = (
            each[(values == value) & np.isfinite(each)] for each in (findings.speed_kph, ratios)
        )
        slowest[value] = np.quantile(speeds, 0.1) if len(speeds) else np.nan
        lengths[value] = np.median(own_ratios) if len(own_ratios) else np.nan
    return [
        value
        for value in slowest
        if value >= LOWEST_CODE
        and any(
            slowest[value] < MOVING_KPH < slowest[lower] / 3 or lengths[value] < lengths[lower] - 0.1
            for lower in slowest
            if lower < value - 1
        )
    ]


def _neutral_of(findings: Findings, gears: Trace) -> int:
    """The number that gears are counted from: the lowest, if it is held at rest and never while moving."""
    values = held(gears, len(findings.speed_kph))
    at_rest, moving = (values[when] for when in (findings.speed_kph < 1, findings.speed_kph > MOVING_KPH))
    lowest = gears.values.min(initial=MAX_GEAR)
    is_neutral = lowest > 0 and np.count_nonzero(at_rest == lowest) > 2 and lowest + 1 in moving
    return int(lowest) if is_neutral and lowest not in moving else 0


def _as_gear(findings: Findings, trace: Trace) -> Guess:
    """Named values get their meanings. Those whose names tell nothing, and codes, are listed as unknown."""
    states = meanings(trace, QUANTITIES["gear"])
    listed = dict.fromkeys(sorted(trace.choices.keys() - states.keys()) if trace.place else [], "unknown")
    # Some files give all forward gears the lever's name: 1 "D", 2 "D", 3 "D".
    alike = list(
        takewhile(lambda raw: trace.choices.get(raw, "") == trace.choices.get(1), range(1, MAX_GEAR))
    )
    if len(alike) >= 3:
        states |= {raw: raw for raw in alike}
        listed |= {raw: str(raw) for raw in alike}
    guess = Guess(mapped(trace, states))
    neutral = 0 if trace.place and trace.choices else _neutral_of(findings, guess.trace)
    if neutral and trace.named(GEAR) and trace.step == 1:
        highest = int(np.clip(guess.trace.values.max() - neutral, USUAL_GEARS, MAX_GEAR))
        counted = {round(neutral + gear - trace.offset): gear for gear in range(highest + 1)}
        guess.trace = mapped(trace, states | counted)
        listed |= {raw: str(gear) for raw, gear in counted.items()}
        guess.doubts.append(f"{neutral} is sent only at rest, so {neutral + 1} is assumed to be first gear")
    elif trace.named(GEAR) and trace.step == 1:
        codes = [round(code - trace.offset) for code in _codes(findings, guess.trace)]
        guess.trace = mapped(trace, states | dict.fromkeys(codes))
        guess.reasons += [f"{code} is no gear, by when it is sent" for code in codes]
        listed |= dict.fromkeys(codes, "unknown")
    guess.keys |= {"values": {str(raw): word for raw, word in listed.items()}} if listed else {}
    return guess


def _explains_ratio(findings: Findings, gears: Trace) -> bool:
    """Between shifts, speed over engine speed follows the gear."""
    ratios = _ratios(findings)
    driving = np.isfinite(ratios)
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
    for trace in findings.without(r"target|\btgt\b|\btar\b|select|lever|ratio|recommend|suggest|next|ziel"):
        is_small = 3 <= trace.bits <= MAX_MAPPED_BITS and trace.step == 1 if trace.bits else trace.named(GEAR)
        if (trace.bits or 0) > MAX_MAPPED_BITS and trace.named(GEAR) and trace.varies:
            yield Guess(trace, fault=f"it has more than {MAX_MAPPED_BITS} bits. Shorten it in the DBC file")
        if not (is_small and len(trace.values) and (findings.moved or trace.named(GEAR))):
            continue
        guess = _as_gear(findings, trace)
        named = guess.favour_name(GEAR)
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
        guess.refuse("it is mostly 0 at speed", share_in_neutral(findings.speed_kph, values) > 0.5)
        yield guess
