import pytest

from drivestyle_tools.boards.mcp2515 import setup_writes
from drivestyle_tools.errors import UserError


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
