"""What `jvmlag serve` takes for many JVMs."""
import contextlib
import time

from exporter import Exporter
from harness import S, start_jvm, wait_until
from measuring import cpu_ns, descriptor_total, interval, resident_mb, rounds, row, table


def fleet(jdk):
    table(
        "`serve --all`, scraped every 5 s",
        "JVMs",
        "Series",
        "CPU, % of a core",
        "Resident, MB",
        "Kernel maps, MB",
        "Scrape, ms",
    )
    with Exporter("--all") as exporter, contextlib.ExitStack() as jvms:
        started = 0
        for count in 5, 50:
            for started in range(started + 1, count + 1):
                jvm = jvms.enter_context(start_jvm(jdk, "-Xmx64m", "-Xmn2m", collector="g1", prefix=exporter.beside))
                jvm.run("Background Trickle")
            wait_until(lambda: exporter.values("jvms")[0] == count, "all the JVMs", 120)
            time.sleep(5)
            shares, scrapes_ms = [], []
            for _ in rounds(4):
                before = cpu_ns(exporter.pid)
                time.sleep(5)
                start = time.monotonic()
                text = exporter.get()
                scrapes_ms.append(1000 * (time.monotonic() - start))
                shares.append(100 * (cpu_ns(exporter.pid) - before) / (5 * S))
            row(
                count,
                sum(not line.startswith("#") for line in text.splitlines()),
                interval(shares, 2),
                f"{resident_mb(exporter.pid):.1f}",
                f"{descriptor_total(exporter.pid, 'memlock') / 2**20:.1f}",
                interval(scrapes_ms),
            )
