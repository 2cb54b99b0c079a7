"""The three edits of docs/adding-a-signal.md, made in a copy of the project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("edge", "firmware", "host_tools")


def test_a_signal_that_is_added_as_the_page_says_shows_in_inspect(tmp_path):
    for folder in (*PACKAGES, "dbc"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    page = (ROOT / "docs" / "adding-a-signal.md").read_text()
    steps = re.findall(
        r"^\d\. .*?`([\w/]+\.(?:py|toml))`.*?```\w+\n +(.*?)\n", page, re.DOTALL | re.MULTILINE
    )
    for (name, line), neighbour in zip(steps, ("    GEAR,", '    "gear":', "gear ="), strict=True):
        text = (tmp_path / name).read_text().replace(f"\n{neighbour}", f"\n{line}\n{neighbour}")
        (tmp_path / name).write_text(
            re.sub(r"(?<=SIGNAL_COUNT = )\d+", lambda old: f"{int(old[0]) + 1}", text)
        )

    rows = [f"{time},50,{-12.5 if time < 10 else 9999}" for time in range(40)]
    (tmp_path / "a.csv").write_text("\n".join(["time_s,speed_kph,steering_deg", *rows, ""]))
    path = os.pathsep.join(str(tmp_path / each) for each in PACKAGES)
    printed = subprocess.check_output(
        [sys.executable, "-m", "drivestyle_tools", "inspect", "a.csv"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path, "NUMBA_DISABLE_JIT": "1"},
        text=True,
    )
    assert re.search(r"steering angle +1.0 Hz +4\d% +steering_deg", printed), printed
    assert "out of range 30" in printed and "Steering angle was known for only" in printed
