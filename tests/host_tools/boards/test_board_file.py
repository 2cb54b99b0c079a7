import pytest

from drivestyle_tools.boards.board_file import BUILT_IN, built_in_boards, load_board
from drivestyle_tools.errors import UserError


@pytest.mark.parametrize("name", built_in_boards())
def test_a_built_in_board_loads_also_as_a_copy_saved_on_windows(name, tmp_path):
    copy = tmp_path / "mine.toml"
    copy.write_text((BUILT_IN / f"{name}.toml").read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_board(str(copy)) == load_board(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("driver = ", "not TOML"),
        ("drivr = 'mcp2515'", "drivr is not a setting"),
        ("driver = 'twai'", "machine_can or mcp2515"),
        ("filters = 0", "filters cannot be 0"),
        ("crystal_hz = '8 MHz'", "crystal_hz cannot be"),
        ("driver = 'mcp2515'\n[[buses]]\nspi = 0", "needs just cs, int"),
        ("driver = 'machine_can'\n[[buses]]\ncontroller = '1'", "without quotes"),
        ("driver = 'machine_can'" + "\n[[buses]]\ncontroller = 1" * 3, "serves 2"),
        ("oldest_micropython = ['1.28']", r"like \[1, 28\]"),
    ],
)
def test_a_faulty_board_file_is_refused_with_the_cause(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(f"name = 'mine'\n{text}")
    with pytest.raises(UserError, match=message):
        load_board(str(tmp_path / "mine.toml"))


def test_an_unknown_board_lists_the_known():
    with pytest.raises(UserError, match="pico-mcp2515"):
        load_board("pico")
