"""Pauses and collections against the JVM's own logs, on every JDK and collector."""
import os
import re
from pathlib import Path
from statistics import median, median_low
from types import SimpleNamespace

import pytest

from harness import MB, S, US, Watch, start_jvm
from jvm_logs import log_flags, logged_collections, logged_pauses

NOT_GC = {
    "ThreadDump",
    "FindDeadlocks",
    "Cleanup",
    "RevokeBias",
    "BulkRevokeBias",
    "Deoptimize",
    "EnableBiasedLocking",
    "ICBufferFull",
    "CleanClassLoaderDataMetaspaces",
    "ForceSafepoint",
}
CONCURRENT_REQUESTS = "-XX:+ExplicitGCInvokesConcurrent"
ZGC_PAGE_BYTES = 2 * MB
STOLEN_UNIT_NS = S // os.sysconf("SC_CLK_TCK")


def stolen_ns():
    """Returns the steal time: how long a virtual machine has waited for real CPUs."""
    return int(Path("/proc/stat").read_text().split()[8]) * STOLEN_UNIT_NS


@pytest.fixture(scope="module")
def run(setup):
    jdk, collector = setup
    with start_jvm(jdk, *log_flags(jdk), collector=collector, favoured=True) as jvm:
        before_attach = len(logged_pauses(jdk, jvm))
        delayed_ns = -jvm.waited_for_cpu_ns("VM Thread") - stolen_ns()
        with Watch(jvm) as watch:
            after_attach = len(logged_pauses(jdk, jvm))
            jvm.run("Dumps 15")
            if collector != "epsilon":
                jvm.run("Churn 300", "Collect 2", "Paced 100")
            delayed_ns += jvm.waited_for_cpu_ns("VM Thread") + stolen_ns() + STOLEN_UNIT_NS
            jvm.exit()
            watch.finish()
        logged = logged_pauses(jdk, jvm)
        return SimpleNamespace(
            pauses=watch.events("pause"),
            collections=watch.events("collection"),
            samples=watch.samples("-i", "100ms"),
            report=watch.report(),
            logged=logged,
            log=jvm.read("gc.log"),
            delayed_ns=delayed_ns,
            logged_collections=logged_collections(jvm),
            fewest=len(logged) - after_attach,
            most=len(logged) - before_attach,
        )


def test_target_is_recognised(setup, run):
    target = run.report["target"]
    assert (target["vm"], target["name"]) == ("hotspot", "Driver")
    assert target["collector"] == setup.collector.split("-")[0]
    assert re.match(rf"(1\.)?{setup.jdk.release}\b", target["version"])
    assert target["probes"]["pauses"] == ("usdt" if setup.jdk.has_usdt() else "symbols")
    assert not [reason for reason in target["missing"].values() if "unknown JVM build" in reason]


def test_pauses_match_the_safepoint_log_one_for_one(setup, run):
    assert 30 <= run.fewest <= len(run.pauses) <= run.most
    logged = run.logged[-len(run.pauses) :]
    assert [pause["operation"] for pause in run.pauses] == [pause.operation for pause in logged]
    for figure in "duration_ns", "to_stop_ns":
        errors = [abs(ours[figure] - getattr(theirs, figure)) for ours, theirs in zip(run.pauses, logged)]
        if setup.jdk.release >= 17:
            assert max(errors) <= US
        else:
            # Our probes come just before the JVM reads its clock. Only a wait for a CPU makes the two differ much.
            assert median(errors) < 200 * US
            assert sum(max(error - 300 * US, 0) for error in errors) <= run.delayed_ns


def test_only_collections_are_gc_pauses(setup, run):
    assert all(pause["gc"] for pause in run.pauses if pause["operation"] not in NOT_GC)
    assert not any(pause["gc"] for pause in run.pauses[:30] if pause["operation"] in NOT_GC)
    assert any(pause["gc"] for pause in run.pauses) == (setup.collector != "epsilon")


def test_samples_and_report_add_up_to_the_pauses(run):
    stopped_ns = sum(pause["duration_ns"] for pause in run.pauses)
    totals = run.report["pauses"]
    assert totals["count"] == sum(s["pauses"]["count"] for s in run.samples) == len(run.pauses)
    assert totals["stopped_ns"] == stopped_ns
    assert totals["in_progress_ns"] == run.report["lost_events"] == 0
    assert sum(s["pauses"]["stopped_ns"] for s in run.samples) == pytest.approx(stopped_ns, rel=0.02)
    assert totals["by_operation"]["ThreadDump"]["count"] == 15


def follows_a_sweep(number, log):
    """
    The log takes the heap's size before CMSCollector::acquire_control_and_collect() waits for a running sweep to end.
    The JVM's tracer, which we read, takes it afterwards.
    """
    before = [line for line in log.partition(f"GC({number}) Pause Full")[0].splitlines()[:-1] if "GC(" in line]
    return f"GC({number}) Pause Full" in log and any("Concurrent Sweep" in line for line in before[-2:])


def test_collections_match_the_gc_log(setup, run):
    ours = {collection["id"]: collection for collection in run.collections if collection["id"] is not None}
    if setup.collector == "epsilon":
        assert not run.collections and "collections" in run.report["target"]["missing"]
        return
    # A cycle takes its id before it starts. If other collections come in between, jvmlag cannot always tell that id.
    unnumbered = [collection for collection in run.collections if collection["id"] is None]
    assert len(ours) + len(unnumbered) == len(run.collections) >= 3 and all(c["concurrent"] for c in unnumbered)
    last_explicit = max(number for number in ours if ours[number]["cause"] == "System.gc()")
    texts = {number: logged.text for number, logged in run.logged_collections.items()}
    # A young collection that is given up for a full one before it has begun reports nothing.
    given_up = {
        number for number in texts if "Pause Young" in texts[number] and "Pause Full" in texts.get(number + 1, "")
    }
    missing = [text for number, text in texts.items() if number <= last_explicit and number not in {*ours, *given_up}]
    assert len(missing) <= len(unnumbered), missing
    if setup.collector.startswith("zgc"):
        assert_heap_agrees_with_zgc(ours, run.logged_collections)
    compared = 0
    for number, logged in run.logged_collections.items():
        collection = ours.get(number)
        if not collection:
            continue
        if setup.collector.startswith("shenandoah"):
            compared += agrees_with_shenandoah(collection, logged, run.log)
            continue
        # A mark cycle's log has only its pauses' sizes, and no cause.
        if collection["concurrent"] and not setup.collector.startswith("zgc"):
            assert re.search("[Cc]oncurrent|CMS", logged.text)
            continue
        assert f"({collection['cause']})" in logged.text
        if setup.collector.startswith("zgc"):
            compared += 1
            continue
        # JDK 8 gives a young collection and the full one after it a single line.
        merged = setup.jdk.release == 8 and number + 1 not in run.logged_collections
        if logged.before_bytes and collection["heap_after_bytes"] is not None and not merged:
            swept_bytes = logged.before_bytes - collection["heap_before_bytes"]
            most_swept_bytes = logged.before_bytes - logged.after_bytes if follows_a_sweep(number, run.log) else 0
            # The log has whole megabytes.
            assert -MB <= swept_bytes <= most_swept_bytes + MB
            assert abs(collection["heap_after_bytes"] - logged.after_bytes) <= MB
            assert ("Full" in collection["name"]) == ("Full" in logged.text)
            compared += 1
    assert compared
    assert run.samples[-1]["gc"]["heap_used_bytes"] == run.collections[-1]["heap_after_bytes"] > 0


def assert_heap_agrees_with_zgc(ours, logged_collections):
    """
    ZGC takes a size for its tracer and another for its log, and stops nothing in between (zStat.cpp). A running
    application allocates for as long as the collector's thread waits for a CPU there, so only the median error has a
    bound. During System.gc() ours allocates nothing, and each size must fit.
    """
    errors = {
        number: max(
            abs(ours[number]["heap_before_bytes"] - logged.before_bytes),
            abs(ours[number]["heap_after_bytes"] - logged.after_bytes),
        )
        for number, logged in logged_collections.items()
        if number in ours and logged.before_bytes and ours[number]["heap_after_bytes"] is not None
    }
    requested = [errors.pop(number) for number in list(errors) if ours[number]["cause"] == "System.gc()"]
    assert len(requested) == 2 and max(requested) <= ZGC_PAGE_BYTES
    assert median_low(errors.values()) <= 4 * ZGC_PAGE_BYTES


def agrees_with_shenandoah(collection, logged, log):
    """
    Shenandoah logs a request or a failed allocation just before the collection that it causes. Another thread logs the
    heuristics' triggers (shenandoahRegulatorThread.cpp), so one of those may come in between, or a collection earlier.
    Returns whether the heap could be compared too.
    """
    since_previous = re.split(r"GC\(\d+\)", log.partition(f"GC({collection['id']})")[0])[-1]
    triggers = "\n".join(re.findall(r"Trigger.*", since_previous))
    if "System.gc()" in triggers:
        assert collection["cause"] == "System.gc()"
    elif re.search("Allocation Failure|Degenerated|Full", triggers + logged.text):
        assert re.search("Allocation Failure|Upgrade To Full GC", collection["cause"])
    else:
        assert collection["cause"] == "Concurrent GC"
    # During the other cycles, the application keeps allocating after the last size in the log.
    if collection["cause"] == "System.gc()":
        assert abs(collection["heap_after_bytes"] - logged.after_bytes) <= 1.5 * MB
    return collection["cause"] == "System.gc()"


@pytest.mark.collectors("shenandoah")
def test_shenandoah_heap_sizes_are_those_that_the_application_sees(setup):
    # No cycle begins by itself in a heap this empty.
    with start_jvm(setup.jdk, "-Xms1g", "-Xmx1g", "-XX:TLABSize=64k", collector=setup.collector) as jvm:
        with Watch(jvm) as watch:
            before_bytes, after_bytes = map(int, jvm.run("Retain 15", "Churn 0 30000 0", "Collect 1").split())
    (collection,) = watch.events("collection")
    assert before_bytes > after_bytes + 20 * MB
    assert collection["heap_before_bytes"] == pytest.approx(before_bytes, abs=MB)
    assert collection["heap_after_bytes"] == pytest.approx(after_bytes, abs=MB)


@pytest.mark.collectors("g1")
@pytest.mark.parametrize(
    "name, extra, options",
    [
        ("G1 Full", [], []),
        ("G1 Young", [CONCURRENT_REQUESTS], []),
        # Each of these two takes other probes.
        ("G1 Young", [CONCURRENT_REQUESTS], ["--cards", "off"]),
        ("G1 Young", [CONCURRENT_REQUESTS, "-XX:+UnlockDiagnosticVMOptions", "-XX:+VerifyBeforeGC"], []),
    ],
    ids=["full", "young", "without-cards", "verified"],
)
def test_g1_heap_before_has_the_region_that_is_being_filled(setup, name, extra, options):
    if "-XX:+VerifyBeforeGC" in extra and setup.jdk.release < 17:
        pytest.skip("does not apply: JDK 8 and 11 have the same probes with this flag")
    flags = ["-Xmx1g", "-XX:G1HeapRegionSize=32m", *extra, *log_flags(setup.jdk)]
    with start_jvm(setup.jdk, *flags, collector="g1") as jvm:
        with Watch(jvm, *options) as watch:
            jvm.run("Churn 0 12000 0", "Collect 1")
        logged = logged_collections(jvm)
    (collection,) = [collection for collection in watch.events("collection") if collection["name"] == name]
    assert logged[collection["id"]].before_bytes > 10 * MB
    assert 0 <= collection["heap_before_bytes"] - logged[collection["id"]].before_bytes < MB


def test_mark_cycle_and_young_collection_never_get_each_others_ids(java):
    """In a few of a thousand cycles, the marking thread takes its id just as a young collection begins."""
    flags = ["-Xmn2m", "-XX:InitiatingHeapOccupancyPercent=0", "-XX:-G1UseAdaptiveIHOP", *log_flags(java)]
    with start_jvm(java, *flags, collector="g1") as jvm:
        with Watch(jvm) as watch:
            jvm.run("Churn 8000 100")
        logged = logged_collections(jvm)
    ours = {each["id"]: each["concurrent"] for each in watch.events("collection") if each["id"] in logged}
    assert ours == {number: not re.search("Pause (Young|Full)", logged[number].text) for number in ours}
    assert any(ours.values()) and not all(ours.values())
