import numpy as np
import pytest

from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.style import layout
from drivestyle_tools.errors import UserError
from drivestyle_tools.model.style_run import run_style
from drivestyle_tools.training.style import train_style
from drivestyle_tools.training.style_clusters import suggest_styles
from drivestyle_tools.training.style_names import Centre, economies, name_styles
from tests.edge.style_drives import (
    CRUISE,
    FUEL,
    GEAR,
    GEARS,
    PEDAL,
    SLOW,
    SPEED,
    activity,
    drive,
    forecast_ratio,
    name_fits,
    trained,
    with_field,
)

PRIOR, HELD_OUT = drive(4000, 10), drive(3600, 11)


def ranked(model):
    return [name for _, name in sorted(zip(model.economy_ranks, model.names, strict=True))]


def test_names_are_a_drivers_and_ranks_follow_fuel_for_each_kilometre():
    model = trained()
    assert {"standing", "coasting", "braking", "accelerating", "hard acceleration"} < set(model.names)
    styles = run_style(model, [HELD_OUT], gears=GEARS)[0][:, layout.STYLE]
    thirsts = np.bincount(styles, HELD_OUT[:, FUEL]) / np.bincount(styles, HELD_OUT[:, SPEED].clip(400))
    unbraked = np.not_equal(model.names, "braking")
    assert np.corrcoef(thirsts[unbraked], np.compress(unbraked, model.economies))[0, 1] < -0.95
    assert ranked(model)[0] == "coasting"
    assert ranked(model).index("braking") > ranked(model).index("slow cruising")
    assert ranked(model)[-1] == "hard acceleration"


@pytest.mark.parametrize("paper", [False, True])
def test_200_samples_suffice(paper):
    model, _ = train_style([PRIOR[:120], PRIOR[:0], PRIOR[120:200]], paper=paper, like=trained())
    outputs = run_style(model, [HELD_OUT], gears=GEARS)
    assert len(model.names) == 7 and np.count_nonzero(activity(model, outputs[0]) > 0.01) >= 6
    assert paper or forecast_ratio([HELD_OUT], outputs, SPEED) < 0.75


@pytest.mark.parametrize(
    "samples, styles, cause",
    [
        ([], 7, "hold 0 s"),
        ([PRIOR[:199], with_field(PRIOR, SPEED, UNKNOWN)], 7, "hold 199 s"),
        ([PRIOR[:1].repeat(500, axis=0)], 7, "vary too little"),
        ([PRIOR], 1, "2 to 12"),
        ([PRIOR], 13, "2 to 12"),
    ],
)
def test_refusals(samples, styles, cause):
    with pytest.raises(UserError, match=cause):
        train_style(samples, styles=styles)


@pytest.mark.parametrize("styles", [2, 12, None])
def test_any_number_of_styles(styles):
    model, notes = train_style([PRIOR], styles=styles)
    assert len(set(model.names)) == (styles or len(model.names))
    assert styles or f"best into {len(model.names)} styles" in notes[-1]


@pytest.mark.parametrize("planted", [2, 3, 7, 12])
def test_suggests_the_number_that_was_planted(planted):
    random = np.random.default_rng(planted)
    corners = 8 * np.array(list(np.ndindex(3, 2, 2)))
    points = corners[random.integers(planted, size=600)] + random.normal(size=(600, 3))
    assert suggest_styles(points, random) == planted


@pytest.mark.parametrize("absent", [[FUEL], [PEDAL], [GEAR], [FUEL, PEDAL, GEAR]])
def test_what_the_logs_lack_is_borrowed(absent):
    model, notes = train_style([with_field(PRIOR, absent, UNKNOWN)], like=trained())
    assert ("fuel rate" in str(notes), "pedal" in str(notes)) == (FUEL in absent, PEDAL in absent)
    assert "coasting" in ranked(model)[0] and "hard acceleration" in ranked(model)[-1]
    for trip in (HELD_OUT, with_field(HELD_OUT, absent, UNKNOWN)):
        assert min(name_fits(model, trip, run_style(model, [trip], gears=GEARS)[0]).values()) > 0.8


def test_seconds_under_cruise_control_teach_nothing_about_the_pedal():
    cruising = with_field(drive(1000, 12), CRUISE, 1)
    one, other = (train_style([PRIOR, with_field(cruising, PEDAL, pedal)])[0] for pedal in (0, 9000))
    assert one.to_json() == other.to_json()


def test_slow_logs_borrow_the_acceleration():
    model, notes = train_style([with_field(PRIOR, SLOW, 1)], like=trained())
    assert "acceleration" in notes[0] and not model.regressions.any()
    assert {"standing"} < set(model.names) and any("accel" in name for name in model.names)


@pytest.mark.parametrize("fixed", [False, True])
def test_battery_power_is_signed(fixed):
    model, _ = train_style([drive(4000, 10, electric=True)], electric=True)
    trip = drive(3600, 11, electric=True)
    outputs = run_style(model, [trip], gears=0, fixed=fixed)
    assert "standing" in model.names and model.centres[np.argmax(model.economies), layout.Y_FUEL] < 0
    assert outputs[0][:, layout.NEXT_FUEL].min() < -10_000
    assert forecast_ratio([trip], outputs, FUEL) < 0.95


def test_outliers_get_no_style_of_their_own():
    spiked = PRIOR.copy()
    spiked[::500, FUEL], spiked[::700, SPEED] = 2_000_000, 40_000
    model, _ = train_style([spiked])
    outputs = run_style(model, [HELD_OUT], gears=GEARS)[0]
    assert activity(model, outputs).min() > 0.01
    assert min(name_fits(model, HELD_OUT, outputs).values()) > 0.8


def test_a_seed_repeats():
    assert train_style([PRIOR], seed=5)[0].to_json() == train_style([PRIOR], seed=5)[0].to_json()


def test_styles_of_one_regime_get_names_of_their_own():
    centres = [Centre(72, 0, 5), Centre(91, 0, 9), Centre(88, 0, 4), *[Centre(0, 0, n) for n in (3, 1, 2)]]
    assert name_styles(centres) == (
        "cruising near 70 km/h",
        "cruising near 90 km/h, heavy load",
        "cruising near 90 km/h, light load",
        "standing, load 3",
        "standing, load 1",
        "standing, load 2",
    )


def test_economy_counts_fuel_for_each_kilometre_and_speed_braked_away():
    cruising, coasting, idling = Centre(100, 0, 5), Centre(50, -0.5, 0), Centre(0, 0, 0.8)
    assert economies([cruising, coasting, idling]) == (7500, 10_000, 0)
    accelerating, braking = Centre(50, 1, 7.5), Centre(50, -1.5, 0)
    assert economies([cruising, coasting, idling, accelerating, braking]) == (7500, 10_000, 0, 2500, 5000)
