"""jvmlag in a real terminal, with keys to press and a screen to read."""
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import JVMLAG, child_of, wait_until

# pytest 8 loads readline, which exports a size that ncurses would take for the terminal's.
UNSET = "LC_ALL", "LC_CTYPE", "NO_COLOR", "LINES", "COLUMNS"
SIZES = pytest.mark.parametrize("size", [(80, 24), (200, 50)], ids=["80x24", "200x50"])


class Terminal:
    """jvmlag in a tmux of its own. When it ends, the shell prints its exit code and the terminal's modes."""

    def __init__(self, folder, *arguments, size=(80, 24), env=("LANG=C.UTF-8",)):
        # A server that has been told to end still holds its socket for a moment, so each gets a new one.
        self.home = tempfile.TemporaryDirectory()
        self.socket = Path(self.home.name) / "tmux"
        command = shlex.join(["env", *(f"--unset={name}" for name in UNSET), *env, JVMLAG, *map(str, arguments)])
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
        self.home.cleanup()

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
        os.kill(child_of(shell), number)

    def is_restored(self):
        self.shows(r"code \d+ icanon echo")
        return self.tmux("display", "-p", "#{alternate_on} #{cursor_flag}").strip() == "0 1"
