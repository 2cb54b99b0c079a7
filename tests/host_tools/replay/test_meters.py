import pytest

from drivestyle.sensing.sampled import SAMPLE_SPEED, SCENE_END, UNKNOWN
from drivestyle_tools.errors import UserError
from drivestyle_tools.replay.recording import record
from tests.edge.bench_top import message, vehicle_of


def test_charging_is_neither_regeneration_nor_a_style(replay, write):
    lines = [f"{t},{72 if t <= 100 else 0},{18 if t <= 100 else 0 if t < 110 else -50}" for t in range(600)]
    table = write("a.csv", "time_s,speed_kph,power_kw", *lines)
    trained_on = record(table)[0].samples[:, SAMPLE_SPEED - SCENE_END] != UNKNOWN
    assert trained_on.tolist() == [True] * 110 + [False] * 490
    outcome = replay(table)
    assert abs(outcome.trip["energy_kwh"] - 0.5) < 0.005
    assert outcome.rows[300]["power_kw"] == "-50.0"
    assert set(outcome.column("style")[110:]) == {""}


def test_a_counter_of_half_litres_is_refused_on_a_bus():
    dbc = message(32, "M", 4, 'F : 0|32@1+ (0.5,0) [0|0] "L"')
    with pytest.raises(UserError, match="steps too large"):
        vehicle_of(dbc, 'fuel = { signal = "M.F", kind = "counter" }')


def test_a_counter_of_half_litres_needs_rows_far_enough_apart(replay, write):
    profile = write(
        "v.toml", 'base = "table"', 'signals.fuel = { signal = "used", unit = "L", kind = "counter" }'
    )
    lines = ["time_s,speed_kph,used", *(f"{time},72,{time // 60 / 2}" for time in range(601))]
    assert "steps too large" in replay(write("a.csv", *lines), "--vehicle", profile).printed
    assert replay(write("a.csv", lines[0], *lines[1::30]), "--vehicle", profile).trip["fuel_l"] == 5


@pytest.mark.parametrize("power_kw", [-15, 15])
def test_a_battery_that_gains_over_a_trip_is_noted(replay, write, power_kw):
    table = write("a.csv", "time_s,speed_kph,power_kw", *(f"{time},72,{power_kw}" for time in range(60)))
    assert ("sign = -1" in str(replay(table).trip["notes"])) == (power_kw < 0)


@pytest.mark.parametrize("pid", ["11", "49"])
def test_the_throttle_is_not_taken_for_the_pedal(replay, write, pid):
    lines = [f"({time}.000000) can0 7E8#0341{each}4800000000" for time in range(9) for each in ("0D", pid)]
    assert (set(replay(write("a.log", *lines)).column("pedal_pct")) == {""}) == (pid == "11")


def test_a_gear_column_keeps_the_numbers_that_are_not_listed(replay, write):
    profile = write(
        "v.toml", 'base = "table"', 'signals.gear = { signal = "gear", values = { 14 = "reverse" } }'
    )
    table = write("a.csv", "time_s,speed_kph,gear", "0,5,14", "1,5,1", "2,5,2")
    assert replay(table, "--vehicle", profile).column("gear") == ["-1", "1", "2"]
