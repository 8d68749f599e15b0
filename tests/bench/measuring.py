"""Paired and interleaved runs, confidence intervals, and what a process or a BPF program has cost."""
import contextlib
import ctypes
import os
import random
import re
import time
from pathlib import Path
from statistics import mean, stdev

SYS_BPF, BPF_ENABLE_STATS = 321, 32
# Student's t for 95 %, by the number of values.
T_95 = {2: 12.71, 3: 4.30, 4: 3.18, 5: 2.78, 6: 2.57, 8: 2.36, 10: 2.26, 15: 2.14, 20: 2.09, 30: 2.05, 60: 2.0}
# Scales the number of rounds: more of them give narrower intervals.
EFFORT = float(os.environ.get("JVMLAG_BENCH_EFFORT", 1))
MIN_PAIRS, PAIRING_S = 10, 60


def rounds(usual):
    return range(max(3, round(usual * EFFORT)))


def half_width(values):
    """Of the 95 % confidence interval of their mean."""
    return T_95[max(count for count in T_95 if count <= len(values))] * stdev(values) / len(values) ** 0.5


def interval(values, digits=1):
    return f"{mean(values):.{digits}f} ± {half_width(values):.{digits}f}"


def interleaved(variants, usual_rounds):
    """Runs each variant once in each round, in a new order each time. Gives each one's results by round."""
    order, results = random.Random(1), {name: [] for name in variants}
    for _ in rounds(usual_rounds):
        for name in order.sample(list(variants), len(variants)):
            results[name].append(variants[name]())
    return results


def paired(measure, observer, compare, precision):
    """
    Measures a phase with the observer and a phase without, each first in turn so that a drift cancels. Gives
    compare(watched, alone) of each pair, and goes on until their mean is known that precisely or the time is up.
    """

    def watched():
        with observer():
            return measure()

    values, deadline = [], time.monotonic() + EFFORT * PAIRING_S
    while len(values) < MIN_PAIRS or (half_width(values) > precision and time.monotonic() < deadline):
        if len(values) % 2:
            alone = measure()
            values.append(compare(watched(), alone))
        else:
            values.append(compare(watched(), measure()))
    return values


@contextlib.contextmanager
def one_cpu_apart():
    """Gives a prefix that pins a command to one CPU, which this process and its other children keep off meanwhile."""
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cpus - {max(cpus)})
    try:
        yield ["taskset", "-c", str(max(cpus))]
    finally:
        os.sched_setaffinity(0, cpus)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(title, *headings):
    print(f"\n### {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def cpu_ns(pid):
    """From the process's CPU clock, whose id is made as in clock_getcpuclockid(). Exited threads count too."""
    return time.clock_gettime_ns(~pid << 3 | 2)


def resident_mb(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def descriptor_values(pid, field, line=""):
    """From the fdinfo of each descriptor, or of those that have this `line`."""
    values = []
    for path in Path(f"/proc/{pid}/fdinfo").iterdir():
        # jvmlag opens and closes files of /proc all the time.
        with contextlib.suppress(FileNotFoundError):
            text = path.read_text()
            values += map(int, re.findall(rf"^{field}:\s+(\d+)", text, re.MULTILINE) if line in text else [])
    return values


def descriptor_total(pid, field, line=""):
    return sum(descriptor_values(pid, field, line))


@contextlib.contextmanager
def timing_bpf():
    """While this lasts, the kernel counts each BPF program's run_cnt and run_time_ns."""
    descriptor = ctypes.CDLL(None).syscall(SYS_BPF, BPF_ENABLE_STATS, ctypes.byref(ctypes.c_uint64(0)), 4)
    assert descriptor >= 0
    try:
        yield
    finally:
        os.close(descriptor)
