"""The names of the core's hints and causes, by their numbers. A board's firmware does without them."""

HINTS = (None, "Leave more room", "Ease off", "Shift up", "Lift off", "Slow down", "Switch off")
CAUSE_NAMES = ("idling", "braking", "speed", "revs")
