"""Options that `run`, `display` and `demo` share."""

import argparse
import logging

DEFAULT_LISTEN = "127.0.0.1:8642"
SLOWEST_SPEED = 0.01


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


def bitrate(text: str) -> int:
    if not 10_000 <= (rate := int(text)) <= 1_000_000:
        raise argparse.ArgumentTypeError("give 10000 to 1000000")
    return rate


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


def log_to_stderr() -> logging.Logger:
    logging.basicConfig(format="%(message)s")
    log = logging.getLogger("drivestyle_tools")
    log.setLevel(logging.INFO)
    return log
