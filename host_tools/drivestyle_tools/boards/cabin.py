"""What a board shows the driver by itself: a screen, a warning LED and a buzzer."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from drivestyle.coaching import layout as coaching
from drivestyle.coaching.names import HINTS

from ..errors import UserError
from ..model.file import Model
from .board_file import BUILT_IN, Board
from .connection import Connection
from .wiring import Options

# What cost the fuel, which the board follows with a percentage, and what would save it.
ADVICE_WORDS = {
    coaching.IDLING: ("Idling cost ", "Idle less"),
    coaching.BRAKING: ("Braking cost ", "Lift off sooner"),
    coaching.SPEEDING: ("Speed cost ", "Cruise slower"),
    coaching.REVVING: ("Revs cost ", "Shift up sooner"),
}
LINE_LETTERS = 16
SPI_PINS = ("sck", "mosi", "miso", "cs", "int")
# A transfer may take this long before it counts as failed. The ESP32 counts time in steps of 10 ms.
I2C_TIMEOUT_US, ESP32_I2C_TIMEOUT_US = 5_000, 20_000

TRY_PIN = """
import machine
try:
    machine.Pin({pin!r}, machine.Pin.OUT, value=0)
    print(True)
except (ValueError, TypeError):
    print(False)
"""
# E3 is the command that does nothing.
TRY_SCREEN = """
import framebuf, machine
pins = {{name: machine.Pin(pin) for name, pin in {pins!r}.items()}}
i2c, answers = machine.I2C({i2c!r}, timeout={timeout_us}, **pins), False
for address in (0x3C, 0x3D):
    try:
        i2c.writeto(address, bytes([0, 0xE3]))
        answers = True
    except OSError:
        pass
print(answers)
"""


def cabin_settings(board: Board, model: Model, options: Options) -> dict[str, Any]:
    """The firmware's settings for what was asked for. This refuses what the board cannot do."""
    pins = {"--warning-led": options.warning_led, "--buzzer": options.buzzer}
    pins = {option: pin for option, pin in pins.items() if pin is not None}
    if (pins or options.screen) and not board.driver:
        raise UserError(f"{board.name} hears no vehicle, so it has nothing to show. Choose another --board.")
    if options.screen and not board.screen:
        raise UserError(f"The file of {board.name} has no [screen] table. See {BUILT_IN} for examples.")
    _check_free(board, pins, bool(options.screen))
    settings: dict[str, Any] = {}
    labels = model.behaviour.labels
    if options.screen:
        timeout_us = ESP32_I2C_TIMEOUT_US if board.platform == "esp32" else I2C_TIMEOUT_US
        settings["screen"] = board.screen | {"timeout_us": timeout_us}
        settings["screen_words"] = {
            "labels": screen_labels(labels),
            "hints": [hint or "" for hint in HINTS],
            "advice": [ADVICE_WORDS[cause] for cause in range(coaching.FUEL_CAUSES)],
        }
    if pins:
        # Only a label whose meaning is known may pass a judgement.
        harshest = model.behaviour.ranking.order[-1] if model.behaviour.ranking else "aggressive"
        warning_labels = [at for at, label in enumerate(labels) if label.casefold() == harshest.casefold()]
        settings |= {"warning_led": options.warning_led, "buzzer": options.buzzer}
        settings["warning_labels"] = warning_labels
    return settings


def screen_labels(labels: Sequence[str]) -> list[str]:
    """The labels in the screen's ASCII font. Those that it cannot spell or tell apart get their number."""
    plain = [
        "".join(
            letter for letter in unicodedata.normalize("NFKD", label) if not unicodedata.combining(letter)
        )
        for label in labels
    ]
    short = [(label[:1].upper() + label[1:])[:LINE_LETTERS] for label in plain]
    return [
        label if label.isascii() and label.isprintable() and short.count(label) == 1 else f"Label {number}"
        for number, label in enumerate(short, 1)
    ]


def try_cabin(link: Connection, settings: dict[str, Any]) -> str:
    """Refuse wiring that would stop the unit from starting. Gives a sentence on the screen, or none."""
    for name in ("warning_led", "buzzer"):
        if (pin := settings.get(name)) is not None and not link.ask(TRY_PIN.format(pin=pin)):
            raise UserError(f"{link.port} has no output pin {pin}. Check --{name.replace('_', '-')}.")
    if not (wiring := settings.get("screen")):
        return ""
    pins = {name: wiring[name] for name in ("scl", "sda") if name in wiring}
    if link.ask(TRY_SCREEN.format(pins=pins, **wiring)):
        return "The screen answers."
    return f"No screen answers on I2C {wiring['i2c']}. The unit runs without it, and lights it once it does."


def _check_free(board: Board, pins: dict[str, Any], with_screen: bool) -> None:
    taken = {pin: "a CAN controller" for bus in board.buses for key, pin in bus.items() if key in SPI_PINS}
    taken |= dict.fromkeys(board.fixed_pins, "CAN or I2C")
    if with_screen:
        taken |= {pin: "the screen" for key, pin in board.screen.items() if key != "i2c"}
    for option, pin in pins.items():
        if pin in taken:
            raise UserError(f"{option} cannot have the pin {pin}, which is for {taken[pin]}. Choose another.")
        taken[pin] = option
