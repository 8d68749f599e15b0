"""Staged incidents, each with the finding that must lead."""
import contextlib
import os
import subprocess
import time
from dataclasses import dataclass, field
from typing import Callable

from cgroups import cgroup, join, limit_parent, limit_parent_memory
from harness import NO_LOOP_SAFEPOINTS, TRAP_STORM, Watch, busy_loops, start_jvm
from slow_disks import WRITE, Pipe, await_sleep, write_uncached

STUCK_COMPILER = [
    # From JDK 26 on the heap begins small, and Serial then promotes much of the workload's garbage.
    "-Xms128m",
    "-XX:-TieredCompilation",
    "-XX:CICompilerCount=1",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:CompileCommand=RepeatCompilation,Stuck::tree,1000000",
]
TINY_CODE_CACHE = ["-XX:ReservedCodeCacheSize=3m", "-XX:TieredStopAtLevel=1"]
LATE_MARKING = [
    "-XX:InitiatingHeapOccupancyPercent=100",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:-G1UseAdaptiveIHOP",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-G1UsePreventiveGC",
]
# log_to_a_pipe() leaves each pipe here, under its folder, for with_a_full_log().
PIPES = {}


def just_run(jvm, workloads, _):
    jvm.run(*workloads)


def stop_meanwhile(jvm, workloads, _):
    jvm.send(*workloads)
    time.sleep(0.5)
    jvm.stop()
    time.sleep(1.5)
    jvm.resume()
    jvm.result()


def under_a_quota(jvm, workloads, _):
    with cgroup("app") as group:
        join(group, jvm.pid)
        limit_parent(group, 20)
        jvm.run(*workloads)


def beside_neighbours(jvm, workloads, _):
    cpu = min(os.sched_getaffinity(0))
    subprocess.run(["taskset", "-apc", str(cpu), str(jvm.pid)], check=True, capture_output=True)
    with busy_loops(3, cpu):
        jvm.run(*workloads)


def with_too_little_memory(jvm, workloads, folder):
    write_uncached(folder / "data", 128)
    with cgroup("app", "memory") as group:
        join(group, jvm.pid)
        limit_parent_memory(group, 30)
        jvm.run(f"Mapped open {folder}/data 128", *workloads)


def with_a_full_log(jvm, workloads, folder):
    with PIPES[folder].full():
        jvm.send(*workloads)
        with contextlib.suppress(AssertionError):
            await_sleep(jvm, "VM Thread", WRITE, patience_s=2)
        time.sleep(0.8)
    jvm.result()


def log_to_a_pipe(folder):
    PIPES[folder] = Pipe(folder / "gc.fifo")
    return [f"-Xlog:gc*:file={folder}/gc.fifo::filecount=0"]


@dataclass
class Incident:
    name: str
    finding: str
    words: str  # The finding's summary must have these.
    collectors: str
    flags: list
    workloads: list
    before: list = field(default_factory=list)
    releases: range = range(8, 100)
    stage: Callable = just_run
    more_flags: Callable = lambda folder: []
    # Takes a report, and gives the figure that following the advice must bring down. It is None if a test cannot
    # follow the advice.
    lag: Callable = None
    # If the advice is to change the code, these workloads do the same work in the way that it advises.
    mended_workloads: list = None

    def fits(self, jdk, collector):
        pins = self.finding == "gc_locker" and collector == "g1" and jdk.release >= 22
        return jdk.release in self.releases and jdk.has(collector) and not pins

    def watch(self, jdk, collector, folder, change_flags=lambda flags: flags):
        folder.mkdir(exist_ok=True)
        with start_jvm(jdk, *change_flags([*self.flags, *self.more_flags(folder)]), collector=collector) as jvm:
            jvm.run(*self.before)
            with Watch(jvm) as watch:
                self.stage(jvm, self.workloads, folder)
        return watch


def lost_in_all(report):
    """Leaves out the time that other processes took, since no advice on the JVM can cure that."""
    return sum(each["lost_ns"] for each in report["lost"] if each["cause"] != "cpu_contended")


def lost(report):
    return lost_in_all(report) / report["watched_ns"]


def lost_per_running(report):
    """
    Gives the time lost relative to the time spent running. This suits a workload that allocates as fast as it can,
    and so does more work once it is cured. The bytes that it allocates would be a poor measure of that work: a heap
    that fits the processor's cache is filled, and collected, three times as fast.
    """
    return lost_in_all(report) / max(report["watched_ns"] - lost_in_all(report), 1)


def longest(report):
    return report["pauses"]["max_ns"]


INCIDENTS = [
    Incident(
        "system-gc",
        "explicit_gc",
        "main in Collect.run",
        "parallel g1 serial",
        [],
        ["Collect 4 300"],
        ["Retain 50"],
        lag=lost,
    ),
    Incident(
        "thread-dumps",
        "non_gc_pauses",
        "main in Dumps.run",
        "g1 zgc parallel",
        [],
        ["Repeat 2000 20 Dumps 1"],
        # On a fast machine, the dumps of fewer threads would not add up to a long pause.
        ["Sleepers 1000 600000"],
    ),
    Incident(
        "counted-loop",
        "slow_to_stop",
        "the-slow-one",
        "serial parallel",
        NO_LOOP_SAFEPOINTS,
        ["SlowToStop 500 the-slow-one dump"],
        lag=longest,
    ),
    Incident(
        "leak", "heap_growth", "rose from", "parallel g1 zgc", ["-Xms256m", "-Xmx256m", "-Xmn16m"], ["Leak 4000 130"]
    ),
    Incident(
        "loader-leak",
        "metaspace_pressure",
        "of at most",
        "parallel g1",
        ["-XX:MaxMetaspaceSize=64m"],
        ["Copies leak 60"],
    ),
    Incident(
        "generated-classes",
        "metaspace_pressure",
        "Class metadata",
        "parallel serial",
        ["-Xms1g", "-Xmx1g"],
        ["Copies drop 3000"],
        ["Retain 60"],
        lag=lost,
    ),
    Incident(
        "early-promotion",
        "premature_promotion",
        "is promoted",
        "serial parallel",
        ["-Xms256m", "-Xmx256m", "-Xmn8m"],
        ["Churn 4000 8000"],
        lag=lost_per_running,
    ),
    Incident(
        "too-busy",
        "gc_overhead",
        "Garbage collection took",
        "serial parallel",
        ["-Xmx40m", "-Xms40m"],
        ["Churn 4500 1000"],
        lag=lost_per_running,
    ),
    Incident(
        "large-objects",
        "humongous_allocation",
        "Allocate.allocate",
        "g1",
        ["-Xms256m", "-Xmx256m"],
        ["Repeat 3000 3 Allocate 4 520"],
        ["Keep 230 520", "Collect 1"],
        lag=lost,
    ),
    Incident(
        "no-room-to-copy",
        "evacuation_failure",
        "no room",
        "g1",
        ["-Xms256m", "-Xmx256m", "-Xmn128m", *LATE_MARKING],
        ["Crowd 5"],
        lag=lost_in_all,
        mended_workloads=["Crowd 5 1"],
    ),
    Incident(
        "finalizers",
        "reference_processing",
        "finalizers",
        "g1 parallel",
        ["-Xms1g", "-Xmx1g", "-Xmn400m", "-XX:-ParallelRefProcEnabled"],
        ["Weak 2"],
    ),
    Incident(
        "critical-region",
        "gc_locker",
        "zipper in Critical.compress",
        "g1 parallel",
        ["-Xms256m", "-Xmx256m", "-Xmn64m", "-XX:+AlwaysPreTouch"],
        ["Critical 2"],
    ),
    Incident(
        "stalls",
        "allocation_stalls",
        "collector",
        "zgc shenandoah",
        ["-Xms200m", "-Xmx200m"],
        ["Repeat 3000 0 Allocate 100 16"],
        ["Retain 60"],
        lag=lost_per_running,
    ),
    Incident("stack-polling", "handshakes", "handshakes", "g1 zgc", [], ["Shake 2000"], releases=range(21, 100)),
    Incident(
        "small-code-cache",
        "code_cache_churn",
        "evicted",
        "serial g1",
        TINY_CODE_CACHE,
        ["Copies hot 4000 4000"],
        releases=range(11, 100),
        lag=lambda report: report["code_cache"]["evicted"],
    ),
    Incident(
        "stuck-compile",
        "slow_compile",
        "Stuck::tree",
        "g1 serial",
        STUCK_COMPILER,
        ["Compile 4500"],
        ["Stuck"],
        releases=range(16, 100),
        lag=lambda report: (report["jit"]["c2"]["compiling"] or {}).get("elapsed_ns", 0),
    ),
    Incident("trap-loop", "deopt_storm", "in Traps.", "g1 serial", TRAP_STORM, ["Traps 4000"]),
    Incident(
        "blocked-log",
        "blocked_in_pause",
        "gc.fifo",
        "g1 serial",
        ["-Xmn8m"],
        ["Paced 1000"],
        releases=range(17, 100),
        stage=with_a_full_log,
        more_flags=log_to_a_pipe,
        lag=longest,
    ),
    Incident("stop", "process_stopped", "a signal", "g1 zgc", [], ["Paced 2500"], stage=stop_meanwhile),
    Incident(
        "quota",
        "cpu_throttled",
        "quota",
        "parallel zgc",
        [],
        ["Background Spin 3000", "Paced 3000"],
        stage=under_a_quota,
    ),
    Incident(
        "neighbours",
        "cpu_contended",
        "other processes",
        "g1 serial",
        [],
        ["Background Paced 4500", "Spin 4500"],
        stage=beside_neighbours,
    ),
    Incident(
        "paging", "paging", "major page faults", "g1 serial", [], ["Mapped read 3500"], stage=with_too_little_memory
    ),
]
