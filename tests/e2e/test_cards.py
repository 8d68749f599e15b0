"""Card statistics against known patterns and the collectors' own logs."""
import contextlib
import re
from math import sqrt

import pytest

from harness import Watch, await_no_breakpoints, changed_code_bytes, start_jvm, wait_until, watch_workloads
from jvm_logs import log_flags

WITH_CARDS = ("serial", "parallel", "g1", "shenandoah-generational")
# Refinement would turn the pattern into G1's coarser remembered sets.
NO_REFINEMENT = [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:-G1UseConcRefinement",
    "-XX:-G1UseAdaptiveConcRefinement",
    "-XX:G1ConcRefinementGreenZone=1000000",
]
# The thread that dirties cards then puts them into the remembered sets, and does not leave that to a slower thread.
APPLICATION_REFINES = [
    "-XX:-G1UseAdaptiveConcRefinement",
    *(f"-XX:G1ConcRefinement{colour}Zone=0" for colour in ("Green", "Yellow", "Red")),
]
EARLY_PROMOTION = [
    "-XX:ShenandoahGenerationalMinTenuringAge=4",
    "-XX:ShenandoahGenerationalMaxTenuringAge=4",
    "-XX:ShenandoahEvacReserve=20",
]
# A full collection would move the array to the top of the heap, which Shenandoah scans in smaller chunks: see
# ShenandoahRegionChunkIterator in shenandoahScanRemembered.cpp.
ARRAY_STAYS = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-ShenandoahHumongousMoves"]


def heap_flags(setup):
    stopping = ["-Xmn16m", *(NO_REFINEMENT if setup.collector == "g1" else [])]
    concurrent = [*EARLY_PROMOTION, *ARRAY_STAYS]
    return ["-Xms400m", "-Xmx400m", *(concurrent if setup.collector.startswith("shenandoah") else stopping)]


def start_with_old_objects(setup, make, *flags):
    jvm = start_jvm(setup.jdk, *heap_flags(setup), *flags, collector=setup.collector)
    jvm.run(make, "Cards age 10" if setup.collector.startswith("shenandoah") else "Collect 1", "Cards age 1")
    return jvm


def main_phase(setup, watch):
    # Before JDK 14, G1 finds the cards that the application dirtied in a phase of its own.
    return watch.report()["cards"]["update_rs" if setup.collector == "g1" and setup.jdk.release < 14 else "scan"]


@contextlib.contextmanager
def running(jvm):
    """Shenandoah begins cycles by itself. So jvmlag comes and goes only while the JVM is stopped."""
    jvm.resume()
    yield
    jvm.stop()


def scanned(setup, jvm, workload, at_least_cards=0):
    """
    Returns the card figures of a workload. Under Shenandoah, the workload is repeated until enough cards have been
    scanned: a cycle that it counts may have begun before we attached, or may scan no cards, and Shenandoah promotes
    a large array only when it sees fit.
    """

    def has_enough():
        return sum(sample["cards"]["scan"]["cards"] for sample in watch.printed("sample")) >= at_least_cards

    jvm.stop()
    with Watch(jvm, "--cards", "all", "-i", "100ms", "-f", "json", command="stat") as watch, running(jvm):
        if setup.collector.startswith("shenandoah"):
            jvm.run_until(has_enough, workload)
        else:
            jvm.run(workload)
    jvm.resume()
    return main_phase(setup, watch)


def settle(setup, jvm, pattern, cards):
    """
    Leaves only the pattern's cards dirty. Storing into all of the array dirties all of its cards. So does promotion,
    which Shenandoah may put off for any number of cycles, and after which its next two scans may be all dirty. One
    more scan may be under way already. So under Shenandoah we wait for three scans of the array, not for cycles.
    """
    if setup.collector.startswith("shenandoah"):
        scanned(setup, jvm, f"{pattern} 1", at_least_cards=3 * cards)
    else:
        jvm.run(f"{pattern} 2")


def in_cards(figures, statistic, percentile):
    return figures[statistic][percentile] / 100 * figures["chunk_cards"]


@pytest.mark.collectors(*WITH_CARDS)
def test_known_patterns_give_their_shares_runs_and_alternations(setup):
    with start_with_old_objects(setup, "Cards make 128") as jvm:
        for run, period in (0, 1), (8, 64), (1, 2), (1, 1):
            jvm.run("Cards clear")
            settle(setup, jvm, f"Cards dirty {run} {period}", 128 * 2048)
            figures = scanned(setup, jvm, f"Cards dirty {run} {period} 2", at_least_cards=128 * 2048)
            chunk = figures["chunk_cards"]
            # The JVM's own old objects take a few percent of the cards.
            assert figures["chunks"] == figures["chunks_sampled"] == figures["alternations"]["count"]
            assert figures["cards"] >= 128 * 2048
            assert figures["dirty_cards"] / figures["cards"] == pytest.approx(run / period, rel=0.07, abs=0.005)
            assert figures["dirty_cards_pct"]["mean"] + figures["clean_cards_pct"]["mean"] == pytest.approx(100, abs=1)
            # An edge of the pattern that falls on a chunk's own edge begins no further run.
            most = 1 + 2 * chunk / period if 0 < run < period else 1
            assert max(most - 1, 1) <= figures["alternations"]["p50"] <= most
            if run == 0:
                assert figures["clean_run_pct"]["p50"] == figures["max_clean_run_pct"]["p50"] == 100
            elif run == period:
                assert figures["dirty_run_pct"]["p50"] == figures["max_dirty_run_pct"]["p50"] == 100
            else:
                assert in_cards(figures, "dirty_run_pct", "p90") == in_cards(figures, "max_dirty_run_pct", "p90")
                # In G1's chunks of 32 cards, an edge may cut each run of 8.
                assert (run if chunk > 32 else run / 2) <= in_cards(figures, "dirty_run_pct", "p90") <= run
                assert in_cards(figures, "clean_run_pct", "p90") == min(period - run, chunk)
            assert (figures["dirty_scan_objects"] is None) != setup.collector.startswith("shenandoah")


@pytest.mark.collectors("g1")
def test_g1_cards_and_runs_equal_its_log(setup):
    if setup.jdk.release < 11:
        pytest.skip("does not apply: JDK 8 logs no card counts")
    with start_with_old_objects(setup, "Cards make 64", *log_flags(setup.jdk, "gc+phases=debug")) as jvm:
        earlier = len(jvm.read("gc.log"))
        figures = scanned(setup, jvm, "Cards dirty 5 37 4")
        log = jvm.read("gc.log")[earlier:]

    def logged(item, phase):
        return sum(map(int, re.findall(rf"  {phase} \(ms\):(?:.*\n)+?.*{item}:.*Sum: (\d+)", log)))

    if setup.jdk.release == 11:
        assert figures["dirty_cards"] == pytest.approx(logged("Scanned Cards", "Update RS"), rel=0.01)
    else:
        assert figures["dirty_cards"] == logged("Scanned Cards", "Scan Heap Roots") > 4 * 17000
        assert figures["dirty_run_pct"]["count"] == logged("Scanned Blocks", "Scan Heap Roots")


@pytest.mark.collectors("g1")
def test_old_g1_scans_the_cards_of_its_remembered_sets(setup):
    if setup.jdk.release >= 14:
        pytest.skip("does not apply: G1 has one phase from JDK 14 on")
    report = watch_workloads(
        setup.jdk,
        ["-Xmx400m", "-Xmn64m", *APPLICATION_REFINES],
        # A pause dirties cards itself, and those wait for the refinement thread. So only the first pause is certain.
        "Cards dirty 5 37 1",
        collector="g1",
        before=["Cards make 64", "Collect 1"],
        options=["--cards", "all"],
    ).report()
    cards, dirtied = report["cards"], 64 * 2048 * 5 / 37
    assert cards["update_refs"] is None and in_cards(cards["scan"], "dirty_run_pct", "p90") == 5
    assert 0.8 < cards["scan"]["dirty_cards"] / dirtied < 1.05
    assert cards["scan"]["dirty_cards"] + cards["update_rs"]["dirty_cards"] == pytest.approx(dirtied, rel=0.05)


@pytest.mark.collectors("shenandoah-generational")
@pytest.mark.parametrize("headers", ["-XX:-UseCompactObjectHeaders", "-XX:+UseCompactObjectHeaders"])
def test_shenandoah_chunks_equal_its_log_and_objects_are_counted(setup, headers):
    flags = *heap_flags(setup), headers, *log_flags(setup.jdk, "gc+remset=debug")
    # Cycles begin by themselves. So to see all that the log has, we watch from before there is an old generation
    # until the JVM exits.
    with start_jvm(setup.jdk, *flags, collector=setup.collector) as jvm, Watch(jvm, "--cards", "all") as whole_life:
        jvm.run("Cards nodes 48", "Cards age 10", "Cards touch 3")
        scan = scanned(setup, jvm, "Cards touch 3", at_least_cards=48 * 2048)
        jvm.exit()
        whole_life.finish()
        logged = [int(cards) for cards in re.findall(r"cards = (\d+)", jvm.read("gc.log"))]
    phases = [whole_life.report()["cards"][phase] for phase in ("scan", "update_refs")]
    assert sum(phase["chunks"] for phase in phases) == len(logged) > 0
    assert sum(phase["cards"] for phase in phases) == sum(logged)
    objects = scan["dirty_scan_objects"]
    assert objects["count"] > 0.9 * scan["chunks"]
    assert objects["mean"] / (scan["dirty_cards"] / scan["chunks"]) == pytest.approx(512 / 32, rel=0.1)


@pytest.mark.collectors(*WITH_CARDS)
def test_sampled_share_agrees_with_reading_all(setup):
    # Half of the heap is dirty and half clean, so a bias towards any address would show.
    concurrent = setup.collector.startswith("shenandoah")
    with start_with_old_objects(setup, "Cards make 128", "-Xmn8m") as jvm:
        first_half = f"Cards dirty {64 * 2048} {128 * 2048}"
        settle(setup, jvm, first_half, 128 * 2048)
        jvm.stop()
        with Watch(jvm) as sampling, Watch(jvm, "--cards", "all") as reading_all, running(jvm):
            jvm.run(f"{first_half} {2 if concurrent else 10}")
    sample, everything = main_phase(setup, sampling), main_phase(setup, reading_all)
    exact = everything["dirty_cards"] / everything["cards"]
    assert 10 < sample["chunks_sampled"] < sample["chunks"]
    assert 0.35 < exact < 0.6
    # Shenandoah's chunks differ in size, so the error goes by how many usual chunks the sampled cards would fill.
    error = 0.5 / sqrt(sample["cards"] / sample["chunk_cards"])
    assert sample["dirty_cards"] / sample["cards"] == pytest.approx(exact, abs=4 * error)


@pytest.mark.collectors("shenandoah-generational")
def test_shenandoah_probes_come_off_while_the_budget_is_overspent(setup):
    with start_with_old_objects(setup, "Cards make 128") as jvm, Watch(jvm, "-f", "json", command="stat") as watch:
        attached = changed_code_bytes(jvm.pid)
        jvm.run_until(lambda: changed_code_bytes(jvm.pid) < attached, "Cards dirty 1 2 1")
        wait_until(lambda: changed_code_bytes(jvm.pid) == attached, "the probes to come back", 60)
        earlier = len(watch.printed("sample"))
        jvm.run("Cards dirty 1 2 1")
    assert sum(sample["cards"]["scan"]["chunks"] for sample in watch.printed("sample")[earlier:]) > 0


@pytest.mark.collectors("zgc", "epsilon", "shenandoah", but="shenandoah-generational")
def test_collectors_without_cards_say_so(setup):
    report = watch_workloads(setup.jdk, [], collector=setup.collector).report()
    assert not any(report["cards"].values()) and "no card table" in report["target"]["missing"]["cards"]


# Under G1, the place where cards are read also gives the heap's size, and so keeps its probe.
@pytest.mark.parametrize("collector, fewer_probes", [("serial", 1), ("parallel", 1), ("g1", 0)])
def test_cards_off_attaches_no_card_probe(java, collector, fewer_probes):
    with start_jvm(java, collector=collector) as jvm:
        with Watch(jvm):
            with_cards = changed_code_bytes(jvm.pid)
        await_no_breakpoints(jvm.pid)
        with Watch(jvm, "--cards", "off") as watch:
            assert changed_code_bytes(jvm.pid) == with_cards - fewer_probes
    assert "--cards off" in watch.report()["target"]["missing"]["cards"]
