"""Each way of installing gives a jvmlag that attaches to a JVM from outside the checkout."""
import os
import shutil
import subprocess

import pytest

from harness import BUILD, ROOT, Watch


def run(*command, **options):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    result = subprocess.run(command, text=True, capture_output=True, env=environment, **options)
    assert result.returncode == 0, (result.stdout + result.stderr)[-3000:]
    return result.stdout


def attaches(program, jvm):
    with Watch(jvm, program=program, cwd="/") as watch:
        jvm.run("Dumps 2")
    return watch.report()["pauses"]["by_operation"]["ThreadDump"]["count"] == 2


def test_demo_names_a_cause(java):
    assert "Thread report-builder" in run("make", "-s", "demo", cwd=ROOT)


def test_install_honours_prefix_and_destdir(jvm, tmp_path):
    run("make", "install", "PREFIX=/opt/tools", f"DESTDIR={tmp_path}", cwd=ROOT)
    prefix = tmp_path / "opt/tools"
    assert attaches(prefix / "bin/jvmlag", jvm)
    assert "Longest acceptable pause" in (prefix / "share/man/man1/jvmlag.1").read_text()

    def completed(*words):
        return run(
            "bash",
            "-c",
            'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _jvmlag "$1"; echo ${COMPREPLY[@]}',
            prefix / "share/bash-completion/completions/jvmlag",
            prefix / "bin/jvmlag",
            *words,
        ).split()

    assert completed("re") == ["record", "report"] and completed("events", "--m") == ["--max-slice", "--min"]
    assert completed("stat", "--cards", "a") == ["all"]
    run("zsh", "-n", prefix / "share/zsh/site-functions/_jvmlag")


def test_static_build_works_in_an_empty_root(jvm, tmp_path):
    run("make", "static", cwd=ROOT)
    shutil.copy(BUILD / "jvmlag-static", tmp_path / "jvmlag")
    script = f"""mkdir proc sys && mount --rbind /proc proc && mount --rbind /sys sys &&
                 chroot . /jvmlag record {jvm.pid} -d 500ms -o run.jlag && chroot . /jvmlag report run.jlag"""
    jvm.run("Background Collect 100000 20")
    assert "System.gc()" in run("unshare", "--mount", "sh", "-c", script, cwd=tmp_path)


def test_package_from_a_fresh_clone_passes_lintian(jvm, tmp_path):
    if not (ROOT / ".git").exists() or not shutil.which("lintian"):
        pytest.skip("it takes a git checkout, and lintian")
    run("git", "-c", "safe.directory=*", "clone", "-q", ROOT.as_uri(), tmp_path / "clone")
    run("make", "deb", cwd=tmp_path / "clone")
    package = next(tmp_path.glob("clone/build/*.deb"))
    assert run("lintian", "--allow-root", "--fail-on", "error,warning", package) == ""
    run("dpkg-deb", "-R", package, tmp_path / "root")
    assert attaches(tmp_path / "root/usr/bin/jvmlag", jvm)
    assert {unit.name for unit in tmp_path.glob("root/**/*.service")} == {"jvmlag.service", "jvmlag-record@.service"}
    assert "debian-installed" in (tmp_path / "root/DEBIAN/postinst").read_text()
