"""What being watched costs the JVM."""
import re
from functools import partial
from statistics import mean, median

import observers
from harness import S, US, WORKLOADS, Jvm, Watch, start_jvm
from jdks import hotspots
from jvm_logs import log_flags, logged_pauses
from measuring import beside_nothing, descriptor_total, interleaved, interval, row, table, timing_bpf

H2 = "/usr/share/java/h2.jar"
# The trap into the kernel, which the kernel's own timing of a BPF program leaves out.
TRAP_NS = 600


def start_h2(jdk):
    jvm = Jvm([jdk.tool("java"), "-XX:+UseG1GC", "-Xms1g", "-Xmx1g", "-cp", f"{WORKLOADS}:{H2}", "Driver"])
    jvm.result()
    return jvm


def probe_cost_ns(jvm, workload, *options):
    """Time in our probes while the workload runs, the number of hits, and the report."""
    with timing_bpf(), Watch(jvm, *options) as watch:
        pid = watch.process.pid
        hits, spent_ns = -descriptor_total(pid, "run_cnt"), -descriptor_total(pid, "run_time_ns")
        jvm.run(*workload)
        hits, spent_ns = hits + descriptor_total(pid, "run_cnt"), spent_ns + descriptor_total(pid, "run_time_ns")
    return spent_ns + hits * TRAP_NS, hits, watch.report()


def throughput(jdk):
    table("Throughput lost, warmed up, in percent", "Workload", *list(observers.ALL)[1:], "jvmlag, as hits × cost")
    for name, workload in ("H2 database", "Database"), ("javac", "Compile"):
        with start_h2(jdk) as jvm:

            def measure(observer):
                with observer(jdk, jvm):
                    return float(jvm.run(f"{workload} 200", f"{workload} 1000"))

            with observers.jfr(jdk, jvm):
                jvm.run(f"{workload} 1000")
            jvm.run(f"{workload} {15000 if workload == 'Database' else 30000}")
            rates = beside_nothing(measure, observers.ALL, 5)
            spent_ns, hits, _ = probe_cost_ns(jvm, [f"{workload} 5000"])
        row(
            name,
            *(interval([100 * (1 - rate / alone) for rate, alone in pairs]) for pairs in rates.values()),
            f"{spent_ns / 5e9 * 100:.3f} ({hits / 5:.0f} hits/s)",
        )


def pause_lengths(jdk, jvm, workload, operations=""):
    earlier = len(logged_pauses(jdk, jvm))
    jvm.run(*workload)
    return [pause.duration_ns for pause in logged_pauses(jdk, jvm)[earlier:] if re.match(operations, pause.operation)]


def added_to_pauses(jdk):
    table("Added to the median pause, cards aside, in µs", "Pause", "Alone", *list(observers.ALL)[1:])
    variants = dict(observers.ALL, jvmlag=lambda jdk, jvm: observers.jvmlag(jdk, jvm, "--cards", "off"))
    for name, collector, flags, workload, operations in (
        ("Empty safepoint", "g1", [], "Safepoints 2000", "FindDeadlocks"),
        ("ZGC", "zgc", [], "Collect 60", "Z"),
        ("Serial, young", "serial", ["-Xmn2m"], "Cards age 200", ""),
    ):
        with start_jvm(jdk, *flags, f"{log_flags(jdk)[0].replace(',gc', '')}", collector=collector) as jvm:

            def measure(observer):
                with observer(jdk, jvm):
                    return median(pause_lengths(jdk, jvm, [workload], operations)) / US

            measure(observers.jfr)
            jvm.run("Collect 1", workload)
            medians = beside_nothing(measure, variants, 5)
        row(
            name,
            f"{mean(alone for _, alone in medians['jvmlag']):.0f}",
            *(interval([watched - alone for watched, alone in pairs]) for pairs in medians.values()),
        )


def cards(jdk):
    table(
        "Added to a young pause by card statistics, with 1 card in 100 dirty",
        "Collector",
        "Old generation",
        "Pause, ms",
        "`sample`: in probes, %",
        "`sample`: by the log, %",
        "`all`: in probes, %",
        "`all`: by the log, %",
    )
    for collector in "g1", "parallel", "serial":
        for megabytes in 512, 5120:
            heap = [f"-Xm{which}{megabytes * 5 // 4 + 128}m" for which in "sx"]
            with start_jvm(jdk, *heap, "-Xmn32m", *log_flags(jdk), collector=collector) as jvm:

                def measure(choice):
                    with Watch(jvm, "--cards", choice):
                        return median(pause_lengths(jdk, jvm, ["Cards dirty 1 100 6"])[2:])

                jvm.run(f"Cards make {megabytes} {128 << 10}", "Collect 1", "Cards dirty 1 100 3")
                medians = interleaved({choice: partial(measure, choice) for choice in ("off", "sample", "all")}, 4)
                each_ns = {}
                for choice in medians:
                    spent_ns, _, report = probe_cost_ns(
                        jvm, [f"Cards dirty 1 100 {4 if choice == 'all' else 16}"], "--cards", choice
                    )
                    each_ns[choice] = spent_ns / report["pauses"]["gc_count"]
            base = medians["off"]
            row(
                collector,
                f"{megabytes / 1024:g} GB",
                f"{mean(base) / 1e6:.1f}",
                *(
                    cell
                    for choice in ("sample", "all")
                    for cell in (
                        f"{100 * (each_ns[choice] - each_ns['off']) / mean(base):.2f}",
                        interval([100 * (ours / alone - 1) for ours, alone in zip(medians[choice], base)]),
                    )
                ),
            )


def concurrent_cards(_):
    table(
        "Card statistics under generational Shenandoah, in probes",
        "Cycles a second",
        "`sample`, % of a core",
        "`all`, % of a core",
    )
    jdk = next((jdk for jdk in hotspots() if jdk.has("shenandoah-generational")), None)
    if not jdk:
        return row("JVMLAG_TEST_JVMS lists no JDK that has it", "", "")
    flags = [
        "-Xms1g",
        "-Xmx1g",
        "-XX:ShenandoahGenerationalMinTenuringAge=2",
        "-XX:ShenandoahGenerationalMaxTenuringAge=2",
    ]
    with start_jvm(jdk, *flags, collector="shenandoah-generational") as jvm:
        jvm.run("Cards make 256", "Cards age 8", "Background Cards dirty 1 100 1000000")
        percent = {}
        for choice, seconds in ("off", 10), ("sample", 60), ("all", 10):
            spent_ns, _, report = probe_cost_ns(jvm, [f"Paced {seconds * 1000}"], "--cards", choice)
            percent[choice] = 100 * spent_ns / report["duration_ns"]
    cycles = report["pauses"]["by_operation"]["ShenandoahInitMark"]["count"] / report["duration_ns"] * S
    row(f"{cycles:.1f}", *(f"{percent[choice] - percent['off']:.3f}" for choice in ("sample", "all")))


def loaders(jdk):
    table(
        "Added to a full collection by counting unloaded loaders",
        "Loaders",
        "Pause, ms",
        "The JVM's work on each, µs",
        "Ours on each, µs",
        "Added, %",
    )
    for count in 100, 10000:
        with start_jvm(jdk, "-Xmx1g", "-Xmn256m", "-XX:MetaspaceSize=512m", *log_flags(jdk), collector="g1") as jvm:
            jvm.run("Retain 50", f"Unload {count}", "Collect 2")
            empty_ns = median(pause_lengths(jdk, jvm, ["Collect 5"], "G1CollectFull"))
            pause_ns = median(pause_lengths(jdk, jvm, [f"Unload {count}", "Collect 1"] * 5, "G1CollectFull"))
            without_ns = probe_cost_ns(jvm, ["Collect 1"])[0]
            jvm.run(f"Unload {count}")
            added_ns = probe_cost_ns(jvm, ["Collect 1"])[0] - without_ns
        row(
            count,
            f"{pause_ns / 1e6:.0f}",
            f"{(pause_ns - empty_ns) / count / US:.1f}" if count > 1000 else "within noise",
            f"{added_ns / count / US:.2f}",
            f"{100 * added_ns / pause_ns:.2f}",
        )
