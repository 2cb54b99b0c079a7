import gzip
import io
import subprocess
import sys
from collections import defaultdict
from functools import cache

import cantools
import numpy as np
import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.locations import DBC
from drivestyle_tools.simulation.canlog import write_log
from drivestyle_tools.simulation.trips import Trip, simulate
from drivestyle_tools.training.labels import read_labels

ALL_ROADS = ("town", "country", "motorway")


@cache
def drive(vehicle_class="car", kind="moderate"):
    return simulate(Trip(7, 1, vehicle_class, (kind,), ALL_ROADS, 900))


def per_100_km(signals, name):
    return 100 * signals[name].sum() / signals["speed_kph"].sum()


def test_the_log_decodes_in_cantools_to_the_drive():
    made, stream = simulate(Trip(7, 1, "car", ("aggressive",), ("town",), 150)), io.BytesIO()
    write_log(made, stream)
    database = cantools.database.load_file(DBC / "demo.dbc")
    decoded, times = defaultdict(list), []
    for line in gzip.decompress(stream.getvalue()).decode().splitlines():
        time, _, frame = line.split()
        times.append(float(time.strip("()")))
        for name, value in database.decode_message(int(frame[:3], 16), bytes.fromhex(frame[4:])).items():
            decoded[name].append(value)
    signals, read = made.signals, {name: np.array(values) for name, values in decoded.items()}
    assert (np.diff(times) > 0).all()
    assert times[-1] - times[0] == pytest.approx(150, abs=0.1)
    pairs = {"SPEED": "speed_kph", "ACCELERATION": "accel_mps2", "FUEL_RATE": "fuel_lph", "GEAR": "gear"}
    for name, quantity in pairs.items():
        assert read[name] == pytest.approx(signals[quantity], abs=0.0051)
    assert read["ENGINE_SPEED"] == pytest.approx(signals["engine_rpm"], abs=0.51)
    offset_m = signals["lane_offset_m"][np.isfinite(signals["lane_offset_m"])]
    assert (read["RIGHT_LINE"] - read["LEFT_LINE"]) / 2 == pytest.approx(offset_m, abs=0.03)
    for slot in range(8):
        valid = read[f"VALID_{slot}"] == 1
        assert (valid == np.isfinite(made.object_ahead_m[:, slot])).all()
        assert read[f"AHEAD_{slot}"][valid] == pytest.approx(made.object_ahead_m[valid, slot], abs=0.051)
        assert read[f"LEFT_{slot}"][valid] == pytest.approx(made.object_left_m[valid, slot], abs=0.051)
    lit = read["LEFT_LAMP"] - read["RIGHT_LAMP"]
    assert (lit[lit != 0] == signals["turn_signal"][lit != 0]).all()
    assert 0.4 < np.count_nonzero(lit) / np.count_nonzero(signals["turn_signal"]) < 0.65


def test_a_car_idles_cuts_its_fuel_and_moves_smoothly():
    signals = drive().signals
    assert 4.5 < per_100_km(signals, "fuel_lph") < 9
    assert 0.5 < np.median(signals["fuel_lph"][signals["speed_kph"] == 0]) < 1
    assert (signals["fuel_lph"][signals["speed_kph"] > 40] == 0).mean() > 0.02
    assert set(signals["gear"]) == set(range(7))
    assert not (signals["pedal_pct"] * signals["brake_pressed"]).any()
    assert np.percentile(np.abs(np.diff(signals["pedal_pct"])), 99) < 5
    jerk = np.diff(signals["speed_kph"][::5] / 3.6, 2) / 0.5**2
    assert np.corrcoef(jerk[1:], jerk[:-1])[0, 1] > 0.4


def test_heavy_and_electric_vehicles_have_their_own_powertrains():
    heavy, electric = drive("heavy").signals, drive("electric").signals
    assert heavy["gear"].max() == 12
    assert heavy["speed_kph"].max() < 92
    assert 25 < per_100_km(heavy, "fuel_lph") < 60
    assert not {"fuel_lph", "gear", "engine_rpm"} & set(electric)
    assert 11 < per_100_km(electric, "battery_kw") < 26
    assert electric["battery_kw"].min() < -5


def test_keener_drivers_follow_closer_and_accelerate_harder_without_crashing():
    headways, spreads = [], []
    for made in drive(kind="careful"), drive(), drive(kind="aggressive"):
        lead_m = np.where(np.abs(made.object_left_m) < 1.2, made.object_ahead_m, np.inf).min(axis=1)
        speed_mps = made.signals["speed_kph"] / 3.6
        assert lead_m.min() > 1
        headways.append(np.percentile(lead_m[speed_mps > 8] / speed_mps[speed_mps > 8], 10))
        spreads.append(made.signals["accel_mps2"].std())
    assert headways[0] > headways[1] > 1 > headways[2]
    assert spreads == sorted(spreads)


def test_the_command_writes_labelled_logs_that_a_seed_fixes(tmp_path):
    def run(folder, seed):
        options = "--drivers 1 --minutes 1 --road town+country --behaviour careful+aggressive"
        assert main(["simulate", "--out", str(tmp_path / folder), "--seed", seed, *options.split()]) == 0
        ((name, entry),) = read_labels(tmp_path / folder / "labels.csv").items()
        assert (entry.labels, entry.driver, entry.simulated) == (
            ("careful", "aggressive"),
            f"s{seed}-d01",
            True,
        )
        return (tmp_path / folder / name).read_bytes()

    assert run("a", "3") == run("b", "3") != run("c", "4")


@pytest.mark.parametrize("options", ["--minutes 0", "--minutes nan", "--minutes 1e9", "--drivers 0"])
def test_impossible_sizes_are_refused(options, tmp_path, capsys):
    assert main(["simulate", "--out", str(tmp_path / "new"), *options.split()]) == 1
    assert options.split()[0] in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_existing_labels_are_never_replaced(tmp_path, capsys):
    (tmp_path / "labels.csv").write_text("mine")
    assert main(["simulate", "--out", str(tmp_path)]) == 1
    assert "labels.csv exists" in capsys.readouterr().err
    assert (tmp_path / "labels.csv").read_text() == "mine"


def test_without_sumo_the_message_names_the_extra(tmp_path):
    script = "import sys; sys.modules['libsumo'] = None; import drivestyle_tools.__main__"
    result = subprocess.run(
        [sys.executable, "-c", script, "simulate"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "'.[simulate]'" in result.stderr
