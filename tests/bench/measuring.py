"""Interleaved runs, confidence intervals, and what a process or a BPF program has cost."""
import contextlib
import ctypes
import os
import random
import re
from functools import partial
from pathlib import Path
from statistics import mean, stdev

SYS_BPF, BPF_ENABLE_STATS = 321, 32
# Student's t for 95 %, by the number of values.
T_95 = {2: 12.71, 3: 4.30, 4: 3.18, 5: 2.78, 6: 2.57, 8: 2.36, 10: 2.26, 15: 2.14, 20: 2.09, 30: 2.05}
# Scales the number of rounds: more of them give narrower intervals.
EFFORT = float(os.environ.get("JVMLAG_BENCH_EFFORT", 1))


def rounds(usual):
    return range(max(3, round(usual * EFFORT)))


def interval(values, digits=1):
    """The mean, and the half width of its 95 % confidence interval."""
    t = T_95[max(count for count in T_95 if count <= len(values))]
    return f"{mean(values):.{digits}f} ± {t * stdev(values) / len(values) ** 0.5:.{digits}f}"


def interleaved(variants, usual_rounds):
    """Runs each variant once in each round, in a new order each time. Gives each one's results by round."""
    order, results = random.Random(1), {name: [] for name in variants}
    for _ in rounds(usual_rounds):
        for name in order.sample(list(variants), len(variants)):
            results[name].append(variants[name]())
    return results


def beside_nothing(measure, observers, usual_rounds):
    """
    Each observer's results, as pairs with that of no observer in the same round. jvmlag is quick to start, so it gets
    more rounds.
    """
    pairs = {}
    for names, factor in (["jvmlag"], 6), ([name for name in observers if name not in ("nothing", "jvmlag")], 1):
        variants = {name: partial(measure, observers[name]) for name in ("nothing", *names)}
        results = interleaved(variants, usual_rounds * factor)
        pairs.update({name: list(zip(results[name], results["nothing"])) for name in names})
    return pairs


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(title, *headings):
    print(f"\n### {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def cpu_ns(pid):
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir())


def resident_mb(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def descriptor_total(pid, field):
    return sum(
        int(value)
        for path in Path(f"/proc/{pid}/fdinfo").iterdir()
        for value in re.findall(rf"^{field}:\s+(\d+)", path.read_text(), re.MULTILINE)
    )


@contextlib.contextmanager
def timing_bpf():
    """While this lasts, the kernel counts each BPF program's run_cnt and run_time_ns."""
    descriptor = ctypes.CDLL(None).syscall(SYS_BPF, BPF_ENABLE_STATS, ctypes.byref(ctypes.c_uint64(0)), 4)
    assert descriptor >= 0
    try:
        yield
    finally:
        os.close(descriptor)
