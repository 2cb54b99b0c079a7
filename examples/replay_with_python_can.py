"""Print the style and the behaviour once a second, from the frames that python-can reads.

drivestyle export --vehicle toyota-rav4 --out my-program
cp replay_with_python_can.py my-program && cd my-program
python replay_with_python_can.py drive.log can0 can1
"""

import sys

import can

from drivestyle import Estimator

log, *channels = sys.argv[1:]  # the channel of each of the profile's buses, in turn
estimator = Estimator.load("estimator.bin")
next_tick_s = None
for message in can.LogReader(log):
    next_tick_s = next_tick_s or message.timestamp
    while next_tick_s < message.timestamp:
        next_tick_s += 0.1
        if estimator.tick():
            print(estimator.style(), estimator.behaviour(), estimator.distance_m())
    if str(message.channel) in channels and not (message.is_error_frame or message.is_remote_frame):
        bus, late_ms = (
            channels.index(str(message.channel)),
            int(100 - 1000 * (next_tick_s - message.timestamp)),
        )
        estimator.on_frame(bus, message.arbitration_id, message.data, late_ms, message.is_extended_id)
