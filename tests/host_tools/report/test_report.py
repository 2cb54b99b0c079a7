import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from drivestyle_tools import api
from drivestyle_tools.cli import main
from drivestyle_tools.locations import DATA
from drivestyle_tools.model.behaviour_score import combined_score
from drivestyle_tools.model.file import bundled_model, save_model
from drivestyle_tools.report.colours import style_colour
from drivestyle_tools.report.figures import describe
from drivestyle_tools.report.page import write_report
from drivestyle_tools.report.problems import MEANINGS
from tests.host_tools.browser import PHONE

DASH = "\N{EN DASH}"
TONES = {"careful": 0, "moderate": 1, "aggressive": 2}
LAYOUT = "document.querySelector('[data-plot=timelines]').layout"
VIEW = f"{LAYOUT}.xaxis.range"


@pytest.fixture(scope="module")
def demo():
    return api.replay(DATA / "demo.log.gz")[0]


@pytest.fixture(scope="module")
def demo_report(demo, tmp_path_factory):
    write_report(path := tmp_path_factory.mktemp("report") / "report.html", [demo])
    return path


def write_table(path, seconds, speed_kph=50, **steady):
    time_s = np.arange(seconds)
    columns = {"time_s": time_s, "speed_kph": speed_kph * (1 + 0.4 * np.sin(time_s / 9))}
    columns |= {name: value * (1 + 0.5 * np.cos(time_s / 9)) for name, value in steady.items()}
    np.savetxt(path, np.transpose([*columns.values()]), "%.2f", ",", header=",".join(columns), comments="")
    return path


def show(page, path):
    page.goto(path.as_uri())
    page.wait_for_selector("article:visible[data-plots=drawn]", timeout=120_000)


def unfold(page):
    page.locator("summary").click()
    page.wait_for_selector("details[data-plots=drawn]", timeout=120_000)


def test_the_answers_come_first_and_the_papers_plots_are_folded_away(demo, demo_report, page):
    show(page, demo_report)
    summary = demo.summary
    expect(page.locator(".totals dd:not(.aside)")).to_contain_text(
        [f"{summary['distance_km']:.2f}km", f"{summary['fuel_l']:.3f}L", "s", "10min"]
    )
    expect(page.locator(".verdict")).to_have_text(summary["behaviour"])
    assert sum(int(text[:-1]) for text in page.locator(".shares b").all_inner_texts()) == 100
    expect(page.locator(".events td:last-child")).to_have_text([each["text"] for each in summary["events"]])
    expect(page.locator("h2:visible")).to_contain_text(
        ["Behaviour", "Reasons", "Timelines", "Where the fuel"]
    )
    expect(page.locator(".timelines h2")).to_contain_text("Times count from the log's start")
    assert page.locator(".js-plotly-plot").count() == 1
    unfold(page)
    expect(page.locator("details h2")).to_contain_text(["Clusters", "Forecast", "switching", "words"])
    assert page.locator(".js-plotly-plot").count() == 7
    assert {url for url in page.requests if not url.startswith(("data:", "blob:"))} <= {demo_report.as_uri()}


def test_the_score_and_the_advice_are_the_summarys_and_an_estimate_says_so(demo, demo_report, page, tmp_path):
    page.goto(demo_report.as_uri())
    summary = demo.summary
    expect(page.locator(".score")).to_have_text(str(summary["behaviour_score"]))
    assert (
        sum(map(int, page.locator(".behaviour .number").all_inner_texts()))
        == 100 - summary["behaviour_score"]
    )
    expect(page.locator(".counts dd")).to_have_text(
        [DASH if n is None else str(n) for n in summary["harsh_events"].values()]
    )
    expect(page.locator(".saving .lead b")).to_have_text(f"{summary['avoidable_share']:.0%}")
    expect(page.locator(".advice li")).to_have_text([advice["text"] for advice in summary["advice"]])
    expect(page.locator(".saving td.none")).to_have_text(
        [f"{used:.3f} L" for used in summary["fuel_by_cause_l"].values()]
    )
    expect(page.locator(".saving")).not_to_contain_text("stimate")
    write_report(tmp_path / "report.html", api.replay(write_table(tmp_path / "speed.csv", 400)))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".saving h2")).to_contain_text("Estimated")
    expect(page.locator(".saving td.none")).to_have_count(0)


def test_a_reason_chosen_by_keyboard_is_marked_and_stays_in_view(demo, demo_report, page):
    show(page, demo_report)
    button, event = page.locator(".events button").nth(1), demo.summary["events"][1]
    button.focus()
    page.keyboard.press("Enter")
    expect(page.locator(".chosen")).to_contain_text(event["text"])
    expect(page.locator(".chosen")).to_be_focused()
    (start_s, end_s), (band,) = page.evaluate(VIEW), page.evaluate(f"{LAYOUT}.shapes")
    assert (band["x0"], band["x1"]) == (event["time_s"], event["time_s"] + event["duration_s"])
    assert start_s < band["x0"] < band["x1"] < end_s < start_s + event["duration_s"] + 61
    expect(page.locator(".annotation-text", has_text="Headway, s")).to_be_visible()
    for scrolled_px in (0, 500):
        page.evaluate(f"scrollBy(0, {scrolled_px})")
        expect(page.locator(".chosen")).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("Escape")
    expect(button).to_be_focused()
    expect(button).to_be_in_viewport()

    page.locator(".whole-trip").click()
    assert np.ptp(page.evaluate(VIEW)) == len(demo.rows["time_s"])
    page.get_by_role("button", name="Zoom in").click()
    assert np.ptp(page.evaluate(VIEW)) == pytest.approx(0.4 * len(demo.rows["time_s"]))

    page.locator("[data-plot=timelines] .nsewdrag").nth(1).hover(force=True)
    expect(page.locator(".hovertext", has_text="km/h")).to_contain_text(re.compile(r"^\d+:\d\d, "))
    expect(page.locator(".axistext")).to_be_hidden()


def test_on_a_phone_nothing_is_cut_and_a_swipe_is_left_to_the_page(demo_report, page):
    page.set_viewport_size(PHONE)
    show(page, demo_report)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator(".labels li").count() == 3
    rights = page.locator(".legend li, .annotation-text").evaluate_all(
        "parts => parts.map((part) => part.getBoundingClientRect().right)"
    )
    assert max(rights) < PHONE["width"] - 20
    assert (
        page.locator(".nsewdrag")
        .nth(1)
        .evaluate("area => area.dispatchEvent(new Event('touchstart', { bubbles: true, cancelable: true }))")
    )


@pytest.mark.chromium_only
def test_a_swipe_over_a_plot_scrolls(demo_report, page):
    page.set_viewport_size(PHONE)
    touch = page.context.new_cdp_session(page)
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    show(page, demo_report)
    lane = page.locator(".nsewdrag").nth(1)
    lane.evaluate("lane => lane.scrollIntoView({ block: 'center' })")
    before_px, at = page.evaluate("scrollY"), lane.bounding_box()
    for kind, up_px in [("touchStart", 0), *(("touchMove", 30 * step) for step in range(1, 8))]:
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": at["y"] + 50 - up_px}]}
        )
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function(f"() => scrollY > {before_px + 100}")
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": False})


@pytest.mark.chromium_only
def test_the_theme_follows_the_device_and_paper_gets_whole_plots_in_the_light_one(demo_report, page):
    def is_light(part, colour):
        return page.evaluate(
            f"getComputedStyle(document.querySelector('{part}')).{colour}.match(/\\d+/)[0] > 128"
        )

    page.set_viewport_size({"width": 1400, "height": 900})
    page.emulate_media(color_scheme="dark")
    show(page, demo_report)
    assert is_light("h1", "color") and is_light(".annotation-text", "fill")
    assert not is_light("body", "backgroundColor")
    page.emulate_media(media="print")
    page.add_style_tag(content="body { width: 190mm }")  # A4, less its margins
    assert not is_light("h1", "color") and not is_light(".annotation-text", "fill")
    card, lane = page.evaluate(
        "['.timelines', '.nsewdrag'].map((part) => document.querySelector(part).getBoundingClientRect())"
    )
    page.emulate_media(media="screen", color_scheme="light")
    assert card["x"] + 0.8 * card["width"] < lane["x"] + lane["width"] < card["x"] + card["width"]
    assert card["height"] < 1040


def test_the_figures_agree_with_the_rows(demo):
    trip = describe(demo.summary, demo.rows, TONES)
    plots = trip["plots"]
    values = np.frombuffer(trip["values"], "<f4").reshape(len(plots["columns"]), -1) / plots["steps_per_unit"]
    headway_s = values[plots["columns"].index("headway_s")]
    following = np.isfinite(headway_s)
    gap_m = headway_s * demo.rows["speed_kph"] / 3.6
    assert following.sum() > 100
    assert gap_m[following] == pytest.approx(demo.rows["lead_distance_m"][following], abs=0.2)
    names, speed = demo.rows["style_name"], demo.rows["speed_kph"]
    for style in plots["styles"]:
        assert style["share"] == pytest.approx(demo.summary["style_share"][style["name"]], abs=1e-5)
    assert sum(style["used"] for style in plots["styles"]) == pytest.approx(demo.summary["fuel_l"], rel=0.01)
    assert np.sum(trip["switches"]) == np.sum(
        (names[1:] != names[:-1]) & (names[1:] != "") & (names[:-1] != "")
    )
    error = np.sqrt(np.nanmean((demo.rows["next_speed_kph"][:-1] - speed[1:]) ** 2))
    assert plots["signals"][0]["forecast"]["error"] == pytest.approx(error)


def test_trips_sort_with_the_unknown_last_and_litres_apart_from_kwh(page, tmp_path):
    trips = [
        *api.replay(write_table(tmp_path / "long.csv", 1000, fuel_lph=40)),
        *api.replay(write_table(tmp_path / "bare.csv", 2)),
        *api.replay(write_table(tmp_path / "short.csv", 200, fuel_lph=40)),
        *api.replay(write_table(tmp_path / "battery.csv", 600, power_kw=30), "table-electric"),
    ]
    write_report(tmp_path / "report.html", trips)
    page.goto((tmp_path / "report.html").as_uri())
    for order in (["short", "long", "bare", "battery"], ["long", "short", "bare", "battery"]):
        page.get_by_role("button", name="Fuel, L").click()
        expect(page.locator("#trips a")).to_have_text([f"{name}.csv" for name in order])
    for label, name in (("Fuel, L", "fuel_l"), ("Energy, kWh", "energy_kwh"), ("km", "distance_km")):
        total = page.locator(f'tfoot [data-label="{label}"]').get_attribute("data-value")
        assert float(total) == pytest.approx(sum(trip.summary.get(name) or 0 for trip in trips))
    page.get_by_role("button", name="Score").click()
    scores = sorted(trip.summary["behaviour_score"] for trip in trips if trip.summary["behaviour_evidence"])
    expect(page.locator('#trips tbody [data-label="Score"]')).to_contain_text([*map(str, scores), DASH])
    together = combined_score([trip.summary["behaviour_evidence"] for trip in trips])
    expect(page.locator('#trips tfoot [data-label="Score"]')).to_have_text(str(together))
    page.set_viewport_size(PHONE)
    rights = page.locator("#trips td").evaluate_all(
        "cells => cells.map((c) => c.getBoundingClientRect().right)"
    )
    assert max(rights) < PHONE["width"]

    page.get_by_role("link", name="bare.csv").click()
    expect(page.locator(".totals:visible dd:not(.aside)").nth(1)).to_have_text(DASH)
    page.get_by_role("link", name="All trips").click()
    page.get_by_role("link", name="battery.csv").click()
    page.wait_for_selector("#trip-4[data-plots=drawn]", timeout=120_000)
    expect(page.locator("h2:visible", has_text="Where the energy went")).to_be_visible()


def test_the_way_back_keeps_the_place_and_the_sort_and_failed_logs_are_named(page, tmp_path):
    logs = [write_table(tmp_path / f"{number}.csv", 5 + number) for number in range(30)]
    (tmp_path / "<b>broken.csv").write_text("nothing\n")
    report = tmp_path / "report.html"
    assert main(["replay", *map(str, logs), str(tmp_path / "<b>broken.csv"), "--report", str(report)]) == 1
    page.goto(report.as_uri())
    expect(page.locator("#failures li")).to_contain_text("<b>broken.csv")
    for _ in range(2):
        page.get_by_role("button", name="Time").click()
    link = page.get_by_role("link", name="4.csv", exact=True)
    link.scroll_into_view_if_needed()
    place_px = page.evaluate("scrollY")
    assert place_px > 300
    for go_back in (
        page.get_by_role("link", name="All trips").click,
        lambda: page.evaluate("history.back()"),
    ):
        link.click()
        expect(page.locator("h1:visible")).to_have_text("4.csv")
        go_back()
        expect(link).to_be_focused()
        expect(page.locator("#trips a").first).to_have_text("29.csv")
        assert page.evaluate("scrollY") == place_px


def test_a_slow_log_says_why_it_has_no_verdict_and_promises_nothing_that_it_lacks(tmp_path):
    log = tmp_path / "slow.csv"
    log.write_text("time_s,speed_kph\n" + "".join(f"{7 * row},50\n" for row in range(40)))
    write_report(tmp_path / "report.html", api.replay(log))
    text = (
        (tmp_path / "report.html")
        .read_text(encoding="utf-8")
        .partition("<article")[2]
        .partition("<script")[0]
    )
    assert text.index("Speed comes once in") < text.index("<h2>Behaviour")
    for absent in ("<h2>Forecast", "dotted line", "<h2>Reasons", "<h2>Data problems"):
        assert absent not in text


def test_every_problem_in_the_manual_has_a_meaning(demo):
    manual = "".join(page.read_text() for page in Path(__file__).parents[3].glob("docs/*.md"))
    tables = re.findall(r"^\| (?:Problem|Counter) \|.*\n((?:\|.*\n)+)", manual, re.MULTILINE)
    names = {
        name for row in "".join(tables).splitlines() for name in re.findall(r"`(\w+)`", row.split("|")[1])
    }
    assert {"cut_rows", "cut_lines"} <= names
    assert not (names | demo.summary["problems"].keys()) - MEANINGS.keys()


def test_a_styles_colour_follows_its_name_and_differs_from_its_neighbours(demo):
    reranked = demo.summary | {
        "economy_ranks": {name: -rank for name, rank in demo.summary["economy_ranks"].items()}
    }
    one, other = (
        describe(summary, demo.rows, TONES)["plots"]["styles"] for summary in (demo.summary, reranked)
    )
    assert [style["colour"] for style in one] == [style["colour"] for style in reversed(other)]
    twins = [
        "cruising near 70 km/h",
        "cruising near 100 km/h",
        "braking, light load",
        "braking, heavy load",
        "x",
    ]
    for names in (twins, *(bundled_model(kind).style.names for kind in ("car", "heavy", "electric"))):
        assert len(set(map(style_colour, names))) == len(names)


def test_names_stay_text_in_the_report_and_the_rows(page, tmp_path):
    names = ["<b id=made>x</b>", "=1+1\"'>", "<a href=x>%{x}"]
    car = bundled_model("car")
    styles = [f"</script><b id=made>{n}" for n in range(len(car.style.names))]
    behaviour = replace(
        car.behaviour, labels=tuple(names), ranking=replace(car.behaviour.ranking, order=tuple(names))
    )
    save_model(
        tmp_path / "m.model", replace(car, style=replace(car.style, names=tuple(styles)), behaviour=behaviour)
    )
    log = write_table(tmp_path / "=<b id=made>{{7}}&amp;.csv", 120, fuel_lph=5)
    report, rows = tmp_path / "report.html", tmp_path / "rows.csv"
    words = ["replay", log, "--model", tmp_path / "m.model", "--report", report, "--out", rows]
    assert main([*map(str, words)]) == 0
    show(page, report)
    expect(page.locator("h1")).to_have_text(log.name)
    unfold(page)
    assert page.locator(".shares bdi").all_inner_texts() == names
    expect(page.locator("[data-plot=timelines] text", has_text="</script><b id=made>").first).to_be_visible()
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
