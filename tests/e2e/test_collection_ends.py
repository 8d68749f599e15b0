"""From JDK 17 on, a collection's two ends give what would take four more probes inside its pause."""
import os
import re
import subprocess

import pytest

from harness import MS, Watch, start_jvm

KB = 1024
START = "GCTracer15report_gc_start"
INNER_FUNCTIONS = "GCTracer22report_gc_heap_summary", "GCTracer25report_gc_reference_stats", "init_gc_alloc_regions"


@pytest.fixture(autouse=True)
def from_jdk_17_on(setup):
    if setup.jdk.release < 17:
        pytest.skip("does not apply: JDK 8 and 11 are probed inside a collection")


def probed_among(jdk, jvm, names):
    """The names whose functions differ between the JVM and its file."""
    symbols = subprocess.check_output(["nm", "--no-sort", "-S", jdk.libjvm], text=True).splitlines()
    base = next(int(line.split("-")[0], 16) for line in open(f"/proc/{jvm.pid}/maps") if "/libjvm.so" in line)
    with open(f"/proc/{jvm.pid}/mem", "rb") as memory, open(jdk.libjvm, "rb") as file:
        for name in names:
            line = next(line for line in symbols if name in line and "." not in line)
            address, size = (int(number, 16) for number in line.split()[:2])
            if os.pread(memory.fileno(), size, base + address) != os.pread(file.fileno(), size, address):
                yield name


@pytest.mark.collectors("serial", "parallel", "g1")
def test_no_probe_lies_on_the_summaries_or_around_the_references(setup):
    with start_jvm(setup.jdk, collector=setup.collector) as jvm, Watch(jvm):
        assert list(probed_among(setup.jdk, jvm, [START, *INNER_FUNCTIONS])) == [START]


@pytest.mark.collectors("serial", "parallel")
def test_heap_is_the_sum_of_the_logged_generations(setup):
    flags = ["-Xmx1g", "-Xmn16m", "-Xms1g", "-Xlog:gc+heap=info:file=gc.log"]
    with start_jvm(setup.jdk, *flags, collector=setup.collector) as jvm:
        with Watch(jvm) as watch:
            jvm.run("Retain 20", "Churn 200", "Collect 1")
        log = jvm.read("gc.log")
    collections = watch.events("collection")
    assert len(collections) > 3 and "Full" in collections[-1]["name"]
    for collection in collections:
        line = rf"GC\({collection['id']}\) (?:DefNew|Tenured|PSYoungGen|ParOldGen): (\d+)K\(\d+K\)->(\d+)K"
        young, old = re.findall(line, log)
        for when, young_kb, old_kb in zip(("before", "after"), young, old):
            assert 0 <= collection[f"heap_{when}_bytes"] - (int(young_kb) + int(old_kb)) * KB < 2 * KB


@pytest.mark.collectors("serial", "parallel", "g1")
def test_time_in_references_is_that_of_the_log_in_each_collection(setup):
    flags = ["-Xms1g", "-Xmx1g", "-Xmn100m", "-Xlog:gc+phases+ref=debug:file=gc.log"]
    with start_jvm(setup.jdk, *flags, collector=setup.collector) as jvm:
        with Watch(jvm) as watch:
            jvm.run("Weak 1 200000", "Collect 1")
        log = jvm.read("gc.log")
    collections = [each for each in watch.events("collection") if not each["concurrent"]]
    assert max(each["reference_ns"] for each in collections) > MS
    for collection in collections:
        prefix = rf"GC\({collection['id']}\) +"
        whole_ms = float(re.search(prefix + r"Reference Processing: ([\d.]+)ms", log)[1])
        phases_ms = [float(ms) for ms in re.findall(prefix + r"(?:Reconsider|Notify) [^:]*: ([\d.]+)ms", log)]
        # Ours lies between the two, even if the JVM lost its CPU between phases. The log rounds to 0.1 ms.
        assert sum(phases_ms) - 0.3 <= collection["reference_ns"] / MS <= whole_ms + 0.1
