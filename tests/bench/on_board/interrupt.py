"""Time our half of a `machine.CAN` interrupt, with built-ins for the controller. Runs in MicroPython."""

from array import array
from time import ticks_diff, ticks_us

FRAMES = 50


class CAN:
    MODE_SILENT = 3

    def __init__(self, number, bitrate, mode):
        self.recv = bool

    def irq(self, *_):
        pass

    def set_filters(self, filters):
        pass


class Machine:
    CAN = CAN


def interrupt_us(firmware, ring_words, ring_bytes):
    firmware.machine = Machine
    ring = array("i", bytes(4 * ring_words))
    settings = {"transmits": False, "controller": 1, "bitrate": 500_000, "filters": ()}
    settings.update(sends_status=False, restart_may_hang=True)
    driver = firmware.MachineCan(settings, ring, bytearray(ring_bytes))
    message = driver.at_hand[3]
    message[1] = message[1][:8]
    interrupts = map(driver.handler, range(FRAMES))
    started = ticks_us()
    any(interrupts)  # calls from C, as an interrupt does
    took_us = ticks_diff(ticks_us(), started)
    assert ring[0] == FRAMES
    return took_us / FRAMES
