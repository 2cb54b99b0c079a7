"""Decode a frame by the rules that the host compiled into `table`.

Raw values are read 16 bits at a time, and counted from the lowest valid one, so that a 32-bit signal
never needs a 32-bit integer.
"""

from ..arithmetic.port import Bytes, Ints, hot, inline
from .frames import ERROR_FRAME, REMOTE_FRAME
from .layout import (
    BUCKET_COUNT,
    BUCKETS,
    BUS_HEARD,
    COMMON_MASK,
    ERROR_FRAMES,
    MAX_OBJECTS,
    OBJECT_AGE_TICKS,
    OBJECT_SIZE,
    OBJECTS,
    OUT_OF_RANGE,
    RADAR_DOUBT,
    RADAR_HEARD,
    REMOTE_FRAMES,
    SHORT_FRAMES,
)
from .meter import COUNTER, OBJECT_DISTANCE, PLAIN, counter_step, offer_amount
from .obd import next_pid, open_reply
from .sampled import CLEAR, UNKNOWN
from .signals import SENDER_MASK, count_problem, offer

# A frame that we use. Those of one bucket form a chain.
(
    FRAME_ID,
    FRAME_MASK,
    FRAME_BUS,
    FRAME_NEXT,
    FRAME_LENGTH,
    FRAME_SLOT,
    FRAME_RULES,
    FRAME_PID_LENGTHS,  # for an OBD-II reply, where the table lists the lengths of PIDs; else 0
    FRAME_SIZE,
) = range(9)

# A rule gives one reading. Its tests follow it, then the next rule or a 0.
(
    RULE_SIZE,
    RULE_LENGTH,  # of the payload that it needs
    RULE_KIND,
    RULE_TARGET,  # a signal, or a radar slot
    RULE_RANK,  # << 8; for an object, the field that adds to its slot
    RULE_LOW,  # the field of the lowest 16 bits
    RULE_HIGH,  # the field of the rest, or 0
    RULE_LOW_FLIP,  # the sign bit, flipped so that raw values rise with their meaning
    RULE_HIGH_FLIP,
    RULE_LOW_FIRST,  # the lowest valid raw value
    RULE_HIGH_FIRST,
    RULE_DROP,  # low bits dropped to fit the count into 22 bits
    RULE_MOST,  # the highest valid count
    RULE_EXTRA,  # where a counter wraps; for other kinds, where a map from count to value starts, or 0
    RULE_BASE,  # value = BASE + count * (WHOLE + FRACTION / 2^22) + ROUNDING / 2^11
    RULE_WHOLE,
    RULE_FRACTION,
    RULE_ROUNDING,  # below 2^11
    RULE_TESTS,
) = range(19)

# A test compares a field with a range. The first that fails decides; those for OTHER_PAGE come first.
TEST_FIELD, TEST_LOWEST, TEST_HIGHEST, TEST_FAILURE, TEST_SIZE = range(5)
FAILS_INSIDE = 1 << 16  # added to a failure, which otherwise happens outside the range

# Failures, beside the problem counters of `layout`.
OTHER_PAGE = 1  # a multiplexer selects other signals
NOTHING_THERE = 2  # the sensor works, and sees no vehicle


@inline
def read_field(state: Ints, data: Bytes, start: int, field: int) -> int:
    """A field packs, lowest first: three byte offsets of 6 bits, a shift of 3 bits, and a width.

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
    return BUCKETS + ((key ^ key >> 5 ^ key >> 10 ^ key >> 15) & (BUCKET_COUNT - 1))


@hot
def find_frame(table: Ints, bus: int, can_id: int) -> int:
    """Where the table describes this frame, or 0."""
    frame = table[bucket_of(can_id & table[COMMON_MASK])]
    while frame and (can_id & table[frame + FRAME_MASK] != table[frame] or bus != table[frame + FRAME_BUS]):
        frame = table[frame + FRAME_NEXT]
    return frame


@hot
def failure_of(table: Ints, state: Ints, rule: int, length: int, data: Bytes, start: int) -> int:
    """Why this frame gives the rule no reading, or 0."""
    short = SHORT_FRAMES if length < table[rule + RULE_LENGTH] else 0
    found = 0
    test = rule + RULE_TESTS
    while test < rule + table[rule] and found == 0:
        failure = table[test + TEST_FAILURE]
        if short and failure != OTHER_PAGE:
            break
        raw = read_field(state, data, start, table[test])
        if raw < table[test + TEST_LOWEST] or raw > table[test + TEST_HIGHEST]:
            failure ^= FAILS_INSIDE
        if failure > FAILS_INSIDE:
            found = failure - FAILS_INSIDE
        test += TEST_SIZE
    return found if found else short


@hot
def value_of(table: Ints, state: Ints, rule: int, data: Bytes, start: int, source: int) -> int:
    """The rule's reading, or UNKNOWN less a problem."""
    count = read_field(state, data, start, table[rule + RULE_LOW]) ^ table[rule + RULE_LOW_FLIP]
    count -= table[rule + RULE_LOW_FIRST]
    if table[rule + RULE_HIGH]:
        raw = read_field(state, data, start, table[rule + RULE_HIGH]) ^ table[rule + RULE_HIGH_FLIP]
        drop = table[rule + RULE_DROP]
        raw -= table[rule + RULE_HIGH_FIRST]
        if raw < 0 or raw >> drop > 64:
            return UNKNOWN - OUT_OF_RANGE
        count = (raw << (16 - drop)) + (count >> drop)
    extra = table[rule + RULE_EXTRA]
    if table[rule + RULE_KIND] == COUNTER:
        count = counter_step(state, count, extra, source)
        extra = 0
    if count < 0 or count > table[rule + RULE_MOST]:
        return UNKNOWN - OUT_OF_RANGE
    if extra:
        return table[extra + count]
    value = table[rule + RULE_BASE] + count * table[rule + RULE_WHOLE]
    raw = table[rule + RULE_FRACTION]
    if raw:
        low = (
            (count & 2047) * (raw >> 11)
            + (count >> 11) * (raw & 2047)
            + ((count & 2047) * (raw & 2047) >> 11)
        )
        return value + (count >> 11) * (raw >> 11) + ((low + table[rule + RULE_ROUNDING]) >> 11)
    return value


@hot
def apply_rules(
    table: Ints, state: Ints, frame: int, sender: int, length: int, data: Bytes, start: int, late_ms: int
) -> None:
    """Offer each reading that the frame's rules find in this payload, and count at most one problem."""
    problem = 0
    rule = table[frame + FRAME_RULES]
    while table[rule]:
        source = table[rule + RULE_RANK] | sender
        value = UNKNOWN
        failure = failure_of(table, state, rule, length, data, start)
        if failure == 0:
            value = value_of(table, state, rule, data, start, source)
            failure = UNKNOWN - value
        kind = table[rule + RULE_KIND]
        target = table[rule + RULE_TARGET]
        if failure > NOTHING_THERE:
            problem = failure
        if failure == OTHER_PAGE:
            pass
        elif kind >= OBJECT_DISTANCE:
            target += table[frame + FRAME_SLOT]
            if table[rule + RULE_RANK]:
                target += read_field(state, data, start, table[rule + RULE_RANK])
            target = OBJECTS + (target & (MAX_OBJECTS - 1)) * OBJECT_SIZE
            state[target + kind - OBJECT_DISTANCE] = value
            state[target + OBJECT_AGE_TICKS] = 0
            state[RADAR_HEARD] |= RADAR_DOUBT if failure > NOTHING_THERE else 1
        elif failure > NOTHING_THERE:
            pass
        elif kind == PLAIN:
            offer(state, target, CLEAR if failure > 0 else value, source)
        else:
            offer_amount(state, kind, value, source, late_ms)
        rule += table[rule]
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
            sender = (can_id ^ table[frame + FRAME_ID]) & SENDER_MASK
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
