import threading

import pytest
from playwright.sync_api import expect

from drivestyle.coaching.names import HINTS
from drivestyle_tools.display.server import serving
from drivestyle_tools.display.status import Status
from tests.host_tools.browser import PANEL, PHONE
from tests.host_tools.live.running import process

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
    ...[...document.querySelectorAll(".fitted")]
      .filter((box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight)
      .map((box) => `cut: ${box.textContent}`),
    ...(root.scrollHeight > innerHeight || root.scrollWidth > innerWidth ? ["scrolls"] : []),
    ...document.querySelectorAll("a, button, input, select"),
    ...document.getAnimations().filter((animation) => animation.effect.getTiming().iterations > 1),
  ];
}"""
# Lists in `seen` each heading that the driver is shown in turn.
WATCH = """() => {
  window.seen = [];
  const look = () => {
    const text = window[document.body.dataset.screen === "trip" ? "heading" : "word"].textContent;
    if (seen.at(-1) !== text) seen.push(text);
  };
  new MutationObserver(look).observe(document.body, { attributes: true, childList: true, subtree: true });
  look();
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

    electric = {"duration_s": 40, "distance_km": 0.01, "energy_kwh": None, "behaviour_share": None}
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


@pytest.mark.parametrize("screen", [PANEL])
def test_a_quiet_bus_gives_no_data_within_two_seconds_and_the_page_recovers(page, vehicle):
    vehicle.talking = False
    assert 1 < seconds_until_no_data(page) < 2
    expect(page.locator("#word")).to_have_text("No data")
    expect(page.locator("#needle")).to_be_hidden()
    vehicle.talking = True
    expect(page.locator("#word")).to_have_text("careful")


def test_the_page_outlives_its_server(page):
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
def test_switching_off_at_once_leaves_the_finished_trip_until_the_next_one_moves(page, vehicle):
    vehicle.drive(time_s=1, speed_kph=2.0)
    vehicle.talking = False
    expect(page.locator("#heading")).to_have_text("Trip finished")
    page.reload()
    expect(page.locator("#distance")).to_have_text("64.2km")
    page.evaluate(WATCH)
    vehicle.drive({"distance_km": 0.0, "duration_s": 1}, time_s=900, speed_kph=0.0)
    vehicle.talking = True
    expect(page.locator("body")).to_have_attribute("data-state", "parked")
    expect(page.locator("#distance")).to_have_text("64.2km")
    vehicle.drive({"distance_km": 0.01, "duration_s": 2}, time_s=901)
    expect(page.locator("#word")).to_be_visible()
    assert page.evaluate("seen") == ["Trip finished", "careful"]


@pytest.mark.parametrize("screen", [PANEL])
def test_an_engine_that_stops_telling_its_speed_at_a_standstill_is_no_fault(page, vehicle):
    vehicle.drive(time_s=1, speed_kph=0.0)
    vehicle.drive(time_s=2, speed_kph=None)
    expect(page.locator("#heading")).to_have_text("Trip finished")
    expect(page.locator("#driving")).to_be_hidden()


@pytest.mark.parametrize(
    ("period_s", "speed", "rows", "word"), [(2, 1, 5, "Unknown"), (7, 3.5, 6, "Economy only")]
)
def test_a_slow_source_gives_a_steady_page_and_its_trip_stays(page, tmp_path, period_s, speed, rows, word):
    log = tmp_path / "slow.csv"
    log.write_text("time_s,speed_kph\n" + "".join(f"{row * period_s},{50 + row}\n" for row in range(rows)))
    with process("run", "--log", log, "--speed", speed) as child:
        page.goto(child.url)
        page.evaluate(WATCH)
        assert child.wait(60) == 0
        expect(page.locator("#heading")).to_have_text("Trip finished")
    assert page.evaluate("seen") in (["No data", word, "Trip finished"], [word, "Trip finished"])


@pytest.mark.parametrize("screen", [PANEL])
def test_a_queue_never_shows_the_trip(page, vehicle):
    page.evaluate(WATCH)
    for time_s, speed_kph in [(1, 0), (20, 0), (21, 6), (22, 0), (60, 0), (67, 0.6), (68, 9)]:
        vehicle.drive(time_s=time_s, speed_kph=speed_kph, economy=time_s / 100)
        expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", str(time_s / 100))
    assert page.evaluate("seen") == ["careful"]


@pytest.mark.parametrize("screen", [PANEL])
def test_the_needle_appears_in_its_place_and_is_damped_only_then(page, vehicle):
    angle = "parseFloat(getComputedStyle(document.getElementById('needle')).rotate)"
    assert page.evaluate(angle) == pytest.approx(66)
    vehicle.drive(economy=None)
    expect(page.locator("#needle")).to_be_hidden()
    vehicle.drive(economy=0.25)
    expect(page.locator("#needle")).to_be_visible()
    assert page.evaluate(angle) == pytest.approx(-55)
    vehicle.drive(economy=1)
    expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", "1")
    assert page.evaluate(angle) < 100


@on_both_screens
def test_the_trip_gives_its_score_its_first_advice_and_shares_that_add_up(page, vehicle):
    advice = [
        {"text": "Lift off earlier before you stop. That would have saved 0.31 L, or 7 % of the fuel."}
    ] * 2
    shares = {"careful": 0.335, "moderate": 0.336, "aggressive": 0.329}
    trip = TRIP | {"behaviour_score": 61.6, "advice": advice, "behaviour_share": shares}
    trip["score_by_cause"] = {"braking": 8, "close_following": 20, "speed": 0, "other": 10}
    trip["harsh_events"] = {"braking": 2, "cornering": None}
    vehicle.drive(trip, time_s=60, speed_kph=0.0)
    expect(page.locator("#causes")).to_have_text("Points lost: close following 20, braking 8 Harsh events: 2")
    expect(page.locator("#score b")).to_have_text("62")
    expect(page.locator("#advice")).to_have_text(advice[0]["text"])
    expect(page.locator("#shares b")).to_have_text(["33%", "34%", "33%"])
    assert page.evaluate(LAYOUT_FAULTS) == []
    vehicle.drive(trip, time_s=61, speed_kph=0.0, hint=max(filter(None, HINTS), key=len))
    expect(page.locator("#advice.urgent")).to_have_text(max(filter(None, HINTS), key=len))
    assert page.evaluate(LAYOUT_FAULTS) == []


@on_both_screens
def test_long_labels_show_whole_and_in_their_own_direction(page, screen):
    persian = "\u0628\u06cc\u200c\u0627\u062d\u062a\u06cc\u0627\u0637!"
    names = [f"driving in dense motorway traffic in the rush hour, {end}" for end in ("calm", "hurried")]
    page.set_viewport_size(screen)
    with Vehicle([*names, persian]) as vehicle, serving(vehicle, "127.0.0.1", 0) as url:
        vehicle.drive(behaviour=names[1])
        page.goto(url)
        expect(page.locator("#word")).to_have_text(names[1])
        assert page.evaluate(LAYOUT_FAULTS) == []
        vehicle.drive(behaviour=persian)
        expect(page.locator("#word")).to_have_css("direction", "rtl")
        trip = TRIP | {"behaviour": names[0], "behaviour_share": dict.fromkeys([*names, persian], 1 / 3)}
        vehicle.drive(trip, time_s=60, speed_kph=0.0)
        expect(page.locator("#shares .name")).to_have_text([*names, persian])
        expect(page.locator("#shares .name").last).to_have_css("direction", "rtl")
        assert page.evaluate(LAYOUT_FAULTS) == []


@pytest.mark.parametrize("screen", [PANEL])
def test_the_warning_is_legible_in_both_themes_without_light_dark(page, vehicle):
    vehicle.drive(hint="Leave more room")
    for theme, colour in (("day", "rgb(255, 201, 51)"), ("night", "rgb(245, 189, 58)")):
        page.goto(f"{vehicle.url}?theme={theme}")
        expect(page.locator("#hint")).to_have_css("background-color", colour)
    rules = page.evaluate("[...document.styleSheets].flatMap((s) => [...s.cssRules].map((r) => r.cssText))")
    assert len(rules) > 50 and not [rule for rule in rules if "light-dark(" in rule]


@pytest.mark.parametrize("screen", [PANEL])
def test_the_screen_is_kept_awake_by_a_lock_or_else_by_a_video(page, vehicle):
    page.evaluate("""() => {
      document.getElementById("awake")?.pause();
      navigator.wakeLock.request = async (kind) => (window.locked = kind);
      document.dispatchEvent(new Event("visibilitychange"));
    }""")
    assert page.evaluate("locked") == "screen"
    page.evaluate("""() => {
      Object.defineProperty(navigator, "wakeLock", { value: undefined });  // as over plain HTTP
      document.dispatchEvent(new Event("visibilitychange"));
    }""")
    expect(page.locator("#awake")).to_have_js_property("paused", False)
    expect(page.locator("#awake")).to_have_js_property("videoWidth", 16)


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


@pytest.mark.chromium_only
@pytest.mark.parametrize("screen", [PANEL])
def test_the_theme_follows_the_device_unless_the_address_names_one(page, vehicle):
    def has_light_text(query, scheme):
        page.emulate_media(color_scheme=scheme)
        page.goto(vehicle.url + query)
        return page.evaluate("getComputedStyle(document.body).color.match(/\\d+/)[0] > 128")

    assert has_light_text("", "dark") and has_light_text("?theme=night", "light")
    assert not has_light_text("?theme=day", "dark") and not has_light_text("", "light")
