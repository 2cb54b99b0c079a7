"""Light an LED while the driving is aggressive. For a board with `machine.CAN`, such as a pyboard.

    drivestyle export --vehicle demo --arch armv7emsp --out board
    mpremote cp board/* : + run warning_led.py

This loop polls the controller, which holds only three frames: on a busy bus, fill a queue from `can.irq`.
"""

import time

import micropython
from machine import CAN, Pin

from drivestyle import Estimator

TICK_MS = 100


def main():
    estimator = Estimator.load("estimator.bin")
    led = Pin("LED_RED", Pin.OUT)
    can = CAN(1, 500_000, mode=CAN.MODE_SILENT)  # it sends nothing, not even an acknowledge bit
    can.set_filters([(0, 0, 0)])  # every 11-bit identifier
    frame = [0, memoryview(bytearray(64)), 0, 0]  # identifier, payload, flags, errors
    ticked_ms = time.ticks_ms()
    micropython.heap_lock()  # from here on, any allocation would raise MemoryError
    while True:
        late_ms = time.ticks_diff(time.ticks_ms(), ticked_ms)
        if late_ms >= TICK_MS:
            ticked_ms = time.ticks_add(ticked_ms, TICK_MS)
            if estimator.tick():
                led.value(estimator.behaviour() == "aggressive")
        elif not can.recv(frame):
            time.sleep_ms(1)
        elif not frame[2] & CAN.FLAG_RTR:
            estimator.on_frame(0, frame[0], frame[1], late_ms)


main()
