"""A 128 x 64 SSD1306 on I2C, written in pieces so short that the rings never fill meanwhile.

There is no copy of the whole picture: each page of 8 rows is drawn when its turn comes.
"""

import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SCREEN_WIDTH, SCREEN_PAGES = 128, 8
PIECE_BYTES = 32  # 0.8 ms at 400 kHz
PAGE_PIECES = SCREEN_WIDTH // PIECE_BYTES
FIRST_ADDRESS = 0x3C  # a module has this one or the next
PIXELS = 0x40  # leads a transfer of pixels, as 0 leads one of commands
SET_PAGE = 0xB0

# Clock, 64 rows, no offset, first line, charge pump, page addressing, both axes mirrored as modules are
# mounted, row wiring, contrast, precharge, deselect level, show the memory, not inverted, no scrolling.
SET_UP = b"\0\xd5\x80\xa8\x3f\xd3\x00\x40\x8d\x14\x20\x02\xa1\xc8\xda\x12\x81\xcf\xd9\xf1\xdb\x30\xa4\xa6\x2e"
LIGHT_UP = b"\0\xaf"


def open_i2c(wiring: "dict[str, Any]") -> "Any":
    pins = {name: machine.Pin(wiring[name]) for name in ("scl", "sda") if name in wiring}
    return machine.I2C(wiring["i2c"], freq=400_000, timeout=wiring["timeout_us"], **pins)


class Ssd1306:
    def __init__(self, wiring: "dict[str, Any]", draw: "Any") -> None:
        """`draw(page, columns)` fills the bytes of one page, and gives a checksum of them."""
        self.write, self.draw = open_i2c(wiring).writeto, draw  # writeto_mem would allocate
        self.failures = 0  # counted round, from 0 to 3
        view = memoryview(bytearray(1 + SCREEN_WIDTH))
        self.columns = view[1:]
        # Each piece starts a byte early, on a column that has been sent, to have room for its leading byte.
        self.pieces = [view[at : at + 1 + PIECE_BYTES] for at in range(0, SCREEN_WIDTH, PIECE_BYTES)]
        self.place = bytearray(b"\0\0\0\x10")  # a page, then column 0
        self.checksums = [0] * SCREEN_PAGES  # of what the screen shows
        self.page, self.piece = SCREEN_PAGES, 0
        self.afresh = self.failed = True

    def is_busy(self) -> bool:
        return self.page < SCREEN_PAGES

    def begin(self, afresh: bool) -> None:
        """Start a picture. Afresh, it also sends the settings and unchanged pages, which a dip can wipe."""
        self.afresh = afresh or self.failed
        self.page, self.piece = -1 if self.afresh else 0, 0

    def step(self) -> None:
        """Do the next bit of the picture. A screen that does not answer ends it."""
        page, write = self.page, self.write
        # Each address gets two tries, since a transfer that timed out can spoil the next.
        address = FIRST_ADDRESS + (self.failures >> 1)
        try:
            if page < 0:
                write(address, SET_UP)
                self.page, self.failed = 0, False
            elif self.piece:
                piece = self.pieces[self.piece - 1]
                piece[0] = PIXELS
                write(address, piece)
                self.piece = (self.piece + 1) % (PAGE_PIECES + 1)
                self.page += not self.piece
                if self.page == SCREEN_PAGES and self.afresh:
                    write(address, LIGHT_UP)  # only now, since its memory starts as noise
            elif (checksum := self.draw(page, self.columns)) != self.checksums[page] or self.afresh:
                self.checksums[page], self.piece, self.place[1] = checksum, 1, SET_PAGE + page
                write(address, self.place)
            else:
                self.page += 1
        except OSError:
            self.page, self.failed, self.failures = SCREEN_PAGES, True, (self.failures + 1) & 3
