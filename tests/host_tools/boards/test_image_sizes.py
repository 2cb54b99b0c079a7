"""Every built-in vehicle fits the smallest boards. Free heaps are those of stock MicroPython, emulated."""

import pytest

from drivestyle_tools.boards.board_file import load_board
from drivestyle_tools.boards.image import WORKING_ROOM_BYTES, Target, build_image
from drivestyle_tools.boards.install import SPARE_BYTES
from drivestyle_tools.boards.wiring import Options
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.vehicles.profile_file import built_in_names
from drivestyle_tools.vehicles.vehicle import load_vehicle

ON_CAN = [name for name in built_in_names() if load_vehicle(name).buses]
PYBOARD, PYBOARD_FILES_BYTES = Target("armv7emsp", free_bytes=101_200), 92_160
PICO = Target("armv6m", saves_in="", free_bytes=241_792)


def image_of(board, name, target):
    vehicle = load_vehicle(name)
    model, options = (
        bundled_model(vehicle.profile.vehicle_class),
        Options(poll_obd2=name == "obd2" and board != "generic"),
    )
    return build_image(load_board(board), vehicle, model, options, target)


@pytest.mark.parametrize("vehicle", ON_CAN)
def test_it_fits_a_pyboard_without_a_card(vehicle):
    image = image_of("pyboard", vehicle, PYBOARD)
    assert image.heap_bytes + WORKING_ROOM_BYTES <= PYBOARD.free_bytes
    sectors = sum(-(-len(content) // 512) for content in (*image.files.values(), image.main))
    assert 512 * sectors + SPARE_BYTES <= PYBOARD_FILES_BYTES - 8192


@pytest.mark.parametrize("vehicle", ON_CAN)
def test_it_takes_at_most_72_kib_without_a_driver(vehicle):
    assert image_of("generic", vehicle, Target("armv7emsp")).heap_bytes <= 72 << 10


def test_a_board_with_room_keeps_all_its_machine_code():
    units = [image_of("pico-mcp2515", name, PICO).files["drivestyle_unit.mpy"] for name in ("demo", "j1939")]
    short = image_of("pico-mcp2515", "j1939", Target("armv6m", free_bytes=100_000))
    assert units[0] == units[1] and len(short.files["drivestyle_unit.mpy"]) < len(units[1])
