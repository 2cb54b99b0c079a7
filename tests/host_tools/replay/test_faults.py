"""Each signal of the simulated drive is removed, frozen and corrupted in turn."""

import gzip

import cantools
import numpy as np
import pytest

from drivestyle_tools.locations import DATA, DBC
from drivestyle_tools.replay.jobs import Settings, replay_file
from drivestyle_tools.vehicles.vehicle import load_vehicle

START_S, END_S = 100, 400
STYLE = ["style", "next_speed_kph", "next_fuel_lph", "next_pedal_pct", "next_gear", "behaviour"]
# Each DBC signal, and the columns that depend on it, its own first.
SIGNALS = {
    "MOTION.SPEED": ["speed_kph", *STYLE],
    "ENGINE.FUEL_RATE": ["fuel_lph", "next_fuel_lph"],
    "CONTROLS.PEDAL": ["pedal_pct", "next_pedal_pct"],
    "ENGINE.GEAR": ["gear", "next_gear"],
    "ENGINE.ENGINE_SPEED": ["engine_rpm"],
    "LANE.LEFT_LINE": ["lane_offset_m"],
    "OBJECTS.AHEAD": ["lead_distance_m"],
}
SENSED = [columns[0] for columns in SIGNALS.values()]
DATABASE = cantools.database.load_file(DBC / "demo.dbc")
LINES = gzip.decompress((DATA / "demo.log.gz").read_bytes()).decode().splitlines()


def seconds(line):
    return float(line[1 : line.index(")")])


def rows_of(lines, folder):
    (folder / "a.log").write_text("".join(f"{line}\n" for line in lines))
    (trip,) = replay_file(folder / "a.log", Settings(load_vehicle("demo"), as_board=True)).trips
    return trip.rows, trip.summary["problems"]


def known(column):
    return column != "" if column.dtype.kind == "U" else ~np.isnan(column)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return rows_of(LINES, tmp_path_factory.mktemp("sound"))[0]


def damaged(reference, fault):
    """The log, with `fault(raw, ones)` in place of each raw value; None removes the frame."""
    name, prefix = reference.split(".")
    message, first_s = DATABASE.get_message_by_name(name), seconds(LINES[0])
    for line in LINES:
        head, _, payload = line.partition("#")
        if head.endswith(f"{message.frame_id:03X}") and START_S <= seconds(line) - first_s < END_S:
            raws = message.decode(bytes.fromhex(payload), scaling=False)
            for signal in (
                each for each in message.signals if each.name in raws and each.name.startswith(prefix)
            ):
                raws[signal.name] = fault(
                    signal.name, raws[signal.name], (1 << signal.length - signal.is_signed) - 1
                )
            if None in raws.values():
                continue
            line = f"{head}#{message.encode(raws, scaling=False, strict=False).hex()}"
        yield line


def check(rows, sound, lost, after_s):
    during, later = slice(after_s, END_S), slice(END_S + 70, None)
    for name in {*SENSED, *STYLE}:
        if name in lost:
            assert known(sound[name][during]).any()
            assert not known(rows[name][during]).any(), name
        else:
            assert (known(rows[name][during]) == known(sound[name][during])).all(), name
        assert (known(rows[name][later]) == known(sound[name][later])).all(), name
    for name in SENSED:
        np.testing.assert_array_equal(rows[name][later], sound[name][later])


@pytest.mark.parametrize("name", ["MOTION", "ENGINE", "CONTROLS", "LANE", "OBJECTS"])
def test_a_removed_message(sound, tmp_path, name):
    references = [reference for reference in SIGNALS if reference.startswith(name)]
    rows, problems = rows_of(damaged(references[0], lambda *_: None), tmp_path)
    check(rows, sound, [column for reference in references for column in SIGNALS[reference]], START_S + 1)
    assert problems["stale_signals"] >= len(references)


@pytest.mark.parametrize("reference", [each for each in SIGNALS if each != "OBJECTS.AHEAD"])
def test_a_signal_that_is_all_ones(sound, tmp_path, reference):
    rows, problems = rows_of(damaged(reference, lambda _, raw, ones: ones), tmp_path)
    check(rows, sound, SIGNALS[reference], START_S + 1)
    assert problems["out_of_range"] >= 10 * (END_S - START_S) - 1


def test_a_radar_that_is_all_ones_is_no_clear_road(sound, tmp_path):
    rows, _ = rows_of(damaged("OBJECTS.AHEAD", lambda _, raw, ones: ones), tmp_path)
    during = slice(START_S + 2, END_S)
    followed = np.isfinite(sound["lead_distance_m"][during])
    assert followed.sum() > 100
    assert np.isnan(rows["lead_distance_m"][during][followed]).all()


@pytest.mark.parametrize(
    ("reference", "raw"),
    [
        ("MOTION.SPEED", 4000),
        ("ENGINE.FUEL_RATE", 300),
        ("CONTROLS.PEDAL", 50),
        ("ENGINE.ENGINE_SPEED", 1800),
        ("LANE.LEFT_LINE", 170),
    ],
)
def test_a_frozen_signal(sound, tmp_path, reference, raw):
    rows, problems = rows_of(damaged(reference, lambda *_: raw), tmp_path)
    check(rows, sound, SIGNALS[reference], START_S + 120)
    assert problems["stuck_signals"] == 1
