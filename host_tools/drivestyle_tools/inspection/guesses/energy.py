"""Fuel or, for an electric vehicle, battery power."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...vehicles.quantities import QUANTITIES, quantity_of
from ..traces import Series, Trace, correlation
from .guess import Findings, Guess, measure, unit_of, unitless
from .motion import turns_with_wheels

FUEL = r"fuel|\bfc\b|consum|inject|verbrauch|kraftstoff|\bkva\b"
NOT_FUEL = (
    r"level|\blvl|tank|remain|range|avg|average|\bmean|econom|idle|press|temp|trim|urea|\bdef\b|adblue|oil"
    r"|coolant|\bair\b|exhaust|capacity|stroke|\bcyl|heater"
)
BATTERY = r"batt|\bbat\b|\bpack\b|\bhv\b|\bbms\b|traction"
NOT_BATTERY = r"\b12 v|\blv\b|\baux|\bcell|charger|avail|dcdc|heat|hvac|avg|average"
USUAL_LPH = (0.1, 150)  # the mean of a drive, from a moped to a laden truck
LEAST_PACK_V = 40


def _per_hour(trace: Trace, amounts: Series) -> Trace:
    """Amounts, each used since the reading before, as a rate."""
    return trace.converted(lambda _: amounts * trace.rate_hz * 3600)


def _metered(trace: Trace) -> Guess | None:
    """Fuel that comes as a volume or a mass: either since the frame before, or as a counter."""
    quantity = quantity_of("fuel", "amount", "petrol", 0)
    if not (unit := unit_of(trace, quantity)) or not trace.varies:
        return None
    litres = (quantity.factor(unit) or 0) / (quantity.factor("L") or 1)
    steps = np.diff(trace.values, prepend=trace.values[0])
    counts = np.count_nonzero(steps < 0) <= 0.1 * np.count_nonzero(steps)
    guess = Guess(_per_hour(trace, (np.maximum(steps, 0) if counts else trace.values) * litres))
    guess.keys = {"kind": "counter" if counts else "amount"} | ({"unit": unit} if unit != trace.unit else {})
    guess.favour(-1, f"in {unit}, " + ("counting up" if counts else "used since the reading before"))
    if counts and trace.bits and (steps < 0).any():
        bits = int(trace.raw(trace.values).max()).bit_length()
        guess.keys |= {"wraps_at": 1 << bits} if 0 < bits < trace.bits else {}
    guess.favour(-3, "", np.count_nonzero(steps) < np.isfinite(trace.by_second).sum() / 10)
    return guess


def fuel(findings: Findings) -> Iterator[Guess]:
    rate = quantity_of("fuel", "rate", "petrol", 0)
    for trace in findings.without(NOT_FUEL):
        named = trace.named(FUEL)
        assumed = "L/h" if unitless(trace) and trace.named(r"fuel (rate|flow)") else None
        if not (guess := measure(trace, rate, "L/h", assumed) or _metered(trace)):
            if named and trace.unit and trace.varies:
                yield Guess(trace, fault=f"{trace.unit} is no volume or mass, nor a rate of one")
            continue
        unit = guess.keys.get("unit", trace.unit)
        by_mass = not any(quantity_of("fuel", kind, None, 0).factor(unit) for kind in ("rate", "amount"))
        follows = correlation(findings.effort, guess.trace.by_second)
        if not named and (by_mass or follows < 0.4):  # air, too, is weighed
            continue
        guess.favour(2, "named so", named)
        guess.favour(2 + follows, f"follows the effort of driving (r = {follows:.2f})", follows > 0.3)
        mean_lph = guess.trace.values.mean() if len(guess.trace.values) else 0
        possible = USUAL_LPH[0] < mean_lph < USUAL_LPH[1] or not (findings.moved or mean_lph)
        guess.refuse(f"it would come to {mean_lph:,.2f} L/h", not possible)
        if by_mass:
            is_truck = trace.place and trace.place.protocol == "j1939"
            guess.settings["fuel_type"] = "diesel" if is_truck else "petrol"
            guess.doubts.append("it is a mass, so the litres depend on fuel_type, which is assumed")
            guess.score -= 0.5
        yield guess


def air_flow(findings: Findings) -> Iterator[Guess]:
    for trace in () if "fuel" in findings.chosen else findings.called(r"\bmaf|air ?(mass|flow)", "avg"):
        if guess := measure(trace, QUANTITIES["air_flow"], "g/s", "g/s"):
            guess.favour(2, "named so")
            guess.doubts.append(
                'it tells the fuel only for a petrol engine: if this is one, add fuel_type = "petrol"'
            )
            yield guess


def _burns_fuel(findings: Findings) -> bool:
    return bool(findings.chosen.keys() & {"fuel", "air_flow", "engine_speed"})


def _drawn(findings: Findings, guess: Guess | None) -> Iterator[Guess]:
    """Makers disagree on the sign of what a battery gives, so only movement can tell."""
    if not guess:
        return
    pull = findings.acceleration_mps2 * findings.speed_kph
    follows = correlation(pull, guess.trace.by_second)
    named = guess.trace.named(BATTERY) or guess.trace.in_message(BATTERY)
    guess.favour(2, "named so", named)
    if abs(follows) > 0.5:
        guess.favour(abs(follows), f"follows the effort of driving (r = {follows:.2f})")
        guess.keys |= {"sign": -1} if follows < 0 else {}
        yield guess
    elif named and not findings.moved:
        guess.doubts.append("its sign is assumed to be positive while the battery gives")
        yield guess


def power(findings: Findings) -> Iterator[Guess]:
    for trace in () if _burns_fuel(findings) else findings.without(NOT_BATTERY + r"|\beng"):
        yield from _drawn(findings, measure(trace, QUANTITIES["power"], "kW"))


def _pack_voltages(findings: Findings) -> Iterator[Guess]:
    for trace in findings.without(NOT_BATTERY):
        guess = measure(trace, QUANTITIES["battery_voltage"], "V")
        if guess and not guess.fault and np.median(guess.trace.values) > LEAST_PACK_V:
            guess.favour(2, "named so", trace.named(BATTERY) or trace.in_message(BATTERY))
            yield guess


def battery_current(findings: Findings) -> Iterator[Guess]:
    if not _burns_fuel(findings) and "power" not in findings.chosen and any(_pack_voltages(findings)):
        for trace in findings.without(NOT_BATTERY + r"|phase|motor"):
            yield from _drawn(findings, measure(trace, QUANTITIES["battery_current"], "A"))


def battery_voltage(findings: Findings) -> Iterator[Guess]:
    if current := findings.chosen.get("battery_current"):
        for guess in _pack_voltages(findings):
            yield replace(guess, score=guess.score + (guess.trace.message == current.trace.message))


def vehicle_class(findings: Findings) -> tuple[str, str]:
    """And the reason for it."""
    if findings.chosen.keys() & {"power", "battery_current"}:
        return "electric", "a battery drives it"
    motors = (each for each in findings.called("motor", "fan") if unit_of(each, QUANTITIES["engine_speed"]))
    if not _burns_fuel(findings) and any(turns_with_wheels(findings, each) for each in motors):
        return "electric", "its motor turns with the wheels, and no engine was found"
    place = findings.chosen["speed"].trace.place
    if place and place.protocol == "j1939":
        return "heavy", "it speaks J1939"
    gears = findings.chosen.get("gear")
    if gears and {11, 12} <= set(gears.trace.values.tolist()):
        return "heavy", "it has more than ten gears"
    return "car", "nothing says otherwise"
