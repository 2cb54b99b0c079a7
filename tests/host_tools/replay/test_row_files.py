"""What the row writer spells is what Python's own csv and json modules read back."""

import csv
import io
import json
import math
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from drivestyle_tools.output.spreadsheet import from_text
from drivestyle_tools.replay.row_files import RowFormat
from drivestyle_tools.replay.rows import each_row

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
    assert RowFormat(Path("rows.jsonl")).body(rows).decode() == expected


@given(ROWS)
def test_csv(rows):
    text = io.StringIO(RowFormat(Path("rows.csv")).body(rows).decode(), newline="")
    found = [[from_text(source), *numbers] for source, *numbers in csv.reader(text)]
    assert found == [["" if cell is None else str(cell) for cell in row.values()] for row in each_row(rows)]
