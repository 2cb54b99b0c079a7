"""Each signal's latest reading, and whether it can still be trusted."""

from ..arithmetic.port import Ints, hot, inline
from .layout import (
    AGE_MS,
    BUS_HEARD,
    CHANGES,
    CURRENT,
    DOUBTED_SPEED,
    FALL,
    HEARD,
    INTERVAL_TICKS,
    INTERVALS,
    KNOWN_TICKS,
    LIMIT_MS,
    MAX_READINGS,
    MISSED,
    PERIOD_MS,
    PETROL,
    PREVIOUS,
    RECORD_SIZE,
    RISE,
    ROOM,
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
from .record import (
    age_ms_of,
    just_heard,
    last_reading,
    period_ms_of,
    reading_before,
    source_of,
    stale_after_ms,
    trusted,
)
from .sampled import UNKNOWN
from .sources import takes_over

MAX_PROBLEMS = 1 << 29

# A signal is stale after MISSED_PERIODS, but within these limits.
MISSED_PERIODS = 10
SHORTEST_LIMIT_MS = 1000
LONGEST_LIMIT_MS = 1 << 21  # 35 minutes
LONGEST_FIRST_PERIOD_MS = 1 << 18  # 4 minutes
MAX_AGE_MS = 1 << 24
PERIOD_WEIGHT_BITS = 3  # each interval moves the period an eighth of the way
BRIDGED_MS = 10_000  # totals bridge a gap as long as this, however often the signal usually comes

SPIKE = 3000  # no vehicle gains or loses 30 km/h between readings that are SPIKE_PERIOD_MS apart
SPIKE_PERIOD_MS = 500
SPIKE_BORNE_OUT = 300  # such a jump is believed once the next reading is within 3 km/h of it

STUCK_SWING = 2000  # of the signal that a stuck one is compared with: 20 km/h, or 2,000 rpm


@hot
def count_problem(state: Ints, problem: int) -> None:
    """Add one to a counter of `layout`, such as SHORT_FRAMES."""
    if state[problem] < MAX_PROBLEMS:
        state[problem] += 1


@inline
def faulty(problem: int) -> int:
    """What stands in the place of a reading that has this problem: a number below UNKNOWN."""
    return UNKNOWN - problem


@inline
def fault_in(value: int) -> int:
    """The problem behind a value of `faulty`. For any other value it is 0 or less."""
    return UNKNOWN - value


@inline
def is_stuck(state: Ints, signal: int) -> bool:
    """Whether it has stayed the same while the signal that it is compared with swung up and down."""
    return state[signal + RISE] + state[signal + FALL] >= 2 * STUCK_SWING


def restart_signals(state: Ints) -> None:
    for number in range(SIGNAL_COUNT):
        signal = SIGNALS + number * RECORD_SIZE
        state[signal + CURRENT] = UNKNOWN
    state[DOUBTED_SPEED] = UNKNOWN


@hot
def offer(state: Ints, signal: int, value: int, source: int) -> int:
    """Make `value` the signal's latest reading, and give 1. A spike, or an outranked source, gives 0."""
    if source != source_of(state, signal):
        # Second senders talk all the time, so the commonest answer is given here, in machine code.
        outranked = source > source_of(state, signal) and age_ms_of(state, signal) < stale_after_ms(
            state, signal
        )
        if outranked and signal != PETROL and (value == 0 or last_reading(state, signal)):
            return 0
        if takes_over(state, signal, value, source) == 0:
            return 0
    if signal == SPEED:
        if value < 0:  # reversing is speed too
            value = -value
        jump = value - last_reading(state, SPEED)
        if (jump > SPIKE or jump < -SPIKE) and is_speed_spike(state, value):
            return 0
        state[DOUBTED_SPEED] = UNKNOWN
    state[signal + VALUE] = value
    state[signal + SOURCE] = source
    state[signal + HEARD] = 1
    if state[signal + ROOM]:
        state[signal + ROOM] -= 1
        state[signal + SUM] += value
    return 1


def is_speed_spike(state: Ints, speed: int) -> int:
    """1 if a speed that has jumped is not to be believed yet. It is once the next reading bears it out."""
    if abs(speed - state[DOUBTED_SPEED]) < SPIKE_BORNE_OUT:
        return 0
    if period_ms_of(state, SPEED) == 0 or period_ms_of(state, SPEED) > SPIKE_PERIOD_MS:
        return 0
    state[DOUBTED_SPEED] = speed
    count_problem(state, SPEED_SPIKES)
    return 1


@hot
def _note_reading(state: Ints, signal: int, interval_ms: int, stated_period_ms: int) -> None:
    """Book a reading that came `interval_ms` after the one before: its period, its span, and any change."""
    period_ms, limit_ms = period_ms_of(state, signal), stale_after_ms(state, signal)
    if stated_period_ms:
        period_ms = stated_period_ms
    elif period_ms:
        period_ms += ((interval_ms if interval_ms < limit_ms else limit_ms) - period_ms) >> PERIOD_WEIGHT_BITS
    elif limit_ms and interval_ms < LONGEST_FIRST_PERIOD_MS:  # the second reading
        period_ms = limit_ms = interval_ms

    if interval_ms <= limit_ms:
        state[signal + INTERVALS] += 1
        state[signal + INTERVAL_TICKS] += interval_ms // TICK_MS
    elif limit_ms:
        limit_ms = BRIDGED_MS
    if interval_ms <= limit_ms and not is_stuck(state, signal):
        state[signal + SPAN_TICKS] = interval_ms // TICK_MS

    limit_ms = period_ms * MISSED_PERIODS
    if limit_ms < SHORTEST_LIMIT_MS:
        limit_ms = SHORTEST_LIMIT_MS
    elif limit_ms > LONGEST_LIMIT_MS:
        limit_ms = LONGEST_LIMIT_MS
    state[signal + PERIOD_MS] = period_ms
    state[signal + LIMIT_MS] = limit_ms
    state[signal + MISSED] = 0
    if last_reading(state, signal) != reading_before(state, signal):
        state[signal + CHANGES] += 1
        state[signal + RISE] = 0
        state[signal + FALL] = 0


@hot
def age_signals(table: Ints, state: Ints) -> None:
    """Once a tick: decide which signals can be trusted.

    Periods are measured between ticks, so bursts and coarse timestamps do not mislead.
    """
    signal = SIGNALS
    for number in range(SIGNAL_COUNT):
        if stale_after_ms(state, signal) | just_heard(state, signal):
            age_ms = age_ms_of(state, signal)
            if age_ms < MAX_AGE_MS:
                age_ms += TICK_MS
            # A silence counts once, and only if the bus goes on without this signal.
            is_late = age_ms > stale_after_ms(state, signal)
            if is_late and period_ms_of(state, signal) and state[BUS_HEARD] > state[signal + MISSED]:
                state[signal + MISSED] = 1
                count_problem(state, STALE_SIGNALS)
            state[signal + SPAN_TICKS] = 0
            if just_heard(state, signal):
                _note_reading(state, signal, age_ms, table[STATED_PERIODS + number])
                age_ms = 0
            state[signal + AGE_MS] = age_ms
            state[signal + CURRENT] = UNKNOWN
            if age_ms < stale_after_ms(state, signal) and not is_stuck(state, signal):
                state[signal + CURRENT] = last_reading(state, signal)
                state[signal + KNOWN_TICKS] += 1
        signal += RECORD_SIZE


def distrust(state: Ints, signal: int) -> None:
    """Call the signal stuck, from now until it changes."""
    state[signal + RISE] = state[signal + FALL] = STUCK_SWING
    state[signal + CURRENT] = UNKNOWN
    state[signal + SPAN_TICKS] = 0


def trust_again(state: Ints, signal: int) -> None:
    """Undo `distrust`, from the next tick."""
    state[signal + RISE] = state[signal + FALL] = 0


@hot
def close_tick(state: Ints) -> None:
    """End a tick: what has been heard is now the past."""
    signal = SIGNALS
    for _ in range(SIGNAL_COUNT):
        state[signal + PREVIOUS] = last_reading(state, signal)
        state[signal + HEARD] = 0
        signal += RECORD_SIZE


def begin_mean(state: Ints, signal: int) -> None:
    """Start to sum the signal's readings. A trip must begin with this for each signal whose mean is taken."""
    state[signal + SUM] = 0
    state[signal + ROOM] = MAX_READINGS


def take_mean(state: Ints, signal: int) -> int:
    """Once a second: the mean of the signal's readings since the last call, or else its trusted value."""
    total, count = state[signal + SUM], MAX_READINGS - state[signal + ROOM]
    begin_mean(state, signal)
    if count and trusted(state, signal) != UNKNOWN:
        return (total + count // 2) // count
    return trusted(state, signal)
