"""Stand-in `time`, on the simulated clock. It wraps where the boards' clocks do."""

import world

PERIOD = 1 << 30


def ticks_ms():
    return (world.scenario["first_tick_ms"] + world.now_us // 1000) % PERIOD


def ticks_us():
    return (world.scenario["first_tick_ms"] * 1000 + world.now_us) % PERIOD


def ticks_add(ticks, delta):
    return (ticks + delta) % PERIOD


def ticks_diff(end, start):
    return (end - start + PERIOD // 2) % PERIOD - PERIOD // 2


def sleep_ms(duration_ms):
    locked = world.lock_depth()
    with world.unlocked:
        if world.running and not locked:
            world.note("unlocked")
        world.pass_time(max(duration_ms * 1000, 250))
