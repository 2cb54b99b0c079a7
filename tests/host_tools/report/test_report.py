import csv
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from drivestyle_tools import api
from drivestyle_tools.cli import main
from drivestyle_tools.locations import DATA
from drivestyle_tools.model.file import bundled_model, save_model
from drivestyle_tools.report.figures import describe
from drivestyle_tools.report.page import write_report
from tests.host_tools.browser import PHONE

DASH = "\N{EN DASH}"
TONES = {"careful": 0, "moderate": 1, "aggressive": 2}
VIEW = "document.querySelector('[data-plot=timelines]').layout.xaxis.range"


@pytest.fixture(scope="module")
def demo():
    return api.replay(DATA / "demo.log.gz")[0]


def write_table(path, seconds, speed_kph=50, **steady):
    time_s = np.arange(seconds)
    columns = {"time_s": time_s, "speed_kph": speed_kph * (1 + 0.4 * np.sin(time_s / 9))}
    columns |= {name: value * (1 + 0.5 * np.cos(time_s / 9)) for name, value in steady.items()}
    np.savetxt(path, np.transpose([*columns.values()]), "%.2f", ",", header=",".join(columns), comments="")
    return path


def show(page, path):
    page.goto(path.as_uri())
    page.wait_for_selector("article:visible[data-plots=drawn]", timeout=120_000)


def test_the_answers_come_first_and_a_reason_zooms_the_timelines(demo, page, tmp_path):
    write_report(path := tmp_path / "report.html", [demo])
    show(page, path)
    summary = demo.summary
    expect(page.locator(".totals dd:not(.aside)")).to_contain_text(
        [f"{summary['distance_km']:.2f}km", f"{summary['fuel_l']:.3f}L", "s", "10min"]
    )
    expect(page.locator(".verdict")).to_have_text(summary["behaviour"])
    expect(page.locator(".events td:last-child")).to_have_text([each["text"] for each in summary["events"]])
    expect(page.locator("h2")).to_contain_text(
        [
            "Behaviour",
            "Reasons",
            "Where the fuel",
            "Timelines",
            "Clusters",
            "Forecast",
            "switching",
            "words",
            "problems",
        ]
    )
    assert page.locator(".js-plotly-plot").count() == 8
    assert [url for url in page.requests if not url.startswith(("data:", "blob:"))] == [path.as_uri()]

    page.locator(".events button").nth(1).click()
    (start_s, end_s), event = page.evaluate(VIEW), summary["events"][1]
    assert start_s < event["time_s"] < end_s < start_s + event["duration_s"] + 61
    page.locator(".whole-trip").click()
    assert np.ptp(page.evaluate(VIEW)) == len(demo.rows["time_s"])

    page.set_viewport_size(PHONE)
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def test_the_figures_agree_with_the_rows(demo):
    plots = describe(demo.summary, demo.rows, TONES)["plots"]
    names, speed = demo.rows["style_name"], demo.rows["speed_kph"]
    for style in plots["styles"]:
        assert style["share"] == pytest.approx(demo.summary["style_share"][style["name"]], abs=1e-5)
    assert sum(style["used"] for style in plots["styles"]) == pytest.approx(demo.summary["fuel_l"], rel=0.01)
    assert np.sum(plots["switches"]) == np.sum(
        (names[1:] != names[:-1]) & (names[1:] != "") & (names[:-1] != "")
    )
    error = np.sqrt(np.nanmean((demo.rows["next_speed_kph"][:-1] - speed[1:]) ** 2))
    assert plots["signals"][0]["forecast"]["error"] == pytest.approx(error)


def test_trips_sort_by_value_with_the_unknown_last_and_keep_their_own_units(page, tmp_path):
    trips = [
        *api.replay(write_table(tmp_path / "long.csv", 1000, fuel_lph=40)),
        *api.replay(write_table(tmp_path / "bare.csv", 2)),
        *api.replay(write_table(tmp_path / "short.csv", 200, fuel_lph=40)),
        *api.replay(write_table(tmp_path / "battery.csv", 60, power_kw=-9), "table-electric"),
    ]
    write_report(tmp_path / "report.html", trips)
    page.goto((tmp_path / "report.html#trip-2").as_uri().replace("%23", "#"))
    expect(page.locator("h1:visible")).to_have_text("bare.csv")
    expect(page.locator(".totals:visible dd:not(.aside)").nth(1)).to_have_text(DASH)
    for order in (["battery", "short", "long", "bare"], ["long", "short", "battery", "bare"]):
        page.get_by_role("button", name="Used").click()
        expect(page.locator("#trips a")).to_have_text([f"{name}.csv" for name in order])
    expect(page.locator("#trips td:nth-child(6)")).to_contain_text([" L", " L", " kWh", DASH])
    page.get_by_role("link", name="battery.csv").click()
    page.wait_for_selector("#trip-4[data-plots=drawn]", timeout=120_000)
    expect(page.locator("h2:visible").nth(3)).to_contain_text("Where the energy went")


def test_a_slow_log_says_why_it_has_no_verdict_and_shows_no_empty_plot(shared, tmp_path):
    write_report(tmp_path / "report.html", api.replay(shared / "can/obd2-32min.log.gz"))
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert text.index("Speed comes once in") < text.index("<h2>Behaviour")
    assert "<h2>Clusters" in text and "<h2>Forecast" not in text and "No event stood out" not in text


def test_names_stay_text_in_the_report_and_the_rows(page, tmp_path):
    names = ["<b id=made>x</b>", "=1+1\"'>", "<a href=x>%{x}"]
    car = bundled_model("car")
    styles = [f"</script><b id=made>{n}" for n in range(len(car.style.names))]
    behaviour = type(car.behaviour).from_json(car.behaviour.to_json() | {"labels": names})
    save_model(
        tmp_path / "m.model", replace(car, style=replace(car.style, names=tuple(styles)), behaviour=behaviour)
    )
    log = write_table(tmp_path / "=<b id=made>{{7}}&amp;.csv", 120, fuel_lph=5)
    report, rows = tmp_path / "report.html", tmp_path / "rows.csv"
    words = ["replay", log, "--model", tmp_path / "m.model", "--report", report, "--out", rows]
    assert main([*map(str, words)]) == 0
    show(page, report)
    expect(page.locator("h1")).to_have_text(log.name)
    expect(page.locator(".behaviour th")).to_have_text(names)
    expect(page.locator("[data-plot=switches] .ytick").first).to_contain_text("</script><b id=made>")
    expect(page.locator(".annotation-text", has_text="Behaviour")).to_contain_text(names[2])
    assert page.locator("#made, svg a").count() == 0
    with rows.open(newline="", encoding="utf-8") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]


def test_ten_hours_fit_in_ten_megabytes(demo, tmp_path):
    """With noise, since the demo drive sixty times over would compress as no real one does."""
    rows = {name: np.tile(column, 60) for name, column in demo.rows.items()}
    for name, column in rows.items():
        if column.dtype == float and name != "economy_rank":
            column += np.random.default_rng(len(name)).normal(size=len(column))
    write_report(tmp_path / "report.html", [api.Trip(demo.summary, rows)])
    assert (tmp_path / "report.html").stat().st_size < 10e6
