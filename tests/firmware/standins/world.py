"""The simulated vehicle around the firmware. Runs in MicroPython, and is set up by rig.py.

Time passes only while the firmware sleeps and, for `stall_ms`, when it feeds the watchdog. That stands
for the time a tick takes, during which only hard interrupts run. With `spi_byte_us`, transfers take time too.
"""

import json
import struct
import sys

import micropython

EVENT = "<qBBIb8s"  # time in µs, kind, bus, identifier, length, data
EVENT_BYTES = struct.calcsize(EVENT)
FRAME, REMOTE, CORRUPT, BUS_OFF, BROWN_OUT, CTRL_C, STUCK, FREED, MASKED, LOOK, UNPLUG, PLUG = range(12)
EXTENDED = 1 << 29

with open("scenario.json") as _file:
    scenario = json.load(_file)
controllers = []  # in the order of the buses
screen = None
journal = open("journal.jsonl", "w")  # noqa: SIM115
_events = open("events.bin", "rb")  # noqa: SIM115
_replies = []
now_us = 0
watchdog_due_us = None
stuck = set(scenario["stuck_buses"])  # dominant
masked_until_us = 0  # as while a card or the flash is written
_waiting = []  # interrupts that cannot run yet
_in_interrupt = False
running = False  # the main loop has made its first tick


def lock_depth():
    micropython.heap_lock()
    return micropython.heap_unlock()


class Unlocked:
    """Stand-ins may allocate where the real thing, written in C, would not have to."""

    def __init__(self):
        self.depths = []

    def __enter__(self):
        depth = lock_depth()
        for _ in range(depth):
            micropython.heap_unlock()
        self.depths.append(depth)

    def __exit__(self, kind, error, trace):
        for _ in range(self.depths.pop()):
            micropython.heap_lock()


unlocked = Unlocked()


def note(what, *details):
    journal.write(json.dumps((what, now_us // 1000, details)) + "\n")


def interrupt(handler, argument):
    """Interrupts do not nest, and each source is latched once."""
    if (handler, argument) not in _waiting:
        _waiting.append((handler, argument))
    _serve_interrupts()


def _serve_interrupts():
    global _in_interrupt
    while _waiting and not _in_interrupt and now_us >= masked_until_us:
        handler, argument = _waiting.pop(0)
        _in_interrupt = True
        micropython.heap_lock()
        try:
            handler(argument)
        finally:
            micropython.heap_unlock()
            _in_interrupt = False


def started(bus, silent):
    note("start", bus, "silent" if silent else "active")
    if not silent and bus not in scenario["may_transmit"]:
        note("violation", f"bus {bus} was started active")


def transmitted(bus, can_id, data):
    """Whether the frame went through without errors."""
    note("sent", bus, can_id, bytes(data).hex())
    if bus not in scenario["may_transmit"]:
        note("violation", f"a frame was sent on bus {bus}")
    if bus in scenario["wrong_rate_buses"]:
        return False
    engine = scenario["engine"]
    if engine and can_id == engine["request_id"] and now_us < engine["off_ms"] * 1000:
        reply = engine["replies"].get(str(data[2]))
        if reply:
            _replies.append((now_us + 8000, FRAME, bus, engine["reply_id"], 8, bytes.fromhex(reply)))
    return True


def _read_event():
    record = _events.read(EVENT_BYTES)
    return struct.unpack(EVENT, record) if record else (1 << 60,)


_next = _read_event()


def pass_time(duration_us, in_machine_code=False):
    global now_us, _next, masked_until_us
    end_us = now_us + duration_us
    while True:
        if _replies and _replies[0][0] <= min(end_us, _next[0]):
            event = _replies.pop(0)
        elif _next[0] <= end_us:
            event, _next = _next, _read_event()
        else:
            break
        at_us, kind, bus, can_id, length, data = event
        now_us = max(now_us, at_us)
        if kind == CTRL_C:
            raise KeyboardInterrupt
        if kind == MASKED:  # for `can_id` ms, during which the loop stands still too
            masked_until_us = now_us + can_id * 1000
            end_us = max(end_us, masked_until_us)
        elif kind in (LOOK, UNPLUG, PLUG):
            screen.happen(kind)
        elif kind in (STUCK, FREED):
            (stuck.add if kind == STUCK else stuck.discard)(bus)
        elif bus < len(controllers) and bus not in stuck:
            controllers[bus].happen(kind, can_id, length, data, in_machine_code)
    now_us = max(now_us, end_us)
    _serve_interrupts()
    if watchdog_due_us is not None and now_us > watchdog_due_us:
        note("violation", "the watchdog ran out")
        power_off()
    if now_us >= scenario["end_ms"] * 1000:
        power_off()


def power_off():
    journal.flush()
    sys.exit()
