"""The fuel model learns a vehicle, agrees with least squares, and stays within 31 bits."""

import random

import numpy as np
import pytest
from scipy.optimize import nnls

from drivestyle.coaching import fuel_model, layout
from drivestyle.coaching.symbols import COEFFICIENT_ONE, class_coefficient, coefficient, ratio, times
from drivestyle.sensing.sampled import UNKNOWN
from drivestyle_tools.model.fuel import FuelModel
from tests.bench.endurance import endure_fuel
from tests.edge.coach_drives import Coach, used_by, varied_speeds
from tests.edge.watch import watched_core

TAUGHT, LATER = varied_speeds(4000, 1), varied_speeds(1500, 2)


def error_of(coach, used, **signals):
    coach.restart().drive(LATER, **signals)
    return coach[layout.TRIP_ESTIMATE] / (used.sum() / 3.6) - 1


@pytest.mark.parametrize(
    ("vehicle_class", "vehicle"),
    [
        ("car", {}),
        ("car", {"base": 0.4, "price": 0.25}),
        ("electric", {"base": 1.5, "price": 2.4, "regained": 0.7}),
        ("heavy", {"base": 2.5, "price": 3, "rolling": 0.07, "drag": 0.00018}),
    ],
)
def test_it_learns_a_vehicle_unlike_its_class(vehicle_class, vehicle):
    coach = Coach(vehicle_class).drive(TAUGHT, lph=used_by(TAUGHT, **vehicle))
    assert abs(error_of(coach, used_by(LATER, **vehicle))) < 0.02


@pytest.mark.parametrize(("lag_s", "hold_s"), [(2, 1), (0, 7), (1, 3)])
def test_lagging_and_held_readings_teach_it_too(lag_s, hold_s):
    def held(values):
        return np.repeat(values[::hold_s], hold_s)[: len(values)]

    coach = Coach().drive(held(TAUGHT.round()), lph=held(np.roll(used_by(TAUGHT), lag_s)))
    coach.restart().drive(held(LATER.round()))
    assert coach[layout.TRIP_ESTIMATE] == pytest.approx(used_by(LATER).sum() / 3.6, rel=0.04)


def test_engine_speed_tells_when_a_hybrid_burns_nothing():
    def hybrid(kph, running):
        return {"rpm": np.where(running, 1200 + 10 * kph, 0), "lph": used_by(kph) * running}

    coach = Coach().drive(TAUGHT, **hybrid(TAUGHT, np.arange(len(TAUGHT)) % 200 < 150))
    later = hybrid(LATER, np.arange(len(LATER)) % 200 < 60)
    assert abs(error_of(coach, later["lph"], rpm=later["rpm"])) < 0.05
    assert error_of(coach, later["lph"]) > 0.5


def test_the_recursion_reaches_the_non_negative_least_squares_solution():
    coach, lines = Coach(), []
    for kph, lph in zip(TAUGHT, used_by(TAUGHT), strict=True):
        coach.drive(kph, 1, lph=lph)
        lines.append(coach.coach[layout.X :][: layout.TERMS + 1])
    blocks = np.array(lines[: len(lines) // fuel_model.BLOCK_S * fuel_model.BLOCK_S], float)
    blocks = blocks.reshape(-1, fuel_model.BLOCK_S, layout.TERMS + 1).mean(axis=1)
    terms = range(layout.MOTION_TERMS)
    usual, found = (
        np.array([coach[at(0, i)] for i in terms]) / 4096 for at in (class_coefficient, coefficient)
    )
    weight = np.sqrt(fuel_model.PRIOR << fuel_model.PRODUCT_BITS)
    usual[np.arange(len(terms)) != layout.INERTIA] *= found[layout.INERTIA] / usual[layout.INERTIA]
    x, y = np.vstack([blocks[:, terms], weight * np.eye(len(terms))]), [*blocks[:, -1], *weight * usual]
    best, _ = nnls(x, y)
    assert found == pytest.approx(best, abs=0.03)
    assert np.abs(usual - best).max() > 0.1


def test_an_estimate_needs_ten_minutes_of_this_vehicle_s_fuel():
    coach = Coach().drive(TAUGHT[:560], lph=3)
    assert coach.restart().drive(LATER[:100])[layout.TRIP_ESTIMATE] == UNKNOWN
    assert coach.drive(TAUGHT[:600], lph=3).restart().drive(LATER[:100])[layout.TRIP_ESTIMATE] > 0


@pytest.mark.parametrize("unseen", [{"period_s": 15}, {"at_work": 1}])
def test_there_is_no_estimate_for_a_trip_with_a_part_that_the_model_cannot_tell(unseen):
    coach = Coach().drive(TAUGHT[:600], lph=3).restart().drive(LATER[:100])
    assert coach[layout.TRIP_ESTIMATE] > 0
    assert coach.drive(0, 30, **unseen).drive(LATER[:100])[layout.TRIP_ESTIMATE] == UNKNOWN


def test_nothing_is_learnt_without_fuel_or_at_work():
    coach = Coach()
    before = coach.coach[layout.MODELS :]
    coach.drive(LATER[:200], rpm=2000).drive(0, 200, at_work=1, lph=9, rpm=1500)
    assert coach.coach[layout.MODELS :] == before


@pytest.mark.parametrize("value", [0, 1, -1, 12345, -987654, (1 << 30) - 1, -(1 << 30)])
def test_the_arithmetic_is_right(value):
    for factor in (0, 1, 4096, COEFFICIENT_ONE - 1):
        assert abs(times(value, factor) - value * factor / COEFFICIENT_ONE) <= 0.5
    assert ratio(value // 3, abs(value) + 9000, 10_000) == pytest.approx(
        value // 3 / (abs(value) + 9000) * 1e4, abs=2
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_coach_stays_within_31_bits(seed):
    """From the most extreme model that a file may hold, through the wildest readings."""
    chance = random.Random(seed)
    limits = (0, 1, 1) if seed < 3 else (-1, 0, 1)
    extreme = {
        "blocks": fuel_model.MOST_BLOCKS,
        "coefficients": [
            chance.choice([0, COEFFICIENT_ONE - 1, COEFFICIENT_ONE - 1]) for _ in range(layout.TERMS)
        ],
        "products": [
            fuel_model.LARGEST_SUM * (chance.choice([0, 1]) if i == j else chance.choice(limits))
            for i in range(layout.TERMS + 1)
            for j in range(min(i + 1, layout.TERMS))
        ],
    }
    fields = {"top_ratio": 20_002 * (seed % 2), "engine_off_score": 0, "motion": extreme, "engine": extreme}
    core = watched_core("drivestyle.coaching.step", keep=["coach_step", "restart_coach"])
    coach = Coach(("car", "heavy", "electric")[seed % 3], FuelModel.from_json(fields), core)
    coach.coach[layout.SUMS : layout.SUMS_END] = [(1 << 27) - 1] * (layout.SUMS_END - layout.SUMS)
    coach.coach[layout.TRIP_ESTIMATE] = 999_000_000
    extremes = {
        "kph": [0, 400, 400, 0.01, 81, np.nan],
        "lph": [2000, -2000, 0, 0.001, np.nan],
        "rpm": [0, 200, 1_000_000, np.nan],
        "lead_m": [0, 500, (1 << 28) / 1000, np.nan],
        "pedal": [0, 50, np.nan],
    }
    for _ in range(60):
        seconds = chance.choice([1, 1, 2, 12, 60])
        coach.drive(seconds=seconds, **{name: chance.choice(values) for name, values in extremes.items()})
        assert coach[layout.TRIP_AVOIDABLE] == UNKNOWN or 0 <= coach[layout.TRIP_AVOIDABLE] <= 10_000
    assert np.nanmin(coach.gauges) >= 0 and np.nanmax(coach.gauges) <= 1
    FuelModel.from_json(FuelModel.of(np.array(coach.coach)).to_json())


def test_the_fuel_model_recovers_from_each_ordeal():
    errors = dict(endure_fuel(5 * 48, ordeal_hours=24))
    assert len(errors) == 5
    assert abs(errors.pop("fuel stuck at its limit")) < 0.15 and max(map(abs, errors.values())) < 0.06
