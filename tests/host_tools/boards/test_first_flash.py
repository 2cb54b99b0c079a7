"""A board as it comes from its maker: with USB mass storage on, or with a card in it."""

import os

import pytest

from drivestyle_tools.boards import connection
from drivestyle_tools.boards.board_file import load_board
from drivestyle_tools.boards.cabin import cabin_settings, try_cabin
from drivestyle_tools.boards.connection import connected
from drivestyle_tools.boards.image import Target, build_image
from drivestyle_tools.boards.wiring import Options
from drivestyle_tools.commands.flash import pin
from drivestyle_tools.errors import UserError
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.vehicles.vehicle import load_vehicle

pytestmark = pytest.mark.skipif("BOARD_PORT" in os.environ, reason="these disguise the desktop interpreter")

PYB = """
import os
mode, files_while_on = 'VCP+MSC', None
def delay(ms): pass
def usb_mode(*new):
    global mode, files_while_on
    if new and {obeys}:
        files_while_on, mode = files_while_on or sorted(os.listdir()), new[0]
    return mode
"""
BOOT_LINE = "import pyb; pyb.usb_mode('VCP')"


@pytest.mark.parametrize("obeys", [True, False])
def test_nothing_is_written_while_usb_mass_storage_is_on(obeys, drivestyle, port, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "END_MASS_STORAGE_S", 0.1)
    files = tmp_path / "board"
    (files / "pyb.py").write_text(PYB.format(obeys=obeys))
    (files / "boot.py").write_text(mine := "import pyb\npyb.usb_mode('VCP+MSC')\n")
    (board := tmp_path / "board.toml").write_text(f'name = "mine"\nboot = "{BOOT_LINE}"\n')
    status, printed = drivestyle("flash", "--board", board, "--vehicle", "demo")
    if obeys:
        with connected(port) as link:
            assert link.ask("import pyb; print(pyb.files_while_on)") == ["boot.py", "pyb.py"]
        assert status == 0 and (files / "boot.py").read_text() == f"{BOOT_LINE}\n{mine}"
    else:
        assert status == 1 and "was not changed" in printed and len(list(files.iterdir())) == 2


def test_a_teensy_with_a_card_is_flashed_in_its_flash_and_starts_from_there(flash, port, tmp_path):
    with connected(port) as link:
        for name in ("flash", "sdcard"):
            (tmp_path / name).mkdir()
            link.run(f"import vfs; vfs.mount(vfs.VfsPosix({str(tmp_path / name)!r}), '/{name}')")
        link.run("import os; os.chdir('/sdcard')")
    status, printed = flash()
    assert status == 0 and "no safe place" not in printed
    assert (tmp_path / "flash/main.py").exists() and not any((tmp_path / "sdcard").iterdir())
    parts = load_board("teensy-4.1"), load_vehicle("demo"), bundled_model("car"), Options(), Target("")
    assert "SKIPSD" in build_image(*parts).files


MACHINE = """
class Pin:
    OUT = 1
    def __init__(self, number, *_, **__):
        if number > 29:
            raise ValueError('invalid pin')
class I2C:
    def __init__(self, *_, **__): pass
    def writeto(self, address, data):
        if address != {address}:
            raise OSError(19)
"""


@pytest.mark.parametrize(("address", "news"), [(0x3D, "The screen answers"), (0x50, "No screen answers")])
def test_the_screen_and_the_pins_are_tried_before_flashing(address, news, port, tmp_path):
    (tmp_path / "board/machine.py").write_text(MACHINE.format(address=address))
    options = Options(screen="ssd1306", buzzer=pin("gp22"))
    settings = cabin_settings(load_board("pico-mcp2515"), bundled_model("car"), options)
    with connected(port) as link:
        assert news in try_cabin(link, settings)
        with pytest.raises(UserError, match=r"no output pin 40\. Check --warning-led"):
            try_cabin(link, settings | {"warning_led": 40})
