"""A made-up drive, and CAN logs of it in the layout of any DBC file."""

import tomllib
from types import SimpleNamespace

import numpy as np

from drivestyle_tools.cli import main
from drivestyle_tools.replay.jobs import Settings, replay_file
from drivestyle_tools.vehicles.dbc_files import load_dbc
from drivestyle_tools.vehicles.vehicle import load_vehicle

RATE_HZ = 10
# Seconds, and the speed reached by then.
PLAN = [
    (0, 0),
    (4, 0),
    (18, 55),
    (26, 55),
    (36, 0),
    (40, 0),
    (66, 105),
    (78, 95),
    (88, 95),
    (98, 30),
    (110, 60),
]


def _drive():
    time_s = np.arange(110 * RATE_HZ) / RATE_HZ
    kph = np.interp(time_s, *zip(*PLAN, strict=True))
    acceleration = np.gradient(kph / 3.6, time_s)
    gear = np.where(kph > 0, 1 + np.digitize(kph, [18, 35, 52, 75]), 0)
    cruise = (time_s > 78) & (time_s < 88)
    push = np.maximum(acceleration + 0.15, 0) * (kph > 0)
    return SimpleNamespace(
        time_s=time_s,
        kph=kph,
        acceleration=acceleration,
        gear=gear,
        rpm=np.maximum(kph * np.take([0, 130, 75, 52, 38, 28], gear), 800),
        pedal=np.where(cruise, 0, push * (25 + kph / 5)),
        lph=0.7 + push * kph / 9,
        kw=(acceleration + 0.15) * kph / 2.4,
        cruise=cruise * 1,
        brake=(acceleration < -0.5) * 1,
        left=((time_s > 30) & (time_s < 36)) * 1,
        right=((time_s > 92) & (time_s < 97)) * 1,
        lead_m=25 + kph / 3 + 5 * np.sin(time_s / 7),
        yaw_radps=0.03 * np.sin(time_s / 2) * (kph > 10),
    )


DRIVE = _drive()
DISTANCE_KM = DRIVE.kph.sum() / RATE_HZ / 3600
FUEL_L = DRIVE.lph.sum() / RATE_HZ / 3600


def _payloads(message, values):
    """Each frame as a number. Packed here, bit by bit, and so independently of the product."""
    bits = np.zeros((len(DRIVE.time_s), 8 * message.length), np.uint8)
    for name, series in values.items():
        signal = message.get_signal_by_name(name)
        raw = np.rint((np.broadcast_to(series, len(bits)) - signal.offset) / signal.scale).astype(np.int64)
        for bit in range(signal.length):
            is_little = signal.byte_order == "little_endian"
            at = (signal.start + bit) ^ 7 if is_little else (signal.start ^ 7) + signal.length - 1 - bit
            bits[:, at] = raw >> bit & 1
    return np.packbits(bits, axis=1)


def frames(dbc, values, channel="can0", *, all_messages=True, cut_to=None):
    """`values` maps MESSAGE.SIGNAL to a series. Other signals are 0; other messages come at 1 Hz."""
    lines = []
    for message in load_dbc(dbc).messages():
        own = {
            key.split(".")[1]: series for key, series in values.items() if key.split(".")[0] == message.name
        }
        can_id = message.frame_id
        head = f"{channel} {can_id:0{8 if message.is_extended_frame else 3}X}#" + "#0" * (message.length > 8)
        if own or (all_messages and 0 < message.length <= 64 and can_id < 1 << 29):
            payloads = _payloads(message, own)[:, :cut_to]
            step = 1 if own else RATE_HZ
            lines += [
                (DRIVE.time_s[at], head + payloads[at].tobytes().hex())
                for at in range(0, len(payloads), step)
            ]
    return lines


def write_log(path, *parts):
    lines = sorted((line for part in parts for line in part), key=lambda line: line[0])
    path.write_text("".join(f"({time_s + 1000:.6f}) {text}\n" for time_s, text in lines))
    return path


def write_dbc(path, messages, *more_lines, first_id=0x100):
    """`messages` maps a name to its signals, each (name, bits, factor, offset, unit), laid end to end."""
    lines = []
    for can_id, (message, signals) in enumerate(messages.items(), first_id):
        lines.append(f"BO_ {can_id} {message}: 8 X")
        start = 0
        for name, bits, factor, offset, unit in signals:
            lines.append(f' SG_ {name} : {start}|{bits}@1+ ({factor},{offset}) [0|0] "{unit}" X')
            start += bits
    path.write_text("\n".join([*lines, *more_lines, ""]), encoding="utf-8")
    return path


def drafted(folder, log, *dbcs):
    """The path of the profile that `inspect` writes, and its keys."""
    out = folder / "draft.toml"
    assert main(["inspect", str(log), *(f"--dbc={dbc}" for dbc in dbcs), "--out", str(out)]) == 0
    return out, tomllib.loads(out.read_text(encoding="utf-8"))


def replayed(log, profile):
    """The log's first trip."""
    return replay_file(log, Settings(load_vehicle(profile))).trips[0]
