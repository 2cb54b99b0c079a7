"""Compile one DBC signal into a rule of the core's decoder."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple

from drivestyle.sensing import decoder
from drivestyle.sensing.decoder import (
    FAILS_INSIDE,
    HALF_BITS,
    NOTHING_THERE,
    OTHER_PAGE,
    PIECE_BITS,
    WIDEST_COUNT_BITS,
)
from drivestyle.sensing.layout import COARSE_COUNTER, COUNTER, NOT_AVAILABLE
from drivestyle.sensing.meter import LARGEST_STEP
from drivestyle.sensing.sampled import UNKNOWN

from . import quantities, value_names
from .floats import FLOAT_FORMATS, as_integer_signal, bits_of_float, float_record
from .meanings import invalid_raws, raw_limits, states_of
from .profile import Binding

if TYPE_CHECKING:
    from cantools.database.can import Message, Signal

MAX_BITS = 32
MAX_MAPPED_BITS = 8
J1939_HIGHEST_BYTE = 0xFA


class Test(NamedTuple):
    """A range that a field of the payload must be in or, with FAILS_INSIDE in its failure, must not."""

    field: int
    lowest: int
    highest: int
    failure: int


@dataclass
class Rule:
    """How the decoder gets one reading from a frame."""

    fields: dict[int, int] = field(default_factory=dict)  # by the decoder's names, such as RULE_LOW
    tests: list[Test] = field(default_factory=list)
    values: list[int] = field(default_factory=list)  # the reading for each count, if they are listed
    float_format: list[int] = field(default_factory=list)

    def selector_length(self) -> int:
        """How many bytes of payload it takes to tell whether this rule applies."""
        return max((length_of(test.field) for test in self.tests if test.failure == OTHER_PAGE), default=0)

    def to_integers(self, place_of: Callable[[list[int]], int]) -> list[int]:
        """The rule as it stands in the table. `place_of` stores a list in the table, and gives its place."""
        tests = [*chain(*sorted(self.tests, key=lambda test: test.failure != OTHER_PAGE))]
        fields = self.fields | {decoder.RULE_SIZE: decoder.RULE_TESTS + len(tests)}
        if self.values:
            fields[decoder.RULE_VALUES] = place_of(self.values)
        if self.float_format:
            fields[decoder.RULE_FLOAT] = place_of(self.float_format)
        return [fields.get(offset, 0) for offset in range(decoder.RULE_TESTS)] + tests


def field_of(signal: Signal, first: int = 0, bits: int | None = None) -> int:
    """The decoder's field for up to 16 bits of a signal, counted from its least significant."""
    bits = signal.length - first if bits is None else bits
    if signal.byte_order == "little_endian":
        byte, shift = divmod(signal.start + first, 8)
        step = 1
    else:
        byte, from_top = divmod((signal.start ^ 7) + signal.length - 1 - first, 8)
        shift, step = 7 - from_top, -1
    offsets = [byte + step * min(index, (shift + bits - 1) // 8) for index in range(3)]
    return offsets[0] | offsets[1] << 6 | offsets[2] << 12 | shift << 18 | bits << 21


def byte_field(index: int) -> int:
    """The decoder's field for one whole byte."""
    return index | index << 6 | index << 12 | 8 << 21


def length_of(packed: int) -> int:
    """How many bytes of payload a decoder's field needs."""
    return 1 + max(packed & 63, packed >> 12 & 63)


def check_layout(
    binding: Binding, message: Message, signal: Signal, most_bits: int, may_be_float: bool = False
) -> None:
    """Refuse a signal that the decoder cannot read."""
    start = signal.start if signal.byte_order == "little_endian" else signal.start ^ 7
    name = f"{message.name}.{signal.name}"
    if signal.is_float and may_be_float:
        if signal.length not in FLOAT_FORMATS:
            raise binding.error(f"{name} is a float of {signal.length} bits, not 32 or 64. Correct the DBC.")
    elif signal.is_float or not 0 < signal.length <= most_bits:
        raise binding.error(f"{name} must be an integer of 1 to {most_bits} bits. Bind another signal.")
    if start + signal.length > 8 * min(message.length, 64):
        raise binding.error(f"{name} does not fit its {message.length}-byte message. Correct the DBC.")
    if not (math.isfinite(signal.offset) and math.isfinite(signal.scale) and signal.scale):
        raise binding.error(
            f"{name} has the factor {signal.scale} and offset {signal.offset}. Correct the DBC."
        )


def _consecutive_runs(numbers: list[int]) -> list[tuple[int, int]]:
    """The first and last of each run: 1, 2, 3, 7 gives (1, 3) and (7, 7)."""
    groups = groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(group) for _, group in groups)]


def _pages(binding: Binding, message: Message, signal: Signal) -> list[list[Test]]:
    """Each way in which the multiplexers, however nested, can select this signal."""
    if not signal.multiplexer_signal:
        return [[]]
    parent = message.get_signal_by_name(signal.multiplexer_signal)
    check_layout(binding, message, parent, PIECE_BITS)
    return [
        [Test(field_of(parent), lowest, highest, OTHER_PAGE), *outer]
        for lowest, highest in _consecutive_runs(signal.multiplexer_ids or [])
        for outer in _pages(binding, message, parent)
    ]


def _tests_against(binding: Binding, signal: Signal, raws: list[int], failure: int) -> list[Test]:
    """Tests that fail at these raw values. In a wide signal, the top 16 bits decide."""
    dropped = max(signal.length - PIECE_BITS, 0)
    if signal.is_float:
        raws = [bits_of_float(signal, raw) for raw in raws]
    if any(not -(1 << signal.length - 1) <= raw < 1 << signal.length for raw in raws):
        raise binding.error(
            f"{raws} does not fit the {signal.length} bits of {binding.signal}. Give raw values."
        )
    runs = _consecutive_runs([raw % (1 << signal.length) >> dropped for raw in raws])
    return [Test(field_of(signal, dropped), first, last, failure + FAILS_INSIDE) for first, last in runs]


def _raws_named(signal: Signal, pattern: re.Pattern[str]) -> list[int]:
    """The raw values whose names in the DBC match the pattern."""
    lowest, highest = raw_limits(signal)
    names = list(signal.choices.items()) if signal.choices else []
    return [
        raw
        for raw, name in names
        if (signal.is_float or lowest <= raw <= highest) and pattern.search(str(name))
    ]


def _j1939_range(signal: Signal) -> list[Test]:
    """J1939 keeps the top of each parameter for "error" and "not available"."""
    if signal.length == 1 or signal.is_signed:
        return []
    if signal.length < 8:
        return [Test(field_of(signal), 0, (1 << signal.length) - 3, NOT_AVAILABLE)]
    return [Test(field_of(signal, signal.length - 8), 0, J1939_HIGHEST_BYTE, NOT_AVAILABLE)]


def _valid_raws(binding: Binding, signal: Signal, scale: Fraction) -> tuple[int, int]:
    """The lowest and highest raw value that give a plausible reading. `scale` leads to the core's unit."""
    quantity = binding.quantity
    limits = [Fraction(quantity.lowest), Fraction(quantity.highest)]
    if quantity.usual and signal.minimum is not None and signal.maximum is not None:
        stated = sorted([signal.minimum * float(scale), signal.maximum * float(scale)])
        if stated[0] <= quantity.usual[0] and quantity.usual[1] <= stated[1]:
            limits = [Fraction(max(quantity.lowest, stated[0])), Fraction(min(quantity.highest, stated[1]))]
    zero = Fraction(binding.zero(signal.unit))
    ends = sorted(
        ((limit - zero) / scale - Fraction(signal.offset)) / Fraction(signal.scale) for limit in limits
    )
    lowest, highest = raw_limits(signal)
    # Half a step of slack: a DBC rounds its factor, so 255 steps may come to 100.0004 %.
    slack = min(Fraction(1, 2), Fraction(1, 2) / abs(scale * Fraction(signal.scale)))
    lowest, highest = max(lowest, math.ceil(ends[0] - slack)), min(highest, math.floor(ends[1] + slack))
    if lowest >= highest:
        raise binding.error(
            f"{binding.signal} cannot hold plausible values of {binding.name}. Check its unit."
        )
    return lowest, highest


def _read_counts(signal: Signal, lowest: int, highest: int, bits: int) -> dict[int, int]:
    """The rule's fields that turn raw values from `lowest` to `highest` into counts from 0."""
    flip = 1 << signal.length - 1 if signal.is_signed and bits == signal.length else 0
    drop = max((highest - lowest).bit_length() - WIDEST_COUNT_BITS, 0)
    high_first, low_first = divmod(lowest + flip, 1 << PIECE_BITS)
    return {
        decoder.RULE_LOW: field_of(signal, 0, min(bits, PIECE_BITS)),
        decoder.RULE_HIGH: field_of(signal, PIECE_BITS, bits - PIECE_BITS) if bits > PIECE_BITS else 0,
        decoder.RULE_LOW_FLIP: flip % (1 << PIECE_BITS),
        decoder.RULE_HIGH_FLIP: flip >> PIECE_BITS,
        decoder.RULE_LOW_FIRST: low_first,
        decoder.RULE_HIGH_FIRST: high_first,
        decoder.RULE_DROP: drop,
        decoder.RULE_MOST: (highest + 1 - lowest >> drop) - 1,
    }


def _straight_line(first: Fraction, step: Fraction) -> dict[int, int]:
    """The rule's fields that turn a count into `first + count * step`, rounded."""
    base, rounding = divmod(math.floor((first + Fraction(1, 2)) * (1 << HALF_BITS)), 1 << HALF_BITS)
    whole, fraction = divmod(round(step * (1 << WIDEST_COUNT_BITS)), 1 << WIDEST_COUNT_BITS)
    return {
        decoder.RULE_BASE: base,
        decoder.RULE_ROUNDING: rounding,
        decoder.RULE_WHOLE: whole,
        decoder.RULE_FRACTION: fraction,
    }


def _counter(binding: Binding, signal: Signal, step: Fraction) -> dict[int, int]:
    """The rule's fields for a counter. Only its steps matter, so its low bits are enough."""
    bits = min(signal.length, WIDEST_COUNT_BITS)
    wraps_at = binding.wraps_at or 1 << signal.length
    if wraps_at > 1 << bits and wraps_at % (1 << bits) == 0:
        wraps_at = 1 << bits
    if wraps_at > 1 << bits or step <= 0:
        raise binding.error(f"{binding.signal} must rise, and wrap within {bits} bits or at a power of two.")
    if step > LARGEST_STEP:
        raise binding.error(f"{binding.signal} {quantities.TOO_COARSE}")
    most = min(wraps_at - 1, math.floor(binding.quantity.highest / step))
    counts = _read_counts(signal, 0, (1 << bits) - 1, bits)
    return (
        counts
        | _straight_line(Fraction(0), step)
        | {
            decoder.RULE_MOST: most,
            decoder.RULE_WRAPS_AT: wraps_at,
            decoder.RULE_KIND: COARSE_COUNTER if step > quantities.COARSE_STEP else COUNTER,
        }
    )


def _measure(binding: Binding, signal: Signal) -> dict[int, int]:
    """The rule's fields for a signal that has a unit."""
    scale = Fraction(binding.scale(signal.unit))
    step = scale * Fraction(signal.scale)
    if binding.quantity.kind == COUNTER:
        return _counter(binding, signal, step)
    lowest, highest = _valid_raws(binding, signal, scale)
    counts = _read_counts(signal, lowest, highest, signal.length)
    return counts | _straight_line(
        lowest * step + scale * Fraction(signal.offset) + Fraction(binding.zero(signal.unit)),
        step * (1 << counts[decoder.RULE_DROP]),
    )


def _states(binding: Binding, signal: Signal) -> Rule:
    """The rule for a gear, switch or flag, which lists the reading for each raw value."""
    lowest, values = raw_limits(signal)[0], states_of(binding, signal)
    usable = [index for index, value in enumerate(values) if value > UNKNOWN]
    if not usable:
        raise binding.error(f"no value of {binding.signal} means anything for {binding.name}. Add values.")
    trimmed = values if len(values) <= 16 else values[usable[0] : usable[-1] + 1]
    first = lowest if len(values) <= 16 else lowest + usable[0]
    return Rule(_read_counts(signal, first, first + len(trimmed) - 1, signal.length), values=trimmed)


def _integer_rule(binding: Binding, signal: Signal) -> Rule:
    return Rule(_measure(binding, signal)) if binding.quantity.units else _states(binding, signal)


def _float_rule(binding: Binding, signal: Signal) -> Rule:
    """The rule of an integer that could stand for the float, with the float's own way to its count."""
    whole = as_integer_signal(binding, signal)
    rule = _integer_rule(replace(binding, wraps_at=None), whole)
    first = rule.fields[decoder.RULE_HIGH_FIRST] << PIECE_BITS | rule.fields[decoder.RULE_LOW_FIRST]
    flip = rule.fields[decoder.RULE_HIGH_FLIP] << PIECE_BITS | rule.fields[decoder.RULE_LOW_FLIP]
    rule.float_format = float_record(signal, whole, first - flip)
    for name in (
        decoder.RULE_LOW_FLIP,
        decoder.RULE_HIGH_FLIP,
        decoder.RULE_LOW_FIRST,
        decoder.RULE_HIGH_FIRST,
    ):
        rule.fields[name] = 0
    rule.fields[decoder.RULE_HIGH] = field_of(signal, signal.length - PIECE_BITS)
    rule.fields[decoder.RULE_LOW] = field_of(signal, signal.length - 2 * PIECE_BITS, PIECE_BITS)
    exponent_bits = FLOAT_FORMATS[signal.length].exponent_bits
    exponent = field_of(signal, signal.length - 1 - exponent_bits, exponent_bits)
    rule.tests = [Test(exponent, 0, (1 << exponent_bits) - 2, NOT_AVAILABLE)]  # all ones: NaN or infinity
    return rule


def rules_for(
    binding: Binding, message: Message, signal: Signal, valid: Signal | None, protocol: str | None
) -> list[Rule]:
    """One rule for each run of multiplexer values that selects the signal. The caller adds its target."""
    quantity = binding.quantity
    check_layout(binding, message, signal, MAX_BITS if quantity.units else MAX_MAPPED_BITS, may_be_float=True)
    rule = _float_rule(binding, signal) if signal.is_float else _integer_rule(binding, signal)
    sees_vehicles = binding.name == "lead_distance" or binding.name in quantities.RADAR_QUANTITIES
    # The first test that fails decides, so the profile's word goes before the DBC's.
    tests = _tests_against(binding, signal, list(binding.empty), NOTHING_THERE)
    tests += _tests_against(binding, signal, list(binding.not_available), NOT_AVAILABLE)
    if valid:
        check_layout(binding, message, valid, PIECE_BITS)
        tests += _tests_against(binding, valid, _raws_named(valid, value_names.FAULTY), NOT_AVAILABLE)
        tests += _j1939_range(valid) if protocol == "j1939" else []
        off = invalid_raws(binding, valid)
        tests += _tests_against(binding, valid, off, NOTHING_THERE if sees_vehicles else NOT_AVAILABLE)
    if sees_vehicles:
        tests += _tests_against(binding, signal, _raws_named(signal, value_names.NO_VEHICLE), NOTHING_THERE)
    if quantity.units:
        tests += _tests_against(
            binding, signal, _raws_named(signal, value_names.NAMES_NO_READING), NOT_AVAILABLE
        )
    tests += rule.tests
    tests += _j1939_range(signal) if protocol == "j1939" and not signal.is_float else []
    read = [rule.fields[decoder.RULE_LOW], rule.fields[decoder.RULE_HIGH], *(test.field for test in tests)]
    length = max(map(length_of, read))
    fields = {decoder.RULE_KIND: quantity.kind} | rule.fields | {decoder.RULE_LENGTH: length}
    return [
        replace(rule, fields=dict(fields), tests=page + tests) for page in _pages(binding, message, signal)
    ]
