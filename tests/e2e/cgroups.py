"""A cgroup with a CPU quota, under either version of cgroups."""
import contextlib
import os
from pathlib import Path

import pytest

V1, V2 = Path("/sys/fs/cgroup/cpu"), Path("/sys/fs/cgroup")


@contextlib.contextmanager
def cgroup(name):
    """Yields a folder whose processes are moved back out at the end."""
    root = V1 if (V1 / "cpu.cfs_quota_us").exists() else V2
    outer = root / f"jvmlag-test-{os.getpid()}"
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
        (outer / name).rmdir()
        outer.rmdir()


def join(group, pid):
    (group / "cgroup.procs").write_text(str(pid))


def limit_parent(group, ms_per_100_ms):
    """On the parent, as Kubernetes sets a pod's."""
    if (group.parent / "cpu.cfs_quota_us").exists():
        (group.parent / "cpu.cfs_quota_us").write_text(str(ms_per_100_ms * 1000))
    elif (group.parent / "cpu.max").exists():
        (group.parent / "cpu.max").write_text(f"{ms_per_100_ms * 1000} 100000")
    else:
        pytest.skip("the cpu controller is not enabled for new cgroups")
