import csv
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivestyle_tools.errors import UserError
from drivestyle_tools.output.spreadsheet import as_text, from_text
from drivestyle_tools.training.labels import MAX_FILE_BYTES, TripLabels, read_labels, trip_name, write_labels
from tests.damage import damaged

CLEAN = "trip,labels,driver,origin\na.log,calm+brisk,Zoë,simulated\nb é.log,brisk,,rule\n"
TRIPS = {
    "a.log": TripLabels(("calm", "brisk"), "Zoë", simulated=True),
    "b é.log": TripLabels(("brisk",), None, True),
}
NAMES = st.text("abcé中=-@'\"", min_size=1, max_size=4)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("labels") / "labels.csv"


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_labels(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeffMy trips\r\n\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n;;;\r\n"),
        CLEAN.replace(",", " , ").replace("+", " + "),
        CLEAN.replace("trip,labels", "Trip,LABELS").replace(",brisk", ",Brisk"),
        CLEAN.replace(",brisk", ",\uff42risk."),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("a.log", r"C:\logs\a.log").replace("b é", "logs/b é"),
        CLEAN + "# to do: more trips\nb é.log,brisk,,rule",
    ],
)
def test_labels_read_the_same_however_they_were_saved(path, content):
    assert read(path, content) == TRIPS


def test_a_log_is_found_by_its_file_name():
    assert trip_name("/data/b e\u0301.log") in TRIPS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("trip,style\na,b\n", "no column named 'labels'"),
        ("trip,labels\n", "labels no trip"),
        ("trip,labels\na.log,\n", "line 2: the row has no label"),
        ("trip,labels\n,calm\n", "line 2: the row has no trip"),
        ("trip,labels\na.log,calm,brisk\n", "line 2: .* more cells"),
        ('trip,labels\na.log,"calm,brisk"\n', "line 2: .* join several labels"),
        ('trip,labels\na.log,"calm\nb.log,brisk\n', "line 2: .* unclosed quotation"),
        (CLEAN + "a.log,calm\n", "line 4: 'a.log' is labelled differently in line 2"),
        (CLEAN + CLEAN, "line 4: the header is repeated"),
        (CLEAN.encode("cp1252"), "line 2: the text is not UTF-8"),
        ("trip,labels\na.log,1+2+3+4+5+6+7+8+9\n", "more than 8 label names"),
        ("trip,labels\na.log," + "x" * 65, "at most 64"),
        (CLEAN + "x" * 300_000, "line 4: the row is longer"),
        (CLEAN + "\n" * MAX_FILE_BYTES, "larger than 16 MB"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_faults_are_named(path, content, message):
    with pytest.raises(UserError, match=rf"labels\.csv.*{message}"):
        read(path, content)


@given(
    st.dictionaries(
        NAMES,
        st.builds(TripLabels, st.tuples(NAMES), st.none() | NAMES, st.booleans(), st.just(False)),
        min_size=1,
        max_size=8,
    )
)
def test_written_labels_come_back_and_hold_no_formula(path, trips):
    write_labels(path, trips)
    assert read_labels(path) == trips
    cells = [cell for row in csv.reader(path.read_text("utf-8").splitlines()) for cell in row]
    assert not any(cell.startswith(("=", "-", "+", "@")) for cell in cells)


@given(st.text("=+-@\t\r 'a1"))
def test_guarded_text_is_no_formula_and_can_be_restored(text):
    assert not as_text(text).lstrip(" ").startswith(("=", "+", "-", "@"))
    assert from_text(as_text(text)) == text


@settings(max_examples=400)
@given(damaged([CLEAN.encode()]))
def test_damaged_labels_give_trips_or_one_message(path, content):
    with suppress(UserError):
        assert all(trip and entry.labels for trip, entry in read(path, content).items())
