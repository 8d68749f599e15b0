"""Plain `make` on an arm64 machine in qemu. The kernel tests run only what is cross-built."""
import subprocess

from harness import Recording
from machine import OLD_ARM64, boot_root
from roots import add_checkout, make_root

TOOLS = "busybox-static", "make", "gcc", "clang", "bpftool", "pkg-config", "openjdk-17-jre-headless"
LIBRARIES = "libc6", "libbpf", "libelf", "zlib1g", "libjson-c", "libevent", "libcapstone", "libncurses"


def test_make_builds_a_program_that_works(tmp_path):
    root = tmp_path / "root"
    make_root(root, "bookworm", *TOOLS, *(f"{name}-dev" for name in LIBRARIES), foreign="arm64")
    subprocess.run(["rm", "-rf", root / "var", root / "usr/share/doc", root / "usr/share/locale"], check=True)
    (root / "usr/bin/cc").symlink_to("gcc")
    (root / "jdk").symlink_to("usr/lib/jvm/java-17-openjdk-arm64")
    add_checkout(root)
    results = boot_root(tmp_path, OLD_ARM64, "6.1", "build.sh", patience_s=3600)
    assert (results / "code").read_text() == "0\n", (results / "said").read_text()
    pauses = Recording(results / "run.jlag").events("pause")
    assert [pause["cause"] for pause in pauses].count("System.gc()") == 2
