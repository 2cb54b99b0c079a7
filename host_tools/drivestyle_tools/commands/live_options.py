"""Options that `run`, `display`, `demo` and `flash` share."""

import argparse
import logging

from .options import whole_number

DEFAULT_LISTEN = "127.0.0.1:8642"
SLOWEST_SPEED = 0.01

bitrate = whole_number(10_000, 1_000_000)


def address(text: str) -> tuple[str, int]:
    """A bare port stays on loopback."""
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and int(port) < 1 << 16):
        raise argparse.ArgumentTypeError(f"give HOST:PORT or PORT, such as {DEFAULT_LISTEN}")
    return host.strip("[]") or "127.0.0.1", int(port)


def speed(text: str) -> float:
    if not (times := float(text)) >= SLOWEST_SPEED:
        raise argparse.ArgumentTypeError(f"give at least {SLOWEST_SPEED}, or inf for no waiting")
    return times


def add_listen(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--listen",
        type=address,
        default=DEFAULT_LISTEN,
        metavar="HOST:PORT",
        help=f"where to serve the display; anyone who reaches it can read it (default: {DEFAULT_LISTEN})",
    )


def add_speed(parser: argparse.ArgumentParser, option: str) -> None:
    parser.add_argument(
        "--speed",
        type=speed,
        default=1.0,
        metavar="N",
        help=f"{option} runs N times as fast as it was driven",
    )


def add_status_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--status-id", default="6E0", metavar="HEX", help="the first status identifier (default: 6E0)"
    )


def add_transmitting(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("transmitting", "Without these, it never even acknowledges.")
    add = group.add_argument
    add("--poll-obd2", action="store_true", help="ask the vehicle for OBD-II service 01 data")
    add("--status-bus", type=int, metavar="N", help="send the status as CAN frames on bus N, from 0")
    add("--status-bitrate", type=bitrate, metavar="BIT/S", help="of a --status-bus that is not the vehicle's")
    return group


def log_to_stderr() -> logging.Logger:
    logging.basicConfig(format="%(message)s")
    log = logging.getLogger("drivestyle_tools")
    log.setLevel(logging.INFO)
    return log
