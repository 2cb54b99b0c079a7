"""What the firmware sends when it is asked to, and when it stops."""

from itertools import pairwise

import pytest

from drivestyle.sensing.frames import EXTENDED

from .drives import steady

on_both_drivers = pytest.mark.parametrize("board", ["pyboard", "pico-mcp2515"])
REPLIES = {0x00: "0641000018000000", 0x0C: "04410c1f40000000", 0x0D: "03410d3c00000000"}


@on_both_drivers
@pytest.mark.parametrize("first_id", [0x6E0, EXTENDED | 0x18FF6E00])
def test_status_goes_to_a_bus_of_its_own_and_the_vehicle_hears_nothing(board, first_id, flashed):
    rig = flashed(board, status_bus=1, status_bitrate=250_000, status_id=first_id)
    outcome = rig.run(steady(0, 5), 5, may_transmit=[1])
    assert [rate[1:] for rate in outcome.noted("bitrate")] == [(0, 500_000), (1, 250_000)]
    sent = [(can_id, bytes.fromhex(data)) for _, _, can_id, data in outcome.noted("sent")]
    assert len(sent) > 25 and sent == outcome.frames[-len(sent) :]
    assert outcome.history("speed_kph", first_id)[-1] == 72


@on_both_drivers
def test_status_frames_stop_when_the_vehicle_does(board, flashed):
    outcome = flashed(board, status_bus=0).run(steady(2, 5), 20, may_transmit=[0])
    times_ms = [sent[0] for sent in outcome.noted("sent")]
    assert times_ms[0] > 2000 and 5000 < times_ms[-1] < 6200


@on_both_drivers
@pytest.mark.parametrize(
    ("request_id", "reply_id"), [(0x7DF, 0x7E8), (EXTENDED | 0x18DB33F1, EXTENDED | 0x18DAF110)]
)
def test_polling_reads_the_speed_and_ends_with_the_engine(board, request_id, reply_id, flashed):
    engine = {"request_id": request_id, "reply_id": reply_id, "off_ms": 14_000, "replies": REPLIES}
    outcome = flashed(board, "obd2", poll_obd2=True).run([], 60, may_transmit=[0], engine=engine)
    assert 60 in outcome.history("speed_kph") and outcome.last("speed_kph") is None
    sent = outcome.noted("sent")
    assert {data[:6] for *_, data in sent} == {"020100", "02010c", "02010d"}
    assert sent[-1][0] < 15_500 and min(after[0] - before[0] for before, after in pairwise(sent)) >= 90
    silent_from_ms = next(ms for ms, _, mode in outcome.noted("start") if mode == "silent")
    assert silent_from_ms < sent[-1][0] + 200 and outcome.noted("start")[-1][2] == "silent"


@on_both_drivers
@pytest.mark.parametrize("status_bus", [None, 0])
def test_polling_at_a_wrong_bit_rate_falls_silent_after_one_request(board, status_bus, flashed):
    rig = flashed(board, "obd2", poll_obd2=True, status_bus=status_bus)
    outcome = rig.run([], 40, may_transmit=[0], wrong_rate_buses=[0])
    [(sent_ms, *_)] = outcome.noted("sent")
    first, second, *later = outcome.noted("start")
    assert second[0] <= sent_ms + 110 and {start[2] for start in [second, *later]} == {"silent"} != {first[2]}


@on_both_drivers
def test_the_obd2_profile_alone_asks_nothing(board, flashed):
    outcome = flashed(board, "obd2").run([], 30)
    assert outcome.frames and not outcome.noted("sent")
