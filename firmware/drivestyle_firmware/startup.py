"""What main.py starts, and so the root of the one module that `drivestyle flash` links."""

import json
import sys
from time import sleep_ms  # type: ignore[attr-defined]

import machine
import micropython

from drivestyle.sensing.sampled import UNKNOWN

from .alarm import Alarm  # noqa: F401 - main.py picks the driver and the extras
from .files import SETTINGS_FILE
from .loop import Loop
from .machine_can import MachineCan  # noqa: F401
from .mcp2515 import Mcp2515  # noqa: F401
from .polling import Polling  # noqa: F401
from .screen import Screen  # noqa: F401
from .status import RESET_CAUSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A watchdog cannot be stopped, and would cut an upload short. A USB port needs this long to come back.
FLASH_WINDOW_MS = 4000
WATCHDOG_MS = 8000  # the longest that an RP2040 takes, and more than a slow card needs to save
WATCHDOG_MARK = 0x6AB73121  # in SCRATCH4, by the Pico SDK's watchdog_enable()
HARD_RESET = 1


def read_settings() -> "Any":
    with open(SETTINGS_FILE) as file:
        return json.load(file)


def reset_cause(mark_address: int) -> int:
    """As the status DBC numbers the causes. Each port has only some of them."""
    for number, name in enumerate(("PWRON", "HARD", "WDT", "DEEPSLEEP", "SOFT")):
        if machine.reset_cause() == getattr(machine, name + "_RESET", None):
            # A Pico resets itself through its watchdog. Only a watchdog that ran out leaves the mark.
            if name == "WDT" and mark_address and machine.mem32[mark_address] != WATCHDOG_MARK:
                return HARD_RESET
            return number
    return UNKNOWN


def start_in_vehicle(driver_class: "Any", *extra_classes: "Any") -> None:
    """Never returns: after the window, a fault or a Ctrl-C resets the board."""
    sleep_ms(FLASH_WINDOW_MS)
    try:
        settings = read_settings()
        cause = reset_cause(settings["watchdog_mark_at"])  # before our own watchdog leaves one
        feed = machine.WDT(timeout=WATCHDOG_MS).feed
        loop = Loop(settings)
        loop.status[RESET_CAUSE] = cause
        loop.connect(settings, driver_class, extra_classes)
        del settings
        loop.run(feed)
    except Exception as error:
        micropython.heap_unlock()
        sys.print_exception(error)  # type: ignore[attr-defined]
    finally:
        machine.reset()


def start_without_can() -> None:
    """Send status lines until a Ctrl-C."""
    loop = Loop(read_settings())
    try:
        loop.run(lambda: None)
    finally:
        if loop.fixed:
            micropython.heap_unlock()
