"""Pick out the frames that a vehicle uses, and give them a clock that starts at 0 and never runs back."""

from drivestyle.decoder import find_frame
from drivestyle.frames import ERROR_FRAME
from drivestyle.port import Ints, Longs

STARTED, OFFSET_US, LATEST_US, STEPS_BACK, CLOCK_SIZE = range(5)
DISORDER_US = 1_000_000  # loggers interleave their buses this loosely; a longer step is the clock's
MAX_STEP_US = 1 << 52  # 140 years


def steady_time(clock: Longs, time_us: int) -> int:
    if clock[STARTED] == 0:
        clock[STARTED] = 1
        clock[OFFSET_US] = -time_us
    step_us = time_us + clock[OFFSET_US] - clock[LATEST_US]
    if step_us < -DISORDER_US or step_us > MAX_STEP_US - clock[LATEST_US]:
        clock[OFFSET_US] = clock[LATEST_US] - time_us
        clock[STEPS_BACK] += 1
    elif step_us > 0:
        clock[LATEST_US] += step_us
    return clock[LATEST_US]


def take_in(
    table: Ints,
    clock: Longs,
    count: int,
    times_us: Longs,
    channels: Ints,
    can_ids: Ints,
    lengths: Ints,
    bus_of_channel: Ints,
    are_frames: bool,
    kept: Longs,
    steady_us: Longs,
    steps_back: Longs,
) -> int:
    taken = 0
    for index in range(count):
        if are_frames:
            bus = bus_of_channel[channels[index]]
            if bus < 0 or (lengths[index] != ERROR_FRAME and find_frame(table, bus, can_ids[index]) == 0):
                continue
        kept[taken] = index
        steps_back[taken] = clock[STEPS_BACK]
        if are_frames and lengths[index] < 0:  # only counted, so it moves no clock
            steady_us[taken] = clock[LATEST_US]
        else:
            steady_us[taken] = steady_time(clock, times_us[index])
        taken += 1
    return taken
