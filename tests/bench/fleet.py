"""A large history: adding to it, `drivestyle fleet`, and opening its page.

The trips are copies of the simulated demo drive's summary, with their figures varied at random.
"""

import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from .measure import DRIVESTYLE, best_of, cost_of, report

SIZES = ((5000, 140), (50_000, 1400), (50_000, 10_000))  # trips, drivers
MAX_S, MAX_MB, MAX_PAGE_MB = 3, 500, 10


def make_history(path, trips, drivers):
    import numpy as np

    from drivestyle_tools import api
    from drivestyle_tools.history.file import add_trips
    from drivestyle_tools.history.identity import Identity, digest
    from drivestyle_tools.locations import DATA

    demo, random = api.replay(DATA / "demo.log.gz")[0].summary, np.random.default_rng(0)
    evidence = demo["behaviour_evidence"]

    def varied(number):
        harshness, length = random.uniform(-1, 2), random.uniform(0.3, 3)
        by_cause = {cause: round(value * harshness) for cause, value in evidence["by_cause"].items()}
        started = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=365 * number / trips)
        return demo | {
            **{
                name: demo[name] * length
                for name in ("distance_km", "duration_s", "fuel_l", "avoidable_fuel_l")
            },
            "driver": f"Driver {number % drivers}",
            "started": started.isoformat(timespec="seconds"),
            "behaviour_evidence": evidence | {"by_cause": by_cause},
        }

    add_trips(Path(path), ((varied(n), Identity(digest(n), digest(n))) for n in range(trips)))


def seconds_until_usable(page_path):
    """The CPU time of the page's process, from asking for the page until its drivers have been sorted."""
    from playwright.sync_api import sync_playwright

    from tests.host_tools.browser import launch

    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        page.goto(page_path.as_uri())
        page.evaluate("document.querySelector('#drivers thead button').click(), document.body.offsetHeight")
        metrics = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
        return metrics["ProcessTime"]


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, pages = Path(name), {}
        for trips, drivers in SIZES:
            history, size = folder / f"{trips}-{drivers}.sqlite", f"{trips:,} trips, {drivers:,} drivers"
            subprocess.run(
                [sys.executable, "-m", __spec__.name, history, str(trips), str(drivers)], check=True
            )
            pages[size] = history.with_suffix(".html")
            outputs = ("--report", pages[size], "--summary", folder / "f.json", "--out", folder / "f.csv")
            cost = best_of(2, DRIVESTYLE, "fleet", history, *outputs)
            figures = f"{cost.cpu_s:6.2f} s   {cost.peak_mb:.0f} MB, for all three outputs"
            report(size, figures, f"{MAX_S} s, {MAX_MB} MB", cost.cpu_s < MAX_S and cost.peak_mb < MAX_MB)
        merging = cost_of(DRIVESTYLE, "history", "merge", history, "--into", folder / "merged.sqlite")
        stored_mb = history.stat().st_size / 1e6
        print(f"Merging {trips:,} trips takes {merging.cpu_s:.1f} s. They fill {stored_mb:.0f} MB.")
        for size, page in pages.items():
            page_mb, usable_s = page.stat().st_size / 1e6, seconds_until_usable(page)
            figures = f"{usable_s:6.2f} s   to open and sort its page of {page_mb:.1f} MB"
            report(size, figures, f"{MAX_S} s, {MAX_PAGE_MB} MB", usable_s < MAX_S and page_mb < MAX_PAGE_MB)


if __name__ == "__main__":
    if sys.argv[1:]:  # in a process of its own, so that this one stays small
        make_history(sys.argv[1], *map(int, sys.argv[2:]))
    else:
        main()
