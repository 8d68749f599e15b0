"""Whatever goes wrong, totals stay exact or the loss is shown, and the recording opens."""
import gzip
import json
import os
import random
import re
import resource
import shlex
import signal
import subprocess
import time

import pytest

import recordings
from harness import (
    JVMLAG,
    NO_LOOP_SAFEPOINTS,
    S,
    SANITIZED,
    Recording,
    Watch,
    await_no_breakpoints,
    complaint,
    dumps,
    java_command,
    jvmlag_json,
    start_jvm,
    wait_until,
    wall_ns,
)

# `make test-stress` sets this.
LONG = "JVMLAG_TEST_STRESS" in os.environ


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV], ids=["killed", "crashes"])
def test_jvm_dies(java, number):
    with start_jvm(java, "-XX:-CreateCoredumpOnCrash") as jvm, Watch(jvm) as watch:
        jvm.run("Dumps 5")
        jvm.process.send_signal(number)
        watch.finish()
    assert dumps(watch.report()) == 5 and not watch.report()["truncated"]


def test_jvm_killed_in_a_pause_is_said_to_have_ended_in_it(java):
    with start_jvm(java, *NO_LOOP_SAFEPOINTS, collector="serial") as jvm:
        with Watch(jvm) as recorder, Watch(jvm, "-f", "json", "-i", "100ms", command="stat") as watch:
            jvm.send("SlowToStop 5000 slow")
            wait_until(lambda: any(s["pauses"]["in_progress_ns"] > S / 3 for s in watch.printed("sample")), "a pause")
            before = time.time()
            jvm.process.kill()
            watch.finish()
            after = time.time()
            recorder.finish()
    words = r"JVM ended .*\d\d:\d\d:\d\d\.\d+, .*s into a pause for (GenCollectFull|SerialGCCollect)"
    report, last = watch.report(), watch.events("pause")[-1]
    for text in recorder.messages, report["findings"][0]["summary"], watch.text("report"), watch.text("stat"):
        assert re.search(words, text), text
    assert "frozen" not in watch.text("report") and "the JVM ended in it" in watch.text("events")
    assert last["unfinished"] and last["duration_ns"] == report["jvm_ended"]["pause_ns"] > S / 3
    assert before - 0.002 <= wall_ns(report["jvm_ended"]) / S <= after
    assert report["pauses"]["in_progress_ns"] == 0 and not report["truncated"]


def test_jvm_is_stopped_for_a_while(jvm):
    with Watch(jvm, "-f", "json", "-i", "100ms", command="stat") as watch:
        jvm.run("Dumps 2")
        jvm.stop()
        meanwhile = [watch.next_sample() for _ in range(3)]
        jvm.resume()
        jvm.run("Dumps 2")
    assert dumps(watch.report()) == 4 and [sample["pauses"]["count"] for sample in meanwhile] == [0] * 3


def test_pid_is_reused_while_we_are_stopped(java, tmp_path):
    jvm = shlex.join(java_command(java))
    script = f"""
        {jvm} 'Paced 60000' & first=$!
        {JVMLAG} record $first -o run.jlag 2> messages & watcher=$!
        until grep -q attached messages; do sleep 0.05; done
        kill -STOP $watcher; kill -9 $first; wait $first
        echo $((first - 1)) > /proc/sys/kernel/ns_last_pid
        JDK_JAVA_OPTIONS=-Xlog:safepoint:log {jvm} 'Dumps 5' 'Paced 60000' & test $! = $first || exit 9
        until grep -qs ThreadDump log; do sleep 0.05; done
        kill -CONT $watcher; wait $watcher && kill -0 $first"""
    subprocess.run(
        ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", script],
        cwd=tmp_path,
        check=True,
        timeout=60,
    )
    assert "ThreadDump" not in Recording(tmp_path / "run.jlag").report()["pauses"]["by_operation"]


def test_jvmlag_is_stopped_for_a_while(jvm):
    seconds = 60 if LONG else 2
    with Watch(jvm) as watch:
        watch.process.send_signal(signal.SIGSTOP)
        jvm.run("Dumps 50", f"Paced {seconds * 1000}")
        watch.process.send_signal(signal.SIGCONT)
        jvm.run("Paced 300")
    report, first = watch.report(), watch.samples()[0]
    assert dumps(report) == 50 and report["lost_events"] == 0
    assert first["interval_ns"] > seconds * S
    assert first["jit"]["c1"]["added_per_s"] == pytest.approx(first["jit"]["c1"]["added"] / first["interval_ns"] * S)


@pytest.mark.parametrize("attach", ["multi", "perf"])
def test_low_limit_on_open_files_is_named_or_costs_nothing(jvm, attach):
    env = {**os.environ, "JVMLAG_ATTACH": attach}
    whole = jvmlag_json("stat", jvm.pid, "-d", "100ms", env=env)[0]["missing"]
    for limit in *range(6, 34, 3), 48, 64, 200:
        result = subprocess.run(
            ["prlimit", f"--nofile={limit}", JVMLAG, "stat", str(jvm.pid), "-d", "100ms", "-f", "json"],
            capture_output=True,
            text=True,
            env=env,
        )
        if result.returncode:
            assert "ulimit -n" in result.stderr and limit < 64, result.stderr
            continue
        missing = json.loads(result.stdout.splitlines()[0])["missing"]
        assert all("ulimit -n" in reason for subject, reason in missing.items() if subject not in whole), missing
    assert "ulimit -n" in complaint("list", prefix=["prlimit", "--nofile=8"])
    assert (
        jvmlag_json("stat", jvm.pid, "-d", "100ms", prefix=["prlimit", "--nofile=12:"], env=env)[0]["missing"] == whole
    )


def test_jvm_that_exits_while_we_attach_is_named_as_the_cause(java):
    for delay_s in 0, 0.002, 0.005, 0.01, 0.02, 0.04, 0.06, 0.09:
        with start_jvm(java) as jvm:
            process = subprocess.Popen([JVMLAG, "report", str(jvm.pid)], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
            time.sleep(delay_s)
            jvm.process.kill()
            messages = process.communicate(timeout=60)[1].decode()
        expected = "exited while we attached|there is no process" if process.returncode else "the JVM ended"
        assert re.search(expected, messages), messages


def test_many_attaches_and_kills_leave_a_busy_jvm_unharmed(jvm):
    delays = random.Random(2)
    jvm.run("Background Verify 100000000")
    for cycle in range(1000 if LONG else 30):
        if cycle % 10 == 0:
            # At any moment of its start, too.
            with subprocess.Popen(
                [JVMLAG, "stat", str(jvm.pid)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as process:
                time.sleep(delays.uniform(0, 0.3))
                process.kill()
        else:
            with Watch(jvm):
                pass
    await_no_breakpoints(jvm.pid)
    assert int(jvm.run("Verify 100")) > 0
    assert "Exception" not in jvm.read("stderr")


def bomb(record):
    """A gigabyte of one record, in a megabyte."""
    return gzip.compress(recordings.start()) + gzip.compress(record * (2**24 // len(record))) * 64


@pytest.mark.parametrize(
    "members",
    [
        gzip.compress(recordings.start() + b"\x03" + recordings.varint(2**60)),
        gzip.compress(recordings.start() + recordings.tick(20 * 365 * 86400 * S // 4)),
        gzip.compress(recordings.start() + recordings.tick() + recordings.tick(-1)),
        bomb(b"\0"),
        bomb(recordings.tick(0)),
        bomb(recordings.record(200, bytes(1000))),
        b"\x1f\x8b" + bytes(100),
    ],
    ids=["huge-length", "jump-of-years", "time-goes-back", "zeros", "ticks", "unknown-records", "not-gzip"],
)
def test_hostile_recording_is_refused_in_bounded_memory_and_time(tmp_path, members):
    def limit():
        # A sanitizer takes terabytes of addresses, and several times the CPU.
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20))
            resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    (tmp_path / "hostile.jlag").write_bytes(recordings.MAGIC + members)
    for command in "stat", "report":
        assert "is damaged" in complaint(command, tmp_path / "hostile.jlag", preexec_fn=limit)


@pytest.mark.parametrize(
    "groups",
    [
        [[bytes(60000)]],
        [[b""]],
        [[recordings.record(recordings.STACK, bytes(3000))]],
        [[recordings.shaped(recordings.PAUSE, 0, 1, None, None, None, 100, 0)]],
        [[recordings.shaped(recordings.TICK, 10**8)[0]]],
        [[recordings.shaped(100, 10**8)[0]]],
        [[recordings.shaped(recordings.COLLECTION, 2**58, 0), recordings.shaped(recordings.COLLECTION, 1, 0)]],
        [[recordings.record(recordings.TEXT, b"x" * 200)] * 200] * 2000,
    ],
    ids=[
        "huge-block",
        "empty-block",
        "deep-stack",
        "undefined-text",
        "missing-digits",
        "missing-digits-of-unknown-event",
        "beyond-its-range-with-its-base",
        "texts-without-ticks",
    ],
)
def test_hostile_recording_of_format_2_is_refused(tmp_path, groups):
    data = recordings.blocks(*recordings.start_2(0), *groups)
    (tmp_path / "hostile.jlag").write_bytes(recordings.MAGIC_2 + gzip.compress(data, 1))
    assert "is damaged" in complaint("report", tmp_path / "hostile.jlag")


def test_newer_format_is_named(tmp_path):
    (tmp_path / "new.jlag").write_bytes(recordings.MAGIC[:-1] + b"\x09")
    assert "version 9" in complaint("report", tmp_path / "new.jlag")
