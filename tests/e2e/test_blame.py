"""Who held a pause up, and whether it was the machine."""
import os
from urllib.parse import quote

import pytest

from cgroups import cgroup, join, limit_parent
from harness import MS, NO_LOOP_SAFEPOINTS, Watch, busy_loops, start_jvm, wait_until

# JDK 8 cannot be told to wait for the compile of one method alone.
SLOW_TO_STOP = [*NO_LOOP_SAFEPOINTS, "-Xbatch"]


def share(pauses, part):
    return sum(pause[part] for pause in pauses) / sum(pause["duration_ns"] for pause in pauses)


def late_thread(jdk, name, *flags, collector):
    with start_jvm(jdk, *SLOW_TO_STOP, *flags, collector=collector, favoured=True) as jvm:
        with Watch(jvm) as watch:
            jvm.run(f"SlowToStop 150 {quote(name)} dump")
        threads = jvm.threads()
    pause = max(watch.events("pause"), key=lambda pause: pause["to_stop_ns"])
    assert pause["to_stop_ns"] > 30 * MS
    assert threads[pause["last_thread"]["tid"]] == jdk.kernel_name(name)
    return pause["last_thread"]["name"]


@pytest.mark.collectors("parallel", "zgc", "shenandoah")
def test_thread_in_a_counted_loop_is_named_in_full(setup):
    name = "a-worker-with-a-long-name-42"
    assert late_thread(setup.jdk, name, collector=setup.collector) == name


def test_name_is_read_with_other_object_layouts(jdk):
    name = "a-worker-with-a-long-name-é-名前-😀"
    flags = ["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"]
    assert late_thread(jdk, name, *flags, collector="g1") == name
    if jdk.release >= 25:
        assert late_thread(jdk, name, "-XX:+UseCompactObjectHeaders", collector="g1") == name


@pytest.mark.collectors("parallel", "shenandoah", but="shenandoah-generational")
def test_quota_shows_as_throttling_of_the_gc_workers(setup):
    flags = "-Xmx256m", "-XX:-ExplicitGCInvokesConcurrent", "-XX:ParallelGCThreads=2"
    with start_jvm(setup.jdk, *flags, collector=setup.collector) as jvm, cgroup("app") as group:
        jvm.run("Retain 40", "Collect 1")
        with Watch(jvm) as free:
            jvm.run("Collect 2")
        join(group, jvm.pid)
        limit_parent(group, 20)
        with Watch(jvm) as limited:
            # A few collections could fit into the quota of a single period.
            jvm.run("Repeat 1000 0 Collect 1")
    assert share(free.events("pause"), "throttled_ns") == 0
    # With a fifth of one CPU, at least four fifths of the time is spent waiting.
    assert share(limited.events("pause"), "throttled_ns") > 0.55


def test_busy_neighbours_show_as_cpu_wait_without_throttling(jdk):
    cpu = min(os.sched_getaffinity(0))
    with start_jvm(jdk, "-Xms768m", "-Xmx768m", collector="serial", prefix=["taskset", "-c", str(cpu)]) as jvm:
        jvm.run("Retain 160", "Collect 1 200")
        for neighbours in 0, 3:
            with busy_loops(neighbours, cpu), Watch(jvm) as watch:
                before_ns = jvm.waited_for_cpu_ns("VM Thread")
                jvm.run("Collect 2")
                waited_ns = jvm.waited_for_cpu_ns("VM Thread") - before_ns
            pauses = watch.events("pause")
            stopped_ns = sum(pause["duration_ns"] for pause in pauses)
            # The kernel's figure also has the waits just before and after each pause, so the pauses must be long.
            assert share(pauses, "cpu_wait_ns") == pytest.approx(waited_ns / stopped_ns, abs=0.1)
            assert share(pauses, "throttled_ns") == 0
    # At most one thread in four has the CPU at any time.
    assert share(pauses, "cpu_wait_ns") > 0.6


def test_frozen_jvm_is_shown_while_it_lasts(jdk):
    with start_jvm(jdk, *SLOW_TO_STOP, collector="serial", favoured=True) as jvm:
        with Watch(jvm, "-f", "json", "-i", "100ms", "--window", "200ms", command="stat") as watch:
            jvm.send("SlowToStop 1200 slow")
            frozen = wait_until(
                lambda: [sample for sample in watch.printed("sample") if sample["pauses"]["in_progress_ns"] > 300 * MS],
                "a sample in the pause",
            )[0]
            # A jvmlag that attaches in the middle of the pause must report the same pause.
            jvm.stop()
            with Watch(jvm) as late:
                jvm.resume()
                jvm.result()
    assert frozen["utilization"]["current"] == 0 and frozen["pauses"]["count"] == 0
    assert frozen["pauses"]["stopped_ns"] == frozen["interval_ns"]
    assert "FROZEN" in watch.text("stat", "-i", "100ms")
    pause, inherited = (max(w.events("pause"), key=lambda pause: pause["duration_ns"]) for w in (watch, late))
    assert frozen["end_ns"] - frozen["pauses"]["in_progress_ns"] == pytest.approx(pause["start_ns"], abs=5 * MS)
    assert inherited["start_ns"] < 0 and inherited["operation"] == pause["operation"]
    assert inherited["duration_ns"] == pytest.approx(pause["duration_ns"], abs=5 * MS)
