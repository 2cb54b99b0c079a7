import threading
import time

import pytest
from playwright.sync_api import expect

from drivestyle_tools.display.server import serving
from drivestyle_tools.display.status import Status
from tests.host_tools.browser import PANEL, PHONE

LABELS = ["aggressive", "moderate", "careful"]
MOVING = {"time_s": 0, "speed_kph": 50.0, "behaviour": "careful", "economy": 0.8, "hint": None}
TRIP = {
    "duration_s": 4520,
    "distance_km": 64.2,
    "fuel_l": 4.31,
    "idle_s": 260,
    "behaviour": "moderate",
    "behaviour_share": {"aggressive": 0.12, "moderate": 0.57, "careful": 0.31},
}
on_both_screens = pytest.mark.parametrize("screen", [PANEL, PHONE], ids=["panel", "phone"])

# Text that is cut by the screen's edge or lies on other text, and anything that scrolls or takes input.
LAYOUT_FAULTS = """() => {
  const texts = [...document.querySelectorAll("h1, p, dt, dd, li, header")]
    .filter((part) => part.checkVisibility() && part.textContent)
    .map((part) => [part.textContent, part.getBoundingClientRect()]);
  const apart = (a, b) =>
    Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) < 1;
  const root = document.documentElement;
  return [
    ...texts.filter(([, at]) =>
      at.left < 0 || at.top < 0 || at.right > innerWidth || at.bottom > innerHeight),
    ...texts.filter(([, at], i) => texts.slice(0, i).some(([, other]) => !apart(at, other))),
    ...(root.scrollHeight > innerHeight || root.scrollWidth > innerWidth ? ["scrolls"] : []),
    ...document.querySelectorAll("a, button, input, select"),
    ...document.getAnimations().filter((animation) => animation.effect.getTiming().iterations > 1),
  ];
}"""


class Vehicle(Status):
    """Keeps talking until told to stop."""

    def __init__(self, labels=LABELS):
        super().__init__(labels)
        self.talking, self.ended = True, threading.Event()
        self.drive()

    def drive(self, trip=TRIP, **row):
        self.show(MOVING | row, trip)

    def __enter__(self):
        threading.Thread(target=self._talk, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.ended.set()

    def _talk(self):
        while not self.ended.wait(0.05):
            if self.talking:
                self.heard()


@pytest.fixture
def vehicle(page, screen):
    page.set_viewport_size(screen)
    with Vehicle() as vehicle, serving(vehicle, "127.0.0.1", 0) as vehicle.url:
        page.goto(vehicle.url)
        expect(page.locator("#word")).to_have_text("careful")
        yield vehicle


def seconds_until_no_data(page):
    return page.evaluate("""async () => {
      const start = performance.now();
      while (document.body.dataset.state !== "no_data" && performance.now() - start < 5000)
        await new Promise((resolve) => setTimeout(resolve, 10));
      return (performance.now() - start) / 1000;
    }""")


@on_both_screens
def test_moving_shows_one_word_its_shape_the_gauge_and_one_hint(page, vehicle):
    for label in LABELS:
        vehicle.drive(behaviour=label, economy=0.25, hint="Leave more room")
        expect(page.locator("#word")).to_have_text(label)
        expect(page.locator("#emblem g:visible")).to_have_class(label)
    expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", "0.25")
    expect(page.locator("#hint")).to_have_text("Leave more room")
    expect(page.locator("#parked")).to_be_hidden()
    assert page.evaluate(LAYOUT_FAULTS) == []
    assert all(url.startswith(vehicle.url) for url in page.requests)


@on_both_screens
def test_parked_shows_the_trip_so_far(page, vehicle):
    vehicle.drive(time_s=60, speed_kph=0.0)
    expect(page.locator("#parked dd")).to_have_text(["64.2km", "1h15min", "4.31L", "6.7L/100 km", "4min"])
    expect(page.locator("#shares li")).to_have_text(["careful31%", "moderate57%", "aggressive12%"])
    expect(page.locator("#driving")).to_be_hidden()
    assert page.evaluate(LAYOUT_FAULTS) == []

    electric = {"duration_s": 40, "distance_km": 0.0, "energy_kwh": None, "behaviour_share": None}
    vehicle.drive(electric, time_s=61, speed_kph=0.0)
    expect(page.locator("#used-name")).to_have_text("Energy")
    expect(page.locator("#parked dd")).to_have_text(["0.0km", "40s", *["\N{EN DASH}"] * 3])
    expect(page.locator("#trip-word")).to_have_text("Not scored")


@on_both_screens
def test_unknown_shows_no_verdict_and_says_why(page, vehicle):
    vehicle.drive(behaviour=None, cruise_active=1)
    expect(page.locator("#reason")).to_have_text("Cruise control is on")
    expect(page.locator("#word")).to_have_text("Unknown")
    expect(page.locator("#needle")).to_be_visible()

    vehicle.drive(speed_kph=None, hint="Ease off")
    expect(page.locator("#reason")).to_have_text("No speed signal")
    expect(page.locator("#emblem g:visible")).to_have_class("unknown")
    expect(page.locator("#needle")).to_be_hidden()
    expect(page.locator("#hint")).to_be_hidden()
    assert page.evaluate(LAYOUT_FAULTS) == []


@on_both_screens
def test_a_quiet_bus_gives_no_data_within_two_seconds_and_the_page_recovers(page, vehicle):
    vehicle.talking = False
    assert 1 < seconds_until_no_data(page) < 2
    expect(page.locator("#word")).to_have_text("No data")
    expect(page.locator("#needle")).to_be_hidden()
    vehicle.talking = True
    expect(page.locator("#word")).to_have_text("careful")


@on_both_screens
def test_the_page_outlives_its_server(page, screen):
    page.set_viewport_size(screen)
    with Vehicle() as vehicle:
        with serving(vehicle, "127.0.0.1", 0) as url:
            page.goto(url)
            expect(page.locator("#word")).to_have_text("careful")
        assert seconds_until_no_data(page) < 2
        with serving(vehicle, "127.0.0.1", int(url.strip("/").rpartition(":")[2])):
            expect(page.locator("#word")).to_have_text("careful")


@pytest.mark.parametrize("screen", [PANEL])
def test_a_server_that_hangs_gives_no_data_too(page, vehicle):
    released = threading.Event()
    vehicle.current = lambda: released.wait() and Status.current(vehicle)
    waited_s = seconds_until_no_data(page)
    released.set()
    assert waited_s < 2
    expect(page.locator("#word")).to_have_text("careful")


@pytest.mark.parametrize("screen", [PANEL])
def test_data_once_a_second_never_blinks(page, vehicle):
    vehicle.talking = False
    vehicle.heard()
    page.evaluate("""() => {
      window.states = new Set();
      new MutationObserver(() => states.add(document.body.dataset.state))
        .observe(document.body, {attributes: true});
    }""")
    for _ in range(3):
        time.sleep(1)
        vehicle.heard()
    assert page.evaluate("[...states]") == ["moving"]


@on_both_screens
def test_eight_labels_of_any_name_stay_text_and_differ_in_shape(page, screen):
    names = ["<img src=x onerror=alert(1)>", "__proto__", "a&amp;b", "W" * 60, "é", "5", "x y", "Careful"]
    page.set_viewport_size(screen)
    with Vehicle(names) as vehicle, serving(vehicle, "127.0.0.1", 0) as url:
        vehicle.drive(behaviour=names[0])
        page.goto(url)
        expect(page.locator("#word")).to_have_text(names[0])
        expect(page.locator("#emblem .mark")).to_be_visible()
        assert page.evaluate(LAYOUT_FAULTS) == []
        trip = TRIP | {"behaviour": names[3], "behaviour_share": dict.fromkeys(names, 1 / 8)}
        vehicle.drive(trip, time_s=60, speed_kph=0.0)
        expect(page.locator("#shares .name")).to_have_text([names[-1], *names[:-1]])
        shapes = page.locator("#shares .mark").evaluate_all("m => m.map(m => getComputedStyle(m).clipPath)")
        assert len(set(shapes)) == 8
        assert page.locator("img").count() == 0
        assert page.evaluate(LAYOUT_FAULTS) == []


@pytest.mark.parametrize("screen", [PANEL])
def test_the_theme_follows_the_device_unless_the_address_names_one(page, vehicle):
    def has_light_text(query, scheme):
        page.emulate_media(color_scheme=scheme)
        page.goto(vehicle.url + query)
        return page.evaluate("getComputedStyle(document.body).color.match(/\\d+/)[0] > 128")

    assert has_light_text("", "dark") and has_light_text("?theme=night", "light")
    assert not has_light_text("?theme=day", "dark") and not has_light_text("", "light")
