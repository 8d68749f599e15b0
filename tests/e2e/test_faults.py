"""Whatever goes wrong, totals stay exact or the loss is shown, and the recording opens."""
import gzip
import json
import os
import random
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
    changed_code_bytes,
    complaint,
    java_command,
    jvmlag_json,
    start_jvm,
    wait_until,
)

# `make test-stress` sets this.
LONG = "JVMLAG_TEST_STRESS" in os.environ


def dumps(report):
    return report["pauses"]["by_operation"]["ThreadDump"]["count"]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV], ids=["killed", "crashes"])
def test_jvm_dies(java, number):
    with start_jvm(java, "-XX:-CreateCoredumpOnCrash") as jvm, Watch(jvm) as watch:
        jvm.run("Dumps 5")
        jvm.process.send_signal(number)
        watch.finish()
    assert dumps(watch.report()) == 5 and not watch.report()["truncated"]


def test_jvm_killed_in_a_pause_ends_frozen(java):
    with start_jvm(java, *NO_LOOP_SAFEPOINTS, collector="serial") as jvm:
        with Watch(jvm, "-f", "json", "-i", "100ms", command="stat") as watch:
            jvm.send("SlowToStop 2000 slow")
            wait_until(lambda: any(s["pauses"]["in_progress_ns"] > S / 3 for s in watch.printed("sample")), "a pause")
            jvm.process.kill()
            watch.finish()
    assert "frozen" in watch.report()["findings"][0]["summary"]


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


def test_disk_fills(jvm, tmp_path):
    (tmp_path / "small").mkdir()
    jvm.run("Background Safepoints 100000000")
    on_small_disk = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o size=64k none small; "$@"; code=$?; cp small/run.jlag .; exit $code',
        "sh",
    ]
    assert "No space left" in complaint("record", jvm.pid, "-o", "small/run.jlag", prefix=on_small_disk, cwd=tmp_path)
    report = Recording(tmp_path / "run.jlag").report()
    assert report["truncated"] and report["pauses"]["count"] > 1000
    assert "No space left" in complaint("stat", jvm.pid, "-o", "/dev/full")


def test_rotated_files_open_alone_and_together(jvm):
    def rotated_away(watch, age):
        return wait_until(watch.path.with_suffix(f".jlag.{age}").exists, "a rotation", 60)

    jvm.run("Background Verify 100000000")
    with Watch(jvm, "-f", "json", "--rotate", "2k", command="report") as watch:
        rotated_away(watch, 3)
    live, files = json.loads(watch.stdout), sorted(watch.path.parent.glob("*.jlag*"))
    assert jvmlag_json("report", *random.Random(1).sample(files, len(files)))[0] == live
    assert sum(Recording(file).report()["pauses"]["count"] for file in files) == live["pauses"]["count"]
    assert "does not begin where" in complaint("report", files[1], files[3])
    assert "--force" in complaint("record", jvm.pid, "-o", watch.path, "--rotate", "2k")
    with Watch(jvm, "--rotate", "2k", "--keep", "2") as short:
        rotated_away(short, 1)
        older = short.path.with_suffix(".jlag.1")
        first = older.read_bytes()
        wait_until(lambda: older.read_bytes() != first, "a second rotation", 60)
    assert sorted(short.path.parent.glob("*.jlag*")) == [short.path, older]
    assert "another run" in complaint("report", watch.path, short.path)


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
    assert changed_code_bytes(jvm.pid) == 0 and int(jvm.run("Verify 100")) > 0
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
        [bytes(60000)],
        [recordings.record(recordings.STACK, bytes(3000))],
        [recordings.record(recordings.PAUSE, recordings.first(0), recordings.number(1), bytes(3), b"\x7f", b"\x01")],
        [recordings.record(recordings.TEXT, b"x" * 200) * 200] * 2000,
    ],
    ids=["huge-block", "deep-stack", "undefined-text", "texts-without-ticks"],
)
def test_hostile_recording_of_format_2_is_refused(tmp_path, groups):
    data = recordings.blocks(*recordings.start_2(0), *groups)
    (tmp_path / "hostile.jlag").write_bytes(recordings.MAGIC_2 + gzip.compress(data, 1))
    assert "is damaged" in complaint("report", tmp_path / "hostile.jlag")


def test_newer_format_is_named(tmp_path):
    (tmp_path / "new.jlag").write_bytes(recordings.MAGIC[:-1] + b"\x09")
    assert "version 9" in complaint("report", tmp_path / "new.jlag")
