"""A real Prometheus, and the questions that the dashboard asks it."""
import contextlib
import json
import re
import shutil
import subprocess
import urllib.error
import urllib.parse

import pytest

from exporter import fetch
from harness import ROOT, wait_until

LISTENING = re.compile(r'"Listening on".* address=(127\.0\.0\.1:\d+)\s')
needs_prometheus = pytest.mark.skipif(not shutil.which("promtool"), reason="Prometheus is not installed")


@contextlib.contextmanager
def prometheus(folder, labels_by_port):
    targets = [{"targets": [f"127.0.0.1:{port}"], "labels": labels} for port, labels in labels_by_port.items()]
    job = {"job_name": "jvmlag", "scrape_interval": "300ms", "static_configs": targets}
    (folder / "config.yml").write_text(json.dumps({"scrape_configs": [job]}))

    def query(expression):
        with contextlib.suppress(urllib.error.URLError):
            answer = fetch(f"http://{address}/api/v1/query?query={urllib.parse.quote(expression)}")
            return json.load(answer)["data"]["result"]

    with open(folder / "prometheus.log", "w") as log, subprocess.Popen(
        ["prometheus", "--config.file=config.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"],
        cwd=folder,
        stderr=log,
    ) as server:
        try:
            address = wait_until(lambda: LISTENING.search((folder / "prometheus.log").read_text()), "its port", 60)[1]
            wait_until(lambda: query(f"sum(up) == {len(targets)}"), "the first scrapes", 60)
            yield query
        finally:
            server.kill()


def dashboard_queries(title=None, **chosen):
    """Yields the queries as Grafana would send them, with "All" for each variable that is not chosen."""
    dashboard = json.loads((ROOT / "packaging/prometheus/grafana-dashboard.json").read_text())
    values = {variable["name"]: variable.get("allValue") for variable in dashboard["templating"]["list"]}
    for panel in dashboard["panels"]:
        for target in panel["targets"] if title in (None, panel["title"]) else []:
            expression = target["expr"]
            for name, value in sorted({**values, "__rate_interval": "1m", **chosen}.items(), reverse=True):
                expression = expression.replace(f"${name}", value or "")
            yield expression
