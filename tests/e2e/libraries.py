"""Private copies of a JDK, whose libjvm.so a test may strip, damage or move."""
import re
import shutil
import subprocess

from jdks import Jdk


def private_copy(jdk, home):
    """The copy consists of symbolic links, except for the files by whose place a JDK finds its home."""
    subprocess.run(["cp", "-rs", jdk.home, home], check=True)
    copy = Jdk(home, jdk.release, False)
    for path in home / "bin/java", *home.glob("**/libjli.so"), copy.libjvm:
        original = path.resolve()
        path.unlink()
        shutil.copy(original, path)
    return copy


def stripped_copy(jdk, folder, *objcopy):
    """Makes a copy with a stripped libjvm.so, and leaves the symbols in libjvm.debug in the folder."""
    copy = private_copy(jdk, folder / "jdk")
    subprocess.run(["objcopy", "--only-keep-debug", copy.libjvm, folder / "libjvm.debug"], check=True)
    subprocess.run(
        ["objcopy", "--strip-all", "--remove-section=.gnu_debuglink", *objcopy, copy.libjvm], check=True, cwd=folder
    )
    return copy


def copy_as_if_inlined(jdk, folder, symbol_prefix):
    """
    Makes a copy in which a function seems to have been inlined: its symbol exists, but a probe there is never hit.
    For that, the symbol is moved to the JVM's crash handler.
    """
    copy = private_copy(jdk, folder / "jdk")
    symbols = subprocess.check_output(["nm", copy.libjvm], text=True)
    real, idle = (
        re.search(rf"{name}\w*$", symbols, re.MULTILINE)[0] for name in (symbol_prefix, "_ZN7VMError14report_and_die")
    )
    subprocess.run(["objcopy", f"--redefine-sym={real}=gone", f"--redefine-sym={idle}={real}", copy.libjvm], check=True)
    return copy


def with_mount(source, place):
    """Returns a prefix for a command, which then sees `source` mounted at `place`. No other process sees that."""
    return ["unshare", "--mount", "sh", "-c", f'mount --bind {source} {place} && exec "$@"', "sh"]
