"""Debian's kernels in qemu: the old verifiers, both ways of attaching, and probes that preempt each other."""
import os
import re
from datetime import datetime

import pytest

from harness import ROOT, S, Recording, parse_lines
from jdks import hotspots
from logged import check_g1_cards, check_pauses, check_queues
from machine import KERNELS, boot

# `make test-stress` sets this.
STORM_S = 300 if "JVMLAG_TEST_STRESS" in os.environ else 40


def logged_lengths(results):
    return [int(total) for total in re.findall(r"Total: (\d+) ns", (results / "gc.log").read_text())]


@pytest.mark.parametrize("version", KERNELS)
def test_attach(tmp_path, version):
    has_multi, has_loops = version not in ("5.10", "6.1"), version != "5.10"
    results = boot(tmp_path, version, hotspots()[0], "attach.sh")
    assert (results / "run.messages").read_text().startswith("jvmlag: attached")
    recording = Recording(results / "run.jlag")
    report, pauses = recording.report(), recording.events("pause")
    doctor = parse_lines((results / "checks.json").read_text())
    assert [check["ok"] for check in doctor] == [True, True, True, has_multi, has_loops]
    assert "".join(f",{pause['duration_ns']}" for pause in pauses) in "".join(
        f",{total}" for total in logged_lengths(results)
    )
    assert report["pauses"]["by_operation"]["ThreadDump"]["count"] == 3
    assert report["work"]["class_loaders_unloaded"] == 7 and report["jit"]["c1"]["added"] > 0
    assert report["cards"]["scan"]["cards"] > 0 if has_loops else "5.17" in report["target"]["missing"]["cards"]
    assert all(pause["cpu_wait_ns"] is not None for pause in pauses)
    assert report["process"]["cpu_ns"] > 0 and report["process"]["resident_bytes"] > 0
    assert not {"collections", "process", "stops", "quota", "blocked", "cpu_wait"} & set(report["target"]["missing"])
    assert [each["cause"] for each in recording.events("collection")][-1] == "System.gc()"
    assert re.search(r"^jvmlag_lost_events_total\S* 0$", (results / "metrics").read_text(), re.MULTILINE)

    # The wall clock was set an hour ahead. Times of day must follow it, and lengths must not.
    first, last = (datetime.fromisoformat(pause["time"][:-1]) for pause in (pauses[0], pauses[-1]))
    elapsed_s = (pauses[-1]["start_ns"] - pauses[0]["start_ns"]) / 1e9
    assert (last - first).total_seconds() - elapsed_s == pytest.approx(3600, abs=5) and elapsed_s < 300


@pytest.mark.parametrize("version", KERNELS)
def test_junk_pointers_do_not_harm_the_kernel(tmp_path, version):
    results = boot(tmp_path, version, hotspots()[0], "wild_addresses.sh")
    assert (results / "answers").read_text() == "0 wild addresses were read, and our own task was\n"


@pytest.mark.parametrize("version", ["5.10", "newest"])
def test_quota_freezer_and_swap_under_cgroup_v2(tmp_path, version):
    results = boot(tmp_path, version, hotspots()[0], "limits.sh")

    def figure(file, name):
        return int(re.search(rf"^{name}:?\s+(\d+)", (results / file).read_text(), re.MULTILINE)[1])

    throttled, frozen, swapping = (Recording(results / f"{name}.jlag") for name in ("throttled", "frozen", "swapping"))
    process, summed_ns = throttled.report()["process"], figure("cpu.stat", "throttled_usec") * 1000
    assert process["cpu_limit"] == 0.2 and summed_ns * 0.45 <= process["throttled_ns"] <= summed_ns
    assert process["throttled_ns"] == pytest.approx(figure("cpu.stat", "nr_throttled") * 0.09 * S, rel=0.25)

    began, ended = map(float, (results / "frozen").read_text().split())
    process = frozen.report()["process"]
    assert process["stopped_ns"] / S == pytest.approx(ended - began, abs=0.2) and process["throttled_ns"] == 0

    process, faults = swapping.report()["process"], figure("memory.stat", "pgmajfault") - figure(
        "memory.before", "pgmajfault"
    )
    assert (
        process["memory_limit_bytes"] == 40 << 20
        and process["major_faults"] == pytest.approx(faults, rel=0.1)
        and faults > 100
    )
    assert (
        process["swapped_bytes"] == pytest.approx(figure("status", "VmSwap") << 10, rel=0.02)
        and process["swapped_bytes"] > 20 << 20
    )
    longest = max(swapping.events("pause"), key=lambda pause: pause["duration_ns"])
    assert longest["blocked_in"] == "page fault" and longest["blocked_ns"] > 0


def test_swapped_out_cards_are_left_out_with_a_reason_and_are_no_lost_events(tmp_path):
    jdk = max(hotspots(), key=lambda jdk: jdk.release)
    results = boot(tmp_path, "newest", jdk, "swapped_cards.sh", flags="-XX:+UseG1GC")
    resident, swapped = (Recording(results / f"{name}.jlag").report() for name in ("resident", "swapped"))
    assert resident["cards"]["scan"]["chunks_sampled"] == resident["cards"]["scan"]["chunks"] > 0
    assert "cards" not in resident["not_measured"]
    assert swapped["cards"]["scan"]["chunks_sampled"] < swapped["cards"]["scan"]["chunks"]
    assert "not in memory" in swapped["not_measured"]["cards"]
    assert swapped["lost_events"] == 0 and "lost_events" not in [finding["id"] for finding in swapped["findings"]]


@pytest.mark.parametrize("version", ["5.10", "newest"])
def test_daemonsets_capabilities_are_enough_and_refusals_name_their_cause(tmp_path, version):
    added = re.search(r"add: \[(.*)\]", (ROOT / "packaging/daemonset.yaml").read_text())[1].lower().split(", ")
    results = boot(tmp_path, version, hotspots()[0], "confined.sh", capabilities=",".join(f"+{name}" for name in added))
    metrics = (results / "metrics").read_text()
    assert re.search(r"^jvmlag_gc_pauses_total.* 2$", metrics, re.MULTILINE), (results / "serving").read_text()
    assert "jvmlag_process_cpu_seconds_total{" in metrics and "jvmlag_jit_queue_size{" in metrics
    assert ("add CAP_SYS_RESOURCE" if version == "5.10" else "attached") in (
        results / "without-sys-resource"
    ).read_text()
    assert "attached" in (results / "integrity").read_text()
    assert "lockdown=integrity" in (results / "confidentiality").read_text()


def test_no_program_gets_the_stack_that_a_cpu_shares(tmp_path):
    results = boot(tmp_path, "newest", hotspots()[0], "stacks.sh")
    stacks = dict(line.split() for line in (results / "stacks").read_text().splitlines())
    if stacks.pop("control") != "shared":
        pytest.fail("the control program shows no shared stack; has the kernel dropped them, or changed their code?")
    programs = re.findall(r'^SEC\(".*"\)\nint (\w+)\(', (ROOT / "bpf/jvmlag.bpf.c").read_text(), re.MULTILINE)
    assert len(programs) >= 4 and stacks == {name[:15]: "own" for name in programs}


@pytest.mark.parametrize("collector", ["Parallel", "G1"])
def test_probes_that_preempt_each_other_harm_nothing_and_count_right(tmp_path, collector):
    jdk = max(hotspots(), key=lambda jdk: jdk.release)
    flags = f"-XX:+Use{collector}GC -Xlog:safepoint,gc+phases=debug:file=gc.log:timenanos:filecount=0"
    results = boot(tmp_path, "newest", jdk, "storm.sh", 900 + STORM_S, flags=flags, seconds=STORM_S)
    assert (results / "code").read_text() == "0\n", (results / "stderr").read_text()
    recording, log = Recording(results / "run.jlag"), (results / "gc.log").read_text()
    report = recording.report()
    assert report["lost_events"] == 0 and report["pauses"]["gc_count"] > 5
    check_pauses(recording, log)

    check_queues(report, (results / "queued").read_text())
    cards = report["cards"]["scan"]
    if collector == "G1":
        check_g1_cards(cards, log)
    else:
        # Parallel logs no cards. The workload dirties them in runs of five.
        assert cards["dirty_run_pct"]["p50"] / 100 * cards["chunk_cards"] == 5
    assert cards["chunks"] == cards["chunks_sampled"] == cards["alternations"]["count"]
