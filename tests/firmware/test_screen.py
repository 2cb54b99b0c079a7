"""The screen's pixels, the warning LED and the buzzer, from the real main loop with its heap locked."""

import json
import subprocess
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from drivestyle.coaching.names import HINTS
from drivestyle_tools.boards.board_file import load_board
from drivestyle_tools.boards.cabin import ADVICE_WORDS, cabin_settings, screen_labels
from drivestyle_tools.boards.wiring import Options
from drivestyle_tools.errors import UserError
from drivestyle_tools.model.file import bundled_model
from tests.interpreters import UNIX_PROGRAM

from .drives import MOTION, launches_and_stops, motion, saturating, steady
from .rig import LOOK, PLUG, UNPLUG, event

ASK_FONT = """
import framebuf
strip = bytearray(8 * 95)
framebuf.FrameBuffer(strip, len(strip), 8, framebuf.MONO_VLSB).text(''.join(map(chr, range(32, 127))), 0, 0)
print(list(strip))
"""


@cache
def font():
    columns = np.array(json.loads(subprocess.check_output([UNIX_PROGRAM, "-c", ASK_FONT])), np.uint8)
    return np.split(np.unpackbits(columns[None], axis=0, bitorder="little"), 95, axis=1)


def picture(word, thin="", hint="", economy=None):
    """What the screen should show, drawn without the firmware's code."""
    dots = np.zeros((64, 128), np.uint8)
    for text, top, tall, wide in ((word, 0, 3, 2), (thin, 32, 1, 1), (hint, 48, 2, 1)):
        if text:
            letters = np.hstack([font()[ord(letter) - 32] for letter in text]).repeat(tall, axis=0)
            width = min(wide * letters.shape[1], 128)
            left = (128 - width) // 2
            dots[top : top + 8 * tall, left : left + width] = letters[
                :, np.arange(width) * 8 * len(text) // width
            ]
    if economy is not None:
        dots[32:40, :24] = np.hstack([font()[ord(letter) - 32] for letter in "ECO"])
        dots[32:40, 30:] = 1
        dots[33:39, 31:127] = 0
        dots[34:38, 32 : 32 + economy] = 1
    return ["".join(" #"[dot] for dot in row) for row in dots]


def pictures(outcome):
    return [rows for _, rows in outcome.noted("picture")]


def gauge(rows):
    return rows[35][32:127].count("#")


@pytest.mark.parametrize("board", ["pyboard", "teensy-4.1", "pico-mcp2515", "esp32-mcp2515"])
def test_it_shows_the_word_and_the_gauge_and_no_data_when_that_is_so(board, flashed):
    rig = flashed(board, screen="ssd1306")
    looks = [event(second, LOOK) for second in (0.9, 2.9, 30.9, 32.9)]
    outcome = rig.run([*steady(1, 2, 0), *steady(2, 31), *looks], 33)
    before, starting, driving, after = pictures(outcome)
    label = rig.model.behaviour.labels[[at for at in outcome.history("behaviour") if at is not None][-1]]
    economy = [value for value in outcome.history("economy") if value is not None][-1]
    assert before == after == picture("No data") and starting[:24] == picture("Unknown")[:24]
    assert driving == picture(label.capitalize(), economy=gauge(driving))
    assert gauge(driving) == pytest.approx(94 * economy, abs=2)


def test_a_rough_drive_gets_hints_and_warnings_and_then_its_score_and_advice(flashed):
    rig = flashed("pico-mcp2515", screen="ssd1306", warning_led=15, buzzer=22)
    looks = [event(second + 0.9, LOOK) for second in (0, *range(1, 200, 2), 209, 213)]
    outcome = rig.run([*steady(0, 1, 0), *launches_and_stops(1, 201), *steady(201, 210, 0), *looks], 214)
    ready, *driving, parked, off = pictures(outcome)
    assert ready == picture("Ready")
    hints = {tuple(picture("", hint=HINTS[hint or 0])[48:]) for hint in outcome.history("hint")}
    assert len(hints) > 1 and {tuple(rows[48:]) for rows in driving} == hints

    score, (cost, remedy) = outcome.last("trip_behaviour_score"), ADVICE_WORDS[outcome.last("trip_advice")]
    about = "~" * outcome.last("trip_score_uncertain")
    percent = round(100 * outcome.last("trip_advice_share"))
    # The status frame rounds the share down, and the screen to the nearest.
    assert parked in [picture(f"Score {about}{score}", f"{cost}{percent + up}%", remedy) for up in (0, 1)]
    assert off == picture("No data", hint=f"Trip score {score}")

    led, buzzer = ([(ms, on) for ms, pin, on in outcome.noted("pin") if pin == at] for at in (15, 22))
    assert led[0][1] and not led[-1][1] and led[-1][0] < 202_000
    beeps = list(zip(buzzer[::2], buzzer[1::2], strict=True))
    assert {end_ms - start_ms for (start_ms, _), (end_ms, _) in beeps} == {200}
    assert all(later[0][0] - earlier[0][0] >= 10_000 for earlier, later in pairwise(beeps))


def test_a_calm_drive_gives_no_warning(flashed):
    outcome = flashed("pyboard", warning_led="X1", buzzer="X2").run(steady(0, 40), 40)
    assert outcome.last("behaviour") is not None and outcome.noted("pin") == []


@pytest.mark.parametrize("address", [0x3C, 0x3D, None])
def test_a_full_bus_loses_nothing_whether_a_screen_answers_or_not(address, flashed):
    traffic = [*saturating(0, 1.2, MOTION, motion(72)), *steady(1.2, 3), event(2.9, LOOK)]
    outcome = flashed("pico-mcp2515", screen="ssd1306").run(traffic, 3, screen_address=address)
    assert outcome.last("lost_frames") == 0 and ("#" in "".join(*pictures(outcome))) == bool(address)
    assert not address or max(took_us for ms, took_us in outcome.noted("i2c") if ms > 1000) < 800


def test_the_unit_runs_on_without_its_screen_and_lights_it_again(flashed):
    rig = flashed("pyboard", screen="ssd1306")
    drive = [*steady(0, 30), *(event(second, LOOK) for second in (12, 29.9))]
    # The first pull comes in mid-picture, and the second is too brief to be noticed.
    pulls = [event(4.11, UNPLUG), event(15, PLUG), event(21.3, UNPLUG), event(21.31, PLUG)]
    whole, pulled = rig.run(drive, 30), flashed("pyboard", screen="ssd1306").run([*drive, *pulls], 30)
    assert pulled.printed == whole.printed
    assert pictures(pulled) == [picture(""), pictures(whole)[1]]


def test_a_board_carries_only_the_code_that_was_asked_for(flashed):
    plain, asked = (flashed("pico-mcp2515", **more) for more in ({}, {"screen": "ssd1306", "buzzer": 22}))
    for mark in (b"framebuf", b"No data", b"buzzer"):
        assert [mark in b"".join(rig.image.files.values()) for rig in (plain, asked)] == [False, True]


def test_labels_are_spelt_in_the_screens_font_or_numbered():
    labels = ["détendu", "激进", "very aggressive one", "very aggressive other", "a long label indeed"]
    assert screen_labels(labels) == ["Detendu", "Label 2", "Label 3", "Label 4", "A long label ind"]
    assert max(map(len, HINTS[1:])) <= 16
    assert all(len(f"{cost}99%") <= 16 >= len(remedy) for cost, remedy in ADVICE_WORDS.values())


@pytest.mark.parametrize(
    ("board", "options", "cause"),
    [
        ("generic", {"screen": "ssd1306"}, "nothing to show"),
        ("pico-mcp2515", {"buzzer": 17}, "for a CAN controller"),
        ("pyboard", {"buzzer": "Y4"}, "for CAN or I2C"),
        ("pico-mcp2515", {"screen": "ssd1306", "warning_led": 4}, "for the screen"),
        ("pico-mcp2515", {"warning_led": 0, "buzzer": 0}, "for --warning-led"),
    ],
)
def test_wiring_that_cannot_work_is_refused(board, options, cause):
    with pytest.raises(UserError, match=cause):
        cabin_settings(load_board(board), bundled_model("car"), Options(**options))
