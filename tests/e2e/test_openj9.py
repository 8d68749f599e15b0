"""OpenJ9 against its own verbose logs. JVMLAG_TEST_JVMS must list one."""
import json
import re
import zipfile
from statistics import median
from types import SimpleNamespace

import pytest

import recordings
from harness import MS, Recording, Watch, changed_code_bytes, java_command, jvmlag, jvmlag_json, start_jvm, wait_until

METRONOME = ["-Xgcpolicy:metronome", "-Xgc:verbosegcCycleTime=1"]
LOGGED = ["-verbose:gc", "-Xverbosegclog:gc.log"]


def elements(log, name):
    return [dict(re.findall(r'(\w+)="([^"]*)"', found)) for found in re.findall(f"<{name} (.*?)>", log)]


def logged_total(log, name, attribute):
    return sum(int(element.get(attribute, 0)) for element in elements(log, name))


def watched(openj9, flags, *workloads):
    """Watches the workloads. The result has only the part of the log that was written meanwhile."""
    with start_jvm(openj9, *LOGGED, *flags) as jvm:
        jvm.run("Collect 1", "Paced 0")
        with Watch(jvm) as watch:
            earlier = len(jvm.read("gc.log"))
            result = jvm.run(*workloads)
        return SimpleNamespace(
            watch=watch,
            log=jvm.read("gc.log")[earlier:],
            result=result,
            report=watch.report(),
            pauses=watch.events("pause"),
        )


@pytest.mark.parametrize(
    "policy, flags",
    [
        ("gencon", []),
        ("balanced", []),
        ("optthruput", []),
        ("optavgpause", []),
        ("gencon", ["-Xnocompressedrefs", "-Xint"]),
    ],
)
def test_pauses_and_collections_match_the_log(openj9, policy, flags):
    run = watched(openj9, [f"-Xgcpolicy:{policy}", *flags], "Churn 500", "Collect 2", "Dumps 3")
    target, for_gc = run.report["target"], [pause for pause in run.pauses if pause["gc"]]
    assert (target["vm"], target["collector"], target["name"]) == ("openj9", policy, "Driver")
    assert target["version"].startswith(str(openj9.release)) and "cards" in target["missing"]
    stops, ends = elements(run.log, "response-info"), elements(run.log, "exclusive-end")
    assert len(for_gc) == len(stops) >= 4 and len(run.pauses) >= len(for_gc) + 3
    assert [pause["to_stop_ns"] / MS for pause in for_gc] == pytest.approx(
        [float(s["timems"]) for s in stops], abs=0.002
    )
    assert (
        median(
            abs((pause["duration_ns"] - pause["to_stop_ns"]) / MS - float(end["durationms"]))
            for pause, end in zip(for_gc, ends)
        )
        < 0.3
    )
    sizes = re.findall(r'<gc-(?:start|end) .*\n *<mem-info .*free="(\d+)" total="(\d+)"', run.log)
    collections = run.watch.events("collection")
    assert [c[when] for c in collections for when in ("heap_before_bytes", "heap_after_bytes")] == [
        int(total) - int(free) for free, total in sizes
    ]
    assert collections[0]["cause"] != "System.gc()" == collections[-1]["cause"]
    assert run.report["mmu"][5]["utilization"] < 1 and run.watch.samples()[-1]["gc"]["percent"] > 0
    assert (run.report["jit"]["main"] is None) == ("-Xint" in flags) and run.report["jit"]["c1"] is None


@pytest.mark.parametrize("policy", ["gencon", "balanced", "optthruput"])
def test_unloading_matches_the_log(openj9, policy):
    run = watched(openj9, [f"-Xgcpolicy:{policy}"], "Unload 100 30", "Collect 2")
    for item, least in ("class_loaders_unloaded", 100), ("classes_unloaded", 130), ("anonymous_classes_unloaded", 30):
        logged = logged_total(run.log, "classunload-info", item.replace("_", ""))
        assert run.report["work"][item] == logged >= least
        for events in run.pauses, run.watch.events("collection"):
            assert sum(event["work"][item] for event in events) == logged


def test_redefining_a_class_is_a_pause(openj9, tmp_path):
    with zipfile.ZipFile(tmp_path / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Redefine\nCan-Redefine-Classes: true\n")
    run = watched(openj9, [f"-javaagent:{tmp_path}/agent.jar"], "Redefine 7")
    lengths = [pause["duration_ns"] for pause in run.pauses if pause["operation"] == "SafePointAccess"]
    assert len(lengths) == 7 and 0 < sum(lengths) < int(run.result)
    assert run.report["pauses"]["gc_count"] == run.report["lost_events"] == 0


@pytest.fixture(scope="module")
def metronome(openj9):
    return watched(
        openj9,
        ["-Xmx256m", *METRONOME],
        "Unload 100 30",
        "Finalize 5000 2000",
        "Paced 200",
        "Churn 2500 5000",
        "Collect 2 100",
        "Finalize 0",
    )


def test_quanta_and_their_work_match_the_log(metronome):
    # The log has a record for each pause that finishes a cycle at once, and for each quantum but a few very short ones.
    logged = []
    for count, ms, sync_ms in re.findall(
        r'Count="(\d+)" quantumType.*maxTimeMs="([\d.]+)"|"syncgc" timems="([\d.]+)"', metronome.log
    ):
        logged += [float(ms or sync_ms)] if count in ("", "1") else [None] * int(count)
    quanta = [pause for pause in metronome.pauses if pause["gc"]]
    assert len(quanta) == len(logged) > 20
    # The lengths in the log leave out the time to stop, and the time to write the log.
    excess_ms = [(pause["duration_ns"] - pause["to_stop_ns"]) / MS - ms for pause, ms in zip(quanta, logged) if ms]
    assert min(excess_ms) > -0.01 and median(excess_ms) < 0.6
    assert [pause["quantum"]["to_stop_ns"] / MS for pause in quanta if pause["operation"] == "Quantum"][
        :5
    ] == pytest.approx(
        [float(info["maxTimeMs"]) for info in elements(metronome.log, "exclusiveaccess-info")[:5]], abs=0.002
    )
    work = metronome.report["work"]
    for item, least in ("class_loaders_unloaded", 100), ("classes_unloaded", 130), ("anonymous_classes_unloaded", 30):
        logged_count = logged_total(metronome.log, "classunload-info", item.replace("_", ""))
        # The log leaves out what a synchronous collection unloads.
        assert sum(pause["work"][item] for pause in quanta if pause["operation"] == "Quantum") == logged_count
        assert work[item] == sum(pause["work"][item] for pause in quanta) >= least
    assert int(metronome.result) == 5000 and work["finalizable"] == pytest.approx(5000, abs=250)
    assert len(metronome.watch.events("collection")) == len(elements(metronome.log, "cycle-end"))


def test_limits_are_metronomes_own(metronome):
    samples = metronome.watch.samples("-i", "100ms")
    idle = samples[0]["utilization"]
    assert (idle["budget_ns"], idle["next_slice_ns"], idle["jvm_current"]) == (18 * MS, 3 * MS, None)
    assert any(sample["utilization"]["jvm_current"] for sample in samples)
    assert not any(sample["gc"]["band"] for sample in samples)


def test_our_window_over_the_intervals_that_the_jvm_charges_equals_its_tracker(metronome, tmp_path):
    """The charged intervals go through jvmlag again, as the pauses of a recording with a tick at each end."""
    records, theirs, last_start_ns, last_end_ns = [recordings.start()], {}, None, 0
    for pause in metronome.pauses:
        if quantum := pause["quantum"]:
            start_ns = pause["start_ns"] + quantum["delay_ns"]
            end_ns = start_ns + quantum["duration_ns"]
            since = recordings.first(start_ns) if last_start_ns is None else recordings.change(start_ns - last_start_ns)
            records += [recordings.pause(since, quantum["duration_ns"]), recordings.tick(end_ns - last_end_ns)]
            theirs[end_ns], last_start_ns, last_end_ns = quantum["utilization_ppm"] / 1e6, start_ns, end_ns
    trace = json.loads(
        Recording(recordings.write(tmp_path / "charged.jlag", *records)).text(
            "report", "-f", "trace", "--window", "60ms"
        )
    )["traceEvents"]
    ours = {round(entry["ts"] * 1000): entry["args"]["current"] for entry in trace if entry["name"] == "utilization"}
    errors = [abs(ours[end_ns] - theirs[end_ns]) for end_ns in theirs]
    assert len(errors) > 20 and max(errors) < 0.001


@pytest.mark.parametrize(
    "flag, before, workload, item, logged",
    [
        ("-Xgcworkpackets20", "Tangle", "Churn 500", "work_packet_overflows", ("work-packet-overflow", "packetCount")),
        # An object overflows by itself when threads hold all the packets, of which there are then 20 or so.
        (
            "-Xgcworkpackets1",
            "Overwrite 100",
            "Churn 300 2000",
            "object_overflows",
            ("work-packet-overflow", "directObjectCount"),
        ),
        # A thread sweeps by itself when it allocates before the collector has swept.
        (
            "-XXgc:enableNonDeterministicSweep",
            "Paced 1",
            "Churn 500 6000 3",
            "nondeterministic_sweeps",
            ("nondeterministic-sweep", "totalRegions"),
        ),
    ],
    ids=["packets", "objects", "sweeps"],
)
def test_overflows_and_sweeps_match_the_log(openj9, flag, before, workload, item, logged):
    def read_heartbeats():
        return "".join(re.findall(r'type="heartbeat".*?</gc-op>', jvm.read("gc.log"), re.DOTALL))

    # No collection runs before we attach, nor after the last one that we ask for.
    with start_jvm(openj9, *LOGGED, "-Xmx256m", *METRONOME, flag) as jvm:
        with Watch(jvm) as watch:
            jvm.run(before)
            jvm.run_until(lambda: logged_total(read_heartbeats(), *logged), workload)
            jvm.run("Collect 1")
        heartbeats = read_heartbeats()
    report, pauses = watch.report(), watch.events("pause")
    quanta = [pause["work"] for pause in pauses if pause["operation"] == "Quantum"]
    assert sum(work[item] for work in quanta) == logged_total(heartbeats, *logged)
    for item, attribute, scale in ("nondeterministic_sweeps_consecutive", "maxRegions", 1), (
        "nondeterministic_sweep_delay_ns",
        "maxTimeMs",
        MS,
    ):
        most = max((float(sweep[attribute]) for sweep in elements(heartbeats, "nondeterministic-sweep")), default=0)
        assert max(work[item] for work in quanta) / scale == pytest.approx(most, abs=0.001)
        assert report["work"][item] == max(pause["work"][item] for pause in pauses)


def test_jvm_percent_equals_the_figure_that_it_logs(openj9):
    flags = ["-Xgcpolicy:optthruput", "-Xgc:verboseFormat=deprecated", "-Xmx1g", "-Xms24m", "-Xmint0.01", "-Xmaxt0.02"]
    with start_jvm(openj9, *LOGGED, *flags) as jvm, Watch(jvm, "-f", "json", "-i", "100ms", command="stat") as watch:

        def after(workload):
            """Returns the figures that the workload added to the log, and ours from a sample that began after it."""
            earlier = len(jvm.read("gc.log"))
            jvm.run(workload)
            sample = watch.next_sample()
            return re.findall(r'gctimepercent="(\d+)"', jvm.read("gc.log")[earlier:]), sample["gc"]["jvm_percent"]

        after("Paced 0")
        jvm.run("Retain 10")
        pairs = [(int(logged[-1]), ours) for logged, ours in (after("Cards age 1") for _ in range(15)) if logged]
        after("Collect 1")
    figures = [sample["gc"] for sample in watch.printed("sample")]
    assert pairs and all(theirs == ours for theirs, ours in pairs), pairs
    assert figures[0]["jvm_percent"] is None and figures[-1]["jvm_percent"] is None
    assert all((figure["band"] == "high") == (figure["percent"] > 2) for figure in figures if figure["percent"])


def test_queue_matches_the_jits_verbose_log(openj9, tmp_path):
    flags = [
        "-Xshareclasses:none",
        "-XcompilationThreads1",
        "-Xjit:verbose={compileRequest|compilePerformance},vlog=jit.log",
    ]
    jvmlag("record", "-o", "run.jlag", "--", *java_command(openj9, *flags), "Compile 2000", "Paced 1500", cwd=tmp_path)
    log, report = next(tmp_path.glob("jit.log*")).read_text(), Recording(tmp_path / "run.jlag").report()
    sizes, queue = [int(size) for size in re.findall(r"Added entry .* Q_SZ=(\d+)", log)], report["jit"]["main"]
    # The log leaves out the few requests that are queued again after a failure.
    assert 200 < len(sizes) <= queue["total_added"] <= len(sizes) * 1.02 and queue["totals_since"] == "start"
    assert queue["peak"] == pytest.approx(max(sizes), abs=1) and queue["max_wait_ns"] > 0
    compiling_us = sum(map(int, re.findall(r"^[+!] .* time=(\d+)us", log, re.MULTILINE)))
    assert queue["busy"] * report["duration_ns"] / 1000 == pytest.approx(compiling_us, rel=0.1)
    logged = {
        f"{holder.replace('/', '.')}::{name}"
        for holder, name in re.findall(r"^[+!] \(.*?\) (\S+)\.([^.(]+)\(", log, re.MULTILINE)
    }
    named = {event["method"] for event in Recording(tmp_path / "run.jlag").events("compile")}
    assert len(named & logged) > 0.95 * len(named) > 100, named - logged


def test_it_is_listed_and_kill_9_leaves_no_breakpoint(openj9):
    libraries = "/libj9vm29.so", "/libj9gc29.so", "/libj9jit29.so"
    with start_jvm(openj9, "-Xgcpolicy:metronome") as jvm:
        assert [(t["vm"], t["collector"]) for t in jvmlag_json("list") if t["pid"] == jvm.pid] == [
            ("openj9", "metronome")
        ]
        with Watch(jvm) as watch:
            assert all(changed_code_bytes(jvm.pid, library) for library in libraries)
            watch.process.kill()
            watch.finish(check=False)
        wait_until(
            lambda: not any(changed_code_bytes(jvm.pid, library) for library in libraries), "the breakpoints to go"
        )
        jvm.run("Verify 300")
