"""Each signal's latest reading, and whether it can still be trusted."""

from ..arithmetic.port import Ints, hot
from .layout import (
    AGE_MS,
    BUS_HEARD,
    CHANGES,
    COUNT,
    CURRENT,
    DOUBTED_SPEED,
    ENGINE_SPEED,
    FALL,
    FUEL,
    HEARD,
    INTERVAL_TICKS,
    INTERVALS,
    KNOWN_TICKS,
    LEFT_LINE,
    LIMIT_MS,
    MEANS_END,
    MISSED,
    PERIOD_MS,
    PETROL,
    POWER_TAKE_OFF,
    PREVIOUS,
    RECORD_SIZE,
    RISE,
    SIGNAL_COUNT,
    SIGNALS,
    SOURCE,
    SPAN_TICKS,
    SPEED,
    SPEED_SPIKES,
    STALE_SIGNALS,
    STATED_PERIODS,
    SUM,
    TICK_MS,
    VALUE,
)
from .sampled import UNKNOWN

MAX_PROBLEMS = 1 << 29
MAX_AGE_MS = 1 << 24
MAX_READINGS = 1000  # in one second's mean
SHORTEST_LIMIT_MS = 1000
MISSED_PERIODS = 10
FIRST_WAIT_MS = 15_000  # for a better source's second reading, while its period is not yet known
BRIDGED_MS = 10_000  # totals bridge a gap as long as this, however often the signal usually comes

SPIKE = 3000  # no vehicle gains or loses 30 km/h between readings that come this often:
SPIKE_PERIOD_MS = 500

STUCK_SWING = 2000  # of the signal that a stuck one is compared with: 20 km/h, or 2,000 rpm

# A source is its rank in the profile, then its sender's address. A lower one is better.
RANK_SHIFT = 8
SENDER_MASK = 0xFF
MAX_SOURCES = 8
SURELY_MOVING = 500  # 5 km/h; sound senders differ in the least speed that they show
NO_SPEED = 25_000  # from here up, a sender means that it has no speed to tell


@hot
def count_problem(state: Ints, problem: int) -> None:
    if state[problem] < MAX_PROBLEMS:
        state[problem] += 1


def _takes_over(state: Ints, signal: int, value: int, source: int) -> int:
    """1 if a reading from another source than the present one is to be taken.

    A better source takes over at once, and a worse one when the better has gone stale. But some controllers
    say 0 for what they do not measure: such a source never wins over one that has shown something else.
    """
    patience_ms = state[signal + LIMIT_MS]
    if patience_ms | state[signal + HEARD] == 0:
        return 1
    worse = source - state[signal + SOURCE]
    same_rank = 1 if source >> RANK_SHIFT == state[signal + SOURCE] >> RANK_SHIFT else 0
    if signal == PETROL:  # it never goes stale, and its empty answer is "yes"
        if same_rank and value != state[PETROL + VALUE]:
            return 1 - value
        return 1 if worse < 0 else 0
    is_motion = signal == SPEED or signal == FUEL or signal == ENGINE_SPEED  # in whichever message
    if is_motion or (same_rank and signal != POWER_TAKE_OFF):
        if state[signal + VALUE] | state[signal + CHANGES]:
            if value == 0:
                return 0
        elif value and (signal != SPEED or SURELY_MOVING <= value < NO_SPEED):
            state[DOUBTED_SPEED] = value if signal == SPEED else state[DOUBTED_SPEED]  # it is no spike
            state[signal + SUM] = state[signal + COUNT] = 0
            if state[signal + PERIOD_MS] == 0:
                state[signal + LIMIT_MS] = 0
            return 1
    if patience_ms and state[signal + PERIOD_MS] == 0:
        patience_ms = FIRST_WAIT_MS
        if worse < 0:  # the time between two sources' first readings is no period
            state[signal + LIMIT_MS] = 0
    return 0 if worse > 0 and (state[signal + HEARD] or state[signal + AGE_MS] < patience_ms) else 1


@hot
def offer(state: Ints, signal: int, value: int, source: int) -> int:
    """Take a reading, unless a better source is still talking. 1 if it was taken."""
    if source != state[signal + SOURCE]:
        # Second senders talk all the time, so the commonest answer is given here, in machine code.
        outranked = source > state[signal + SOURCE] and state[signal + AGE_MS] < state[signal + LIMIT_MS]
        if outranked and signal != PETROL and (value == 0 or state[signal + CHANGES]):
            return 0
        if _takes_over(state, signal, value, source) == 0:
            return 0
    if value < 0 and (signal == SPEED or signal >= LEFT_LINE):
        value = -value
    if signal == SPEED:
        jump = value - state[SPEED + VALUE]
        if (jump > SPIKE or jump < -SPIKE) and is_speed_spike(state, value):
            return 0
        state[DOUBTED_SPEED] = UNKNOWN
    state[signal + VALUE] = value
    state[signal + SOURCE] = source
    state[signal + HEARD] = 1
    if signal < MEANS_END and state[signal + COUNT] < MAX_READINGS:
        state[signal + COUNT] += 1
        state[signal + SUM] += value
    return 1


def is_speed_spike(state: Ints, speed: int) -> int:
    """A jump is believed once the next reading bears it out."""
    if -SPIKE // 10 < speed - state[DOUBTED_SPEED] < SPIKE // 10:
        return 0
    if state[SPEED + PERIOD_MS] == 0 or state[SPEED + PERIOD_MS] > SPIKE_PERIOD_MS:
        return 0
    state[DOUBTED_SPEED] = speed
    count_problem(state, SPEED_SPIKES)
    return 1


@hot
def age_signals(table: Ints, state: Ints) -> None:
    """Once a tick. Periods are measured between ticks, so bursts and coarse timestamps do not mislead."""
    signal = SIGNALS
    for index in range(SIGNAL_COUNT):
        limit_ms = state[signal + LIMIT_MS]
        if limit_ms | state[signal + HEARD]:
            age_ms = state[signal + AGE_MS]
            if age_ms < MAX_AGE_MS:
                age_ms += TICK_MS
            period_ms = state[signal + PERIOD_MS]
            if age_ms > limit_ms and period_ms and state[BUS_HEARD] > state[signal + MISSED]:
                state[signal + MISSED] = 1
                count_problem(state, STALE_SIGNALS)
            span_ms = 0
            if state[signal + HEARD]:
                if table[STATED_PERIODS + index]:
                    period_ms = table[STATED_PERIODS + index]
                elif period_ms:
                    period_ms += ((age_ms if age_ms < limit_ms else limit_ms) - period_ms) >> 3
                elif limit_ms and age_ms < MAX_AGE_MS >> 6:
                    period_ms = limit_ms = age_ms
                if age_ms <= limit_ms:
                    state[signal + INTERVALS] += 1
                    state[signal + INTERVAL_TICKS] += age_ms // TICK_MS
                elif limit_ms:
                    limit_ms = BRIDGED_MS
                if age_ms <= limit_ms and state[signal + RISE] + state[signal + FALL] < 2 * STUCK_SWING:
                    span_ms = age_ms
                limit_ms = period_ms * MISSED_PERIODS
                if limit_ms < SHORTEST_LIMIT_MS:
                    limit_ms = SHORTEST_LIMIT_MS
                elif limit_ms > MAX_AGE_MS >> 3:
                    limit_ms = MAX_AGE_MS >> 3
                state[signal + PERIOD_MS] = period_ms
                state[signal + LIMIT_MS] = limit_ms
                state[signal + MISSED] = 0
                age_ms = 0
                if state[signal + VALUE] != state[signal + PREVIOUS]:
                    state[signal + CHANGES] += 1
                    state[signal + RISE] = 0
                    state[signal + FALL] = 0
            state[signal + AGE_MS] = age_ms
            state[signal + SPAN_TICKS] = 0
            state[signal + CURRENT] = UNKNOWN
            if age_ms < limit_ms and state[signal + RISE] + state[signal + FALL] < 2 * STUCK_SWING:
                state[signal + SPAN_TICKS] = span_ms // TICK_MS
                state[signal + CURRENT] = state[signal + VALUE]
                state[signal + KNOWN_TICKS] += 1
        signal += RECORD_SIZE


@hot
def close_tick(state: Ints) -> None:
    signal = SIGNALS
    for _ in range(SIGNAL_COUNT):
        state[signal + PREVIOUS] = state[signal + VALUE]
        state[signal + HEARD] = 0
        signal += RECORD_SIZE


def take_mean(state: Ints, signal: int) -> int:
    """Of this second's readings; a signal that is slower than that keeps its last."""
    total, count = state[signal + SUM], state[signal + COUNT]
    state[signal + SUM] = state[signal + COUNT] = 0
    if count and state[signal + CURRENT] != UNKNOWN:
        return (total + count // 2) // count
    return state[signal + CURRENT]
