"""Saving, the watchdog and resets, in the real main loop."""

import shutil

import numpy as np
import pytest

from drivestyle.loading import ESTIMATOR_FILE
from drivestyle_firmware.keeper import SLOT_COUNTERS, slot_parts
from drivestyle_firmware.status import NOTHING_SAVED, SAVE_FAILED, SAVED
from drivestyle_firmware.store import Store
from drivestyle_firmware.trips import KEPT_TRIPS
from drivestyle_tools.boards.saved import read_holdings

from .drives import steady
from .rig import CTRL_C, MASKED, SLOTS, event


def saved(rig):
    """How many saves there have been, each trip's distance, and the learnt mixture."""
    store = Store([str(rig.folder / slot) for slot in SLOTS], rig.image.settings["identity"])
    store.load(slot_parts(np.zeros(SLOT_COUNTERS, np.int32), rig.flashed.buffers()))
    held = read_holdings(rig.files, rig.flashed)
    saves_by_flash = 3
    return (
        store.saves - saves_by_flash,
        [trip["distance_km"] for trip in held.book.trips],
        held.learnt.mixture,
    )


def test_a_quiet_bus_ends_the_trip_and_the_next_start_goes_on_from_it(flashed):
    rig = flashed("pyboard")
    first = rig.run([*steady(0, 20), *steady(220, 230)], 900)
    assert first.history("storage")[0] == NOTHING_SAVED and first.last("storage") == SAVED
    saves, distances_km, learnt = saved(rig)
    assert distances_km == pytest.approx([0.4, 0.2], abs=0.01) and saves <= 4

    second = rig.run(steady(0, 20), 210)
    assert second.history("storage")[0] == SAVED
    assert second.history("next_fuel_lph")[:100] != first.history("next_fuel_lph")[:100]
    assert saved(rig)[1] == pytest.approx([0.4, 0.2, 0.4], abs=0.01)
    assert not np.array_equal(saved(rig)[2], learnt)


def test_a_trip_that_lost_frames_says_so_and_the_next_does_not(flashed):
    rig = flashed("pico-mcp2515")
    outcome = rig.run([*steady(0, 10), event(5, MASKED, 300), *steady(200, 210)], 400)
    lossy, whole = read_holdings(rig.files, rig.flashed).book.trips
    assert 0 < len(outcome.noted("lost")) <= lossy["problems"]["lost_frames"] == outcome.last("lost_frames")
    assert "lost frames" in lossy["notes"][0] and (whole["problems"]["lost_frames"], whole["notes"]) == (
        0,
        [],
    )


def test_key_off_just_after_a_stop_keeps_the_trip(flashed):
    rig = flashed("pyboard")
    rig.run([*steady(0, 130, 25), *steady(130, 133, 0)], 133)
    assert saved(rig)[:2] == (1, pytest.approx([0.903], abs=0.01))


def test_a_vehicle_that_wakes_without_moving_writes_nothing(flashed):
    rig = flashed("pyboard")
    rig.run(steady(0, 130, 0), 320)
    assert saved(rig)[:2] == (0, [])


def test_the_last_trips_are_kept_and_those_before_are_counted(flashed):
    rig, numbers = flashed("pyboard"), range(1, KEPT_TRIPS + 4)
    rig.run([each for n in numbers for each in steady(185 * n, 185 * n + 3, 20 + n)], 185 * numbers.stop)
    assert KEPT_TRIPS >= 100
    assert saved(rig)[1] == pytest.approx([(20 + n) * 2.9 / 3600 for n in numbers[-KEPT_TRIPS:]], abs=1e-4)
    assert read_holdings(rig.files, rig.flashed).book.overwritten == 3


def test_trips_that_the_key_ends_are_archived_at_the_next_start_and_outlive_a_damaged_copy(flashed):
    rig = flashed("pyboard")
    for speed_kph in (18, 36, 54):
        rig.run([*steady(0, 120, speed_kph), *steady(120, 123, 0)], 123)
    rig.files.write_zeros(rig.image.settings["archives"][0], 100)
    assert saved(rig)[1] == pytest.approx([0.6, 1.2, 1.8], abs=0.02)


def test_a_save_that_fails_is_reported_and_driving_goes_on(flashed):
    rig = flashed("pyboard")
    shutil.rmtree(rig.folder / "drivestyle_c")
    outcome = rig.run([*steady(0, 5), *steady(200, 205, 30)], 205)
    assert (outcome.last("storage"), outcome.last("speed_kph")) == (SAVE_FAILED, 30)


def test_ctrl_c_in_the_boot_window_comes_before_the_watchdog_and_the_bus(flashed):
    assert flashed("pyboard").run([event(-0.5, CTRL_C)], 5, strict=False).journal == []


def test_ctrl_c_later_saves_and_resets(flashed):
    rig = flashed("pyboard")
    outcome = rig.run([*steady(0, 10), event(10, CTRL_C)], 20, strict=False)
    assert outcome.noted("watchdog") and outcome.noted("reset") == [(10_000,)]
    assert saved(rig)[1] == pytest.approx([0.2], abs=0.01)


def test_damaged_tables_never_reach_the_bus(flashed):
    rig = flashed("pyboard")
    (rig.folder / ESTIMATOR_FILE).write_bytes(b"\x55" + rig.image.files[ESTIMATOR_FILE][1:])
    outcome = rig.run(steady(0, 2), 2, strict=False)
    assert outcome.noted("reset") and not outcome.noted("start") and b"is damaged" in outcome.printed


@pytest.mark.parametrize("board", ["pyboard", "pico-mcp2515"])
@pytest.mark.parametrize(("cause", "number"), [("PWRON_RESET", 0), ("HARD_RESET", 1), ("WDT_RESET", 2)])
def test_the_cause_of_the_last_reset_is_told(board, cause, number, flashed):
    assert flashed(board).run([], 5, reset_cause=cause).last("reset_cause") == number
