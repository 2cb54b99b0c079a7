"""When each hint comes, as docs/coaching.md states it."""

import numpy as np
import pytest

from drivestyle.sensing.sampled import TURN_LEFT
from tests.edge.coach_drives import Coach, ramp, stop_and_go

LAUNCH = np.concatenate([[0] * 3, ramp(0, 80, 3.5), [80] * 15])
CLOSING = np.linspace(60, 25, 8)


def names(coach):
    return [hint for hint, *_ in coach.given()]


@pytest.mark.parametrize(
    ("signals", "hint", "after_s"),
    [
        ({"kph": 50, "rpm": 4000, "pedal": 20}, "Shift up", 10),
        ({"kph": 140}, "Slow down", 10),
        ({"kph": 0, "rpm": 800}, "Switch off", 122),
    ],
)
def test_a_hint_waits_for_its_cause_to_last_and_is_shown_for_ten_seconds(signals, hint, after_s):
    assert Coach().drive(seconds=200, **signals).given() == [(hint, after_s - 1, 10)]


@pytest.mark.parametrize(
    ("vehicle_class", "signals"),
    [
        ("car", {"kph": 130}),
        ("car", {"kph": 50, "rpm": 2300, "pedal": 20}),
        ("car", {"kph": 50, "rpm": 4000}),  # it may be braking with the engine
        ("car", {"kph": 50, "rpm": 4000, "lph": 0}),  # braking with the engine
        ("car", {"kph": 50, "rpm": 4000, "pedal": 90}),
        ("car", {"kph": 140, "turn": TURN_LEFT}),
        ("car", {"kph": 140, "period_s": 7}),
        ("car", {"kph": 0, "rpm": 0}),
        ("car", {"kph": 0, "rpm": 1200, "at_work": 1}),
        ("car", {"kph": 15, "lead_m": 2}),
        ("car", {"kph": 100, "lead_m": 15, "cruise": 1}),
        ("electric", {"kph": 0, "lph": 2}),
        ("electric", {"kph": 50, "rpm": 6000, "pedal": 20}),
    ],
)
def test_what_calls_for_no_hint(vehicle_class, signals):
    assert not Coach(vehicle_class).drive(seconds=200, **signals).given()


@pytest.mark.parametrize(("manual", "hints"), [(False, []), (True, ["Shift up"])])
def test_holding_a_gear_to_accelerate_is_told_only_to_a_driver_who_shifts(manual, hints):
    assert names(Coach(manual=manual).drive(ramp(20, 90, 0.9), rpm=4200, pedal=30)) == hints


def test_a_launch_is_told_to_ease_off_and_ordinary_driving_nothing():
    assert names(Coach().drive(LAUNCH)) == ["Ease off"]
    assert not Coach().drive(stop_and_go(gain=1.8)).given()


@pytest.mark.parametrize(
    ("signals", "hints"),
    [({}, ["Lift off"]), ({"pedal": 0}, []), ({"cruise": 1}, []), ({"turn": TURN_LEFT}, [])],
)
def test_lift_off_is_for_a_driver_who_powers_up_to_the_vehicle_ahead(signals, hints):
    assert names(Coach().drive(72, 8, lead_m=CLOSING, **signals)) == hints


def test_a_vehicle_that_cuts_in_is_not_closed_on():
    assert not Coach().drive(72, 8, lead_m=[90] * 4 + [30] * 4).given()


def test_a_hint_that_is_followed_stays_only_until_it_has_been_read():
    assert Coach().drive(50, 11, rpm=4000, pedal=20).drive(50, 20, rpm=1500).given() == [("Shift up", 9, 4)]


def test_room_is_asked_for_under_900_ms_until_there_is_1100():
    gaps = [8.9] * 2 + [9.1] + [8.9] * 3 + [10.9] * 30 + [11] * 10
    assert Coach().drive(36, len(gaps), lead_m=gaps).given() == [("Leave more room", 5, 35)]


def test_safety_replaces_a_hint_on_economy_and_keeps_others_away():
    coach = Coach().drive(140, 11, lead_m=90).drive(140, 400, lead_m=30)
    assert coach.given() == [("Slow down", 9, 2), ("Leave more room", 13, 398)]


@pytest.mark.parametrize(("gap_m", "times"), [(8, 1), (5, 2)])
def test_room_is_asked_for_again_within_five_minutes_only_in_danger(gap_m, times):
    gaps = [8] * 5 + [20] * 60 + [gap_m] * 5
    assert names(Coach().drive(36, len(gaps), lead_m=gaps)) == ["Leave more room"] * times


def test_hints_on_economy_are_five_minutes_apart_and_an_ignored_one_comes_ever_more_seldom():
    starts = [start for _, start, _ in Coach().drive(140, 7000).given()]
    assert np.diff(starts).tolist() == [300, 600, 1200, 2400, 2400]
    coach = Coach().drive(LAUNCH).drive(80, 400, rpm=4500, pedal=20)
    (_, first, _), (hint, second, _) = coach.given()
    assert (hint, second - first) == ("Shift up", 300)
