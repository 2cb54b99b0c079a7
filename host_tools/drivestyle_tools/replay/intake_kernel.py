"""Pick out the frames that a vehicle uses, and give them a clock that starts at 0 and never runs back."""

from drivestyle.arithmetic.port import Ints, Longs
from drivestyle.sensing.decoder import find_frame
from drivestyle.sensing.frames import ERROR_FRAME

# The other offset is that of the clock before its last step, which was left at LEFT_US.
STARTED, OFFSET_US, LATEST_US, STEPS_BACK, OTHER_OFFSET_US, LEFT_US, NEW_TRIP, CLOCK_SIZE = range(8)
SECOND_US = 1_000_000
DISORDER_US = 1_000_000  # loggers interleave their buses this loosely; a longer step is the clock's
MAX_STEP_US = 1 << 52  # 140 years


def change_offset(clock: Longs, offset_us: int) -> None:
    clock[OTHER_OFFSET_US] = clock[OFFSET_US]
    clock[OFFSET_US] = offset_us
    clock[LEFT_US] = clock[LATEST_US]


def steady_time(clock: Longs, time_us: int, next_us: int) -> int:
    """`next_us` is the time of the next input, where that is at hand, and else this one's."""
    if clock[STARTED] == 0:
        clock[STARTED] = 1
        clock[OFFSET_US] = clock[OTHER_OFFSET_US] = -time_us
    elif clock[NEW_TRIP]:  # it starts on a whole second, so that its rows do not depend on the trip before
        earliest_us = max(min(time_us + clock[OFFSET_US], MAX_STEP_US), clock[LATEST_US] + SECOND_US)
        clock[LATEST_US] = (earliest_us + SECOND_US - 1) // SECOND_US * SECOND_US
        clock[OFFSET_US] = clock[OTHER_OFFSET_US] = clock[LATEST_US] - time_us
    clock[NEW_TRIP] = 0
    latest_us = clock[LATEST_US]
    step_us = time_us + clock[OFFSET_US] - latest_us
    if step_us < -DISORDER_US or step_us > DISORDER_US:
        other_us = time_us + clock[OTHER_OFFSET_US] - latest_us
        just_left = latest_us - clock[LEFT_US] <= DISORDER_US
        if other_us >= -DISORDER_US and (other_us <= DISORDER_US or (just_left and other_us < step_us)):
            change_offset(clock, clock[OTHER_OFFSET_US])  # a glitch is over, or two clocks take turns
            step_us = other_us
        elif -DISORDER_US <= step_us + next_us - time_us < step_us - DISORDER_US:  # alone in the future
            clock[STEPS_BACK] += 1
            step_us = 0
    if step_us < -DISORDER_US or step_us > MAX_STEP_US - latest_us:
        change_offset(clock, latest_us - time_us)
        clock[STEPS_BACK] += 1
    elif step_us > 0:
        clock[LATEST_US] += step_us
    return clock[LATEST_US]


def take_in(
    table: Ints,
    clock: Longs,
    times_us: Longs,
    channels: Ints,
    can_ids: Ints,
    lengths: Ints,
    bus_of_channel: Ints,
    are_frames: bool,
    kept: Longs,
    steady_us: Longs,
    steps_back: Longs,
    count: int,
) -> int:
    taken = 0
    for index in range(count):
        if are_frames:
            bus = bus_of_channel[channels[index]]
            if bus < 0 or (lengths[index] != ERROR_FRAME and find_frame(table, bus, can_ids[index]) == 0):
                continue
        kept[taken] = index
        taken += 1
    for place in range(taken):
        index = kept[place]
        steps_back[place] = clock[STEPS_BACK]
        if are_frames and lengths[index] < 0:  # only counted, so it moves no clock
            steady_us[place] = clock[LATEST_US]
        else:
            following = kept[place + 1] if place + 1 < taken else index
            steady_us[place] = steady_time(clock, times_us[index], times_us[following])
    return taken
