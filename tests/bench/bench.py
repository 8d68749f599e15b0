"""Usage: bench.py [SECTION...]. Prints the figures of docs/performance.md."""
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

import fleet_cost
import jvm_cost
import own_cost
import probe_cost
from jdks import describe, hotspots

SECTIONS = [
    jvm_cost.throughput,
    jvm_cost.added_to_pauses,
    probe_cost.traps,
    probe_cost.database,
    probe_cost.long_pauses,
    probe_cost.storms,
    own_cost.attach_and_leave,
    own_cost.cpu_and_memory,
    own_cost.thread_dumps,
    own_cost.recording_size,
    own_cost.replay,
    own_cost.soak,
    fleet_cost.fleet,
]


def main(wanted):
    sections = {section.__name__: section for section in SECTIONS}
    if set(wanted) - set(sections):
        sys.exit(f"The sections are: {' '.join(sections)}")
    processors = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    with tempfile.TemporaryDirectory() as folder:
        jdk = describe(
            shutil.copytree(
                hotspots()[0].home, Path(folder) / "jdk", ignore=shutil.ignore_patterns("src.zip", "jmods", "docs")
            )
        )
        print(f"{len(processors)} × {processors[0]}, Linux {platform.release().split('-')[0]}, JDK {jdk.release}")
        for name in wanted or sections:
            sections[name](jdk)


if __name__ == "__main__":
    main(sys.argv[1:])
