"""Fuel or, for an electric vehicle, battery power."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...vehicles.quantities import QUANTITIES, quantity_of
from ...vehicles.rules import MAX_BITS
from ..physics import USUAL_KWH_PER_100_KM, per_100_km
from ..traces import Series, Trace, correlation
from .gearbox import turns_with_wheels
from .guess import Findings, Guess, measure, unit_of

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


def _metered(trace: Trace) -> Iterator[Guess]:
    """A volume or a mass may be what was used since the reading before, or a counter. Movement decides."""
    quantity = quantity_of("fuel", "amount", "petrol", 0)
    if not (unit := unit_of(trace, quantity)) or not trace.varies:
        return
    litres = (quantity.factor(unit) or 0) / (quantity.factor("L") or 1)
    keys = {"unit": unit} if unit != trace.unit or not trace.place else {}
    steps = np.diff(trace.values, prepend=trace.values[0])
    falls = steps[steps < 0]
    if len(falls) <= np.count_nonzero(steps) / 3 and np.all(falls < -np.ptp(trace.values) / 4):
        counter = Guess(_per_hour(trace, np.maximum(steps, 0) * litres), keys={"kind": "counter"} | keys)
        counter.favour(-1, f"in {unit}, counting up")
        counter.favour(-3, "", np.count_nonzero(steps) < np.isfinite(trace.by_second).sum() / 10)
        bits = int(trace.raw(trace.values).max()).bit_length()
        if len(falls) and 0 < bits < (trace.bits or MAX_BITS):
            counter.keys["wraps_at"] = 1 << bits
            counter.doubts.append("it wraps round early, and is assumed to do so at a power of two")
        yield counter
    if len(falls):
        amount = Guess(_per_hour(trace, trace.values * litres), keys={"kind": "amount"} | keys)
        amount.favour(-1.5, f"in {unit}, used since the reading before")
        yield amount


def _weighed(findings: Findings, guess: Guess) -> Iterator[Guess]:
    trace, named = guess.trace, guess.trace.named(FUEL)
    unit = guess.keys.get("unit", trace.unit)
    by_mass = not any(quantity_of("fuel", kind, None, 0).factor(unit) for kind in ("rate", "amount"))
    follows = correlation(findings.effort, trace.by_second)
    if not named and (by_mass or follows < 0.4):  # air, too, is weighed
        return
    guess.favour(2, "named so", named)
    guess.favour(2 + follows, f"follows the effort of driving (r = {follows:.2f})", follows > 0.3)
    mean_lph = trace.values.mean() if len(trace.values) else 0
    possible = USUAL_LPH[0] < mean_lph < USUAL_LPH[1] or not (findings.moved or mean_lph)
    guess.refuse(f"it would come to {mean_lph:,.2f} L/h", not possible)
    guess.refuse("it never changes", findings.moved and not trace.varies)
    if by_mass:
        is_truck = trace.place and trace.place.protocol == "j1939"
        guess.settings["fuel_type"] = "diesel" if is_truck else "petrol"
        guess.doubts.append("it is a mass, so the litres depend on fuel_type, which is assumed")
        guess.score -= 0.5
    yield guess


def fuel(findings: Findings) -> Iterator[Guess]:
    rate = quantity_of("fuel", "rate", "petrol", 0)
    for trace in findings.without(NOT_FUEL):
        assumed = "L/h" if trace.named(r"fuel (rate|flow)") and (trace.step != 1 or not trace.place) else None
        guesses = [*filter(None, [measure(trace, rate, "L/h", assumed)]), *_metered(trace)]
        for guess in guesses:
            yield from _weighed(findings, guess)
        if not guesses and trace.named(FUEL) and (trace.bits or 8) >= 8 and trace.varies:
            yield Guess(trace, fault="it needs a unit such as L/h, g/s or ml")


def air_flow(findings: Findings) -> Iterator[Guess]:
    for trace in () if "fuel" in findings.chosen else findings.called(r"\bmaf|air ?(mass|flow)", "avg"):
        guess = measure(trace, QUANTITIES["air_flow"], "g/s", None if trace.place else "g/s")
        if guess and trace.varies:
            guess.favour(2, "named so")
            guess.doubts.append(
                "it tells the fuel only for a petrol engine. If this is one, make the file's first line "
                'fuel_type = "petrol"'
            )
            yield guess


def manifold_pressure(findings: Findings) -> Iterator[Guess]:
    needed = "engine_speed" in findings.chosen and not findings.chosen.keys() & {"fuel", "air_flow"}
    for trace in findings.called(r"^map$|manifold.*press", "exh|gauge|boost") if needed else ():
        if trace.varies and (guess := measure(trace, QUANTITIES["manifold_pressure"], "kPa")):
            guess.favour(2, "named so")
            guess.doubts.append(
                "it tells the fuel only for a petrol engine. If this is one, begin the file with "
                'fuel_type = "petrol" and displacement_l, in litres'
            )
            yield guess


def intake_temperature(findings: Findings) -> Iterator[Guess]:
    needed = "manifold_pressure" in findings.chosen
    for trace in findings.called(r"^iat$|intake.*temp", "ambient") if needed else ():
        if guess := measure(trace, QUANTITIES["intake_temperature"], "°C"):
            guess.favour(2, "named so")
            yield guess


def _burns_fuel(findings: Findings) -> bool:
    return bool(findings.chosen.keys() & {"fuel", "air_flow", "engine_speed"})


def _is_the_batterys(trace: Trace) -> bool:
    return trace.named(BATTERY) or trace.in_message(BATTERY)


def _drawn(findings: Findings, guess: Guess, kw_each: float = 1) -> Iterator[Guess]:
    """Makers disagree on the sign of what a battery gives, so only movement can tell.

    A signal that is named as the battery's is always yielded, with its fault if it has one.
    """
    pull = findings.acceleration_mps2 * findings.speed_kph
    follows = correlation(pull, guess.trace.by_second)
    used = per_100_km(findings.speed_kph, guess.trace.by_second * kw_each)
    drives_alone = used is not None and USUAL_KWH_PER_100_KM[0] < abs(used) < USUAL_KWH_PER_100_KM[1]
    named = _is_the_batterys(guess.trace) or not guess.trace.place
    guess.favour(2, "named so", _is_the_batterys(guess.trace))
    if abs(follows) > 0.5:
        guess.favour(1 + abs(follows), f"follows the effort of driving (r = {follows:.2f})")
        guess.keys |= {"sign": -1} if follows < 0 else {}
    elif not named:
        return
    elif used and drives_alone:
        guess.favour(0, f"comes to {abs(used):.0f} kWh/100 km")
        guess.keys |= {"sign": -1} if used < 0 else {}
        guess.refuse("it is not named as the battery's", not _is_the_batterys(guess.trace))
    elif findings.moved or not _is_the_batterys(guess.trace):
        guess.refuse("it neither follows the effort of driving nor adds up to what that takes")
    else:
        guess.assume_positive("while the battery gives")
    if burning := findings.chosen.get("fuel") or findings.chosen.get("air_flow"):
        guess.refuse(f"{burning.trace.reference} shows an engine, and only its fuel is counted")
    elif engine := findings.chosen.get("engine_speed"):
        guess.refuse(f"{engine.trace.reference} shows an engine that drives too", not drives_alone)
        guess.doubts.append(f"{engine.trace.reference} is taken for a motor's speed, and not an engine's")
    if named or not guess.fault:
        yield guess


def _unmeasured(findings: Findings, trace: Trace, pattern: str, unit: str) -> Iterator[Guess]:
    """A battery's signal whose unit is missing or strange is still worth a word."""
    if not (_is_the_batterys(trace) and trace.named(pattern) and trace.varies):
        return
    if trace.place and not _burns_fuel(findings):  # beside an engine, it is the starter battery
        yield Guess(trace, fault=f'its unit is not known. If it is "{unit}", put that in the DBC file')
    elif not trace.place:
        yield Guess(
            trace, fault=f'its unit is not known. Put it in the header, as in "{trace.name} [{unit}]"'
        )


def power(findings: Findings) -> Iterator[Guess]:
    for trace in findings.without(NOT_BATTERY + r"|\beng"):
        guess = measure(trace, QUANTITIES["power"], "kW")
        yield from (
            _drawn(findings, guess) if guess else _unmeasured(findings, trace, r"power|\bpwr|leistung", "kW")
        )


def _pack_voltages(findings: Findings) -> Iterator[Guess]:
    for trace in findings.without(NOT_BATTERY):
        guess = measure(trace, QUANTITIES["battery_voltage"], "V")
        if guess and not guess.fault and np.median(guess.trace.values) > LEAST_PACK_V:
            guess.favour(2, "named so", _is_the_batterys(trace))
            yield guess


def battery_current(findings: Findings) -> Iterator[Guess]:
    if "power" in findings.chosen:
        return
    pack_v = max((float(np.median(each.trace.values)) for each in _pack_voltages(findings)), default=None)
    for trace in findings.without(NOT_BATTERY + r"|phase|motor"):
        guess = measure(trace, QUANTITIES["battery_current"], "A")
        if not guess:
            yield from _unmeasured(findings, trace, r"current|\bamp|strom", "A")
        elif pack_v:
            yield from _drawn(findings, guess, pack_v / 1000)
        elif _is_the_batterys(trace) and not (trace.place and _burns_fuel(findings)):
            guess.refuse(f"no voltage above {LEAST_PACK_V} V was found to go with it")
            yield guess


def battery_voltage(findings: Findings) -> Iterator[Guess]:
    if current := findings.chosen.get("battery_current"):
        for guess in _pack_voltages(findings):
            yield replace(guess, score=guess.score + (guess.trace.message == current.trace.message))
    elif "power" not in findings.chosen and not _burns_fuel(findings):
        for guess in (each for each in _pack_voltages(findings) if _is_the_batterys(each.trace)):
            yield replace(guess, fault="no current that goes with it could be used")


def vehicle_class(findings: Findings) -> tuple[str, str]:
    """And the reason for it."""
    if findings.chosen.keys() & {"power", "battery_current"}:
        return "electric", "a battery drives it"
    motors = (
        each for each in findings.called("motor|axle", "fan") if unit_of(each, QUANTITIES["engine_speed"])
    )
    if not _burns_fuel(findings) and any(turns_with_wheels(findings, each) for each in motors):
        return "electric", "its motor turns with the wheels, and no engine was found"
    place = findings.chosen["speed"].trace.place
    if place and place.protocol == "j1939":
        return "heavy", "it speaks J1939"
    gears = findings.chosen.get("gear")
    if gears and {11, 12} <= set(gears.trace.values.tolist()):
        return "heavy", "it has more than ten gears"
    return "car", "nothing says otherwise"
