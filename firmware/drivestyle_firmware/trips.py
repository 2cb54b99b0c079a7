"""The last trips' totals, in one buffer."""

from drivestyle.arithmetic.port import Ints
from drivestyle.behaviour.layout import TRACE_END, TRIP_SCORES_END
from drivestyle.sensing.layout import TRIP, TRIP_END

KEPT_TRIPS = 8
TRIPS_MADE, FIRST_TRIP = range(2)
TOTALS_SIZE = TRIP_END - TRIP  # a trip is its totals, then its scores
TRIP_SIZE = TOTALS_SIZE + TRIP_SCORES_END - TRACE_END
TRIPS_SIZE = FIRST_TRIP + KEPT_TRIPS * TRIP_SIZE


def place_of_trip(number: int) -> int:
    """Trips count from 1."""
    return FIRST_TRIP + (number - 1) % KEPT_TRIPS * TRIP_SIZE


def note_latest_trip(trips: Ints, state: Ints, scoring: Ints) -> None:
    at = place_of_trip(trips[TRIPS_MADE])
    for index in range(TOTALS_SIZE):
        trips[at + index] = state[TRIP + index]
    for index in range(TRIP_SIZE - TOTALS_SIZE):
        trips[at + TOTALS_SIZE + index] = scoring[TRACE_END + index]
