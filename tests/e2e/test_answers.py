"""Recordings of incidents keep their answers, in every view, and comparisons tell a cure from noise."""
import json

import pytest

from cgroups import cgroup, join
from exporter import Exporter
from harness import (
    NO_PERIODIC_SAFEPOINTS,
    ROOT,
    Recording,
    Watch,
    complaint,
    jvmlag,
    jvmlag_json,
    start_jvm,
    wait_until,
    watch_workloads,
)
from incidents import INCIDENTS
from terminal import SIZES, Terminal

FIXTURES = ROOT / "tests/fixtures/incidents"


@pytest.mark.parametrize("incident", INCIDENTS, ids=lambda incident: incident.name)
def test_recorded_incident_leads_each_view_with_its_cause(incident):
    recording = Recording(FIXTURES / f"{incident.name}.jlag")
    report = recording.report()
    first = report["findings"][0]
    assert first["id"] == incident.finding and incident.words in first["summary"] and first["advice"]
    assert first["lost_ns"] == {each["cause"]: each["lost_ns"] for each in report["lost"]}.get(
        first["id"].replace("gc_overhead", "gc")
    )
    text, html = " ".join(recording.text("report").split()), recording.text("report", "-f", "html")
    assert (
        text.index(first["summary"]) < text.index(first["advice"]) < text.index("Time lost [") < text.index("GC share ")
    )
    assert html.index(f"id={first['id']}>") < html.index("Time lost") < html.index("<h2>Process")


@SIZES
def test_screen_has_the_answer_the_bar_the_heap_and_its_pages(tmp_path, size):
    with Terminal(tmp_path, FIXTURES / "system-gc.jlag", size=size) as terminal:
        terminal.shows("jvmlag")
        terminal.press("G").shows(r"\[end\].*\n ! Collections on request(.*\n)+.*Remove the call")
        terminal.shows(r"Lost +[\d.]+ % +#+\.*(.*\n)+ Heap .*F .*F is a full GC")
        terminal.press("2", "Enter").shows(r"at Collect\.run\(Collect\.java:\d+\)")
        terminal.press("5").shows(r"Metaspace(.*\n)+.*System\.gc\(\) +4 ")
        terminal.press("6").shows(r"CPUs used(.*\n)+.*MaxHeapSize")


def test_screen_reads_threads_while_their_page_is_open(jvm, tmp_path):
    jvm.run("Ledger 5")
    with Terminal(tmp_path, jvm.pid, "-i", "200ms") as terminal:
        terminal.shows("Running")
        terminal.press("7").shows("5 threads blocked in Ledger.post, held by exec-holder")


def test_three_pauses_get_no_percentile(java):
    watch = watch_workloads(java, NO_PERIODIC_SAFEPOINTS, "Collect 3", collector="serial")
    assert "median" not in watch.text("report") and "percentile" not in watch.text("report")


def verdicts(before, after):
    return {
        change["figure"]: change["verdict"] for change in jvmlag_json("compare", before.path, after.path)[0]["changes"]
    }


def test_comparison_tells_a_cure_from_noise_whatever_the_lengths(java):
    def run(*flags):
        """Records one JVM for two lengths at once, since two JVMs may truly differ in speed on a shared machine."""
        with start_jvm(java, *flags, collector="serial", favoured=True) as jvm:
            jvm.run("Retain 30", "Collect 1", "Background Paced 600000", "Background Repeat 600000 200 Collect 1")
            with Watch(jvm, "-d", "5s", until_exit=True) as longer, Watch(jvm, "-d", "3s", until_exit=True) as shorter:
                return shorter, longer

    (sick, again), (cured, _) = run(), run("-XX:+DisableExplicitGC")
    assert verdicts(sick, again)["pauses.stopped_ns_per_s"] == "same" and set(verdicts(sick, sick).values()) == {"same"}
    assert (
        verdicts(sick, cured)["pauses.stopped_ns_per_s"] == "better"
        and verdicts(cured, sick)["pauses.stopped_ns_per_s"] == "worse"
    )
    comparison = jvmlag_json("compare", sick.path, cured.path)[0]
    assert comparison["flags"] == {"DisableExplicitGC": {"before": None, "after": True}}
    assert comparison["before"] == sick.report() and comparison["after"] == cured.report()
    for form in "text", "html":
        told = jvmlag("compare", sick.path, cured.path, "-f", form).stdout
        assert "Better: paused" in told and "DisableExplicitGC" in told


def test_comparison_takes_two_recordings_of_any_release(tmp_path):
    old, new = ROOT / "tests/fixtures/v1-hotspot-shenandoah.jlag", FIXTURES / "stop.jlag"
    comparison = json.loads(jvmlag("compare", old, new, "-f", "json").stdout)
    assert comparison["flags"] is None and not [c for c in comparison["changes"] if c["figure"].startswith("process")]
    assert "BEFORE AFTER" in complaint("compare", old, expect=2)
    assert "no recording 1" in complaint("compare", old, "1")
    assert "missing.jlag" in complaint("compare", tmp_path / "missing.jlag", new)
    assert "missing.jlag" in complaint("compare", new, tmp_path / "missing.jlag")


def test_metrics_have_lost_time_findings_collections_and_the_pod(java):
    container, pod = "ab" * 32, "0f3c1a2b-1111-2222-3333-444455556666"
    with start_jvm(java, collector="serial") as jvm, cgroup(f"pod{pod.replace('-', '_')}.{container}.scope") as group:
        join(group, jvm.pid)
        jvm.run("Retain 50", "Collect 1")
        with Exporter(jvm.pid, "-i", "200ms") as exporter:
            jvm.run("Collect 5")
            wait_until(lambda: exporter.values("collections_total", r'cause="System.gc\(\)"') == [5], "the collections")

            def agrees():
                lost = exporter.values("lost_seconds_total", 'cause="explicit_gc"')
                return lost == pytest.approx(exporter.values("gc_stopped_seconds_total"), rel=0.1)

            wait_until(agrees, "the lost time")
            assert exporter.values("finding", 'id="explicit_gc"') == [1]
            assert exporter.values("jvm_info", f'container_id="{container}",pod_uid="{pod}"') == [1]
