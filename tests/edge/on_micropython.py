"""A user's program, for MicroPython or a bare CPython: frames from files through `Estimator`.

It writes each row's fields and the final buffers to files. The test puts its settings before this text.
"""

# ruff: noqa: F821
import gc
import os
from array import array

from drivestyle import Estimator

try:
    from micropython import heap_lock, heap_unlock
except ImportError:
    heap_lock = heap_unlock = None


def load(name):
    buffer = array("i", bytes(os.stat(name)[6]))
    with open(name, "rb") as file:
        file.readinto(buffer)
    return buffer


def drive(estimator, frames, payloads, outputs, rows, answers):
    at = written = 0
    for now in range(TICKS):
        while at < len(payloads) and frames[4 * at] == now:
            estimator.on_frame(frames[4 * at + 1], frames[4 * at + 2], payloads[at], frames[4 * at + 3])
            at += 1
        if estimator.tick():
            for buffer, count in outputs:
                for field in range(count):
                    rows[written + field] = buffer[field]
                written += count
            for answer in answers:
                answer()
    estimator.end_trip()


def main():
    estimator, frames, rows = Estimator.load("estimator.bin"), load("frames"), load("rows")
    with open("payloads", "rb") as file:
        payloads = [file.read(file.read(1)[0]) for _ in range(len(frames) // 4)]
    outputs = [(getattr(estimator.buffers, name), count) for name, count in ROW_PARTS]
    answers = [getattr(estimator, name) for name in ANSWERS]
    gc.collect()
    locks = FIXED and heap_lock
    if locks:
        heap_lock()
    try:
        drive(estimator, frames, payloads, outputs, rows, answers)
    finally:  # the WebAssembly build hangs if it must report an error with the heap locked
        if locks:
            heap_unlock()
    for name in BUFFER_NAMES:
        with open(name, "wb") as file:
            file.write(getattr(estimator.buffers, name))
    with open("rows", "wb") as file:
        file.write(rows)
    estimator.save("learnt")
    assert Estimator.load("estimator.bin").restore("learnt")
    print({name: getattr(estimator, name)() for name in ANSWERS})


main()
