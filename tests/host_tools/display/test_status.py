from types import SimpleNamespace

import pytest

from drivestyle_tools.display import freshness
from drivestyle_tools.display.status import SpeedReading, Status
from drivestyle_tools.live.follower import Follower
from drivestyle_tools.live.playback import played
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.output.wording import is_legible, whole_percents
from drivestyle_tools.replay.source import Source

TRIP = {"distance_km": 3.0}


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now_s=0.0, monotonic=lambda: clock.now_s)
    monkeypatch.setattr(freshness, "time", clock)
    return clock


def state_after(status, time_s, speed_kph, reading=None, **row):
    status.heard()
    status.show({"time_s": time_s, "speed_kph": speed_kph, **row}, TRIP, reading)
    return status.current()["state"]


def test_parking_takes_45_s_and_the_first_movement_ends_it():
    status = Status([])
    rows = [(0, 0), (1, 9), (2, 0), (45, 0), (46, 0), (47, -3), (48, None)]
    assert "".join(state_after(status, *row)[0] for row in rows) == "pmmmpmu"


@pytest.mark.parametrize(
    ("speed_kph", "reading", "row"),
    [
        (0.5, None, {}),
        (0, None, {"pedal_pct": 20}),
        (0, SpeedReading(12), {}),
        (0, SpeedReading(0, age_s=6, period_s=7), {}),
    ],
    ids=["creeping", "pedal", "newer reading", "old reading"],
)
def test_a_vehicle_that_may_be_pulling_away_is_not_parked(speed_kph, reading, row):
    status = Status([])
    state_after(status, 0, 30)
    assert state_after(status, 47, speed_kph, reading, **row) == "moving"


def test_a_silence_at_speed_is_a_fault_and_one_at_a_standstill_ends_the_trip(clock):
    status = Status([])
    for speed_kph, distance_km in ((80, None), (0, 3.0)):
        state_after(status, clock.now_s, speed_kph)
        clock.now_s += 30
        current = status.current()
        assert current["state"] == "no_data"
        assert (current["last_trip"] or {}).get("distance_km") == distance_km


def test_a_source_that_keeps_pausing_is_waited_for(clock):
    status, states = Status([]), []
    for _ in range(5):
        state_after(status, clock.now_s, 50)
        clock.now_s += 3
        states.append(status.current()["state"])
    clock.now_s += 2
    assert [*states, status.current()["state"]] == ["no_data"] * 2 + ["moving"] * 3 + ["no_data"]


def test_a_board_that_gives_no_verdict_in_a_minute_of_driving_is_too_slow():
    for speed_kph, cruise, expected in ((50, 0, True), (50, 1, False), (0, 0, False)):
        status = Status([])
        for time_s in range(70):
            state_after(status, time_s, speed_kph, cruise_active=cruise)
        assert status.current()["too_slow_to_judge"] == expected


def test_a_real_log_polled_every_seven_seconds_never_goes_stale(shared, clock):
    source = Source(shared / "can/obd2-32min.log.gz", None)
    follower, states = Follower(source.session(bundled_model("car"))), []

    def wait(_):
        states.append(follower.status.current()["state"])

    for piece in played(source, follower.session, 1, SimpleNamespace(wait=wait, is_set=bool)):
        follower.follow(piece)
        clock.now_s += 7  # the longest pause, taken at every step
    assert set(states[states.index("moving") :]) <= {"moving", "parked"}


def test_percentages_add_up():
    assert whole_percents({"a": 0.335, "b": 0.335, "c": 0.33, "d": None}) == {"a": 34, "b": 33, "c": 33}
    assert whole_percents({"a": 0, "b": 0}) == {"a": 0, "b": 0}


def test_a_persian_word_is_legible_and_a_terminal_code_is_not():
    assert (
        is_legible("\u0628\u06cc\u200c\u0627\u062d")
        and not is_legible("a\x1b[2J")
        and not is_legible("\u202e")
    )
