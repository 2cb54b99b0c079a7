"""What `run` puts on a bus, seen from a made-up vehicle on a virtual one."""

import time
from collections import Counter

import can
import pytest

from drivestyle_firmware import poller
from drivestyle_firmware.status import BUS_HEARD, DOES_NOT_SAVE
from drivestyle_tools.boards.status import StatusReader
from tests.host_tools.live.running import MOTION, eventually, motion, run_here, status_at

# The PIDs that it has, engine speed, and 90 km/h.
REPLIES = {0x00: "0641000018000000", 0x0C: "04410C1F40000000", 0x0D: "03410D5A00000000"}


def frame(can_id, data):
    return can.Message(arbitration_id=can_id, data=data, is_extended_id=False)


def words(vehicle, *more):
    return ["run", "--vehicle", vehicle, "--interface", "virtual", "--channel", "car", *more]


def drive(bus, seconds):
    for _ in range(round(seconds * 20)):
        bus.send(frame(MOTION, motion(72)))
        time.sleep(0.05)


def waiting(bus):
    return list(iter(lambda: bus.recv(0), None))


@pytest.mark.parametrize("more", [["obd2"], ["demo"], ["demo", "--acknowledge"]])
def test_nothing_is_sent_unasked(more, caplog):
    with can.Bus("car", "virtual") as car:
        run_here(words(*more), lambda _: drive(car, 0.8), caplog)
        assert waiting(car) == []
    assert ("ACTIVE" in caplog.text) == ("--acknowledge" in more)


def test_polling_finds_the_speed_keeps_its_rate_and_stops_when_the_engine_does(caplog, monkeypatch):
    monkeypatch.setattr(poller, "UNANSWERED_TICKS", 5)

    def engine(url):
        requests = []
        while len(requests) < 25:
            requests.append(request := car.recv(30))
            if request.arbitration_id == 0x7DF:
                car.send(frame(0x7E8, bytes.fromhex(REPLIES[request.data[2]])))
        speed_kph = status_at(url)["speed_kph"]
        unanswered = [car.recv(1) for _ in range(7)]
        return requests, speed_kph, unanswered

    with can.Bus("car", "virtual") as car:
        requests, speed_kph, unanswered = run_here(words("obd2", "--poll-obd2"), engine, caplog)
    assert speed_kph == 90 and unanswered[0] and not unanswered[-1]
    assert {bytes(request.data[:3]).hex() for request in requests} == {"020100", "02010c", "02010d"}
    assert requests[-1].timestamp - requests[0].timestamp > 0.1 * 23


@pytest.mark.parametrize("errors", [True, False])
def test_the_adapter_falls_silent_on_errors_and_when_polling_stops(
    errors, serial_port, firmware, caplog, monkeypatch
):
    monkeypatch.setattr(poller, "SEARCH_TICKS", 200 if errors else 6)
    heard = firmware({"V": b"V1013\r", "F": b"F80\r" if errors else b"F00\r"})
    words = ["run", "--vehicle", "obd2", "--interface", "slcan", "--channel", serial_port.name, "--poll-obd2"]
    run_here(words, lambda _: eventually(lambda: "L" in heard, 10) and time.sleep(0.6), caplog)
    requests = [at for at, command in enumerate(heard) if command[0] in "tT"]
    assert 1 <= len(requests) <= 2 and heard.index("O") < requests[0] <= requests[-1] < heard.index("L")
    assert heard.count("O") == 1 and ("bit rate really 500000" in caplog.text) == errors


def test_polling_starts_again_when_the_vehicle_wakes_its_bus(caplog, monkeypatch):
    monkeypatch.setattr(poller, "SEARCH_TICKS", 2)
    monkeypatch.setattr(poller, "BUS_ASLEEP_TICKS", 2)

    def vehicle(_):
        eventually(lambda: "is back, listen-only" in caplog.text, 10)
        monkeypatch.setattr(poller, "SEARCH_TICKS", 200)
        waiting(car)
        car.send(frame(0x123, b""))
        return car.recv(10)

    with can.Bus("car", "virtual") as car:
        assert run_here(words("obd2", "--poll-obd2"), vehicle, caplog).data[:3] == b"\x02\x01\x00"


def test_status_frames_go_to_their_own_bus_and_end_when_the_vehicle_sleeps(caplog):
    def vehicle(_):
        drive(car, 3)
        time.sleep(2.5)
        awake = waiting(dashboard)
        time.sleep(0.7)
        return awake, waiting(dashboard)

    more = ("dashboard", "--status-bus", "1", "--status-bitrate", "250000", "--status-id", "500")
    with can.Bus("car", "virtual") as car, can.Bus("dashboard", "virtual") as dashboard:
        awake, asleep = run_here(words("demo", *more), vehicle, caplog)
        assert waiting(car) == [] == asleep
    reader, seen = StatusReader(0x500), Counter()
    for message in awake:
        assert reader.feed(message.arbitration_id, message.data)
        seen.update(reader.status.items())
    assert seen["speed_kph", 72] and seen["bus_0", BUS_HEARD] and seen["storage", DOES_NOT_SAVE]
    assert "channel car at 500000 bit/s, listen-only" in caplog.text
