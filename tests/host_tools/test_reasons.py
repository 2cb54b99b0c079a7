"""Reasons, on made-up drives. Each figure in a sentence must be in the rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from drivestyle.sensing.sampled import SCENE_TURN, TURN_LEFT
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay import reasons
from drivestyle_tools.replay.jobs import Settings, replay_file
from drivestyle_tools.training.behaviour import train_behaviour
from tests.edge.scenes import changed, scenes_at


@pytest.fixture
def drive(tmp_path):
    """Replays columns that have a value a second. Gives the summary and the rows."""

    def replayed(speed_kph, model=None, **columns):
        table = pd.DataFrame({"time_s": np.arange(len(speed_kph)), "speed_kph": speed_kph, **columns})
        table.round(2).to_csv(tmp_path / "drive.csv", index=False)
        (trip,) = replay_file(tmp_path / "drive.csv", Settings(None, model)).trips
        return trip.summary, trip.rows

    return replayed


def through(*points):
    """A speed for each second, from pairs of a time and a speed."""
    times, speeds = zip(*points, strict=True)
    return np.interp(np.arange(times[-1] + 1), times, speeds)


def texts(summary, kind=None):
    return [event["text"] for event in summary["events"] if kind in (None, event["kind"])]


def test_tailgating_is_told_with_its_time_gap_and_speed(drive):
    summary, _ = drive([108] * 40, lead_distance_m=[45] * 10 + [24] * 4 + [18] * 8 + [45] * 18)
    assert summary["events"] == [
        {
            "time_s": 10,
            "duration_s": 12,
            "kind": "close_following",
            "label": "aggressive",
            "text": "As little as 0.6 s behind the car ahead, for 12 s at 108 km/h",
        }
    ]


def test_the_gravest_come_first_however_long_the_calm_lasted(drive):
    summary, _ = drive(through((0, 48), (300, 48), (310, 120), (400, 120), (404, 12), (420, 12)))
    assert texts(summary)[:2] == [
        "Braked from 120 to 12 km/h in 4 s, at up to 7.5 m/s²",
        "Sped up from 48 to 120 km/h in 10 s, at up to 2.0 m/s²",
    ]
    assert [event["label"] for event in summary["events"]] == ["aggressive"] * 2 + ["careful"] * 2


def test_a_stop_that_is_read_every_two_seconds_is_told_from_its_beginning(drive):
    summary, _ = drive(np.repeat([120] * 30 + [90, 30] + [0] * 5, 2))
    assert texts(summary)[0].startswith("Braked from 120 to 0 km/h in 5 s")


def test_coasting_is_no_braking_nor_is_slowing_with_the_brake_off(drive):
    summary, _ = drive(through((0, 125), (40, 125), (50, 98), (90, 98)))
    assert not texts(summary, "hard_braking") and summary["score_by_cause"]["braking"] == 0
    summary, _ = drive(through((0, 90), (40, 90), (45, 45), (60, 45)), brake_pressed=0)
    assert texts(summary)[0].startswith("Slowed from 90 to 45 km/h")


def test_a_speed_that_the_logger_held_is_nothing_harsh(drive):
    true = 60 + 20 * np.sin(np.arange(240) / 16)
    summary, rows = drive(np.concatenate([true[:80], np.repeat(true[80:200:12], 12), true[200:]]).round())
    assert np.nanmax(np.abs(rows["accel_mps2"])) < 0.6
    assert summary["behaviour"] != "aggressive" and "aggressive" not in str(summary["events"])


def test_a_slow_climb_is_no_steady_pace(drive):
    assert texts(drive(through((0, 70), (240, 100)))[0]) == []
    summary, _ = drive(through((0, 70), (80, 100), (200, 100)))
    assert re.fullmatch(r"Kept a steady pace for \d+ (s|min) at (9[4-9] to )?100 km/h", *texts(summary))


def test_what_was_not_scored_is_no_reason(drive):
    summary, _ = drive([160] * 60, lead_distance_m=15, cruise_active=1)
    assert summary["events"] == summary["frequent_words"] == []


SECONDS = np.arange(200)


@pytest.mark.parametrize(
    ("speed_kph", "columns", "kind", "text"),
    [
        ([190] * 200, {}, "high_speed", "Drove for 3 min at 190 km/h"),
        (90 + 12 * np.sin(SECONDS / 3.5), {}, "hard_acceleration", "Sped up from 78 to 102 km/h"),
        ([80] * 200, {"lateral_accel_mps2": -4.2}, "hard_cornering", "Cornered at up to 4.2 m/s², for 3 min"),
        (
            [95] * 200,
            {"lane_offset_m": np.resize([0, 1.2, 0, -1.1], 200)},
            "weaving",
            "Weaved between 1.2 m left and 1.1 m right",
        ),
    ],
    ids=["speed", "mild surging", "cornering", "weaving"],
)
def test_an_aggressive_verdict_has_the_reason_that_cost_most(drive, speed_kph, columns, kind, text):
    summary, _ = drive(speed_kph, **columns)
    first, lost = summary["events"][0], summary["score_by_cause"]
    assert summary["behaviour"] == first["label"] == "aggressive"
    assert first["kind"] == kind and first["text"].startswith(text)
    assert max(lost, key=lost.get) == reasons.CAUSE_OF_KIND[kind]


def test_crossing_two_lanes_with_the_signal_on_is_no_weaving(drive):
    crossing = [0.5, 1.5, -1.1, -0.2, 0.6, 1.4, -1.3, -0.5]
    summary, _ = drive(
        [100] * 88,
        lane_offset_m=[0] * 40 + crossing + [0] * 40,
        turn_signal=["none"] * 38 + ["left"] * 11 + ["none"] * 39,
    )
    assert summary["score_by_cause"]["weaving"] == 0 and not texts(summary, "weaving")


def test_a_verdict_that_no_moment_explains_says_so(drive):
    """Each time too briefly to be told, but together they count."""
    summary, _ = drive([100] * 200, lead_distance_m=np.resize([12, 12, 50], 200))
    assert summary["behaviour"] == "aggressive"
    assert texts(summary) == ["No moment stands out; over the whole trip, close following lost most points"]


def test_each_figure_is_in_the_rows(drive):
    random = np.random.default_rng(3)
    times = np.cumsum(random.integers(6, 25, 80))
    speed_kph = through((0, 0), *zip(times, random.integers(0, 130, 80), strict=True))
    summary, rows = drive(np.repeat(speed_kph[::2], 2).round())
    sentences = [event for event in summary["events"] if event["kind"].startswith("hard_")]
    assert len(sentences) > 10
    for event in sentences:
        before, after, seconds, *peaks = map(float, re.findall(r"\d+\.?\d*", event["text"]))
        at = np.flatnonzero(rows["time_s"] == event["time_s"])[0]
        assert rows["speed_kph"][[at, at + int(seconds)]].tolist() == [before, after]
        shown = [float(f"{abs(each):.1f}") for each in rows["accel_mps2"][at:][: int(event["duration_s"])]]
        assert all(peak in shown and abs(after - before) / 3.6 / seconds < peak + 0.15 for peak in peaks)


def test_only_what_the_model_goes_by_is_a_reason(drive):
    plain = changed(scenes_at(100, 120, headway_s=0.6), SCENE_TURN, 0)
    lamps = np.arange(1200) % 100 < 40
    table, _ = train_behaviour(
        [plain, changed(plain, SCENE_TURN, lamps * TURN_LEFT)], [["stays"], ["weaves"]]
    )
    model = replace(bundled_model("car"), behaviour=table)
    summary, _ = drive(
        [100] * 120, model, lead_distance_m=16.7, turn_signal=np.where(lamps[::10], "left", "none")
    )
    assert [(event["kind"], event["label"]) for event in summary["events"]] == [
        ("lane_change", "weaves")
    ] * 12
    assert summary["behaviour_score"] is summary["behaviour_model"]["order"] is None
    assert summary["behaviour_signals"] == ["speed", "turn_signal"]


def test_a_long_trip_keeps_the_gravest_events(drive, monkeypatch):
    monkeypatch.setattr(reasons, "SEARCHED_ROWS", 400)
    usual = ([17] * 4 + [40] * 4) * 110
    gaps = [*usual, *[17] * 50, 40, *usual]
    summary, _ = drive([100] * len(gaps), lead_distance_m=gaps)
    assert len(texts(summary, "close_following")) == reasons.MOST_OF_A_KIND
    assert summary["events"][0]["duration_s"] == 50


def test_frequent_words_read_plainly(drive):
    summary, _ = drive([55] * 40, lead_distance_m=25)
    assert summary["frequent_words"] == [
        {"text": "50 to 60 km/h, -0.15 to 0.15 m/s², 1.4 to 2.2 s of room ahead", "share": 1}
    ]
