"""What a small screen shows: a large word, a thin line with the gauge or a remark, and a hint or advice."""

from time import sleep_ms  # type: ignore[attr-defined]

import framebuf

from drivestyle.arithmetic.port import Bytes, hot
from drivestyle.behaviour.layout import TRIP_SCORE, TRIP_UNCERTAIN, TRIP_VERDICT, VERDICT
from drivestyle.coaching.layout import ECONOMY, HINT, TRIP_ADVICE, TRIP_ADVICE_SHARE, TRIP_AVOIDABLE
from drivestyle.sensing.layout import TRIP_DISTANCE
from drivestyle.sensing.sampled import SCENE_CRUISE, SCENE_SPEED, UNKNOWN, WHOLE_SHARE
from drivestyle.sensing.totals import STANDING

from .ssd1306 import SCREEN_WIDTH, Ssd1306

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LETTER_WIDTH = 8
PICTURE_TICKS = 5
AFRESH_TICKS = 40
# A unit that the ignition powers is gone at key-off, so the score must be up by the time the key is turned.
PARKED_TICKS = 50
GAUGE_LEFT = 30
GAUGE_WIDTH = SCREEN_WIDTH - GAUGE_LEFT - 4  # within its frame

WORD_LINE, THIN_LINE, HINT_LINE = range(3)
# For each page: its line, that line's height in pages (0 for a gap), and which of them this is.
PAGE_LINES = b"\0\0\0\0\1\0\2\2"
PAGE_HEIGHTS = b"\3\3\3\0\1\0\2\2"
PAGE_PARTS = b"\0\1\2\0\0\0\0\1"
DIGITS = ("0", "1", "2", "3", "4", "5", "6", "7", "8", "9")


@hot
def enlarge(columns: Bytes, strip: Bytes, length: int, width: int, height: int, part: int) -> int:
    """Centre `length` columns of `strip`, stretched to `width` columns and `height` pages, and put page
    `part` of that in `columns`. Gives their checksum."""
    checksum = source = progress = 0
    left = (SCREEN_WIDTH - width) >> 1
    first_row = part * 8 // height
    first_repeat = part * 8 - first_row * height
    for x in range(SCREEN_WIDTH):
        column = 0
        if x >= left and source < length:
            dots = strip[source] >> first_row
            repeat, bit = first_repeat, 1
            while dots and bit < 256:
                if dots & 1:
                    column |= bit
                bit <<= 1
                repeat += 1
                if repeat == height:
                    dots >>= 1
                    repeat = 0
            progress += length
            if progress >= width:
                progress -= width
                source += 1
        columns[x] = column
        checksum = (checksum * 33 + column) & 0xFFFFFF
    return checksum


class Screen:
    def __init__(self, settings: "dict[str, Any]", loop: "Any") -> None:
        self.loop, self.words = loop, settings["screen_words"]
        self.labels, self.hints = self.words["labels"], self.words["hints"]
        self.display = Ssd1306(settings["screen"], self.draw)
        self.strip = bytearray(SCREEN_WIDTH)
        self.canvas = framebuf.FrameBuffer(self.strip, SCREEN_WIDTH, 8, framebuf.MONO_VLSB)
        # A line is a text, perhaps with a number after it. On the thin line, that is a percentage.
        self.texts, self.numbers = ["", "", ""], [UNKNOWN] * 3
        self.economy = UNKNOWN
        self.ticks, self.standing_ticks = 0, PARKED_TICKS
        self.work = self._work  # binding a method allocates, so it is done once

    def tick(self) -> None:
        """Call after each tick. While there is a picture to send, the loop does that instead of sleeping."""
        speed = self.loop.state[SCENE_SPEED]
        if speed != UNKNOWN:
            self.standing_ticks = min(self.standing_ticks + 1, PARKED_TICKS) if speed < STANDING else 0
        if self.ticks % PICTURE_TICKS == 0 and not self.display.is_busy():
            self._compose(speed)
            self.display.begin(self.ticks == 0)
        self.ticks = (self.ticks + 1) % AFRESH_TICKS
        self.loop.sleep = self.work if self.display.is_busy() else sleep_ms

    def _work(self, pause_ms: int) -> None:
        if self.display.is_busy():
            self.display.step()
        else:
            sleep_ms(pause_ms)

    def _compose(self, speed: int) -> None:
        state, behaviour, coach, texts = self.loop.state, self.loop.behaviour, self.loop.coach, self.texts
        for line in range(len(texts)):
            texts[line], self.numbers[line] = "", UNKNOWN
        self.economy = UNKNOWN
        if speed == UNKNOWN:
            texts[WORD_LINE] = "No data"
            if self.standing_ticks and behaviour[TRIP_SCORE] != UNKNOWN:  # the trip has just ended
                texts[HINT_LINE], self.numbers[HINT_LINE] = "Trip score ", behaviour[TRIP_SCORE]
            return
        if self.standing_ticks < PARKED_TICKS:
            unknown = "Cruise" if state[SCENE_CRUISE] == 1 else "Unknown"
            texts[WORD_LINE] = unknown if behaviour[VERDICT] == UNKNOWN else self.labels[behaviour[VERDICT]]
            self.economy = coach[ECONOMY]
        elif state[TRIP_DISTANCE]:
            self._compose_trip(behaviour, coach)
        else:
            texts[WORD_LINE] = "Ready"
        if coach[HINT] > 0:
            texts[HINT_LINE] = self.hints[coach[HINT]]

    def _compose_trip(self, behaviour: "Any", coach: "Any") -> None:
        texts, numbers, verdict = self.texts, self.numbers, behaviour[TRIP_VERDICT]
        if behaviour[TRIP_SCORE] == UNKNOWN:
            texts[WORD_LINE] = "No score" if verdict == UNKNOWN else self.labels[verdict]
        else:
            texts[WORD_LINE] = "Score ~" if behaviour[TRIP_UNCERTAIN] == 1 else "Score "
            numbers[WORD_LINE] = behaviour[TRIP_SCORE]
        if coach[TRIP_ADVICE] != UNKNOWN:
            texts[THIN_LINE], texts[HINT_LINE] = self.words["advice"][coach[TRIP_ADVICE]]
            numbers[THIN_LINE] = min((coach[TRIP_ADVICE_SHARE] + 50) // 100, 99)
        elif coach[TRIP_AVOIDABLE] != UNKNOWN:
            texts[THIN_LINE] = "Little to save"

    def draw(self, page: int, columns: Bytes) -> int:
        line, height, canvas = PAGE_LINES[page], PAGE_HEIGHTS[page], self.canvas
        canvas.fill(0)
        if line == THIN_LINE and self.economy != UNKNOWN:
            canvas.text("ECO", 0, 0)
            canvas.rect(GAUGE_LEFT, 0, GAUGE_WIDTH + 4, 8, 1)
            canvas.fill_rect(GAUGE_LEFT + 2, 2, self.economy * GAUGE_WIDTH // WHOLE_SHARE, 4, 1)
            length = SCREEN_WIDTH
        else:
            length = self._write_line(line) if height else 0
        width = min(2 * length, SCREEN_WIDTH) if line == WORD_LINE else length
        return enlarge(columns, self.strip, length, width, max(height, 1), PAGE_PARTS[page])

    def _write_line(self, line: int) -> int:
        """Gives its length in columns."""
        text, number = self.texts[line], self.numbers[line]
        self.canvas.text(text, 0, 0)
        x = len(text) * LETTER_WIDTH
        if number != UNKNOWN:
            for power in (100, 10, 1):
                if number >= power or power == 1:
                    self.canvas.text(DIGITS[number // power % 10], x, 0)
                    x += LETTER_WIDTH
            if line == THIN_LINE:
                self.canvas.text("%", x, 0)
                x += LETTER_WIDTH
        return x
