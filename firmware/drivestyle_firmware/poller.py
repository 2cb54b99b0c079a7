"""OBD-II polling: service 01, the PIDs that the vehicle says it has, ten requests a second at most.

It has no clock and no bus, and allocates nothing once made, so a board and a Pi run the same code.
"""

from drivestyle.arithmetic.port import Bytes
from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED
from drivestyle.sensing.obd import CURRENT_DATA_REPLY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

REQUEST_11_BIT = 0x7DF
REPLY_11_BIT = 0x7E8
REPLY_11_BIT_MASK = 0x7F8
REQUEST_29_BIT = EXTENDED | 0x18DB33F1
REPLY_29_BIT = EXTENDED | 0x18DAF100
REPLY_29_BIT_MASK = 0x1FFFFF00

PID_ENGINE_SPEED = 0x0C
PID_VEHICLE_SPEED = 0x0D
PIDS_PER_LIST = 32  # PIDs 00, 20, 40... each list which of the next 32 are supported

SEARCH_EVERY_TICKS = 5
SEARCH_TICKS = 200  # engine controllers need a while after the key is turned
UNANSWERED_TICKS = 50
# Some controllers answer for as long as they are asked, and so keep a parked vehicle awake. The limit
# is long, since an engine also stops at traffic lights.
ENGINE_OFF_TICKS = 6000
BUS_ASLEEP_TICKS = 100


class Poller:
    def __init__(self, groups: "Sequence[Sequence[int]]") -> None:
        """Each of `groups` holds the PIDs that can give one quantity, best first."""
        self.groups = groups
        self.highest_pid = max(max(group) for group in groups)
        self.supported = bytearray(256 // 8)
        self.request = bytearray(b"\x02\x01\x00\x00\x00\x00\x00\x00")
        self.request_id = REQUEST_29_BIT
        self.turn = self.quiet_ticks = 0
        self._begin_search()

    def _begin_search(self) -> None:
        for index in range(len(self.supported)):
            self.supported[index] = 0
        self.silent = self.found = self.met_errors = False
        self.next_list = self.unanswered_ticks = self.engine_off_ticks = 0

    def searching(self) -> bool:
        return not (self.silent or self.found)

    def on_error(self) -> None:
        """Errors before the first reply may mean a wrong bit rate, so it stops (ISO 15765-4, 4.2.1)."""
        if self.searching():
            self.silent = self.met_errors = True
        if self.met_errors:
            self.quiet_ticks = 0

    def on_frame(self, can_id: int, length: int, data: Bytes, start: int) -> None:
        if length == ERROR_FRAME:
            self.on_error()
            return
        if self.silent and self.quiet_ticks >= BUS_ASLEEP_TICKS:
            self._begin_search()  # the vehicle woke its own bus
        self.quiet_ticks = 0
        if can_id & (EXTENDED | REPLY_11_BIT_MASK) == REPLY_11_BIT:
            request_id = REQUEST_11_BIT
        elif can_id & (EXTENDED | REPLY_29_BIT_MASK) == REPLY_29_BIT:
            request_id = REQUEST_29_BIT
        else:
            return
        if length < 4 or not 3 <= data[start] < length or data[start + 1] != CURRENT_DATA_REPLY:
            return
        pid = data[start + 2]
        self.unanswered_ticks = 0
        if pid % PIDS_PER_LIST == 0 and data[start] >= 6:
            self.found = True
            self.request_id = request_id
            for index in range(4):  # several controllers may answer, each with its own list
                self.supported[pid // 8 + index] |= data[start + 3 + index]
            if pid == self.next_list:
                self.next_list += PIDS_PER_LIST
        elif pid in (PID_ENGINE_SPEED, PID_VEHICLE_SPEED) and data[start + 3]:
            self.engine_off_ticks = 0

    def tick(self) -> bool:
        """Call every 100 ms. True asks the caller to send `request` as `request_id`."""
        self.quiet_ticks = min(self.quiet_ticks + 1, BUS_ASLEEP_TICKS)
        if self.silent:
            return False
        self.unanswered_ticks += 1
        self.engine_off_ticks += 1
        patience = UNANSWERED_TICKS if self.found else SEARCH_TICKS
        if self.unanswered_ticks > patience or self.engine_off_ticks > ENGINE_OFF_TICKS:
            self.silent = True
            return False
        if not self.found:
            if self.unanswered_ticks % SEARCH_EVERY_TICKS != 1:
                return False
            self.request_id = REQUEST_11_BIT if self.request_id == REQUEST_29_BIT else REQUEST_29_BIT
            pid = 0
        elif self.next_list < self.highest_pid and self._supports(self.next_list):
            pid = self.next_list
        else:
            pid = self._next_pid()
            if not pid:
                return False
        self.request[2] = pid
        return True

    def _supports(self, pid: int) -> bool:
        return pid == 0 or bool(self.supported[(pid - 1) >> 3] & 0x80 >> ((pid - 1) & 7))

    def _next_pid(self) -> int:
        for _ in range(len(self.groups)):
            self.turn = (self.turn + 1) % len(self.groups)
            for pid in self.groups[self.turn]:
                if self._supports(pid):
                    return pid
        return 0
