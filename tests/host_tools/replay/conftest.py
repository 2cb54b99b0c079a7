import csv
import json
from typing import NamedTuple

import pytest

from drivestyle_tools.cli import main


class Outcome(NamedTuple):
    status: int
    printed: str
    trips: list
    rows: list

    @property
    def trip(self):
        assert (self.status, len(self.trips)) == (0, 1), self.printed
        return self.trips[0]

    def column(self, name):
        return [row[name] for row in self.rows]


@pytest.fixture
def replay(tmp_path, capsys):
    """Runs the command, and reads what it wrote."""

    def run(*arguments):
        out, summary = tmp_path / "rows.csv", tmp_path / "summary.json"
        for path in (out, summary):
            path.unlink(missing_ok=True)
        status = main(["replay", *map(str, arguments), "--out", str(out), "--summary", str(summary)])
        trips = json.loads(summary.read_text())["trips"] if summary.exists() else []
        rows = list(csv.DictReader(out.read_text().splitlines())) if out.exists() else []
        return Outcome(status, "".join(capsys.readouterr()), trips, rows)

    return run


@pytest.fixture
def write(tmp_path):
    def save(name, *lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
        return tmp_path / name

    return save
