import csv
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from playwright.sync_api import expect

from drivestyle_tools.fleet import page as fleet_page
from drivestyle_tools.fleet.scores import Scorer
from drivestyle_tools.fleet.trips import Groups, Trips
from drivestyle_tools.history.file import add_trips
from drivestyle_tools.history.identity import Identity
from drivestyle_tools.history.schema import SCORE_CAUSES
from drivestyle_tools.model.behaviour_score import combined_score
from tests.host_tools.browser import PHONE
from tests.host_tools.history.drives import MONDAY_S, drive, run, write_log

DAY_S = 86_400
HOSTILE = ("=1+1 </script><b id=made>{{7}}\x1b[2J", "007", "\u0628\u06cc\u200c\u0627\u062d")
# The swing of speed in each driver's trips, which are three days apart.
HABITS = {
    HOSTILE[0]: [30, 32, 34, 30, 33, 31, 32, 30],
    HOSTILE[1]: [4, 5, 4, 6, 5, 4, 5, 4],
    HOSTILE[2]: [22, 21, 23, 22, 6, 5, 6, 7],
    "Once": [11],
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A history, and the summaries of its trips. One is of a van without a driver, a date or fuel."""
    folder = tmp_path_factory.mktemp("fleet")
    drives = [
        drive(300, swing, MONDAY_S + 3 * DAY_S * day, names=(name,), seed=day)
        for name, swings in HABITS.items()
        for day, swing in enumerate(swings)
    ]
    log = write_log(folder / "<i id=made>.csv", *drives, columns=["driver"])
    (van := folder / "van.csv").write_text(
        "vehicle_id,time_s,speed_kph\n" + "".join(f"van,{t},{40 + t % 2}\n" for t in range(200))
    )
    history, summary = folder / "history.sqlite", folder / "trips.json"
    assert run("replay", log, van, "--history", history, "--summary", summary) == 0
    return history, json.loads(summary.read_text())["trips"]


@pytest.fixture
def fleet(made, tmp_path):
    def fleet(*words, history=made[0]):
        assert run("fleet", history, *words, "--summary", tmp_path / "fleet.json") == 0
        return json.loads((tmp_path / "fleet.json").read_text())

    return fleet


def by_name(fleet):
    return {driver["driver"]: driver for driver in fleet["drivers"]}


def test_totals_equal_the_trips_and_a_score_is_that_of_the_trips_together(made, fleet):
    trips, told = made[1], fleet(made[0])  # the same history twice
    assert by_name(told).keys() == {*HABITS, "van"}
    groups = [(told["total"], trips)]
    groups += [
        (each, [t for t in trips if (t["driver"] or "van") == name]) for name, each in by_name(told).items()
    ]
    groups += [(told["weeks"][1], [t for t in trips if "2024-03-11" <= (t["started"] or "") < "2024-03-18"])]
    for entry, own in groups:
        assert entry["trips"] == len(own)
        for name in ("distance_km", "fuel_l", "idle_s", "avoidable_fuel_l"):
            known = [trip[name] for trip in own if trip[name] is not None]
            assert entry[name] == (pytest.approx(sum(known)) if known else None)
        assert entry["harsh_events"]["braking"] == sum(trip["harsh_events"]["braking"] for trip in own)
        assert sum(entry["score_by_cause"].values()) == 100 - entry["behaviour_score"]
        assert entry["harsh_events"]["cornering"] is None
        assert entry["behaviour_score"] == combined_score([trip["behaviour_evidence"] for trip in own])
    assert [week["week"] for week in told["weeks"]] == [f"2024-W{week}" for week in range(10, 14)]
    assert sum(week["trips"] for week in told["weeks"]) + told["total"]["undated_trips"] == len(trips)
    fuelled_km = sum(trip["distance_km"] for trip in trips if trip["fuel_l"])
    assert told["total"]["fuel_l_per_100km"] == pytest.approx(
        100 * told["total"]["fuel_l"] / fuelled_km, abs=0.001
    )


def test_it_tells_who_drove_worst_who_improves_and_how_sure_that_is(fleet):
    told = fleet()
    wild, calm, learner, once, van = map(by_name(told).get, [*HABITS, "van"])
    assert told["drivers"][0] == wild and wild["rank"] == 5 and calm["rank"] < learner["rank"]
    assert (learner["trend"], calm["trend"], once["trend"]) == ("calmer", "unclear", None)
    assert np.ptp(once["behaviour_score_range"]) > np.ptp(calm["behaviour_score_range"])
    assert wild["behaviour_advice"] in ("Speed up gently", "Brake gently") and not calm["behaviour_advice"]
    assert wild["advice"][0]["cause"] == "braking"
    assert wild["avoidable_share"] == pytest.approx(wild["avoidable_fuel_l"] / wild["fuel_l"], abs=1e-3)
    assert (
        van["avoidable_is_estimate"] and van["avoidable_fuel_l"] is None and not wild["avoidable_is_estimate"]
    )
    assert told["notable_trips"][0]["driver"] == wild["driver"]
    assert ["fuel" in told["notes"][0], "date" in told["notes"][1]] == [True, True]


def test_nine_ranges_in_ten_hold_the_long_run_score_and_chance_is_seldom_a_trend():
    """Made-up evidence: 2,000 drivers who never change, with 1 to 12 trips each."""
    random = np.random.default_rng(0)
    index = np.repeat(np.arange(2000), random.integers(1, 13, 2000))
    habits, words = random.normal(0, 150, 2000), random.integers(2000, 12_000, len(index)).astype(float)
    numbers = {"words": words, "blind_words": 0 * words} | {
        f"lost_to_{cause}": 0 * words for cause in SCORE_CAUSES
    }
    numbers["evidence"] = words * (habits[index] + random.normal(0, 250, len(index)))
    scale = {"percentiles": list(range(-1000, 1001, 100)), "usual": 0, "blind": 0}
    trips = Trips(
        numbers, {"model": ["m"] * len(index), "started": ["2024"] * len(index)}, {"m": {"scale": scale}}
    )
    scorer, drivers, models = Scorer(trips, None), Groups(index, 2000), np.zeros(2000, int)
    low, high = np.transpose([entry["behaviour_score_range"] for entry in scorer.scores(drivers, models)])
    truth = np.ceil(50 - habits / 20)
    assert 0.87 < np.mean((low <= truth) & (truth <= high)) < 0.95
    trends, of_all = scorer.trends(drivers, models, 0)
    told = [entry["trend"] for entry in trends if entry["trend"]]
    assert told.count("unclear") > 0.97 * len(told) > 900 and of_all["trend"] == "unclear"


def test_scores_of_different_models_are_kept_apart_and_that_is_said(made, fleet, tmp_path, capsys):
    (history := tmp_path / "mixed.sqlite").write_bytes(made[0].read_bytes())
    with closing(sqlite3.connect(history)) as database, database:
        database.execute("INSERT INTO models SELECT 'other', trained_on, scale FROM models")
        database.execute("UPDATE trips SET model = 'other' WHERE driver = '007' OR id = 1")
    alone, mixed = fleet(), fleet(history=history)
    assert "not comparable" in mixed["notes"][0] and "not comparable" in capsys.readouterr().out
    assert (mixed["drivers"][-1]["driver"], mixed["drivers"][-1]["rank"]) == ("007", 1)
    assert (mixed["drivers"][0]["scored_trips"], mixed["drivers"][0]["rank"]) == (7, 4)
    assert mixed["total"]["scored_trips"] == alone["total"]["scored_trips"] - 9
    assert mixed["total"]["fuel_l"] == alone["total"]["fuel_l"]
    chosen = fleet("--scored-by", "oth", history=history)
    assert [driver["scored_trips"] for driver in chosen["drivers"]] == [1, 8, 0, 0, 0]
    scored = {trip["driver"] for trip in chosen["notable_trips"] if trip["behaviour_score"] is not None}
    assert HOSTILE[0] in scored and scored <= {HOSTILE[0], "007"}


def test_trips_can_be_chosen_by_driver_and_day(made, fleet, capsys):
    told = fleet("--driver", "007", "--since", "2024-03-07", "--until", "2024-03-13")
    assert (told["total"]["trips"], len(told["weeks"])) == (3, 2)
    assert run("fleet", made[0], "--driver", "7") == 1 and "no trips that fit" in capsys.readouterr().err
    assert run("fleet", made[0].with_name("missing")) == 1 and not made[0].with_name("missing").exists()


def test_one_trip_is_unsure_and_trips_that_overlap_are_pointed_out(fleet, tmp_path):
    history = tmp_path / "new.sqlite"
    run(
        "replay",
        write_log(tmp_path / "a.csv", drive(swing_kph=16)),
        "--vehicle-id",
        "van",
        "--history",
        history,
    )
    told = fleet(history=history)
    ranges = [entry["behaviour_score_range"] for entry in (told["total"], *told["drivers"], *told["weeks"])]
    assert ranges == [ranges[0]] * 3 and np.ptp(ranges[0]) > 40 and not told["notes"]
    part = write_log(tmp_path / "part.csv", drive(100, start_s=MONDAY_S + 100))
    run("replay", part, "--vehicle-id", "van", "--history", history)
    assert "may count twice" in fleet(history=history)["notes"][0]


def test_trips_of_an_earlier_release_have_only_totals(fleet, tmp_path):
    add_trips(tmp_path / "old", [({"duration_s": 60, "distance_km": 1.5}, Identity("a", "a"))])
    (driver,) = fleet("--report", tmp_path / "p.html", "--out", tmp_path / "d.csv", history=tmp_path / "old")[
        "drivers"
    ]
    assert (driver["distance_km"], driver["behaviour_score"], driver["rank"], driver["advice"]) == (
        1.5,
        None,
        None,
        None,
    )


def test_a_few_metres_give_no_rate(fleet, tmp_path):
    shunting = {"duration_s": 900, "distance_km": 0.004, "fuel_l": 0.3}
    add_trips(tmp_path / "history", [(shunting, Identity("a", "a"))])
    total = fleet(history=tmp_path / "history")["total"]
    assert (total["fuel_l"], total["fuel_l_per_100km"]) == (0.3, None)


def test_a_line_break_in_a_name_starts_no_row(fleet, tmp_path):
    names = ["Ann\n=1+1", "Bea\r=1+1"]
    trips = [({"driver": name, "duration_s": 60, "distance_km": 1}, Identity(name, name)) for name in names]
    add_trips(tmp_path / "history", trips)
    fleet("--out", tmp_path / "drivers.csv", history=tmp_path / "history")
    with (tmp_path / "drivers.csv").open(newline="", encoding="utf-8") as file:
        assert [row["driver"] for row in csv.DictReader(file)] == names


def test_names_stay_text_everywhere_and_the_page_agrees_with_the_json(fleet, page, tmp_path, capsys):
    for _ in range(2):  # each output replaces its own kind
        told = fleet("--report", tmp_path / "fleet.html", "--out", tmp_path / "drivers.csv")
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and "007" in printed and HOSTILE[2] in printed
    with (tmp_path / "drivers.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["driver"] == f"'{HOSTILE[0]}" and {"007", HOSTILE[2]} < {row["driver"] for row in rows}
    assert [float(row["distance_km"]) for row in rows] == [
        driver["distance_km"] for driver in told["drivers"]
    ]

    page.goto((tmp_path / "fleet.html").as_uri())
    assert page.locator("#drivers tbody bdi").all_text_contents() == list(by_name(told))
    assert page.locator("#made").count() == 0 and len(set(page.requests) - {"data:,"}) <= 1
    expect(page.locator("#drivers tbody .score b")).to_have_text(
        [str(d["behaviour_score"]) for d in told["drivers"]]
    )
    expect(page.locator('#drivers tfoot [data-label="km"]')).to_have_text(
        f"{told['total']['distance_km']:.0f}"
    )
    expect(page.locator(".scores i")).to_have_count(4)
    page.set_viewport_size(PHONE)
    rights = page.locator("#drivers td").evaluate_all(
        "cells => cells.map((c) => c.getBoundingClientRect().right)"
    )
    assert max(rights) < PHONE["width"] and page.evaluate(
        "document.documentElement.scrollWidth <= innerWidth"
    )


def test_a_long_list_of_drivers_is_sorted_and_searched_whole(fleet, page, tmp_path, monkeypatch):
    monkeypatch.setattr(fleet_page, "DRIVERS_AT_FIRST", 2)
    fleet("--report", tmp_path / "fleet.html")
    page.goto((tmp_path / "fleet.html").as_uri())
    shown = page.locator("#drivers tbody bdi:visible")
    page.locator("#drivers").get_by_role("button", name="km", exact=True).click()
    expect(shown).to_have_text(["van", "Once"])
    page.get_by_role("searchbox").fill("00")
    expect(shown).to_have_text(["007"])
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Show 3 more").click()
    expect(shown).to_have_count(5)
