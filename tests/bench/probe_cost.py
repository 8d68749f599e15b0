"""Costs that are too small a share of their pause, or their second, to show in the JVM's log: the time in probes."""
import subprocess
from collections import namedtuple
from statistics import mean

from harness import BUILD, MS, S, US, Watch, start_jvm
from jdks import hotspots
from jvm_cost import start_h2
from measuring import cpu_ns, descriptor_total, interval, rounds, row, table, timing_bpf
from muting import mute

# From JDK 17 on, these kinds of site are hit outside pauses.
OUTSIDE_PAUSES = ("SITE_PAUSE_BEGIN", "SITE_PAUSE_END", "SITE_COMPILE_", "SITE_DEOPT")
# BPF_PROG_TYPE_KPROBE. The program that reads the kernel's memory has another type, and runs in jvmlag's own threads.
RUNS_IN_JVM = "prog_type:\t2\n"
Cost = namedtuple("Cost", "spent_ns traps_ns hits report")


def trap_ns():
    """It varies with the machine's neighbours, so it is measured beside each figure that it goes into."""
    return int(subprocess.check_output([BUILD / "times_trap"]))


def hits_and_time(pid):
    return [descriptor_total(pid, field, RUNS_IN_JVM) for field in ("run_cnt", "run_time_ns")]


def cost_of(jvm, workloads, *options, only=()):
    with timing_bpf(), Watch(jvm, *options) as watch:
        pid = watch.process.pid
        if only:
            mute(pid, spared=only)
        before = hits_and_time(pid)
        jvm.run(*workloads)
        hits, spent_ns = (now - then for now, then in zip(hits_and_time(pid), before))
    traps_ns = hits * trap_ns()
    return Cost(spent_ns + traps_ns, traps_ns, hits, watch.report())


def pause_row(name, cost):
    count, paused_ns = cost.report["pauses"]["gc_count"], cost.report["pauses"]["gc_ns"]
    row(
        name,
        f"{paused_ns / count / MS:.1f}",
        f"{cost.spent_ns / count / US:.0f}",
        f"{100 * cost.spent_ns / paused_ns:.2f}",
    )


def inside_row(name, jvm, workload, before=(), usual_rounds=6):
    """Takes off what the probes outside pauses cost, as measured in runs that mute all others."""

    def measure(only):
        jvm.run(*before)
        return cost_of(jvm, [workload], only=only)

    shares, lengths_ms = [], []
    for _ in rounds(usual_rounds):
        whole, outside = measure(()), measure(OUTSIDE_PAUSES)
        pauses = whole.report["pauses"]
        # A muted site is still hit, so its traps are in both runs. This puts back the traps of every site.
        shares.append(100 * (whole.spent_ns - outside.spent_ns + outside.traps_ns) / pauses["gc_ns"])
        lengths_ms.append(pauses["gc_ns"] / pauses["gc_count"] / MS)
    row(f"{name}, inside the pause", f"{mean(lengths_ms):.1f}", "", interval(shares, 2))


def traps(jdk):
    table("The kernel's trap for a hit", "µs")
    row(interval([trap_ns() / US for _ in rounds(10)]))


def database(jdk):
    table("In probes, beside a warmed-up H2", "Pauses each second", "% of the time paused", "% of its CPU time")
    for young in "640m", "64m":
        with start_h2(jdk, young=young) as jvm:
            jvm.run("Database 15000")
            shares, reports = [], []
            for _ in rounds(6):
                before_ns = cpu_ns(jvm.pid)
                cost = cost_of(jvm, ["Database 3000"])
                shares.append(100 * cost.spent_ns / (cpu_ns(jvm.pid) - before_ns))
                reports.append(cost.report)
        rate = mean(report["pauses"]["count"] / report["duration_ns"] * S for report in reports)
        paused = mean(100 * report["pauses"]["stopped_ns"] / report["duration_ns"] for report in reports)
        row(f"{rate:.0f}", f"{paused:.0f}", interval(shares, 3))


def long_pauses(jdk):
    table("In probes, for each long pause", "Pause", "Length, ms", "In probes, µs", "Share, %")
    for collector in "g1", "parallel", "serial":
        for megabytes in 512, 5120:
            heap = [f"-Xm{which}{megabytes * 5 // 4 + 128}m" for which in "sx"]
            with start_jvm(jdk, *heap, "-Xmn32m", collector=collector) as jvm:
                jvm.run(f"Cards make {megabytes} {128 << 10}", "Collect 1", "Cards dirty 1 100 3")
                name = f"Young, {collector}, {megabytes / 1024:g} GB old, 1 card in 100 dirty"
                pause_row(name, cost_of(jvm, ["Cards dirty 1 100 16"]))
                inside_row(name, jvm, "Cards dirty 1 100 16")
                pause_row(f"{name}, `--cards all`", cost_of(jvm, ["Cards dirty 1 100 4"], "--cards", "all"))
    with start_jvm(jdk, "-Xmx1g", "-Xmn256m", "-XX:MetaspaceSize=512m", collector="g1") as jvm:
        jvm.run("Stacks deep 20000 2")
        for choice in [], ["--stacks", "off"]:
            pause_row(" ".join(["`System.gc()` from 400 frames", *choice]), cost_of(jvm, ["Stacks deep 0 50"], *choice))
        inside_row("`System.gc()` from 400 frames", jvm, "Stacks deep 0 50", usual_rounds=30)
        jvm.run("Retain 50", "Unload 10000", "Collect 2")
        for count in 100, 10000:
            inside_row(f"Full, unloading {count} loaders", jvm, "Collect 1", before=[f"Unload {count}"])


def storm_row(name, cost, count):
    seconds = cost.report["duration_ns"] / S
    row(name, f"{count / seconds:.0f}", f"{cost.hits / seconds:.0f}", f"{100 * cost.spent_ns / S / seconds:.2f}")


def storms(jdk):
    table("In probes, during a storm", "Of", "Each second", "Hits each second", "% of a core")
    with start_jvm(jdk, "-Xmx80m", collector="zgc") as jvm:
        jvm.run("Churn 3000 11000 3")
        cost = cost_of(jvm, ["Churn 5000 11000 3"])
        storm_row("ZGC's stalls", cost, cost.report["gc"]["stalls"])
    with start_jvm(jdk, "-Xms300m", "-Xmx300m", collector="shenandoah") as jvm:
        jvm.run("Retain 100", "Allocate 1000 16")
        cost = cost_of(jvm, ["Allocate 8000 16"])
        storm_row("Shenandoah's pacing", cost, cost.report["gc"]["stalls"])
    newest = next((each for each in hotspots() if each.has("shenandoah-generational")), None)
    if not newest:
        return row("The other storms take JDK 25 or later in JVMLAG_TEST_JVMS", "", "", "")
    with start_jvm(newest, collector="g1") as jvm:
        handshakes = int(jvm.run("Shake 2000 5", "Shake 5000 5"))
        storm_row("Handshakes", cost_of(jvm, ["Shake 5000 5"]), handshakes)
    ages = [f"-XX:ShenandoahGenerational{which}TenuringAge=2" for which in ("Min", "Max")]
    with start_jvm(newest, "-Xms1g", "-Xmx1g", *ages, collector="shenandoah-generational") as jvm:
        jvm.run("Cards make 256", "Cards age 8", "Background Cards dirty 1 100 1000000")
        for choice, seconds in ("off", 5), ("sample", 30), ("all", 5):
            cost = cost_of(jvm, [f"Paced {seconds * 1000}"], "--cards", choice)
            cycles = cost.report["pauses"]["by_operation"]["ShenandoahInitMark"]["count"]
            storm_row(f"Generational Shenandoah's cycles, `--cards {choice}`", cost, cycles)
