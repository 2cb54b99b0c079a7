"""A warning LED and a buzzer, each on a pin that is high while it is on."""

import machine

from drivestyle.behaviour.layout import VERDICT
from drivestyle.coaching.layout import EASE_OFF, HINT, LEAVE_ROOM
from drivestyle.sensing.sampled import SCENE_SPEED, UNKNOWN
from drivestyle.sensing.totals import STANDING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BEEP_TICKS = 2
BEEP_REST_TICKS = 100  # between two beeps, at least


class Alarm:
    def __init__(self, settings: "dict[str, Any]", loop: "Any") -> None:
        self.loop, self.warning_labels = loop, settings["warning_labels"]
        self.led, self.buzzer = [
            None if pin is None else machine.Pin(pin, machine.Pin.OUT, value=0)
            for pin in (settings["warning_led"], settings["buzzer"])
        ]
        self.warned = False
        self.since_beep_ticks = BEEP_REST_TICKS

    def tick(self) -> None:
        """The buzzer marks the start of a hint on safety. The LED lasts as long as that, or a bad verdict."""
        loop = self.loop
        speed, hint = loop.state[SCENE_SPEED], loop.coach[HINT]
        moving = speed != UNKNOWN and speed >= STANDING
        warns = moving and hint in (LEAVE_ROOM, EASE_OFF)
        if self.since_beep_ticks < BEEP_REST_TICKS:
            self.since_beep_ticks += 1
        elif warns and not self.warned:
            self.since_beep_ticks = 0
        self.warned = warns
        if self.led:
            self.led(warns or (moving and loop.behaviour[VERDICT] in self.warning_labels))
        if self.buzzer:
            self.buzzer(self.since_beep_ticks < BEEP_TICKS)
