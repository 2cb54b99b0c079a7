import csv
import io
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivestyle_tools.errors import UserError
from drivestyle_tools.tables.numbers import Numbers, read_text
from tests.damage import damaged
from tests.host_tools.tables.reading import LAYOUT, read

READINGS = st.floats(allow_nan=True) | st.integers(-9999, 9999).map(lambda number: number / 8)
REMARKS = st.text(st.characters(codec="utf-8"), max_size=8).map(lambda text: text.replace("\0", ""))
SAMPLES = (
    b'title\ntime_s,speed_kph,rpm,turn\n0.5,10.5,"1,200",left\n1.5,,1e3,none\n',
    b"time_s;speed_kph\r\n13.03.2024 23:59:59,5;1,5\r\n3/14/2024 12:00:00 AM +01:00;1.234\r\n",
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@settings(max_examples=300)
@given(
    rows=st.lists(st.tuples(READINGS, REMARKS), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from((csv.QUOTE_MINIMAL, csv.QUOTE_ALL)),
)
def test_what_the_csv_module_writes_is_read_back(folder, rows, separator, decimal, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerow(("time_s", "remark", "speed_kph"))
    for index, (value, remark) in enumerate(rows):
        writer.writerow((f"{index}{decimal}5", remark, repr(value).replace(".", decimal)))
    _, got = read(folder, text.getvalue())
    np.testing.assert_allclose(got, [(n + 0.5, value) for n, (value, _) in enumerate(rows)], rtol=1e-15)


@given(st.datetimes(datetime(1971, 1, 1), datetime(2200, 1, 1)))
def test_any_iso_time_is_read_to_the_microsecond(folder, moment):
    _, rows = read(folder, f"time_s,speed_kph\n{moment.isoformat()},1\n")
    assert rows[0, 0] == pytest.approx(moment.replace(tzinfo=UTC).timestamp(), abs=2e-6, rel=0)


@settings(max_examples=500)
@given(st.text("00123456789..,,eE+-", min_size=1, max_size=9), st.sampled_from(".,"))
def test_arrow_and_python_agree_on_numbers(text, decimal):
    numbers, cells = Numbers(decimal, None), pa.array([text])
    numbers.observe([cells])
    np.testing.assert_array_equal(numbers.read(0, cells, {}, pytest.fail), [read_text(text, {}, decimal)])


@settings(max_examples=600)
@given(damaged(SAMPLES), st.sampled_from((None, 1.0)))
def test_a_damaged_table_gives_rows_or_one_message(folder, content, rate_hz):
    with suppress(UserError):
        _, rows = read(folder, content, replace(LAYOUT, rate_hz=rate_hz))
        assert np.isfinite(rows[:, 0]).all()
        assert len(rows) < len(content.splitlines())
