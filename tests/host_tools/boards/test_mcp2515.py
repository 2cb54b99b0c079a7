import random

import pytest

from drivestyle.sensing.frames import EXTENDED
from drivestyle_firmware.mcp2515_frames import sieve_key
from drivestyle_tools.boards.board_file import load_board
from drivestyle_tools.boards.filters import identifier_bits
from drivestyle_tools.boards.mcp2515 import setup_writes, sieve
from drivestyle_tools.boards.wiring import overload_warnings
from drivestyle_tools.errors import UserError
from drivestyle_tools.vehicles.vehicle import load_vehicle


@pytest.mark.parametrize("crystal_hz", [8_000_000, 16_000_000, 20_000_000])
@pytest.mark.parametrize("bitrate", [125_000, 250_000, 500_000])
def test_the_bit_timing_is_exact_and_within_the_data_sheets_rules(crystal_hz, bitrate):
    _, cnf3, cnf2, cnf1 = setup_writes(crystal_hz, bitrate, [(0x100, 0x7FF)])[-1]
    propagation, phase_1, phase_2 = (cnf2 & 7) + 1, (cnf2 >> 3 & 7) + 1, (cnf3 & 7) + 1
    quanta = 1 + propagation + phase_1 + phase_2
    assert crystal_hz == bitrate * 2 * ((cnf1 & 63) + 1) * quanta
    assert propagation + phase_1 >= phase_2 > (cnf1 >> 6) + 1
    assert 0.7 <= 1 - phase_2 / quanta <= 0.8


def test_a_crystal_that_is_too_slow_is_refused():
    with pytest.raises(UserError, match="16 MHz"):
        setup_writes(8_000_000, 1_000_000, [(0x100, 0x7FF)])


@pytest.mark.parametrize("name", ["toyota-rav4", "j1939", "obd2"])
def test_the_sieve_passes_every_wanted_identifier_and_few_others(name):
    filters = load_vehicle(name).filters(0)
    bits = int.from_bytes(sieve(filters), "little")
    for can_id, mask in filters:
        for noise in random.Random(0).choices(range(EXTENDED), k=200):
            assert bits >> sieve_key(can_id | noise & identifier_bits(can_id) & ~mask) & 1
    assert bits.bit_count() <= 16


@pytest.mark.parametrize(
    ("board", "vehicle", "pause_us", "warned"),
    [
        ("esp32-mcp2515", "toyota-rav4", 2000, 2),
        ("esp32-mcp2515", "toyota-rav4", 400, 0),
        ("esp32-mcp2515", "obd2", 2000, 0),
        ("pico-mcp2515", "toyota-rav4", 2000, 0),
    ],
)
def test_flash_warns_where_bursts_exceed_what_a_board_can_take(board, vehicle, pause_us, warned):
    warnings = overload_warnings(load_board(board), load_vehicle(vehicle), pause_us)
    assert len(warnings) == warned and all("safe up to 1,000 frames a second" in text for text in warnings)
