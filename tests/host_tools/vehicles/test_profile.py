import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivestyle.sensing.frames import EXTENDED
from drivestyle_tools.errors import UserError
from drivestyle_tools.locations import DBC
from drivestyle_tools.vehicles.profile_file import built_in_names, parse_profile
from drivestyle_tools.vehicles.quantities import QUANTITIES
from drivestyle_tools.vehicles.vehicle import Vehicle, load_vehicle
from tests.edge.bench_top import message, vehicle_of

DEMO = 'base = "demo"\n'


def compiled(text):
    return Vehicle(parse_profile(text, "v.toml", DBC))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[signals", "not valid TOML"),
        ("", "either one [table] section"),
        ('base = "dmeo"', "Did you mean demo"),
        (DEMO + "gaers = 6", "gaers is not a known key. Did you mean gears"),
        (DEMO + "gears = 19", "gears must be a number from 1 to 18"),
        (DEMO + 'gears = "6"', "gears must be a number"),
        (DEMO + 'class = "electric"', 'signals.fuel does not go with class = "electric"'),
        (DEMO + "[signals]\nspeed = false", "signals.speed is missing"),
        (DEMO + '[signals]\nspeed = "SPEED"', "MESSAGE.SIGNAL"),
        (DEMO + '[signals]\nspeed = "motion.SPEED"', "Did you mean MOTION"),
        (DEMO + '[signals]\nspeed = "MOTION.SPED"', "Did you mean SPEED"),
        (DEMO + '[signals]\nspeed = "ENGINE.FUEL_RATE"', "ENGINE.FUEL_RATE has the unit 'L/h'"),
        (DEMO + '[signals]\nspeed = "ENGINE.GEAR"', "ENGINE.GEAR has no unit"),
        (DEMO + '[signals]\nspeed = { signal = "MOTION.SPEED", sign = 2 }', "must be 1 or -1"),
        (
            DEMO + '[signals]\nspeed = { signal = "MOTION.SPEED", rest = 2 }',
            "signals.speed.rest is not a known",
        ),
        (
            DEMO + '[signals]\nspeed = { signal = "MOTION.SPEED", valid = "ENGINE.GEAR" }',
            "must be in the message",
        ),
        (DEMO + '[signals]\nspeed = { signal = "MOTION.SPEED", not_available = 65536 }', "Give raw values"),
        (
            DEMO + '[signals]\nfuel = { signal = "ENGINE.FUEL_RATE", unit = "ml" }',
            'kind = "amount" or "counter"',
        ),
        (DEMO + '[signals]\nfuel = { signal = "ENGINE.FUEL_RATE", unit = "g/s" }', "needs fuel_type"),
        (DEMO + '[signals]\nturn_signal = "ENGINE.GEAR"', "has no value table"),
        (DEMO + '[signals]\ngear = { signal = "ENGINE.GEAR", values = { 1 = 7 } }', "values.1 cannot be 7"),
        (DEMO + '[signals]\ngear = { signal = "ENGINE.GEAR", values = { top = 6 } }', "no value named 'top'"),
        (DEMO + '[radar]\nahead = "OBJECTS.AHEAD_*"', "either ahead and left, or range and angle"),
        (DEMO + '[radar]\nahead = "OBJECTS.X_*"\nleft = "OBJECTS.LEFT_*"', "matches 0 signals"),
        (DEMO + '[bus.main]\ndbc = "absent.dbc"', "which is no file"),
        (DEMO + '[bus.twin]\ndbc = "demo.dbc"', 'Add bus = "NAME"'),
        ('base = "kit"\n[table]\nrate_hz = 1', "without a time column"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, complaint):
    with pytest.raises(UserError, match=re.escape(complaint)):
        compiled(text)


def test_a_profile_as_an_editor_saves_it(tmp_path):
    path = tmp_path / "v.toml"
    path.write_bytes(b"\xef\xbb\xbf# caf\xc3\xa9\r\nbase = 'demo'\r\nclass = 'Car'\r\n")
    assert load_vehicle(path).table.tolist() == load_vehicle("demo").table.tolist()
    for content, complaint in [
        (DEMO.encode("utf-16"), "UTF-8"),
        (b'base = "v.toml"', "its own base"),
        (b"#" * 300_000, "limit"),
    ]:
        path.write_bytes(content)
        with pytest.raises(UserError, match=complaint):
            load_vehicle(path)


@pytest.mark.parametrize(
    ("quantity", "unit", "factor"),
    [
        ("acceleration", "m/s²", 1000),
        ("acceleration", "M/Sec^2", 1000),
        ("acceleration", "m/s/s", 1000),
        ("acceleration", "G", 9806.65),
        ("fuel", "Liters per hour", 1000),
        ("fuel", "µl/s", 3.6),
        ("fuel", "gal/hr", 3785.411784),
        ("speed", "kilometres/hour", 100),
        ("speed", "m/s2", None),
        ("speed", "km/h,MPH", None),
    ],
)
def test_units_as_people_spell_them(quantity, unit, factor):
    assert QUANTITIES[quantity].factor(unit) == (factor and pytest.approx(factor))


def test_what_a_board_needs_to_know():
    obd2 = load_vehicle("obd2")
    assert obd2.filters(0) == [(0x7E8, EXTENDED | 0x1FFFFFF8), (EXTENDED | 0x18DAF100, EXTENDED | 0x1FFFFF00)]
    assert obd2.pid_groups(0)[:2] == [[0x0D], [0x5E, 0x10]]
    assert not obd2.needs_fd(0)
    assert vehicle_of(message(32, "M", 12, 'P : 80|8@1+ (1,0) [0|0] "%"'), 'pedal = "M.P"').needs_fd(0)


PROFILES = [(DBC / f"{name}.toml").read_text() for name in built_in_names()]
VALUES = [
    "0",
    "-1",
    "1e400",
    "nan",
    "99999999999999999999",
    "true",
    "false",
    '""',
    '"*.*"',
    '"\\u0000"',
    "[]",
    "[[]]",
    "{}",
]
VALUES += ['[1, "a"]', "{ signal = 1 }", "1979-05-27", '"demo"', '"table"', '"learn"', '"MOTION.SPEED"']
KEYS = sorted(
    {*re.findall(r"(\w+) =", "".join(PROFILES)), "bus", "table", "signals", "radar", "lengths", "slot"}
)


@given(st.sampled_from(PROFILES), st.data())
def test_any_edit_gives_a_vehicle_or_one_message(text, data):
    lines = text.splitlines()
    at = data.draw(st.integers(0, len(lines) - 1))
    key = data.draw(st.just(lines[at].partition(" =")[0]) | st.sampled_from(KEYS))
    lines[at] = f"{key} = {data.draw(st.sampled_from(VALUES))}"
    try:
        assert len(compiled("\n".join(lines)).table) > 0
    except UserError as error:
        assert "\n" not in str(error)
