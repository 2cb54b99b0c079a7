import pytest

from drivestyle.sensing.sampled import SAMPLE_SPEED, SCENE_END, UNKNOWN
from drivestyle_tools.cli import main
from drivestyle_tools.errors import UserError
from drivestyle_tools.replay.recording import record
from drivestyle_tools.vehicles.vehicle import load_vehicle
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


def test_a_counter_of_five_litres_is_refused_on_a_bus():
    dbc = message(32, "M", 4, 'F : 0|32@1+ (5,0) [0|0] "L"')
    with pytest.raises(UserError, match="steps too large"):
        vehicle_of(dbc, 'fuel = { signal = "M.F", kind = "counter" }')


def assert_only_a_total(outcome, litres, step):
    trip = outcome.trip
    assert (trip["fuel_l"], trip["idle_fuel_l"], trip["fuel_by_style_l"]) == (litres, None, None)
    assert trip["fuel_missed_s"] < 1.1 and set(outcome.column("fuel_lph")) == {""}
    assert f"steps of {step} L" in str(trip["notes"])


@pytest.mark.parametrize("step", [0.05, 0.5, 1])
def test_a_coarse_counter_in_a_table_gives_only_the_total(replay, write, step):
    profile = write(
        "v.toml", 'base = "table"', 'signals.fuel = { signal = "used", unit = "L", kind = "counter" }'
    )
    lines = [f"{time},72,{700 + time // round(120 * step) * step:.2f}" for time in range(601)]
    assert_only_a_total(
        replay(write("a.csv", "time_s,speed_kph,used", *lines), "--vehicle", profile), 5, step
    )


@pytest.mark.parametrize("finer", ["", "18FEF200#D002FFFFFFFFFFFF", "18FD0900#FFFFFFFF{}"])
def test_a_lorrys_total_in_half_litres_counts_where_there_is_nothing_finer(replay, write, finer):
    lines = []
    for time in range(401):
        halves, millilitres = (
            each.to_bytes(4, "little").hex() for each in ((1 << 22) - 3 + time // 50, 10 * time)
        )
        frames = [f"18FEE900#FFFFFFFF{halves}", "18FEF100#FF0048FFFFFFFFFF", finer.format(millilitres)]
        lines += [f"({time}.000000) can0 {frame}" for frame in frames if frame]
    outcome = replay(write("a.log", *lines))
    if finer:
        assert (outcome.trip["fuel_l"], outcome.rows[200]["fuel_lph"]) == (4, "36.0")
    else:
        assert_only_a_total(outcome, 4, 0.5)


# 50 kPa and 27 °C in 2 L that fill to 80 % 1,000 times a minute: 55.7 kg of air an hour.
SPEED_DENSITY_LPH = 50_000 / (287.05 * 300.15) * 0.002 * 0.8 * 1000 * 60 / 14.7 / 0.745


@pytest.mark.parametrize(
    ("keys", "share"),
    [
        ('fuel_type = "petrol"\ndisplacement_l = 2', 1),
        ('fuel_type = "petrol"\ndisplacement_l = 1\nvolumetric_efficiency = 0.4', 0.25),
        ('fuel_type = "diesel"\ndisplacement_l = 2', None),
        ('fuel_type = "petrol"', None),
    ],
)
@pytest.mark.parametrize("base", ["obd2", "table"])
def test_fuel_from_manifold_pressure_needs_petrol_and_a_displacement(replay, write, base, keys, share):
    replies = ["06410B320C1F40", "03410F43", "03410D48"]
    log = [f"({time}.000000) can0 7E8#{each}" for time in range(361) for each in replies]
    table = [
        "time_s,manifold_kpa,intake_temp_c,speed_kph,engine_rpm",
        *(f"{t},50,27,72,2000" for t in range(361)),
    ]
    path = write("a.log", *log) if base == "obd2" else write("a.csv", *table)
    trip = replay(path, "--vehicle", write("v.toml", f'base = "{base}"', keys)).trip
    assert trip["fuel_l"] == (share and pytest.approx(share * SPEED_DENSITY_LPH / 10, rel=0.01))
    assert trip["fuel_is_estimate"] is (share and True)
    assert ("estimate from manifold pressure" if share else "displacement_l") in str(trip["notes"])


def test_manifold_pressure_in_american_units_is_drafted(replay, write, tmp_path):
    header = (
        "Time (s),Speed (mph),Engine RPM (rpm),Intake Manifold Pressure (psi),Intake Air Temperature (°F)"
    )
    rows = [
        f"{time},{40 + time % 2},{1975 + 50 * (time % 2)},{7.24 + time % 2 / 50},80.6" for time in range(361)
    ]
    path, profile = write("a.csv", header, *rows), tmp_path / "v.toml"
    assert "displacement_l" in str(replay(path).trip["notes"])
    assert main(["inspect", str(path), "--out", str(profile)]) == 0
    profile.write_text(f'fuel_type = "petrol"\ndisplacement_l = 2\n{profile.read_text()}')
    assert replay(path, "--vehicle", profile).trip["fuel_l"] == pytest.approx(
        SPEED_DENSITY_LPH / 10, rel=0.01
    )


def test_manifold_pressure_is_polled_only_where_it_can_be_used(write):
    profile = write("v.toml", 'base = "obd2"', "displacement_l = 1.2")
    assert load_vehicle(profile).pid_groups(0)[1:3] == [[0x5E, 0x10, 0x0B], [0x0F]]
    assert not {0x0B, 0x0F} & {pid for group in load_vehicle("obd2").pid_groups(0) for pid in group}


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
