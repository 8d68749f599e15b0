"""What jvmlag itself takes: time to attach and to leave, CPU, memory, disk, and time to replay."""
import contextlib
import itertools
import os
import signal
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import observers
import recordings
from harness import (
    BUILD,
    COMPILE_AT_ONCE,
    JVMLAG,
    MS,
    S,
    Watch,
    await_no_breakpoints,
    jvmlag,
    jvmlag_json,
    start_jvm,
    watch_workloads,
)
from jvm_cost import start_h2
from jvm_logs import log_flags, logged_pauses
from measuring import EFFORT, cpu_ns, interleaved, interval, resident_mb, rounds, row, table
from muting import kinds_in_use

WATCHED_S = 0.3
TICKS_EACH_SECOND = 10


def attach_and_leave(jdk):
    table("Attaching and leaving, in ms", "", "Start to attached", "Ctrl-C to exit")
    with start_jvm(jdk, collector="g1") as jvm:
        with Watch(jvm) as first:
            kinds = kinds_in_use(first.process.pid)

        def only_loads():
            start = time.monotonic()
            with subprocess.Popen([BUILD / "only_loads", str(kinds)], stdout=subprocess.PIPE) as process:
                assert process.stdout.readline() == b"loaded\n"
                loaded = time.monotonic()
            time.sleep(WATCHED_S)
            return 1000 * (loaded - start), None

        def ours(attach):
            start = time.monotonic()
            watch = Watch(jvm, env={**os.environ, "JVMLAG_ATTACH": attach})
            attached = time.monotonic()
            time.sleep(WATCHED_S)
            interrupted = time.monotonic()
            watch.process.send_signal(signal.SIGINT)
            watch.process.stderr.read()
            os.waitid(os.P_PID, watch.process.pid, os.WEXITED | os.WNOWAIT)
            exited = time.monotonic()
            watch.finish()
            await_no_breakpoints(jvm.pid)
            time.sleep(WATCHED_S)
            return 1000 * (attached - start), 1000 * (exited - interrupted)

        def peer(observer):
            # A JVM's first JFR.start is the one that a user on call meets.
            with start_jvm(jdk, collector="g1") as fresh:
                start = time.monotonic()
                with observer(jdk, fresh):
                    attached = time.monotonic()
                    time.sleep(WATCHED_S)
                    interrupted = time.monotonic()
                return 1000 * (attached - start), 1000 * (time.monotonic() - interrupted)

        results = interleaved(
            {
                "jvmlag": lambda: ours("multi"),
                "jvmlag, with perf uprobes": lambda: ours("perf"),
                "Only loading the same BPF programs": only_loads,
                **{
                    name: lambda observer=observer: peer(observer) for name, observer in list(observers.ALL.items())[1:]
                },
            },
            10,
        )
    for name, times in results.items():
        row(name, *("-" if None in column else interval(column, 0) for column in zip(*times)))


def pauses_each_second(jvm):
    with Watch(jvm) as watch:
        jvm.run("Database 5000")
    report = watch.report()
    return report["pauses"]["count"] / report["duration_ns"] * S


def cpu_and_memory(jdk):
    table("Own CPU and memory, beside a warmed-up H2", "", "Threads", "Pauses each second", "% of a core", "MB")
    for threads, young in itertools.product((100, 10000), ("64m", "640m")):
        with start_h2(jdk, young=young) as jvm, contextlib.ExitStack() as watching:
            jvm.run("Database 10000", f"Sleepers {threads}")
            pauses = pauses_each_second(jvm)
            chosen = {
                "jvmlag": observers.jvmlag,
                "Only waking at each tick, and twice for each pause": partial(
                    observers.only_wakes, each_second=TICKS_EACH_SECOND + 2 * pauses
                ),
            }
            if (threads, young) == (100, "64m"):
                chosen |= {"jstat": observers.jstat, "bpftrace": observers.bpftrace}
            processes = {name: watching.enter_context(observer(jdk, jvm)) for name, observer in chosen.items()}
            shares = {name: [] for name in processes}
            jvm.run("Database 2000")
            for _ in rounds(5):
                before = {name: cpu_ns(process.pid) for name, process in processes.items()}
                jvm.run("Database 3000")
                for name, process in processes.items():
                    shares[name].append(100 * (cpu_ns(process.pid) - before[name]) / (3 * S))
            for name, process in processes.items():
                row(name, threads, f"{pauses:.1f}", interval(shares[name], 3), f"{resident_mb(process.pid):.1f}")


def thread_dumps(jdk):
    table("A thread dump, in ms", "Threads", "`jvmlag threads -i 100ms`", "jstack", "The JVM's pause for jstack")

    def timed(*command):
        start = time.monotonic()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return 1000 * (time.monotonic() - start)

    for threads in 1000, 10000:
        with start_jvm(jdk, *log_flags(jdk), collector="g1") as jvm:
            jvm.run(f"Sleepers {threads}")
            commands = {"ours": [JVMLAG, "threads", "-i", "100ms"], "jstack": [jdk.tool("jstack")]}
            times = interleaved({name: partial(timed, *each, str(jvm.pid)) for name, each in commands.items()}, 8)
            pauses = [pause.duration_ns / MS for pause in logged_pauses(jdk, jvm) if pause.operation == "PrintThreads"]
        row(threads, *(interval(values, 0) for values in (*times.values(), pauses)))


def recording_size(jdk):
    table("Recordings", "Workload", "Pauses and compiles", "Each second", "Lost", "Bytes")
    with start_jvm(jdk) as jvm:
        jvm.run("Paced 1")
        with Watch(jvm, "-d", "1s") as short:
            short.finish()
        with Watch(jvm, "-d", "21s") as long:
            long.finish()
        empty = short.path.stat().st_size
        row("Idle", 0, 0, 0, f"{(long.path.stat().st_size - empty) / 20 * 86400 / 1e6:.2f} MB a day")
    for name, flags, workloads, options in (
        ("Safepoints", [], ["Safepoints 100000"], []),
        ("Young collections, `--cards off`", ["-XX:+UseG1GC"], ["Churn 3000"], ["--cards", "off"]),
        ("Young collections", ["-XX:+UseG1GC"], ["Churn 3000"], []),
        ("javac's warm-up", ["-Xmx2g", "-Xmn1g"], ["Compile 4000"], []),
        ("Empty methods", [*COMPILE_AT_ONCE, "-XX:CICompilerCount=2"], ["Background Trivial 6", "Trivial 8"], []),
    ):
        watch = watch_workloads(jdk, flags, *workloads, options=options)
        report = watch.report()
        events = len(jvmlag_json("events", watch.path, "--type", "pause,compile")) - 1
        row(
            name,
            events,
            f"{events / report['duration_ns'] * S:.0f}",
            report["lost_events"],
            f"{(watch.path.stat().st_size - empty) / events:.1f} for each",
        )


def timed_report(path):
    start = time.monotonic()
    with subprocess.Popen(
        ["/usr/bin/time", "-f", "%M", JVMLAG, "report", path], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        peak_kb = int(process.stderr.read())
    return time.monotonic() - start, peak_kb / 1024


def replay(jdk):
    table("Replay, by `report`", "Recording", "Events", "Seconds", "Million events a second", "Peak resident, MB")
    with tempfile.TemporaryDirectory() as folder:
        pauses = b"".join(recordings.pause(recordings.change(10**7), 10**5 + 7919 * i) for i in range(10))
        cases = {}
        for hours in 1, 10:
            old = recordings.write(
                Path(folder) / f"{hours}-format-1.jlag",
                recordings.start(),
                recordings.pause(recordings.first(0), 1),
                (pauses + recordings.tick()) * 36000 * hours,
            )
            path = Path(folder) / f"{hours}.jlag"
            jvmlag("record", old, "-o", path)
            cases[f"{hours} h, 100 pauses a second"] = 110 * 3600 * hours, path
        real = watch_workloads(jdk, [], "Safepoints 300000")
        report = real.report()
        cases["A storm of real safepoints"] = report["pauses"]["count"] - report["lost_events"], real.path
        for name, (events, path) in cases.items():
            runs = [timed_report(path) for _ in rounds(5)]
            row(
                name,
                events,
                interval([seconds for seconds, _ in runs], 2),
                interval([events / seconds / 1e6 for seconds, _ in runs]),
                f"{max(peak for _, peak in runs):.1f}",
            )


def soak(jdk):
    table("Resident memory of `jvmlag report`, live, at thousands of pauses a second", "After", "MB")
    with start_jvm(jdk, "-Xmn4m", collector="serial") as jvm, Watch(jvm, command="report") as watch:
        for step in range(1, 5):
            jvm.run(f"Churn {int(30000 * EFFORT)} 100")
            row(f"{30 * EFFORT * step:.0f} s", f"{resident_mb(watch.process.pid):.2f}")
    report = watch.report()
    row("Pauses each second", f"{report['pauses']['count'] / report['duration_ns'] * S:.0f}")
