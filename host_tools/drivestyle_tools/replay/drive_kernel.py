"""The host's main loop: frames or readings and their times in, each tick and row recorded."""

from drivestyle.arithmetic.fixed import Reals
from drivestyle.arithmetic.port import Bytes, Ints, Longs
from drivestyle.behaviour.layout import TRACE_END
from drivestyle.coaching.layout import COACH_OUTPUTS
from drivestyle.pipeline import (
    ROW_READY,
    TRIP_OVER,
    begin_trip,
    clear_trip,
    end_trip,
    is_at_work,
    sense,
    tick,
)
from drivestyle.sensing.decoder import on_frame
from drivestyle.sensing.layout import (
    BRAKE,
    BUS_HEARD,
    ELAPSED_TICKS,
    PHASE,
    QUIET_TICKS,
    SAMPLE_ACCELERATION,
    SAMPLE_ENGINE_SPEED,
    SPEED,
    TICKS_PER_SECOND,
    TRIP_GAP_TICKS,
)
from drivestyle.sensing.readings import on_reading
from drivestyle.sensing.record import ever_heard, trusted
from drivestyle.sensing.sampled import SAMPLE_END, SCENE_END
from drivestyle.style.layout import STYLE_OUTPUTS

TICK_US = 100_000
CAPACITY_TICKS = 36_000

# `run`
(
    ESTIMATES,  # 0 to sense only, with no model
    COUNT,  # of frames, or of rows of readings
    COLUMNS,  # of readings; 0 for frames
    UNTIL_TICK,  # after the input, run the ticks before this one
    FINISHES,  # then end the trip
    BEGINS,
    NEXT_INPUT,
    NEXT_TICK,
    FIRST_TICK,  # of those recorded
    TICKS,  # recorded so far. The caller sets this and ROWS to 0 once it has read them.
    ROWS,
    RUN_SIZE,
) = range(12)

# Why `drive` returns.
USED_UP, FULL, ENDED = range(3)

# A recorded row starts with the scene and the sample.
ROW_ACCELERATION, ROW_ENGINE_SPEED, ROW_BRAKE, ROW_AT_WORK, ROW_STYLE = range(SAMPLE_END, SAMPLE_END + 5)
ROW_BEHAVIOUR = ROW_STYLE + STYLE_OUTPUTS
ROW_COACH = ROW_BEHAVIOUR + TRACE_END
ROW_SIZE = ROW_COACH + COACH_OUTPUTS


def copy_fields(source: Ints, count: int, target: Ints, at: int) -> None:
    for field in range(count):
        target[at + field] = source[field]


def record_row(state: Ints, style: Ints, behaviour: Ints, coach: Ints, rows: Ints, at: int) -> None:
    copy_fields(state, SAMPLE_END, rows, at)
    rows[at + ROW_ACCELERATION] = state[SAMPLE_ACCELERATION]
    rows[at + ROW_ENGINE_SPEED] = state[SAMPLE_ENGINE_SPEED]
    rows[at + ROW_BRAKE] = trusted(state, BRAKE)
    rows[at + ROW_AT_WORK] = is_at_work(state)
    copy_fields(style, STYLE_OUTPUTS, rows, at + ROW_STYLE)
    copy_fields(behaviour, TRACE_END, rows, at + ROW_BEHAVIOUR)
    copy_fields(coach, COACH_OUTPUTS, rows, at + ROW_COACH)


def drive(
    table: Ints,
    state: Ints,
    style: Ints,
    mixture: Reals,
    lexicon: Bytes,
    behaviour: Ints,
    coach: Ints,
    run: Longs,
    scenes: Ints,
    traces: Ints,
    rows: Ints,
    times_us: Longs,
    buses: Ints,
    can_ids: Ints,
    lengths: Ints,
    starts: Ints,
    data: Bytes,
    kinds: Ints,
    signals: Ints,
    readings: Ints,
) -> int:
    if run[BEGINS] and run[ESTIMATES]:
        begin_trip(state, style, mixture, behaviour, coach)
    elif run[BEGINS]:
        clear_trip(state)
    run[BEGINS] = 0
    count = run[COUNT]
    for index in range(run[NEXT_INPUT], count + 1):
        run[NEXT_INPUT] = index
        due = (times_us[index] + TICK_US - 1) // TICK_US if index < count else run[UNTIL_TICK]
        if index == count and run[FINISHES] and state[BUS_HEARD]:
            due = run[NEXT_TICK] + 1
        while run[NEXT_TICK] < due:
            if state[ELAPSED_TICKS] == 0 and state[BUS_HEARD] == 0:  # between trips, time costs nothing
                run[NEXT_TICK] = due
                state[PHASE] = due % TICKS_PER_SECOND
                break
            if run[TICKS] == CAPACITY_TICKS:
                return FULL
            flags = (
                tick(table, state, style, mixture, lexicon, behaviour, coach)
                if run[ESTIMATES]
                else sense(table, state)
            )
            run[NEXT_TICK] += 1
            quiet_ticks = state[QUIET_TICKS]
            trails_off = quiet_ticks > 0 and quiet_ticks + due - run[NEXT_TICK] >= TRIP_GAP_TICKS
            if ever_heard(state, SPEED) and not trails_off:
                if run[TICKS] == 0:
                    run[FIRST_TICK] = run[NEXT_TICK] - 1
                copy_fields(state, SCENE_END, scenes, run[TICKS] * SCENE_END)
                copy_fields(behaviour, TRACE_END, traces, run[TICKS] * TRACE_END)
                run[TICKS] += 1
                if flags & ROW_READY:
                    record_row(state, style, behaviour, coach, rows, run[ROWS] * ROW_SIZE)
                    run[ROWS] += 1
            if flags & TRIP_OVER:
                return ENDED
        if index < count:
            late_ms = max(times_us[index] - (run[NEXT_TICK] - 1) * TICK_US, 0) // 1000
            if run[COLUMNS] == 0:
                on_frame(
                    table, state, buses[index], can_ids[index], lengths[index], data, starts[index], late_ms
                )
            for column in range(run[COLUMNS]):
                on_reading(
                    table, state, kinds[column], signals[column], readings[column * count + index], late_ms
                )
    if run[FINISHES] and state[ELAPSED_TICKS]:
        if run[ESTIMATES]:
            end_trip(lexicon, behaviour)
        return ENDED
    return USED_UP
