"""Sources, options and exit codes, as a script would meet them."""
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import (
    JVMLAG,
    MS,
    NOBODY,
    ROOT,
    Jvm,
    Recording,
    Watch,
    await_no_breakpoints,
    changed_code_bytes,
    complaint,
    java_command,
    jvmlag,
    jvmlag_json,
    make_jar,
    of_type,
    parse_lines,
    start_jvm,
    wait_until,
)


def test_help_has_examples_and_the_docs_have_every_option():
    text = jvmlag("--help").stdout
    assert "sudo jvmlag 4242" in text
    reference = (ROOT / "docs/commands.md").read_text()
    options = {word.split("=")[0] for word in text.split() if word.startswith("--") and len(word) > 2}
    assert len(options) > 20 and not {option for option in options if option.strip(",;") not in reference}
    assert "--min" in jvmlag("events", "--help").stdout and "--min" not in jvmlag("stat", "-h").stdout
    assert jvmlag("--version").stdout.startswith("jvmlag ")


@pytest.mark.parametrize(
    "arguments, culprit",
    [
        ("stat 1 -i 150ms", "150ms"),
        ("stat 1 -n 12x", "12x"),
        ("stat 1 -n 0", "--count"),
        ("stat 1 -d -3", "-3"),
        ("stat 1 --target 101", "101"),
        ("stat 1 --gc-band 13:5", "13:5"),
        ("stat 1 -f xml", "xml"),
        ("stat 1 -f html", "html"),
        ("stat 1 --bogus", "--bogus"),
        ("stat 1 -Z", "-Z"),
        ("stat 1 -i", "-i needs"),
        ("events 1 --type pause,", "--type"),
        ("stat 1 --min 1ms", "--min"),
        ("stat", "source"),
        ("stat 1 2", "sources"),
        ("record 1", "-o"),
        ("stat --", "--"),
        ("sttat 1", "sttat"),
        ("report 1 --from noon", "noon"),
        ("report 1 --from 2026-02-31T10:00", "2026-02-31"),
        ("report 1 --to 2027-02-29T10:00Z", "2027-02-29"),
        ("record 1 --follow -o x.jlag", "not a pid"),
        ("record App --follow -o -", "--follow needs"),
        ("stat App --follow", "--follow"),
        ("stat 1 --keep 3", "--rotate"),
        ("list 1", "sources"),
        ("", "terminal"),
    ],
)
def test_wrong_usage_gets_one_line_and_code_2(arguments, culprit):
    assert culprit in complaint(*arguments.split(), expect=2)


def test_bad_sources_get_one_line_and_code_1(tmp_path):
    (tmp_path / "notes.txt").write_text("not a recording")
    assert "no process 4194999" in complaint("stat", 4194999)
    assert "no process" in complaint("stat", "9" * 30)
    assert "not a JVM" in complaint("stat", os.getpid())
    assert "not a jvmlag recording" in complaint("report", tmp_path / "notes.txt")
    assert "not a jvmlag recording" in complaint("report", "-", input="")
    assert "No such file" in complaint("report", tmp_path / "missing.jlag")
    assert "directory" in complaint("report", tmp_path)
    assert "running JVM" in complaint("stat", "NoSuchMainClass")


def test_missing_privilege_is_named(jvm):
    program = shutil.copy(JVMLAG, jvm.path)
    result = subprocess.run([*NOBODY, program, "stat", str(jvm.pid)], capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "run as root" in result.stderr
    with Watch(jvm) as watch:
        jvm.run("Collect 1")
    watch.path.chmod(0o644)
    assert "System.gc()" in subprocess.check_output([*NOBODY, program, "report", watch.path], text=True)


def test_kernel_without_btf_is_named(jvm):
    hidden = ["unshare", "-m", "sh", "-c", 'mount -t tmpfs none /sys/kernel/btf && exec "$@"', "sh"]
    assert "CONFIG_DEBUG_INFO_BTF" in complaint("stat", jvm.pid, prefix=hidden)
    assert "no  kernel types" in jvmlag("doctor", prefix=hidden, expect=1).stdout


def test_unknown_jvm_build_is_refused(java, tmp_path):
    library = tmp_path / "libjvm.so"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", library], input=b"int f(void) { return 1; }", check=True)
    load = f"import ctypes; ctypes.CDLL('{library}'); print('done', flush=True); input()"
    with Jvm([sys.executable, "-c", load]) as impostor:
        impostor.result()
        assert "unknown JVM build" in complaint("stat", impostor.pid)


def test_source_may_be_a_thread_or_a_name(java, tmp_path):
    jar = tmp_path / f"my app-{os.getpid()}.jar"
    make_jar(java, jar)
    with Jvm([java.tool("java"), "-Xmx64m", "-jar", jar]) as jvm:
        jvm.result()
        for source in max(jvm.threads()), jar.name, jar.stem[3:]:
            target, sample = jvmlag_json("stat", "-n", 1, source, "-i", "100ms")
            assert (target["pid"], target["name"], sample["type"]) == (jvm.pid, jar.name, "sample")
        listed = next(target for target in jvmlag_json("list") if target["pid"] == jvm.pid)
        assert listed["version"] == target["version"] and "probes" not in listed
        await_no_breakpoints(jvm.pid)
        assert jar.name in jvmlag("list").stdout and changed_code_bytes(jvm.pid) == 0
        with Jvm([java.tool("java"), "-Xmx64m", "-jar", jar]) as twin:
            twin.result()
            assert f"{twin.pid} {jar.name}" in complaint("stat", jar.name)


def test_command_keeps_its_exit_code_and_stdout_stays_json(java):
    result = jvmlag("stat", "-f", "json", "--", *java_command(java, "-showversion"), "Collect 1", "Missing", expect=1)
    assert sum(s["pauses"]["gc_count"] for s in of_type(parse_lines(result.stdout), "sample")) == 1
    assert "ClassNotFoundException" in result.stderr and result.stderr.startswith("jvmlag: attached")
    assert "cannot run" in jvmlag("stat", "--", "/no/such/program", expect=127).stderr
    assert "before it had started a JVM" in complaint("stat", "--", "true")


def test_jvm_further_down_is_attached_as_it_appears(java):
    script = ["sh", "-c", 'sleep 0.1; "$@"; exit 7', "sh", *java_command(java), "Paced 500", "Collect 2"]
    events = jvmlag_json("events", "--", *script, expect=7)
    assert events[0]["name"] == "Driver"
    assert [event["cause"] for event in of_type(events, "collection")].count("System.gc()") == 2


@pytest.mark.parametrize("delay_s", [0.05, 0.08, 0.11, 0.14, 0.5])
def test_command_runs_on_if_we_die(java, delay_s):
    with Jvm([JVMLAG, "stat", "--", *java_command(java)]) as parent:
        wait_until(lambda: open(f"/proc/{parent.pid}/task/{parent.pid}/children").read(), "the command")
        time.sleep(delay_s - 0.05)
        parent.process.kill()
        parent.result()
        assert parent.run("Finalize 0") == "0"


@pytest.mark.parametrize("attach", ["multi", "perf"])
def test_kill_9_leaves_no_breakpoint(java, attach):
    with start_jvm(java, collector="g1") as jvm:
        with Watch(jvm, "-f", "json", command="events", env={**os.environ, "JVMLAG_ATTACH": attach}) as watch:
            assert changed_code_bytes(jvm.pid) >= 10
            jvm.run("Collect 1", "Background Churn 1000")
            wait_until(lambda: watch.printed("pause"), "a pause")
            watch.process.kill()
            watch.finish(check=False)
        await_no_breakpoints(jvm.pid)
        jvm.run("Collect 1", "Dumps 1")
        jvm.exit()


@pytest.mark.parametrize("attach", ["multi", "perf"])
def test_breakpoints_go_while_we_wait_for_our_command(java, attach):
    command = [JVMLAG, "record", "-o", "run.jlag", "-d", "500ms", "--", *java_command(java)]
    with Jvm(command, env={**os.environ, "JVMLAG_ATTACH": attach}) as us:
        us.result()
        pid = int(Path(f"/proc/{us.pid}/task/{us.pid}/children").read_text().split()[0])
        wait_until(lambda: "attached" in us.read("stderr"), "jvmlag to attach")
        await_no_breakpoints(pid)
        assert us.process.poll() is None and us.run("Finalize 0") == "0"


def test_kind_of_probe_can_be_restricted(jdk):
    with start_jvm(jdk) as jvm:
        assert set(jvmlag_json("doctor", jvm.pid, "--probes", "symbols")[-1]["probes"].values()) <= {"symbols", None}
        if not jdk.has_usdt():
            assert "no USDT probe" in complaint("stat", jvm.pid, "--probes", "usdt")
            return
        with Watch(jvm, "--probes", "usdt") as watch:
            jvm.run("Dumps 3")
    report = watch.report()
    assert report["target"]["probes"] == {"pauses": "usdt", "collections": None, "jit": None, "cards": None}
    assert report["pauses"]["by_operation"]["ThreadDump"]["count"] == 3 and report["jit"]["c1"] is None


def test_count_duration_and_signals_end_with_code_0(jvm, tmp_path):
    ends_ms = [
        sample["end_ns"] / MS
        for sample in jvmlag_json("stat", jvm.pid, "-i", "200ms", "-d", "0.5", "--record", tmp_path / "run.jlag")[1:]
    ]
    # A tick may come late on a busy machine. A sample, and the run, end with the first tick that is due.
    ticks_ms = [sample["end_ns"] / MS for sample in Recording(tmp_path / "run.jlag").samples("-i", "100ms")]
    assert ends_ms == sorted({next(tick for tick in ticks_ms if tick >= due) for due in (200, 400, 500)})
    assert ends_ms[-1] == ticks_ms[-1]
    assert len(jvmlag(jvm.pid, "-i", "100ms", "-n", "3").stdout.splitlines()) == 1 + 3
    with Watch(jvm, "-f", "json", command="report") as watch:
        watch.process.send_signal(signal.SIGTERM)
        watch.finish()
    assert json.loads(watch.stdout)["truncated"] is False


def test_closed_pipe_ends_it_quietly(jvm):
    for command in "stat", "events":
        process = subprocess.Popen(
            [JVMLAG, command, str(jvm.pid), "-f", "json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        assert json.loads(process.stdout.readline())["type"] == "target"
        process.stdout.close()
        assert process.wait(10) == 0 and process.stderr.read().count(b"\n") == 1


def test_existing_recording_is_never_lost(jvm, tmp_path):
    path = tmp_path / "kept.jlag"
    jvmlag("record", jvm.pid, "-o", path, "-d", "100ms")
    kept = path.read_bytes()
    assert "--force" in complaint("record", jvm.pid, "-o", path)
    assert "--force" in complaint("stat", jvm.pid, "-o", path)
    assert "both read and written" in complaint("record", path, "-o", path, "--force")
    complaint("record", 4194999, "-o", path, "--force")
    complaint("record", 4194999, "-o", tmp_path / "new.jlag")
    assert path.read_bytes() == kept and not (tmp_path / "new.jlag").exists()
    jvmlag("record", jvm.pid, "-o", path, "-d", "100ms", "--force")
    assert path.read_bytes() != kept


def test_doctor_explains_all_that_is_missing(jvm):
    text = jvmlag("doctor", jvm.pid).stdout
    missing = jvmlag_json("doctor", jvm.pid)[-1]["missing"]
    assert "ok  pauses" in text and missing and all(reason in text for reason in missing.values())
