"""Debian's kernels in qemu: the old verifiers, both ways of attaching, and probes that preempt each other."""
import os
import re
from datetime import datetime

import pytest

from harness import ROOT, Recording, parse_lines
from jdks import hotspots
from machine import KERNELS, boot

# `make test-stress` sets this.
STORM_S = 300 if "JVMLAG_TEST_STRESS" in os.environ else 40


def logged_lengths(results):
    return [int(total) for total in re.findall(r"Total: (\d+) ns", (results / "gc.log").read_text())]


@pytest.mark.parametrize("version", KERNELS)
def test_attach(tmp_path, version):
    has_multi, has_loops = version not in ("5.10", "6.1"), version != "5.10"
    results = boot(tmp_path, version, hotspots()[0], "attach.sh")
    assert (results / "messages").read_text().startswith("jvmlag: attached")
    recording = Recording(results / "run.jlag")
    report, pauses = recording.report(), recording.events("pause")
    doctor = parse_lines((results / "doctor").read_text())
    assert [check["ok"] for check in doctor] == [True, True, True, has_multi, has_loops]
    assert "".join(f",{pause['duration_ns']}" for pause in pauses) in "".join(
        f",{total}" for total in logged_lengths(results)
    )
    assert report["pauses"]["by_operation"]["ThreadDump"]["count"] == 3
    assert report["work"]["class_loaders_unloaded"] == 7 and report["jit"]["c1"]["added"] > 0
    assert report["cards"]["scan"]["cards"] > 0 if has_loops else "5.17" in report["target"]["missing"]["cards"]
    assert all(pause["cpu_wait_ns"] is not None for pause in pauses)

    # The wall clock was set an hour on: times follow it, and lengths do not.
    first, last = (datetime.fromisoformat(pause["time"][:-1]) for pause in (pauses[0], pauses[-1]))
    elapsed_s = (pauses[-1]["start_ns"] - pauses[0]["start_ns"]) / 1e9
    assert (last - first).total_seconds() - elapsed_s == pytest.approx(3600, abs=5) and elapsed_s < 300


def test_no_program_gets_the_stack_that_a_cpu_shares(tmp_path):
    results = boot(tmp_path, "newest", hotspots()[0], "stacks.sh")
    stacks = dict(line.split() for line in (results / "stacks").read_text().splitlines())
    if stacks.pop("control") != "shared":
        pytest.fail("the control program shows no shared stack; has the kernel dropped them, or changed their code?")
    programs = re.findall(r'^SEC\(".*"\)\nint (\w+)\(', (ROOT / "bpf/jvmlag.bpf.c").read_text(), re.MULTILINE)
    assert len(programs) >= 4 and stacks == {name[:15]: "own" for name in programs}


def test_probes_that_preempt_each_other_harm_nothing(tmp_path):
    flags = "-XX:+UseParallelGC -Xlog:safepoint:file=gc.log"
    results = boot(tmp_path, "newest", hotspots()[0], "storm.sh", 900 + STORM_S, flags=flags, seconds=STORM_S)
    assert (results / "code").read_text() == "0\n", (results / "stderr").read_text()
    pauses = Recording(results / "run.jlag").events("pause")
    assert [pause["duration_ns"] for pause in pauses] == logged_lengths(results)
