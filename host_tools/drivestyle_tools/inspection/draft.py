"""Choose among the guesses, keeping only what the product accepts."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..errors import UserError
from ..output.terminal import harmless
from ..vehicles.columns import Columns, open_columns
from ..vehicles.profile_file import parse_profile
from ..vehicles.vehicle import Vehicle
from .guesses import energy, motion, radar, road, switches
from .guesses.guess import Findings, Guess
from .profile_text import Outline, profile_text
from .traces import Trace

NAME = "the draft"
NEAR_TIE = 0.2
MOST_TRIES = 6  # for one input
# In the order in which they build on one another.
RULES: tuple[Callable[[Findings], Iterator[Guess]], ...] = (
    motion.speed,
    motion.acceleration,
    motion.engine_speed,
    motion.gear,
    motion.pedal,
    energy.fuel,
    energy.air_flow,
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


def _ranked(guesses: list[Guess]) -> list[Guess]:
    """The best first. Near ties keep the file's order, so that another drive gives the same draft."""
    good_enough = max((guess.score for guess in guesses if not guess.fault), default=0) - NEAR_TIE
    return sorted(guesses, key=lambda guess: -min(guess.score, good_enough))


def draft(outline: Outline, traces: list[Trace]) -> str:
    """The text of a profile that loads."""
    findings = Findings(traces)
    chosen = findings.chosen
    for rule in RULES:
        name, guesses = rule.__name__, _ranked(list(rule(findings)))
        for guess in [each for each in guesses if not each.fault][:MOST_TRIES]:
            # A current is tried only with the voltage, which comes next.
            guess.fault = "" if name == "battery_current" else _complaint(outline, chosen | {name: guess})
            if not guess.fault:
                chosen[name] = guess
                break
        outline.passed_over[name] = [each for each in guesses if each is not chosen.get(name)]
        if "speed" not in chosen:
            raise _no_speed(outline, guesses, traces)
        if name == "battery_voltage" and name not in chosen:
            chosen.pop("battery_current", None)
    if not findings.moved:
        chosen["speed"].doubts.append(
            "the speed hardly changed, so the guesses rest on names and units alone"
        )
    return profile_text(outline, chosen, energy.vehicle_class(findings))


def load_draft(text: str, folder: Path) -> Vehicle:
    return Vehicle(parse_profile(text, NAME, folder))


def _complaint(outline: Outline, chosen: dict[str, Guess]) -> str:
    try:
        vehicle = load_draft(profile_text(outline, chosen, None), outline.folder)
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
