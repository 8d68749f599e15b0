"""The screen, as a user sees it in a terminal."""
import re
import signal
from urllib.parse import quote

import pytest

import recordings
from harness import NO_LOOP_SAFEPOINTS, Recording, start_jvm, wait_until, watch_workloads
from terminal import SIZES, Terminal


@pytest.fixture
def slow_jvm(java):
    with start_jvm(java, *NO_LOOP_SAFEPOINTS, collector="parallel", favoured=True) as jvm:
        yield jvm


@SIZES
def test_pages_show_an_incident_and_outlast_the_jvm(slow_jvm, tmp_path, size):
    # With this limit, the collections that wait for a CPU beside the compilers are too short to be a finding.
    with Terminal(tmp_path, slow_jvm.pid, "-i", "200ms", "--max-slice", "1s", size=size) as terminal:
        terminal.shows("No lag found")
        slow_jvm.run("Compile 300", "Churn 200", f"SlowToStop 700 {quote('late' + chr(27) + '[2J')} dump")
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
            r"ThreadDump +held up by late",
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
        terminal.press("Space").shows(r"\[frozen\]")
        # The notice is drawn last, so with it the screen is complete.
        frozen = terminal.press("+", "-").shows("Interval 200 ms")
        jvm.run("Dumps 1")
        recording = Recording(next(tmp_path.glob("*.jlag")))
        wait_until(lambda: recording.path.stat().st_size and recording.events("pause"), "jvmlag to see the pause")
        assert terminal.screen() == frozen
        terminal.press("Space").shows("ThreadDump")
        terminal.press("r").shows("Saved jvmlag-")
        terminal.tmux("resize-window", "-x", 150, "-y", 40)
        terminal.shows(r"^.{140,}\n(.*\n){38} 1 overview")
        terminal.tmux("resize-window", "-x", 12, "-y", 4)
        terminal.press("2", "3", "4", "?", "1").shows(" 1 overview")
    assert recording.report()["pauses"]["by_operation"]["ThreadDump"]["count"] == 1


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
        java,
        NO_LOOP_SAFEPOINTS,
        "Paced 2000",
        "SlowToStop 300 late dump",
        "Paced 1200",
        collector="parallel",
        favoured=True,
    )
    with Terminal(tmp_path, watch.path, size=size) as terminal:
        terminal.shows(r"\[playing\]")
        terminal.press("Space").shows(r"\[paused\]")
        terminal.press("g").shows(r"(the|of) 1(\.\d+)? s")
        terminal.press("Right").shows(r"(the|of) 2(\.\d+)? s")
        terminal.press("Left").shows(r"(the|of) 1(\.\d+)? s")
        terminal.press("w").shows(r"\[paused\].*\n.*longest first.*\n.*\n.*ThreadDump +held up by late")
        terminal.press("1", "Space").shows(r"\[end\].*\n ! Thread late")
        assert terminal.press("q").is_restored()


@pytest.mark.parametrize(
    "key, shown", [("w", r"longest first.*\n.*\n.* 90 ms"), ("g", r"the 1 s from")], ids=["w", "g"]
)
def test_recording_can_be_gone_back_in_after_it_was_deleted(tmp_path, key, shown):
    path = recordings.steady(tmp_path / "gone.jlag", 100, worst_second=50)
    with Terminal(tmp_path, path) as terminal:
        terminal.shows(r"\[playing\]")
        terminal.press("G").shows(r"\[end\]")
        path.unlink()
        terminal.press(key).shows(shown)
        assert terminal.press("q").is_restored() and "code 0" in terminal.screen()


def test_recording_that_was_emptied_meanwhile_gets_one_line(tmp_path):
    path = recordings.steady(tmp_path / "emptied.jlag", 100)
    with Terminal(tmp_path, path, size=(200, 24)) as terminal:
        terminal.shows(r"\[playing\]")
        path.write_bytes(b"")
        assert terminal.press("w").is_restored()
        assert re.search(r"jvmlag: .*not a jvmlag recording; .*\ncode 1", terminal.screen())
