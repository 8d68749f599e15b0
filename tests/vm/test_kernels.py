"""Boots Debian's kernels in qemu, for both ways of attaching and for the old verifiers."""
import os
import re
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

import pytest

from harness import BUILD, JVMLAG, WORKLOADS, of_type, parse_lines
from jdks import hotspots

CACHE = Path(os.environ.get("JVMLAG_KERNEL_CACHE", BUILD / "kernels"))
# With the Debian release that has each, and whether it has uprobe_multi and bpf_loop.
KERNELS = {"5.10": ("bullseye", False, False), "6.1": ("bookworm", False, True), "6.12": ("trixie", True, True)}


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def kernel_image(version):
    """From the mirror that this machine's apt uses, with lists of its own."""
    folder = CACHE / version
    if not list(folder.glob("boot/vmlinuz-*")):
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        mirror = re.search(r"\S+/debian/?$", run("apt-get", "indextargets", "--format", "$(REPO_URI)"), re.MULTILINE)[0]
        (folder / "sources.list").write_text(
            f"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirror} {KERNELS[version][0]} main\n"
        )
        own = [
            "-o",
            f"Dir::Etc::SourceList={folder}/sources.list",
            "-o",
            "Dir::Etc::SourceParts=/nonexistent",
            "-o",
            f"Dir::State::Lists={folder}/lists",
            "-o",
            f"Dir::Cache={folder}",
            "-o",
            "Dir::State::Status=/dev/null",
            "-o",
            "APT::Sandbox::User=root",
        ]
        run("apt-get", *own, "update")
        package = re.search(r"Depends: (linux-image\S+)", run("apt-cache", *own, "depends", "linux-image-cloud-amd64"))[
            1
        ]
        run("apt-get", *own, "download", package, cwd=folder)
        run("sh", "-c", "dpkg-deb --fsys-tarfile *.deb | tar x ./boot && rm -r *.deb lists", cwd=folder)
    return next(folder.glob(f"boot/vmlinuz-{version}.*"))


@pytest.fixture(scope="module")
def initramfs(tmp_path_factory):
    root = tmp_path_factory.mktemp("vm") / "root"
    run(hotspots()[0].tool("jlink"), "--add-modules", "java.management", "--output", root / "jdk")
    for folder in "bin", "proc", "sys", "dev", "tmp":
        (root / folder).mkdir()
    shutil.copytree(WORKLOADS, root / "workloads")
    for source, name in (
        (JVMLAG, "jvmlag"),
        (Path(__file__).parent / "init", "init"),
        (shutil.which("busybox"), "bin/busybox"),
    ):
        shutil.copy(source, root / name)
    programs = [JVMLAG, root / "jdk/bin/java", root / "jdk/lib/server/libjvm.so"]
    for library in set(re.findall(r"\s(/(?:usr/)?lib\S+) \(", run("ldd", *programs))):
        run("cp", "-L", "--parents", library, root)
    run("sh", "-c", "find . | cpio --quiet -o -H newc > ../initramfs", cwd=root)
    return root.parent / "initramfs"


@pytest.mark.parametrize("version", KERNELS)
def test_attach(initramfs, version):
    _, has_multi, has_loops = KERNELS[version]
    console = run(
        "qemu-system-x86_64",
        "-m",
        "1500",
        "-smp",
        "2",
        "-nographic",
        "-nic",
        "none",
        "-no-reboot",
        "-kernel",
        kernel_image(version),
        "-initrd",
        initramfs,
        "-append",
        "console=ttyS0 quiet panic=-1",
        stdin=subprocess.DEVNULL,
        timeout=600,
        errors="replace",
    )
    assert "jvmlag: attached" in console, console[-5000:]
    doctor, events, (report,) = (
        parse_lines("\n".join(re.findall(rf"{name} ({{.*)", console))) for name in ("doctor", "events", "report")
    )
    assert [check["ok"] for check in doctor] == [True, True, True, has_multi, has_loops]
    pauses = of_type(events, "pause")
    assert "".join(f"{pause['duration_ns']}," for pause in pauses) in "".join(
        f"{total}," for total in re.findall(r"log .*Total: (\d+) ns", console)
    )
    assert report["pauses"]["by_operation"]["ThreadDump"]["count"] == 3
    assert report["work"]["class_loaders_unloaded"] == 7 and report["jit"]["c1"]["added"] > 0
    assert report["cards"]["scan"]["cards"] > 0 if has_loops else "5.17" in report["target"]["missing"]["cards"]
    assert all(pause["cpu_wait_ns"] is not None for pause in pauses)

    # The wall clock was set an hour on: times follow it, and lengths do not.
    first, last = (datetime.fromisoformat(pause["time"][:-1]) for pause in (pauses[0], pauses[-1]))
    elapsed_s = (pauses[-1]["start_ns"] - pauses[0]["start_ns"]) / 1e9
    assert (last - first).total_seconds() - elapsed_s == pytest.approx(3600, abs=5) and elapsed_s < 300
