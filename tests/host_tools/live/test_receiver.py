import threading
import time
from contextlib import closing

import can
import numpy as np
import pytest

from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, REMOTE_FRAME
from drivestyle_tools.live import link as link_module
from drivestyle_tools.live import receiver
from drivestyle_tools.live.clocks import ArrivalClock, SenderClock
from drivestyle_tools.live.link import Link
from drivestyle_tools.live.receiver import hear
from drivestyle_tools.live.wire import Wire
from tests.host_tools.live.running import eventually

YEAR_S = 365 * 86400


def collect(heard, count):
    """The next `count` frames as (time, channel, identifier, length, payload)."""
    frames, deadline = [], time.monotonic() + 20
    while len(frames) < count and time.monotonic() < deadline:
        if batch := next(heard).frames:
            columns = zip(batch.time_us, batch.channel, batch.can_id, batch.length, batch.start, strict=True)
            frames += [(*head, n, bytes(batch.data[at : at + max(n, 0)])) for *head, n, at in columns]
    return frames


def test_two_buses_are_merged_in_time_order_with_every_kind_of_frame():
    kinds = [
        ({"is_extended_id": False, "data": b"ab"}, (0x123, 2, b"ab")),
        ({"is_fd": True, "data": bytes(range(64))}, (EXTENDED | 0x123, 64, bytes(range(64)))),
        ({"is_remote_frame": True, "dlc": 8}, (EXTENDED | 0x123, REMOTE_FRAME, b"")),
        ({"is_error_frame": True}, (EXTENDED | 0x123, ERROR_FRAME, b"")),
        ({"data": b""}, (EXTENDED | 0x123, 0, b"")),
    ]
    with (
        closing(Link(Wire("virtual", "a", 500_000))) as first,
        closing(Link(Wire("virtual", "b", 500_000))) as second,
        can.Bus("a", "virtual", preserve_timestamps=True) as bus_a,
        can.Bus("b", "virtual", preserve_timestamps=True) as bus_b,
        closing(hear([first, second], threading.Event())) as heard,
    ):
        next(heard)
        for n in range(5000):
            (bus_a, bus_b)[n % 2].send(can.Message(100 + n / 100, 0x123, **kinds[n % 5][0]))
        frames = collect(heard, 5000)
    assert frames == [(100_000_000 + n * 10_000, n % 2, *kinds[n % 5][1]) for n in range(5000)]


def test_a_flood_over_a_serial_line_loses_nothing_while_the_caller_is_busy(serial_port):
    count = 16_000
    with (
        closing(Link(Wire("slcan", serial_port.name, 1_000_000))) as link,
        closing(hear([link], threading.Event())) as heard,
    ):
        next(heard)
        serial_port.write(b"".join(b"t1238%016X\r" % n for n in range(count)))
        frames = collect(heard, count)
    assert [int.from_bytes(frame[-1]) for frame in frames] == list(range(count))


def test_frames_that_find_no_room_are_counted(monkeypatch):
    monkeypatch.setattr(receiver, "BACKLOG_BATCHES", 1)
    with (
        closing(Link(Wire("virtual", "a", 500_000))) as link,
        can.Bus("a", "virtual") as bus,
        closing(hear([link], threading.Event())) as heard,
    ):
        next(heard)
        for _ in range(12):
            bus.send(can.Message())
            time.sleep(0.05)
        batches = [next(heard) for _ in range(6)]
    dropped = sum(batch.dropped for batch in batches)
    assert dropped > 0 and dropped + sum(len(batch.frames or ()) for batch in batches) == 12


def test_an_unplugged_adapter_comes_back_listening_and_time_goes_on(serial_port, monkeypatch, caplog):
    monkeypatch.setattr(link_module, "RETRY_S", 0.02)
    with (
        closing(Link(Wire("slcan", serial_port.name, 500_000))) as link,
        closing(hear([link], threading.Event())) as heard,
    ):
        serial_port.unplug()
        quiet = [next(heard) for _ in range(5)]
        serial_port.plug()
        eventually(lambda: link.is_open)
        assert serial_port.written().split() == [b"C", b"V", b"S6", b"L"]
        serial_port.write(b"t1231AA\r")
        assert collect(heard, 1)[0][2:] == (0x123, 1, b"\xaa")
    assert (np.diff([batch.until_us for batch in quiet]) > 0).all()
    assert caplog.text.count("was lost") == 1


def test_an_adapter_that_stays_unable_to_send_is_opened_again(monkeypatch, caplog):
    monkeypatch.setattr(link_module, "RETRY_S", 0.02)
    with (
        can.Bus("a", "virtual", rx_queue_size=1) as never_read,
        closing(Link(Wire("virtual", "a", 500_000, active=True, sends=True))) as link,
    ):
        monkeypatch.setattr(link_module, "SEND_TIMEOUT_S", 0)
        for _ in range(link_module.STUCK_SENDS + 1):
            link.send(0x123, b"")
        link.drain(1)
        eventually(lambda: "is back, ACTIVE" in caplog.text or link.is_open)
        assert link.losses == 1 and never_read.recv(0)


def test_a_passive_link_cannot_send():
    with closing(Link(Wire("virtual", "a", 500_000))) as link, pytest.raises(RuntimeError, match="passive"):
        link.send(0x123, b"")


@pytest.mark.parametrize("jump_s", [55 * YEAR_S, -3600, 0.7])
def test_a_step_of_the_wall_clock_does_not_reach_the_frames(jump_s, monkeypatch):
    now = {"monotonic": 5.0, "wall": 1e6}
    monkeypatch.setattr(time, "monotonic", lambda: now["monotonic"])
    monkeypatch.setattr(time, "time", lambda: now["wall"] + now["monotonic"])
    clock, times_s = ArrivalClock(), []
    for round_ in range(6):
        now["monotonic"] += 0.015
        stamp_s = time.time()
        now["monotonic"] += 0.005
        now["wall"] += jump_s * (round_ == 2)
        clock.begin_round()
        times_s += clock.place(np.array([stamp_s])).tolist()
    errors_s = np.abs(np.array(times_s) - (1e6 + 5.015 + 0.02 * np.arange(6)))
    assert errors_s[2] < 0.02 and np.delete(errors_s, 2).max() < 1e-5


@pytest.mark.parametrize("jump_s", [YEAR_S, -3600])
@pytest.mark.parametrize("first_round", [2, 3])
def test_a_jump_in_a_senders_stamps_is_taken_out(jump_s, first_round):
    clock, times_s = SenderClock(), []
    stamps_s = 1e6 + np.arange(6) + jump_s * (np.arange(6) >= 3)
    for part in np.split(stamps_s, [first_round, 5]):
        clock.begin_round()
        times_s += clock.place(part).tolist()
    assert np.array(times_s) - 1e6 == pytest.approx([0, 1, 2, 2, 3, 4], abs=0.2)


def test_a_bus_that_was_drained_before_the_other_ran_far_ahead_keeps_its_times():
    clock, times_s = SenderClock(), []
    for buses in ([[100, 102], [101, 103, 105, 107]], [[104, 106, 108], [109]]):
        clock.begin_round()
        times_s += [time_s for stamps_s in buses for time_s in clock.place(np.array(stamps_s, float))]
    assert sorted(times_s) == list(range(100, 110))
