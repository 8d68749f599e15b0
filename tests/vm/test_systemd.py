"""The Debian package, installed in a clean root that boots with systemd."""
import os
import platform
import re
import shutil

from harness import BUILD, ROOT, Recording
from jdks import hotspots
from libraries import stripped_copy
from machine import AMD64, UNUSED_IN_JDK, add_scenario, power_on, run
from roots import make_root

SCENARIO_UNIT = "[Unit]\nAfter=basic.target\n[Service]\nExecStart=/run-scenario\nStandardOutput=journal+console\n"


def test_units_watch_another_users_jvm_whose_symbols_are_in_a_debug_file(tmp_path):
    run("make", "-s", "deb", cwd=ROOT, env={name: value for name, value in os.environ.items() if "MAKE" not in name})
    root, package = tmp_path / "root", max(BUILD.glob("jvmlag_*.deb"), key=os.path.getmtime)
    depends = [each.split()[0] for each in run("dpkg-deb", "-f", package, "Depends").split(",")]
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    make_root(root, suite, "systemd-sysv", "busybox", *depends)
    shutil.copy(package, root / "jvmlag.deb")
    home = root / "home/user"
    home.mkdir(mode=0o700)
    jdk = stripped_copy(hotspots()[0], tmp_path, "--add-gnu-debuglink=libjvm.debug")
    shutil.move(tmp_path / "libjvm.debug", jdk.libjvm.parent)
    shutil.copytree(jdk.home, home / "jdk", ignore=UNUSED_IN_JDK)
    run("chown", "-R", "1000", home)
    (root / "etc/systemd/system/scenario.service").write_text(SCENARIO_UNIT)
    add_scenario(root, "units.sh", {})
    run("mkfs.ext4", "-q", "-d", root, tmp_path / "disk", "2G")
    shutil.rmtree(root)

    results = power_on(tmp_path, AMD64, "6.1", 900, "root=/dev/nvme0n1 rootwait rw systemd.unit=scenario.service")
    metrics, journal = (results / "metrics").read_text(), (results / "journal").read_text()
    assert (results / "after-installing").read_text() == "inactive\n", (results / "installing").read_text()
    # These two metrics need symbols, so they show that the debug file was found.
    assert re.search(r"^jvmlag_collections_total.*System.gc.* 2$", metrics, re.MULTILINE), journal
    assert "jvmlag_jit_queue_size{" in metrics, journal
    assert "0" not in (results / "user").read_text().split()
    assert (results / "ends").read_text().split() == ["success", "success"], journal
    report = Recording(results / "Driver.jlag").report()
    assert report["pauses"]["gc_count"] == 2 and report["jit"]["c1"] and not report["truncated"]
