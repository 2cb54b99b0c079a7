import gzip

import pytest


@pytest.mark.parametrize("arithmetic", [[], ["--as-board"]])
@pytest.mark.parametrize(
    ("log", "vehicle", "frames", "seconds", "km", "litres"),
    [
        ("rav4", "toyota-rav4", 98_680, 60.0, 1.025, 0.0948),
        ("obd2-32min", "obd2", 15_294, 1909.6, 26.68, 1.170),
        ("j1939-bike", "j1939", 65_090, 218.6, 1.475, 0.130),
    ],
)
def test_totals(replay, shared, log, vehicle, frames, seconds, km, litres, arithmetic):
    outcome = replay(shared / "can" / f"{log}.log.gz", *arithmetic)
    trip = outcome.trip
    assert (trip["vehicle"], trip["frames"]) == (vehicle, frames)
    assert trip["duration_s"] == pytest.approx(seconds, abs=0.15)
    assert trip["distance_km"] == pytest.approx(km, rel=0.005)
    assert trip["fuel_l"] == pytest.approx(litres, rel=0.005)
    assert sum(trip["style_share"].values()) == pytest.approx(1, abs=1e-4)
    assert sum(trip["fuel_by_style_l"].values()) == pytest.approx(litres, rel=0.03)
    assert "bundled model" in outcome.printed


def test_the_rav4_says_how_little_was_scored(replay, shared):
    outcome = replay(shared / "can" / "rav4.log.gz")
    assert outcome.trip["scored_share"] == pytest.approx(0.15, abs=0.02)
    assert "Cruise control drove for 85%" in outcome.printed
    assert not any(outcome.trip["problems"].values())
    assert {row["behaviour"] for row in outcome.rows if row["cruise_active"] == "1"} == {""}
    assert set(outcome.column("lane_offset_m")) == {""}
    assert set(outcome.column("gear")) == set("2345")


def test_slow_polling_gives_totals_and_says_why_it_gives_no_more(replay, shared):
    outcome = replay(shared / "can" / "obd2-32min.log.gz")
    assert "Speed comes once in 7.0 s" in outcome.printed
    assert (outcome.trip["behaviour"], outcome.trip["behaviour_share"]) == (None, None)
    for name in ("accel_mps2", "next_speed_kph", "behaviour"):
        assert set(outcome.column(name)[10:]) == {""}
    pedals = [float(cell) for cell in outcome.column("pedal_pct") if cell]
    assert min(pedals) == 0
    assert pedals.count(0) > len(pedals) / 5
    assert set(outcome.column("gear")) == {"", *"01234567"}


def test_the_bikes_rolling_counter_is_no_power_take_off(replay, shared):
    outcome = replay(shared / "can" / "j1939-bike.log.gz")
    assert outcome.trip["idle_s"] > 10
    assert set(outcome.column("pedal_pct")) == {""}


def test_every_real_table_replays_unedited(replay, shared):
    tables = sorted(shared.glob("tables/*/*.csv.gz"))
    outcome = replay(*tables)
    assert outcome.status == 0
    assert {trip["source"] for trip in outcome.trips} == {table.name for table in tables}
    assert len(tables) == 42
    assert {trip["fuel_l"] for trip in outcome.trips} == {None}
    assert sum(trip["problems"]["stuck_signals"] for trip in outcome.trips) == 0


@pytest.fixture
def rav4(shared):
    return gzip.decompress((shared / "can" / "rav4.log.gz").read_bytes()).decode()


def test_buses_are_known_by_their_frames_whatever_the_channels_are_called(replay, write, rav4):
    expected = replay(write("a.log", rav4)).rows
    swapped = write("a.log", rav4.replace(" can1 ", " can7 ").replace(" can0 ", " can1 "))
    assert replay(swapped).rows == expected
    assert replay(swapped, "--channel", "can1", "--channel", "can7").rows == expected
    wrong = replay(swapped, "--channel", "can0")
    assert (wrong.status, wrong.rows) == (1, [])
    assert "no channel can0, only" in wrong.printed


def test_a_missing_bus_is_unknown_and_merged_or_mirrored_buses_are_refused(replay, write, rav4):
    powertrain = [line for line in rav4.splitlines() if " can0 " in line]
    outcome = replay(write("a.log", *powertrain))
    assert set(outcome.column("lead_distance_m")) == {""}
    assert "No channel carried the bus radar" in outcome.printed
    assert "several buses on one channel" in replay(write("a.log", rav4.replace(" can1 ", " can0 "))).printed
    mirrored = write("a.log", *(f"{line}\n{line.replace('can0', 'can1')}" for line in powertrain))
    assert "Choose with --channel" in replay(mirrored).printed
    assert replay(mirrored, "--channel", "can1").rows == outcome.rows


def test_a_log_of_an_unknown_vehicle_points_to_inspect(replay, shared):
    for vehicle in ([], ["--vehicle", "toyota-rav4"]):
        outcome = replay(shared / "formats" / "busmaster.log.gz", *vehicle)
        assert (outcome.status, outcome.trips) == (1, [])
        assert "drivestyle inspect" in outcome.printed
