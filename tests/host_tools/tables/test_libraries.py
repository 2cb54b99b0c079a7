"""pyarrow is slow to load, and absent from 32-bit systems."""

import subprocess
import sys

import pytest

WITHOUT_PYARROW = """
import sys
sys.modules["pyarrow"] = sys.modules["asammdf"] = None
from drivestyle_tools.cli import main
sys.exit(main())
"""


@pytest.mark.parametrize("command", ["replay", "inspect"])
def test_logs_need_no_pyarrow_and_tables_say_that_they_do(tmp_path, command):
    def run(lines):
        (tmp_path / "a").write_text("\n".join([*lines, ""]))
        words = [sys.executable, "-c", WITHOUT_PYARROW, command, tmp_path / "a"]
        return subprocess.run(words, capture_output=True, text=True)

    assert run(f"({second}.0) can0 18FEF100#FF0048FFFFFFFFFF" for second in range(9)).returncode == 0
    assert "tables need pyarrow" in run(["time_s,speed_kph", "0,1"]).stderr
