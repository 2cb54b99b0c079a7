"""What the raw values of a gear, switch or flag mean, by the profile or else by the DBC's value table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from drivestyle.sensing.layout import GEAR, NOT_AVAILABLE, OUT_OF_RANGE, TURN_SIGNAL
from drivestyle.sensing.sampled import UNKNOWN

from . import quantities
from .profile import Binding

if TYPE_CHECKING:
    from cantools.database.can import Signal


def raw_limits(signal: Signal) -> tuple[int, int]:
    lowest = -(1 << signal.length - 1) if signal.is_signed else 0
    return lowest, lowest + (1 << signal.length) - 1


def _state_of(binding: Binding, signal: Signal, raw: int, by_number: bool) -> float | None:
    """What a raw value of a gear, switch or flag means; None if nothing."""
    name = str(signal.choices[raw]) if signal.choices and raw in signal.choices else None
    for key in (str(raw), (name or "").casefold(), "other"):
        if key in binding.values:
            return binding.values[key]
    if binding.values:
        return None
    number = float(raw * signal.scale + signal.offset)
    is_flag = binding.quantity.signal not in (GEAR, TURN_SIGNAL)
    if name is None:
        return (number != 0 if is_flag else number) if by_number else None
    try:
        return binding.quantity.meaning(name)
    except KeyError:
        if is_flag and signal.length == 1:
            return raw & 1
        raise binding.error(
            f"the meaning of {name!r} in {binding.signal} is not known. "
            f'List the meanings, as in values = {{ {raw} = "{next(iter(binding.quantity.words))}" }}.'
        ) from None


def states_of(binding: Binding, signal: Signal) -> list[int]:
    """For each raw value from the lowest: its state, or UNKNOWN less a problem."""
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
    lowest, highest = raw_limits(signal)
    raws = range(lowest, highest + 1)
    # Unnamed values are plain numbers, unless the table is there to name the gears or states themselves.
    named = [_state_of(binding, signal, raw, False) for raw in raws]
    by_number = quantity.signal != TURN_SIGNAL and (
        all(state is None or state <= 0 for state in named) or signal.length == 1
    )
    states = [_state_of(binding, signal, raw, by_number) for raw in raws]
    if quantity.signal == GEAR:
        states = [-1 if state and -quantities.REVERSE_GEARS <= state < 0 else state for state in states]
    if quantity.words is quantities.FLAG.words and not binding.values and not {0, 1} <= set(states):
        raise binding.error(
            f"the values of {binding.signal}, {names}, do not tell on from off. "
            'List the meanings, as in values = { 0 = "off", 1 = "on" }.'
        )
    return [
        UNKNOWN - NOT_AVAILABLE
        if state is None
        else int(state)
        if state == int(state) and quantity.lowest <= state <= quantity.highest
        else UNKNOWN - OUT_OF_RANGE
        for state in states
    ]


def _says_valid(name: str) -> bool | None:
    if quantities.SOUND.search(name):
        return True
    try:
        return bool(quantities.FLAG.meaning(name))
    except KeyError:
        return None


def invalid_raws(binding: Binding, flag: Signal) -> list[int]:
    """Where a validity flag is off. That is at 0, unless its names show it to be a fault flag."""
    named = {raw: _says_valid(str(name)) for raw, name in (flag.choices or {}).items()}
    others = {says for raw, says in named.items() if raw}
    if named.get(0) or (named.get(0) is None and named.get(1) is False and others == {False}):
        return [raw for raw in range(1, 1 << flag.length) if not named.get(raw)]
    invalid = sorted({0, *(raw for raw, says in named.items() if says is False)})
    if len(invalid) == 1 << flag.length:
        raise binding.error(f"no value of {flag.name} is named as valid. Correct its value table in the DBC.")
    return invalid
