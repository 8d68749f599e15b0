"""Cgroups of a test's own, under either version of cgroups."""
import contextlib
import errno
import os
from functools import partial
from pathlib import Path

import pytest
from harness import wait_until

ROOT = Path("/sys/fs/cgroup")


def own_cgroup(controller):
    """Under v1 a new cgroup lies below ours, so that its processes stay within our limits."""
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(",") and (ROOT / controller / path[1:]).exists():
            return ROOT / controller / path[1:]
    return ROOT / "unified" if controller == "unified" and (ROOT / "unified").exists() else ROOT


def is_removed(folder):
    """A process that is exiting cannot be moved, and keeps its cgroup busy."""
    try:
        os.rmdir(folder)
    except OSError as failure:
        assert failure.errno == errno.EBUSY, failure
        return False
    return True


@contextlib.contextmanager
def cgroup(name, controller="cpu"):
    """Yields the folder of a new cgroup. At the end its processes are moved back out, and it is removed."""
    root = own_cgroup(controller)
    outer = root / f"jvmlag-test-{os.getpid()}-{Path(name).name}"
    try:
        (outer / name).mkdir(parents=True)
    except OSError as failure:
        pytest.skip(f"cannot make a cgroup: {failure}")
    try:
        yield outer / name
    finally:
        for pid in (outer / name / "cgroup.procs").read_text().split():
            with contextlib.suppress(ProcessLookupError):
                (root / "cgroup.procs").write_text(pid)
        for folder, _, _ in os.walk(outer, topdown=False):
            wait_until(partial(is_removed, folder), "the cgroup's processes to exit")


def join(group, pid):
    (group / "cgroup.procs").write_text(str(pid))


def set_either(group, *choices):
    """Each choice is a file and its value, for one version of cgroups."""
    for name, value in choices:
        if (group / name).exists():
            return (group / name).write_text(str(value))
    pytest.skip(f"a new cgroup has no {choices[0][0]}")


def limit_parent(group, ms_per_100_ms):
    """Sets a CPU quota on the parent cgroup, as Kubernetes does for a pod."""
    set_either(group.parent, ("cpu.cfs_quota_us", ms_per_100_ms * 1000), ("cpu.max", f"{ms_per_100_ms * 1000} 100000"))


def limit_parent_memory(group, megabytes):
    set_either(group.parent, ("memory.limit_in_bytes", megabytes << 20), ("memory.max", megabytes << 20))


@contextlib.contextmanager
def frozen(group):
    set_either(group, ("freezer.state", "FROZEN"), ("cgroup.freeze", 1))
    try:
        yield
    finally:
        set_either(group, ("freezer.state", "THAWED"), ("cgroup.freeze", 0))


def statistics(group, name):
    return {line.split()[0]: int(line.split()[1]) for line in (group / name).read_text().splitlines()}
