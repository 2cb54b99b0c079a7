"""Drafts for made-up logs, in the layouts of real DBC files and of made-up ones."""

import numpy as np
import pytest

from drivestyle_tools.vehicles.vehicle import load_vehicle
from tests.host_tools.inspection.made_up import (
    DISTANCE_KM,
    DRIVE,
    FUEL_L,
    drafted,
    frames,
    replayed,
    write_dbc,
    write_log,
)

SPEED = {"Chassis": [("VehicleSpeed", 16, 0.01, 0, "km/h")]}
BINDINGS = {
    "OBD-v4.4": 'speed = "OBD_RX.S01PID0D_VehicleSpeed"\nfuel = "OBD_RX.S01PID5E_EngineFuelRate"',
    "mazda_2017": 'speed = "ENGINE_DATA.SPEED"\ngear = "GEAR.GEAR_BOX"',
    "tesla_can": 'speed = "DI_torque2.DI_vehicleSpeed"\npedal = "DI_torque1.DI_pedalPos"',
    "toyota_2017_ref_pt": 'speed = "VSC1S03.SP1"\npedal = "ENG1S01.EACCP"',
    "toyota_new_mc_pt_generated": 'speed = "SPEED.SPEED"\ncruise = "PCM_CRUISE.CRUISE_ACTIVE"',
    "toyota_adas": 'speed = "TRACK_A_0.REL_SPEED"\nlead_distance = "TRACK_A_1.LONG_DIST"',
}


def signal_of(entry):
    return entry if isinstance(entry, str) else entry["signal"]


def try_out(folder, messages, values, **options):
    """The draft's keys, and the trip that it gives."""
    dbc = write_dbc(folder / "car.dbc", SPEED | messages)
    log = write_log(folder / "a.log", frames(dbc, {"Chassis.VehicleSpeed": DRIVE.kph} | values, **options))
    profile, keys = drafted(folder, log, dbc)
    return keys, replayed(log, profile)


def test_every_real_dbc_file_can_be_bound(shared, tmp_path):
    assert {path.stem for path in shared.glob("dbc/*")} == BINDINGS.keys()
    for name, signals in BINDINGS.items():
        path = tmp_path / f"{name}.toml"
        path.write_text(f"[bus.main]\ndbc = '{shared / 'dbc' / name}.dbc'\n[signals]\n{signals}\n")
        assert len({each for frame in load_vehicle(path).frames for each in frame.quantities}) == 2


def test_mazda(shared, tmp_path):
    dbc = shared / "dbc/mazda_2017.dbc"
    truth = {
        "speed": ("ENGINE_DATA.SPEED", DRIVE.kph),
        "engine_speed": ("ENGINE_DATA.RPM", DRIVE.rpm),
        "pedal": ("ENGINE_DATA.PEDAL_GAS", DRIVE.pedal * 40.95),  # a count, whatever the DBC says
        "gear": ("GEAR.GEAR_BOX", DRIVE.gear),
        "acceleration": ("BRAKE.VEHICLE_ACC_X", DRIVE.acceleration),
        "brake": ("PEDALS.BRAKE_ON", DRIVE.brake),
        "cruise": ("CRZ_CTRL.CRZ_ACTIVE", DRIVE.cruise),
        "left_lamp": ("BLINK_INFO.LEFT_BLINK", DRIVE.left),
        "right_lamp": ("BLINK_INFO.RIGHT_BLINK", DRIVE.right),
    }
    decoys = {f"WHEEL_SPEEDS.{wheel}": DRIVE.kph for wheel in ("FL", "FR", "RL", "RR")}
    decoys |= {"GEAR.GEAR": 4, "PEDALS.NO_BRAKE": 1 - DRIVE.brake, "CRZ_EVENTS.CRZ_SPEED": 95}
    log = write_log(tmp_path / "a.log", frames(dbc, dict(truth.values()) | decoys))
    profile, keys = drafted(tmp_path, log, dbc)
    assert {name: signal_of(each) for name, each in keys["signals"].items()} == {
        name: signal for name, (signal, _) in truth.items()
    }
    trip = replayed(log, profile)
    assert trip.summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.005)
    assert np.nanmax(trip.rows["pedal_pct"]) == pytest.approx(DRIVE.pedal.max(), abs=1.5)


def test_tesla(shared, tmp_path):
    dbc, mph = shared / "dbc/tesla_can.dbc", DRIVE.kph / 1.609344
    truth = {
        "speed": ("DI_torque2.DI_vehicleSpeed", mph),
        "pedal": ("DI_torque1.DI_pedalPos", DRIVE.pedal),
        "brake": ("DI_torque2.DI_brakePedal", DRIVE.brake),
        "cruise": ("DI_state.DI_cruiseState", 1 + DRIVE.cruise),
        "turn_signal": ("STW_ACTN_RQ.TurnIndLvr_Stat", DRIVE.left + 2 * DRIVE.right),
    }
    decoys = {
        "DI_torque1.DI_motorRPM": DRIVE.kph * 75,
        "DI_torque2.DI_gear": 4,
        "DI_state.DI_digitalSpeed": mph,
    }
    decoys |= {"UI_gpsVehicleSpeed.UI_gpsVehicleSpeed": DRIVE.kph, "DAS_control.DAS_setSpeed": DRIVE.kph}
    log = write_log(tmp_path / "a.log", frames(dbc, dict(truth.values()) | decoys))
    profile, keys = drafted(tmp_path, log, dbc)
    assert keys["class"] == "electric"
    assert {name: signal_of(each) for name, each in keys["signals"].items()} == {
        name: signal for name, (signal, _) in truth.items()
    }
    trip = replayed(log, profile)
    assert trip.summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.005)
    assert np.nansum(trip.rows["cruise_active"]) == pytest.approx(10, abs=1)


USED_UL = np.cumsum(DRIVE.lph) / 36_000 * 1e6


@pytest.mark.parametrize(
    ("signal", "values"),
    [
        (("Q7", 16, 0.001, 0, "ml/s"), DRIVE.lph / 3.6),
        (("FuelMassFlow", 16, 0.001, 0, "g/s"), DRIVE.lph / 3.6 * 0.745),
        (("Q7", 16, 0.1, 0, "ul"), np.diff(USED_UL, prepend=0)),
        (("Q7", 15, 1, 0, "Unit_MicroLiter"), USED_UL // 1 % 2**15),
        (("FuelUsed", 16, 1, 0, "ul"), USED_UL // 1 % 2**14),
    ],
    ids=["rate", "mass", "amount", "counter", "counter that wraps early"],
)
def test_fuel_in_any_form(tmp_path, signal, values):
    decoys = [("Q8", 8, 0.1, 0, "L"), ("Q9", 16, 0.01, 0, "g/s")]  # the tank, and the air
    series = {f"Engine.{signal[0]}": values, "Engine.Q8": 20 - USED_UL / 1e5, "Engine.Q9": DRIVE.lph * 3}
    _, trip = try_out(tmp_path, {"Engine": [signal, *decoys]}, series)
    assert trip.summary["fuel_l"] == pytest.approx(FUEL_L, rel=0.02)


def test_nameless_signals_are_told_by_their_movement(tmp_path):
    signals = [("A", 8, 0.5, 0, "%"), ("B", 8, 0.5, 0, "%"), ("C", 4, 1, 0, ""), ("D", 4, 1, 0, "")]
    signals += [("E", 16, 1, 0, "rpm"), ("F", 8, 0.05, -6, "m/s^2")]
    load = 20 + DRIVE.pedal + 5 * np.sin(DRIVE.time_s)
    series = [load, 12 + DRIVE.pedal, 1 + DRIVE.kph // 20, DRIVE.gear, DRIVE.rpm, -DRIVE.acceleration]
    keys, _ = try_out(
        tmp_path, {"M": signals}, {f"M.{name}": each for name, each in zip("ABCDEF", series, strict=True)}
    )
    assert keys["signals"] == {
        "speed": "Chassis.VehicleSpeed",
        "pedal": {"signal": "M.B", "rest": 12},
        "gear": "M.D",
        "engine_speed": "M.E",
        "acceleration": {"signal": "M.F", "sign": -1},
    }


def test_a_battery_that_counts_discharge_as_negative(tmp_path):
    signals = [("U", 16, 0.1, 0, "V"), ("I", 16, 0.1, -1000, "A"), ("U2", 8, 0.1, 0, "V")]
    keys, trip = try_out(tmp_path, {"M": signals}, {"M.U": 400, "M.I": -DRIVE.kw / 0.4, "M.U2": 13.8})
    assert keys["class"] == "electric"
    assert trip.summary["energy_kwh"] == pytest.approx(DRIVE.kw.sum() / 36_000, rel=0.03)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("polar", [False, True])
def test_the_side_of_a_radar_is_found_from_the_wheels(tmp_path, sign, polar):
    bearing = 0.05 - np.cumsum(DRIVE.yaw_radps) / 10
    side = ("Azimuth", 16, 0.01, -90, "deg") if polar else ("DistY", 16, 0.01, -90, "m")
    slot = [("Range" if polar else "DistX", 16, 0.01, 0, "m"), side, ("Exists", 1, 1, 0, "")]
    messages = {f"Obj{number:02}": slot for number in range(1, 5)}
    messages["Wheels"] = [("WheelFL", 16, 0.01, -1, "km/h"), ("WheelFR", 16, 0.01, -1, "km/h")]
    sides = sign * (np.degrees(bearing) if polar else bearing * DRIVE.lead_m)
    values = {f"Obj02.{slot[0][0]}": DRIVE.lead_m, f"Obj02.{side[0]}": sides, "Obj02.Exists": 1}
    values |= {
        "Wheels.WheelFL": DRIVE.kph - 3 * DRIVE.yaw_radps,
        "Wheels.WheelFR": DRIVE.kph + 3 * DRIVE.yaw_radps,
    }
    keys, _ = try_out(tmp_path, messages, values)
    pattern = f"Obj*.{side[0]}"
    assert keys["radar"]["angle" if polar else "left"] == (
        pattern if sign > 0 else {"signal": pattern, "sign": -1}
    )
    assert keys["radar"]["valid"] == "Exists"


def test_objects_that_take_turns_on_one_identifier(tmp_path):
    signals = [
        ("Object_ID", 8, 1, 0, ""),
        ("Object_DistLong", 16, 0.01, 0, "m"),
        ("Object_DistLat", 16, 0.01, -90, "m"),
    ]
    ids = np.arange(len(DRIVE.kph)) % 3
    values = {"M.Object_ID": ids, "M.Object_DistLong": DRIVE.lead_m - 5 * ids, "M.Object_DistLat": 3.5 * ids}
    keys, trip = try_out(tmp_path, {"M": signals}, values)
    assert keys["radar"]["slot"] == "Object_ID"
    text = (tmp_path / "draft.toml").read_text()
    assert "but left is assumed" in text and '# Or: left = { signal = "M.Object_DistLat", sign = -1 }' in text
    assert trip.rows["lead_distance_m"][1:110] == pytest.approx(DRIVE.lead_m[10::10], abs=1.5)


def test_a_lead_distance_that_says_nothing_there_is_a_clear_road(tmp_path):
    lead = np.where(DRIVE.time_s < 30, 0, DRIVE.lead_m)
    _, trip = try_out(tmp_path, {"M": [("LeadDist", 8, 1, 0, "m")]}, {"M.LeadDist": lead})
    assert np.isinf(trip.rows["lead_distance_m"][5:25]).all()
    assert np.isfinite(trip.rows["lead_distance_m"][35:]).all()


def test_flags_that_only_sound_like_cruise_control_are_left_out(tmp_path):
    signals = [("CruiseEnabled", 1, 1, 0, ""), ("ACC_ACT", 1, 1, 0, ""), ("Pedal", 8, 0.5, 0, "%")]
    values = {"M.CruiseEnabled": 1, "M.ACC_ACT": DRIVE.time_s > 40, "M.Pedal": DRIVE.pedal}
    keys, trip = try_out(tmp_path, {"M": signals}, values)
    assert "cruise" not in keys["signals"]
    assert trip.summary["scored_share"] > 0.9


def test_frames_that_are_shorter_than_the_dbc_says(tmp_path):
    keys, trip = try_out(tmp_path, {}, {}, cut_to=4)
    assert keys["bus"]["main"]["lengths"] == {"Chassis": 4}
    assert trip.summary["distance_km"] == pytest.approx(DISTANCE_KM, rel=0.005)
