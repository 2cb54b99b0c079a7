"""`drivestyle display`, fed by the firmware and by the host's copy of its packing."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from drivestyle.sensing.sampled import SCENE_SPEED
from drivestyle_tools.boards.status import DEFAULT_ID
from drivestyle_tools.boards.status_plan import StatusWriter, status_plan
from drivestyle_tools.display.server import serving
from drivestyle_tools.live import board_feed
from drivestyle_tools.live.board_feed import BoardFeed
from drivestyle_tools.locations import DATA
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay.source import Source
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.firmware.drives import steady
from tests.firmware.rig import Rig
from tests.host_tools.history.drives import drive, write_log
from tests.host_tools.live.running import eventually, frames_of, process, status_at
from tests.host_tools.rows import each_row

# Added to the rig's world, whose clock would else run as fast as it can.
FOUR_TIMES_REAL_TIME = """
import utime
_unpaced = pass_time
def pass_time(duration_us, in_machine_code=False):
    if running:
        utime.sleep_us(duration_us // 4)
    _unpaced(duration_us, in_machine_code)
"""


def test_firmware_in_micropython_drives_the_page_through_a_serial_line(serial_port, page, tmp_path):
    rig = Rig(tmp_path / "rig", "pyboard")
    with (rig.folder / "world.py").open("a") as world:
        world.write(FOUR_TIMES_REAL_TIME)
    slowing = [event for s in range(8) for event in steady(28 + s, 29 + s, 63 - 9 * s)]
    events = [*steady(0, 28), *slowing, *steady(36, 64, 0)]
    labels = "|".join(rig.model.behaviour.labels)
    with process("display", "--interface", "slcan", "--channel", serial_port.name) as child:
        page.goto(child.url)
        expect(page.locator("#word")).to_have_text("No data")
        with ThreadPoolExecutor(1) as pool:
            board = pool.submit(rig.run, events, 64, stdout=serial_port.far)
            page.wait_for_selector(f"#word span:text-matches('^({labels})$')")
            expect(page.locator("#needle")).to_be_visible()
            assert status_at(child.url)["style_name"] in rig.model.style.names
            expect(page.locator("#distance")).to_have_text("0.6km", timeout=60_000)
            expect(page.locator("#used")).to_have_text("0.06L", timeout=30_000)
        board.result()
        expect(page.locator("body")).to_have_attribute("data-state", "no_data")
        expect(page.locator("#heading")).to_have_text("Trip finished")
        child.terminate()
        assert child.wait(30) == 0


def one_round(vehicle, model, standing=False, log=DATA / "demo.log.gz"):
    """Four seconds of status frames from late in the demo drive, with its last row and its totals."""
    source = Source(log, load_vehicle(vehicle))
    session = source.session(model)
    pieces = source.play(session)
    row = list(each_row(next(pieces).rows))[-1]
    writer, buffers = StatusWriter(status_plan(DEFAULT_ID, model, 0)), session.buffers

    if standing:  # at the end of the whole drive
        next(piece for piece in pieces if piece.summary)
        session.buffers.state[SCENE_SPEED] = 0

    def frames():
        sent = filter(None, (writer.next_frame(buffers) for _ in range(40)))
        return frames_of([(0, can_id, data) for can_id, data in sent])

    return frames, row, session.totals()


@pytest.mark.parametrize(
    ("vehicle", "kind", "forecast", "used"),
    [
        ("demo", "car", "next_fuel_lph", "fuel_l"),
        ("demo-electric", "electric", "next_power_kw", "energy_kwh"),
    ],
)
def test_the_status_has_the_names_and_values_of_a_row(vehicle, kind, forecast, used):
    frames, row, totals = one_round(vehicle, bundled_model(kind))
    feed = BoardFeed(DEFAULT_ID, [bundled_model("electric"), bundled_model("car")])
    feed.take(frames())
    status = feed.status.current()
    assert status.keys() - row.keys() == {
        *("state", "trip_so_far", "last_trip", "too_slow_to_judge", "fresh_for_s", "labels")
    }
    for name in ("style_name", "behaviour", "economy", "share_careful", "next_fuel_lph", forecast):
        assert status[name] == pytest.approx(row[name], abs=0.006)
    for name in ("distance_km", "fuel_l", used, "behaviour", "behaviour_share"):
        assert status["trip_so_far"][name] == pytest.approx(totals[name], abs=0.011)


def test_another_models_labels_are_not_given_our_names(caplog):
    frames, _, _ = one_round("demo", replace(bundled_model("car"), trained_on="other logs"))
    feed = BoardFeed(DEFAULT_ID, [bundled_model("car")])
    feed.take(frames())
    status = feed.status.current()
    assert status["behaviour"].startswith("label ") and status["style_name"] is None
    assert "--model" in caplog.text


def test_what_was_heard_before_a_silence_does_not_come_back(monkeypatch):
    monkeypatch.setattr(board_feed, "FORGET_AFTER_S", 0.01)
    frames, _, _ = one_round("demo", bundled_model("car"))
    feed = BoardFeed(DEFAULT_ID, [bundled_model("car")])
    feed.take(frames())
    time.sleep(0.02)
    later = frames()
    feed.take(frames_of([(0, DEFAULT_ID, later.data[later.start[0] :][:8].tobytes())]))
    status = feed.status.current()
    assert status["speed_kph"] is not None
    assert status["behaviour"] is None and status["trip_so_far"]["distance_km"] is None


def test_the_page_keeps_a_boards_trip_with_its_score_and_advice_through_a_silence(
    page, monkeypatch, tmp_path
):
    wasteful = write_log(tmp_path / "drive.csv", drive(400, swing_kph=35))
    frames, _, totals = one_round("demo", bundled_model("car"), standing=True, log=wasteful)
    feed = BoardFeed(DEFAULT_ID, [bundled_model("car")])
    feed.take(frames())
    with serving(feed.status, "127.0.0.1", 0) as url:
        page.goto(url)
        expect(page.locator("#heading")).to_have_text("Trip finished")
        monkeypatch.setattr(board_feed, "FORGET_AFTER_S", 0)
        page.evaluate(
            "new MutationObserver(() => (window.redrawn = true)).observe(distance, {childList: true})"
        )

        def wakes():
            later = frames()
            feed.take(frames_of([(0, DEFAULT_ID, later.data[later.start[0] :][:8].tobytes())]))
            return page.get_attribute("body", "data-state") == "parked"

        eventually(wakes)
        assert not page.evaluate("window.redrawn")
        expect(page.locator("#distance")).to_have_text(f"{totals['distance_km']:.1f}km")
        expect(page.locator("#score b")).to_have_text(str(totals["behaviour_score"]))
        expect(page.locator("#causes")).to_contain_text("Points lost")
        expect(page.locator("#advice")).to_contain_text(totals["advice"][0]["text"].partition(" cost")[0])
