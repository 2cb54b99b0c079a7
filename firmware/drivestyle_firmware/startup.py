"""What main.py starts, and so the root of the one module that `drivestyle flash` links."""

import json
import sys
from time import sleep_ms  # type: ignore[attr-defined]

import machine
import micropython

from .files import SETTINGS_FILE
from .loop import Loop
from .machine_can import MachineCan  # noqa: F401 - main.py picks the driver and the poller
from .mcp2515 import Mcp2515  # noqa: F401
from .polling import Polling  # noqa: F401
from .status import RESET_CAUSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A watchdog cannot be stopped, and would cut an upload short. A USB port needs this long to come back.
FLASH_WINDOW_MS = 4000
WATCHDOG_MS = 8000  # the longest that an RP2040 takes, and more than a slow card needs to save


def read_settings() -> "Any":
    with open(SETTINGS_FILE) as file:
        return json.load(file)


def start_in_vehicle(driver_class: "Any", polling_class: "Any" = None) -> None:
    """Never returns: after the window, a fault or a Ctrl-C resets the board."""
    sleep_ms(FLASH_WINDOW_MS)
    try:
        feed = machine.WDT(timeout=WATCHDOG_MS).feed
        settings = read_settings()
        loop = Loop(settings)
        # In the status DBC's order. Each port has only some of them.
        for number, cause in enumerate(("PWRON", "HARD", "WDT", "DEEPSLEEP", "SOFT")):
            if machine.reset_cause() == getattr(machine, cause + "_RESET", None):
                loop.status[RESET_CAUSE] = number
        loop.connect(settings, driver_class, polling_class)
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
