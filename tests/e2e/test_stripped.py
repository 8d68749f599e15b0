"""A libjvm.so without symbols gives what its USDT notes do. Without those too, it gives the JVM's own totals."""
import re
import subprocess

import pytest

from exporter import Exporter
from harness import (
    COMPILE_AT_ONCE,
    MS,
    NO_LOOP_SAFEPOINTS,
    NO_PERIODIC_SAFEPOINTS,
    Watch,
    jvmlag,
    jvmlag_json,
    of_type,
    start_jvm,
    wait_until,
)
from jvm_logs import log_flags, logged_collections, logged_pauses
from libraries import stripped_copy
from terminal import Terminal


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """Gives a function that copies a JDK without its symbols and notes. Alpine's builds and Debian's 8 lack both."""
    copies = {}

    def copy_of(jdk):
        if jdk not in copies:
            copies[jdk] = stripped_copy(jdk, tmp_path_factory.mktemp("bare"), "--remove-section=.note.stapsdt")
        return copies[jdk]

    return copy_of


def counter(jdk, jvm, name):
    command = [jdk.tool("jstat"), "-J-Djstat.showUnsupported=true", "-name", name, str(jvm.pid)]
    return int(subprocess.check_output(command, text=True).split()[-1])


def counted_pause_ns(jdk, jvm):
    names = ["safepointTime", *(["safepointSyncTime"] if jdk.release >= 13 else [])]
    return sum(counter(jdk, jvm, f"sun.rt.{name}") for name in names)


def test_usdt_notes_give_single_pauses(jdk, tmp_path):
    if not jdk.has_usdt():
        pytest.skip("does not apply: this JDK has no USDT notes")
    with start_jvm(stripped_copy(jdk, tmp_path), collector="g1") as jvm, Watch(jvm) as watch:
        jvm.run("Dumps 3", "Collect 4")
    report, last = watch.report(), watch.samples()[-1]
    assert (report["pauses"]["by_operation"]["ThreadDump"]["count"], report["pauses"]["gc_count"]) == (3, 4)
    assert last["gc"]["percent"] > 0 and last["utilization"]["min"] < 1
    assert last["pauses"]["max_to_stop_ns"] is None and last["jit"]["c1"] is None


def test_only_a_distributions_own_build_is_sent_to_its_debug_package(jdk, bare):
    is_debians = "openjdk-amd64" in jdk.name
    with start_jvm(bare(jdk)) as jvm:
        packages = set(re.findall(r"openjdk-\d+-dbg", jvmlag("doctor", jvm.pid).stdout))
    assert packages == ({f"openjdk-{jdk.release}-dbg"} if is_debians else set())


@pytest.mark.collectors("serial", "g1", "zgc", but="zgc-generational")
def test_totals_are_those_of_the_log(setup, bare):
    jdk, quiet = bare(setup.jdk), [*NO_PERIODIC_SAFEPOINTS, "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-UseBiasedLocking"]
    with start_jvm(jdk, "-Xint", "-Xms128m", "-Xmn8m", *quiet, *log_flags(jdk), collector=setup.collector) as jvm:
        jvm.run("Retain 2", "Collect 1", "Paced 300")
        pauses_before, collections_before = len(logged_pauses(jdk, jvm)), len(logged_collections(jvm))
        stopped_before_ns = counted_pause_ns(setup.jdk, jvm)
        with Watch(jvm, "-f", "json", "-i", "100ms", command="stat") as watch:
            jvm.run("Dumps 3", "Allocate 40 64", "Collect 3 300")
            watch.next_sample()
            logged = logged_pauses(jdk, jvm)[pauses_before:]
        stopped_ns = counted_pause_ns(setup.jdk, jvm) - stopped_before_ns
        collections = list(logged_collections(jvm).values())[collections_before:]
        cleanup_ns = sum(map(int, re.findall(r"Cleanup: (\d+) ns", jvm.read("gc.log"))[pauses_before:]))
    report, pauses = watch.report(), watch.report()["pauses"]
    assert pauses["count"] == len(logged) == sum(sample["pauses"]["count"] for sample in watch.samples())
    # Up to JDK 11, the JVM reads the clock for its counter only after it has written its log.
    assert pauses["stopped_ns"] == stopped_ns >= 0.99 * sum(pause.duration_ns for pause in logged) - cleanup_ns
    assert pauses["max_ns"] is pauses["p50_ns"] is report["min_utilization"] is None and not watch.events("pause")
    assert all(point["utilization"] is None for point in report["mmu"])
    assert "stripped" in report["not_measured"]["pauses"] and not report["verdict"].startswith("No lag")
    assert report["process"]["cpu_ns"] > 0 and report["memory"]["classes_loaded"] > 0
    if setup.collector == "zgc":
        assert pauses["gc_count"] is None and "collections" in report["target"]["missing"]
        return
    requested = [collection for collection in watch.events("collection") if collection["cause"] == "System.gc()"]
    assert sum(kind["count"] for kind in report["collections"]) == len(collections) and len(requested) == 3
    assert requested[-1]["heap_after_bytes"] == pytest.approx(collections[-1].after_bytes, abs=1.1 * 2**20)


def test_time_to_stop_counts_as_paused_in_the_totals_and_in_the_past(jdk, bare):
    with start_jvm(bare(jdk), *NO_LOOP_SAFEPOINTS, "-Xbatch", *log_flags(jdk), collector="serial") as jvm:
        with Watch(jvm, "-f", "json", "-i", "100ms", command="stat") as watch:
            jvm.run("SlowToStop 300 late dump", "Collect 1")
            watch.next_sample()
        longest_ns = max(pause.duration_ns for pause in logged_pauses(jdk, jvm))
        with Watch(jvm) as later:
            pass
    assert later.report()["since_start"]["stopped_ns"] >= watch.report()["pauses"]["stopped_ns"] >= 0.95 * longest_ns
    assert longest_ns > 30 * MS


def test_compiles_are_those_that_jstat_counts(java, bare):
    with start_jvm(bare(java), *COMPILE_AT_ONCE) as jvm:
        before = counter(java, jvm, "sun.ci.totalCompiles")
        with Watch(jvm) as watch:
            jvm.run("Trivial 1")
        assert watch.report()["code_cache"]["compiled"] == counter(java, jvm, "sun.ci.totalCompiles") - before >= 5000


def test_requested_collections_are_found_and_shown(java, bare, tmp_path):
    with start_jvm(bare(java), "-Xmx512m", collector="serial") as jvm:
        jvm.run("Retain 60")
        with Watch(jvm) as watch, Terminal(tmp_path, jvm.pid) as terminal, Exporter(jvm.pid) as exporter:
            terminal.shows("Not measured: single\\s+pauses")
            jvm.run("Repeat 3000 150 Collect 1")
            assert "Running" not in terminal.shows("Collections on request(.|\n)*Paused +")
            assert "<1 ms" not in terminal.press("2").shows("only the totals(.|\n)*Serial Full")
            wait_until(lambda: sum(exporter.values("lost_seconds_total", "explicit_gc")) > 0, "the lost time")
            assert not exporter.values("pause_seconds_count") and not exporter.values("utilization_ratio")
    assert watch.report()["findings"][0]["id"] == "explicit_gc"
    assert "Collections on request" in watch.text("report", "-f", "html")


def test_threads_have_their_stacks(jdk, bare):
    def blocked():
        threads = of_type(jvmlag_json("threads", jvm.pid, "-i", "100ms"), "thread")
        return [thread for thread in threads if thread["state"] == "blocked"]

    with start_jvm(bare(jdk)) as jvm:
        jvm.run("Ledger 5")
        # A thread is BLOCKED for Java while it still spins for the monitor.
        jvm.run_until(lambda: len(blocked()) == 5)
        jvm.stop()
        assert [thread["stack"][0]["method"] for thread in blocked()] == ["Ledger.post"] * 5


def test_without_counters_the_process_is_still_watched(java, bare):
    with start_jvm(bare(java), "-XX:-UsePerfData") as jvm, Watch(jvm) as watch:
        jvm.run("Collect 2", "Spin 300 1")
    report = watch.report()
    assert report["pauses"]["count"] is report["pauses"]["stopped_ns"] is None and report["process"]["cpu_ns"] > 0
    assert report["verdict"].startswith("Lag cannot be ruled out")
