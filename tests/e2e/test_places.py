"""Wherever the JVM is, and whatever has happened to its files, the figures are those of the plain case."""
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from cgroups import cgroup, join
from exporter import Exporter
from harness import (
    JVMLAG,
    MS,
    NO_LOOP_SAFEPOINTS,
    NOBODY,
    OWN_PIDS,
    ROOT,
    WORKLOADS,
    Jvm,
    Watch,
    child_of,
    complaint,
    java_command,
    jvmlag,
    jvmlag_json,
    start_jvm,
    wait_until,
)
from libraries import copy_as_if_inlined, private_copy, stripped_copy, with_mount


def figures(jvm, source=None, **options):
    with Watch(source or jvm, **options) as watch:
        jvm.run("Dumps 3", "Unload 7", "Collect 2")
    report = watch.report()
    assert 0 < min(pause["start_ns"] for pause in watch.events("pause")) < report["duration_ns"] < 20000 * MS
    return {
        "dumps": report["pauses"]["by_operation"]["ThreadDump"]["count"],
        "gc": report["pauses"]["gc_count"],
        "loaders": report["work"]["class_loaders_unloaded"],
        "compiles": bool(watch.events("compile")),
        # Whether these are missing depends on the JDK.
        "missing": sorted(set(report["target"]["missing"]) - {"stalls", "evictions", "handshakes"}),
        "lost": report["lost_events"],
    }


PLAIN = {"dumps": 3, "gc": 2, "loaders": 7, "compiles": True, "missing": ["scanned_objects"], "lost": 0}


@pytest.fixture
def shared():
    """A folder that another user can read, with the workloads and jvmlag in it."""
    folder = Path(subprocess.check_output(["mktemp", "-d"], text=True).strip())
    folder.chmod(0o777)
    shutil.copytree(WORKLOADS, folder / "workloads")
    shutil.copy(JVMLAG, folder / "jvmlag")
    yield folder
    shutil.rmtree(folder)


def start_as(user, java, shared, *flags):
    jvm = Jvm([*user, java.tool("java"), "-Xmx64m", "-XX:+UseG1GC", *flags, "-cp", shared / "workloads", "Driver"])
    jvm.result()
    return jvm


def test_plain_case(jvm):
    assert figures(jvm) == PLAIN


@pytest.mark.parametrize("namespace", ["--mount", "--user --map-root-user", "--net", "--time --monotonic 5000"])
def test_jvm_in_another_namespace(java, namespace):
    with start_jvm(java, collector="g1", prefix=["unshare", "--fork", "--kill-child", *namespace.split()]) as jvm:
        assert figures(jvm, child_of(jvm.pid)) == PLAIN


def test_jvmlag_in_another_time_namespace(jvm):
    unshare_time = (
        f"import ctypes, os, sys; ctypes.CDLL(None).unshare({0x80}); "
        "open('/proc/self/timens_offsets', 'w').write('monotonic 9000 0'); os.execv(sys.argv[1], sys.argv[1:])"
    )
    assert figures(jvm, prefix=["/usr/bin/python3", "-c", unshare_time]) == PLAIN


def test_container_with_a_jdk_that_the_host_does_not_see(java, tmp_path):
    inside = [
        "sh",
        "-c",
        f"mount -t tmpfs none {tmp_path} && cp -rL {java.home}/bin {java.home}/conf {tmp_path} && "
        f"cp -rs {java.home}/lib {tmp_path} && cp --remove-destination {java.libjvm} {tmp_path}/lib/server && "
        f'cp --remove-destination {java.home}/lib/libjli.so {tmp_path}/lib && shift && exec {tmp_path}/bin/java "$@"',
        "sh",
    ]
    container_id = "0123456789abcdef" * 4
    with start_jvm(java, *NO_LOOP_SAFEPOINTS, collector="g1", prefix=[*OWN_PIDS, "--net", *inside]) as jvm, cgroup(
        f"docker-{container_id}.scope"
    ) as group:
        pid = child_of(jvm.pid)
        join(group, pid)
        assert not list(tmp_path.iterdir()) and figures(jvm, pid) == PLAIN
        listed = next(target for target in jvmlag_json("list") if target["pid"] == pid)
        assert (listed["container"], listed["inner_pid"]) == (container_id[:12], 1)
        assert re.search(rf"{pid} .* {container_id[:12]} +1  Driver", jvmlag("list").stdout)

        # Each jvmlag must give a thread the id that it has in that jvmlag's own pid namespace.
        with Watch(pid) as outer, Watch(1, prefix=["nsenter", "-t", str(pid), "-p", "-m"], until_exit=True) as inner:
            jvm.run("SlowToStop 100 late dump")
            late = next(task for task in Path(f"/proc/{pid}/task").iterdir() if (task / "comm").read_text() == "late\n")
            tids = [int(tid) for tid in re.search(r"NSpid:(.*)", (late / "status").read_text())[1].split()]
            os.kill(child_of(inner.process.pid), signal.SIGINT)
    pauses = [max(watch.events("pause"), key=lambda pause: pause["to_stop_ns"]) for watch in (outer, inner)]
    assert [pause["last_thread"]["tid"] for pause in pauses] == tids[-2:]
    assert pauses[0]["duration_ns"] == pauses[1]["duration_ns"]


def test_another_users_jvm_that_forbids_attaching(java, shared):
    with start_as(
        NOBODY, java, shared, "-XX:+DisableAttachMechanism", "-XX:+PerfDisableSharedMem", "-XX:-UsePerfData"
    ) as jvm:
        assert figures(jvm) == {**PLAIN, "missing": ["memory", "scanned_objects", "since_start"]}


@pytest.mark.parametrize("first_thread", [[], ["orphan"]], ids=["with-first-thread", "without"])
def test_jvm_embedded_in_another_program(java, tmp_path, first_thread):
    subprocess.run(
        [
            "cc",
            ROOT / "tests/workloads/embedder.c",
            f"-I{java.home}/include",
            f"-I{java.home}/include/linux",
            "-o",
            tmp_path / "server",
        ],
        check=True,
    )
    with Jvm([tmp_path / "server", java.libjvm, WORKLOADS, *first_thread]) as jvm:
        jvm.result()
        assert figures(jvm) == PLAIN
        assert [target["name"] for target in jvmlag_json("list") if target["pid"] == jvm.pid] == ["server"]
        with Exporter(jvm.pid) as exporter:
            jvm.run("Collect 3")
            wait_until(lambda: sum(exporter.values("gc_pauses_total")) >= 3, "the pauses, under serve")


@pytest.mark.parametrize("change", ["none", "deleted", "replaced"])
def test_library_in_a_path_with_spaces_that_is_then_changed(java, tmp_path, change):
    jdk = private_copy(java, tmp_path / "my jdk (new)")
    library = jdk.libjvm
    with start_jvm(jdk, collector="g1") as jvm:
        if change != "none":
            library.unlink()
        if change == "replaced":
            shutil.copy(library.parent.parent / "libjava.so", library)
        assert figures(jvm) == PLAIN


def test_site_that_never_runs_is_a_loss_and_no_frozen_jvm(java, tmp_path):
    copy = copy_as_if_inlined(java, tmp_path, "_ZN14RuntimeService20record_safepoint_end")
    with start_jvm(copy, *NO_LOOP_SAFEPOINTS) as jvm:
        with Watch(jvm, "--probes", "symbols", "-f", "json", command="stat") as watch:
            jvm.run("Safepoints 5")
            watch.next_sample()
    report = watch.report()
    assert report["lost_events"] >= 4 and report["pauses"]["in_progress_ns"] == 0
    assert "lost_events" in [finding["id"] for finding in report["findings"]]


@pytest.mark.parametrize("wrong", [False, True], ids=["right", "of-another-build"])
def test_symbols_come_by_debug_link(java, tmp_path, wrong):
    copy = stripped_copy(java, tmp_path, "--add-gnu-debuglink=libjvm.debug", "--remove-section=.note.gnu.build-id")
    with open(shutil.move(tmp_path / "libjvm.debug", copy.libjvm.parent), "ab") as debug:
        debug.write(b"x" * wrong)
    with start_jvm(copy, collector="g1") as jvm:
        assert "stripped" in jvmlag("doctor", jvm.pid).stdout if wrong else figures(jvm) == PLAIN


def test_symbols_come_by_build_id_from_the_jvms_own_root(java, tmp_path, request):
    build_id = re.search(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", java.libjvm], text=True))
    if not build_id:
        pytest.skip("does not apply: this JDK has no build id")
    folder = tmp_path / "debug/.build-id" / build_id[1][:2]
    if not os.path.exists("/usr/lib/debug"):
        os.mkdir("/usr/lib/debug")
        request.addfinalizer(lambda: os.rmdir("/usr/lib/debug"))
    copy = stripped_copy(java, tmp_path)
    folder.mkdir(parents=True)
    shutil.move(tmp_path / "libjvm.debug", folder / f"{build_id[1][2:]}.debug")
    with start_jvm(copy, collector="g1", prefix=with_mount(tmp_path / "debug", "/usr/lib/debug")) as jvm:
        assert figures(jvm) == PLAIN


@pytest.mark.parametrize("attach", ["multi", "perf"])
def test_two_jvms_never_mix_and_two_jvmlags_agree(java, jvm, attach):
    env = {**os.environ, "JVMLAG_ATTACH": attach}
    with start_jvm(java, collector="g1") as other, Watch(other, env=env) as of_other, Watch(jvm, env=env) as twin:
        other.run("Background Dumps 500")
        assert figures(jvm, env=env) == PLAIN
    assert twin.report()["pauses"]["by_operation"]["ThreadDump"]["count"] == 3
    assert of_other.report()["work"]["class_loaders_unloaded"] == 0


def test_attaching_while_the_jvm_starts(jdk):
    with Jvm(java_command(jdk, collector="g1")) as jvm:
        with Watch(jvm) as watch:
            jvm.result()
            jvm.run("Dumps 3", "Churn 100")
    assert watch.report()["pauses"]["by_operation"]["ThreadDump"]["count"] == 3
    assert watch.report()["jit"]["c1"]["added"] > 0


def test_attaching_to_a_stopped_jvm(jvm):
    jvm.stop()
    with Watch(jvm) as watch:
        assert "State:\tT" in Path(f"/proc/{jvm.pid}/status").read_text()
        jvm.resume()
        jvm.run("Collect 1")
    assert watch.report()["pauses"]["gc_count"] == 1


def with_only(*capabilities):
    listed = ",".join(f"+{name}" for name in capabilities)
    return [*NOBODY, f"--inh-caps={listed}", f"--ambient-caps={listed}"]


def test_least_privilege_and_each_missing_capability_is_named(jvm, shared):
    needed = ["bpf", "perfmon", "sys_ptrace", "dac_read_search"]
    if "ok  quick detaching" not in jvmlag("doctor").stdout:
        needed = ["sys_admin", "sys_ptrace", "dac_read_search"]
    assert figures(jvm, prefix=with_only(*needed), program=shared / "jvmlag") == PLAIN
    for missing in set(needed) - {"sys_admin"}:
        result = subprocess.run(
            [*with_only(*set(needed) - {missing}), shared / "jvmlag", "stat", str(jvm.pid)],
            capture_output=True,
            text=True,
        )
        assert result.returncode == 1 and result.stderr.endswith(f"add CAP_{missing.upper()}\n")


def test_under_sudo_the_command_and_the_files_are_the_callers(java, shared):
    script = f"id -u; id -G; grep CapEff /proc/self/status; exec {java.tool('java')} -cp workloads Driver Collect"
    result = jvmlag(
        "report",
        "-o",
        shared / "report.html",
        "--record",
        shared / "run.jlag",
        "--",
        "sh",
        "-c",
        script,
        env={**os.environ, "SUDO_UID": "65534", "SUDO_GID": "65534"},
        cwd=shared,
    )
    assert result.stdout.split()[:4] == ["65534", "65534", "CapEff:", "0" * 16]
    assert [(shared / name).stat().st_uid for name in ("report.html", "run.jlag")] == [65534] * 2
    assert "System.gc()" in (shared / "report.html").read_text()


def test_link_is_not_followed_when_overwriting(jvm, tmp_path):
    (tmp_path / "precious").write_text("kept")
    (tmp_path / "out.jlag").symlink_to(tmp_path / "precious")
    assert "symbolic link" in complaint("record", jvm.pid, "-o", tmp_path / "out.jlag", "--force")
    assert (tmp_path / "precious").read_text() == "kept"
