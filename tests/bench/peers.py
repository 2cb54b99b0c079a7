"""What an engineer would write in place of `drivestyle replay`. Each runs as a process of its own.

python tests/bench/peers.py frames LOG CHANNEL=DBC...
python tests/bench/peers.py signals MF4 DBC...
python tests/bench/peers.py table CSV
python tests/bench/peers.py fleet CSV...
"""

import sys


def frames(log, *buses):
    """Only reading and decoding: it estimates nothing."""
    if not log.endswith(".mf4"):
        sys.modules["asammdf"] = None  # spared the import, as drivestyle is
    import can
    import cantools

    used = {
        (int(channel) if channel.isdigit() else channel, message.frame_id): message
        for channel, dbc in (bus.split("=", 1) for bus in buses)
        for message in cantools.database.load_file(dbc).messages
    }
    decoded = set()
    with can.LogReader(log) as reader:
        for frame in reader:
            if message := used.get((frame.channel, frame.arbitration_id)):
                message.decode(frame.data, decode_choices=False, allow_truncated=True)
                decoded.add(frame.channel)
    assert len(decoded) == len(buses)


def signals(log, *dbc_files):
    """asammdf's own vectorised decoding, the fastest way that it offers. It too estimates nothing."""
    from asammdf import MDF

    with MDF(log) as mdf:
        assert mdf.extract_bus_logging({"CAN": [(dbc, bus) for bus, dbc in enumerate(dbc_files, 1)]}).groups


def table(path):
    import pandas
    from river import cluster

    signals = ["fuel_lph", "speed_kph", "pedal_pct"]
    rows = pandas.read_csv(path)
    seconds = rows.groupby(rows["time_s"].astype(int))[signals].mean()
    model = cluster.KMeans(n_clusters=7, seed=0)
    for values in seconds.to_numpy().tolist():
        model.learn_predict_one(dict(zip(signals, values, strict=True)))


def fleet(*paths):
    """One model for each car, given every second of its trips. One without a row repeats the last."""
    import numpy
    import pandas
    from river import cluster

    for path in paths:
        rows = pandas.read_csv(path)
        signals = [name for name in ("speed_kph", "engine_rpm", "fuel_lph", "power_kw") if name in rows]
        means = rows.groupby(["trip", rows["time_s"].astype(int)], sort=False)[signals].mean()
        held_s = -means.index.get_level_values(1).diff(-1).to_numpy()
        held_s = numpy.where((held_s > 0) & (held_s < 180), held_s, 1).astype(int)
        model = cluster.KMeans(n_clusters=7, seed=0)
        for values in means.ffill().fillna(0).to_numpy().repeat(held_s, axis=0).tolist():
            model.learn_predict_one(dict(zip(signals, values, strict=True)))


if __name__ == "__main__":
    {"frames": frames, "signals": signals, "table": table, "fleet": fleet}[sys.argv[1]](*sys.argv[2:])
