"""Debian's arm64 kernels and JDKs in qemu, with the cross-built jvmlag."""
import re
from collections import namedtuple

import pytest

from harness import NO_LOOP_SAFEPOINTS, Recording, parse_lines
from logged import check_g1_cards, check_queues
from machine import NEW_ARM64, OLD_ARM64, boot_root, fill_for_arm64
from test_stacks import as_java_prints, parse_trace

MACHINES = {
    17: (OLD_ARM64, "6.1", "bookworm", "G1 Serial Shenandoah"),
    25: (NEW_ARM64, "newest", "trixie", "G1 Parallel Z"),
}
WITH_PAUSES_ONLY = {"scanned_objects", "mark_overflows"}
CONCURRENT = WITH_PAUSES_ONLY | {"cards", "promotion", "evacuation", "references"}
LACKING = {"G1": {"scanned_objects"}, "Shenandoah": CONCURRENT, "Z": CONCURRENT}
Run = namedtuple("Run", "collector folder recording log answers")


@pytest.fixture(scope="module", params=MACHINES, ids="jdk-{}".format)
def runs(request, tmp_path_factory):
    board, kernel, suite, collectors = MACHINES[request.param]
    folder = tmp_path_factory.mktemp("arm64")
    fill_for_arm64(folder / "root", suite, request.param)
    results = boot_root(
        folder, board, kernel, "figures.sh", collectors=collectors, loop_flags=" ".join(NO_LOOP_SAFEPOINTS)
    )
    folders = [results / collector for collector in collectors.split()]
    for each in folders:
        assert (each / "code").read_text() == "0\n", (each / "stderr").read_text()
    return [
        Run(
            each.name,
            each,
            Recording(each / "run.jlag"),
            (each / "gc.log").read_text(),
            re.findall("^done ?(.*)", (each / "stdout").read_text(), re.MULTILINE),
        )
        for each in folders
    ]


def test_only_what_the_collector_lacks_is_missing(runs):
    for run in runs:
        report = run.recording.report()
        missing = {subject for subject, reason in report["target"]["missing"].items() if "G1 pins" not in reason}
        assert missing == LACKING.get(run.collector, WITH_PAUSES_ONLY) and report["lost_events"] == 0


def test_pauses_are_those_of_the_log(runs):
    for run in runs:
        logged = re.findall(r'Safepoint "(\w+)".*Reaching safepoint: (\d+) ns.*Total: (\d+) ns', run.log)
        pauses = [(p["operation"], str(p["to_stop_ns"]), str(p["duration_ns"])) for p in run.recording.events("pause")]
        assert pauses == logged and len(logged) > 8


def test_collections_have_the_causes_of_the_log_and_the_known_work(runs):
    for run in runs:
        collections, work = run.recording.events("collection"), run.recording.report()["work"]
        assert [each["cause"] for each in collections].count("System.gc()") == 4
        for each in collections if run.collector != "Shenandoah" else []:
            assert re.search(rf"GC\({each['id']}\) .*\({re.escape(each['cause'])}\)", run.log)
        assert (work["class_loaders_unloaded"], work["classes_unloaded"], work["finalizable"]) == (7, 7, 50)


def test_queues_and_compiles_are_those_of_the_log(runs):
    for run in runs:
        log = (run.folder / "compiles").read_text()
        check_queues(run.recording.report(), log)
        made = re.findall(r"^<nmethod compile_id='(\d+)'.* level='([1-4])'.* method='(\S+) (\S+)", log, re.MULTILINE)
        logged = {(int(id), int(tier), f"{owner}::{name}") for id, tier, owner, name in made if owner == "Stacks"}
        seen = {(each["id"], each["tier"], each["method"]) for each in run.recording.events("compile")}
        assert {tier for _, tier, _ in logged} >= {3, 4}
        assert {(id, tier, method.replace("&lt;", "<").replace("&gt;", ">")) for id, tier, method in logged} <= seen


def test_cards_are_those_of_the_log_or_the_known_pattern(runs):
    for run in runs[:2]:
        cards = run.recording.report()["cards"]["scan"]
        assert cards["dirty_run_pct"]["p50"] / 100 * cards["chunk_cards"] == 5
        if run.collector == "G1":
            check_g1_cards(cards, run.log)


def test_handshakes_are_those_of_the_log(runs):
    for run in runs:
        assert run.recording.report()["handshakes"]["count"] == len(re.findall('Handshake ".*Total compl', run.log)) > 0


def test_stacks_are_the_jvms_own_traces(runs):
    for run in runs:
        pauses, is_concurrent = run.recording.events("pause"), run.collector in ("Z", "Shenandoah")
        asked = [p["requester"] for p in pauses if p["cause"] == "System.gc()" and p["requester"]]
        asked = [thread for thread in asked if thread["name"] != "main"]
        assert len({thread["tid"] for thread in asked}) == 3
        for thread in asked:
            # Under a concurrent collector a name counts only if the kernel's agrees, and the thread may have exited.
            assert thread["name"] == "a-thread-that-asks-for-it" or (is_concurrent and thread["name"] is None)
            assert as_java_prints(thread["stack"])[1:] == parse_trace(run.answers[1]) and not thread["stack_cut"]

        target, *threads = parse_lines((run.folder / "threads.json").read_text())
        assert target["time"] > pauses[0]["time"]
        blocked = [thread for thread in threads if thread["blocked_by"]]
        # JDK 17 shows a lambda's hidden frame in the trace of another thread.
        trace = [frame for frame in parse_trace(run.answers[-1]) if "$$Lambda" not in frame[0]]
        assert [as_java_prints(thread["stack"]) for thread in blocked] == [trace] * 3
        assert {thread["blocked_by"]["name"] for thread in blocked} == {"exec-holder"}
        # A concurrent collector may have moved an old thread's name, which leaves us the kernel's 15 bytes of it.
        names = [thread["name"] for thread in threads]
        assert "Reference Handler" in names or (is_concurrent and "Reference Handl" in names)


def test_late_thread_is_named_with_its_loop(runs):
    for run in runs:
        late = max(run.recording.events("pause"), key=lambda pause: pause["to_stop_ns"])["last_thread"]
        assert late["name"] == "a-thread-that-is-slow-to-stop" and late["stack"][0]["method"] == "SlowToStop.spin"
