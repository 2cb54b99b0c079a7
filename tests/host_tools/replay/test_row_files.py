"""What the row writer spells is what Python's own csv and json modules read back."""

import csv
import io
import json
import math
from pathlib import Path

import numpy as np
import pyarrow.parquet
from hypothesis import given
from hypothesis import strategies as st

from drivestyle_tools.cli import main
from drivestyle_tools.output.spreadsheet import from_text
from drivestyle_tools.replay.row_files import format_for
from tests.host_tools.rows import each_row

WHOLE = st.integers(-(1 << 30), 1 << 30) | st.just(math.nan)
NUMBERS = st.builds(lambda a, b: a / b, WHOLE, st.sampled_from([1, 100, 1000, 10_000])) | st.just(math.inf)
TEXTS = st.text('aé中 ,;"\n=-', max_size=30)
ROWS = st.lists(st.tuples(TEXTS, NUMBERS, WHOLE), max_size=5).map(
    lambda rows: {
        name: np.array([row[index] for row in rows], str if index == 0 else float)
        for index, name in enumerate(("source", "time_s", "gear"))
    }
)


@given(ROWS)
def test_json_lines(rows):
    expected = "".join(f"{json.dumps(row)}\n" for row in each_row(rows))
    assert format_for(Path("rows.jsonl")).body(rows).decode() == expected


@given(ROWS)
def test_csv(rows):
    text = io.StringIO(format_for(Path("rows.csv")).body(rows).decode(), newline="")
    found = [[from_text(source), *numbers] for source, *numbers in csv.reader(text)]
    assert found == [["" if cell is None else str(cell) for cell in row.values()] for row in each_row(rows)]


def test_parquet_holds_the_same_rows_and_may_be_written_again(replay, write, tmp_path):
    logs = [write(name, "time_s,speed_kph,gear", *(f"{at},{at / 4},2" for at in range(90))) for name in "ab"]
    for name in ("rows.jsonl", "rows.parquet", "rows.parquet"):
        assert main(["replay", *map(str, logs), "--out", str(tmp_path / name)]) == 0
    expected = list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
    assert pyarrow.parquet.read_table(tmp_path / "rows.parquet").to_pylist() == expected
    assert len(expected) == 180


def test_another_parquet_file_is_not_replaced(write, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"time_s": [0], "speed_kph": [1]}), tmp_path / "b.parquet")
    log = write("a.csv", "time_s,speed_kph", "0,1", "1,1")
    assert main(["replay", str(log), "--out", str(tmp_path / "b.parquet")]) == 1
    assert pyarrow.parquet.read_table(tmp_path / "b.parquet").num_columns == 2
