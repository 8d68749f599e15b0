"""A virtual machine with one of Debian's kernels, a JDK and jvmlag. What may crash a kernel runs only in here."""
import os
import re
import shutil
import subprocess
import tarfile
from collections import namedtuple
from pathlib import Path

from harness import BUILD, JVMLAG, ROOT, WORKLOADS

CACHE = Path(os.environ.get("JVMLAG_KERNEL_CACHE", "/var/cache/jvmlag"))
# The Debian release that has each kernel, and how the package with its image is named there.
KERNELS = {
    "5.10": ("bullseye", "linux-image-5"),
    "6.1": ("bookworm", "linux-image-6"),
    "6.12": ("trixie", "linux-image-6"),
    "newest": ("testing", "linux-binary-[0-9]"),
}
# An oops or a warning ends the machine at once, and leaves its trace on the console.
BOOT_OPTIONS = "quiet panic=-1 oops=panic panic_on_warn=1 preempt=full"
# The kernel patches its own code, by way of a breakpoint: at boot, and later for a first quota or tracepoint. Before
# qemu 8.1 ("accel/tcg: Always lock pages before translation"), a CPU often keeps that breakpoint, and hangs or oopses.
OLDEST_QEMU = (8, 1)
# A rarer race of the same kind remains, so the second CPU waits until `init` starts it, when most patches are made.
ONE_CPU_AT_BOOT = "maxcpus=1"
QEMU_OPTIONS = "-m 3000 -smp 2 -display none -nic none -no-reboot"
SWAP_BYTES = 512 << 20
UNUSED_IN_JDK = shutil.ignore_patterns("jmods", "legal", "man", "docs", "src.zip", "classes_*.jsa", "cacerts")

# The results leave through a serial port on the PCI bus, whose name depends on the ports before it.
Board = namedtuple("Board", "architecture qemu console results_port")
AMD64 = Board("amd64", "qemu-system-x86_64 -cpu max", "ttyS0", "ttyS1")
# The old processor has neither atomic instructions nor signed return addresses. The new has both, and landing pads.
OLD_ARM64 = Board("arm64", "qemu-system-aarch64 -machine virt -cpu cortex-a72", "ttyAMA0", "ttyS0")
NEW_ARM64 = OLD_ARM64._replace(qemu="qemu-system-aarch64 -machine virt -cpu max,pauth-impdef=on,sve=off")


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def from_debian(name, suite, architecture, *packages):
    folder = CACHE / f"{name}-{architecture}"
    if not folder.exists():
        run(ROOT / "scripts/fetch-debian", suite, folder, *packages, env={**os.environ, "ARCH": architecture})
    return folder


def kernel_image(version, architecture):
    suite, package = KERNELS[version]
    folder = from_debian(f"linux-{version}", suite, architecture, f"linux-image-cloud-{architecture}:{package}")
    return next(path for path in folder.glob("**/vmlinuz*") if path.is_file())


def emulator(board):
    """The start of qemu's command line. In place of Debian 12's qemu, which is too old, it runs the backport."""
    program, *options = board.qemu.split()
    version = re.search(r"version (\d+)\.(\d+)", run(program, "--version"))
    if tuple(map(int, version.groups())) >= OLDEST_QEMU:
        return [program, *options]
    packages = "qemu-system-x86", "qemu-system-arm", "qemu-system-common"
    folder = from_debian("qemu", "bookworm-backports", run("dpkg", "--print-architecture").strip(), *packages)
    return ["env", f"QEMU_MODULE_DIR={next(folder.glob('usr/lib/*/qemu'))}", folder / "usr/bin" / program, *options]


def libraries_of(program, preloaded=""):
    """Asks the program's own dynamic linker, which for a JDK of Debian testing is not the host's."""
    listing = run(program, env={"LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": preloaded})
    return set(re.findall(r"(?:^\t|=> )(/\S+)", listing, re.MULTILINE))


def fill_from_here(root, jdk, program):
    shutil.copytree(jdk.home, root / "jdk", ignore=UNUSED_IN_JDK)
    (root / "bin").mkdir()
    # Busybox has a setpriv of its own, which can do less.
    programs = {"jvmlag": program, "confine": shutil.which("setpriv")}
    programs |= {name: BUILD / name for name in ("list_stacks", "reads_wild_addresses")}
    for name, source in {**programs, "busybox": shutil.which("busybox")}.items():
        shutil.copy(source, root / "bin" / name)
    dynamic = programs["list_stacks"], programs["confine"]
    # jvmlag loads Capstone only when it needs it.
    capstone = f"libcapstone.so.{run('pkg-config', '--modversion', 'capstone').split('.')[0]}"
    needed = libraries_of(jdk.tool("java"), jdk.libjvm) | libraries_of(JVMLAG, capstone)
    for library in needed.union(*map(libraries_of, dynamic)):
        if not Path(library).is_relative_to(jdk.home):
            run("cp", "-L", "--parents", library, root)


def fill_for_arm64(root, suite, release):
    packages = f"openjdk-{release}-jre-headless", "libc6", "libstdc++6", "libgcc-s1", "zlib1g", "busybox-static"
    fetched = from_debian(f"{suite}-{release}", suite, "arm64", *packages)
    shutil.copytree(fetched, root, symlinks=True, ignore=shutil.ignore_patterns("share", "gconv", "classes_*.jsa"))
    for folder in "bin", "lib":
        if not (root / folder).exists():
            (root / folder).symlink_to(f"usr/{folder}")
    (root / "jdk").symlink_to(f"usr/lib/jvm/java-{release}-openjdk-arm64")
    shutil.copy(BUILD / "arm64/jvmlag-static", root / "bin/jvmlag")


def add_scenario(root, scenario, variables):
    for folder in "proc", "sys", "dev", "tmp", "results":
        (root / folder).mkdir(exist_ok=True)
    (root / "tmp").chmod(0o1777)
    shutil.copytree(WORKLOADS, root / "workloads")
    for name in "init", "run-scenario":
        shutil.copy(ROOT / "tests/vm" / name, root)
    settings = "".join(f"{name}='{value}'\n" for name, value in variables.items())
    (root / "scenario").write_text(settings + (ROOT / "tests/vm" / scenario).read_text())


def power_on(folder, board, version, patience_s, options="", *more):
    """The machine has one disk, the file `disk` in the folder. Returns the folder of the files that it has made."""
    console, archive = folder / "console", folder / "results.tar.gz"
    command = [*emulator(board), *QEMU_OPTIONS.split(), *more, "-kernel", kernel_image(version, board.architecture)]
    command += ["-drive", f"file={folder}/disk,format=raw,if=none,id=disk", "-device", "nvme,serial=disk,drive=disk"]
    command += ["-serial", f"file:{console}", "-chardev", f"file,id=results,path={archive}"]
    command += ["-device", "pci-serial,chardev=results"]
    command += ["-append", f"console={board.console} results_port={board.results_port} {BOOT_OPTIONS} {options}"]
    try:
        run(*command, stdin=subprocess.DEVNULL, timeout=patience_s)
    finally:
        (folder / "disk").unlink()
    assert archive.stat().st_size, "the machine crashed:\n" + console.read_text(errors="replace")[-8000:]
    with tarfile.open(archive) as results:
        results.extractall(folder / "results")
    return folder / "results"


def boot_root(folder, board, version, scenario, patience_s=900, **variables):
    """Boots from the files in `folder`/root, and runs a script of tests/vm with the variables. The disk is for swap."""
    add_scenario(folder / "root", scenario, variables)
    run("sh", "-c", "find . | cpio --quiet -o -H newc > ../initramfs", cwd=folder / "root")
    shutil.rmtree(folder / "root")
    with open(folder / "disk", "w") as disk:
        disk.truncate(SWAP_BYTES)
    try:
        return power_on(folder, board, version, patience_s, ONE_CPU_AT_BOOT, "-initrd", folder / "initramfs")
    finally:
        (folder / "initramfs").unlink()


def boot(folder, version, jdk, scenario, patience_s=900, program=JVMLAG, **variables):
    fill_from_here(folder / "root", jdk, program)
    return boot_root(folder, AMD64, version, scenario, patience_s, **variables)
