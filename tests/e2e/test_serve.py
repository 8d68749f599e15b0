"""The exporter, scraped by a real Prometheus."""
import contextlib
import os
import re
import resource
import select
import socket
import subprocess
from pathlib import Path

import pytest

from exporter import Exporter
from harness import (
    MB,
    NO_PERIODIC_SAFEPOINTS,
    ROOT,
    S,
    Jvm,
    Recording,
    complaint,
    java_command,
    make_jar,
    start_jvm,
    wait_until,
)
from jvm_logs import log_flags, logged_pauses
from prometheus import dashboard_queries, needs_prometheus, prometheus


@needs_prometheus
def test_prometheus_sees_what_two_jvms_log_and_answers_the_dashboard(java, tmp_path):
    def total(expression, jvm):
        return float(wait_until(lambda: query(f'sum({expression}{{pid="{jvm.pid}"}})'), expression)[0]["value"][1])

    flags = [*log_flags(java), *NO_PERIODIC_SAFEPOINTS]
    with start_jvm(java, *flags, collector="g1") as first, start_jvm(
        java, "-Xmx80m", *flags, collector="zgc"
    ) as second, Exporter(first.pid, second.pid, "-i", "200ms") as exporter, prometheus(
        tmp_path, {exporter.port: {}}
    ) as query:
        first.run("Churn 500", "Dumps 5")
        second.run_until(lambda: "Allocation Stall (" in second.read("gc.log"), "Churn 500 11000 3")
        for jvm in first, second:

            def agrees():
                logged = logged_pauses(java, jvm)
                return len(logged) == total("jvmlag_pauses_total", jvm) == total(
                    "jvmlag_pause_seconds_count", jvm
                ) and total("jvmlag_pause_seconds_sum", jvm) == pytest.approx(sum(p.duration_ns for p in logged) / S)

            wait_until(agrees, "Prometheus to agree with the log")
            longest_s = max(pause.duration_ns for pause in logged_pauses(java, jvm)) / S
            assert total("jvmlag_longest_pause_seconds", jvm) == pytest.approx(longest_s)
            assert total("jvmlag_utilization_min_ratio", jvm) <= 1 - longest_s
        stalls = second.read("gc.log").count("Allocation Stall (")
        wait_until(lambda: total("jvmlag_stalls_total", second) == stalls, "Prometheus to have the stalls")
        assert not query(f'jvmlag_promoted_bytes_total{{pid="{second.pid}"}}')

        for expression in dashboard_queries():
            assert query(expression), expression
        checked = subprocess.run(["promtool", "check", "metrics"], input=exporter.get(), text=True, capture_output=True)
        assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
        names = {line.split()[2] for line in exporter.get().splitlines() if line.startswith("# TYPE")}
        manual = (ROOT / "docs/metrics.md").read_text()
        assert not {name for name in names if f"`{name.removeprefix('jvmlag_')}" not in manual and "card_" not in name}


@needs_prometheus
def test_alert_rules():
    subprocess.run(["promtool", "test", "rules", "alerts_test.yml"], cwd=ROOT / "tests", check=True)


def test_all_follows_jvms_as_they_come_and_go_and_reports_a_refusal_once(java, tmp_path):
    jar = tmp_path / 'a"b\\c\x1b.jar'
    make_jar(java, tmp_path / "plain.jar")
    (tmp_path / "plain.jar").rename(jar)
    with Exporter("--all", "--max-jvms", 2) as exporter, Jvm([*exporter.beside, java.tool("java"), "-jar", jar]) as odd:
        odd.result()
        assert exporter.get("/healthz") == "ok\n"
        wait_until(lambda: r'name="a\"b\\c\\x1b.jar"' in exporter.get(), "the first JVM")
        with start_jvm(java, prefix=exporter.beside) as brief:
            wait_until(lambda: exporter.values("jvms") == [2, 0], "the second JVM")
            with start_jvm(java, prefix=exporter.beside):
                wait_until(lambda: exporter.values("jvms") == [2, 1], "the refusal of the third")
                # Meanwhile, serve looks for JVMs twice more.
                odd.run("Collect 3", "Paced 2100")
                wait_until(lambda: sum(exporter.values("pause_seconds_count", 'jar",gc="true"')) >= 3, "the pauses")
                assert exporter.messages.count("--max-jvms") == 1
            brief.exit()
        wait_until(lambda: exporter.values("jvms") == [1, 0], "the series to go")
        assert 'name="Driver"' not in exporter.get()


def test_each_jvm_counts_in_its_own_slot_and_unused_slots_are_not_mapped(java):
    """Slots do not end with a page, so each one's mapping overlaps its neighbours'."""
    with Exporter("--all", "--max-jvms", 100) as exporter, contextlib.ExitStack() as running:
        jvms = [running.enter_context(start_jvm(java, prefix=exporter.beside, collector="serial")) for _ in range(3)]
        wait_until(lambda: exporter.values("jvms") == [3, 0], "the JVMs")
        for count, jvm in enumerate(jvms, 1):
            jvm.run(f"Collect {count}")
        wait_until(lambda: sorted(exporter.values("collections_total", "System.gc")) == [1, 2, 3], "the collections")
        mapped = re.findall(r"^(\w+)-(\w+) rw-s .*bpf-map$", Path(f"/proc/{exporter.pid}/maps").read_text(), re.M)
    assert 0 < sum(int(end, 16) - int(start, 16) for start, end in mapped) < MB


def test_jvm_that_found_no_room_is_watched_after_a_rolling_restart(java):
    with Exporter("--all", "--max-jvms", 1) as exporter, start_jvm(java, prefix=exporter.beside) as old:
        wait_until(lambda: exporter.values("jvms") == [1, 0], "the old JVM")
        with start_jvm(java, prefix=exporter.beside, collector="g1") as new:
            wait_until(lambda: exporter.values("jvms") == [1, 1], "the refusal of the new JVM")
            old.exit()
            wait_until(lambda: exporter.values("jvms") == [1, 0], "the new JVM")
            new.run("Collect 3")
            wait_until(lambda: sum(exporter.values("gc_pauses_total")) >= 3, "its pauses")


def test_jvm_that_was_refused_for_a_passing_reason_is_tried_again(java):
    """The exporter runs out of file descriptors for a while."""
    with Exporter("--all") as exporter:
        limits = resource.prlimit(exporter.pid, resource.RLIMIT_NOFILE)
        # This leaves enough to find a JVM, but not to attach to it.
        few = len(os.listdir(f"/proc/{exporter.pid}/fd")) + 4
        resource.prlimit(exporter.pid, resource.RLIMIT_NOFILE, (few, limits[1]))
        with start_jvm(java, prefix=exporter.beside):
            wait_until(lambda: exporter.values("jvms") == [0, 1], "the refusal")
            resource.prlimit(exporter.pid, resource.RLIMIT_NOFILE, limits)
            wait_until(lambda: exporter.values("jvms") == [1, 0], "the next attempt")


def test_clients_are_bounded_and_delay_nothing(jvm):
    with Exporter(jvm.pid) as exporter:

        def connect(request):
            client = socket.create_connection(("127.0.0.1", exporter.port), timeout=5)
            client.sendall(request)
            return client

        idle = [connect(b"GET /metrics HTTP/1.1\r\n") for _ in range(60)]
        deaf = connect(b"GET /metrics HTTP/1.1\r\n\r\n" * 2000)
        jvm.run("Dumps 4")
        wait_until(lambda: sum(exporter.values("pause_seconds_count", 'gc="false"')) >= 8, "the pauses")
        assert idle[0].recv(100) == b""
        assert b" 400 " in connect(b"GET /metrics HTTP/1.1\r\nX: " + b"x" * 9000 + b"\r\n\r\n").recv(100)
        assert b" 501 " in connect(b"POST /metrics HTTP/1.1\r\n\r\n").recv(100)
        assert b" 404 " in connect(b"GET /other HTTP/1.1\r\n\r\n").recv(100)
        assert "Address already in use" in complaint("serve", jvm.pid, "--listen", f"127.0.0.1:{exporter.port}")
        deaf.close()
        jvm.exit()
        assert exporter.process.wait(10) == 0


def test_one_jvm_may_be_started_and_recorded(java, tmp_path):
    options = "-i", "100ms", "--record", tmp_path / "run.jlag"
    with Exporter(*options, "--", *java_command(java), stdin=subprocess.PIPE, bufsize=0) as exporter:
        exporter.process.stdin.write(b"Dumps 3\n")
        wait_until(lambda: sum(exporter.values("pause_seconds_count", 'gc="false"')) >= 6, "the pauses")
        wait_until(lambda: 'totals_since="start"} 1' in exporter.get(), "a sample")
        exporter.process.stdin.close()
        assert exporter.process.wait(30) == 0
    report = Recording(tmp_path / "run.jlag").report()
    assert report["pauses"]["by_operation"]["ThreadDump"]["count"] == 3 and not report["truncated"]
    assert "one JVM" in complaint("serve", "--all", "--record", tmp_path / "all.jlag", expect=2)


def test_serve_needs_jvms_and_a_real_address():
    assert "--all" in complaint("serve", expect=2)
    assert "--listen" in complaint("serve", "1", "--listen", "10414", expect=2)


def test_without_a_free_descriptor_it_neither_spins_nor_gives_up(jvm):
    def cpu_s(pid):
        return int(open(f"/proc/{pid}/schedstat").read().split()[0]) / 10**9

    with Exporter(jvm.pid) as exporter:
        limits = resource.prlimit(exporter.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(exporter.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        with socket.create_connection(("127.0.0.1", exporter.port)) as client:
            client.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
            before_s = cpu_s(exporter.pid)
            assert not select.select([client], [], [], 1)[0] and cpu_s(exporter.pid) - before_s < 0.2
            resource.prlimit(exporter.pid, resource.RLIMIT_NOFILE, limits)
            assert b" 200 " in client.recv(100)
