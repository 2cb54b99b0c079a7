"""One drive, written in every format, gives the same rows and totals."""

from copy import copy

import numpy as np
import pytest

from drivestyle_tools.locations import DATA
from drivestyle_tools.replay.jobs import Settings, replay_file
from tests.bench.log_drives import recording

from .writers import FORMATS

RADAR_SECONDS = 6
TOTALS = (
    "vehicle",
    "frames",
    "duration_s",
    "distance_km",
    "fuel_l",
    "style_share",
    "behaviour_share",
    "problems",
)


@pytest.fixture(scope="module")
def one_bus():
    return recording(DATA / "demo.log.gz")


@pytest.fixture(scope="module")
def two_buses(shared):
    messages = recording(shared / "can/rav4.log.gz")
    return [message for message in messages if message.timestamp < messages[0].timestamp + RADAR_SECONDS]


def to_resolution(messages, resolution_us):
    for message in map(copy, messages):
        message.timestamp = round(message.timestamp * 1e6) // resolution_us * resolution_us / 1e6
        yield message


def trip_of(kind, folder, messages):
    (trip,) = replay_file(kind.save(folder, messages), Settings()).trips
    del trip.rows["source"]
    return trip


@pytest.mark.parametrize(
    ("name", "drive"),
    [
        (name, drive)
        for name, kind in list(FORMATS.items())[1:]
        for drive in ("one_bus", "two_buses")[: len(kind.channels)]
    ],
)
def test_rows_and_totals_equal_those_of_candump(name, drive, tmp_path, request):
    messages = list(to_resolution(request.getfixturevalue(drive), FORMATS[name].resolution_us))
    expected, found = (trip_of(FORMATS[each], tmp_path, messages) for each in ("candump", name))
    assert np.isfinite(expected.rows["style"]).any() and expected.summary["distance_km"] > 0
    assert not np.isnan(expected.rows["lead_distance_m"][1:]).any()
    np.testing.assert_equal(found.rows, expected.rows)
    assert [found.summary[key] for key in TOTALS] == [expected.summary[key] for key in TOTALS]
