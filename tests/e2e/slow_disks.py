"""Stand-ins for a slow disk: a frozen file system that only one JVM has mounted, and a full pipe."""
import contextlib
import fcntl
import os
import shutil
import subprocess
import threading
import time

import pytest

FIFREEZE, FITHAW = 0xC0045877, 0xC0045878
LONGEST_FREEZE_S = 25
# These are the numbers in /proc/PID/syscall, on x86-64.
PAGE_FAULT, WRITE = -1, 1


def write_uncached(path, megabytes):
    """Makes a file and drops it from the page cache, so that reading it takes major faults."""
    with open(path, "wb") as data:
        data.write(b"x" * (megabytes << 20))
        os.fsync(data.fileno())
        os.posix_fadvise(data.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def with_own_disk(folder, mount_point):
    """Returns a prefix for a command, which then has a new file system at the mount point."""
    if not shutil.which("mkfs.ext4") or not os.path.exists("/dev/loop-control"):
        pytest.skip("it takes mkfs.ext4 and loop devices")
    image = folder / "disk.img"
    subprocess.run(["mkfs.ext4", "-q", image, "16M"], check=True, capture_output=True)
    script = 'mkdir -p "$1" && mount -o loop "$0" "$1" && shift && exec "$@"'
    return ["unshare", "--mount", "sh", "-c", script, image, mount_point]


@contextlib.contextmanager
def frozen_disk(jvm, mount_point):
    folder = os.open(f"/proc/{jvm.pid}/root{mount_point}", os.O_RDONLY)
    assert os.major(os.fstat(folder).st_dev) == 7 and not os.path.ismount(mount_point), "it is not our loop device"
    fcntl.ioctl(folder, FIFREEZE)
    # The timer thaws the disk even if the test hangs.
    thaw = threading.Timer(LONGEST_FREEZE_S, fcntl.ioctl, (folder, FITHAW))
    thaw.start()
    try:
        yield
    finally:
        thaw.cancel()
        fcntl.ioctl(folder, FITHAW)
        os.close(folder)


class Pipe:
    """A FIFO for a log. Nobody reads it, so the log must stay below a megabyte."""

    def __init__(self, path):
        os.mkfifo(path)
        self.path, self.fd = path, os.open(path, os.O_RDWR | os.O_NONBLOCK)
        fcntl.fcntl(self.fd, fcntl.F_SETPIPE_SZ, 1 << 20)

    @contextlib.contextmanager
    def full(self):
        for size in 4096, 1:
            with contextlib.suppress(BlockingIOError):
                while os.write(self.fd, bytes(size)):
                    pass
        try:
            yield
        finally:
            os.read(self.fd, 1 << 20)


def await_sleep(jvm, thread_name, call, patience_s=30):
    """Returns the time at which a thread is seen asleep in this system call, or in a PAGE_FAULT."""
    deadline = time.monotonic() + patience_s
    while time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for tid in [tid for tid, name in jvm.threads().items() if name == thread_name]:
                task = f"/proc/{jvm.pid}/task/{tid}"
                if open(f"{task}/syscall").read().split()[0] == str(call) and ") R " not in open(f"{task}/stat").read():
                    return time.monotonic()
        time.sleep(0.001)
    raise AssertionError(f"{thread_name} does not sleep in {call}")
