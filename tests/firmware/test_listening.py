"""The real main loop, heap locked, against the stand-in `machine.CAN` and the MCP2515 model."""

import fcntl
import os

import pytest

from drivestyle.sensing.frames import EXTENDED
from drivestyle_firmware.status import BUS_FAILED, BUS_HEARD, BUS_QUIET

from .drives import MOTION, motion, recorded, saturating, steady
from .rig import BROWN_OUT, BUS_OFF, CORRUPT, FRAME, FREED, MASKED, REMOTE, STUCK, event

BOARDS = ["pyboard", "feather-stm32f405", "teensy-4.1", "pico-mcp2515", "esp32-mcp2515"]
on_both_drivers = pytest.mark.parametrize("board", ["pyboard", "pico-mcp2515"])


@pytest.mark.parametrize("board", BOARDS)
def test_a_board_listens_silently_and_tells_the_drive(board, flashed):
    outcome = flashed(board).run(steady(0, 30), 30)
    assert [start[1:] for start in outcome.noted("start")] == [(0, "silent")]
    assert [rate[1:] for rate in outcome.noted("bitrate")] == [(0, 500_000)]
    assert outcome.last("speed_kph") == 72 and outcome.last("next_speed_kph") == pytest.approx(72, abs=1)
    assert outcome.last("style") is not None and outcome.last("behaviour") is not None
    assert outcome.last("trip_distance_km") == pytest.approx(0.02 * outcome.last("trip_duration_s"), abs=0.02)
    assert outcome.last("trip_fuel_l") == pytest.approx(0.029, abs=0.002)
    assert [outcome.last(name) for name in ("lost_frames", "bus_0", "bus_1")] == [0, BUS_HEARD, None]


@on_both_drivers
def test_the_rav4_on_two_buses_gives_its_known_totals(board, flashed, shared):
    outcome = flashed(board, "toyota-rav4").run(recorded(shared / "can/rav4.log.gz", 61), 63)
    assert outcome.last("trip_distance_km") == pytest.approx(1.025, abs=0.011)
    assert outcome.last("trip_fuel_l") == pytest.approx(0.0948, abs=0.001)
    assert outcome.last("lost_frames") == 0 and BUS_HEARD in outcome.history("bus_1")
    assert outcome.last("style") is None  # the log ended three seconds ago


@on_both_drivers
def test_the_stand_ins_notice_a_start_or_a_frame_that_was_not_asked_for(board, flashed):
    outcome = flashed(board, status_bus=0).run(steady(0, 2), 2, strict=False)
    violations = {text for _, text in outcome.noted("violation")}
    assert violations == {"bus 0 was started active", "a frame was sent on bus 0"}


@on_both_drivers
@pytest.mark.parametrize("data", [motion(72) + bytes(4), b""], ids=["longest", "shortest"])
def test_a_saturated_bus_loses_nothing(board, data, flashed):
    outcome = flashed(board).run([*saturating(0, 1, MOTION, data), *steady(1, 4)], 4, stall_ms=3)
    assert outcome.last("lost_frames") == 0 and outcome.last("speed_kph") == 72
    assert outcome.last("bad_frames") == (0 if data else 10_638)


@pytest.mark.parametrize(("board", "stall_ms"), [("pyboard", 60), ("pico-mcp2515", 60), ("esp32-mcp2515", 3)])
def test_what_an_overloaded_board_loses_is_counted(board, stall_ms, flashed):
    outcome = flashed(board).run(
        [*saturating(0, 1, MOTION, motion(30)), *steady(1, 4, 40)], 4, stall_ms=stall_ms
    )
    assert outcome.last("lost_frames") > 0 and outcome.last("speed_kph") == 40


@on_both_drivers
@pytest.mark.parametrize("masked_ms", [1, 40])
def test_lost_frames_is_never_below_the_true_loss(board, masked_ms, flashed):
    stalls = [event(0.3 + n * 0.15, MASKED, masked_ms) for n in range(4)]
    outcome = flashed(board).run([*saturating(0, 1, MOTION, motion(30)), *stalls, *steady(1, 4)], 4)
    lost = len(outcome.noted("lost"))
    assert 0 < lost <= outcome.last("lost_frames") <= 1.5 * lost + 200


@pytest.mark.parametrize("unwanted", [0x555, 0x101, EXTENDED | 0x18FEF100])
def test_a_listening_mcp2515_keeps_unwanted_frames_out_of_the_ring(unwanted, flashed):
    rig = flashed("pico-mcp2515")
    traffic = [*steady(0, 3), *saturating(1, 1.5, unwanted, bytes(8))]
    assert rig.run(traffic, 3, stall_ms=60).printed == rig.run(steady(0, 3), 3, stall_ms=60).printed


def test_a_burst_that_outlasts_an_interrupt_does_not_leave_the_chip_unread(flashed):
    """Each frame takes as long to read as to arrive, so INT never rises by itself."""
    burst = saturating(1, 1.01, 0x555, bytes(8))
    after = [event(1.012 + n / 1000, FRAME, MOTION, motion(72)) for n in range(30)]
    outcome = flashed("pico-mcp2515").run([*steady(0, 3), *burst, *after], 3, spi_byte_us=26)
    assert MOTION not in [can_id for *_, can_id in outcome.noted("lost")]


@pytest.mark.parametrize(
    ("board", "fault"),
    [("pyboard", BUS_OFF), ("teensy-4.1", BUS_OFF), ("pico-mcp2515", BUS_OFF), ("pico-mcp2515", BROWN_OUT)],
)
def test_a_failed_controller_is_restarted_and_stays_silent(board, fault, flashed):
    outcome = flashed(board).run([*steady(0, 3, 50), event(3, fault), *steady(3, 8, 60)], 8)
    assert BUS_FAILED in outcome.history("bus_0")
    assert [outcome.last(name) for name in ("bus_0", "bus_restarts", "speed_kph")] == [BUS_HEARD, 1, 60]


@pytest.mark.parametrize("from_the_start", [False, True])
@pytest.mark.parametrize("stuck", [0, 1])
def test_a_bus_that_is_stuck_dominant_leaves_the_other_going_and_comes_back(stuck, from_the_start, flashed):
    radar, speed = (0x210, bytes(8), 1), (0xB4, bytes(8), 0)
    traffic = [event(n / 20, FRAME, *frame) for n in range(800) for frame in (radar, speed)]
    faults = [event(1, BUS_OFF, bus=stuck), event(1.01, STUCK, bus=stuck), event(25, FREED, bus=stuck)]
    outcome = flashed("pyboard", "toyota-rav4").run(
        [*traffic, *faults], 40, stuck_buses=[stuck] * from_the_start
    )
    assert set(outcome.history(f"bus_{1 - stuck}")[10:]) == {BUS_HEARD}
    assert BUS_FAILED in outcome.history(f"bus_{stuck}") and outcome.last(f"bus_{stuck}") == BUS_HEARD


@on_both_drivers
def test_a_silence_drops_what_waits_to_be_sent_and_leaves_no_verdict(board, flashed):
    rig = flashed(board)
    quiet = rig.run(steady(0, 20), 35)
    assert len(quiet.noted("cancel")) == 3 or len(quiet.noted("start")) == 2
    assert [quiet.last(name) for name in ("bus_0", "style", "behaviour")] == [BUS_QUIET, None, None]
    assert rig.run([*steady(0, 2), *steady(25, 30, 40)], 30).last("speed_kph") == 40


@pytest.mark.parametrize(("board", "counted"), [("pyboard", 40), ("pico-mcp2515", 60)])
def test_remote_short_and_corrupt_frames_are_counted_and_teach_nothing(board, counted, flashed):
    faults = [
        (REMOTE, bytes(4)),
        (FRAME, b"\x01"),
        (CORRUPT, motion(70)),
    ]  # machine.CAN drops the last itself
    bad = [
        event(tenth / 10 + 0.05 + index / 100, kind, MOTION, data)
        for tenth in range(10, 30)
        for index, (kind, data) in enumerate(faults)
    ]
    rig = flashed(board)
    clean, spoilt = rig.run(steady(0, 6), 6), rig.run([*steady(0, 6), *bad], 6)
    assert spoilt.last("bad_frames") == counted
    for name in ("speed_kph", "style_probability", "next_speed_kph"):
        assert spoilt.history(name) == clean.history(name)


@on_both_drivers
def test_the_clock_may_wrap(board, flashed):
    rig = flashed(board)
    assert (
        rig.run(steady(0, 8), 8, first_tick_ms=(1 << 30) - 7050).printed == rig.run(steady(0, 8), 8).printed
    )


def test_a_serial_reader_that_has_stalled_never_blocks_the_loop(flashed):
    unread, port = os.pipe()
    fcntl.fcntl(port, fcntl.F_SETPIPE_SZ, 4096)
    rig = flashed("pyboard", status_bus=0)
    outcome = rig.run(steady(0, 60), 60, stdout=port, may_transmit=[0])
    os.close(port)
    with open(unread, "rb") as stream:
        assert 0 < stream.read().count(b"\r") < len(outcome.noted("sent")) / 2
    assert outcome.noted("sent")[-1][0] > 59_000


def test_the_generic_board_tells_that_it_knows_nothing_and_starts_no_controller(flashed):
    outcome = flashed("generic").run(steady(0, 2), 2)
    assert outcome.journal == [] and set(outcome.history("speed_kph")) == {None}
