"""IEEE-float signals. The core makes a whole number of each, so the rest of its rule is an integer's."""

from __future__ import annotations

import math
import struct
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

from drivestyle.sensing import floats
from drivestyle.sensing.decoder import PIECE_BITS, WIDEST_COUNT_BITS
from drivestyle.sensing.layout import COUNTER, PARTS

from .profile import Binding

if TYPE_CHECKING:
    from cantools.database.can import Signal

STATE_BITS = 8  # of the whole number that stands for a gear, switch or flag


class FloatFormat(NamedTuple):
    exponent_bits: int
    struct_code: str

    @property
    def high_fraction_bits(self) -> int:
        return PIECE_BITS - 1 - self.exponent_bits


FLOAT_FORMATS = {32: FloatFormat(8, "<f"), 64: FloatFormat(11, "<d")}  # by length


def bits_of_float(signal: Signal, number: float) -> int:
    """The raw value with which the signal says this number."""
    return int.from_bytes(struct.pack(FLOAT_FORMATS[signal.length].struct_code, number), "little")


def as_integer_signal(binding: Binding, signal: Signal) -> Signal:
    """The signal as if it were sent as whole counts of a power of two, as fine as the decoder allows."""
    quantity, whole = binding.quantity, copy(signal)
    whole.is_signed, whole.length, power = True, STATE_BITS, 0
    if quantity.units:
        span = quantity.highest - quantity.lowest
        finest = PARTS / 8 if quantity.kind == COUNTER else span / (1 << WIDEST_COUNT_BITS - 1)
        power = math.ceil(math.log2(finest / abs(binding.scale(signal.unit) * signal.scale)))
        whole.length = floats.MAGNITUDE_BITS + 1
    whole.conversion = copy(signal.conversion)
    whole.conversion.is_float, whole.conversion.scale = False, math.ldexp(signal.scale, power)
    return whole


def float_record(signal: Signal, whole: Signal, first_count: int) -> list[int]:
    """The format as the core reads it. `whole` is what `as_integer_signal` gave."""
    form, record = FLOAT_FORMATS[signal.length], [0] * floats.FLOAT_SIZE
    bias, power = (1 << form.exponent_bits - 1) - 1, round(math.log2(whole.scale / signal.scale))
    record[floats.HIGH_FRACTION_BITS] = form.high_fraction_bits
    record[floats.UNIT_EXPONENT] = bias + form.high_fraction_bits + PIECE_BITS + power
    record[floats.FIRST_COUNT] = first_count
    return record
