"""What the kernel gives the JVM's process, and withholds from it, against the kernel's own files."""
import contextlib
import ctypes
import os
import re
import signal
import time
from pathlib import Path

import pytest

from cgroups import cgroup, frozen, join, limit_parent, limit_parent_memory, statistics
from exporter import Exporter
from harness import MS, S, Watch, start_jvm, wait_until
from slow_disks import write_uncached

PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT, WAIT_ALL = 17, 0x4206, 0x4207, 0x40000000


def schedstat_ns(pid):
    """Returns the CPU time and the wait for a CPU, each summed over the threads that are alive."""
    rows = [path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return [sum(int(row[column]) for row in rows) for column in (0, 1)]


def process_cpu_ns(pid):
    """The process's CPU clock, which also has the threads that have exited."""
    return time.clock_gettime_ns(~pid << 3 | 2)


def status_bytes(pid, name):
    return int(re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


@contextlib.contextmanager
def still_at_both_ends(jvm, *options):
    """While the JVM is stopped, its counters are the same for us and for jvmlag."""
    jvm.stop()
    with Watch(jvm, *options) as watch:
        yield watch
        assert "State:\tT" in Path(f"/proc/{jvm.pid}/status").read_text()
    jvm.resume()


def test_cpu_time_and_waits_are_the_sums_of_schedstat(java):
    with start_jvm(
        java, "-Xint", collector="serial", prefix=["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    ) as jvm:
        jvm.run("Sleepers 600", "Background Spin 600000 3")
        wait_until(lambda: "spinner-2" in jvm.threads().values(), "the threads")
        with still_at_both_ends(jvm) as watch:
            before = schedstat_ns(jvm.pid)
            jvm.resume()
            time.sleep(1.5)
            jvm.stop()
            after, resident_bytes = schedstat_ns(jvm.pid), status_bytes(jvm.pid, "VmRSS")
    process = watch.report()["process"]
    assert [process["cpu_ns"], process["cpu_wait_ns"]] == pytest.approx([b - a for a, b in zip(before, after)], abs=MS)
    assert process["cpu_wait_ns"] > 1.5 * process["cpu_ns"] > 0 and process["resident_bytes"] == resident_bytes
    assert sum(sample["process"]["cpu_ns"] for sample in watch.samples()) == process["cpu_ns"]
    finer = watch.samples("-i", "100ms")[2]
    assert finer["process"]["cpu_ns"] is None and "longer interval" in finer["not_measured"]["process"]


def test_threads_that_have_exited_still_count(java):
    with start_jvm(java, prefix=["taskset", "-c", str(min(os.sched_getaffinity(0)))]) as jvm:
        with still_at_both_ends(jvm) as watch:
            before_ns = process_cpu_ns(jvm.pid)
            jvm.resume()
            jvm.run("Spin 1500 3 30")
            jvm.stop()
            used_ns = process_cpu_ns(jvm.pid) - before_ns
    process = watch.report()["process"]
    assert process["cpu_ns"] == pytest.approx(used_ns, rel=0.05) and process["cpu_wait_ns"] > used_ns / 2
    assert all(sample["process"]["cpu_ns"] is not None for sample in watch.samples("-i", "100ms"))


def test_threads_count_whether_they_sleep_begin_or_exit_among_many(java):
    with start_jvm(java) as jvm:
        jvm.run("Sleepers 300")
        with still_at_both_ends(jvm, "-i", "100ms") as watch:
            before_ns = process_cpu_ns(jvm.pid)
            jvm.resume()
            # Each of these lasting threads follows some that have exited, and may have the memory of one.
            jvm.run(*["Spin 100 2 20", "Sleepers 300 200"] * 4)
            time.sleep(1)
            jvm.stop()
            used_ns = process_cpu_ns(jvm.pid) - before_ns
    assert watch.report()["process"]["cpu_ns"] == pytest.approx(used_ns, rel=0.03)


def test_jvm_that_is_merely_busy_is_not_held_back(jvm):
    jvm.run("Churn 300")
    with Watch(jvm, favoured=True) as watch:
        jvm.run("Churn 1200")
    process = watch.report()["process"]
    assert (process["throttled_ns"], process["stopped_ns"], process["stopped_for_ns"]) == (0, 0, 0)
    assert process["cpu_ns"] > 0 and process["swapped_bytes"] == 0


@pytest.mark.parametrize("threads", [1, 4])
def test_quota_of_an_ancestor_is_followed_through_a_move_and_a_change(java, threads):
    inside_a_container = ["unshare", "--cgroup", "--mount", "sh", "-c", 'umount -R /sys/fs/cgroup; exec "$@"', "sh"]
    with start_jvm(java, favoured=True) as jvm, cgroup("app") as group:
        with Watch(jvm, "-f", "json", "-i", "500ms", command="stat", prefix=inside_a_container) as watch:
            free = watch.next_sample()["process"]
            limit_parent(group, 1000)
            join(group, jvm.pid)
            assert watch.next_sample()["process"]["cpu_limit"] == 10
            limit_parent(group, 20)
            jvm.run(f"Spin 2500 {threads}")
            watch.next_sample()
            counted = statistics(group.parent, "cpu.stat")
    process, cpus = watch.report()["process"], min(threads, len(os.sched_getaffinity(0)))
    summed_ns = counted.get("throttled_time") or counted["throttled_usec"] * 1000
    assert free["throttled_ns"] == 0 and process["cpu_limit"] == 0.2
    assert (
        summed_ns / os.cpu_count() - 10 * MS
        <= process["throttled_ns"]
        <= min(summed_ns, counted["nr_throttled"] * 100 * MS)
    )
    assert process["throttled_ns"] == pytest.approx(counted["nr_throttled"] * (100 - 20 / cpus) * MS, rel=0.25)
    assert all(sample["process"]["throttled_ns"] <= sample["interval_ns"] for sample in watch.samples("-i", "100ms"))
    held = [line for line in watch.text("stat").splitlines() if re.search(r"throttled [6-9]\d", line)]
    assert held and all(float(line.split()[1]) <= 40 for line in held)


@contextlib.contextmanager
def by_signal(jvm):
    jvm.stop()
    yield
    jvm.resume()


@contextlib.contextmanager
def by_debugger(jvm):
    libc, tids = ctypes.CDLL(None), list(jvm.threads())
    for tid in tids:
        if libc.ptrace(PTRACE_SEIZE, tid, None, None) == 0:
            libc.ptrace(PTRACE_INTERRUPT, tid, None, None)
            os.waitpid(tid, WAIT_ALL)
    yield
    for tid in tids:
        libc.ptrace(PTRACE_DETACH, tid, None, None)


def by_freezer(controller):
    @contextlib.contextmanager
    def freeze(jvm):
        with cgroup("app", controller) as group:
            join(group, jvm.pid)
            with frozen(group):
                yield

    return freeze


@pytest.mark.parametrize(
    "stop, words",
    [
        (by_signal, "a signal"),
        (by_debugger, "a debugger"),
        (by_freezer("freezer"), "the cgroup freezer"),
        (by_freezer("unified"), "the cgroup freezer"),
    ],
    ids=["signal", "debugger", "freezer", "freezer-v2"],
)
def test_stop_of_known_length(jvm, stop, words):
    jvm.run("Background Compile 600000")
    with Watch(jvm, "-f", "json", "-i", "200ms", command="stat", favoured=True) as watch:
        watch.next_sample()
        with stop(jvm):
            began_ns = time.monotonic_ns()
            meanwhile = [watch.next_sample() for _ in range(3)][-1]
            stopped_ns = time.monotonic_ns() - began_ns
        watch.next_sample()
    process = watch.report()["process"]
    assert process["stopped_ns"] == pytest.approx(stopped_ns, abs=0.2 * S) and process["stopped_by"] == words
    assert meanwhile["process"]["stopped_ns"] == meanwhile["interval_ns"]
    assert meanwhile["pauses"]["stopped_ns"] == 0 or meanwhile["pauses"]["in_progress_ns"] > 0
    assert meanwhile["jit"]["c1"]["busy"] == meanwhile["jit"]["c2"]["busy"] == 0
    assert re.search(rf"^\S+ +0\.0 .* STOPPED for .* by {words}", watch.text("stat", "-i", "200ms"), re.MULTILINE)


def test_stop_and_quota_of_an_idle_jvm_show_between_whole_seconds(java):
    """With so many threads a recording defers idle ticks, and no probe is hit to end that."""
    with start_jvm(java, "-Xint", favoured=True) as jvm, cgroup("app") as group:
        join(group, jvm.pid)
        jvm.run("Sleepers 100")
        with Watch(jvm, "-f", "json", command="stat", favoured=True) as watch:
            watch.next_sample()
            time.sleep(0.2)
            began_ns = time.monotonic_ns()
            with by_signal(jvm):
                time.sleep(0.4)
            stopped_ns = time.monotonic_ns() - began_ns
            limit_parent(group, 20)
            spin_ns = watch.next_sample()["end_ns"]
            jvm.run("Spin 1200")
            watch.next_sample()
    samples = watch.samples("-i", "100ms")
    assert watch.report()["process"]["stopped_ns"] == pytest.approx(stopped_ns, abs=0.2 * S)
    assert len(samples) >= 0.8 * watch.report()["duration_ns"] / (100 * MS)
    throttled = [sample["end_ns"] % S for sample in samples if sample["process"]["throttled_ns"]]
    assert len(throttled) >= 3 and any(300 * MS < within_ns < 700 * MS for within_ns in throttled)
    # Throttling that went unseen until the next second, or the spinner's exit, would show only after that.
    assert any(sample["process"]["throttled_ns"] for sample in samples if 0 < sample["end_ns"] - spin_ns < 900 * MS)


def test_stop_while_we_were_stopped_too_is_not_ruled_out(jvm):
    with Watch(jvm) as watch:
        watch.process.send_signal(signal.SIGSTOP)
        with by_signal(jvm):
            time.sleep(0.8)
        jvm.run("Paced 1")
    report = watch.report()
    assert report["process"]["stopped_ns"] is None and "held up" in report["not_measured"]["stops"]


def test_major_faults_and_the_memory_limit_are_the_cgroups(java, tmp_path):
    write_uncached(tmp_path / "data", 64)
    with start_jvm(java) as jvm, cgroup("app", "memory") as group:
        join(group, jvm.pid)
        limit_parent_memory(group, 30)
        jvm.run(f"Mapped open {tmp_path}/data 64")
        with still_at_both_ends(jvm) as watch:
            before = int(Path(f"/proc/{jvm.pid}/stat").read_text().split()[11])
            jvm.resume()
            jvm.run("Mapped read 1500")
            jvm.stop()
            faults = int(Path(f"/proc/{jvm.pid}/stat").read_text().split()[11]) - before
        counted = statistics(group, "memory.stat")["pgmajfault"]
    process = watch.report()["process"]
    assert process["major_faults"] == faults > 10 and faults == pytest.approx(counted, rel=0.2, abs=64)
    assert process["memory_limit_bytes"] == 30 << 20


def test_metrics_have_the_process(jvm):
    with Exporter(jvm.pid, "-i", "200ms") as exporter:
        with by_signal(jvm):
            wait_until(lambda: sum(exporter.values("process_stop_in_progress_seconds")) > 0.3, "the stop")
        jvm.run("Spin 200")
        wait_until(lambda: sum(exporter.values("process_cpu_seconds_total")) > 0.02, "CPU time")
        assert exporter.values("process_stopped_seconds_total")[0] > 0.3
        assert exporter.values("process_resident_bytes")[0] == pytest.approx(status_bytes(jvm.pid, "VmRSS"), rel=0.1)
