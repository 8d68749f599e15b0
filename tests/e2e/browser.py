"""Headless Chromium, driven over its debugging pipe."""
import itertools
import json
import os
import shutil
import subprocess
import tempfile

import pytest

from harness import wait_until

QUIET = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1100,900",
    "--remote-debugging-pipe",
]


class Browser:
    def __init__(self):
        program = shutil.which("chromium") or pytest.skip("chromium is not installed")
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [*QUIET, f"--user-data-dir={self.profile.name}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium expects its debugging pipe on descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.ids, self.pending, self.session = itertools.count(1), b"", {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def call(self, method, **params):
        number = next(self.ids)
        self.process.stdin.write(
            json.dumps(dict(id=number, method=method, params=params, **self.session)).encode() + b"\0"
        )
        while True:
            while b"\0" not in self.pending:
                more = self.process.stdout.read(1 << 16)
                assert more, "chromium exited"
                self.pending += more
            message, self.pending = self.pending.split(b"\0", 1)
            if (reply := json.loads(message)).get("id") == number:
                return reply["result"]

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def open(self, path):
        self.call("Page.navigate", url=path.as_uri())
        wait_until(
            lambda: self.value("document.readyState == 'complete' && location.href") == path.as_uri(), "the page"
        )

    def hover(self, element):
        """Moves the mouse over a step of a chart, and returns the text that then shows."""
        x, y = self.value(
            f"{{ const step = {element}.firstChild; step.scrollIntoView({{block: 'center'}});"
            "const box = step.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }"
        )
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        return wait_until(
            lambda: self.value(
                "[...document.querySelectorAll('.step text')]"
                ".filter(text => getComputedStyle(text).display != 'none')"
                ".map(text => text.textContent)"
            ),
            "a readout",
        )
