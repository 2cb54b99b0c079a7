"""An output replaces an existing file only if that is empty, or the same kind of output."""

import gzip

import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.errors import UserError
from drivestyle_tools.output import kinds
from drivestyle_tools.output.files import check_outputs
from tests.host_tools.training.test_train import drive

USERS_FILES = {
    "signal table": b"source,trip,time_s,speed_kph\nvan,1,0,50\n",
    "labels": b"trip,labels,driver,origin\na.log,calm,,rule\n",
    "log": b"(0.000000) can0 123#00\n",
    "gzipped log": gzip.compress(b"(1717228801.000000) can0 123#00\n", mtime=0),
    "dbc": b'VERSION ""\n',
    "json": b'{"trips": [{"source": "van", "trip": 1}]}',
    "page": b"<!doctype html><title>Notes on drivestyle</title>",
}
# How release 0.1.0 began each kind.
OUR_FILES = {
    "ROWS": b"source,trip,time_s,speed_kph,style,style_name,style_probability,economy_rank,economy\n",
    "SUMMARY": b'{\n  "trips": [\n    {\n      "source": "a \\"b",\n      "trip": 1,\n"scored_share": 1',
    "BOARD_TRIPS": b'{\n  "trips": [\n    {\n      "source": "COM3",\n      "vehicle": "obd2",\n',
    "REPORT": b"<!doctype html>\n<html>\n<body>\n<nav><b>drivestyle</b> Trip report</nav>",
    "MODEL": b'{"format":"drivestyle model","version":1,',
    "TRACE": b"sweep,log_probability\n0,-9.1\n",
    "EVALUATION": b'{\n "trips": 4,\n "simulated_trips": 0,\n',
    "SIMULATED_LOG": gzip.compress(b"(1717228800.000000) can0 100#0000\n"),
}


@pytest.mark.parametrize("name", [name for name, kind in vars(kinds).items() if isinstance(kind, kinds.Kind)])
def test_a_kind_replaces_only_itself_and_empty_files(tmp_path, name):
    path, replaced = tmp_path / "file", set()
    for other, content in (USERS_FILES | OUR_FILES | {"empty": b""}).items():
        path.write_bytes(content)
        try:
            check_outputs([(path, getattr(kinds, name))])
        except UserError:
            continue
        replaced.add(other)
    assert replaced == {"empty"} | ({name} & OUR_FILES.keys())


@pytest.mark.parametrize(
    "command",
    [
        "replay absent.log --out",
        "replay absent.log --summary",
        "replay absent.log --report",
        "demo --report",
        "train absent.log --out",
        "train absent.log --out m --labels absent.csv --trace",
        "train absent.log --out m --rule-labels",
        "evaluate absent.log --json",
        "inspect absent.log --out",
        "board pull --port absent --summary",
        "board pull --port absent --out",
    ],
)
def test_every_output_is_checked_before_any_work(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "monday.csv").write_bytes(USERS_FILES["signal table"])
    assert main([*command.split(), "monday.csv"]) == 1
    assert "monday.csv" in capsys.readouterr().err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [USERS_FILES["signal table"]]


def test_simulate_keeps_a_recording_that_has_the_name_of_one_of_its_drives(tmp_path, capsys):
    command = ["simulate", f"--out={tmp_path}", "--drivers=1", "--minutes=1", "--behaviour=careful"]
    assert main([*command, "--road=town"]) == 0
    (log,) = tmp_path.glob("*.gz")
    assert kinds.SIMULATED_LOG.recognises(log)
    (tmp_path / "labels.csv").unlink()
    log.write_bytes(USERS_FILES["gzipped log"])
    assert main([*command, "--road=town"]) == 1
    assert "would be lost" in capsys.readouterr().err
    assert log.read_bytes() == USERS_FILES["gzipped log"]


@pytest.mark.parametrize(
    "command",
    [
        "replay a.csv --out rows.csv --summary trips.json --report trips.html",
        "replay a.csv --out rows.jsonl",
        "train a.csv b.csv --styles 2 --labels labels.csv --out m.model --trace trace.csv",
    ],
)
def test_a_command_can_be_run_again(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    drive(tmp_path / "a.csv", 2), drive(tmp_path / "b.csv", 16)
    (tmp_path / "labels.csv").write_text("trip,labels\na.csv,calm\nb.csv,wild\n")
    assert [main(command.split()) for _ in range(2)] == [0, 0]
