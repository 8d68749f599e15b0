"""Waits that no pause shows: JNI critical regions, pacing, handshakes, and a compiler that is stuck."""
import re
import time

import pytest

from harness import JVMLAG, MS, S, Recording, Watch, child_of, jcmd, start_jvm, wait_until, watch_workloads
from incidents import STUCK_COMPILER, TINY_CODE_CACHE


@pytest.mark.collectors("serial", "parallel", "cms", "g1")
def test_wait_for_a_critical_region_is_the_workloads_own_and_names_the_holder(setup):
    # The caller waits only once it has filled the old generation too, which must take less time than the compression.
    flags = "-Xmx128m", "-Xms128m", "-Xmn32m", "-XX:+AlwaysPreTouch"
    with start_jvm(setup.jdk, *flags, collector=setup.collector) as jvm, Watch(jvm) as watch:
        longest_ns = int(jvm.run("Critical 1"))
    report = watch.report()
    if setup.collector == "g1" and setup.jdk.release >= 22:
        assert "pins" in report["not_measured"]["stalls"]
        return
    stall = max(watch.events("stall"), key=lambda each: each["duration_ns"])
    assert stall["reason"] == "JNI Critical Region" and stall["thread"]["name"] == "main"
    assert longest_ns - report["pauses"]["stopped_ns"] - 50 * MS <= stall["duration_ns"] <= longest_ns
    assert stall["thread"]["stack"][0]["method"] == "Critical.run" and stall["holder"]["name"] == "zipper"
    assert "Critical.compress" in [frame["method"] for frame in stall["holder"]["stack"]]
    assert stall["duration_ns"] <= report["gc"]["stalled_ns"] <= report["duration_ns"]
    assert all(sample["gc"]["stalled_ns"] <= sample["interval_ns"] for sample in watch.samples())


@pytest.mark.collectors("shenandoah", but="shenandoah-generational")
def test_pacing_is_counted_without_an_event_for_each_sleep(setup):
    if setup.jdk.release >= 26:
        pytest.skip("does not apply: Shenandoah has no pacer from JDK 26 on")
    with start_jvm(setup.jdk, "-Xms300m", "-Xmx300m", "-Xlog:gc+stats:file=gc.log", collector="shenandoah") as jvm:
        jvm.run("Retain 100")
        with Watch(jvm, until_exit=True) as watch:
            jvm.run("Allocate 4000 16")
            jvm.exit()
        log = jvm.read("gc.log")
    # The log of Debian's JDK 25.0.5 lists no threads. Each of its cycles gives the total so far.
    logged_ms = sum(int(ms) for ms in re.findall(r"(\d+) of +\d+ ms \(.*\): main", log))
    logged_ms = logged_ms or max(int(us) for us in re.findall(r"Pacing +(\d+) us", log)) / 1000
    gc, paced = watch.report()["gc"], [stall for stall in watch.events("stall") if stall["reason"] == "Pacing"]
    failed_ns = sum(stall["duration_ns"] for stall in watch.events("stall") if stall not in paced)
    assert gc["stalled_ns"] - failed_ns == pytest.approx(logged_ms * MS, rel=0.25) and logged_ms > 50
    assert 0 < len(paced) < gc["stalls"] and paced[0]["thread"]["name"] == "main"


@pytest.mark.collectors("zgc", "shenandoah")
def test_handshakes_are_those_of_the_log(setup):
    with start_jvm(setup.jdk, "-Xlog:handshake=info:file=shake.log", collector=setup.collector) as jvm:
        before = len(jvm.read("shake.log"))
        with Watch(jvm) as watch:
            jvm.run("Collect 5")
            jvm.stop()
        logged = re.findall(r'Handshake "([^"]+)".*Total completion time: (\d+) ns', jvm.read("shake.log")[before:])
    handshakes = watch.report()["handshakes"]
    assert logged or setup.jdk.release <= 11
    # The stop may fall between the JVM's line in the log and the second probe.
    assert len(logged) - 1 <= handshakes["count"] <= len(logged) + 1 or not logged
    assert handshakes["total_ns"] >= handshakes["max_ns"] >= max([int(ns) for _, ns in logged[:-1]], default=0) - MS
    assert {event["operation"] for event in watch.events("handshake")} <= {name for name, _ in logged} or not logged


def test_handshakes_of_the_sweeper_cost_the_application_nothing(jdk):
    if jdk.release != 17:
        pytest.skip("does not apply: of the JDKs tested, only 17 has a sweeper that shakes hands")
    watch = watch_workloads(jdk, TINY_CODE_CACHE, "Copies hot 4000 1500", before=["Copies hot 4000 500"])
    assert watch.report()["handshakes"]["count"] > 0
    assert "handshakes" not in [each["cause"] for each in watch.report()["lost"]]


def test_handshake_that_the_probes_left_in_a_storm_is_not_timed_when_they_return(jdk):
    if jdk.release < 21:
        pytest.skip("does not apply: another thread's stack takes a pause before JDK 21")
    with start_jvm(jdk, favoured=True) as jvm, Watch(jvm) as watch:
        jvm.run("Shake 3600 0")
    assert max([event["duration_ns"] for event in watch.events("handshake")], default=0) < 2 * S
    assert watch.report()["findings"][0]["id"] == "handshakes"


def test_compile_from_before_attaching_is_busy_and_named(jdk):
    if jdk.release < 16:
        pytest.skip("does not apply: RepeatCompilation came with JDK 16")
    with start_jvm(jdk, *STUCK_COMPILER) as jvm:
        jvm.run("Stuck")
        jvm.run_until(lambda: re.search(r"Current compiles: *\nC2.*Stuck::tree", jcmd(jdk, jvm, "Compiler.queue")))
        with Watch(jvm) as watch:
            time.sleep(0.7)
    report = watch.report()
    assert report["jit"]["c2"]["busy"] > 0.95
    assert report["jit"]["c2"]["compiling"] == {"method": "Stuck::tree", "elapsed_ns": report["duration_ns"]}


# In a cache that gets full, JDK 17 may never compile or sweep again. So the cache is roomy, and the methods are evicted
# by unloading their classes.
ROOMY_CODE_CACHE = ["-XX:ReservedCodeCacheSize=12m", "-XX:TieredStopAtLevel=1"]


def evict_methods(jdk, jvm):
    """Returns how many, by the JVM's own count: the methods made, less those that the cache still has."""

    def count_gone():
        made = int(re.search(r"sun.ci.totalCompiles=(\d+)", jcmd(jdk, jvm, "PerfCounter.print"))[1])
        return made - int(re.search(r"nmethods=(\d+)", jcmd(jdk, jvm, "Compiler.codecache"))[1])

    if jdk.release == 8:
        pytest.skip("does not apply: JDK 8 has no jcmd Compiler.codecache")
    before = count_gone()
    jvm.run_until(lambda: count_gone() - before > 2000, "Copies brief 300", "Collect 1")
    # The JVM counts the wrappers of native methods in the cache, but not as compiles.
    return pytest.approx(count_gone() - before, rel=0.1)


def test_evictions_match_the_jvms_own_count(jdk):
    with start_jvm(jdk, *ROOMY_CODE_CACHE, collector="serial") as jvm:
        jvm.run("Copies ask 1")
        with Watch(jvm) as watch:
            gone = evict_methods(jdk, jvm)
    assert watch.report()["code_cache"]["evicted"] == gone


def test_evictions_are_counted_in_a_command_that_we_start(jdk, tmp_path):
    recording = Recording(tmp_path / "command.jlag")
    with start_jvm(
        jdk, *ROOMY_CODE_CACHE, collector="serial", prefix=[JVMLAG, "record", "-o", recording.path, "--"]
    ) as jvm:
        jvm.pid = child_of(jvm.pid)
        jvm.run("Copies ask 1")
        gone = evict_methods(jdk, jvm)
        # Evictions are read at a tick, and not as the JVM exits.
        wait_until(lambda: recording.report()["code_cache"]["evicted"] == gone, "the evictions in the recording")
        jvm.exit()
