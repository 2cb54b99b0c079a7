import json
from array import array
from pathlib import Path

import pytest

from drivestyle_firmware import store
from drivestyle_firmware.store import SaveClock, Store
from drivestyle_tools.linker.board import board_source
from tests.interpreters import NATIVE_64

STANDINS = Path(__file__).with_name("standins")


@pytest.fixture
def slots(tmp_path):
    return [str(tmp_path / "a"), str(tmp_path / "b")]


def loaded(slots, identity=7, words=3):
    buffer = array("i", [-1] * words)
    Store(slots, identity).load([buffer])
    return buffer.tolist()


def save(slots, *values):
    for value in values:
        slots_now = Store(slots, 7)
        slots_now.load([array("i", [0] * 3)])
        slots_now.save([array("i", [value] * 3)])


@pytest.mark.parametrize("system", ["littlefs", "fat"])
def test_a_cut_at_any_write_or_erase_leaves_the_old_or_the_new(system, tmp_path):
    (tmp_path / "store.py").write_text(board_source(store.__name__, native_bits=0))
    script = (STANDINS / "power_cuts.py").read_text() + f"\nmain({system!r}, 4)"
    printed = NATIVE_64.run(script, tmp_path).splitlines()  # finalisers also report the dead flash
    saves = [json.loads(line) for line in printed if line.startswith("[")]
    assert len(saves) == 4
    for new, outcomes in enumerate(saves, 1):
        assert len(outcomes) >= 10
        assert set(outcomes) == {new - 1, new} and outcomes[-1] == new


def test_the_newest_save_loads(slots):
    save(slots, 1, 2, 3)
    assert loaded(slots) == [3] * 3


def test_any_damaged_byte_falls_back_on_the_save_before(slots):
    save(slots, 1, 2)
    whole = Path(slots[0]).read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            Path(slots[0]).write_bytes(damaged)
            assert loaded(slots) == [1] * 3


def test_the_state_of_another_model_is_never_mixed_in(slots):
    save(slots, 1, 2)
    assert loaded(slots, identity=8) == [-1] * 3
    assert loaded(slots, words=2) == [-1] * 2


@pytest.mark.parametrize(
    ("moving", "saves"), [(lambda s: False, 0), (lambda s: True, 4), (lambda s: s % 10 < 9, 30)]
)
def test_saves_in_an_hour_of_parking_cruising_and_queueing(moving, saves):
    clock = SaveClock()
    assert sum(clock.due(moving(second)) for second in range(3600)) == saves
