"""Java stacks, read from outside, against the JVM's own traces."""
import time

import pytest

from harness import (
    MS,
    NO_LOOP_SAFEPOINTS,
    TRAP_STORM,
    Watch,
    complaint,
    jvmlag,
    jvmlag_json,
    of_type,
    start_jvm,
    watch_workloads,
)

# Each call waits for its compile, so the frames are that compiler's by the time the workload asks for a collection.
TIERS = {
    "interpreted": (["-Xint"], 0),
    "c1": (["-XX:TieredStopAtLevel=1", "-XX:-BackgroundCompilation"], 70_000),
    "c2": (["-XX:-TieredCompilation", "-XX:-BackgroundCompilation"], 30_000),
}


def as_java_prints(stack):
    return [(frame["method"], frame["line"]) for frame in stack]


def parse_trace(text):
    """Java gives a native method the line -2, and a method without lines -1. jvmlag gives null for both."""
    frames = [frame.rsplit(":", 1) for frame in text.split(";") if frame]
    return [(method, int(line) if int(line) >= 0 else None) for method, line in frames]


def requesters(watch):
    return [pause["requester"] for pause in watch.events("pause") if pause["cause"] == "System.gc()"]


@pytest.mark.parametrize("tier", TIERS)
def test_requesters_stack_is_the_jvms_own_trace(jdk, tier):
    flags, calls = TIERS[tier]
    # A burst of bias revocations just before the collection would use up the room for stacks.
    unbiased = "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-UseBiasedLocking"
    with start_jvm(jdk, *flags, *unbiased, collector="serial") as jvm:
        # From JDK 20 on, a second collection could free the code of the first stack before it is read.
        for shape in ["plain", "reflection", *(["virtual"] if jdk.release >= 21 else [])]:
            with Watch(jvm) as watch:
                trace = jvm.run(f"Stacks {shape} {calls}")
            [requester] = requesters(watch)
            assert as_java_prints(requester["stack"]) == [("java.lang.Runtime.gc", None), *parse_trace(trace)]
            assert requester["stack_cut"] is False and requester["stack"][1]["file"] == "Stacks.java"
            assert requester["name"] == "a-thread-that-asks-for-it" or shape == "virtual"


@pytest.mark.collectors("parallel", "cms", "g1", "zgc", "shenandoah")
def test_each_collector_names_who_asked_and_nobody_for_a_young_collection(setup):
    with start_jvm(setup.jdk, collector=setup.collector) as jvm, Watch(jvm) as watch:
        trace = jvm.run("Allocate 300", "Stacks plain 0")
    assert as_java_prints(requesters(watch)[-1]["stack"])[1:] == parse_trace(trace)
    assert not [
        pause
        for pause in watch.events("pause")
        if pause["gc"] and pause["requester"] and pause["cause"] != "System.gc()"
    ]


def test_a_stack_that_is_too_deep_says_that_it_is_cut(java):
    with start_jvm(java, collector="serial") as jvm, Watch(jvm) as watch:
        trace = parse_trace(jvm.run("Stacks deep 0"))
    requester = requesters(watch)[0]
    assert requester["stack_cut"] and as_java_prints(requester["stack"])[1:] == trace[: len(requester["stack"]) - 1]
    assert len(requester["stack"]) > 100


def test_deep_stacks_are_whole_where_they_cross_the_end_of_the_ring(java):
    """Each takes 24 KB, so 50 go round the ring of 1 MB. The sleeps let the budget for stacks recover."""
    with start_jvm(java, "-Xint", collector="serial") as jvm, Watch(jvm) as watch:
        for _ in range(13):
            jvm.run("Stacks deep 0 10")
            time.sleep(0.25)
    stacks = [requester["stack"] for requester in requesters(watch) if requester]
    assert len(stacks) > 50 and len(stacks[0]) > 100 and stacks == [stacks[0]] * len(stacks)


def test_unloaded_classes_and_freed_code_give_no_wrong_frame(jdk):
    """The live data grows until the pauses are long enough to get a stack even when the budget for stacks is spent."""
    flags = ["-XX:ReservedCodeCacheSize=3m", "-XX:TieredStopAtLevel=1", "-XX:-BackgroundCompilation"]
    names, stacks = [], []
    with start_jvm(jdk, *flags, collector="serial") as jvm:
        jvm.run("Retain 8")
        while sum(bool(stack) for stack in stacks) < 1000:
            with Watch(jvm) as watch:
                names += jvm.run("Copies ask 250").split()
            stacks += [requester and requester["stack"] for requester in requesters(watch)]
            assert len(stacks) == len(names) < 3000
            if watch.report()["pauses"]["p50_ns"] < 11 * MS:
                jvm.run("Retain 4")
    for name, stack in zip(names, stacks):
        true = ["java.lang.Runtime.gc", "java.lang.System.gc", f"{name}.applyAsInt", "Copies.run"]
        methods = [frame["method"] for frame in (stack or [])[:4]]
        assert methods == true[: len(methods)]


def test_late_thread_is_in_the_method_whose_loop_has_just_returned(jdk):
    watch = watch_workloads(jdk, NO_LOOP_SAFEPOINTS, "SlowToStop 200 the-slow-one", collector="serial")
    late = max(watch.events("pause"), key=lambda pause: pause["to_stop_ns"] or 0)
    if late["last_thread"] is None:
        pytest.skip("does not apply: " + watch.report()["not_measured"]["last_thread"])
    assert late["to_stop_ns"] > 20 * MS and late["last_thread"]["stack"][0]["method"] == "SlowToStop.spin"
    assert "held up by the-slow-one" in watch.text("events") and " at SlowToStop.spin" in watch.text("events")


def test_thread_dumps_and_large_allocations_have_requesters(jdk):
    watch = watch_workloads(jdk, ["-XX:G1HeapRegionSize=1m"], "Dumps 1", "Allocate 400 700", collector="g1")
    pauses = watch.events("pause")
    dump = next(pause for pause in pauses if pause["operation"] == "ThreadDump")["requester"]
    assert dump["name"] == "main" and "Dumps.run" in [frame["method"] for frame in dump["stack"]]
    large = [pause for pause in pauses if "Humongous" in (pause["cause"] or "") and pause["requester"]]
    assert {(pause["allocation_bytes"], pause["requester"]["stack"][0]["method"]) for pause in large} == {
        (700 << 10, "Allocate.allocate")
    }
    assert {"Dumps.run", "Allocate.allocate"} <= {place["method"] for place in watch.report()["places"]}


def test_deoptimizations_name_their_method_and_line(jdk):
    watch = watch_workloads(jdk, TRAP_STORM, "Traps 300", collector="serial")
    place = max((place for place in watch.report()["places"] if place["role"] == "deopt"), key=lambda p: p["count"])
    assert place["method"].startswith("Traps.") and place["file"] == "Traps.java" and place["line"] > 0
    assert (place["method"], place["line"]) in {(deopt["method"], deopt["line"]) for deopt in watch.events("deopt")}


def test_every_view_has_the_place_and_stacks_can_be_turned_off(java):
    watch = watch_workloads(java, [], "Stacks plain 0", collector="serial")
    assert "asked for by a-thread-that-asks-for-it" in watch.text("events") and "Stacks.ask(Stacks.java:" in watch.text(
        "report"
    )
    for command in (
        ["events", "--whole-stacks"],
        ["events", "-f", "csv"],
        ["report", "-f", "html"],
        ["report", "-f", "trace"],
    ):
        assert "Stacks.repeat" in watch.text(*command)
    off = watch_workloads(java, [], "Stacks plain 0", collector="serial", options=["--stacks", "off"])
    assert requesters(off) == [None] and "--stacks off" in off.report()["not_measured"]["stacks"]


@pytest.mark.collectors("g1", "zgc")
def test_threads_names_the_holder_of_a_monitor_in_a_stopped_jvm(setup):
    with start_jvm(setup.jdk, "-XX:+DisableAttachMechanism", collector=setup.collector) as jvm:
        trace = parse_trace(jvm.run("Ledger 31"))

        def blocked():
            threads = of_type(jvmlag_json("threads", jvm.pid, "-i", "100ms"), "thread")
            return [thread for thread in threads if thread["state"] == "blocked"], threads

        # A thread is BLOCKED for Java while it still spins for the monitor.
        jvm.run_until(lambda: len(blocked()[0]) == 31)
        jvm.stop()
        waiters, threads = blocked()
        text, tids = jvmlag("threads", jvm.pid, "-i", "100ms").stdout, jvm.threads()
    holder = next(thread for thread in threads if thread["name"] == "exec-holder")
    assert holder["state"] == "waiting" and {thread["tid"] for thread in threads} <= set(tids)
    assert {thread["name"] for thread in waiters} == {f"exec-{i}" for i in range(31)}
    for thread in waiters:
        assert thread["blocked_by"] == {"tid": holder["tid"], "name": "exec-holder"} and thread["cpu_ns"] == 0
        # Up to JDK 20, the trace of another thread has the hidden frames that an exception's trace leaves out.
        assert as_java_prints(thread["stack"]) == [frame for frame in trace if "$$Lambda" not in frame[0]]
    assert "31 threads blocked in Ledger.post, held by exec-holder" in text


def test_threads_has_cpu_times_and_no_stack_of_a_running_thread(java):
    with start_jvm(java) as jvm:
        jvm.run("Background Spin 600000 1")
        jvm.run_until(lambda: "spinner-0" in jvm.threads().values())
        threads = {
            thread["name"]: thread for thread in of_type(jvmlag_json("threads", jvm.pid, "-i", "500ms"), "thread")
        }
    assert threads["spinner-0"]["cpu_ns"] + threads["spinner-0"]["cpu_wait_ns"] > 400 * MS
    assert threads["spinner-0"]["stack"] is None and threads["main"]["stack"][-1]["method"] == "Driver.main"
    assert threads["main"]["state"] == "native" and threads["main"]["cpu_ns"] < 100 * MS
    assert "running already" in complaint("threads", "some.jlag")
