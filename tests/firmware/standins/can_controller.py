"""Stand-in `machine.CAN`, with the limits and traps of MicroPython's STM32 and i.MX RT ports."""

import world


class CAN:
    MODE_NORMAL, MODE_SLEEP, MODE_LOOPBACK, MODE_SILENT, MODE_SILENT_LOOPBACK = range(5)
    STATE_STOPPED, STATE_ACTIVE, STATE_WARNING, STATE_PASSIVE, STATE_BUS_OFF = range(5)
    FLAG_RTR, FLAG_EXT_ID = 1, 2
    IRQ_TX, IRQ_RX = 1, 2
    RECV_ERR_FULL, RECV_ERR_OVERRUN = 1, 2

    def __new__(cls, number, bitrate, mode=MODE_NORMAL):
        """Starting a controller again gives the same object, as on a board."""
        if number > len(world.controllers):
            world.controllers.append(Controller(number - 1))
        controller = world.controllers[number - 1]
        with world.unlocked:
            controller.start(bitrate, mode)
        return controller


class Controller:
    TX_QUEUE_LEN = 3

    def __init__(self, bus):
        self.stm32 = world.scenario["port"] == "pyboard"
        self.bus = bus
        self.handler = None

    def start(self, bitrate, mode):
        self.fifos, self.depth = ([[], []], 3) if self.stm32 else ([[]], 6)
        for controller in world.controllers if self.stm32 and self.bus == 0 else [self]:
            controller.filters = []  # an STM32 keeps all filters in its first controller
        self.errors = self.send_errors = 0
        self.off = self.unmasked = False
        self.silent = mode in (CAN.MODE_SILENT, CAN.MODE_SILENT_LOOPBACK)
        world.note("bitrate", self.bus, bitrate)
        world.started(self.bus, self.silent)
        if self.stm32 and self.bus in world.stuck:
            world.pass_time(10_000)
            raise OSError("CAN init failed")

    def set_filters(self, filters):
        with world.unlocked:
            self.filters = list(filters)
        if len(self.filters) > (14 if self.stm32 else 128):
            raise ValueError("too many filters")
        for can_id, mask, flags in self.filters:
            if (can_id | mask) >> (29 if flags & CAN.FLAG_EXT_ID else 11):
                raise ValueError("invalid id")

    def irq(self, handler, trigger, hard=False):
        assert hard and trigger == CAN.IRQ_RX, "a scheduled handler does not run inside machine code"
        self.handler, self.unmasked = handler, True

    def recv(self, result):
        with world.unlocked:
            if self.stm32 and not self.fifos[0]:
                world.note("violation", "recv() slept on an empty first FIFO")
            for fifo in self.fifos:
                if fifo:
                    result[0], length, data, result[2] = fifo.pop(0)
                    # C shortens the caller's view in place. Python cannot, so the whole one is kept here.
                    self.whole = getattr(self, "whole", result[1])
                    self.whole[:length] = (data + bytes(8))[:length]
                    result[1] = self.whole[:length]
                    result[3], self.errors = self.errors, 0
                    self.unmasked = True
                    self.raise_interrupt()
                    return result
        return None

    def send(self, can_id, data, flags=0):
        assert not self.silent
        with world.unlocked:
            can_id |= world.EXTENDED if flags & CAN.FLAG_EXT_ID else 0
            if not world.transmitted(self.bus, can_id, data):
                self.send_errors = 128
        return 0

    def cancel_send(self, index):
        with world.unlocked:
            world.note("cancel", self.bus, index)

    def get_counters(self, counters):
        counters[0], counters[1] = self.send_errors, 0

    def state(self):
        return CAN.STATE_BUS_OFF if self.off else CAN.STATE_ACTIVE

    def restart(self):
        with world.unlocked:
            world.note("restart", self.bus)
            if self.stm32 and self.bus in world.stuck:
                world.pass_time(world.scenario["end_ms"] * 1000, in_machine_code=True)  # it has no timeout
        self.off = False

    def happen(self, kind, can_id, length, data, in_machine_code):
        if kind == world.BUS_OFF:
            self.off = True
        if self.off or kind not in (world.FRAME, world.REMOTE):
            return
        flags = CAN.FLAG_EXT_ID if can_id & world.EXTENDED else 0
        can_id &= ~world.EXTENDED
        for index, (wanted, mask, wanted_flags) in enumerate(self.filters):
            if not (can_id ^ wanted) & mask and flags == wanted_flags:
                fifo = self.fifos[index % len(self.fifos)]
                break
        else:
            return
        if len(fifo) == self.depth:
            self.errors |= CAN.RECV_ERR_OVERRUN
            world.note("lost", self.bus, can_id)
        elif kind == world.REMOTE:
            fifo.append((can_id, length, bytes(8), flags | CAN.FLAG_RTR))
        else:
            fifo.append((can_id, length, data, flags))
        self.raise_interrupt()

    def raise_interrupt(self):
        if self.unmasked and any(self.fifos):  # the port masks the interrupt until a recv()
            self.unmasked = False
            world.interrupt(self.handler, self)
