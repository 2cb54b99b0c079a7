"""Cut the power at every write and erase of a save, and print what loads afterwards. Runs in MicroPython."""

import json
import os
import random
from array import array

import vfs
from store import Store

PATHS = ("/disk/a/state", "/disk/b/state")
WORDS = 1500
BLOCK_COUNT, BLOCK_SIZE, ERASE = 4, 5, 6


class Flash:
    """Erasing sets a whole block's bits, and writing can only clear them. A cut leaves either part done."""

    def __init__(self, block_bytes, memory):
        self.block_bytes = block_bytes
        self.memory = bytearray(memory)
        self.steps_left = 1 << 20
        self.dead = False

    def _survives(self):
        self.steps_left -= 1
        self.dead = self.steps_left < 0
        return not self.dead

    def _erase(self, block):
        start = block * self.block_bytes
        if self._survives():
            self.memory[start : start + self.block_bytes] = b"\xff" * self.block_bytes
        elif self.steps_left == -1:
            for index in range(start, start + self.block_bytes):
                self.memory[index] |= random.getrandbits(8)

    def _program(self, start, data):
        if self._survives() or self.steps_left == -1:
            for index in range(random.randrange(len(data)) if self.dead else len(data)):
                self.memory[start + index] &= data[index]

    def readblocks(self, block, buffer, offset=0):
        if not self.dead:
            start = block * self.block_bytes + offset
            buffer[:] = self.memory[start : start + len(buffer)]
        return self._result()

    def writeblocks(self, block, data, offset=None):
        if self.dead:
            pass
        elif offset is not None:
            self._program(block * self.block_bytes + offset, data)
        else:
            for done in range(0, len(data), self.block_bytes):
                self._erase(block + done // self.block_bytes)
                self._program(block * self.block_bytes + done, data[done : done + self.block_bytes])
        return self._result()

    def ioctl(self, operation, argument):
        if operation == BLOCK_COUNT:
            return len(self.memory) // self.block_bytes
        if operation == BLOCK_SIZE:
            return self.block_bytes
        if operation == ERASE and not self.dead:
            self._erase(argument)
        return self._result()

    def _result(self):
        return -5 if self.dead else 0


def boot(old, mount):
    """Power up on a copy of the memory. Returns it, the store, and the one value that fills what loads."""
    flash = Flash(old.block_bytes, old.memory)
    vfs.umount("/disk")
    vfs.mount(mount(flash), "/disk")
    store, words = Store(PATHS, 7), array("i", [0] * WORDS)
    store.load([words])
    with open("/disk/main.py") as file:
        assert file.read() == "the firmware"
    return flash, store, words[0] if min(words) == max(words) else "mixed"


def main(system, saves):
    random.seed(1)
    if system == "littlefs":
        flash = Flash(4096, b"\xff" * 65536)
        vfs.VfsLfs2.mkfs(flash, progsize=256)
        mount = lambda flash: vfs.VfsLfs2(flash, progsize=256)  # noqa: E731
    else:
        flash, mount = Flash(512, b"\xff" * 131072), vfs.VfsFat
        vfs.VfsFat.mkfs(flash)
    vfs.mount(mount(flash), "/disk")
    with open("/disk/main.py", "w") as file:
        file.write("the firmware")
    for path in PATHS:  # as `drivestyle flash` leaves them
        os.mkdir(path.rsplit("/", 1)[0])
        with open(path, "wb") as file:
            file.write(bytes(4 * WORDS + 20))
    for value in range(1, saves + 1):
        before, loaded = flash, []
        while True:
            flash, store, _ = boot(before, mount)
            flash.steps_left = len(loaded)
            try:
                store.save([array("i", [value] * WORDS)])
            except OSError:
                assert flash.dead
            loaded.append(boot(flash, mount)[2])
            if not flash.dead:
                break
        print(json.dumps(loaded))
