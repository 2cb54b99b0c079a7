"""The coach's answers in the summary, from `train` to `replay`. The drives are made up."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.coaching.advice import piece_of_advice
from drivestyle_tools.errors import UserError
from drivestyle_tools.model.file import bundled_model, model_bytes, parse_model
from drivestyle_tools.model.fuel import FuelModel, coach_buffer
from tests.edge.coach_drives import ramp, stop_and_go, used_by, varied_speeds

WASTEFUL = np.concatenate(
    [[0] * 200, stop_and_go(70, 2, 2.5, 10), ramp(0, 145, 1.5), [145] * 40, ramp(145, 0, 2), [0] * 5]
)


@pytest.fixture
def table(tmp_path):
    def save(name, speed_kph, **columns):
        columns = {"time_s": np.arange(len(speed_kph)), "speed_kph": speed_kph, **columns}
        rows = np.column_stack(np.broadcast_arrays(*columns.values()))
        np.savetxt(tmp_path / name, rows, "%.3f", ",", header=",".join(columns), comments="")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("column", "supply", "unit", "vehicle"),
    [("fuel_lph", "fuel", "l", {}), ("power_kw", "energy", "kwh", {"price": 2, "regained": 0.6})],
)
def test_every_figure_agrees_with_the_others(replay, table, column, supply, unit, vehicle):
    trip = replay(table("trip.csv", WASTEFUL, **{column: used_by(WASTEFUL, **vehicle)})).trip
    used, causes, advice = trip[f"{supply}_{unit}"], trip[f"{supply}_by_cause_{unit}"], trip["advice"]
    assert list(causes) == ["idling", "braking", "speed", "revs", "needed"]
    assert sum(causes.values()) == pytest.approx(used, abs=1e-5) and min(causes.values()) >= 0
    assert causes["idling"] == trip[f"idle_{supply}_{unit}"] > 0
    assert trip["share_by_cause"] == pytest.approx(
        {name: each / used for name, each in causes.items()}, abs=3e-4
    )
    assert all(share <= trip["share_by_cause"][name] for name, share in trip["avoidable_by_cause"].items())
    assert sum(trip["avoidable_by_cause"].values()) == pytest.approx(trip["avoidable_share"])
    assert trip[f"avoidable_{supply}_{unit}"] == pytest.approx(trip["avoidable_share"] * used, abs=1e-5)
    assert {each["cause"] for each in advice} == {"braking", "speed", "idling"}
    assert advice[0]["share"] > advice[1]["share"] > advice[2]["share"]
    for each in advice:
        assert each[f"{supply}_{unit}"] == pytest.approx(each["share"] * used, abs=1e-5)
        assert f"{each[f'{supply}_{unit}']:.2f}" in each["text"]
    assert (trip["avoidable_is_estimate"], trip[f"estimated_{supply}_{unit}"]) == (False, None)


def test_without_fuel_the_shares_are_estimates_and_there_are_no_litres(replay, table):
    trip = replay(table("trip.csv", WASTEFUL)).trip
    assert trip["avoidable_is_estimate"] and trip["avoidable_share"] > 0.15
    assert sum(trip["share_by_cause"].values()) == pytest.approx(1)
    assert {trip[key] for key in ("fuel_l", "estimated_fuel_l", "fuel_by_cause_l", "avoidable_fuel_l")} == {
        None
    }
    assert trip["advice"] and all(
        "estimated" in each["text"] and "fuel_l" not in each for each in trip["advice"]
    )


def test_a_trip_that_charges_the_battery_still_adds_up(replay, table):
    downhill = stop_and_go()
    trip = replay(table("trip.csv", downhill, power_kw=np.where(downhill > 0, -6, 0.5))).trip
    assert sum(trip["energy_by_cause_kwh"].values()) == pytest.approx(trip["energy_kwh"], abs=1e-5)
    assert trip["energy_kwh"] < 0 and trip["avoidable_energy_kwh"] == 0
    assert (
        sum(trip["share_by_cause"].values()) == pytest.approx(1) and min(trip["share_by_cause"].values()) >= 0
    )


@pytest.mark.parametrize("options", [[], ["--as-board"]])
def test_a_trained_model_tells_the_fuel_of_a_log_that_has_none(replay, table, tmp_path, options):
    taught, later, model = varied_speeds(2500, 1), varied_speeds(900, 2), tmp_path / "own.model"
    assert (
        main(["train", str(table("taught.csv", taught, fuel_lph=used_by(taught))), "--out", str(model)]) == 0
    )
    trip = replay(table("later.csv", later), "--model", model, *options).trip
    assert trip["fuel_l"] is None
    assert trip["estimated_fuel_l"] == pytest.approx(used_by(later).sum() / 3600, rel=0.03)


def test_a_model_trained_without_fuel_tells_none(replay, table, tmp_path):
    log, model = table("trip.csv", varied_speeds(1500, 1)), tmp_path / "own.model"
    assert main(["train", str(log), "--out", str(model)]) == 0
    assert replay(log, "--model", model).trip["estimated_fuel_l"] is None


@pytest.mark.parametrize(
    ("share", "used", "cost"),
    [
        (0.09, 2.333, "about 0.21 L (9 %)"),
        (0.09, 140, "about 12.6 L (9 %)"),
        (0.02, 0.1, "about 2 % of the fuel"),
        (0.09, None, "an estimated 9 % of the fuel"),
    ],
)
def test_advice_says_what_it_cost(share, used, cost):
    text = piece_of_advice("braking", share, used, electric=False)["text"]
    assert text.startswith(f"Braking late cost {cost}. Lift off")


@pytest.mark.parametrize(
    ("at", "value", "cause"),
    [
        (0, -1, "top_ratio"),
        (2, 1 << 20, "blocks"),
        (3, 1 << 15, "coefficients"),
        (3, 0.5, "coefficients"),
        (12, -1, "negative sum of squares"),
        (13, 1 << 27, "products"),
    ],
)
def test_a_fuel_model_beyond_the_core_s_range_is_refused(at, value, cause):
    learnt = list(FuelModel.of(coach_buffer("car")).learnt)
    sound = replace(bundled_model("car"), fuel=FuelModel(tuple(learnt)))
    assert parse_model(model_bytes(sound), "m").fuel == sound.fuel
    learnt[at] = value
    with pytest.raises(UserError, match=re.escape(cause)):
        parse_model(model_bytes(replace(sound, fuel=FuelModel(tuple(learnt)))), "m")


def test_a_model_without_a_fuel_section_gains_none_when_it_is_written():
    assert "fuel" not in json.loads(model_bytes(bundled_model("car")))["model"]


@pytest.mark.parametrize(("manual", "hints"), [("true", {"", "Shift up"}), ("false", {""})])
def test_the_profile_says_whether_the_driver_shifts(replay, table, write, manual, hints):
    profile = write("own.toml", 'base = "obd2"', f"manual_gearbox = {manual}")
    log = table("trip.csv", ramp(20, 90, 0.9), engine_rpm=4200, fuel_lph=9)
    assert set(replay(log, "--vehicle", profile).column("hint")) == hints


def test_the_terminal_gives_the_first_advice_and_marks_estimates(replay, table):
    measured = replay(table("trip.csv", WASTEFUL, fuel_lph=used_by(WASTEFUL)))
    first, second, _ = (each["text"] for each in measured.trip["advice"])
    assert first in measured.printed and second not in measured.printed
    assert f"{measured.trip['avoidable_share']:.0%}, beside a good driver" in measured.printed
    assert "estimated" not in measured.printed
    assert "% (estimated), beside" in replay(table("blind.csv", WASTEFUL)).printed


def test_an_electric_trip_s_shares_add_up_in_the_report(replay, table, tmp_path):
    log = table("trip.csv", WASTEFUL, power_kw=used_by(WASTEFUL, price=2, regained=0.6))
    assert min(replay(log, "--report", tmp_path / "trip.html").trip["energy_by_style_kwh"].values()) < 0
    styles = (tmp_path / "trip.html").read_text().partition('<table class="bars styles">')[2]
    cells = re.findall(r'<td class="number">([^<]*)</td>', styles.partition("</table>")[0])[::2]
    assert "won back" in cells and sum(int(cell[:-1]) for cell in cells if cell != "won back") == 100


@pytest.mark.parametrize(("period_s", "understated"), [(2, False), (7, True)])
def test_speed_that_comes_seldom_gives_a_lower_bound(replay, table, tmp_path, period_s, understated):
    speeds, page = WASTEFUL[::period_s], tmp_path / "trip.html"
    outcome = replay(table("trip.csv", speeds, time_s=period_s * np.arange(len(speeds))), "--report", page)
    assert outcome.trip["avoidable_is_understated"] is understated
    assert ("% or more" in outcome.printed) == ("may have been more" in page.read_text()) == understated


def test_the_terminal_says_nothing_untrue_of_trips_without_real_driving(replay, table):
    parked = replay(table("parked.csv", [0] * 200, fuel_lph=0)).printed
    assert "did not move" in parked and "covering the distance" not in parked
    assert "unknown; speed was unknown" in replay(table("stuck.csv", [255] * 200)).printed
    assert "short or slow" in replay(table("queue.csv", [10] * 1200)).printed
