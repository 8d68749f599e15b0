"""JVMs in the cgroups that container runtimes make: their ids, and the way from a series to its pod."""
import contextlib
import functools
import http.server
import json
import re
import threading

import pytest

from cgroups import cgroup, join
from exporter import Exporter
from harness import ROOT, complaint, jvmlag, start_jvm, wait_until
from prometheus import dashboard_queries, needs_prometheus, prometheus

ID = "3f4e5d6c7b8a" + "09" * 26
UID = "7c9d2e1f-0a3b-4c5d-8e6f-102938475665"
SLICE_UID = UID.replace("-", "_")
PATHS = {
    "containerd": f"kubepods/burstable/pod{UID}/{ID}",
    "containerd-systemd": f"kubepods.slice/kubepods-pod{SLICE_UID}.slice/cri-containerd-{ID}.scope",
    "crio": f"kubepods/besteffort/pod{UID}/crio-{ID}",
    "crio-systemd": f"kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{SLICE_UID}.slice/crio-{ID}.scope",
    "docker": f"docker/{ID}",
    "docker-systemd": f"system.slice/docker-{ID}.scope",
    "podman": f"machine.slice/libpod-{ID}.scope/container",
    "podman-in-its-own-pod": f"machine.slice/machine-libpod_pod_{'cd' * 32}.slice/libpod-{ID}.scope",
    "kubernetes-in-docker": f"docker/{'ef' * 32}/kubelet/kubepods/pod{UID}/{ID}",
}


def target(source):
    return json.loads(jvmlag("report", source, "-d", "200ms", "-f", "json").stdout)["target"]


@pytest.mark.parametrize("runtime", PATHS)
def test_ids_are_read_from_the_cgroup(jvm, runtime):
    path = PATHS[runtime]
    with cgroup(path) as group:
        join(group, jvm.pid)
        with Exporter(jvm.pid) as exporter:
            info = wait_until(lambda: re.search(r"^jvmlag_jvm_info(.*)", exporter.get(), re.M), "the JVM")[1]
    labels = dict(re.findall(r'(\w+)="([^"]*)"', info))
    assert (labels["container"], labels["container_id"]) == (ID[:12], ID)
    assert labels.get("pod_uid") == (UID if "kubepods" in path else None)


@pytest.mark.parametrize("container_id", [ID, "1234567890" * 6 + "abcd"])
def test_source_may_be_a_container_or_its_pod(jvm, container_id):
    with cgroup(f"kubepods/pod{UID}/{container_id}") as group:
        join(group, jvm.pid)
        for source in container_id[:12], container_id, f"containerd://{container_id}", UID:
            found = target(source)
            assert (found["pid"], found["container_id"], found["pod_uid"]) == (jvm.pid, container_id, UID)
    assert "jvmlag list" in complaint("report", f"containerd://{container_id}")


@contextlib.contextmanager
def state_of_cluster(folder):
    """Serves what kube-state-metrics would say of the pod."""
    (folder / "metrics").write_text(f'kube_pod_info{{namespace="shop",pod="cart-1",uid="{UID}"}} 1\n')
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@needs_prometheus
def test_documented_join_and_dashboard_tell_services_of_one_name_apart(java, tmp_path):
    def pods(expression):
        return {int(series["metric"]["pid"]): series["metric"].get("pod") for series in query(expression)}

    # Service discovery labels each series with the pod that was scraped.
    our_pod = {"namespace": "monitoring", "pod": "jvmlag-x7k2p", "container": "jvmlag"}
    with start_jvm(java) as cart, start_jvm(java) as plain, cgroup(PATHS["containerd"]) as group:
        join(group, cart.pid)
        with Exporter(cart.pid, plain.pid, "-i", "200ms") as exporter, state_of_cluster(tmp_path) as port, prometheus(
            tmp_path, {exporter.port: our_pod, port: {}}
        ) as query:
            wait_until(lambda: len(query("rate(jvmlag_pause_seconds_count[1m])")) == 4, "two scrapes of both")
            documented = re.search(r"```promql\n(.*?)```", (ROOT / "docs/metrics.md").read_text(), re.S)[1]
            assert pods(documented) == {cart.pid: "cart-1"}
            title = "Pause length, 99th percentile"
            assert pods(*dashboard_queries(title)) == {cart.pid: "cart-1", plain.pid: None}
            assert pods(*dashboard_queries(title, namespace="shop")) == {cart.pid: "cart-1"}
            assert pods(*dashboard_queries(title, pod="jvmlag-x7k2p")) == {}
