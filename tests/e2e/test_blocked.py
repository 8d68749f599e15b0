"""A pause that is long because one of its threads sleeps in the kernel says so, and on what."""
import os
import signal
import subprocess
import time

import pytest

from harness import JVMLAG, MS, NO_PERIODIC_SAFEPOINTS, S, Watch, start_jvm, wait_until
from slow_disks import PAGE_FAULT, WRITE, Pipe, await_sleep, frozen_disk, with_own_disk

LIVE = "-f", "json", "-i", "100ms"
PERF_FOLDER = "/tmp/hsperfdata_root"


def longest(watch):
    return max(watch.events("pause"), key=lambda pause: pause["duration_ns"])


def hold(jvm, thread_name, call, seconds):
    """Lets the thread sleep in that call for so many seconds. Returns a lower bound of its sleep, in nanoseconds."""
    began = await_sleep(jvm, thread_name, call)
    time.sleep(seconds)
    return (time.monotonic() - began) * S


def let_looks_preempt(watch):
    """
    The thread that looks into pauses preempts no other, whatever its priority. So while GC workers fill all CPUs, it
    now and then misses too much of a pause, which then rightly gets no figure.
    """
    for thread in os.listdir(f"/proc/{watch.process.pid}/task"):
        os.sched_setscheduler(int(thread), os.SCHED_OTHER, os.sched_param(0))


def log_to(jdk, pipe):
    return [f"-Xlog:gc*:file={pipe.path}::filecount=0"] if jdk.release > 8 else [f"-Xloggc:{pipe.path}"]


@pytest.mark.parametrize("seconds", [0.025, 0.6])
def test_write_to_a_blocked_log(jdk, tmp_path, seconds):
    pipe = Pipe(tmp_path / "gc.fifo")
    with start_jvm(jdk, *log_to(jdk, pipe), collector="serial", favoured=True) as jvm, Watch(
        jvm, favoured=True
    ) as watch:
        jvm.run("Collect 1")
        with pipe.full():
            jvm.send("Collect 1")
            held_ns = hold(jvm, "VM Thread", WRITE, seconds)
        jvm.result()
    pause = max(watch.events("pause"), key=lambda pause: pause["blocked_ns"] or 0)
    assert pause["blocked_in"] == f"write {pipe.path}" and pause["blocked_thread"]["name"] == "VM Thread"
    assert 0.97 * held_ns - 3 * MS <= pause["blocked_ns"] <= pause["duration_ns"] - pause["cpu_wait_ns"]
    assert f"blocked in write {pipe.path}" in watch.text("events")
    assert seconds < 0.1 or f"blocked in write {pipe.path}" in watch.text("stat", "-i", "100ms")


def test_vm_thread_faults_on_its_performance_counters(jdk, tmp_path):
    prefix = with_own_disk(tmp_path, PERF_FOLDER)
    with start_jvm(jdk, *NO_PERIODIC_SAFEPOINTS, collector="parallel", prefix=prefix) as jvm, Watch(jvm) as watch:
        jvm.run("Collect 1")
        with frozen_disk(jvm, PERF_FOLDER):
            jvm.send("Collect 1")
            held_ns = hold(jvm, "VM Thread", PAGE_FAULT, 0.6)
        jvm.result()
    pause = longest(watch)
    assert (
        pause["blocked_in"] == f"page fault {PERF_FOLDER}/{jvm.pid}" and pause["blocked_thread"]["name"] == "VM Thread"
    )
    assert pause["blocked_ns"] >= 0.95 * held_ns


def test_late_thread_that_faults_on_a_mapped_file_was_not_waiting_for_a_cpu(jdk, tmp_path):
    disk = tmp_path / "disk"
    with start_jvm(jdk, collector="g1", prefix=with_own_disk(tmp_path, disk)) as jvm, Watch(
        jvm, *LIVE, command="stat"
    ) as watch:
        jvm.run(f"Mapped open {disk}/index", "Sleepers 20 300", "Collect 1")
        with frozen_disk(jvm, disk):
            jvm.run("Mapped store")
            await_sleep(jvm, "index-writer", PAGE_FAULT)
            jvm.send("Collect 1")
            wait_until(lambda: any(s["pauses"]["in_progress_ns"] > 0.8 * S for s in watch.printed("sample")), "a pause")
        jvm.result()
        lifelong_wait_ns = jvm.waited_for_cpu_ns("index-writer")
    pause = longest(watch)
    assert pause["blocked_in"] == f"page fault {disk}/index"
    assert pause["last_thread"]["name"] == pause["blocked_thread"]["name"] == "index-writer"
    assert pause["blocked_ns"] == pytest.approx(pause["to_stop_ns"], abs=lifelong_wait_ns + 40 * MS)
    assert pause["cpu_wait_ns"] <= lifelong_wait_ns + pause["duration_ns"] - pause["to_stop_ns"] + 30 * MS
    assert f"blocked in page fault {disk}/index" in watch.text("stat", "-i", "100ms")


def test_attaching_in_a_blocked_pause_tells_where_it_is_blocked(jdk, tmp_path):
    pipe = Pipe(tmp_path / "gc.fifo")
    with start_jvm(jdk, *log_to(jdk, pipe), collector="serial") as jvm, pipe.full():
        jvm.send("Collect 1")
        hold(jvm, "VM Thread", WRITE, 0.1)
        with Watch(jvm, "-i", "100ms", command="stat") as watch:
            wait_until(lambda: f"blocked in write {pipe.path}" in watch.stdout, "the place")


def test_attaching_never_queues_for_a_lock_that_a_fault_holds(java, tmp_path):
    """jvmlag must attach, or else say that the lock is held. To wait for it would block the JVM's other threads."""
    disk = tmp_path / "disk"
    with start_jvm(java, prefix=with_own_disk(tmp_path, disk)) as jvm:
        jvm.run(f"Mapped open {disk}/index")
        with frozen_disk(jvm, disk):
            jvm.run("Mapped store")
            await_sleep(jvm, "index-writer", PAGE_FAULT)
            process = subprocess.Popen(
                [JVMLAG, "stat", str(jvm.pid), "-d", "100ms"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
            messages = process.communicate(timeout=20)[1].decode()
    assert process.returncode == 0 or "holds the lock on its memory map" in messages


@pytest.mark.collectors("serial", "parallel", "g1")
def test_pause_that_is_merely_busy_is_not_blocked(setup):
    flags = "-Xms400m", "-Xmx400m", "-XX:+AlwaysPreTouch", "-XX:+PerfDisableSharedMem"
    with start_jvm(setup.jdk, *flags, collector=setup.collector) as jvm:
        jvm.run("Retain 100", "Collect 1")
        with Watch(jvm, favoured=True) as watch:
            let_looks_preempt(watch)
            jvm.run("Collect 2", "Dumps 1")
    for pause in watch.events("pause"):
        if pause["duration_ns"] < 20 * MS:
            assert pause["blocked_ns"] is None
        else:
            assert pause["blocked_ns"] <= pause["duration_ns"] / 10
    assert longest(watch)["duration_ns"] >= 20 * MS


def test_pause_that_we_could_not_look_into_has_no_blocked_time(java, tmp_path):
    pipe = Pipe(tmp_path / "gc.fifo")
    with start_jvm(java, *log_to(java, pipe), collector="serial") as jvm, Watch(jvm) as watch:
        watch.process.send_signal(signal.SIGSTOP)
        with pipe.full():
            jvm.send("Collect 1")
            hold(jvm, "VM Thread", WRITE, 0.3)
        jvm.result()
    assert longest(watch)["blocked_ns"] is None and "held up" in watch.report()["not_measured"]["blocked"]
