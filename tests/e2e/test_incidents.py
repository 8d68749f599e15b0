"""In each staged incident the first finding names the true cause, and its advice brings the lag down."""
import os
import re
import shutil
from dataclasses import replace

import pytest

from harness import SEVERITIES, Watch, busy_loops, jvmlag_json, start_jvm
from incidents import INCIDENTS
from jdks import hotspots

pytestmark = [pytest.mark.matrix, pytest.mark.usefixtures("java")]
FLAG = r"-Xm[xsn]\d+[mg]|-Xlog:async|-XX:[+-]\w+|-XX:\w+=[^\s,]*\w(?:,[^\s,]*\w)?"


def stagings():
    """
    Each incident runs alone on the oldest JDK with its first collector, and beside a busy loop on the newest JDK with
    its last collector. With JVMLAG_TEST_STRESS, it runs in every combination.
    """
    for incident in INCIDENTS:
        jdks = sorted(hotspots(), key=lambda jdk: jdk.release)
        pairs = [(jdk, name) for jdk in jdks for name in incident.collectors.split() if incident.fits(jdk, name)]
        if os.environ.get("JVMLAG_TEST_STRESS"):
            chosen = [(*pair, loops) for pair in pairs for loops in (0, 1)]
        else:
            chosen = [(*pairs[0], 0), (*pairs[-1], 1)] if pairs else []
        for jdk, collector, loops in chosen:
            yield pytest.param(
                incident,
                jdk,
                collector,
                loops,
                id=f"{incident.name}-{jdk.name}-{collector}-{'busy' if loops else 'alone'}",
            )


def follow(advice):
    """Returns a function that changes a list of flags as the advice says."""
    removed = tuple(re.findall(r"Remove (-X[\w:]+)", advice))
    added = re.findall(FLAG, advice)
    assert added or removed, advice
    return lambda flags: [flag for flag in flags if not flag.startswith(removed)] + added


def check_accounting(report):
    findings, lost = report["findings"], [each["lost_ns"] for each in report["lost"]]
    ids = [finding["id"] for finding in findings]
    assert lost == sorted(lost, reverse=True) and sum(lost) <= report["watched_ns"]
    assert sum(lost) >= 0.9 * report["pauses"]["stopped_ns"]
    assert [f["severity"] for f in findings] == sorted((f["severity"] for f in findings), key=SEVERITIES.index)
    for place, finding in enumerate(findings):
        assert not finding["explained_by"] or (finding["explained_by"] in ids[:place] and not finding["advice"])


@pytest.mark.parametrize("incident, on, collector, loops", stagings())
def test_first_finding_is_the_true_cause(incident, on, collector, loops, tmp_path, request):
    with busy_loops(loops):
        watch = incident.watch(on, collector, tmp_path / "before")
    if os.environ.get("JVMLAG_TEST_KEEP"):
        shutil.copy(watch.path, f"{os.environ['JVMLAG_TEST_KEEP']}/{request.node.callspec.id}.jlag")
    report, told = watch.report(), watch.text("report")[:1200]
    assert report["findings"], told
    first = report["findings"][0]
    assert (first["id"], first["explained_by"]) == (incident.finding, None), told
    assert (
        incident.words in first["summary"] == report["verdict"] and first["advice"] and first["severity"] != "info"
    ), told
    check_accounting(report)
    if incident.finding not in ("gc_overhead", "allocation_stalls", "evacuation_failure", "premature_promotion"):
        assert not [
            finding for finding in report["findings"] if "-Xmx" in finding["advice"] and finding["severity"] != "info"
        ], told
    if not incident.lag or loops:
        return
    if incident.mended_workloads:
        assert "-X" not in first["advice"]
        cured = replace(incident, workloads=incident.mended_workloads).watch(on, collector, tmp_path / "after")
    else:
        cured = incident.watch(on, collector, tmp_path / "after", follow(first["advice"]))
        assert jvmlag_json("compare", watch.path, cured.path)[0]["flags"] or re.search(
            "-Xlog|CompileCommand", first["advice"]
        )
    assert incident.lag(cured.report()) < 0.6 * incident.lag(report), told + cured.text("report")[:1200]


@pytest.mark.parametrize("loops", [0, 1])
def test_young_jvm_that_is_warming_up_gets_no_warning(java, loops):
    with busy_loops(loops), start_jvm(java, "-Xmx512m", "-Xms512m") as jvm, Watch(jvm) as watch:
        jvm.run("Background Paced 5000", "Repeat 5000 20 Compile 20")
    assert {finding["severity"] for finding in watch.report()["findings"]} <= {"info"}, watch.text("report")
    check_accounting(watch.report())
