"""The JVM's own logs, which the tests take as the truth."""
import re
from collections import namedtuple

LoggedPause = namedtuple("LoggedPause", "operation duration_ns to_stop_ns")
LoggedCollection = namedtuple("LoggedCollection", "text before_bytes after_bytes")
UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30}


def log_flags(jdk, *tags):
    if jdk.release > 8:
        return [f"-Xlog:{','.join(['safepoint', 'gc', *tags])}:file=gc.log::filecount=0"]
    return [
        "-Xloggc:gc.log",
        "-XX:+PrintGC",
        "-XX:+PrintGCID",
        "-XX:+PrintGCApplicationStoppedTime",
        "-XX:+PrintSafepointStatistics",
        "-XX:PrintSafepointStatisticsCount=1",
        "-XX:+DisplayVMOutputToStderr",
    ]


def logged_pauses(jdk, jvm):
    log = jvm.read("gc.log")
    if jdk.release >= 17:
        return [
            LoggedPause(name, int(total), int(reaching))
            for name, reaching, total in re.findall(
                r'Safepoint "(\w+)".*Reaching safepoint: (\d+) ns.*Total: (\d+) ns', log
            )
        ]
    times = re.findall(r"stopped: ([\d.]+) seconds, Stopping threads took: ([\d.]+) seconds", log)
    if jdk.release > 8:
        names = re.findall(r"Entering safepoint region: (.+)", log)
    else:
        names = re.findall(r"^ *[\d.]+: (.+?) +\[", jvm.read("stderr"), re.MULTILINE)
    names = ["Cleanup" if name == "no vm operation" else name for name in names]
    names += [None] * len(times)
    return [
        LoggedPause(name, round(float(total) * 1e9), round(float(stopping) * 1e9))
        for name, (total, stopping) in zip(names, times)
    ]


def logged_collections(jvm):
    """Returns the collections by id. Each has all that the log says of it, and the last heap sizes in that text."""
    texts = {}
    for number, text in re.findall(r"(?:GC\(|#)(\d+)[):] (.*)", jvm.read("gc.log")):
        texts[int(number)] = texts.get(int(number), "") + text + "\n"
    collections = {}
    for number, text in texts.items():
        sizes = re.findall(r"(\d+)([KMG])(?:\(\d+%\))?->(\d+)([KMG])", text)
        before, before_unit, after, after_unit = sizes[-1] if sizes else (0, "K", 0, "K")
        collections[number] = LoggedCollection(
            text, sizes and int(before) * UNITS[before_unit], sizes and int(after) * UNITS[after_unit]
        )
    return collections
