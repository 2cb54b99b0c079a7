"""A register-level model of the MCP2515 behind stand-in pins and SPI, after data sheet DS20001801."""

import world

NORMAL, LISTEN_ONLY, CONFIGURATION = 0x00, 0x60, 0x80
CANSTAT, CANCTRL, CNF3, CNF2, CNF1, CANINTE, CANINTF, EFLG = 0x0E, 0x0F, 0x28, 0x29, 0x2A, 0x2B, 0x2C, 0x2D
TEC, RXB0CTRL, RXB1CTRL = 0x1C, 0x60, 0x70
BUFFER_FILTERS = ((0x20, (0x00, 0x04)), (0x24, (0x08, 0x10, 0x14, 0x18)))  # mask, then filters

pins = {}


class Pin:
    IN, OUT, PULL_UP, IRQ_FALLING = 0, 1, 1, 4

    def __init__(self, number, mode=IN, pull=None, value=1):
        self.level, self.handler, self.hard, self.on_change = value, None, False, None
        self.number, pins[number] = number, self

    def value(self, level=None):
        if level is not None:
            was, self.level = self.level, int(level)
            with world.unlocked:
                if self.on_change:
                    self.on_change(level)
                elif self.level != was:
                    world.note("pin", self.number, self.level)
        return self.level

    __call__ = value

    def irq(self, handler, trigger, **options):
        if world.scenario["port"] == "esp32" and options:
            raise TypeError("extra keyword arguments given")
        assert trigger == Pin.IRQ_FALLING
        self.handler, self.hard = handler, options.get("hard", False)


class SPI:
    def __init__(self, number, baudrate, sck, mosi, miso):
        assert baudrate <= 10_000_000
        self.chip = Chip(len(world.controllers))
        world.controllers.append(self.chip)

    def write_readinto(self, sent, received):
        assert len(sent) == len(received)
        with world.unlocked:
            for index, byte in enumerate(sent):
                received[index] = self.chip.clock(byte)
            if world.scenario["spi_byte_us"]:
                world.pass_time(len(sent) * world.scenario["spi_byte_us"], in_machine_code=True)


class Chip:
    def __init__(self, bus):
        wiring = world.scenario["wiring"][bus]
        self.bus = bus
        self.select, self.int = pins[wiring["cs"]], pins[wiring["int"]]
        self.select.on_change = self.on_select
        self.heard = []
        self.reset()

    def reset(self):
        self.registers = bytearray(128)
        self.registers[CANCTRL], self.registers[CANSTAT] = 0x87, CONFIGURATION
        self.int.level = 1

    def on_select(self, level):
        if level and self.heard:
            instruction = self.heard[0]
            if instruction == 0xC0:
                self.reset()
            elif instruction & 0xF9 == 0x90:
                self.registers[CANINTF] &= ~(2 if instruction & 4 else 1)
            elif instruction & 0xF8 == 0x80:
                for buffer in range(3):
                    if instruction >> buffer & 1:
                        self.store(0x30 + 0x10 * buffer, 0x08)
            self.heard = []
            self.update_interrupt(False)
        elif not level and self.heard:
            world.note("violation", "a transfer began inside another")
        self.heard = []

    def clock(self, byte):
        assert not self.select.level, "the chip is not selected"
        self.heard.append(byte)
        instruction, count = self.heard[0], len(self.heard)
        if instruction == 0x03 and count > 2:
            return self.registers[self.heard[1] + count - 3]
        if instruction == 0x02 and count > 2:
            self.store(self.heard[1] + count - 3, byte)
        elif instruction == 0x05 and count == 4:
            _, address, mask, value = self.heard
            self.store(address, self.registers[address] & ~mask | value & mask)
        elif instruction & 0xF9 == 0x90 and count > 1:
            return self.registers[(0x61, 0x66, 0x71, 0x76)[instruction >> 1 & 3] + count - 2]
        elif instruction & 0xF8 == 0x40 and count > 1:
            self.store((0x31, 0x36, 0x41, 0x46, 0x51, 0x56)[instruction & 7] + count - 2, byte)
        elif instruction == 0xA0 and count > 1:
            waiting = sum((self.registers[0x30 + 0x10 * n] >> 3 & 1) << 2 + 2 * n for n in range(3))
            return self.registers[CANINTF] & 3 | waiting
        return 0xFF

    def store(self, address, value):
        mode = self.registers[CANSTAT]
        if address == CANCTRL:
            self.registers[CANSTAT] = value & 0xE0
            if value & 0xE0 != CONFIGURATION:
                world.note("bitrate", self.bus, self.bitrate())
                world.started(self.bus, value & 0xE0 == LISTEN_ONLY)
        elif address <= CNF1 and mode != CONFIGURATION:
            return  # filters, masks and timing are locked outside configuration mode
        elif address in (0x30, 0x40, 0x50) and value & 0x08:
            frame = self.registers[address + 1 : address + 14]
            wide = self.identifier(address + 1)
            can_id = world.EXTENDED | wide if frame[1] & 0x08 else wide >> 18
            assert mode == NORMAL
            if not world.transmitted(self.bus, can_id, frame[5 : 5 + (frame[4] & 15)]):
                self.registers[TEC] = 128
            value &= ~0x08
        self.registers[address] = value

    def bitrate(self):
        one, two, three = self.registers[CNF1], self.registers[CNF2], self.registers[CNF3]
        propagation, phase_1, phase_2 = (two & 7) + 1, (two >> 3 & 7) + 1, (three & 7) + 1
        assert two & 0x80 and propagation + phase_1 >= phase_2 >= 2 and phase_2 > (one >> 6) + 1
        return world.scenario["crystal_hz"] / (2 * ((one & 63) + 1) * (1 + propagation + phase_1 + phase_2))

    def identifier(self, address):
        high, low, eid_8, eid_0 = self.registers[address : address + 4]
        return high << 21 | (low >> 5) << 18 | (low & 3) << 16 | eid_8 << 8 | eid_0

    def accepts(self, buffer, can_id, data):
        extended = bool(can_id & world.EXTENDED)
        mask_address, filter_addresses = BUFFER_FILTERS[buffer]
        mask = self.identifier(mask_address)
        bits = can_id & ~world.EXTENDED if extended else can_id << 18 | data[0] << 8 | data[1]
        mask &= -1 if extended else ~0x30000
        return any(
            bool(self.registers[address + 1] & 0x08) == extended
            and not (self.identifier(address) ^ bits) & mask
            for address in filter_addresses
        )

    def happen(self, kind, can_id, length, data, in_machine_code):
        registers = self.registers
        mode = registers[CANSTAT]
        if kind == world.BROWN_OUT:
            self.reset()
        elif kind == world.BUS_OFF:
            registers[EFLG] |= 0x20
        elif mode in (NORMAL, LISTEN_ONLY) and not registers[EFLG] & 0x20:
            if kind == world.CORRUPT:
                registers[CANINTF] |= 0x80
            if kind != world.CORRUPT or mode == LISTEN_ONLY:
                self.receive(can_id, length, data, kind == world.REMOTE)
            self.update_interrupt(in_machine_code)

    def receive(self, can_id, length, data, remote):
        registers = self.registers
        if registers[CANSTAT] == LISTEN_ONLY or self.accepts(0, can_id, data):  # listening ignores filters
            buffer = 1 if registers[CANINTF] & 1 and registers[RXB0CTRL] & 0x04 else 0
        elif self.accepts(1, can_id, data):
            buffer = 1
        else:
            return
        if registers[CANINTF] >> buffer & 1:
            registers[EFLG] |= 0x40 << buffer
            world.note("lost", self.bus, can_id)
            return
        if can_id & world.EXTENDED:
            low = (can_id >> 18 & 7) << 5 | 0x08 | can_id >> 16 & 3
            head = (can_id >> 21 & 0xFF, low, can_id >> 8 & 0xFF, can_id & 0xFF, remote << 6 | length)
        else:
            head = (can_id >> 3, (can_id & 7) << 5 | remote << 4, 0, 0, length)
        first = (RXB1CTRL if buffer else RXB0CTRL) + 1
        registers[first : first + 5] = bytes(head)
        if not remote:  # the rest of the buffer keeps an earlier frame's bytes
            registers[first + 5 : first + 5 + min(length, 8)] = data[:length]
        registers[CANINTF] |= 1 << buffer

    def update_interrupt(self, in_machine_code):
        was_idle = self.int.level
        self.int.level = int(not self.registers[CANINTF] & self.registers[CANINTE])
        if was_idle and not self.int.level and self.int.handler and (self.int.hard or not in_machine_code):
            world.interrupt(self.int.handler, self.int)
