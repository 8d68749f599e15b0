"""A virtual machine with one of Debian's kernels, a JDK and jvmlag. What may crash a kernel runs only in here."""
import os
import re
import shutil
import subprocess
import tarfile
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
BOOT_OPTIONS = "console=ttyS0 quiet panic=-1 oops=panic panic_on_warn=1 preempt=full"
SWAP_BYTES = 512 << 20
QEMU = "qemu-system-x86_64 -m 3000 -smp 2 -cpu max -display none -nic none -no-reboot"


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def kernel_image(version):
    suite, package = KERNELS[version]
    folder = CACHE / f"linux-{version}"
    if not folder.exists():
        run(ROOT / "scripts/fetch-debian", suite, folder, f"linux-image-cloud-amd64:{package}")
    return next(path for path in folder.glob("**/vmlinuz*") if path.is_file())


def libraries_of(program, preloaded=""):
    """As its own dynamic linker finds them, which for a JDK of Debian testing is not this machine's."""
    listing = run(program, env={"LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": preloaded})
    return set(re.findall(r"(?:^\t|=> )(/\S+)", listing, re.MULTILINE))


def fill_root(root, jdk):
    for folder in "bin", "proc", "sys", "dev", "tmp", "results":
        (root / folder).mkdir(parents=True)
    unused = shutil.ignore_patterns("jmods", "legal", "man", "docs", "src.zip", "classes_*.jsa", "cacerts")
    shutil.copytree(jdk.home, root / "jdk", ignore=unused)
    shutil.copytree(WORKLOADS, root / "workloads")
    shutil.copy(ROOT / "tests/vm/init", root)
    programs = {"jvmlag": JVMLAG, "list_stacks": BUILD / "list_stacks"}
    for name, source in {**programs, "busybox": shutil.which("busybox")}.items():
        shutil.copy(source, root / "bin" / name)
    for library in libraries_of(jdk.tool("java"), jdk.libjvm).union(*map(libraries_of, programs.values())):
        if not Path(library).is_relative_to(jdk.home):
            run("cp", "-L", "--parents", library, root)


def boot(folder, version, jdk, scenario, patience_s=900, **variables):
    """Runs a shell script of this folder with these variables. Returns the folder of the files that it has made."""
    root, console, archive = folder / "root", folder / "console", folder / "results.tar.gz"
    fill_root(root, jdk)
    settings = "".join(f"{name}='{value}'\n" for name, value in variables.items())
    (root / "scenario").write_text(settings + (ROOT / "tests/vm" / scenario).read_text())
    run("sh", "-c", "find . | cpio --quiet -o -H newc > ../initramfs", cwd=root)
    shutil.rmtree(root)
    files = ["-kernel", kernel_image(version), "-initrd", folder / "initramfs"]
    with open(folder / "swap", "w") as swap:
        swap.truncate(SWAP_BYTES)
    files += ["-drive", f"file={folder}/swap,format=raw,if=none,id=swap", "-device", "nvme,serial=swap,drive=swap"]
    ports = ["-serial", f"file:{console}", "-serial", f"file:{archive}"]
    try:
        run(*QEMU.split(), *files, *ports, "-append", BOOT_OPTIONS, stdin=subprocess.DEVNULL, timeout=patience_s)
    finally:
        (folder / "initramfs").unlink()
        (folder / "swap").unlink()
    assert archive.stat().st_size, "the machine crashed:\n" + console.read_text(errors="replace")[-8000:]
    with tarfile.open(archive) as results:
        results.extractall(folder / "results")
    return folder / "results"
