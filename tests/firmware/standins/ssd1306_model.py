"""A register-level model of a 128 x 64 SSD1306 module behind stand-in I2C, after the chip's data sheet."""

import world

# Commands that take further bytes, and how many.
ARGUMENTS = {
    0x20: 1,
    0x21: 2,
    0x22: 2,
    0x81: 1,
    0x8D: 1,
    0xA8: 1,
    0xD3: 1,
    0xD5: 1,
    0xD9: 1,
    0xDA: 1,
    0xDB: 1,
}
# Commands that set one of two states by their lowest bit, or for the scan direction by bit 3.
MIRROR_X, ALL_ON, INVERT, LIT, SCROLL, MIRROR_Y = 0xA0, 0xA4, 0xA6, 0xAE, 0x2E, 0xC0
CHARGE_PUMP, ADDRESSING, PAGE_ADDRESSING = 0x8D, 0x20, 2


class I2C:
    def __init__(self, number, freq, timeout, scl=None, sda=None):
        assert freq <= 400_000 and (scl is None) == (world.scenario["port"] in ("pyboard", "mimxrt"))
        self.byte_us, self.timeout_us = 9 * 1_000_000 // freq, timeout
        self.chip = world.screen = Ssd1306()

    def writeto(self, address, transfer):
        """There is no writeto_mem here, since on a Pico it allocates."""
        with world.unlocked:
            control, data = transfer[0], transfer[1:]
            answers = self.chip.plugged and address == world.scenario["screen_address"]
            took_us = (2 + len(data)) * self.byte_us if answers else self.timeout_us
            world.note("i2c", took_us)
            world.pass_time(took_us, in_machine_code=True)
            if not (answers and self.chip.plugged):
                raise OSError(19)
            assert control in (0x00, 0x40)
            for byte in bytes(data):
                (self.chip.take_pixels if control else self.chip.take_command)(byte)


class Ssd1306:
    def __init__(self):
        self.plugged = world.scenario["screen_address"] is not None
        self.power_up()

    def power_up(self):
        self.memory = bytearray(at * 89 >> 2 & 0xFF for at in range(1024))  # noise
        self.settings = {ADDRESSING: PAGE_ADDRESSING, CHARGE_PUMP: 0x10, 0xA8: 63, 0xD3: 0, 0xDA: 0x12}
        self.command = []
        self.page = self.column = self.first_line = 0

    def take_command(self, byte):
        self.command.append(byte)
        code = self.command[0]
        if len(self.command) <= ARGUMENTS.get(code, 0):
            return
        self.command = []
        if code in ARGUMENTS:
            self.settings[code] = byte
        elif code & ~1 in (MIRROR_X, ALL_ON, INVERT, LIT, SCROLL):
            self.settings[code & ~1] = code & 1
        elif code & ~8 == MIRROR_Y:
            self.settings[MIRROR_Y] = code >> 3 & 1
        elif code < 0x10:
            self.column = self.column & 0xF0 | code
        elif code < 0x18:
            self.column = self.column & 0x0F | (code & 7) << 4
        elif 0x40 <= code < 0x80:
            self.first_line = code & 63
        elif code & ~7 == 0xB0:
            self.page = code & 7
        else:
            world.note("violation", f"the screen has no command {code:02X}")

    def take_pixels(self, byte):
        assert self.settings[ADDRESSING] == PAGE_ADDRESSING and not self.command
        self.memory[self.page * 128 + self.column] = byte
        self.column = (self.column + 1) % 128

    def picture(self):
        """The rows from the top, as a driver sees them. Modules mount the glass turned by half a circle."""
        get = self.settings.get
        if not (self.plugged and get(LIT) and get(CHARGE_PUMP) & 4):
            return [" " * 128] * 64
        assert (get(0xA8), get(0xDA), get(SCROLL, 0)) == (63, 0x12, 0)
        rows = []
        for y in range(64):
            line = ((y if get(MIRROR_Y) else 63 - y) + self.first_line + get(0xD3)) % 64
            page = self.memory[(line >> 3) * 128 : (line >> 3) * 128 + 128]
            dots = [(byte >> (line & 7) & 1 | get(ALL_ON, 0)) ^ get(INVERT, 0) for byte in page]
            rows.append("".join(" #"[dots[x if get(MIRROR_X) else 127 - x]] for x in range(128)))
        return rows

    def happen(self, kind):
        if kind == world.LOOK:
            world.note("picture", self.picture())
        else:
            self.plugged = kind == world.PLUG
            self.power_up()
