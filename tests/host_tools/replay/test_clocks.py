import pytest


def table(times):
    return ["time_s,speed_kph", *(f"{200_000 + time:.1f},72" for time in times)]


@pytest.mark.parametrize("period_s", [0.1, 5])
@pytest.mark.parametrize("glitch_s", [-100_000, -30, 30, 100_000])
def test_one_wrong_timestamp_changes_no_total(replay, write, period_s, glitch_s):
    times = [row * period_s + glitch_s * (row == 20) for row in range(round(200 / period_s) + 1)]
    trip = replay(write("a.csv", *table(times))).trip
    assert (trip["duration_s"], trip["distance_km"], trip["problems"]["clock_steps"]) == (200, 4, 1)


@pytest.mark.parametrize("run", [1, 5])
@pytest.mark.parametrize("offset_s", [-3, 3])
def test_two_clocks_that_take_turns_do_not_stretch_the_trip(replay, write, run, offset_s):
    times = [row / 10 + offset_s * (row // run % 2) for row in range(2001)]
    trip = replay(write("a.csv", *table(times))).trip
    assert trip["duration_s"] == pytest.approx(200, abs=3.1)
    assert trip["distance_km"] == pytest.approx(trip["duration_s"] * 72 / 3600, abs=0.01)


def test_a_gap_after_a_step_back_is_still_a_gap(replay, write):
    times = [*range(100), *range(-3600, -3500), *range(200, 300)]
    assert [trip["duration_s"] for trip in replay(write("a.csv", *table(times))).trips] == [198, 99]


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (range(60, 0, -1), "run backwards"),
        ([row / -10 for row in range(60)], "run backwards"),
        (range(0, 6000, 300), "three minutes apart"),
        ([5] * 60, "the same time"),
    ],
)
def test_a_file_in_which_no_time_passes_is_refused_with_the_cause(replay, write, times, cause):
    outcome = replay(write("a.csv", *table(times)))
    assert (outcome.status, outcome.trips) == (1, [])
    assert cause in outcome.printed


def test_a_second_controller_that_answers_first_does_not_set_the_period(replay, write):
    replies = [
        (7 * poll + late_s, can_id) for poll in range(11) for late_s, can_id in ((0, "7E9"), (0.05, "7E8"))
    ]
    lines = [f"({10 + time_s:.6f}) can0 {can_id}#03410D4800000000" for time_s, can_id in replies]
    trip = replay(write("a.log", *lines)).trip
    assert (trip["distance_km"], trip["problems"]["stale_signals"]) == (pytest.approx(1.4, abs=0.003), 0)
