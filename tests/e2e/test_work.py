"""What the collector did, against workloads with a known answer."""
import re

import pytest

from harness import MS, SMALL_MARK_STACK, Watch, start_jvm, watch_workloads
from jvm_logs import log_flags

COLLECTING = ("serial", "parallel", "cms", "g1", "zgc", "shenandoah")
UNMEASURED_ON_HOTSPOT = (
    "object_overflows",
    "nondeterministic_sweeps",
    "nondeterministic_sweeps_consecutive",
    "nondeterministic_sweep_delay_ns",
)


def total(records, item):
    return sum(record["work"][item] for record in records)


@pytest.mark.collectors(*COLLECTING)
def test_unloading_and_finalization_are_counted_exactly(setup):
    jdk, collector = setup
    # The first round clears away what the JDK itself leaves behind.
    warm_up = ["Unload 1 1", "Finalize 1 1", "Collect 4 20"]
    flags = [
        "-Xmn64m",
        "-XX:SoftRefLRUPolicyMSPerMB=1000000",
        *log_flags(jdk, "class+unload", "class+loader+data=trace"),
    ]
    with start_jvm(jdk, *flags, collector=collector) as jvm:
        jvm.run(*warm_up)
        earlier = len(jvm.read("gc.log"))
        with Watch(jvm) as watch:
            jvm.run("Unload 100 30", "Finalize 5000 2000", "Collect 3 50")
        log = jvm.read("gc.log")[earlier:]
    expected = {
        "class_loaders_unloaded": 100,
        "classes_unloaded": 130,
        "anonymous_classes_unloaded": 30,
        "finalizable": 5000,
    }
    if collector == "zgc" and jdk.release == 11:
        expected.update(class_loaders_unloaded=0, classes_unloaded=0, anonymous_classes_unloaded=0)
    if collector.startswith("shenandoah"):
        # Shenandoah clears soft references on System.gc(), so a few of the JDK's own classes go too.
        unloaded = re.findall(r"data *\] unload.*", log)
        hidden = sum("class holder" in line for line in unloaded)
        expected.update(
            class_loaders_unloaded=len(unloaded) - hidden,
            anonymous_classes_unloaded=hidden,
            classes_unloaded=log.count("unloading class "),
        )
        assert hidden >= 30 and len(unloaded) >= 130
    work = watch.report()["work"]
    samples, collections, pauses = watch.samples(), watch.events("collection"), watch.events("pause")
    concurrent = collector.startswith(("zgc", "shenandoah"))
    for item, count in expected.items():
        # On JDKs whose streams still have finalizers, reading a class file leaves one more object to finalize.
        assert count <= work[item] <= count + (2 if item == "finalizable" else 0), item
        assert total(samples, item) == work[item], item
        assert total(collections, item) == work[item], item
        assert total(pauses, item) == (0 if concurrent else work[item]), item
    assert all(work[item] is None for item in UNMEASURED_ON_HOTSPOT)


def test_a_long_list_of_loaders_is_counted_whole(jdk):
    flags = ["-Xmx512m", "-Xmn256m", "-XX:MetaspaceSize=512m", "-XX:SoftRefLRUPolicyMSPerMB=1000000"]
    before = ["Unload 1 1", "Collect 2", "Unload 15000 500"]
    (collection,) = watch_workloads(jdk, flags, "Collect 1", collector="serial", before=before).events("collection")
    assert (collection["work"]["class_loaders_unloaded"], collection["work"]["anonymous_classes_unloaded"]) == (
        15000,
        500,
    )


@pytest.mark.collectors("g1", "cms")
def test_mark_stack_overflows_match_the_log(setup):
    jdk, collector = setup
    flags = (
        SMALL_MARK_STACK
        + log_flags(jdk, "gc+marking", "gc=trace")
        + (["-XX:+PrintGCDetails", "-XX:PrintCMSStatistics=1"] if jdk.release == 8 else [])
    )
    with start_jvm(jdk, *flags, collector=collector) as jvm, Watch(jvm) as watch:
        jvm.run("Tangle", "Collect 1")
        jvm.exit()
        watch.finish()
        logged = len(re.findall(r"reset.for.overflow|marking stack overflow", jvm.read("gc.log")))
    overflows = watch.report()["work"]["work_packet_overflows"]
    assert overflows > 0
    if collector == "g1" or jdk.release == 8:
        assert overflows == logged
    assert 0 < total(watch.events("collection"), "work_packet_overflows") <= overflows


@pytest.mark.collectors("zgc")
def test_zgc_stalls_match_the_log(setup):
    with start_jvm(setup.jdk, "-Xmx80m", *log_flags(setup.jdk), collector=setup.collector) as jvm:
        with Watch(jvm) as watch:
            jvm.run_until(lambda: "Allocation Stall (churn" in jvm.read("gc.log"), "Churn 700 11000 3")
            # The kernel knows the main thread by the name of the launcher.
            jvm.run_until(lambda: "Allocation Stall (main)" in jvm.read("gc.log"), "Churn 300 40000 0")
        logged = re.findall(r"Allocation Stall \((.+)\) ([\d.]+)ms", jvm.read("gc.log"))
    stalls, report = watch.events("stall"), watch.report()
    assert len(stalls) == len(logged) == report["gc"]["stalls"] > 0
    # A compiler's thread can stall too. If the collector is just moving its Java name, the kernel's stands in.
    names = sorted(setup.jdk.kernel_name(stall["thread"]["name"]) for stall in stalls)
    assert names == sorted(setup.jdk.kernel_name(name) for name, _ in logged)
    assert sorted(stall["duration_ns"] / MS for stall in stalls) == pytest.approx(
        sorted(float(ms) for _, ms in logged), abs=0.001
    )
    assert report["gc"]["max_stall_ns"] == max(stall["duration_ns"] for stall in stalls)
    paused_ns = sum(min(p["duration_ns"], p["start_ns"] + p["duration_ns"]) for p in watch.events("pause"))
    assert report["pauses"]["stopped_ns"] == paused_ns + report["pauses"]["in_progress_ns"]


@pytest.mark.collectors("shenandoah")
def test_shenandoah_allocation_failures_are_stalls(setup):
    flags = ["-Xmx80m", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-ShenandoahPacing", *log_flags(setup.jdk)]
    with start_jvm(setup.jdk, *flags, collector=setup.collector) as jvm:
        with Watch(jvm) as watch:
            jvm.run_until(lambda: "Failed to allocate" in jvm.read("gc.log"), "Churn 700 15000 3")
            jvm.run("Collect 1")
        log = jvm.read("gc.log")
    stalls = watch.events("stall")
    # The log has one line for all the threads that fail before the collector reacts.
    failures = log.count("Failed to allocate")
    own = [stall["thread"]["name"] for stall in stalls if not re.match("C[12] Comp", stall["thread"]["name"])]
    assert 0 < failures <= len(stalls) and 0 < len(own) <= 3 * (failures + log.count("Pause Full"))
    assert set(own) <= {"churn-0", "churn-1", "churn-2", "main"}
    collections = watch.events("collection")
    ends = {collection["start_ns"] + collection["duration_ns"] for collection in collections}
    assert all(stall["start_ns"] + stall["duration_ns"] in ends for stall in stalls)
    stopping = [c for c in collections if not c["concurrent"]]
    assert len(stopping) == len(set(re.findall(r"GC\((\d+)\) Pause (?:Degenerated|Full)", log)))


def test_stalls_are_null_where_threads_never_stall(java):
    report = watch_workloads(java, [], "Paced 100", collector="epsilon").report()
    assert report["gc"]["stalls"] is None and report["work"]["work_packet_overflows"] is None
    assert {"stalls", "mark_overflows"} <= set(report["target"]["missing"])
