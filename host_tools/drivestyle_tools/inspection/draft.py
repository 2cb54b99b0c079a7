"""Choose among the guesses, keeping only what the product accepts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import UserError
from ..vehicles.columns import Columns, open_columns
from ..vehicles.profile import parse_profile
from ..vehicles.vehicle import Vehicle
from .guesses import energy, motion, radar, road, switches
from .guesses.guess import Findings, Guess
from .profile_text import Outline, profile_text
from .traces import Trace

NAME = "the draft"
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


@dataclass
class Drafter:
    outline: Outline
    traces: list[Trace]
    findings: Findings = field(init=False)

    def draft(self) -> str:
        """The text of a profile that loads."""
        self.findings = Findings(self.traces)
        for rule in RULES:
            guesses = sorted(rule(self.findings), key=lambda guess: -guess.score)
            self._choose(rule.__name__, guesses)
            if "speed" not in self.findings.chosen:
                raise self._no_speed(guesses)
        return self._text(self.findings)

    def _choose(self, name: str, guesses: list[Guess]) -> None:
        sound = [guess for guess in guesses if not guess.fault][:MOST_TRIES]
        for guess in sound:
            guess.refuse(fault := self._complaint(name, guess), fault)
            if not fault:
                self.findings.chosen[name] = guess
                if not self.findings.moved:
                    guess.doubts += ["the vehicle hardly moved, so all guesses rest on names"] * (
                        name == "speed"
                    )
                break
        self.outline.passed_over[name] = [
            each for each in guesses if each is not self.findings.chosen.get(name)
        ]

    def _complaint(self, name: str, guess: Guess) -> str:
        """What the product says against this guess, beside the speed alone."""
        if name == "battery_current":  # it is tried with the voltage
            return ""
        needed = {"speed", "battery_current"} if name == "battery_voltage" else {"speed"}
        chosen = {key: each for key, each in self.findings.chosen.items() if key in needed} | {name: guess}
        text = profile_text(replace(self.outline, passed_over={}), chosen, None)
        try:
            vehicle = load_draft(text, self.outline.folder)
            if not vehicle.buses:
                Columns(open_columns(self.outline.log, vehicle.profile)[1])
        except UserError as error:
            return str(error).split(": ", 2)[-1].rstrip(".")
        return ""

    def _text(self, findings: Findings) -> str:
        if "battery_voltage" not in findings.chosen:
            findings.chosen.pop("battery_current", None)
        return profile_text(self.outline, findings.chosen, energy.vehicle_class(findings))

    def _no_speed(self, guesses: list[Guess]) -> UserError:
        if guesses:
            cause = f"{guesses[0].trace.reference} was passed over: {guesses[0].fault}."
        elif self.outline.table is not None:
            cause = 'Name its column with the unit, as in "speed [km/h]".'
        elif self.traces:
            cause = "Give the DBC file of the powertrain or chassis bus as well."
        else:
            cause = "None of the DBC files' messages is in the log. Give those of this vehicle and this bus."
        return UserError(f"{self.outline.log}: no speed was found, and a profile needs one. {cause}")


def load_draft(text: str, folder: Path) -> Vehicle:
    return Vehicle(parse_profile(text, NAME, folder))
