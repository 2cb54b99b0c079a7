"""Choose among the guesses, keeping only what the product accepts."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..errors import UserError
from ..output.terminal import harmless
from ..vehicles.columns import Columns, open_columns
from ..vehicles.profile_file import parse_profile
from ..vehicles.quantities import QUANTITIES
from ..vehicles.vehicle import Vehicle
from .guesses import energy, gearbox, motion, pedal, radar, road, switches
from .guesses.guess import Findings, Guess
from .profile_text import Outline, profile_text
from .traces import Trace, fit

NAME = "the draft"
NEAR_TIE = 0.2
KNOWN_NAME = 5  # points
RUNNERS_UP = 2
MOST_TRIES = 6  # for one input
MOST_RIVALS = 30
# In the order in which they build on one another.
RULES: tuple[Callable[[Findings], Iterator[Guess]], ...] = (
    motion.speed,
    motion.acceleration,
    gearbox.engine_speed,
    gearbox.gear,
    pedal.pedal,
    energy.fuel,
    energy.air_flow,
    energy.manifold_pressure,
    energy.intake_temperature,
    energy.power,
    energy.battery_current,
    energy.battery_voltage,
    switches.cruise,
    switches.brake,
    switches.power_take_off,
    switches.turn_signal,
    switches.left_lamp,
    switches.right_lamp,
    road.lane_offset,
    road.lane_width,
    road.left_line,
    road.right_line,
    radar.radar,
    road.lead_distance,
)


def _tells_more(one: Trace, other: Trace) -> bool:
    """Whether `one` says what `other` says, but for more of the log, or much more often."""
    is_fuller = other.known_s < 0.95 * one.known_s - 2
    if not is_fuller and not (3 * other.rate_hz < min(one.rate_hz, 3) and one.known_s >= other.known_s - 2):
        return False
    line = fit(other.by_second, one.by_second)
    return bool(line and line.correlation > 0.95 and 0.85 < line.slope < 1.15)


def _prefer_complete(guesses: list[Guess]) -> None:
    """However well a signal is named, it comes after one that agrees with it and has no holes."""
    sound = sorted((each for each in guesses if not each.fault), key=lambda each: -each.score)[:MOST_RIVALS]
    most_s = max((each.trace.known_s for each in sound), default=0)
    for guess in sound:
        guess.score -= 4 * (guess.trace.known_s < most_s / 2)
    for guess in sorted(sound, key=lambda each: -each.trace.known_s):
        if fuller := [each.score for each in sound if _tells_more(each.trace, guess.trace)]:
            guess.score = min(guess.score, max(fuller) - 1)


def _ranked(guesses: list[Guess]) -> list[Guess]:
    """The best first. Near ties keep the file's order, so that another drive gives the same draft."""
    _prefer_complete(guesses)
    good_enough = max((guess.score for guess in guesses if not guess.fault), default=0) - NEAR_TIE
    return sorted(guesses, key=lambda guess: -min(guess.score, good_enough))


def _with_known(outline: Outline, name: str, guesses: list[Guess], traces: list[Trace]) -> list[Guess]:
    """A column that is known by its name goes first, unless its movement has shown a fault."""
    keys = dict(outline.known.get(name, {}))
    column = keys.pop("signal", None)
    own = [each for each in guesses if each.trace.name == column]
    own = [each for each in own if each.keys.get("kind") == keys.get("kind")]
    if not own and name != "speed":
        live = (trace for trace in traces if trace.name == column and trace.values.any())
        own = [Guess(trace, reasons=["named so"]) for trace in live]
        guesses = guesses + own
    for guess in own:
        guess.keys = keys | guess.keys
        guess.score += KNOWN_NAME
    return guesses


def draft(outline: Outline, traces: list[Trace]) -> None:
    """Fill `outline` with choices that make a profile that loads."""
    findings = Findings(traces, outline.chosen)
    chosen = outline.chosen
    for rule in RULES:
        name = rule.__name__
        guesses = _ranked(_with_known(outline, name, list(rule(findings)), traces))
        for guess in [each for each in guesses if not each.fault][:MOST_TRIES]:
            # A current is tried only with the voltage, which comes next.
            guess.fault = "" if name == "battery_current" else _complaint(outline, chosen | {name: guess})
            if not guess.fault:
                chosen[name] = guess
                break
        outline.passed_over[name] = [each for each in guesses if each is not chosen.get(name)]
        if "speed" not in chosen:
            raise _no_speed(outline, guesses, traces)
        if (
            name == "battery_voltage"
            and name not in chosen
            and (alone := chosen.pop("battery_current", None))
        ):
            alone.refuse("no voltage that goes with it could be used")
            outline.passed_over["battery_current"].insert(0, alone)
    for name in [name for name in outline.known if name not in outline.passed_over]:  # those without a rule
        for guess in _with_known(outline, name, [], traces):
            chosen |= {} if _complaint(outline, chosen | {name: guess}) else {name: guess}
    if not findings.moved:
        chosen["speed"].doubts.append(
            "the speed hardly changed, so the guesses rest on names and units alone"
        )
    outline.vehicle_class = energy.vehicle_class(findings)
    if chosen.keys() & {"power", "battery_current"}:
        chosen.pop("engine_speed", None)  # a motor's, from which no gear can be told
        outline.passed_over["engine_speed"] = []
    for name, guess in chosen.items():
        settled = [replace(guess, keys=guess.keys | keys) for keys in guess.other_keys]
        outline.runners_up[name] = [*settled, *islice(_runners_up(outline, name, guess), RUNNERS_UP)]


def _runners_up(outline: Outline, name: str, best: Guess) -> Iterator[Guess]:
    """Those whose entry can take the place of the chosen one, with no other change to the profile."""

    def other_lines(chosen: dict[str, Guess]) -> set[str]:
        lines = profile_text(replace(outline, chosen=chosen)).splitlines()
        return {line for line in lines if not line.startswith(("#", f"{name} = "))}

    seen = {best.trace.reference}
    for guess in outline.passed_over.get(name, [])[:MOST_TRIES] if name in QUANTITIES else ():
        chosen = outline.chosen | {name: guess}
        if guess.fault or guess.trace.reference in seen or other_lines(chosen) - other_lines(outline.chosen):
            continue
        if not _complaint(outline, chosen):
            seen.add(guess.trace.reference)
            yield guess


def load_draft(text: str, folder: Path) -> Vehicle:
    return Vehicle(parse_profile(text, NAME, folder))


def _complaint(outline: Outline, chosen: dict[str, Guess]) -> str:
    try:
        vehicle = load_draft(profile_text(replace(outline, chosen=chosen)), outline.folder)
        if not vehicle.buses:
            Columns(open_columns(outline.log, vehicle.profile)[1])
    except UserError as error:
        return re.sub(rf"^{NAME}: [\w.]+: ", "", str(error)).rstrip(".")
    return ""


def _no_speed(outline: Outline, guesses: list[Guess], traces: list[Trace]) -> UserError:
    if guesses:
        cause = f"{guesses[0].trace.reference} was passed over: {guesses[0].fault}."
    elif outline.table is not None:
        cause = 'If this is a table, name its column with the unit, as in "speed [km/h]".'
    elif traces:
        cause = "Give the DBC file of the powertrain or chassis bus as well."
    else:
        cause = "None of the DBC files' messages is in the log. Give those of this vehicle and this bus."
    return UserError(harmless(f"{outline.log}: no speed was found, and a profile needs one. {cause}"))
