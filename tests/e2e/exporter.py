"""jvmlag serve, on a free port of loopback."""
import os
import re
import signal
import subprocess
import tempfile
import urllib.request

from harness import JVMLAG, OWN_PIDS, child_of, wait_until

fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


class Exporter:
    def __init__(self, *arguments, **popen):
        self.log = tempfile.NamedTemporaryFile("r")
        # --all would find every JVM on the host. In a pid namespace of its own it finds only those of the test.
        alone = "--all" in arguments
        self.process = subprocess.Popen(
            [*(OWN_PIDS if alone else []), JVMLAG, "serve", "--listen", "127.0.0.1:0", *map(str, arguments)],
            stderr=open(self.log.name, "a"),
            **popen,
        )
        serving = r"jvmlag: attached.*:(\d+)/metrics"
        wait_until(lambda: re.search(serving, self.messages) or self.process.poll() is not None, "serving")
        assert self.process.poll() is None, self.messages
        self.port = int(re.search(serving, self.messages)[1])
        self.pid = child_of(self.process.pid) if alone else self.process.pid
        # This is a prefix for a command that is to run in the same namespaces.
        self.beside = ["nsenter", "-t", str(self.pid), "-p", "-m"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.kill(self.pid, signal.SIGTERM)
        assert self.process.wait(60) == 0

    @property
    def messages(self):
        return open(self.log.name).read()

    def get(self, path="/metrics"):
        return fetch(f"http://127.0.0.1:{self.port}{path}", timeout=10).read().decode()

    def values(self, name, labels=""):
        return [
            float(value) for value in re.findall(rf"^jvmlag_{name}{{.*{labels}.*}} (\S+)$", self.get(), re.MULTILINE)
        ]
