"""We are root: no process may turn that against another process, or against a file that is not ours."""
import contextlib
import ctypes
import os
import shutil
import signal
import stat
import struct
import subprocess
import threading
from pathlib import Path

import pytest

from exporter import Exporter
from harness import JVMLAG, MB, Watch, await_no_breakpoints, changed_code_bytes, complaint, start_jvm, wait_until
from libraries import private_copy, stripped_copy, with_mount

DEBUG_LINK = "--add-gnu-debuglink=libjvm.debug"


def is_counted(exporter, jvm):
    """Causes two pauses, and waits until the exporter has counted them. It must show no other JVM."""

    def pauses():
        return sum(exporter.values("pauses_total"))

    before = pauses()
    jvm.run("Dumps 1")
    return wait_until(lambda: pauses() >= before + 2, "the pauses", 10)


@pytest.mark.parametrize("order", [1, -1], ids=["owner-first", "owner-last"])
def test_one_jvms_debug_file_places_no_probe_in_another(java, tmp_path, order):
    jdk = stripped_copy(java, tmp_path, DEBUG_LINK)
    (jdk.libjvm.parent / ".debug").mkdir()
    with start_jvm(jdk, prefix=with_mount(tmp_path, jdk.libjvm.parent / ".debug")) as owner, start_jvm(jdk) as other:
        with Watch(other):
            usdt_sites = changed_code_bytes(other.pid)
        await_no_breakpoints(other.pid)
        with Exporter(*[owner.pid, other.pid][::order]):
            assert changed_code_bytes(other.pid) == usdt_sites < changed_code_bytes(owner.pid)


@contextlib.contextmanager
def fuse_mount(source, place, *prefix):
    """Yields the server, which a test may stop. No read is answered from the kernel's cache."""
    if not shutil.which("bindfs") or not Path("/dev/fuse").exists():
        pytest.skip("it takes bindfs and /dev/fuse")
    place.mkdir()
    # With FUSE 2, direct I/O is an option of any mount. With FUSE 3, it is an option of bindfs itself.
    is_fuse_3 = "libfuse3" in subprocess.check_output(["ldd", shutil.which("bindfs")], text=True)
    uncached = "--direct-io" if is_fuse_3 else "-odirect_io"
    with subprocess.Popen([*prefix, "bindfs", "-f", uncached, source, place]) as server:
        try:
            wait_until(lambda: f" {place} " in Path("/proc/self/mountinfo").read_text(), "the mount")
            yield server
        finally:
            server.kill()
            subprocess.run(["umount", "--lazy", place], check=True)


@contextlib.contextmanager
def hung(server):
    server.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.send_signal(signal.SIGCONT)


def test_debug_file_that_never_answers_holds_up_no_other_jvm(java, tmp_path):
    jdk = stripped_copy(java, tmp_path, DEBUG_LINK)
    with fuse_mount(tmp_path, jdk.libjvm.parent / ".debug") as server, hung(server):
        with Exporter("--all", "-i", "100ms") as exporter, start_jvm(jdk, prefix=exporter.beside):
            wait_until(lambda: exporter.values("jvms") == [0, 1], "the first JVM to block")
            with start_jvm(java, prefix=exporter.beside) as healthy:
                wait_until(lambda: exporter.values("jvms") == [1, 1], "the second JVM")
                assert is_counted(exporter, healthy) and exporter.messages.count("is left out") == 1
                # The exporter must still end when it is told to.
                os.kill(exporter.pid, signal.SIGTERM)
                assert exporter.process.wait(10) == 0


def test_library_that_stops_answering_hides_only_its_own_jvm_and_only_meanwhile(java, jvm, tmp_path):
    jdk = private_copy(java, tmp_path / "jdk")
    folder = jdk.libjvm.parent
    with fuse_mount(folder.rename(tmp_path / "server"), folder) as server, start_jvm(jdk) as blocked:
        with Exporter(blocked.pid, jvm.pid, "-i", "100ms") as exporter:
            os.kill(exporter.pid, signal.SIGSTOP)
            blocked.run("Dumps 1")
            with hung(server):
                # The exporter goes on to read the name of each pause's operation from the library.
                os.kill(exporter.pid, signal.SIGCONT)
                wait_until(lambda: exporter.values("jvms") == [1, 1], "the JVM to block")
                assert f'pid="{blocked.pid}"' not in exporter.get() and is_counted(exporter, jvm)
            wait_until(lambda: sum(exporter.values("pauses_total", f'pid="{blocked.pid}"')) >= 2, "its pauses")
            assert exporter.values("jvms") == [2, 0]


def test_library_on_a_users_fuse_mount_is_not_probed(java, tmp_path):
    jdk = private_copy(java, tmp_path / "jdk")
    folder = jdk.libjvm.parent
    with fuse_mount(folder.rename(tmp_path / "server"), folder, "setpriv", "--ruid=65534"), start_jvm(jdk) as jvm:
        assert "user_id=65534" in Path("/proc/self/mountinfo").read_text()
        assert "a user's FUSE mount" in complaint("stat", jvm.pid)


def inflate_symbol_table(library, symbols, name_bytes):
    """Makes the section headers claim these sizes, and lengthens the file so that the sections fit."""
    with open(library, "r+b") as file:
        first, count = struct.unpack("<40xQ12xH", file.read(62))
        file.seek(first)
        headers = [struct.unpack("<4xI32xI20x", file.read(64)) for _ in range(count)]
        table = next(index for index, (kind, _) in enumerate(headers) if kind == 2)
        for section, size in (table, 24 * symbols), (headers[table][1], name_bytes):
            file.seek(first + 64 * section + 32)
            file.write(struct.pack("<Q", size))
        file.truncate(4096 * MB)


def peak_and_read_bytes(jvm):
    with Watch(jvm) as watch:
        status, io = (Path(f"/proc/{watch.process.pid}/{name}").read_text().split() for name in ("status", "io"))
    return 1024 * int(status[status.index("VmHWM:") + 1]), int(io[io.index("rchar:") + 1])


@pytest.mark.parametrize("symbols, name_bytes", [(256 << 10, 32 * MB), (2 << 20, 128 * MB)], ids=["largest", "larger"])
def test_huge_symbol_table_takes_little_memory(java, jvm, tmp_path, symbols, name_bytes):
    jdk = private_copy(java, tmp_path / "jdk")
    inflate_symbol_table(jdk.libjvm, symbols, name_bytes)
    with start_jvm(jdk, collector="g1") as inflated:
        assert peak_and_read_bytes(inflated)[0] < peak_and_read_bytes(jvm)[0] + 8 * MB


def test_huge_debug_files_are_not_all_checksummed(java, tmp_path):
    jdk = stripped_copy(java, tmp_path, DEBUG_LINK, "--remove-section=.note.gnu.build-id")
    (jdk.libjvm.parent / ".debug").mkdir()
    for place in ".", ".debug":
        os.truncate(shutil.copy(tmp_path / "libjvm.debug", jdk.libjvm.parent / place), 600 * MB)
    with start_jvm(jdk) as jvm:
        assert 600 * MB < peak_and_read_bytes(jvm)[1] < 700 * MB


def test_one_jvms_storm_loses_no_event_of_another(java, jvm):
    with start_jvm(java) as stormy, Exporter(stormy.pid, jvm.pid, "-i", "100ms") as exporter:
        os.kill(exporter.pid, signal.SIGSTOP)
        stormy.run("Safepoints 12000")
        jvm.run("Dumps 5")
        os.kill(exporter.pid, signal.SIGCONT)
        wait_until(lambda: sum(exporter.values("lost_events_total", f'pid="{stormy.pid}"')) > 5000, "the loss")
        wait_until(lambda: sum(exporter.values("pauses_total", f'pid="{jvm.pid}"')) >= 10, "the pauses")
        assert exporter.values("lost_events_total", f'pid="{jvm.pid}"') == [0]


@pytest.mark.parametrize("force", [[], ["--force"]], ids=["", "forced"])
@pytest.mark.parametrize("name", ["out", "out.1"])
@pytest.mark.parametrize("kind", ["device", "fifo", "link"])
def test_rotation_replaces_nothing_but_files(jvm, tmp_path, kind, name, force):
    path = tmp_path / name
    if kind == "link":
        os.mknod(tmp_path / "null", stat.S_IFCHR | 0o666, os.stat("/dev/null").st_rdev)
        path.symlink_to("null")
    else:
        os.mknod(path, stat.S_IFIFO if kind == "fifo" else stat.S_IFCHR, os.stat("/dev/null").st_rdev)
    before = {entry.name: entry.lstat() for entry in tmp_path.iterdir()}
    assert "not a regular file" in complaint("record", jvm.pid, "-o", tmp_path / "out", "--rotate", "1k", *force)
    assert {entry.name: entry.lstat()[:4] for entry in tmp_path.iterdir()} == {n: s[:4] for n, s in before.items()}


def test_rotation_stays_in_its_folder_when_a_link_takes_its_place(jvm, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir(), theirs.mkdir()
    (theirs / "out").write_text("kept")
    jvm.run("Background Verify 100000000")
    with subprocess.Popen([JVMLAG, "record", str(jvm.pid), "-o", ours / "out", "--rotate", "1k"]) as recorder:
        wait_until((ours / "out.1").exists, "a rotation")
        moved = ours.rename(tmp_path / "moved")
        ours.symlink_to(theirs)
        files = len(list(moved.iterdir()))
        wait_until(lambda: len(list(moved.iterdir())) > files + 1, "two more rotations")
        recorder.terminate()
    assert recorder.returncode == 0 and [path.read_text() for path in theirs.iterdir()] == ["kept"]


def test_link_that_is_swapped_in_is_never_written_through(tmp_path):
    precious, out, link = tmp_path / "precious", tmp_path / "out", tmp_path / "link"
    precious.write_text("kept")
    out.symlink_to("/dev/null"), link.symlink_to(precious)
    recording = next((Path(__file__).parents[1] / "fixtures").glob("*.jlag"))
    done, rename_exchange, here = threading.Event(), 2, -100

    def swap():
        renameat2 = ctypes.CDLL(None).renameat2
        while not done.is_set():
            renameat2(here, bytes(out), here, bytes(link), rename_exchange)

    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        command = [JVMLAG, "doctor", recording, "-o", out]
        codes = {subprocess.run(command, capture_output=True).returncode for _ in range(300)}
    finally:
        done.set()
        swapper.join()
    assert codes == {0, 1} and precious.read_text() == "kept"
