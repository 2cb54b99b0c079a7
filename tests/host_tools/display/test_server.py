import json
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from drivestyle_tools.display.freshness import Freshness
from drivestyle_tools.display.server import serving
from drivestyle_tools.display.status import Status
from drivestyle_tools.display.tones import tones
from drivestyle_tools.errors import UserError


def get(url, path, **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=5)
    connection.request("GET", path, headers=headers)
    answer = connection.getresponse()
    return answer.status, answer.read()


def test_status_gives_the_row_and_nothing_of_it_once_stale(monkeypatch):
    status = Status(["a", "b"])
    with serving(status, "127.0.0.1", 0) as url:
        assert json.loads(get(url, "/status")[1])["state"] == "no_data"
        status.show({"time_s": 3, "speed_kph": 40.0, "behaviour": "a"}, {"distance_km": 1.5})
        status.heard()
        fresh = json.loads(get(url, "/status")[1])
        monkeypatch.setattr(Freshness, "remaining_s", lambda _: 0)
        stale = json.loads(get(url, "/status")[1])
    assert (fresh["speed_kph"], fresh["behaviour"], fresh["trip_so_far"]) == (40, "a", {"distance_km": 1.5})
    assert (stale["speed_kph"], stale["behaviour"], stale["state"]) == (None, None, "no_data")


def test_only_the_page_is_served_and_only_under_a_local_name():
    with serving(Status([]), "127.0.0.1", 0) as url:
        assert get(url, "/", Host="localhost:1")[0] == 200
        assert get(url, "/status", Host="example.org")[0] == 403
        assert get(url, "/../server.py")[0] == 404


@pytest.mark.parametrize(
    "headers",
    [
        *(
            b"Host: " + host
            for host in (b"localhost:port", b"localhost:70000", b"[::1]:x", b"\xff", b"xn--", b"")
        ),
        b"Host: local\0host",
        b"Host: " + b"a" * 9000,
        b"Host localhost",
        b"Accept: */*",
    ],
    ids=range(10),
)
def test_a_malformed_request_is_refused_without_a_traceback(headers, caplog):
    with serving(Status([]), "127.0.0.1", 0) as url:
        with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=5) as connection:
            connection.sendall(b"GET /status HTTP/1.1\r\n" + headers + b"\r\n\r\n")
            assert connection.recv(100).split()[1] in (b"400", b"403")
        assert get(url, "/status")[0] == 200
    assert not caplog.text


def test_a_taken_port_is_one_clear_message():
    with (
        serving(Status([]), "127.0.0.1", 0) as url,
        pytest.raises(UserError, match=r"already in use.*--listen"),
        serving(Status([]), "127.0.0.1", urlsplit(url).port),
    ):
        pass


def test_only_known_labels_get_a_judging_tone():
    assert tones(["drowsy", "Aggressive", "aggressive"]) == {"drowsy": 3, "Aggressive": 2, "aggressive": 4}
    assert tones(["wild", "x", "calm"], ["calm", "x", "wild"]) == {"wild": 2, "x": 1, "calm": 0}
    assert tones(["a", "b", "c", "d"], ["a", "b", "c", "d"]) == {"a": 0, "b": 3, "c": 4, "d": 2}
