"""What the raw values of a gear, switch or flag mean, by the profile or else by the DBC's value table."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from drivestyle.sensing.layout import GEAR, NOT_AVAILABLE, OUT_OF_RANGE, TURN_SIGNAL
from drivestyle.sensing.signals import faulty

from . import quantities, value_names
from .profile import Binding

if TYPE_CHECKING:
    from cantools.database.can import Signal


def raw_limits(signal: Signal) -> tuple[int, int]:
    """The lowest and the highest raw value that the signal's bits can hold."""
    lowest = -(1 << signal.length - 1) if signal.is_signed else 0
    return lowest, lowest + (1 << signal.length) - 1


def lists_exceptions(binding: Binding, scale: float = 1, offset: float = 0) -> bool:
    """Whether a gear's `values` leave the numbers that they do not list as they are.

    They do not if they show the numbers to be codes: by renumbering a gear, or by giving 1 another meaning.
    """
    if binding.quantity.signal != GEAR or "other" in binding.values:
        return False
    listed = {
        int(key) * scale + offset: gear for key, gear in binding.values.items() if key.lstrip("-").isdigit()
    }
    return all(gear == number for number, gear in listed.items() if number == 1 or (gear or 0) > 0)


def _name_of(signal: Signal, raw: int) -> str | None:
    return str(signal.choices[raw]) if signal.choices and raw in signal.choices else None


def _named_gears(binding: Binding, signal: Signal) -> set[int]:
    """The forward gears that the DBC's value table names."""
    gears = set()
    for name in (signal.choices or {}).values() if binding.quantity.signal == GEAR else ():
        with suppress(KeyError):
            gears.add(binding.quantity.meaning(str(name)) or 0)
    return {gear for gear in gears if gear > 0}


def _state_by_dbc(binding: Binding, signal: Signal, raw: int, by_number: bool) -> float | None:
    """What a raw value of a gear, switch or flag means by its name or else, if `by_number`, by its number."""
    name, number = _name_of(signal, raw), float(raw * signal.scale + signal.offset)
    is_flag = binding.quantity.signal not in (GEAR, TURN_SIGNAL)
    if name is None:
        return (number != 0 if is_flag else number) if by_number else None
    try:
        return binding.quantity.meaning(name)
    except KeyError:
        if is_flag and signal.length == 1:
            return raw & 1
        if binding.values or len(_named_gears(binding, signal)) > 1:  # such as "Shift in progress"
            return None
        example = "unknown" if binding.quantity.signal == GEAR else next(iter(binding.quantity.words))
        raise binding.error(
            f"the meaning of {name!r} in {binding.signal} is not known. "
            f'List the meanings, as in values = {{ {raw} = "{example}" }}.'
        ) from None


def _states(binding: Binding, signal: Signal) -> list[float | None]:
    """What each raw value from the lowest means: by the profile, and for the rest by the DBC if that may."""
    lowest, highest = raw_limits(signal)
    raws = range(lowest, highest + 1)
    states: dict[int, float | None] = {}
    for raw in raws:
        keys = [str(raw), (_name_of(signal, raw) or "").casefold(), "other"]
        if key := next((key for key in keys if key in binding.values), None):
            states[raw] = binding.values[key]
    if not binding.values or lists_exceptions(binding, signal.scale, signal.offset):
        rest = [raw for raw in raws if raw not in states]
        # Unnamed values are plain numbers, unless the table is there to name the gears or states themselves.
        names_states = any((_state_by_dbc(binding, signal, raw, False) or 0) > 0 for raw in rest)
        by_number = binding.quantity.signal != TURN_SIGNAL and (not names_states or signal.length == 1)
        states |= {raw: _state_by_dbc(binding, signal, raw, by_number) for raw in rest}
    return [states.get(raw) for raw in raws]


def states_of(binding: Binding, signal: Signal) -> list[int]:
    """For each raw value from the lowest: the reading that it gives, which may be `faulty`."""
    quantity = binding.quantity
    if quantity.signal == TURN_SIGNAL and not (signal.choices or binding.values):
        raise binding.error(
            f'{binding.signal} has no value table. Add values = {{ 0 = "none", 1 = "left", 2 = "right" }}.'
        )
    names = [str(name) for name in (signal.choices or {}).values()]
    if unmatched := [
        key
        for key in binding.values
        if not key.lstrip("-").isdigit() and key not in ("other", *map(str.casefold, names))
    ]:
        raise binding.error(
            f"{binding.signal} has no value named {unmatched[0]!r}. Use raw values or {names}."
        )
    states = _states(binding, signal)
    if quantity.signal == GEAR:
        states = [-1 if state and -quantities.REVERSE_GEARS <= state < 0 else state for state in states]
    if quantity.words is quantities.FLAG.words and not binding.values and not {0, 1} <= set(states):
        raise binding.error(
            f"the values of {binding.signal}, {names}, do not tell on from off. "
            'List the meanings, as in values = { 0 = "off", 1 = "on" }.'
        )
    return [
        faulty(NOT_AVAILABLE)
        if state is None
        else int(state)
        if state == int(state) and quantity.lowest <= state <= quantity.highest
        else faulty(OUT_OF_RANGE)
        for state in states
    ]


def _says_valid(name: str) -> bool | None:
    """Whether a value of a validity flag with this name means "valid"; None if the name does not tell."""
    if value_names.SOUND.search(name):
        return True
    try:
        return bool(quantities.FLAG.meaning(name))
    except KeyError:
        return None


def invalid_raws(binding: Binding, flag: Signal) -> list[int]:
    """The raw values at which a validity flag is off: 0, unless its names show it to be a fault flag."""
    named = {raw: _says_valid(str(name)) for raw, name in (flag.choices or {}).items()}
    others = {says for raw, says in named.items() if raw}
    if named.get(0) or (named.get(0) is None and named.get(1) is False and others == {False}):
        return [raw for raw in range(1, 1 << flag.length) if not named.get(raw)]
    invalid = sorted({0, *(raw for raw, says in named.items() if says is False)})
    if len(invalid) == 1 << flag.length:
        raise binding.error(f"no value of {flag.name} is named as valid. Correct its value table in the DBC.")
    return invalid
