"""The README's commands, and the other ways to build, in a clean root of each Debian release."""
import subprocess

import pytest

from harness import start_jvm
from jdks import hotspots
from machine import boot
from roots import add_checkout, inside, make_root
from test_packaging import attaches

SUITES = {"debian-12": "bookworm", "debian-13": "trixie", "debian-testing": "testing"}


def run(root, script):
    environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/bin", "HOME": "/root", "LANG": "C.UTF-8"}
    result = subprocess.run(
        [*inside(root), "sh", "-ec", f"cd /checkout; {script}"], env=environment, text=True, capture_output=True
    )
    assert result.returncode == 0, result.stdout[-25000:] + result.stderr[-5000:]
    return result.stdout


@pytest.fixture(scope="module", params=SUITES)
def root(request, tmp_path_factory):
    """Gives a clean root in which the README's first command has run."""
    folder = tmp_path_factory.mktemp("root")
    make_root(folder, SUITES[request.param], "make", "mount")
    add_checkout(folder)
    try:
        assert "Thread report-builder" in run(folder, "make demo")
        yield folder
    finally:
        subprocess.run(["rm", "-rf", "--one-file-system", folder], check=True)


def test_install_follows_the_demo(root):
    assert "jvmlag" in run(root, "make -s install; jvmlag --version; test -s /usr/local/share/man/man1/jvmlag.1")


def test_static_build_attaches_here_and_on_the_oldest_kernel(root, tmp_path):
    run(root, "make static")
    program = root / "checkout/build/jvmlag-static"
    with start_jvm(hotspots()[0]) as jvm:
        assert attaches(program, jvm)
    results = boot(tmp_path, "5.10", hotspots()[0], "stacks.sh", program=program)
    assert "on_plain_site" in (results / "stacks").read_text()


def test_package_installs_and_works(root):
    # The package needs systemd-sysusers, for which apt would otherwise install all of systemd.
    run(
        root,
        "scripts/packages install deb; make deb; apt-get install -y systemd-standalone-sysusers ./build/jvmlag_*.deb",
    )
    report = run(root, "/usr/bin/jvmlag report -- java -cp build/workloads Driver 'Collect 2'")
    assert "System.gc()" in report
    run(root, "apt-get purge -y jvmlag systemd-standalone-sysusers; test ! -e /usr/bin/jvmlag")


def test_tests_pass(root):
    """This is the README's second command."""
    run(root, "make test")


def test_too_old_a_libbpf_is_named_before_anything_is_installed(tmp_path):
    """Debian 11 has libbpf 0.3. Ubuntu 22.04, with 0.5, is too old as well."""
    make_root(tmp_path / "root", "bullseye", "make", "mount")
    add_checkout(tmp_path / "root")
    said = run(tmp_path / "root", "! make -s demo 2>&1; ! command -v clang").splitlines()
    assert "needs 1.0 or later" in said[0] and "make static" in said[0] and len(said) == 2
