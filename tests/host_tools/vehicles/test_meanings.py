import pytest

from drivestyle.sensing.layout import LEAD, PEDAL
from drivestyle.sensing.sampled import CLEAR
from drivestyle_tools.errors import UserError
from drivestyle_tools.vehicles.quantities import NOT_AVAILABLE, QUANTITIES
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
        flagged(1, '0 "Non_active" 1 "Active"', 'cruise = "M.F"')
    with pytest.raises(UserError, match="is named as valid"):
        flagged(1, '0 "Init" 1 "Error"', 'pedal = { signal = "M.V", unit = "%", valid = "F" }')


def test_names_for_no_reading():
    assert all(map(NOT_AVAILABLE.search, ["SignalNotAvailable", "SigInvalid", "Fehler", "Not_Supported"]))
    assert not any(map(NOT_AVAILABLE.search, ["Default", "NoError", "no fault", "INFINITE", "Standstill"]))


@pytest.mark.parametrize(
    ("name", "unit", "factor"),
    [("power", "Unit_Watt", 1), ("power", "kilowatts", 1000), ("engine_speed", "U/min", 1)],
)
def test_spelled_out_units(name, unit, factor):
    assert QUANTITIES[name].factor(unit) == factor
