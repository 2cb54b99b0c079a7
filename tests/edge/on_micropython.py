"""Runs on MicroPython: frames from files through the whole core, and its buffers back into files.

The test puts the core's functions and the sizes of things before this text.
"""

# ruff: noqa: F821
import gc
import os
from array import array

import micropython


def load(name, make=lambda size: array("i", bytes(size))):
    buffer = make(os.stat(name)[6])
    with open(name, "rb") as file:
        file.readinto(buffer)
    return buffer


def ulab_array(size):
    from ulab import numpy

    return numpy.zeros(size // 8)


def copy(source, count, target, at):
    for field in range(count):
        target[at + field] = source[field]
    return at + count


def drive(table, state, styling, mixture, lexicon, scoring, frames, data, rows):
    begin_trip(state, styling, mixture, scoring)
    at = written = 0
    for now in range(TICKS):
        while at < len(frames) and frames[at] == now:
            on_frame(
                table,
                state,
                frames[at + 1],
                frames[at + 2],
                frames[at + 3],
                data,
                frames[at + 4],
                frames[at + 5],
            )
            at += 6
        if tick(table, state, styling, mixture, lexicon, scoring) & ROW_READY:
            written = copy(state, SAMPLE_END, rows, written)
            written = copy(styling, STYLE_OUTPUTS, rows, written)
            written = copy(scoring, TRACE_END, rows, written)
    end_trip(lexicon, scoring)


def main():
    names = ("table", "state", "styling", "scoring", "frames", "rows")
    table, state, styling, scoring, frames, rows = map(load, names)
    lexicon, data = load("lexicon", bytearray), load("data", bytearray)
    mixture = load("mixture") if FIXED else load("mixture", ulab_array)
    gc.collect()
    before = gc.mem_alloc()
    if FIXED:
        micropython.heap_lock()
    try:
        drive(table, state, styling, mixture, lexicon, scoring, frames, data, rows)
        allocated = gc.mem_alloc() - before
    finally:  # the WebAssembly build hangs if it must report an error with the heap locked
        if FIXED:
            micropython.heap_unlock()
    for name, buffer in (("state", state), ("mixture", mixture), ("scoring", scoring), ("rows", rows)):
        with open(name, "wb") as file:
            file.write(buffer)
    print(allocated, type(mixture).__name__)


main()
