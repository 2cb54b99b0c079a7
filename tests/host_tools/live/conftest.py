import os
import select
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
