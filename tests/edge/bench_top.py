"""The core's front half in plain Python, with a vehicle made from a few lines of DBC and TOML."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from drivestyle import pipeline
from drivestyle.sensing import decoder, layout, signals
from drivestyle_tools.replay.totals import PROBLEMS
from drivestyle_tools.vehicles.vehicle import load_vehicle

SPEED_ID = 0x10
SPEED_MESSAGE = 'BO_ 16 MOTION: 2 X\n SG_ SPEED : 0|16@1+ (0.01,0) [0|0] "km/h" X\n'


def message(can_id, name, length, *lines):
    """Each line is a signal as in a DBC, without its keyword and receiver."""
    return f"BO_ {can_id} {name}: {length} X\n" + "".join(f" SG_ {line} X\n" for line in lines)


@cache
def vehicle_of(dbc="", bindings="", top="", bus=""):
    """It also has a speed, unless `bindings` names another."""
    speed = "" if bindings.startswith("speed") else 'speed = "MOTION.SPEED"\n'
    with TemporaryDirectory() as folder:
        Path(folder, "v.dbc").write_text(SPEED_MESSAGE + dbc)
        Path(folder, "v.toml").write_text(
            f'{top}\n[bus.a]\ndbc = "v.dbc"\n{bus}\n[signals]\n{speed}{bindings}'
        )
        return load_vehicle(Path(folder, "v.toml"))


class BenchTop:
    def __init__(self, vehicle=None, core=None):
        self.table = (vehicle or vehicle_of()).table.tolist()
        self.state = [0] * layout.STATE_SIZE
        self.core = core or {**vars(pipeline), **vars(decoder), **vars(signals)}
        self.core["clear_trip"](self.state)

    def __getitem__(self, field):
        return self.state[field]

    def frame(self, can_id, payload, late_ms=50, bus=0, length=None):
        """The payload lies at an offset, and ends the buffer, so that a read outside it shows."""
        length = len(payload) if length is None else length
        self.core["on_frame"](self.table, self.state, bus, can_id, length, b"\xa5" * 3 + payload, 3, late_ms)

    def number(self, can_id, value, length, **options):
        self.frame(can_id, value.to_bytes(length, "little", signed=value < 0), **options)

    def offer(self, signal, value, source=0):
        self.state[layout.BUS_HEARD] = 1
        return self.core["offer"](self.state, signal, value, source)

    def tick(self, count=1, **readings):
        """Each tick first gets `readings`, by the names of their signals."""
        for _ in range(count):
            for name, value in readings.items():
                self.offer(getattr(layout, name.upper()), value)
            flags = self.core["sense"](self.table, self.state)
        return flags

    def second(self, **readings):
        """Up to and including the next row."""
        while not self.tick(**readings) & pipeline.ROW_READY:
            pass

    def latest(self, signal):
        """The reading since the last tick, or None."""
        return self.state[signal + layout.VALUE] if self.state[signal + layout.HEARD] else None

    def total(self, field):
        return self.state[field] + self.state[field + 1] / 36_000

    @property
    def problems(self):
        return {name: self.state[field] for name, field in PROBLEMS.items() if self.state[field]}
