import errno
import os
import threading

import numpy as np

from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, REMOTE_FRAME
from drivestyle_tools.live import background
from drivestyle_tools.live.recorder import Recorder
from drivestyle_tools.logs.batches import Frames
from drivestyle_tools.logs.reader import open_log

START_US = 1_700_000_000_000_000


def batch(second, lengths=(8,) * 1000):
    count = len(lengths)
    return Frames(
        time_us=START_US + second * 1_000_000 + np.arange(count),
        channel=np.arange(count, dtype=np.int32) % 2,
        can_id=np.resize(np.array([0xB4, EXTENDED | 0xB4, 0x7FF], np.int32), count),
        length=np.array(lengths, np.int32),
        start=np.arange(count, dtype=np.int32) * 64,
        data=np.random.default_rng(second).integers(0, 256, count * 64, np.uint8),
    )


def listed(batches):
    return [
        (time_us, channel, can_id * (n != ERROR_FRAME), n, bytes(frames.data[at : at + max(n, 0)]))
        for frames in batches
        for time_us, channel, can_id, n, at in zip(
            frames.time_us, frames.channel, frames.can_id, frames.length, frames.start, strict=True
        )
    ]


def record(folder, batches, limit_bytes=10**9):
    recorder = Recorder(folder, limit_bytes)
    for frames in batches:
        recorder.add(frames, frames.time_us[-1])
    recorder.close()


def recorded(folder):
    return listed(frames for path in sorted(folder.glob("drive*")) for frames in open_log(path).batches())


def test_every_kind_of_frame_is_read_back(tmp_path):
    batches = [batch(second, [8, 0, 64, REMOTE_FRAME, ERROR_FRAME, 3, 12]) for second in range(7)]
    record(tmp_path / "new", batches)
    assert recorded(tmp_path / "new") == listed(batches)


def test_the_limit_holds_across_runs_and_only_our_oldest_logs_go(tmp_path):
    (tmp_path / "mine.log.gz").write_bytes(b"keep")
    batches = [batch(second) for second in range(60)]
    for run in (batches[:30], batches[30:]):
        record(tmp_path, run, limit_bytes=300_000)
        assert 250_000 < sum(path.stat().st_size for path in tmp_path.glob("drive*")) <= 300_000
    kept = recorded(tmp_path)
    assert kept == listed(batches)[-len(kept) :]
    assert (tmp_path / "mine.log.gz").read_bytes() == b"keep"


def test_a_failing_disk_is_told_once_and_recording_resumes(tmp_path, monkeypatch, caplog):
    failures = [OSError(errno.ENOSPC, "No space left on device")] * 2

    def fsync(_):
        if failures:
            raise failures.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    batches = [batch(second, [8] * 10) for second in range(12)]
    record(tmp_path, batches)
    assert caplog.text.count("No space left") == 1
    assert recorded(tmp_path)[-30:] == listed(batches)[-30:]


def test_a_stuck_writer_holds_up_nothing(monkeypatch, caplog):
    monkeypatch.setattr(background, "CLOSING_S", 0.01)
    writer, released = background.Background("The file"), threading.Event()
    for _ in range(2 * background.BACKLOG_JOBS):
        writer.submit(released.wait)
    writer.close()
    released.set()
    assert caplog.text.count("fast enough") == caplog.text.count("stuck") == 1
