"""Decode a frame by the rules that the host compiled into `table`.

Raw values are read 16 bits at a time, and counted from the lowest valid one, so that a 32-bit signal
never needs a 32-bit integer.
"""

from ..arithmetic.port import Bytes, Ints, hot, inline
from .floats import count_of_float
from .frames import ERROR_FRAME, REMOTE_FRAME
from .layout import (
    BUCKET_COUNT,
    BUCKETS,
    BUS_HEARD,
    COMMON_MASK,
    ERROR_FRAMES,
    FAILED_TO_READ_ONE,
    MAX_OBJECTS,
    OBJECT_AGE_TICKS,
    OBJECT_SIZE,
    OBJECTS,
    OUT_OF_RANGE,
    PLAIN,
    RADAR_HEARD,
    RADAR_OBJECT,
    READ_AN_OBJECT,
    REMOTE_FRAMES,
    SHORT_FRAMES,
)
from .meter import counter_step, offer_amount
from .obd import next_pid, open_reply
from .sampled import CLEAR, UNKNOWN
from .signals import count_problem, fault_in, faulty, offer
from .sources import sender_of

# The record of a frame that the profile uses. Those whose identifiers share a bucket form a chain.
(
    FRAME_ID,
    FRAME_MASK,  # the bits of an identifier that must match; the others of its lowest byte name the sender
    FRAME_BUS,
    FRAME_NEXT,  # in the chain, or 0
    FRAME_LENGTH,  # shorter frames are refused
    FRAME_SLOT,  # the radar slot that its rules count from
    FRAME_RULES,  # where they start
    FRAME_PID_LENGTHS,  # for an OBD-II reply, where the table lists the lengths of PIDs; else 0
    FRAME_SIZE,
) = range(9)

# The record of a rule, which gives one reading. Its tests follow it, then the next rule or a 0.
# A "field" is a place in the payload, packed as `read_field` describes.
(
    RULE_SIZE,  # with its tests
    RULE_LENGTH,  # of the payload that it needs
    RULE_KIND,  # of its reading, such as PLAIN or AMOUNT
    RULE_TARGET,  # the signal that takes the reading or, for a radar object, OBJECT_AHEAD or OBJECT_LEFT
    RULE_SOURCE,  # of the reading, but for its sender
    RULE_SLOT,  # of a radar object, counted from FRAME_SLOT
    RULE_SLOT_FIELD,  # the field that adds to that slot, or 0
    # From the payload to a count, which is the raw value less the lowest valid one.
    RULE_LOW,  # the field of the raw value's lowest 16 bits
    RULE_HIGH,  # the field of the rest, or 0
    RULE_LOW_FLIP,  # the sign bit, flipped so that raw values rise with their meaning
    RULE_HIGH_FLIP,
    RULE_LOW_FIRST,  # the lowest valid raw value
    RULE_HIGH_FIRST,
    RULE_DROP,  # low bits dropped to fit the count into WIDEST_COUNT_BITS
    RULE_FLOAT,  # for an IEEE float, which has no flips or firsts: where its format is in the table; else 0
    RULE_MOST,  # the highest valid count
    RULE_WRAPS_AT,  # the count at which a counter is 0 again
    # From a count to the reading: a list, or BASE + count * (WHOLE + FRACTION / 2^22) + ROUNDING / 2^11.
    RULE_VALUES,  # where the list starts, or 0
    RULE_BASE,
    RULE_WHOLE,
    RULE_FRACTION,
    RULE_ROUNDING,
    RULE_TESTS,
) = range(23)
PIECE_BITS = 16  # the most that one field holds
WIDEST_COUNT_BITS = 22
HALF_BITS = WIDEST_COUNT_BITS // 2
HALF_MASK = (1 << HALF_BITS) - 1

# A test compares a field with a range. The first that fails decides, so those for OTHER_PAGE come first.
TEST_FIELD, TEST_LOWEST, TEST_HIGHEST, TEST_FAILURE, TEST_SIZE = range(5)
FAILS_INSIDE = 1 << 16  # added to a failure, which otherwise happens outside the range

# A failure is one of the problem counters of `layout`, or one of these two, which are no problems.
OTHER_PAGE = 1  # a multiplexer selects other signals
NOTHING_THERE = 2  # the sensor works, and sees no vehicle


@inline
def is_problem(failure: int) -> bool:
    return failure > NOTHING_THERE


@inline
def read_field(state: Ints, data: Bytes, start: int, field: int) -> int:
    """The bits of the payload that `field` describes, as an unsigned number.

    A field packs, lowest first: the offsets of three bytes in 6 bits each, a shift in 3 bits, and a width.
    The payload is at `data[start]`. A negative `start` stands for a PID that was unpacked to `state[-start]`.
    """
    return (
        state[(field & 63) - start]
        | state[(field >> 6 & 63) - start] << 8
        | state[(field >> 12 & 63) - start] << 16
        if start < 0
        else data[start + (field & 63)]
        | data[start + (field >> 6 & 63)] << 8
        | data[start + (field >> 12 & 63)] << 16
    ) >> (field >> 18 & 7) & ((1 << (field >> 21)) - 1)


@hot
def bucket_of(key: int) -> int:
    """The place in `table` where the chain for this identifier starts."""
    return BUCKETS + ((key ^ key >> 5 ^ key >> 10 ^ key >> 15) & (BUCKET_COUNT - 1))


@hot
def find_frame(table: Ints, bus: int, can_id: int) -> int:
    """The place of the record for this frame in `table`; 0 if the profile does not use it."""
    frame = table[bucket_of(can_id & table[COMMON_MASK])]
    while frame and (
        can_id & table[frame + FRAME_MASK] != table[frame + FRAME_ID] or bus != table[frame + FRAME_BUS]
    ):
        frame = table[frame + FRAME_NEXT]
    return frame


@hot
def failure_of(table: Ints, state: Ints, rule: int, length: int, data: Bytes, start: int) -> int:
    """Run the rule's tests on a payload of this length. Gives the first failure, or 0."""
    short = SHORT_FRAMES if length < table[rule + RULE_LENGTH] else 0
    found = 0
    test = rule + RULE_TESTS
    while test < rule + table[rule + RULE_SIZE] and found == 0:
        failure = table[test + TEST_FAILURE]
        if short and failure != OTHER_PAGE:
            break
        raw = read_field(state, data, start, table[test + TEST_FIELD])
        if raw < table[test + TEST_LOWEST] or raw > table[test + TEST_HIGHEST]:
            failure ^= FAILS_INSIDE
        if failure > FAILS_INSIDE:
            found = failure - FAILS_INSIDE
        test += TEST_SIZE
    return found if found else short


@inline
def _scaled_by_fraction(count: int, fraction: int, rounding: int) -> int:
    """count * fraction / 2^22 + rounding / 2^11, multiplied in halves so that it stays within 31 bits."""
    return (count >> HALF_BITS) * (fraction >> HALF_BITS) + (
        (count & HALF_MASK) * (fraction >> HALF_BITS)
        + (count >> HALF_BITS) * (fraction & HALF_MASK)
        + ((count & HALF_MASK) * (fraction & HALF_MASK) >> HALF_BITS)
        + rounding
        >> HALF_BITS
    )


@hot
def value_of(table: Ints, state: Ints, rule: int, data: Bytes, start: int, source: int) -> int:
    """The reading that the rule finds in the payload, in the core's unit. It is `faulty` if out of range."""
    count = read_field(state, data, start, table[rule + RULE_LOW]) ^ table[rule + RULE_LOW_FLIP]
    count -= table[rule + RULE_LOW_FIRST]
    if table[rule + RULE_HIGH]:
        high = read_field(state, data, start, table[rule + RULE_HIGH]) ^ table[rule + RULE_HIGH_FLIP]
        high -= table[rule + RULE_HIGH_FIRST]
        drop = table[rule + RULE_DROP]
        if table[rule + RULE_FLOAT]:
            count = count_of_float(table, table[rule + RULE_FLOAT], high, count)
        elif high < 0 or high >> drop > 1 << WIDEST_COUNT_BITS - PIECE_BITS:
            count = -1
        else:
            count = (high << (PIECE_BITS - drop)) + (count >> drop)
    if table[rule + RULE_WRAPS_AT] and count >= 0:
        count = counter_step(state, count, table[rule + RULE_WRAPS_AT], source)
    if count < 0 or count > table[rule + RULE_MOST]:
        return faulty(OUT_OF_RANGE)
    if table[rule + RULE_VALUES]:
        return table[table[rule + RULE_VALUES] + count]
    value = table[rule + RULE_BASE] + count * table[rule + RULE_WHOLE]
    fraction = table[rule + RULE_FRACTION]
    if fraction:
        value += _scaled_by_fraction(count, fraction, table[rule + RULE_ROUNDING])
    return value


@hot
def apply_rules(
    table: Ints, state: Ints, frame: int, sender: int, length: int, data: Bytes, start: int, late_ms: int
) -> None:
    """Offer each reading that the frame's rules find in this payload, and count at most one problem."""
    problem = 0
    rule = table[frame + FRAME_RULES]
    while table[rule + RULE_SIZE]:
        source = table[rule + RULE_SOURCE] | sender
        value = UNKNOWN
        failure = failure_of(table, state, rule, length, data, start)
        if failure == 0:
            value = value_of(table, state, rule, data, start, source)
            failure = fault_in(value)
        kind = table[rule + RULE_KIND]
        if is_problem(failure):
            problem = failure
        if failure == OTHER_PAGE:
            pass
        elif kind == RADAR_OBJECT:  # an empty or unreadable slot is news too
            slot = table[frame + FRAME_SLOT] + table[rule + RULE_SLOT]
            if table[rule + RULE_SLOT_FIELD]:
                slot += read_field(state, data, start, table[rule + RULE_SLOT_FIELD])
            seen = OBJECTS + (slot & (MAX_OBJECTS - 1)) * OBJECT_SIZE
            state[seen + table[rule + RULE_TARGET]] = value
            state[seen + OBJECT_AGE_TICKS] = 0
            state[RADAR_HEARD] |= FAILED_TO_READ_ONE if is_problem(failure) else READ_AN_OBJECT
        elif is_problem(failure):
            pass
        elif kind == PLAIN:
            offer(state, table[rule + RULE_TARGET], CLEAR if failure == NOTHING_THERE else value, source)
        else:
            offer_amount(state, kind, value, source, late_ms)
        rule += table[rule + RULE_SIZE]
    if problem:
        count_problem(state, problem)


@hot
def on_frame(
    table: Ints, state: Ints, bus: int, can_id: int, length: int, data: Bytes, start: int, late_ms: int
) -> None:
    """Take a frame whose payload is at `data[start]`, heard `late_ms` (0 to 100) after the last tick."""
    problem = ERROR_FRAMES
    if length != ERROR_FRAME:
        frame = find_frame(table, bus, can_id)
        if frame == 0:
            return
        problem = REMOTE_FRAMES
        if length != REMOTE_FRAME:
            state[BUS_HEARD] = 1
            problem = SHORT_FRAMES
        if length >= table[frame + FRAME_LENGTH]:
            sender = sender_of(can_id ^ table[frame + FRAME_ID])
            pid_lengths = table[frame + FRAME_PID_LENGTHS]
            payload = start
            if pid_lengths:
                payload = -open_reply(state, sender, length, data, start)
                length = next_pid(table, state, pid_lengths, data, start)
            while length:
                apply_rules(table, state, frame, sender, length, data, payload, late_ms)
                length = next_pid(table, state, pid_lengths, data, start) if pid_lengths else 0
            return
    count_problem(state, problem)
