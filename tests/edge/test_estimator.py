"""`Estimator` on CPython, from the package's own files."""

import numpy as np
import pytest

from drivestyle import Estimator, loading
from drivestyle_tools import api
from drivestyle_tools.cli import main
from drivestyle_tools.export.estimator_file import estimator_bytes
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.firmware.drives import MOTION, motion


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    def export(vehicle="demo", arithmetic="fixed"):
        loaded, path = load_vehicle(vehicle), tmp_path_factory.mktemp("exported") / "estimator.bin"
        model = bundled_model(loaded.profile.vehicle_class)
        path.write_bytes(estimator_bytes(loaded, model, fixed=arithmetic == "fixed"))
        return path

    return export


def drive(estimator, seconds, speed_kph=72, wrap=bytes):
    for _ in range(10 * seconds):
        estimator.on_frame(0, MOTION, wrap(motion(speed_kph)))
        estimator.tick()
    return estimator


def made_up_signals(seconds):
    for tenth in range(10 * seconds):
        speed = round(45 + 40 * np.sin(tenth / 60), 2)
        lead = np.inf if tenth > 300 else 30.5
        yield {
            "speed_kph": speed,
            "fuel_lph": speed / 16,
            "gear": 3,
            "lead_distance_m": lead,
            "turn_signal": "none",
        }


def test_nothing_is_known_before_the_first_frame_and_a_tick_is_true_once_a_second(exported):
    estimator = Estimator.load(exported())
    assert [estimator.tick() for _ in range(20)] == ([True] + [False] * 9) * 2
    assert (estimator.style(), estimator.behaviour(), estimator.fuel_ml(), estimator.distance_m()) == (
        None,
        None,
        None,
        0,
    )


@pytest.mark.parametrize("wrap", [bytearray, list, memoryview, lambda data: np.frombuffer(data, np.uint8)])
def test_a_payload_may_be_any_sequence_of_bytes(wrap, exported):
    estimator = drive(Estimator.load(exported()), 5, wrap=wrap)
    estimator.on_frame(np.uint8(0), np.uint16(MOTION), motion(72), late_ms=np.int8(100))
    assert (estimator.speed_kph(), estimator.distance_m(), estimator.duration_s()) == (72, 98, 4)


def test_a_short_frame_or_one_of_another_bus_or_length_gives_no_reading(exported):
    estimator = Estimator.load(exported())
    estimator.on_frame(0, MOTION, b"\x01")
    estimator.on_frame(1, MOTION, motion(72))
    estimator.on_frame(0, MOTION, motion(72), extended=True)
    estimator.tick()
    assert estimator.speed_kph() is None


@pytest.mark.parametrize(("can_id", "data"), [(-1, b""), (1 << 29, b""), (MOTION, bytes(65))])
def test_what_is_no_frame_is_refused(can_id, data, exported):
    with pytest.raises(ValueError, match="A CAN frame has"):
        Estimator.load(exported()).on_frame(0, can_id, data)


@pytest.mark.parametrize("arithmetic", ["fixed", "float"])
def test_decoded_signals_give_the_rows_of_the_host_api(arithmetic, exported):
    ours, theirs = (
        Estimator.load(exported("table", arithmetic)),
        api.SampleEstimator(as_board=arithmetic == "fixed"),
    )
    rows, answers = [], []
    for tenth, signals in enumerate(made_up_signals(40)):
        rows += theirs.feed(tenth / 10, **signals)
        for name, value in signals.items():
            ours.on_signal(name, value)
        if ours.tick():
            shares = [ours.share_pct(label) for label in ours.labels]
            forecast = ours.next_speed_kph(), ours.next_fuel_ml_per_h(), ours.next_gear()
            answers.append(
                (
                    ours.style(),
                    ours.behaviour(),
                    ours.gear(),
                    ours.style_probability_pct(),
                    *forecast,
                    *shares,
                )
            )
    assert len(rows) == 40 and rows[-1]["behaviour"]
    for row, found in zip(rows, answers, strict=True):
        scaled = [
            ("style_probability", 100),
            ("next_speed_kph", 1),
            ("next_fuel_lph", 1000),
            ("next_gear", 1),
        ]
        scaled += [(f"share_{label}", 100) for label in ours.labels]
        numbers = [None if row[name] is None else row[name] * factor for name, factor in scaled]
        assert found == pytest.approx((row["style_name"], row["behaviour"], row["gear"], *numbers), abs=0.501)


def test_a_wrong_name_is_refused_and_a_wrong_number_is_no_reading(exported):
    estimator = Estimator.load(exported("table"))
    for name, value, message in (("speed", 5, "Choose from .*speed_kph"), ("turn_signal", 1, "one of")):
        with pytest.raises(ValueError, match=message):
            estimator.on_signal(name, value)
    for value in (None, float("nan"), float("inf"), 900):
        estimator.on_signal("speed_kph", value)
        estimator.tick()
        assert estimator.speed_kph() is None
    estimator.on_signal("speed_kph", np.uint8(200))
    estimator.tick()
    assert estimator.speed_kph() == 200


def test_an_electric_vehicle_has_energy_and_no_fuel(exported):
    estimator = Estimator.load(exported("table-electric"))
    for _ in range(101):
        estimator.on_signal("speed_kph", 50)
        estimator.on_signal("power_kw", 36)
        estimator.tick()
    assert (estimator.energy_wh(), estimator.fuel_ml(), estimator.next_fuel_ml_per_h()) == (100, None, None)
    assert estimator.next_power_w() == pytest.approx(36_000, rel=0.1)


def test_a_finished_trip_stays_until_the_next_begins(exported):
    estimator = drive(Estimator.load(exported()), 40)
    assert sum(estimator.tick() for _ in range(2000)) == 200
    assert estimator.trip_over and estimator.distance_m() == 798 and estimator.style() is None
    assert sum(map(estimator.trip_share_pct, estimator.labels)) == pytest.approx(100, abs=1)
    assert drive(estimator, 1).distance_m() == 18 and not estimator.trip_over


def test_ending_a_trip_counts_the_frames_since_the_last_tick(exported):
    estimator = drive(Estimator.load(exported()), 1)
    estimator.on_frame(0, MOTION, motion(72))
    estimator.end_trip()
    assert estimator.trip_over and estimator.distance_m() == 20
    assert (estimator.speed_kph(), estimator.style(), estimator.next_speed_kph()) == (None, None, None)


@pytest.mark.parametrize("arithmetic", ["fixed", "float"])
def test_the_mixture_is_given_as_arrays_in_everyday_units(arithmetic, exported):
    estimator, model = Estimator.load(exported("demo", arithmetic)), bundled_model("car").style
    units = np.divide(model.scales[:4], [100, 360, 1000, 100])
    moving = model.centres[:, 0] * units[0] > 6
    assert estimator.means()[moving] == pytest.approx(model.centres[moving] * units, abs=1e-4)
    assert estimator.means()[~moving, 0] == pytest.approx(0, abs=1.5) and not moving.all()
    covariances = estimator.covariances()
    assert covariances[moving, 2, 0] == pytest.approx(
        model.spreads[moving, 3] * units[0] * units[2], abs=1e-3
    )
    assert (covariances == pytest.approx(covariances.transpose(0, 2, 1))) and covariances.shape == (7, 4, 4)
    weights = drive(estimator, 5).weights()
    assert isinstance(weights, np.ndarray) and weights.sum() == pytest.approx(1, abs=1e-5)
    assert estimator.styles[weights.argmax()] == estimator.style()


def test_what_was_learnt_comes_back_only_to_the_same_vehicle_and_only_whole(exported, tmp_path):
    taught, fresh, path = (
        drive(Estimator.load(exported()), 30),
        Estimator.load(exported()),
        tmp_path / "learnt",
    )
    untaught = fresh.means()
    assert not fresh.restore(path)
    taught.save(path)
    whole = path.read_bytes()
    assert not Estimator.load(exported("obd2")).restore(path)
    path.write_bytes(whole[:-1])
    assert not fresh.restore(path) and (fresh.means() == untaught).all()
    path.write_bytes(whole)
    assert (
        fresh.restore(path) and (fresh.means() == taught.means()).all() and (fresh.means() != untaught).any()
    )


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-1], lambda data: b"", lambda data: data.replace(b"demo", b"dema")]
)
def test_a_damaged_file_is_refused(spoil, exported, tmp_path):
    (tmp_path / "bad").write_bytes(spoil(exported().read_bytes()))
    with pytest.raises(ValueError, match="damaged"):
        Estimator.load(tmp_path / "bad")


def test_a_file_for_other_buffers_is_refused(exported, monkeypatch):
    path = exported()
    monkeypatch.setattr(loading, "LAYOUT", loading.LAYOUT + 1)
    with pytest.raises(ValueError, match="another release"):
        Estimator.load(path)


def test_export_replaces_only_its_own_files(tmp_path, capsys):
    export = ["export", "--vehicle", "demo", "--out", str(tmp_path)]
    for more, module in (
        ([], "drivestyle.py"),
        (["--arch", "armv6m"], "drivestyle.mpy"),
        ([], "drivestyle.py"),
    ):
        assert main(export + more) == 0
        assert {path.name for path in tmp_path.iterdir()} == {module, "estimator.bin"}
    (tmp_path / "drivestyle.py").write_text("mine = 1")
    assert main(export) == 1 and (tmp_path / "drivestyle.py").read_text() == "mine = 1"
    assert main([*export, "--arch", "arm"]) == 1 and "Choose from" in capsys.readouterr().err
