"""Draws docs/images/screen.svg from the SSD1306 model: `python -m tests.firmware.screen_picture`."""

import re
import tempfile
from pathlib import Path

from drivestyle_tools.locations import DBC

from .drives import launches_and_stops, steady
from .rig import LOOK, Rig, event

WIDTH, HEIGHT, BORDER = 128, 64, 5


def svg(pictures):
    step = WIDTH + 3 * BORDER
    parts = []
    for number, rows in enumerate(pictures):
        left = number * step + BORDER
        runs = (
            f"M{left + run.start()} {BORDER + y}h{len(run[0])}v1h-{len(run[0])}z"
            for y, row in enumerate(rows)
            for run in re.finditer("#+", row)
        )
        parts.append(
            f'<rect x="{left - BORDER}" width="{step - BORDER}" height="{HEIGHT + 2 * BORDER}" rx="3"/>'
        )
        parts.append(f'<path fill="#dff3ff" shape-rendering="crispEdges" d="{"".join(runs)}"/>')
    width, height = len(pictures) * step - BORDER, HEIGHT + 2 * BORDER
    size = f'width="{2 * width}" height="{2 * height}" viewBox="0 0 {width} {height}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])


def main():
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder, "board"), "pico-mcp2515", screen="ssd1306")
        looks = [event(second + 0.45, LOOK) for second in (0, *range(300, 350), 360)]
        outcome = rig.run([*launches_and_stops(1, 351), *steady(351, 361, 0), *looks], 361)
    no_data, *driving, parked = (rows for _, rows in outcome.noted("picture"))
    with_a_hint = next(rows for rows in driving if "#" in "".join(rows[48:]))
    (DBC.parent / "docs/images/screen.svg").write_text(svg([with_a_hint, parked, no_data]))


if __name__ == "__main__":
    main()
