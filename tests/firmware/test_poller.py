import pytest

from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, REMOTE_FRAME
from drivestyle_firmware.poller import Poller

GROUPS = [[0x0D], [0x0C], [0x5E, 0x10], [0x5A, 0x49, 0x11], [0xA4]]
ELEVEN_BIT = (0x7DF, 0x7E8)
TWENTY_NINE_BIT = (EXTENDED | 0x18DB33F1, EXTENDED | 0x18DAF110)


class Engine:
    def __init__(self, pids, ids=ELEVEN_BIT):
        self.pids = {*pids, *(base for base in range(0, max(pids), 32))}
        self.request_id, self.reply_id = ids
        self.on = self.turning = True

    def reply(self, request_id, pid):
        if not self.on or request_id != self.request_id or pid not in self.pids:
            return None
        if pid % 32:
            return bytes([4, 0x41, pid, 20 * self.turning, 0, 0, 0, 0])
        listed = sum(1 << 32 - (other - pid) for other in self.pids if pid < other <= pid + 32)
        return bytes([6, 0x41, pid, *listed.to_bytes(4), 0])


def drive(poller, engines, seconds):
    asked = []
    for _ in range(seconds * 10):
        if poller.tick():
            assert poller.request[:2] == b"\x02\x01" and poller.request[3:] == bytes(5)
            request_id, pid = poller.request_id, poller.request[2]
            asked.append(pid)
            for engine in engines:
                if reply := engine.reply(request_id, pid):
                    poller.on_frame(engine.reply_id, 8, b"ab" + reply, 2)
    return asked


@pytest.mark.parametrize("ids", [ELEVEN_BIT, TWENTY_NINE_BIT])
def test_asks_in_turn_for_the_best_supported_pid_of_each_quantity(ids):
    poller, engine = Poller(GROUPS), Engine({0x0C, 0x0D, 0x10, 0x11, 0x49}, ids)
    assert set(drive(poller, [engine], 2)) == {0x00, 0x20, 0x40, 0x0C, 0x0D, 0x10, 0x49}
    assert sorted(drive(poller, [engine], 4)) == sorted([0x0C, 0x0D, 0x10, 0x49] * 10)


def test_joins_the_lists_of_several_controllers():
    engines = [Engine({0x0C, 0x0D}), Engine({0xA4}, (0x7DF, 0x7E9))]
    poller = Poller(GROUPS)
    drive(poller, engines, 2)
    assert set(drive(poller, engines, 1)) == {0x0C, 0x0D, 0xA4}


def test_gives_up_when_nothing_answers():
    poller = Poller(GROUPS)
    assert drive(poller, [], 21) == [0] * 40
    assert poller.silent and drive(poller, [], 3600) == []


def test_is_silent_after_key_off_until_the_vehicle_wakes_its_bus():
    poller, engine = Poller(GROUPS), Engine({0x0C, 0x0D})
    drive(poller, [engine], 5)
    engine.on = False
    assert len(drive(poller, [engine], 6)) == 50
    for _ in range(30):  # body controllers chatter for a while after key-off
        poller.on_frame(0x123, 8, bytes(8), 0)
        assert drive(poller, [engine], 1) == []
    assert drive(poller, [engine], 60) == []
    engine.on = True
    poller.on_frame(0x123, 8, bytes(8), 0)
    assert 0x0D in drive(poller, [engine], 2)


def test_outlasts_a_red_light_but_does_not_keep_a_parked_vehicle_awake():
    poller, engine = Poller(GROUPS), Engine({0x0C, 0x0D})
    engine.turning = False
    drive(poller, [engine], 180)
    assert not poller.silent
    drive(poller, [engine], 421)
    assert drive(poller, [engine], 600) == []


@pytest.mark.parametrize(
    ("can_id", "length", "data"),
    [
        (0x7E8, 4, "064100ffffffff00"),
        (0x7E8, REMOTE_FRAME, "064100ffffffff00"),
        (0x7E8, 8, "037f011200000000"),
        (0x7E8, 8, "10144100ffffffff"),
        (0x7E0, 8, "064100ffffffff00"),
        (EXTENDED | 0x7E8, 8, "064100ffffffff00"),
    ],
)
def test_learns_no_pids_from_what_is_not_a_whole_reply(can_id, length, data):
    poller = Poller(GROUPS)
    poller.on_frame(can_id, length, bytes.fromhex(data), 0)
    assert set(drive(poller, [], 5)) == {0}


def test_an_error_before_the_first_reply_ends_polling_until_the_bus_has_slept():
    poller, engine = Poller(GROUPS), Engine({0x0C, 0x0D})
    for _ in range(60):
        poller.on_frame(0, ERROR_FRAME, b"", 0)
        poller.on_frame(0x123, 8, bytes(8), 0)
        assert drive(poller, [engine], 1) == []
    drive(poller, [engine], 20)
    poller.on_frame(0, ERROR_FRAME, b"", 0)
    assert drive(poller, [engine], 20) == []
    poller.on_frame(0x123, 8, bytes(8), 0)
    assert 0x0D in drive(poller, [engine], 2)
    poller.on_frame(0, ERROR_FRAME, b"", 0)  # the bit rate is now known to be right
    assert len(drive(poller, [engine], 2)) == 20
