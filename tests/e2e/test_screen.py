"""The screen, as a user sees it in a terminal."""
import os
import re
import shlex
import signal
import subprocess
import time
from urllib.parse import quote

import pytest

from harness import JVMLAG, NO_LOOP_SAFEPOINTS, Recording, start_jvm, wait_until, watch_workloads

SIZES = pytest.mark.parametrize("size", [(80, 24), (200, 50)], ids=["80x24", "200x50"])


class Terminal:
    """jvmlag in a tmux of its own. When it ends, the shell prints its exit code and the terminal's modes."""

    def __init__(self, folder, *arguments, size=(80, 24), env=("LANG=C.UTF-8",)):
        self.socket = folder / "tmux"
        command = shlex.join(
            ["env", "-u", "LC_ALL", "-u", "LC_CTYPE", "-u", "NO_COLOR", *env, JVMLAG, *map(str, arguments)]
        )
        self.tmux(
            "new",
            "-d",
            "-x",
            size[0],
            "-y",
            size[1],
            "-c",
            folder,
            "sh",
            "-c",
            f"trap : INT; {command}; echo code $? $(stty -a | grep -oE -- '-?(icanon|echo) '); read line",
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")

    def tmux(self, *arguments):
        return subprocess.check_output(
            ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *map(str, arguments)], text=True
        )

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def shows(self, pattern):
        try:
            return wait_until(lambda: re.search(pattern, self.screen()), pattern, 15).string
        except AssertionError:
            pytest.fail(f"{pattern} is not on the screen:\n{self.screen()}")

    def press(self, *keys):
        self.tmux("send-keys", *keys)
        return self

    def signal(self, number):
        shell = self.tmux("display", "-p", "#{pane_pid}").strip()
        os.kill(int(open(f"/proc/{shell}/task/{shell}/children").read()), number)

    def is_restored(self):
        self.shows(r"code \d+ icanon echo")
        return self.tmux("display", "-p", "#{alternate_on} #{cursor_flag}").strip() == "0 1"


@pytest.fixture
def slow_jvm(java):
    with start_jvm(java, *NO_LOOP_SAFEPOINTS, collector="parallel") as jvm:
        yield jvm


@SIZES
def test_pages_show_an_incident_and_outlast_the_jvm(slow_jvm, tmp_path, size):
    with Terminal(tmp_path, slow_jvm.pid, "-i", "200ms", size=size) as terminal:
        terminal.shows("The JVM is not the cause")
        slow_jvm.run("Compile 300", "Churn 200", f"SlowToStop 400 {quote('late' + chr(27) + '[2J')} dump")
        lines = terminal.shows(r"Thread late\\x1b\[2J \(tid").splitlines()
        assert re.match(rf" jvmlag  {slow_jvm.pid} Driver +HotSpot [\d.]+ Parallel ", lines[0])
        assert lines[1].startswith(" ! Thread late") and lines[size[1] - 1].endswith("q quit")
        for row in (
            r"Running +[\d.]+ % .*[▁-█]",
            "GC share",
            "MMU",
            "C1 ",
            "C2 ",
            "Cards +dirty",
            r"ThreadDump +(by )?late",
        ):
            terminal.shows(row)
        assert max(map(len, lines)) > size[0] - 4
        terminal.press("2", "s").shows(r"longest first.*\n.*\n.*ThreadDump")
        terminal.shows(r"last to stop late(.*\n)+ By operation.*Length.*MMU")
        terminal.press("Down").shows(r"\(Allocation Failure\)|\(Ergonomics\)")
        terminal.press("3").shows(r"Code cache(.*\n)+.*Longest waits(.*\n)*.*Slowest methods(.*\n)+.*::")
        terminal.press("4").shows(r"chunks of 128 cards(.*\n)+ Runs per chunk")
        terminal.press("?", "End").shows("Not measured")
        slow_jvm.exit()
        terminal.press("1").shows(r"\[JVM exited\](.*\n)+ Running")
        assert terminal.press("q").is_restored() and "code 0" in terminal.screen()


def test_freeze_interval_record_and_resize(jvm, tmp_path):
    with Terminal(tmp_path, jvm.pid) as terminal:
        terminal.shows("watched")
        terminal.press("-", "-").shows("Interval 200 ms")
        terminal.press("r").shows(r"\[recording\](.*\n)+ Recording to jvmlag-")
        terminal.shows("Running")
        frozen = terminal.press("Space").shows(r"\[frozen\]")
        time.sleep(0.3)
        jvm.run("Dumps 1", "Paced 500")
        assert terminal.screen() == frozen
        terminal.press("Space").shows("ThreadDump")
        terminal.press("r").shows("Saved jvmlag-")
        terminal.tmux("resize-window", "-x", 150, "-y", 40)
        terminal.shows(r"^.{140,}\n(.*\n){38} 1 overview")
        terminal.tmux("resize-window", "-x", 12, "-y", 4)
        terminal.press("2", "3", "4", "?", "1").shows(" 1 overview")
    assert Recording(next(tmp_path.glob("*.jlag"))).report()["pauses"]["by_operation"]["ThreadDump"]["count"] == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGSEGV], ids=lambda number: number.name)
def test_terminal_is_restored_on_every_exit(jvm, tmp_path, number):
    with Terminal(tmp_path, jvm.pid) as terminal:
        terminal.shows("watched")
        terminal.signal(number)
        assert terminal.is_restored() and ("code 0" in terminal.screen()) == (number != signal.SIGSEGV)


def test_colour_and_unicode_are_optional(jvm, tmp_path):
    def picture(*env):
        with Terminal(tmp_path, jvm.pid, "-i", "100ms", env=env) as terminal:
            terminal.shows("Running")
            return terminal.screen("-e")

    colour = r"\x1b\[(\d+;)*3[1-6]m"
    usual, plain = picture("LANG=C.UTF-8"), picture("LANG=C", "NO_COLOR=1")
    assert re.search(colour, usual) and not usual.isascii()
    assert not re.search(colour, plain) and plain.isascii() and "#" in plain


def test_jvm_is_picked_from_a_list(jvm, tmp_path):
    with Terminal(tmp_path) as terminal:
        rows = re.findall(r"^ +(\d+)  ", terminal.shows(rf"Pick a JVM(.*\n)+ +{jvm.pid}  HotSpot"), re.MULTILINE)
        terminal.press("Home", *["Down"] * rows.index(str(jvm.pid)), "Enter").shows(f"jvmlag  {jvm.pid} Driver")


@SIZES
def test_recording_plays_steps_and_jumps_to_the_worst_pause(java, tmp_path, size):
    watch = watch_workloads(
        java, NO_LOOP_SAFEPOINTS, "Paced 2000", "SlowToStop 300 late dump", "Paced 1200", collector="parallel"
    )
    with Terminal(tmp_path, watch.path, size=size) as terminal:
        terminal.shows(r"\[playing\]")
        terminal.press("Space").shows(r"\[paused\]")
        terminal.press("g").shows("(no pause in|of) 1 s")
        terminal.press("Right").shows("(no pause in|of) 2 s")
        terminal.press("Left").shows("(no pause in|of) 1 s")
        terminal.press("w").shows(r"\[paused\].*\n.*longest first.*\n.*\n.*ThreadDump +(by )?late")
        terminal.press("1", "Space").shows(r"\[end\].*\n ! Thread late")
        assert terminal.press("q").is_restored()
