"""What was lost, or never measured, is exact or null with a reason. It is never an all-clear."""
import json
import os
import re
import signal

import pytest

from exporter import Exporter
from harness import MS, NO_PERIODIC_SAFEPOINTS, S, Watch, jvmlag, start_jvm, wait_until
from jdks import EXPERIMENTAL
from jvm_logs import log_flags, logged_pauses
from libraries import copy_as_if_inlined, stripped_copy

# This makes more pauses than the ring has room for.
FILL_THE_RING = "Safepoints 12000"
MIXED = ["Churn 500 11000 3", "Compile 300", "Unload 20", "Finalize 100", "Dumps 3", "Collect 2"]
# Two jvmlags need not agree on these fields. Some depend on when each attached and ticked, or on which cards it
# sampled, and the others are not figures.
OF_THE_OBSERVER = re.compile(
    r"^(time|duration_ns|target|cards|findings|verdict|not_measured|lost_events|gc\.percent|gc\.band|pauses\.longest)\b"
    r"|^(places|lost|since_start\.uptime_ns|process\.stopped_\w+|handshakes\.\w+_ns)\b|counted_ns$|\.compiling\b"
    r"|^(gaps|watched_ns|code_cache\.used_bytes)\b|_per_s$|\.busy$|\.max_wait_ns$|\.threads$"
)


def leaves(value, path=""):
    if isinstance(value, (dict, list)):
        for name, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(member, f"{path}.{name}" if path else name)
    else:
        yield path, value


def figures(report):
    # Stopping the JVM may have caught it in a pause, of which each jvmlag has then seen another length.
    is_frozen = report["pauses"]["in_progress_ns"] > 0
    return {
        path: value
        for path, value in leaves(report)
        if not OF_THE_OBSERVER.search(path) and not (is_frozen and re.fullmatch(r"pauses\.\w+_ns", path))
    }


def as_seen_again(path, value):
    """
    Allows for the differences between two jvmlags. Each asks the kernel about the process at moments of its own. A
    thread that exits still runs between their probes, and their reads of the JVM's memory cause page faults.
    """
    if path == "process.major_faults":
        return pytest.approx(value, abs=16)
    if path.startswith("process.") and path.endswith(("_ns", "resident_bytes")):
        return pytest.approx(value, rel=0.01, abs=10 * MS if path.endswith("_ns") else 0)
    return value


@pytest.fixture(scope="module", params=["g1", "zgc", "shenandoah"])
def overflow(request, java):
    """A `record` and a `serve` are stopped while a mixed workload runs. A third jvmlag, the witness, runs on."""
    collector = request.param
    flags = [
        "-Xmx80m",
        EXPERIMENTAL,
        "-XX:+IgnoreUnrecognizedVMOptions",
        "-XX:-ShenandoahPacing",
        *NO_PERIODIC_SAFEPOINTS,
    ]
    with start_jvm(java, *flags, *log_flags(java), collector=collector) as jvm:
        jvm.stop()
        pauses_before = len(logged_pauses(java, jvm))
        with Watch(jvm) as witness, Watch(jvm) as watch, Exporter(jvm.pid) as exporter:
            jvm.resume()
            jvm.run("Collect 1")
            wait_until(lambda: exporter.values("heap_used_bytes"), "a heap that can go stale")
            for pid in watch.process.pid, exporter.pid:
                os.kill(pid, signal.SIGSTOP)
            try:
                jvm.run(FILL_THE_RING, *MIXED)
                jvm.run_until(
                    lambda: collector == "g1" or re.search(r"Stall \(|Failed to alloc", jvm.read("gc.log")), MIXED[0]
                )
                jvm.run("Collect 1", "Paced 300")
                jvm.stop()
            finally:
                for pid in watch.process.pid, exporter.pid:
                    os.kill(pid, signal.SIGCONT)
            wait_until(lambda: sum(exporter.values("pauses_total")) > 12000, "serve to catch up")
            watch.metrics = dict(
                re.findall(r"^jvmlag_(\S+) (\S+)$", re.sub(r'pid="\d+",name="\w+",?', "", exporter.get()), re.M)
            )
        watch.witness, watch.collector = witness, collector
        watch.logged_pauses, watch.log = logged_pauses(java, jvm)[pauses_before:], jvm.read("gc.log")
    return watch


def test_after_an_overflow_every_figure_is_exact_or_null(overflow):
    report = overflow.report()
    ours, witnessed = figures(report), figures(overflow.witness.report())
    assert report["lost_events"] >= report["pauses"]["count"] - len(overflow.events("pause")) > 0
    compared = [path for path, value in ours.items() if value is not None and witnessed.get(path) is not None]
    assert {path: ours[path] for path in compared} == {path: as_seen_again(path, witnessed[path]) for path in compared}
    assert {"pauses.count", "work.finalizable", "jit.c1.added", "code_cache.deopts"} <= set(compared)
    assert (
        report["collections"]
        is report["gc"]["heap_used_bytes"]
        is report["pauses"]["p50_ns"]
        is report["min_utilization"]
        is None
    )
    assert {"pauses", "collections"} <= set(report["not_measured"])
    assert "lost_events" in [finding["id"] for finding in report["findings"]]
    assert report["gaps"] and all("the totals include them" in gap["reason"] for gap in report["gaps"])
    assert "events were lost" in jvmlag("events", overflow.path).stderr


def test_after_an_overflow_totals_match_the_log(overflow):
    report, logged = overflow.report(), overflow.logged_pauses
    assert report["pauses"]["by_operation"]["FindDeadlocks"]["count"] == 12000 + 3
    # The JVM logs a pause just after our probe has counted it, and may have been stopped in between.
    assert 0 <= report["pauses"]["count"] - len(logged) <= 1
    assert report["pauses"]["max_to_stop_ns"] >= max(pause.to_stop_ns for pause in logged)
    if overflow.collector == "zgc":
        stalls = [float(ms) for ms in re.findall(r"Allocation Stall \(.+\) ([\d.]+)ms", overflow.log)]
        assert report["gc"]["stalls"] == len(stalls) > len(overflow.events("stall"))
        assert report["gc"]["max_stall_ns"] / MS == pytest.approx(max(stalls), abs=0.001)
    if overflow.collector == "shenandoah":
        assert report["gc"]["max_stall_ns"] is None and "stalls" in report["not_measured"]


def test_after_an_overflow_every_metric_is_exact_or_absent(overflow):
    metrics, report = overflow.metrics, overflow.report()
    for name in "utilization_min_ratio{}", "heap_used_bytes{}":
        assert name not in metrics
    assert metrics['not_measured{subject="pauses"}'] == "1"
    assert float(metrics["longest_pause_seconds{}"]) == pytest.approx(report["pauses"]["max_ns"] / S)
    assert metrics.get("stalls_total{}") in (None, str(overflow.witness.report()["gc"]["stalls"]))
    buckets = {name: int(value) for name, value in metrics.items() if name.startswith("pause_seconds_bucket")}
    for bound in "0.0001", "0.001", "0.01", "+Inf":
        counted = sum(value for name, value in buckets.items() if f'le="{bound}"' in name)
        assert 0 <= counted - sum(pause.duration_ns / S <= float(bound) for pause in overflow.logged_pauses) <= 1


def test_each_sample_with_a_loss_says_why_and_the_trace_marks_it(overflow):
    lossy = [sample for sample in overflow.samples() if sample["utilization"]["min"] is None]
    assert lossy and all("were lost" in sample["not_measured"]["pauses"] for sample in lossy)
    assert "some pauses were lost" in overflow.text("stat")
    assert "Collections, without those that were lost" in overflow.text("report")
    trace = json.loads(overflow.text("report", "-f", "trace"))["traceEvents"]
    marked = sum(entry["args"]["count"] for entry in trace if entry["name"] == "lost: pauses")
    assert marked + len(overflow.events("pause")) == overflow.report()["pauses"]["count"]


def test_stripped_zgc_that_stalls_gets_no_all_clear(java, tmp_path):
    if not java.has_usdt():
        pytest.skip("does not apply: test_stripped.py has the JVMs without USDT probes")
    flags = ["-Xmx80m", *log_flags(java)]
    with start_jvm(stripped_copy(java, tmp_path), *flags, collector="zgc") as jvm, Watch(jvm) as watch:
        jvm.run_until(lambda: "Allocation Stall (churn" in jvm.read("gc.log"), "Churn 700 11000 3")
    # With such limits, no pause on a busy machine raises a finding.
    report = watch.report("--max-slice", "1h", "--target", "0", "--gc-band", "100:100")
    assert report["findings"] == [] and report["gc"]["stalls"] is None
    assert re.match(r"Lag cannot be ruled out.* Not measured: allocation stalls.* Ruled out: ", report["verdict"])
    assert "stripped" in report["not_measured"]["stalls"]


def test_figure_that_turns_null_during_a_run_gets_its_reason(java, tmp_path):
    if java.release >= 22:
        pytest.skip("does not apply: from JDK 22 on a queue counts its own tasks, so the figure stays")
    copy = copy_as_if_inlined(java, tmp_path, "_ZN11CompileTask10initializeEiRK")
    with start_jvm(copy) as jvm, Watch(jvm, "-f", "json", "-i", "100ms", command="stat") as watch:
        jvm.run_until(lambda: any("jit" in s["not_measured"] for s in watch.printed("sample")), "Compile 200")
    assert "jit" not in watch.printed("target")[0]["missing"]
    last, report = watch.printed("sample")[-1], watch.report()
    reason = last["not_measured"]["jit"]
    assert last["jit"]["c1"] is report["jit"]["c1"] is None and report["not_measured"]["jit"] == reason
    assert reason in watch.messages and reason in watch.text("stat")
    assert watch.text("stat", "-f", "json", "-i", "100ms") == watch.stdout
