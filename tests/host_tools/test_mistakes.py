"""Ordinary slips on the command line lose nothing, and get a message that names the cause."""

import gzip

import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.locations import DATA, DBC

DEMO = DATA / "demo.log.gz"
TABLE = b"time_s,speed_kph\n0,50\n1,51\n2,52\n"
CANDUMP = b"(1.000000) can0 123#0011223344556677\n"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def refusal(capsys):
    def run(*words):
        assert main(list(map(str, words))) == 1
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("start", ["replay --report", "replay --out", "train --out", "evaluate --json"])
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", TABLE), ("a.csv.gz", gzip.compress(TABLE)), ("a.txt", CANDUMP)],
    ids=["table", "gzip", "candump"],
)
def test_a_forgotten_output_name_does_not_cost_the_first_log(tmp_path, refusal, start, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "b.csv").write_bytes(TABLE)
    assert "would be lost" in refusal(*start.split(), name, "b.csv")
    assert (tmp_path / name).read_bytes() == content


def test_earlier_rows_beside_a_table_are_replaced(tmp_path):
    for log in ("a.csv", "b.csv"):
        (tmp_path / log).write_bytes(TABLE)
        assert main(["replay", log, "--out", "rows.csv"]) == 0
        assert log in (tmp_path / "rows.csv").read_text()


def test_the_bare_command_lists_the_subcommands_and_tells_its_version(capsys):
    assert main([]) == 2
    assert "Install on a MicroPython board" in capsys.readouterr().out
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.startswith("drivestyle 0.")


def test_an_unknown_option_is_shown_with_those_of_its_subcommand(capsys):
    with pytest.raises(SystemExit):
        main(["replay", "a.log", "--dbc", "car.dbc"])
    complaint = capsys.readouterr().err
    assert "unrecognized arguments: --dbc car.dbc" in complaint and "--vehicle V" in complaint


@pytest.mark.parametrize(
    "words",
    [
        "train a.log --styles x",
        "train a.log --styles 1",
        "evaluate a.log --folds x",
        "flash --status-bitrate 5",
    ],
)
def test_a_bad_number_is_told_its_range_before_any_work(words, capsys):
    with pytest.raises(SystemExit):
        main(words.split())
    assert f"{words.split()[-2]}: give a whole number from" in capsys.readouterr().err


def test_a_file_in_the_wrong_place_is_told_its_own(refusal):
    assert "is a folder" in refusal("train", DEMO, "--labels", DATA, "--out", "a.model")
    assert "Give it as --model" in refusal("replay", DATA / "car.model")
    assert "Give it as --vehicle" in refusal("replay", DBC / "demo.toml")
    assert "inspect LOG --dbc" in refusal("replay", DBC / "demo.dbc")
    assert "inspect LOG --dbc" in refusal("inspect", DBC / "demo.dbc")
    assert "inspect LOG --dbc" in refusal("replay", DEMO, "--vehicle", DBC / "demo.dbc")


def test_a_mistyped_channel_of_the_second_bus_is_noted(shared, capsys):
    assert main(["replay", str(shared / "can/rav4.log.gz"), "--channel=can0", "--channel=can7"]) == 0
    assert "no channel can7, only can0, can1" in capsys.readouterr().out


def test_an_unknown_verdict_says_what_it_needs(tmp_path, capsys):
    (tmp_path / "a.csv").write_bytes(TABLE)
    assert main(["replay", "a.csv"]) == 0
    assert "a verdict needs 30 s" in capsys.readouterr().out
