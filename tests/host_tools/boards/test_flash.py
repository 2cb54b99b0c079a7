"""`drivestyle flash`, through the real mpremote."""

from dataclasses import replace

import pytest

from drivestyle_tools.boards import connection, image
from drivestyle_tools.boards.board_file import load_board
from drivestyle_tools.boards.connection import Connection, Facts, connected
from drivestyle_tools.boards.image import Target, build_image
from drivestyle_tools.boards.install import target_of
from drivestyle_tools.boards.wiring import Options
from drivestyle_tools.cli import main
from drivestyle_tools.errors import UserError
from drivestyle_tools.export import module
from drivestyle_tools.locations import DBC
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.interpreters import NATIVE_64
from tests.serial_interpreter import interpreter_on_pty

PYBOARD = Facts(
    "micropython", (1, 28), "pyboard", "PYBv1.1", 0x1F06, 100_000, 0, True, "/flash", [("/flash", "VfsFat")]
)


def on_board(port, name):
    with connected(port) as link:
        return link.read(name)


@pytest.mark.parametrize("vehicle", ["obd2", "demo-electric"])
def test_the_self_test_gives_a_row_a_second(vehicle, flash):
    status, printed = flash(vehicle)
    assert status == 0 and "Self-test passed: 20 rows" in printed


def test_a_main_py_of_the_users_own_is_replaced_only_when_asked_and_then_kept(flash, port):
    with connected(port) as link:
        link.write("main.py", b"print('mine')\r\n")
    status, printed = flash()
    assert status == 1 and "--replace-main" in printed
    assert (on_board(port, "main.py"), on_board(port, "drivestyle.json")) == (b"print('mine')\r\n", None)
    assert flash("demo", "--replace-main")[0] == 0
    assert flash()[0] == 0
    assert on_board(port, "main_before_drivestyle.py") == b"print('mine')\r\n"


def test_a_second_main_py_does_not_replace_the_copy_of_the_first(flash, port):
    with connected(port) as link:
        link.write("main_before_drivestyle.py", b"first = 1")
        link.write("main.py", b"second = 2")
    status, printed = flash("demo", "--replace-main")
    assert status == 1 and "would be lost" in printed and on_board(port, "main.py") == b"second = 2"


def test_too_little_space_is_refused_before_anything_is_changed(flash, port, monkeypatch):
    assert flash("obd2")[0] == 0
    before = [on_board(port, name) for name in ("main.py", "estimator.bin")]
    monkeypatch.setattr(
        connection, "ROOM", connection.ROOM.replace("os.statvfs(os.getcwd())", "(512, 512, 9, 9, 9)")
    )
    status, printed = flash("j1939")
    assert status == 1 and "more space" in printed
    assert [on_board(port, name) for name in ("main.py", "estimator.bin")] == before


def test_an_interrupted_flash_starts_nothing_and_can_be_run_again(flash, drivestyle, port, monkeypatch):
    def cut_short(link, path, content):
        link.transport.fs_writefile(path, content[:1000])
        raise KeyboardInterrupt

    assert flash()[0] == 0
    with monkeypatch.context() as patch:
        patch.setattr(Connection, "write", cut_short)
        assert flash("obd2")[0] == 130
    assert on_board(port, "main.py") is None
    assert "cut short" in drivestyle("board", "reset")[1]
    assert flash("obd2")[0] == 0


def test_a_board_that_computes_wrongly_fails_the_self_test(flash, port, monkeypatch):
    source = module.board_source
    monkeypatch.setattr(image, "cross_compiled", image.cross_compiled.__wrapped__)
    monkeypatch.setattr(module, "board_source", lambda *a, **k: source(*a, **k).replace("& 2047", "& 1023"))
    status, printed = flash()
    assert status == 1 and "failed the self-test" in printed and on_board(port, "main.py") is None


def test_too_little_ram_is_refused_before_anything_is_copied(tmp_path, capsys):
    NATIVE_64.require()
    (folder := tmp_path / "board").mkdir()
    with interpreter_on_pty(folder, heap_bytes=64 << 10) as port:
        assert main(["flash", "--port", port, "--board", "generic", "--vehicle", "demo"]) == 1
    assert "KiB of RAM free" in capsys.readouterr().err and not any(folder.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--board feather-stm32f405 --vehicle toyota-rav4", "needs 2 CAN buses"),
        ("--board pyboard --vehicle {fd}", "needs CAN FD"),
        ("--board pyboard --vehicle kit", "describes a table"),
        ("--board pyboard --vehicle demo --status-id FA", "100 has an identifier that demo uses"),
        ("--board pyboard --vehicle j1939 --status-id 18FEF177", "18FEF177 has an identifier"),
        ("--board pyboard --vehicle demo --status-id 7FA", "not the first of 12"),
        ("--board pyboard --vehicle demo --status-id nine", "hexadecimal"),
        ("--board pyboard --vehicle demo --poll-obd2", "reads no OBD-II"),
        ("--board pyboard --vehicle demo --status-bus 1", "Add --status-bitrate"),
        ("--board pyboard --vehicle demo --status-bus -1", "give 0 to 1"),
        ("--board pyboard --vehicle demo --status-bus 0 --status-bitrate 250000", "Leave it out"),
        ("--board pico-mcp2515 --vehicle obd2 --poll-obd2", "--crystal-mhz"),
        ("--board generic --vehicle obd2 --poll-obd2", "no CAN driver"),
        ("--board pyboard --vehicle demo", "cannot be opened"),
    ],
)
def test_what_cannot_work_is_refused_before_the_port_is_opened(options, message, tmp_path, capsys):
    fd = tmp_path / "fd.toml"
    dbc = f"dbc = '{DBC / 'demo.dbc'}'"
    fd.write_text(
        f"class = 'car'\n[bus.main]\n{dbc}\ndata_bitrate = 2000000\n[signals]\nspeed = 'MOTION.SPEED'"
    )
    assert main(["flash", "--port", str(tmp_path / "absent"), *options.format(fd=fd).split()]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "fixed", "message"),
    [
        ({"version": (1, 27)}, True, "Install MicroPython 1.28"),
        ({"implementation": "circuitpython", "version": (10, 0)}, True, "runs circuitpython"),
        ({"mpy": 0x1C07}, True, "cannot load .mpy"),
        ({"platform": "rp2"}, True, "not a pyboard"),
        ({"has_can": False}, True, "no machine.CAN"),
        ({}, False, "no ulab"),
    ],
)
def test_an_unfit_interpreter_is_refused(changes, fixed, message):
    with pytest.raises(UserError, match=message):
        target_of("port", load_board("pyboard"), replace(PYBOARD, **changes), fixed)


def test_a_pyboard_saves_only_on_a_card():
    with_card = replace(PYBOARD, folder="/sd", mounts=[*PYBOARD.mounts, ("/sd", "VfsFat")])
    assert target_of("port", load_board("pyboard"), PYBOARD, True) == Target("armv7emsp")
    assert target_of("port", load_board("generic"), PYBOARD, True).saves_in is None
    assert target_of("port", load_board("pyboard"), with_card, True).saves_in == "/sd"


@pytest.mark.parametrize(
    ("board", "architecture", "number"),
    [("pico-mcp2515", "armv6m", 4), ("pyboard", "armv7emsp", 7), ("esp32-mcp2515", "xtensawin", 10)],
)
def test_the_firmware_cross_compiles(board, architecture, number):
    parts = load_board(board), load_vehicle("obd2"), bundled_model("car"), Options(poll_obd2=True)
    assert build_image(*parts, Target(architecture)).files["drivestyle_unit.mpy"][2] >> 2 == number
