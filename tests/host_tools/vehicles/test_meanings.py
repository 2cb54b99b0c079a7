import pytest

from drivestyle.sensing.layout import BRAKE, GEAR, LEAD, PEDAL
from drivestyle.sensing.sampled import CLEAR
from drivestyle_tools.errors import UserError
from drivestyle_tools.vehicles.quantities import QUANTITIES
from drivestyle_tools.vehicles.value_names import NAMES_NO_READING
from tests.edge.bench_top import BenchTop, message, vehicle_of


def flagged(bits, names, bindings):
    dbc = message(32, "M", 2, 'V : 0|8@1+ (1,0) [0|0] ""', f'F : 8|{bits}@1+ (1,0) [0|0] ""')
    return vehicle_of(f"{dbc}VAL_ 32 F {names};\n", bindings)


def readings(vehicle, bits, signal):
    bench, found = BenchTop(vehicle), []
    for raw in range(1 << bits):
        bench.frame(32, bytes([1, raw]))
        found.append(bench.latest(signal))
        bench.tick()
    return found


@pytest.mark.parametrize(
    ("bits", "names", "valid"),
    [
        (2, '3 "SNA"', [1, 2]),
        (1, '1 "Invalid"', [0]),
        (1, '0 "gueltiger_Wert" 1 "Ersatz_Init_oder_Fehlerwert"', [0]),
        (1, '0 "No Fault" 1 "Fault Present"', [0]),
        (2, '0 "OK" 1 "Degraded"', [0]),
        (2, '0 "Faulty" 1 "No_Data_Exists" 2 "Not_Within_Specifications" 3 "OK"', [3]),
    ],
)
def test_a_validity_flag_is_read_by_its_names(bits, names, valid):
    vehicle = flagged(bits, names, 'pedal = { signal = "M.V", unit = "%", valid = "F" }')
    assert readings(vehicle, bits, PEDAL) == [100 if raw in valid else None for raw in range(1 << bits)]


def test_a_sensor_that_reports_a_fault_sees_no_clear_road():
    bindings = 'lead_distance = { signal = "M.V", unit = "m", valid = "F" }'
    vehicle = flagged(2, '0 "Invalid" 1 "Valid" 2 "SensorFault" 3 "SNA"', bindings)
    assert readings(vehicle, 2, LEAD) == [CLEAR, 1000, None, None]


def test_a_flag_whose_names_all_mean_the_same_is_refused():
    with pytest.raises(UserError, match="do not tell on from off"):
        flagged(1, '0 "Passive_active" 1 "Active"', 'cruise = "M.F"')
    with pytest.raises(UserError, match="is named as valid"):
        flagged(1, '0 "Init" 1 "Error"', 'pedal = { signal = "M.V", unit = "%", valid = "F" }')


def test_names_for_no_reading():
    assert all(map(NAMES_NO_READING.search, ["SignalNotAvailable", "SigInvalid", "Fehler", "Not_Supported"]))
    assert not any(map(NAMES_NO_READING.search, ["Default", "NoError", "no fault", "INFINITE", "Standstill"]))


@pytest.mark.parametrize(
    ("name", "unit", "factor"),
    [("power", "Unit_Watt", 1), ("power", "kilowatts", 1000), ("engine_speed", "U/min", 1)],
)
def test_spelled_out_units(name, unit, factor):
    assert QUANTITIES[name].factor(unit) == factor


@pytest.mark.parametrize(
    ("names", "values", "gears"),
    [
        ('0 "N"', '7 = "reverse", 6 = "unknown"', [0, 1, 2, 3, 4, 5, None, -1]),
        ('0 "N"', '7 = "reverse", other = "unknown"', [None] * 7 + [-1]),
        ('0 "N"', '5 = "1", 6 = "2"', [None] * 5 + [1, 2, None]),
        ('0 "N"', '0 = "P", 1 = "R"', [0, -1] + [None] * 6),
        ('0 "N" 1 "D" 2 "D" 7 "Limp"', '1 = "1", 2 = "2"', [0, 1, 2, 3, 4, 5, 6, None]),
        (
            '1 "_1st_Gear" 2 "_2nd_Gear" 3 "NotUsed_3" 6 "Odd" 7 "No_Gear_Selected"',
            "",
            [None, 1, 2] + [None] * 5,
        ),
        ('0 "Leerlauf" 1 "Gang_1" 7 "Rückwärtsgang"', '6 = "N"', [0, 1, None, None, None, None, 0, -1]),
    ],
)
def test_a_gears_values_list_exceptions_unless_they_renumber_it(names, values, gears):
    vehicle = flagged(3, names, f'gear = {{ signal = "M.F", values = {{ {values} }} }}')
    assert readings(vehicle, 3, GEAR) == gears


@pytest.mark.parametrize(
    "names",
    [
        '0 "Not_Allowed" 1 "Driver_Not_Braking" 2 "Driver_Braking" 3 "NotUsed"',
        '0 "Init" 1 "Pedal released" 2 "Pedal depressed" 3 "Error"',
        '0 "ungültig" 1 "Bremse nicht betätigt" 2 "Bremse_betaetigt" 3 "Fehler"',
    ],
)
def test_common_wordings_for_a_brake(names):
    assert readings(flagged(2, names, 'brake = "M.F"'), 2, BRAKE) == [None, 0, 1, None]


@pytest.mark.parametrize("name", ["车速", "Скорость_1", "गति", "ความเร็ว", "Öffnung"])
def test_names_may_be_in_any_script(name):
    signals = f'{name}页 M : 8|2@1+ (1,0) [0|0] ""', f'{name} m1 : 0|8@1+ (1,0) [0|0] "%"'
    dbc = message(32, name, 2, *signals) + f'VAL_ 32 {name} 2 "SNA";\nSG_MUL_VAL_ 32 {name} {name}页 1-2;\n'
    assert readings(vehicle_of(dbc, f'pedal = "{name}.{name}"'), 2, PEDAL) == [None, 100, 100, None]
