"""The JDKs that the tests run on, and the collectors that each has."""
import functools
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

EXPERIMENTAL = "-XX:+UnlockExperimentalVMOptions"
COLLECTORS = {
    "serial": ["-XX:+UseSerialGC"],
    "parallel": ["-XX:+UseParallelGC"],
    "cms": ["-XX:+UseConcMarkSweepGC"],
    "g1": ["-XX:+UseG1GC"],
    "zgc": [EXPERIMENTAL, "-XX:+UseZGC"],
    "zgc-generational": ["-XX:+UseZGC", "-XX:+ZGenerational"],
    "shenandoah": [EXPERIMENTAL, "-XX:+UseShenandoahGC"],
    "shenandoah-generational": [EXPERIMENTAL, "-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"],
    "epsilon": [EXPERIMENTAL, "-XX:+UseEpsilonGC"],
}


@dataclass(frozen=True)
class Jdk:
    home: Path
    release: int
    is_openj9: bool

    @property
    def name(self):
        return next(part for part in reversed(self.home.parts) if part not in ("lib", "jvm"))

    @property
    def libjvm(self):
        return next(self.home.glob("**/server/libjvm.so"))

    def tool(self, name):
        return str(self.home / "bin" / name)

    def kernel_name(self, thread_name):
        """From JDK 26 on, the kernel gets a long name's first seven bytes and its last six."""
        # The JVM's modified UTF-8 encodes each half of a surrogate pair by itself.
        halves = memoryview(thread_name.encode("utf-16")).cast("H")[1:]
        name = "".join(map(chr, halves)).encode(errors="surrogatepass")
        cut = name[:15] if self.release < 26 or len(name) <= 15 else name[:7] + b".." + name[-6:]
        return cut.decode(errors="replace")

    @functools.cache
    def has(self, collector):
        if collector == "zgc-generational" and self.release not in (21, 22, 23):
            return False
        result = subprocess.run(
            [self.tool("java"), *COLLECTORS[collector], "-Xmx64m", "-version"], capture_output=True, text=True
        )
        return result.returncode == 0 and "Ignoring option" not in result.stderr

    @functools.cache
    def has_usdt(self):
        return b"safepoint__begin" in self.libjvm.read_bytes()


def describe(home):
    text = subprocess.run([home / "bin/java", "-version"], capture_output=True, text=True).stderr
    release = re.search(r'version "(?:1\.)?(\d+)', text)
    assert release, f"{home} is no JDK home: {text}"
    return Jdk(home, int(release[1]), "OpenJ9" in text)


@functools.cache
def all_jdks():
    """The JDK of the javac on the path first, then those in JVMLAG_TEST_JVMS."""
    javac = shutil.which("javac")
    homes = [Path(javac).resolve().parents[1]] if javac else []
    homes += [Path(home).resolve() for home in re.split(r"[:\s]+", os.environ.get("JVMLAG_TEST_JVMS", "")) if home]
    return [describe(home) for home in dict.fromkeys(homes)]


def hotspots():
    return [jdk for jdk in all_jdks() if not jdk.is_openj9]
