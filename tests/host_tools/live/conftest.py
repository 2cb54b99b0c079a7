import os
import select
import threading
import tty

import pytest


class SerialPort:
    """A pty that stands in for a serial adapter, under a name that outlives unplugging."""

    def __init__(self, path):
        self.path, self.name = path, str(path)
        self.plug()

    def plug(self):
        self.far, self.near = os.openpty()
        tty.setraw(self.near)
        self.path.symlink_to(os.ttyname(self.near))

    def unplug(self):
        self.path.unlink()
        os.close(self.far)
        os.close(self.near)

    def write(self, data):
        with open(self.far, "wb", closefd=False) as stream:
            stream.write(data)

    def written(self, wait_s=0.1):
        data = b""
        while select.select([self.far], [], [], 0.1 if data else wait_s)[0]:
            data += os.read(self.far, 4096)
        return data


@pytest.fixture
def firmware(serial_port):
    """Call it with the replies to some commands, and the reply to all others. Gives the commands heard."""
    heard, done = [], threading.Event()

    def answer(replies, otherwise):
        text = b""
        while not done.is_set():
            if select.select([serial_port.far], [], [], 0.01)[0]:
                *commands, text = (text + os.read(serial_port.far, 4096)).split(b"\r")
                for command in map(bytes.decode, commands):
                    heard.append(command)
                    os.write(serial_port.far, replies.get(command, otherwise))

    def start(replies, otherwise=b"\r"):
        threads.append(threading.Thread(target=answer, args=(replies, otherwise)))
        threads[-1].start()
        return heard

    threads = []
    yield start
    done.set()
    for thread in threads:
        thread.join()


@pytest.fixture
def serial_port(tmp_path, monkeypatch):
    monkeypatch.setenv("CAN_CONFIG", '{"sleep_after_open": 0}')  # else two seconds, for an adapter to boot
    port = SerialPort(tmp_path / "adapter")
    yield port
    port.unplug()


@pytest.fixture(autouse=True)
def state_home(tmp_path, monkeypatch):
    """No test may read or change what the developer's own vehicle has taught."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state" / "drivestyle"
