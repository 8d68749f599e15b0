"""Checks of a recording from a virtual machine against the logs of its JVM."""
import re
from collections import Counter

import pytest

from harness import S


def check_pauses(recording, log):
    """Checks each pause against the log, and then works out each sample's utilization and GC share anew."""
    logged = re.findall(r'^\[(\d+)ns\].*Safepoint "(\w+)".*Total: (\d+) ns', log, re.MULTILINE)
    pauses = recording.events("pause")
    assert [(pause["operation"], pause["duration_ns"]) for pause in pauses] == [(n, int(t)) for _, n, t in logged]
    spans = [(pause["start_ns"], pause["start_ns"] + pause["duration_ns"]) for pause in pauses]
    gc_spans = [span for span, (_, name, _) in zip(spans, logged) if re.match("G1|Parallel|CollectFor", name)]
    # The JVM logs a pause after its end, on a clock of another origin, and under this load often much later.
    delays_ns = sorted(int(time) - end for (time, _, _), (_, end) in zip(logged, spans))
    assert delays_ns[len(delays_ns) // 4] - delays_ns[0] < S // 20
    samples = [sample for sample in recording.samples() if gc_spans[2][1] <= sample["end_ns"] <= spans[-1][1]]
    assert samples
    for sample in samples:
        now_ns = sample["end_ns"]
        paused_ns = sum(max(min(end, now_ns) - max(start, now_ns - S), 0) for start, end in spans)
        assert sample["utilization"]["current"] == pytest.approx(1 - paused_ns / S, abs=0.01)
        last_three = [span for span in gc_spans if span[1] <= now_ns][-3:]
        gc_ns = sum(end - start for start, end in last_three)
        assert sample["gc"]["percent"] == pytest.approx(100 * gc_ns / (now_ns - last_three[0][0]), abs=0.01)


def check_queues(report, compile_log):
    tasks = re.findall("^<task_queued .*", compile_log, re.MULTILINE)
    queued = Counter("c1" if re.search("level='[123]'", task) else "c2" for task in tasks)
    assert {queue: report["jit"][queue]["total_added"] for queue in ("c1", "c2")} == queued


def check_g1_cards(cards, log):
    scanned = re.findall(r"  Scan Heap Roots \(ms\):(?:.*\n)+?.*Scanned Cards:.*Sum: (\d+)", log)
    # G1 does not count a dirty card that the object before it has already covered: see do_claimed_block().
    assert 1 <= cards["dirty_cards"] / sum(map(int, scanned)) < 1.001
