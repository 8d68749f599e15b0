"""A flight recorder survives what a host does to a process that runs for months."""
import bisect
import contextlib
import fcntl
import json
import os
import pty
import random
import re
import shutil
import signal
import subprocess
import time

import pytest

from harness import (
    JVMLAG,
    MS,
    S,
    Jvm,
    Recording,
    Watch,
    busy_loops,
    complaint,
    dumps,
    jvmlag,
    jvmlag_json,
    make_jar,
    of_type,
    parse_lines,
    start_jvm,
    wait_until,
    wall_ns,
)


class Recorder:
    """`jvmlag record` to app.jlag in a folder that outlasts it."""

    def __init__(self, source, folder, *options, says="attached"):
        self.path, self.log = folder / "app.jlag", folder / "messages"
        with open(self.log, "w") as log:
            self.process = subprocess.Popen([JVMLAG, "record", str(source), "-o", self.path, *options], stderr=log)
        self.says(says)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
            self.process.terminate()
            assert self.process.wait(60) == 0, self.log.read_text()

    def says(self, pattern, times=1):
        wait_until(lambda: len(re.findall(pattern, self.log.read_text())) >= times, f"'{pattern}'")

    def kill(self):
        self.process.kill()
        self.process.wait()


def files_in(folder):
    return sorted(folder.glob("app.jlag*"))


def await_dumps(path, count):
    """Returns once the recording on disk has that many thread dumps."""

    def has_them():
        result = subprocess.run([JVMLAG, "report", path, "-f", "json"], capture_output=True)
        return result.returncode == 0 and dumps(json.loads(result.stdout)) == count

    wait_until(has_them, f"{count} thread dumps in {path}")


def test_rotated_files_open_alone_and_together(jvm):
    def rotated_away(watch, age):
        return wait_until(watch.path.with_suffix(f".jlag.{age}").exists, "a rotation", 60)

    jvm.run("Background Verify 100000000")
    with Watch(jvm, "-f", "json", "--rotate", "2k", command="report") as watch:
        rotated_away(watch, 3)
    live, files = json.loads(watch.stdout), sorted(watch.path.parent.glob("*.jlag*"))
    assert jvmlag_json("report", *random.Random(1).sample(files, len(files))) == [live]
    assert jvmlag_json("report", *files, files[1]) == [live]
    counts = [Recording(file).report()["pauses"]["count"] for file in files]
    assert sum(counts) == live["pauses"]["count"]

    (holed,), missing = jvmlag_json("report", files[1], files[3]), Recording(files[2]).report()
    assert holed["truncated"] and holed["pauses"]["count"] == counts[1] + counts[3]
    assert [(gap["start_ns"], gap["duration_ns"]) for gap in holed["gaps"]] == [
        (missing["start_ns"], missing["duration_ns"])
    ]
    assert holed["watched_ns"] == holed["duration_ns"] - missing["duration_ns"]
    assert holed["jit"]["c1"]["added"] == sum(Recording(files[i]).report()["jit"]["c1"]["added"] for i in (1, 3))

    with Watch(jvm, "--rotate", "2k", "--keep", "2") as short:
        rotated_away(short, 1)
        older = short.path.with_suffix(".jlag.1")
        first = older.read_bytes()
        wait_until(lambda: older.read_bytes() != first, "a second rotation", 60)
    assert sorted(short.path.parent.glob("*.jlag*")) == [short.path, older]


@pytest.mark.parametrize("force", [[], ["--force"]], ids=["plain", "force"])
def test_same_command_after_a_crash_rotates_the_incident_away(jvm, tmp_path, force):
    with Recorder(jvm.pid, tmp_path, "--rotate", "1M") as crashed:
        jvm.run("Dumps 3")
        await_dumps(crashed.path, 3)
        crashed.kill()
    incident = crashed.path.read_bytes()
    complaint("record", 4194999, "-o", crashed.path, "--rotate", "1M", *force)
    assert files_in(tmp_path) == [crashed.path] and crashed.path.read_bytes() == incident
    with Recorder(jvm.pid, tmp_path, "--rotate", "1M", *force):
        jvm.run("Dumps 2")
    assert (tmp_path / "app.jlag.1").read_bytes() == incident
    first, second = jvmlag_json("report", *files_in(tmp_path))
    assert (dumps(first), first["truncated"], dumps(second), second["truncated"]) == (3, True, 2, False)
    (gap,) = second["gaps"]
    assert wall_ns(gap) == pytest.approx(wall_ns(first) + first["duration_ns"], abs=5 * MS)
    assert gap["start_ns"] + gap["duration_ns"] == 0


def test_rotation_replaces_nothing_but_recordings(jvm, tmp_path):
    for name in "app.jlag", "app.jlag.3":
        (tmp_path / name).write_text("notes")
        assert "--force" in complaint("record", jvm.pid, "-o", tmp_path / "app.jlag", "--rotate", "1M")
        assert files_in(tmp_path) == [tmp_path / name] and (tmp_path / name).read_text() == "notes"
        (tmp_path / name).unlink()


def test_each_run_gets_a_report_and_the_range_picks_among_them(jvm, tmp_path):
    for count in 1, 2, 3:
        with Recorder(jvm.pid, tmp_path, "--rotate", "1M"):
            jvm.run(f"Dumps {count}", "Paced 200")
    files = files_in(tmp_path)
    reports = jvmlag_json("report", *files)
    starts = [report["time"] for report in reports]
    assert list(map(dumps, reports)) == [1, 2, 3]
    assert list(map(dumps, jvmlag_json("report", *files, "--from", starts[1]))) == [2, 3]
    assert list(map(dumps, jvmlag_json("report", *files, "--from", starts[1][11:], "--to", starts[2][11:]))) == [2]
    assert [report["duration_ns"] for report in jvmlag_json("report", *files, "--to", "100ms")] == [100 * MS] * 3
    between = reports[1]["gaps"][0]["time"][:-1] + "999Z"
    assert "nothing was recorded" in complaint("report", *files, "--from", between, "--to", starts[1])
    assert "after the source's end" in complaint("report", *files, "--from", "2099-01-01T00:00")
    assert jvmlag("report", *files).stdout.count("jvmlag was not recording") == 2
    assert jvmlag("report", *files, "-f", "html").stdout.count("<h1>") == 3
    trace = json.loads(jvmlag("report", *files, "-f", "trace").stdout)["traceEvents"]
    times = [entry["ts"] for entry in trace if entry["name"] == "ThreadDump"]
    assert len(times) == 6 and times == sorted(times)
    assert "several runs" in complaint("report", *files, "--record", tmp_path / "joined.jlag")


def test_empty_or_damaged_file_costs_a_warning_and_its_own_content(jvm, tmp_path):
    jvm.run("Background Verify 100000000")
    with Recorder(jvm.pid, tmp_path, "--rotate", "2k"):
        wait_until((tmp_path / "app.jlag.3").exists, "three rotations", 60)
    files = files_in(tmp_path)
    whole, middle = jvmlag_json("report", *files)[0], Recording(files[2]).report()
    data = files[2].read_bytes()
    for content in b"", data[:5], bytes(len(data)), b"notes", data[:-40], data[:-90] + bytes(90):
        files[2].write_bytes(content)
        result = jvmlag("report", *files, "-f", "json")
        (report,) = parse_lines(result.stdout)
        assert re.fullmatch(rf"jvmlag: warning: {files[2]} .*\n", result.stderr)
        assert report["truncated"] and len(report["gaps"]) == 1
        assert 0 <= whole["pauses"]["count"] - report["pauses"]["count"] <= middle["pauses"]["count"]


ON_SMALL_DISK = [
    "unshare",
    "--mount",
    "sh",
    "-c",
    'mount -t tmpfs -o size=64k none small; eval "$0"; "$@"; code=$?; cp small/app* . 2>/dev/null; exit $code',
]


def test_disk_fills(jvm, tmp_path):
    (tmp_path / "small").mkdir()
    jvm.run("Background Safepoints 100000000")
    assert "No space left" in complaint(
        "record", jvm.pid, "-o", "small/app.jlag", prefix=[*ON_SMALL_DISK, ":"], cwd=tmp_path
    )
    report = Recording(tmp_path / "app.jlag").report()
    assert report["truncated"] and report["pauses"]["count"] > 1000
    assert "No space left" in complaint("stat", jvm.pid, "-o", "/dev/full")


def test_disk_fills_at_a_rotation(jvm, tmp_path):
    (tmp_path / "small").mkdir()
    three_pages_left = [*ON_SMALL_DISK, "head -c 52k /dev/zero > small/ballast"]
    arguments = "record", jvm.pid, "-o", "small/app.jlag", "--rotate", "1"
    assert "No space left" in complaint(*arguments, prefix=three_pages_left, cwd=tmp_path)
    assert [file.name for file in files_in(tmp_path)] == ["app.jlag.1", "app.jlag.2", "app.jlag.3"]
    assert jvmlag_json("report", *files_in(tmp_path))[0]["duration_ns"] >= 300 * MS


def copy_and_truncate(path):
    shutil.copy(path, f"{path}-old")
    os.truncate(path, 0)


@pytest.mark.parametrize(
    "meddle, words, options",
    [
        (copy_and_truncate, "emptied", []),
        (copy_and_truncate, "emptied", ["--rotate", "1M"]),
        (os.unlink, "removed", []),
        (os.unlink, "removed", ["--rotate", "1M"]),
        (lambda path: path.rename(f"{path}-old"), "renamed", ["--rotate", "1M"]),
    ],
    ids=["copytruncate", "copytruncate-rotating", "rm", "rm-rotating", "mv-rotating"],
)
def test_file_that_is_taken_away_is_begun_anew(jvm, tmp_path, meddle, words, options):
    with Recorder(jvm.pid, tmp_path, *options) as recorder:
        jvm.run("Dumps 3")
        await_dumps(recorder.path, 3)
        meddle(recorder.path)
        recorder.says(f"warning: .*app.jlag was {words}.* new file")
        jvm.run("Dumps 2")
    newest, (both,) = Recording(recorder.path).report(), jvmlag_json("report", *files_in(tmp_path))
    assert dumps(newest) == 2 and not newest["truncated"]
    assert dumps(both) == (2 if words == "removed" else 5)
    assert both["truncated"] == bool(both["gaps"]) == (words == "emptied")


def test_second_writer_is_refused_but_a_reader_keeps_nobody_out(jvm, tmp_path):
    with Recorder(jvm.pid, tmp_path, "--rotate", "1M") as recorder:
        jvm.run("Dumps 1")
        for command, *options in ["record", "--force"], ["record", "--rotate", "1M"], ["stat", "--force"]:
            assert "another jvmlag is writing" in complaint(command, jvm.pid, "-o", recorder.path, *options)
    assert files_in(tmp_path) == [recorder.path] and dumps(Recording(recorder.path).report()) == 1
    with open(recorder.path) as reader:
        fcntl.lockf(reader, fcntl.LOCK_SH)
        jvmlag("record", jvm.pid, "-o", recorder.path, "--rotate", "1M", "-d", "100ms")


@pytest.mark.parametrize("command", ["stat", "events", "top"])
def test_terminal_that_hangs_and_closes_costs_the_recording_nothing(jvm, tmp_path, command):
    path = tmp_path / "app.jlag"
    master, terminal = pty.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", JVMLAG, command, str(jvm.pid), "--record", path, "-i", "100ms"],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
    )
    try:
        os.read(master, 1)
        subprocess.run(
            ["python3", "-c", "import termios; termios.tcflow(0, termios.TCOOFF)"], stdin=terminal, check=True
        )
        jvm.run("Dumps 4", "Paced 300", "Dumps 4")
        await_dumps(path, 8)
        jvm.run("Dumps 1")
    finally:
        os.close(terminal)
        os.close(master)
    assert process.wait(60) == 0
    report = Recording(path).report()
    assert dumps(report) == 9 and not report["truncated"]


def test_output_that_stays_blocked_loses_whole_lines_and_says_so(jvm, tmp_path):
    path = tmp_path / "app.jlag"
    command = [JVMLAG, "events", str(jvm.pid), "-f", "json", "--record", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "attached" in process.stderr.readline()
        for batch in range(1, 8):
            jvm.run("Safepoints 1500", "Dumps 1")
            await_dumps(path, batch)
        # The reader has then taken nothing for longer than jvmlag waits for one after a signal.
        jvm.run("Paced 1100")
        process.terminate()
        message = process.stderr.readline()
        printed = process.stdout.read()
    lacking = int(re.search(r"lacks ([\d,]+) lines", message)[1].replace(",", ""))
    assert len(parse_lines(printed)) + lacking == len(jvmlag_json("events", path))
    assert Recording(path).report()["lost_events"] == 0


def test_follow_records_each_life_of_a_service(java, tmp_path):
    def life(name):
        jar = tmp_path / name
        make_jar(java, jar)
        jvm = Jvm([java.tool("java"), "-Xmx64m", "-jar", jar])
        jvm.result()
        return jvm

    name, pids = f"service-{os.getpid()}.jar", []
    with contextlib.ExitStack() as stack, Recorder(name, tmp_path, "--follow", says="waiting for") as recorder:
        for count in 1, 2, 3:
            with life(name) as jvm:
                recorder.says("attached", count)
                jvm.run(f"Dumps {count}")
                pids.append(jvm.pid)
            recorder.says("the JVM ended.*\n.*waiting for", count)
            if count == 1:
                stack.enter_context(life(f"tool-for-{name}"))
                assert "another jvmlag" in complaint("record", name, "--follow", "-o", recorder.path)
    reports = jvmlag_json("report", *files_in(tmp_path))
    assert [(report["target"]["pid"], dumps(report)) for report in reports] == list(zip(pids, (1, 2, 3)))
    assert all(report["jvm_ended"] and not report["truncated"] for report in reports)
    assert "had ended" in reports[1]["gaps"][0]["reason"]


def test_follow_keeps_to_its_duration_while_it_waits(java, tmp_path):
    result = jvmlag("record", f"Absent{os.getpid()}", "--follow", "-d", "300ms", "-o", tmp_path / "app.jlag")
    assert "waiting for" in result.stderr and not files_in(tmp_path)


@contextlib.contextmanager
def starved(pid):
    """Pins the process to the CPU of a busy loop, and gives it the lowest priority."""
    cpus = os.sched_getaffinity(pid)
    with busy_loops(1, min(cpus)):
        os.sched_setaffinity(pid, {min(cpus)})
        os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))
        yield
    os.sched_setscheduler(pid, os.SCHED_OTHER, os.sched_param(0))
    os.sched_setaffinity(pid, cpus)


def abuse(jvm, folder, chance):
    """Returns the moments at which the recorder was killed while it was keeping up."""
    options = "--rotate", "1500", "--keep", "1000"
    recorder, kills_ns = Recorder(jvm.pid, folder, *options), []
    for action in chance.sample(["kill", "stop", "restart", "starve", "stop and kill", "kill at start"] * 2, 12):
        time.sleep(chance.uniform(0.1, 1.5))
        if action.startswith("stop"):
            recorder.process.send_signal(signal.SIGSTOP)
            time.sleep(chance.uniform(0.1, 1))
        if action == "stop":
            recorder.process.send_signal(signal.SIGCONT)
        elif action == "starve":
            with starved(recorder.process.pid):
                time.sleep(chance.uniform(0.3, 1))
        else:
            kills_ns += [time.time_ns()] * (action == "kill")
            recorder.__exit__() if action == "restart" else recorder.kill()
            if action == "kill at start":
                early = Recorder(jvm.pid, folder, *options, says="")
                time.sleep(chance.uniform(0, 0.15))
                early.kill()
            recorder = Recorder(jvm.pid, folder, *options)
    with recorder:
        jvm.run("Paced 200")
    return kills_ns


def test_every_logged_pause_is_in_the_files_or_in_a_stated_gap(java, tmp_path):
    with start_jvm(java, "-Xlog:safepoint:file=gc.log:timenanos:filecount=0", collector="serial") as jvm:
        jvm.run("Background Collect 1000000 25")
        kills_ns = abuse(jvm, tmp_path, random.Random(13))
        clock_offset_ns = time.time_ns() - time.monotonic_ns()
        # The JVM logs a pause after its end, and before the next one begins.
        logged = [int(ns) + clock_offset_ns for ns in re.findall(r"\[(\d+)ns\] Safepoint", jvm.read("gc.log"))]
    reports = jvmlag_json("report", *files_in(tmp_path))
    gaps = [(wall_ns(gap), wall_ns(gap) + gap["duration_ns"]) for report in reports for gap in report["gaps"]]
    readable = [
        file
        for file in files_in(tmp_path)
        if not subprocess.run([JVMLAG, "report", file], capture_output=True).returncode
    ]
    pauses = [pause for file in readable for pause in of_type(jvmlag_json("events", file), "pause")]
    found = [bisect.bisect(logged, wall_ns(pause) + pause["duration_ns"] // 2) for pause in pauses]
    first = bisect.bisect(logged, wall_ns(reports[0])) + 1
    last = bisect.bisect(logged, wall_ns(reports[-1]) + reports[-1]["duration_ns"])
    absent = set(range(first, last)) - set(found)
    assert len(found) == sum(report["pauses"]["count"] for report in reports) > 100 and len(reports) >= 9 and absent
    assert [i for i in absent if not any(start <= logged[i] and logged[i - 1] <= end for start, end in gaps)] == []
    for kill_ns in kills_ns:
        # A kill loses up to a second of events, and more if the tick that would flush them comes late.
        assert any(kill_ns - 1.5 * S <= start <= kill_ns + 0.1 * S for start, _ in gaps)
