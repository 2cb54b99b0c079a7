"""Stand-in `machine`."""

import world
from can_controller import CAN  # noqa: F401
from mcp2515_model import SPI, Pin  # noqa: F401
from ssd1306_model import I2C  # noqa: F401

PWRON_RESET, HARD_RESET, WDT_RESET, DEEPSLEEP_RESET, SOFT_RESET = 1, 2, 3, 4, 0
# An RP2040's watchdog register SCRATCH4. Its reset_cause() cannot tell machine.reset() from the watchdog.
mem32 = {0x4005801C: 0x6AB73121 if world.scenario["reset_cause"] == "WDT_RESET" else 0}


def reset_cause():
    cause = globals()[world.scenario["reset_cause"]]
    return WDT_RESET if world.scenario["port"] == "rp2" and cause != PWRON_RESET else cause


def reset():
    with world.unlocked:
        if world.now_us < world.scenario["end_ms"] * 1000:
            world.note("reset")
        world.power_off()


class WDT:
    def __init__(self, timeout):
        assert timeout <= 8388, "the longest that an RP2040 takes"
        self.timeout_us = timeout * 1000
        world.watchdog_due_us = world.now_us + self.timeout_us
        world.note("watchdog")

    def feed(self):
        with world.unlocked:
            world.running = True
            world.watchdog_due_us = world.now_us + self.timeout_us
            world.pass_time(world.scenario["stall_ms"] * 1000, in_machine_code=True)
