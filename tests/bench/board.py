"""A flashed board beside its peers: `python -m tests.bench.board --port PORT --log LOG`.

The targets are in instructions, so give the rate at which the board runs them. An emulator under
`-icount shift=0` runs 1000 a microsecond.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from drivestyle.sensing.sampled import UNKNOWN
from drivestyle_firmware.ring import PAUSE_MS, RING_BYTES, RING_SIZE, RING_SLOTS
from drivestyle_tools.boards.check import check_log
from drivestyle_tools.boards.connection import connected
from drivestyle_tools.boards.flashed import read_flashed
from drivestyle_tools.boards.image import cross_compiled
from drivestyle_tools.replay.intake import Intake
from drivestyle_tools.replay.recording import record
from drivestyle_tools.replay.source import Source
from drivestyle_tools.vehicles.dbc_files import load_dbc
from drivestyle_tools.vehicles.frames import identifier_of
from drivestyle_tools.vehicles.vehicle import load_vehicle

from .measure import report

ON_BOARD = Path(__file__).with_name("on_board")
PEER_FRAMES = 120
EMPTY_FRAMES_A_SECOND = 500_000 / 47  # the most that 500 kbit/s can carry


def standardised_samples(source):
    samples = record(source.path, source.vehicle)[0].samples[:60, :4]
    samples = samples[(samples != UNKNOWN).all(axis=1)]
    scaled = (samples[:, :3] - samples[:, :3].mean(axis=0)) / np.maximum(samples[:, :3].std(axis=0), 1)
    return [
        (*row, gear + 1) for row, gear in zip(scaled.round(3).tolist(), samples[:, 3].tolist(), strict=True)
    ]


def decoder_inputs(source):
    """The peer's table of the signals that the profile's DBC files give each frame, and some frames."""
    frames = Intake(source.vehicle).frames(next(source.log.batches()), source.log.channels)
    columns = (column[-PEER_FRAMES:].tolist() for column in (frames.can_id, frames.start, frames.length))
    inputs = [
        (can_id, bytes(frames.data[at : at + length]), 0) for can_id, at, length in zip(*columns, strict=True)
    ]
    table = {}
    for path in (path for bus in source.vehicle.buses for path in bus.dbc):
        for message in load_dbc(path).messages():
            table[identifier_of(message)] = [decoder_rule(*pair) for pair in enumerate(message.signals)]
    return {can_id: table[can_id] for can_id, _, _ in inputs}, inputs


def decoder_rule(slot, signal):
    if signal.byte_order == "big_endian":
        lowest = (signal.start ^ 7) + signal.length - 1
        place = signal.start // 8, lowest // 8, 1, 7 - lowest % 8
    else:
        place = (signal.start + signal.length - 1) // 8, signal.start // 8, -1, signal.start % 8
    return (
        slot,
        *place,
        signal.length,
        signal.is_signed,
        max(round(signal.scale * 100), 1),
        round(signal.offset),
    )


def on_board(link, script, expression):
    link.clear_heap(soft_reset=False)
    link.run(f"drivestyle_bench = {{}}; exec({(ON_BOARD / script).read_text()!r}, drivestyle_bench)")
    return link.ask(f"print(eval({expression!r}, drivestyle_bench))")


def interrupt_us(link, architecture):
    link.write(
        "drivestyle_irq.mpy",
        cross_compiled("machine_can", "drivestyle_irq", ("MachineCan",), True, architecture),
    )
    took_us = on_board(
        link, "interrupt.py", f"interrupt_us(__import__('drivestyle_irq'), {RING_SIZE}, {RING_BYTES})"
    )
    link.remove("drivestyle_irq.mpy")
    return took_us


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--vehicle", default="toyota-rav4")
    parser.add_argument("--instructions-per-us", type=float, default=1000)
    args = parser.parse_args()
    source, rate = Source(args.log, load_vehicle(args.vehicle)), args.instructions_per_us
    with connected(args.port) as link:
        facts = link.facts()
        ours = check_log(link, read_flashed(link), source, ())
        print(facts.machine, json.dumps(ours))
        irq_us = interrupt_us(link, facts.architecture)
        table, frames = decoder_inputs(source)
        peer_us, *_ = on_board(link, "baselines.py", f"timed(BytecodeDecoder({table}).on_frame, {frames})")
        figures = f"{ours['frame_us']:.2f} us   bytecode {peer_us:.2f} us   {peer_us / ours['frame_us']:.1f}x"
        report("One frame, ring to signals", figures, "5x", peer_us >= 5 * ours["frame_us"])
        if facts.ulab_float_bytes:
            steps = f"timed(UlabMixture().step, {standardised_samples(source)})"
            peer_us, _, garbage = on_board(link, "baselines.py", steps)
            figures = (
                f"{ours['step_us']:.0f} us, {ours['allocated_bytes']} B   "
                f"ulab {peer_us:.0f} us, {garbage:.0f} B   {peer_us / ours['step_us']:.1f}x"
            )
            report(
                "Style step",
                figures,
                "2x, 0 B",
                peer_us >= 2 * ours["step_us"] and not ours["allocated_bytes"],
            )
        link.clear_heap(soft_reset=False)

    loop, interrupts = ours["second_us"] * rate, irq_us * rate * ours["frames"] / ours["rows"]
    for work, count in (
        ("One second, from the ring", loop),
        ("One second, with interrupts", loop + interrupts),
    ):
        report(work, f"{count / 1e6:.2f} M instructions", "2.5 M", count <= 2.5e6)

    # The worst tick and its interrupts must end before the ring is full, and the board must keep up at all.
    fills_s = RING_SLOTS / EMPTY_FRAMES_A_SECOND
    in_a_tick = (ours["worst_tick_us"] + RING_SLOTS * irq_us) * rate / fills_s
    for_ever = EMPTY_FRAMES_A_SECOND * (irq_us + ours["frame_us"]) * rate + loop
    print(f"An interrupt takes {irq_us:.2f} us. A saturated bus fills the ring in {fills_s * 1000:.1f} ms.")
    print(f"A pause is {PAUSE_MS} ms, and the worst tick {ours['worst_tick_us'] / 1000:.2f} ms.")
    print(
        f"The ring cannot overflow at {max(in_a_tick, for_ever) / 1e6:.0f} M instructions a second or more."
    )


if __name__ == "__main__":
    main()
