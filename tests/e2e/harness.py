"""Real JVMs and a real jvmlag, as processes that a test starts and ends."""
import contextlib
import datetime
import json
import os
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from jdks import COLLECTORS

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
JVMLAG = os.environ.get("JVMLAG", str(BUILD / "jvmlag"))
SANITIZED = "ASAN_OPTIONS" in os.environ
WORKLOADS = str(BUILD / "workloads")
PATIENCE_S = 120
US, MS, S = 10**3, 10**6, 10**9
MB = 1 << 20
SEVERITIES = ["critical", "warning", "info"]
OWN_PIDS = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
NO_PERIODIC_SAFEPOINTS = ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]
# For SlowToStop.java. Calls of spin() wait for the compiler, so after enough of them C2 has surely compiled its loop.
NO_LOOP_SAFEPOINTS = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:-UseCountedLoopSafepoints",
    "-XX:LoopStripMiningIter=0",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,SlowToStop::spin",
    "-XX:CompileCommand=option,SlowToStop::spin,bool,BackgroundCompilation,false",
    *NO_PERIODIC_SAFEPOINTS,
]
TRAP_STORM = [
    "-XX:PerMethodRecompilationCutoff=1",
    "-XX:-BackgroundCompilation",
    "-XX:-TieredCompilation",
    "-XX:CompileCommand=dontinline,Traps::*",
    "-XX:PerBytecodeTrapLimit=1000000000",
    "-XX:PerMethodTrapLimit=1000000000",
]
# For Tangle.java.
SMALL_MARK_STACK = [
    "-Xmx256m",
    "-XX:+ExplicitGCInvokesConcurrent",
    "-XX:MaxTenuringThreshold=0",
    "-XX:MarkStackSize=1024",
    "-XX:MarkStackSizeMax=1m",
]
# For Trivial.java.
COMPILE_AT_ONCE = [
    "-Xcomp",
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=240m",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=compileonly,Empty::m*",
]


def wait_until(condition, what, patience_s=30):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


def child_of(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())


def favour():
    """Gives a new process the highest priority, so that it gets the CPUs whatever else runs on the machine."""
    os.setsid()
    os.nice(-20)
    # Where the scheduler groups processes by session, it is the session's priority that counts.
    with contextlib.suppress(FileNotFoundError):
        Path("/proc/self/autogroup").write_text("-20")


@contextlib.contextmanager
def busy_loops(count, cpu=None):
    pin = [] if cpu is None else ["taskset", "-c", str(cpu)]
    loops = [subprocess.Popen([*pin, "sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def java_command(jdk, *flags, collector=None, main="Driver"):
    return [jdk.tool("java"), "-Xmx128m", *COLLECTORS.get(collector, []), *flags, "-cp", WORKLOADS, main]


def make_jar(jdk, path):
    """Packs the workloads into a jar that runs Driver."""
    subprocess.run([jdk.tool("jar"), "cfe", path, "Driver", "-C", WORKLOADS, "."], check=True)


def jcmd(jdk, jvm, *command):
    return subprocess.check_output([jdk.tool("jcmd"), str(jvm.pid), *command], text=True)


def parse_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def wall_ns(record):
    """Returns the record's `time` as nanoseconds since 1970."""
    return round(datetime.datetime.fromisoformat(record["time"]).timestamp() * 10**6) * US


def of_type(records, kind):
    return [record for record in records if record["type"] == kind]


def dumps(report):
    """Returns how many pauses of the report were thread dumps."""
    return report["pauses"]["by_operation"].get("ThreadDump", {"count": 0})["count"]


def jvmlag(*arguments, expect=0, prefix=(), text=True, **options):
    result = subprocess.run(
        [*prefix, JVMLAG, *map(str, arguments)], capture_output=True, text=text, timeout=PATIENCE_S, **options
    )
    assert result.returncode == expect, result.stderr
    return result


def jvmlag_json(*arguments, **options):
    command, *rest = arguments
    return parse_lines(jvmlag(command, "-f", "json", *rest, **options).stdout)


def complaint(*arguments, expect=1, **options):
    """The one line that jvmlag fails with, which must name a cause and then a remedy."""
    result = jvmlag(*arguments, expect=expect, **options)
    lines = [line for line in result.stderr.splitlines() if "jvmlag: attached" not in line]
    assert len(lines) == 1 and lines[0].startswith("jvmlag: ") and "; " in lines[0], lines
    return lines[0]


class Jvm:
    """A JVM that runs the workloads it is told to: see Driver.java."""

    def __init__(self, command, **options):
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name)
        self.path.chmod(0o777)
        with open(self.path / "stderr", "w") as stderr:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=self.path,
                bufsize=0,
                **options,
            )
        self.pid = self.process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # Behind a prefix such as nsenter, only the end of its input ends the JVM itself.
        self.process.stdin.close()
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        self.folder.cleanup()

    def read(self, name):
        return (self.path / name).read_text(errors="replace")

    def send(self, workload):
        self.process.stdin.write(workload.encode() + b"\n")

    def result(self):
        while select.select([self.process.stdout], [], [], PATIENCE_S)[0]:
            line = self.process.stdout.readline().decode(errors="replace")
            assert line, "the JVM exited: " + self.read("stderr")[-2000:]
            if line.startswith("done"):
                return line[4:].strip()
        raise AssertionError("the workload did not finish")

    def run(self, *workloads):
        result = None
        for workload in workloads:
            self.send(workload)
            result = self.result()
        return result

    def exit(self):
        self.process.stdin.close()
        self.process.stdout.read()
        assert self.process.wait(PATIENCE_S) == 0, self.read("stderr")[-2000:]

    def threads(self):
        """Returns each thread's name in the kernel, as `top -H` shows it, by the thread's id."""
        names = {}
        for task in Path(f"/proc/{self.pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                names[int(task.name)] = (task / "comm").read_text(errors="replace").rstrip("\n")
        return names

    def waited_for_cpu_ns(self, thread_name):
        """Returns how long the thread has waited for a CPU, by the kernel's own account."""
        tid = next(tid for tid, name in self.threads().items() if name == thread_name)
        return int(Path(f"/proc/{self.pid}/task/{tid}/schedstat").read_text().split()[1])

    def stop(self):
        """Returns once no thread runs, and so none is inside a probe."""

        def has_stopped():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                return all("State:\tT" in path.read_text() for path in Path(f"/proc/{self.pid}").glob("task/*/status"))

        self.process.send_signal(signal.SIGSTOP)
        wait_until(has_stopped, "the JVM to stop")

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def run_until(self, condition, *workloads):
        """Repeats the workloads until the condition holds, since the number of rounds depends on the machine."""
        return wait_until(lambda: (self.run(*workloads), condition())[1], f"the effect of {workloads}", PATIENCE_S)


def start_jvm(jdk, *flags, collector=None, prefix=(), favoured=False, **options):
    command = [*prefix, *java_command(jdk, *flags, collector=collector)]
    jvm = Jvm(command, preexec_fn=favour if favoured else None, **options)
    jvm.result()
    return jvm


class Recording:
    """A recording, read back through the commands that users have."""

    def __init__(self, path):
        self.path = path

    def text(self, command, *options):
        return jvmlag(command, self.path, *options).stdout

    def events(self, kind):
        return of_type(jvmlag_json("events", self.path, "--type", kind), kind)

    def samples(self, *options):
        return of_type(jvmlag_json("stat", self.path, *options), "sample")

    def report(self, *options):
        return jvmlag_json("report", self.path, *options)[0]


def is_idle(sample):
    return not any(queue and (queue["size"] or queue["busy"] or queue["added"]) for queue in sample["jit"].values())


class Watch(Recording):
    """jvmlag, attached and recording. Leaving the block stops it as Ctrl-C would."""

    def __init__(
        self, source, *options, command="record", prefix=(), program=JVMLAG, until_exit=False, favoured=False, **popen
    ):
        self.folder = tempfile.TemporaryDirectory()
        Path(self.folder.name).chmod(0o777)
        super().__init__(Path(self.folder.name) / "watch.jlag")
        self.until_exit = until_exit
        self.stdout_path = Path(self.folder.name) / "stdout"
        with open(self.stdout_path, "w") as stdout:
            self.process = subprocess.Popen(
                [*prefix, program, command, str(getattr(source, "pid", source)), "--record", self.path, *options],
                stdout=stdout,
                stderr=subprocess.PIPE,
                text=True,
                **({"preexec_fn": favour} if favoured else {}),
                **popen,
            )
        line = self.process.stderr.readline()
        assert line.startswith("jvmlag: attached"), line

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if self.process.returncode is None:
            if failure or not self.until_exit:
                self.process.send_signal(signal.SIGCONT)
                self.process.send_signal(signal.SIGINT)
            self.finish(check=not failure)

    def finish(self, check=True):
        _, self.messages = self.process.communicate(timeout=PATIENCE_S)
        assert not check or self.process.returncode == 0, self.messages

    @property
    def stdout(self):
        return self.stdout_path.read_text()

    def printed(self, kind):
        """What a live command with -f json has printed so far."""
        return of_type(parse_lines(self.stdout.rpartition("\n")[0]), kind)

    def next_sample(self):
        """Waits for the first sample of a live `stat -f json` that begins after this call, and returns it."""
        printed = len(self.printed("sample"))
        return wait_until(lambda: self.printed("sample")[printed + 1 :], "a sample")[0]


def watch_workloads(jdk, flags, *workloads, collector=None, options=(), before=(), favoured=False):
    with start_jvm(jdk, *flags, collector=collector, favoured=favoured) as jvm:
        jvm.run(*before)
        with Watch(jvm, *options) as watch:
            jvm.run(*workloads)
    return watch


def changed_code_bytes(pid, library="/libjvm.so"):
    """How many bytes of the library's code differ between the process and its file."""
    line = next(line for line in open(f"/proc/{pid}/maps") if library in line and "r-xp" in line)
    start, end = (int(number, 16) for number in line.split()[0].split("-"))
    with open(f"/proc/{pid}/mem", "rb") as memory, open(f"/proc/{pid}/map_files/{start:x}-{end:x}", "rb") as file:
        memory.seek(start)
        file.seek(int(line.split()[2], 16))
        pages = [(memory.read(4096), file.read(4096)) for _ in range(start, end, 4096)]
    return sum(a != b for ours, theirs in pages if ours != theirs for a, b in zip(ours, theirs))


def await_no_breakpoints(pid):
    """The kernel removes them a moment after jvmlag has exited."""
    wait_until(lambda: changed_code_bytes(pid) == 0, "the breakpoints to go")
