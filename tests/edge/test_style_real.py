"""The style estimator on real trips that its model has not seen."""

from functools import cache

import numpy as np
import pytest

from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.style.layout import STYLE
from drivestyle_tools.locations import DATA
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.model.style_run import run_style, step_through
from drivestyle_tools.replay.recording import record
from drivestyle_tools.training.style import train_style
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.edge.style_drives import (
    FUEL,
    GEAR,
    GEARS,
    PEDAL,
    SLOW,
    SPEED,
    activity,
    forecast_ratio,
    name_fits,
    with_field,
)


@cache
def trips(shared, pattern, vehicle):
    paths, vehicle = sorted(shared.glob(pattern)), load_vehicle(vehicle)
    return [recording.samples for path in paths for recording in record(path, vehicle)]


@cache
def kit_case(shared, origin):
    """A model, and the KIT trips that it was not made from."""
    kit, bundled = trips(shared, "tables/kit/*", "kit"), bundled_model("car").style
    if origin == "bundled":
        return bundled, kit
    return train_style(kit[::2], paper=origin == "paper", like=bundled)[0], kit[1::2]


@pytest.mark.parametrize("origin", ["bundled", "trained", "paper"])
def test_both_arithmetics_agree_and_every_style_is_active(shared, origin):
    model, held_out = kit_case(shared, origin)
    floats, fixed = (np.concatenate(run_style(model, held_out, gears=GEARS, fixed=f)) for f in (False, True))
    known = floats[:, STYLE] != UNKNOWN
    assert known.sum() > 10 * 3600
    assert np.mean(floats[known, STYLE] == fixed[known, STYLE]) >= 0.99
    assert activity(model, floats).min() >= 0.01


@pytest.mark.parametrize("origin", ["bundled", "trained"])
def test_the_forecast_beats_repeating(shared, origin):
    model, held_out = kit_case(shared, origin)
    outputs = run_style(model, held_out, gears=GEARS)
    for field, most in ((SPEED, 0.75), (PEDAL, 1), (GEAR, 1)):
        assert forecast_ratio(held_out, outputs, field) <= most


@pytest.mark.parametrize("vehicle", ["toyota-rav4", "demo"])
def test_the_forecast_of_fuel_beats_repeating(shared, vehicle):
    """One real minute, and the simulated demo drive."""
    drive = trips(DATA, "demo.log.gz", vehicle) if vehicle == "demo" else trips(shared, "can/rav4*", vehicle)
    outputs = run_style(bundled_model("car").style, drive, gears=GEARS)
    for field, most in ((FUEL, 0.9), (SPEED, 0.75), (PEDAL, 1), (GEAR, 1)):
        assert forecast_ratio(drive, outputs, field) <= most


@pytest.mark.parametrize("pattern, vehicle", [("tables/kit/*", "kit"), ("tables/mafalda/*", "mafalda")])
def test_the_bundled_names_fit_real_cars_and_still_do_after_300_hours(shared, pattern, vehicle):
    model, seconds = bundled_model("car").style, np.concatenate(trips(shared, pattern, vehicle))
    buffers = model.buffers(GEARS, fixed=False)
    first, *_, last = (step_through(seconds, *buffers) for _ in range(300 * 3600 // len(seconds)))
    for outputs in (first, last):
        fits = list(name_fits(model, seconds, outputs).values())
        assert min(fits) > 0.9
        assert activity(model, outputs).min() >= 0.01


def test_a_car_polled_every_7_seconds_gets_much_the_same_shares(shared):
    model, kit = kit_case(shared, "bundled")
    seconds = np.concatenate(kit)
    polled = with_field(seconds[np.arange(len(seconds)) // 7 * 7], SLOW, 1)
    often, seldom = (activity(model, own) for own in run_style(model, [seconds, polled], gears=GEARS))
    assert np.abs(often - seldom).max() < 0.1
