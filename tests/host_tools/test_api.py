import csv
import math
import re
from pathlib import Path

import can
import numpy as np
import pytest

from drivestyle_tools import api
from drivestyle_tools.locations import DATA
from tests.host_tools.live.running import MOTION, motion, without_source
from tests.host_tools.rows import each_row

SIGNALS = ("speed_kph", "fuel_lph", "pedal_pct", "gear", "turn_signal", "lead_distance_m", "cruise_active")


def assert_same(estimator, rows, trips):
    assert without_source(rows) == without_source(row for trip in trips for row in each_row(trip.rows))
    for ours, trip in zip(estimator.trips, trips, strict=True):
        for name in ("frames", "distance_km", "fuel_l", "behaviour_share", "style_share", "events"):
            assert ours[name] == trip.summary[name]


def test_the_examples_in_the_manual_run(capsys):
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    summary, mean_speed = capsys.readouterr().out.splitlines()[:2]
    assert float(summary.split()[0]) > 9 and float(mean_speed) > 0


@pytest.mark.parametrize(
    ("vehicle", "name", "options"),
    [
        ("toyota-rav4", "rav4", {}),
        ("toyota-rav4", "rav4", {"channels": ["can0", "can1"], "as_board": True}),
        ("j1939", "j1939-bike", {}),
    ],
)
def test_messages_one_at_a_time_give_what_replay_does(vehicle, name, options, shared):
    log, estimator = shared / f"can/{name}.log.gz", api.FrameEstimator(vehicle, **options)
    with can.LogReader(log) as messages:
        rows = [row for message in messages for row in estimator.feed_message(message)]
    rows += estimator.finish()
    assert_same(estimator, rows, api.replay(log, vehicle, **options))


def test_many_messages_at_once_give_what_replay_does():
    log, estimator = DATA / "demo.log.gz", api.FrameEstimator("demo")
    with can.LogReader(log) as messages:
        rows = estimator.feed_messages(messages) + estimator.finish()
    assert_same(estimator, rows, api.replay(log))


@pytest.mark.parametrize("step_s", [0.13, 1.0, 1.9])
def test_long_and_uneven_streams_of_samples_give_what_their_table_does(step_s, tmp_path):
    """Over an hour, with jitter, gaps, a clock that steps back, and wrong or missing values."""
    random, count = np.random.default_rng(1), round(4000 / step_s)
    steps_s = step_s * random.uniform(0.9, 1.1, count)
    steps_s[[20, 40, 60, 80, 100]] = 9, 59, 70, 400, -50
    times_s = (100 + steps_s.cumsum()).round(3)
    speeds = (50 + 45 * np.sin(times_s / 20)).round(1)
    speeds[[30, 31]] = np.nan, 900
    gears = np.where(random.random(count) < 0.01, 2.5, speeds // 20 + 1)
    table = np.column_stack([times_s, speeds, gears])
    np.savetxt(tmp_path / "drive.csv", table, "%.3f", ",", header="time_s,speed_kph,gear", comments="")
    estimator = api.SampleEstimator()
    rows = [
        row for time_s, speed, gear in table for row in estimator.feed(time_s, speed_kph=speed, gear=gear)
    ]
    assert_same(estimator, rows + estimator.finish(), api.replay(tmp_path / "drive.csv"))


def test_samples_one_at_a_time_give_what_their_table_does(tmp_path):
    samples = [
        {"time_s": row["time_s"] + 500 * (row["time_s"] > 300)}
        | {name: math.inf if row[name] == "inf" else row[name] for name in SIGNALS}
        for row in each_row(api.replay(DATA / "demo.log.gz")[0].rows)
    ]
    with (tmp_path / "drive.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, samples[0])
        writer.writeheader()
        writer.writerows(samples)
    estimator = api.SampleEstimator()
    rows = [row for sample in samples for row in estimator.feed(**sample)] + estimator.finish()
    assert len(estimator.trips) == 2
    assert_same(estimator, rows, api.replay(tmp_path / "drive.csv"))


def test_each_row_comes_with_the_first_frame_after_its_second_even_if_the_clock_steps_back():
    estimator, payload, came = api.FrameEstimator("demo", channels=[0]), bytearray(4), []
    for tenth in range(62):
        payload[:] = motion(50)
        time_s = 1e9 + tenth / 10 - 3600.1 * (tenth > 35)
        came += [(row["time_s"], tenth, row["speed_kph"]) for row in estimator.feed(time_s, MOTION, payload)]
        payload[:] = motion(0)  # a caller may reuse its buffer
    assert came == [(0, 1, 50), (1, 11, 50), (2, 21, 50), (3, 31, 50), (4, 42, 50), (5, 52, 50)]


def test_time_without_input_makes_signals_unknown_and_ends_the_trip():
    estimator = api.SampleEstimator()
    assert estimator.advance(5) == estimator.feed(5) == estimator.finish() == []
    for tenth in range(50, 100):
        estimator.feed(tenth / 10, speed_kph=50)
    assert [row["speed_kph"] for row in estimator.advance(13)][::3] == [50, None]
    assert not estimator.trips
    estimator.advance(200)
    assert estimator.trips[0]["duration_s"] == 4.9


def test_an_electric_vehicle_takes_power():
    estimator = api.SampleEstimator("table-electric")
    rows = [row for second in range(9) for row in estimator.feed(second, speed_kph=60, power_kw=-12)]
    assert (rows[-1]["power_kw"], rows[-1]["fuel_lph"]) == (-12, None)


def test_frames_that_are_never_used_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(api, "MOST_FRAMES", 50)
    estimator = api.FrameEstimator("demo")
    assert not any(estimator.feed(n / 100, 0x555, b"") for n in range(500))
    assert len(estimator._waiting) <= 50


@pytest.mark.parametrize(
    ("feed", "cause"),
    [
        (lambda frames, _: frames.feed(math.nan, MOTION, b""), "time_s is nan"),
        (lambda frames, _: frames.feed(1.7e18, MOTION, b""), "in seconds"),
        (lambda frames, _: frames.feed(0, 0x80000100, b""), "no CAN identifier"),
        (lambda frames, _: frames.feed(0, MOTION, bytes(65)), "at most 64 bytes"),
        (lambda _, samples: samples.feed(0, speed=5), "no signal speed"),
        (lambda _, samples: samples.feed(0, speed_kph="fast"), "Give a number"),
        (lambda _, samples: samples.feed(0, turn_signal="up"), "left"),
        (lambda _, samples: samples.feed(0, turn_signal=1), "left"),
        (lambda *_: api.FrameEstimator("kit"), "SampleEstimator"),
    ],
)
def test_bad_input_is_refused_and_loses_nothing(feed, cause):
    frames, samples = api.FrameEstimator("demo"), api.SampleEstimator()
    for tenth in range(5):
        frames.feed(tenth / 10, MOTION, motion(36))
        samples.feed(tenth / 10, speed_kph=36)
    with pytest.raises(api.UserError, match=cause):
        feed(frames, samples)
    for estimator in (frames, samples):
        estimator.finish()
        assert estimator.trips[0]["distance_km"] == 0.004


def test_an_estimator_repeats_an_unsettled_check(tmp_path):
    (tmp_path / "mine.toml").write_text('# CHECK: the unit is assumed.\nbase = "j1939"\n')
    estimator = api.FrameEstimator(tmp_path / "mine.toml")
    data = bytes.fromhex("FF0048FFFFFFFFFF")
    estimator.feed_messages(can.Message(time, 0x18FEF100, data=data) for time in range(1, 20))
    estimator.finish()
    assert "is not settled: the unit is assumed." in " ".join(estimator.trips[0]["notes"])
