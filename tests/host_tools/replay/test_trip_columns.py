"""The columns vehicle_id, driver and trip."""

import math

import pytest

from drivestyle_tools.cli import main

HEADER = "vehicle_id,driver,trip,time_s,speed_kph,engine_rpm,fuel_lph"


def steady(key, start_s=0):
    """50 s, 1 km and 0.1 L."""
    return [f"{key},{start_s + second},72,2000,7.2" for second in range(51)]


def varied(key, ratio):
    speeds = [50 + 20 * math.sin(second / 9) for second in range(200)]
    return [f"{key},{at},{speed:.1f},{speed * ratio:.0f},{speed / 9:.2f}" for at, speed in enumerate(speeds)]


@pytest.mark.parametrize("starts_s", [(0, 0, 0, 0), (0, 50.25, 101, 151), (900, 600, 300, 0)])
def test_a_change_in_any_column_ends_the_trip(replay, write, starts_s):
    keys = ["007,Ana,1", "007,Ana,2", "007,Bén,2", "van 2,Bén,2"]
    rows = [row for key, start_s in zip(keys, starts_s, strict=True) for row in steady(key, start_s)]
    trips = replay(write("a.csv", HEADER, *rows)).trips
    assert [f"{trip['vehicle_id']},{trip['driver']}" for trip in trips] == [key[:-2] for key in keys]
    for trip in trips:
        assert (trip["duration_s"], trip["distance_km"], trip["fuel_l"], trip["frames"]) == (50, 1, 0.1, 51)
        assert not any(trip["problems"].values())


def test_each_trip_has_its_own_date(replay, write):
    rows = [*steady("a,,1", 1_700_000_000), *steady("b,,1", 1_600_000_000)]
    trips = replay(write("a.csv", HEADER, *rows)).trips
    assert [trip["started"][:10] for trip in trips] == ["2023-11-14", "2020-09-13"]


def test_an_empty_cell_repeats_the_one_above_but_gives_a_new_trip_no_driver(replay, write):
    rows = [steady("a,Ana,1")[0], *steady(",,")[1:], steady(",,2")[0], *steady(",,")[1:]]
    trips = replay(write("a.csv", HEADER, *rows)).trips
    assert [(trip["vehicle_id"], trip["driver"], trip["distance_km"]) for trip in trips] == [
        ("a", "Ana", 1),
        ("a", None, 1),
    ]


def test_a_vehicle_learns_nothing_from_another(replay, write):
    def last_trip(*rows):
        return [{**row, "trip": 0, "time_s": 0} for row in replay(write("a.csv", HEADER, *rows)).rows[-200:]]

    first, other, second = varied("a,,1", 30), varied("b,,1", 55), varied("a,,2", 30)
    assert last_trip(*other, *first) == last_trip(*first)
    assert last_trip(*first, *other, *second) == last_trip(*first, *second) != last_trip(*second)


def test_interleaved_vehicles_are_refused(replay, write):
    rows = [row for pair in zip(steady("a,,1"), steady("b,,1"), strict=True) for row in pair]
    outcome = replay(write("a.csv", HEADER, *rows))
    assert (outcome.status, outcome.trips) == (1, [])
    assert "Sort the rows by vehicle" in outcome.printed


def test_many_trips_are_listed_and_summed_up_alike(replay, write, capsys):
    logs = [write(name, HEADER, *(row for n in range(60) for row in steady(f"a,,{n}"))) for name in "ab"]
    outcome = replay(*logs)
    assert len(outcome.trips) == 120 and outcome.trips[0]["frequent_words"]
    assert main(["replay", *map(str, logs)]) == 0
    assert capsys.readouterr().out in outcome.printed


def test_the_only_log_that_can_be_read_is_shown_with_its_reasons(write, capsys):
    assert main(["replay", str(write("a", HEADER, *steady("a,,1"))), str(write("b", ""))]) == 1
    assert "Kept a steady pace" in capsys.readouterr().out


def test_a_trip_meter_ends_no_trip(replay, write):
    rows = [f"{second},72,{second // 5 / 10}" for second in range(51)]
    assert replay(write("a.csv", "time_s,speed_kph,Trip", *rows)).trip["distance_km"] == 1


def test_vehicles_that_no_known_column_tells_apart_are_refused(replay, write):
    rows = [f"{1_700_000_000 + second},{speed},{speed}" for second in range(60) for speed in (30, 70)]
    assert "several vehicles" in replay(write("a.csv", "timestamp,VIN,speed_kph", *rows)).printed
