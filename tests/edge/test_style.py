"""The default style estimator, on made-up drives."""

from dataclasses import replace

import numpy as np
import pytest

from drivestyle.sensing.sampled import SAMPLE_END, SAMPLE_FUEL, UNKNOWN
from drivestyle.style import layout
from drivestyle_tools.linker.host import plain_function
from drivestyle_tools.model.style import DEFAULT
from drivestyle_tools.model.style_run import run_style, step_through
from drivestyle_tools.training.style import train_style
from tests.bench.endurance import OTHER_VEHICLE, endure, errors_of_totals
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

TRIP = drive(3600, 1)
in_both = pytest.mark.parametrize("fixed", [False, True])


def run(trip, fixed=False, model=None):
    return run_style(model or trained(), [trip], gears=GEARS, fixed=fixed)[0]


def learnt_from(trip, fixed=False, model=None):
    model = model or trained()
    style_fields, mixture = model.buffers(GEARS, fixed)
    step_through(trip, style_fields, mixture)
    return model.with_learnt(mixture, GEARS, fixed)


@in_both
@pytest.mark.parametrize("absent", [[], [FUEL], [PEDAL], [GEAR], [FUEL, PEDAL], [FUEL, PEDAL, GEAR]])
def test_works_with_whichever_signals_exist(absent, fixed):
    trip = with_field(drive(3600, 2, **OTHER_VEHICLE), absent, UNKNOWN)
    outputs = run(trip, fixed)
    assert min(name_fits(trained(), trip, outputs).values()) > 0.85
    assert activity(trained(), outputs).min() > 0.01
    for field, most in ((FUEL, 0.95), (SPEED, 0.6), (PEDAL, 1), (GEAR, 1)):
        if field in absent:
            assert (outputs[:, layout.NEXT_FUEL + field] == UNKNOWN).all()
        else:
            assert forecast_ratio([trip], [outputs], field) <= most


@pytest.mark.parametrize("field", [FUEL, PEDAL])
def test_fuel_and_pedal_decide_where_the_motion_is_the_same(field):
    uphill = np.arange(1200) // 40 % 2
    trip = np.full((len(uphill), 6), UNKNOWN, np.int32)
    trip[:, SPEED], trip[:, field] = 8000, np.random.default_rng(0).normal(2000 + 4000 * uphill, 200)
    model, _ = train_style([trip[:400]], styles=2)
    styles = run(trip[400:], model=model)[:, layout.STYLE]
    assert np.mean((styles == model.centres[:, layout.Y_FUEL :].sum(axis=1).argmax()) == uphill[400:]) > 0.9


def test_an_absent_signal_is_not_learnt():
    before, after = trained().components, learnt_from(with_field(TRIP, PEDAL, UNKNOWN)).components
    pedal, speed = layout.MEAN + layout.Y_PEDAL, layout.MEAN + layout.Y_SPEED
    np.testing.assert_allclose(after[..., [pedal, -1]], before[..., [pedal, -1]], atol=1e-12)
    assert not np.allclose(after[..., speed], before[..., speed])


def test_only_the_current_gear_learns():
    after = learnt_from(with_field(TRIP, GEAR, 3))
    changed = (after.components != trained().components).any(axis=(1, 2))
    assert np.flatnonzero(changed).tolist() == [3 + layout.NEUTRAL_SLOT]


@pytest.mark.parametrize("gear", [GEARS + 1, -2])
def test_a_gear_that_the_vehicle_lacks_is_unknown(gear):
    assert (run(with_field(TRIP, GEAR, gear)) == run(with_field(TRIP, GEAR, UNKNOWN))).all()


def test_the_pedal_is_ignored_and_repeated_under_cruise_control():
    cruising, without = run(with_field(TRIP, CRUISE, 1)), run(with_field(TRIP, PEDAL, UNKNOWN))
    without[:, layout.NEXT_PEDAL] = TRIP[:, PEDAL]
    assert (cruising == without).all()


@in_both
def test_unknown_speed_gives_nothing_and_forgets_the_past(fixed):
    trip = TRIP[:400].copy()
    trip[200:205, SPEED] = UNKNOWN
    outputs = run(trip, fixed)
    assert (outputs[200:205] == UNKNOWN).all() and (outputs[205:] != UNKNOWN).all()
    assert (outputs[205:] == run(trip[205:], fixed, learnt_from(trip[:200], fixed))).all()


@in_both
def test_slow_samples_get_a_style_but_no_forecast_and_teach_nothing(fixed):
    trip = TRIP.copy()
    trip[100:, SLOW] = 1
    outputs = run(trip, fixed)
    assert (outputs[100:, layout.NEXT_FUEL :] == UNKNOWN).all()
    assert (outputs[100:, : layout.NEXT_FUEL] != UNKNOWN).all()
    assert learnt_from(trip, fixed).to_json() == learnt_from(trip[:100], fixed).to_json()
    assert np.mean(outputs[:, layout.STYLE] == run(TRIP)[:, layout.STYLE]) > 0.7


def test_the_rank_follows_the_style():
    model, outputs = trained(), run(TRIP)
    styles = outputs[:, layout.STYLE]
    assert (outputs[:, layout.ECONOMY_RANK] == np.take(model.economy_ranks, styles)).all()


@in_both
def test_a_shift_is_forecast_once_it_is_a_habit(fixed):
    trip = with_field(TRIP[:1].repeat(3000, axis=0), GEAR, np.resize([1, 2, 3], 3000))
    outputs = run(trip, fixed)
    assert outputs[0, layout.NEXT_GEAR] == 1
    assert (outputs[-100:-1, layout.NEXT_GEAR] == trip[-99:, GEAR]).all()


@in_both
def test_the_forecast_learns_on_line(fixed):
    blank = replace(trained(), regressions=0 * trained().regressions)
    outputs = run(TRIP, fixed, blank)
    assert (outputs[0, layout.NEXT_FUEL :] == TRIP[0, :CRUISE]).all()
    assert forecast_ratio([TRIP[2400:]], [outputs[2400:]], SPEED) < 0.6


def test_counts_stop_at_their_cap_and_means_part_of_the_way_from_their_anchor():
    model, sample = trained(), np.int32([20_000, 13_000, 5000, 6, 0, 0])
    after = learnt_from(np.tile(sample, (10 * int(DEFAULT.count_cap), 1)))
    for part in (after.components, after.switches, after.shifts):
        assert part[..., layout.KAPPA].max() == DEFAULT.count_cap
    style = np.argmax(model.centres[:, layout.Y_SPEED])
    values = np.divide([sample[SPEED], 0, sample[FUEL], sample[PEDAL]], model.scales[: layout.Y_SIZE])
    moved = after.components[-1, style, layout.MEAN : layout.COVARIANCE] - model.centres[style]
    np.testing.assert_allclose(moved, DEFAULT.mean_adaptations * (values - model.centres[style]), atol=0.001)


@pytest.mark.parametrize("paper", [False, True])
def test_float32_gives_the_same_styles(paper):
    style_fields, mixture = trained(paper).buffers(GEARS, fixed=False)
    step, _ = plain_function("drivestyle.style.step", "style_step", False)
    state, single, outputs = np.zeros(SAMPLE_END, np.int32), mixture.astype(np.float32), []
    for sample in TRIP[:1000]:
        state[SAMPLE_FUEL:] = sample
        step(state.data, style_fields.data, single)  # numpy's own scalars, so the arithmetic is single too
        outputs.append(style_fields[: layout.STYLE_OUTPUTS].copy())
    alike = np.abs(outputs - run(TRIP[:1000], model=trained(paper))) <= [0, 50, 0, 5, 1, 1, 0]
    assert alike.all(axis=1).mean() > 0.99
    trained(paper).with_learnt(single, GEARS, fixed=False)


def test_endures_a_day_of_each_ordeal():
    checks = list(endure(7 * 26, ordeal_hours=24))
    assert len({check.ordeal for check in checks}) == 7
    for check in checks:
        assert check.least_activity >= 0.01 and check.most_activity < 0.6, check
        assert check.least_fit > 0.85 and check.agreement >= 0.99, check


@in_both
def test_totals_stay_right_over_an_unbroken_day(fixed):
    assert max(map(abs, errors_of_totals(24, fixed).values())) < 1e-4
