"""Cruise control, the brake, power take-off and the turn signals."""

import math
import re
from collections.abc import Iterator

import numpy as np

from drivestyle.sensing.sampled import TURN_LEFT, TURN_RIGHT

from ...vehicles.quantities import FLAG, QUANTITIES
from ..physics import MOVING_KPH
from ..traces import Trace, correlation, words_of
from .guess import Findings, Guess, held, mapped, meanings

CRUISE = r"(cruise|crz|acc|\bcc|\bgra) ?((control|ctrl|is) )?(act|engag|enabled|stat)|^cruise( control)?$"
TURN = r"turn|blink|indicator|flasher|\bdir(ection)? ind"
NOT_TURN = r"button|hazard|steer|return|signs?\b|\bnav"
ENGAGED = r"\b(active|engaged|enabled|on|applied|pressed|true|yes)\b"
NOT_ENGAGED = r"\b(not|no|off|standby|ready|main|available)\b"
SILENCE_S = 2


def _with_period(guess: Guess) -> Guess:
    """A frame that is sent on every change, and seldom otherwise, must not be taken for stale."""
    steps_s = np.diff(guess.trace.readings[0])
    if guess.trace.place and len(steps_s) > 1:
        usual_s = float(np.quantile(steps_s, 0.75, method="higher"))
        if SILENCE_S < usual_s < 180 and usual_s > 3 * steps_s.min():
            guess.keys["period_s"] = math.ceil(usual_s)
    return guess


def _flag(trace: Trace) -> Guess | None:
    """A signal of two states, or one whose value table tells which states are on."""
    if not len(trace.values):
        return None
    states = meanings(trace, FLAG)
    guess = Guess(trace, reasons=["named so"])
    if trace.place and trace.choices and trace.bits != 1 and len(states) < len(trace.choices):
        texts = {raw: words_of(text) for raw, text in trace.choices.items()}
        states = {
            raw: int(bool(re.search(ENGAGED, text)) and not re.search(NOT_ENGAGED, text))
            for raw, text in texts.items()
        }
        guess.keys["values"] = {str(raw): "on" for raw in sorted(states) if states[raw]} | {"other": "off"}
        guess.score -= 1
    guess.trace = mapped(trace, states)
    is_wide = trace.bits and trace.bits > 2 and not trace.choices and not trace.varies
    never_on = trace.place and trace.bits != 1 and trace.choices and 1 not in states.values()
    if is_wide or never_on or not len(guess.trace.values) or not np.isin(guess.trace.values, (0, 1)).all():
        return None
    guess.favour(2, "", guess.trace.varies)
    guess.favour(0, "never on in this log", not guess.trace.values.any())
    return _with_period(guess)


def _flags(findings: Findings, pattern: str, unless: str) -> Iterator[Guess]:
    return filter(None, map(_flag, findings.called(pattern, f"{unless}|\\bno\\b|\\bnot\\b|\\boff\\b")))


def cruise(findings: Findings) -> Iterator[Guess]:
    """A wrong one would stop all scoring, so it must behave like cruise control."""
    for guess in _flags(findings, CRUISE, r"main|avail|switch|button|btn|brak|lamp|lever|moving|\bbk\b"):
        on = held(guess.trace, len(findings.speed_kph)) == 1
        guess.favour(1, "", plain := guess.trace.named("cruise|crz"))  # ACC may be air conditioning
        pedal_rests = False
        if on.any():
            guess.refuse("it is mostly on at rest", np.mean(findings.speed_kph[on] < MOVING_KPH) > 0.5)
            if pedal := findings.chosen.get("pedal"):
                pedal_rests = np.mean(pedal.trace.by_second[on] > pedal.trace.values.min() + 2) < 0.2
        guess.favour(1, "on while the pedal rests", pedal_rests)
        if guess.trace.values.all():
            guess.refuse("it is on throughout, and may only be the main switch", not pedal_rests)
            guess.doubts.append("it was on throughout this log, and must be off while the driver drives")
        if plain or pedal_rests:
            yield guess


def brake(findings: Findings) -> Iterator[Guess]:
    unless = r"park|\bepb|hand|hold|\babs\b|\bacc\b|\baeb|auto|fluid|wear|engine|exhaust|pressure|wip|\bped\b"
    for guess in _flags(findings, r"brak|\bbrk|brems", unless):
        follows = correlation(findings.acceleration_mps2, guess.trace.by_second)
        plain = guess.trace.named(r"pressed|pedal|switch|\bsw\b|applied|driver|\bon\b|schalter|^brake$")
        guess.favour(2, "", plain)
        guess.favour(5, "", guess.trace.named(r"pressed|pedal|driver|fahrer"))  # cruise control brakes too
        guess.favour(2 - follows, f"on when losing speed (r = {follows:.2f})", follows < -0.2)
        if plain and follows > 0.2 and not (guess.trace.place and guess.trace.choices):
            guess.keys["values"] = {"0": "on", "1": "off"}
            guess.doubts.append("it is 0 when the vehicle loses speed, so 0 is assumed to mean pressed")
            guess.score -= 8
        else:
            guess.refuse("it is on when the vehicle gains speed", follows > 0.2)
        guess.refuse("it is on throughout", findings.moved and guess.trace.values.all())
        if plain or follows < -0.2:
            yield guess


def power_take_off(findings: Findings) -> Iterator[Guess]:
    return _flags(findings, r"\bpto\b.*(engaged|active)|take off", r"switch|enable")


def turn_signal(findings: Findings) -> Iterator[Guess]:
    for trace in findings.called(TURN, NOT_TURN + r"|\b(left|right|[lr]h?)\b"):
        states = meanings(trace, QUANTITIES["turn_signal"])
        guess = Guess(mapped(trace, states), reasons=["named so"])
        guess.favour(2, "", guess.trace.varies)
        if {TURN_LEFT, TURN_RIGHT} <= set(states.values()) and len(guess.trace.values):
            if not trace.place and np.isin(trace.values, (1, 2)).any():
                guess.refuse("its numbers could mean either side")
            yield _with_period(guess)
        elif trace.bits in (2, 3) and trace.varies:
            guess.refuse("no value table tells left from right")
            yield guess


def _lamp(findings: Findings, side: str) -> Iterator[Guess]:
    if "turn_signal" not in findings.chosen:
        for guess in _flags(findings, f"{TURN}|^(left|right) lamp$", NOT_TURN):
            guess.favour(-0.5, "", guess.trace.named(r"switch|stalk|lever"))  # a tap flashes for longer
            if guess.trace.named(side):
                yield guess


def left_lamp(findings: Findings) -> Iterator[Guess]:
    return _lamp(findings, r"left|\blh?\b|links|\bli\b")


def right_lamp(findings: Findings) -> Iterator[Guess]:
    return _lamp(findings, r"right|\brh?\b|rechts|\bre\b")
