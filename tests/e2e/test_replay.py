"""A recording shows what the live run did."""
import gzip
import json

import pytest

import recordings
from harness import MS, ROOT, S, Recording, Watch, jvmlag, jvmlag_json, of_type, watch_workloads

FIXTURES = ROOT / "tests/fixtures"


@pytest.mark.parametrize(
    "command, options",
    [
        ("stat", ["-i", "300ms"]),
        ("stat", ["-f", "json", "--window", "50ms"]),
        ("stat", ["-f", "csv", "-i", "100ms"]),
        ("events", ["--type", "pause,collection,compile,deopt"]),
        ("report", ["-f", "json"]),
    ],
)
def test_replay_prints_byte_for_byte_what_was_printed_live(jvm, command, options):
    with Watch(jvm, *options, command=command) as watch:
        jvm.run("Background Churn 800", "Compile 500", "Dumps 3")
    assert len(watch.stdout) > 200
    assert watch.text(command, *options) == watch.stdout
    assert jvmlag(command, "-", *options, stdin=open(watch.path)).stdout == watch.stdout


def test_replay_of_a_counted_run_has_no_extra_sample(jvm):
    with Watch(jvm, "-n", "3", "-i", "200ms", command="stat") as watch:
        watch.finish()
    assert watch.text("stat", "-i", "200ms") == watch.stdout


def test_cut_recording_opens_with_a_warning(java, tmp_path):
    watch = watch_workloads(java, [], "Churn 3200")
    whole, data, cut = watch.samples(), watch.path.read_bytes(), tmp_path / "cut.jlag"
    for size in len(data) - 1, len(data) * 3 // 4:
        cut.write_bytes(data[:size])
        result = jvmlag("report", cut, "-f", "json")
        assert "warning" in result.stderr and json.loads(result.stdout)["truncated"]
        samples = Recording(cut).samples()
        assert samples[:-1] == whole[: len(samples) - 1] and samples[-1]["end_ns"] >= S


def contains(actual, expected):
    """Later releases may add fields, and reword findings."""
    if isinstance(expected, dict):
        return all(contains(actual[name], value) for name, value in expected.items())
    return actual == expected


@pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.glob("*.jlag")))
def test_recordings_of_every_release_open_whole(name):
    path = FIXTURES / name
    expected = json.loads(path.with_suffix(".json").read_text())
    report = Recording(path).report()
    assert contains(report, expected["report"])
    events = jvmlag_json("events", path, "--type", ",".join(expected["events"]))
    assert {kind: len(of_type(events, kind)) for kind in expected["events"]} == expected["events"]


@pytest.mark.parametrize("incident", ["too-busy", "early-promotion"])
def test_a_pause_with_its_collection_is_recorded_in_24_bytes(incident, tmp_path):
    copy = Recording(tmp_path / "copy.jlag")
    jvmlag("record", FIXTURES / f"incidents/{incident}.jlag", "-o", copy.path)
    pauses = len(copy.events("pause"))
    assert len(copy.events("collection")) == pauses > 1000
    assert copy.path.stat().st_size <= 24 * pauses


def second_of_format_2(tmp_path, measured_subjects, records):
    ticks = [recordings.shaped(recordings.TICK, recordings.TICK_NS)] * 10
    data = recordings.blocks(*recordings.start_2(*measured_subjects), records + ticks, [recordings.record(0)])
    (tmp_path / "two.jlag").write_bytes(recordings.MAGIC_2 + gzip.compress(data))
    return Recording(tmp_path / "two.jlag")


def test_format_2_counts_from_the_documented_bases_and_skips_the_digits_of_later_releases(tmp_path):
    pause = [None, None, None, 1]
    later_fields = [None] * 100 + [12345678]
    records = [
        recordings.shaped(recordings.COLLECTION, 10 * MS, 3 * MS, 50 << 20, 8 << 20, *later_fields),
        recordings.shaped(100, 987654321, 5),
        recordings.record(200, b"\xff"),
        recordings.shaped(recordings.PAUSE, -30001, 7002, -9003, *pause),
        recordings.shaped(recordings.PAUSE, 2 * MS, 4004, 505, *pause),
        recordings.shaped(recordings.COLLECTION, 20 * MS, MS, 1536, -8),
    ]
    recording = second_of_format_2(tmp_path, range(16), records)
    events = jvmlag_json("events", recording.path, "--type", "pause,collection")
    assert [(each["start_ns"], each["duration_ns"], each["to_stop_ns"]) for each in of_type(events, "pause")] == [
        (10 * MS - 30001, 3 * MS + 30001 + 7002, 30001 - 9003),
        (15 * MS + 7002, 4004, 505),
    ]
    assert [
        (each["start_ns"], each["heap_before_bytes"], each["heap_after_bytes"])
        for each in of_type(events, "collection")
    ] == [(10 * MS, 50 << 20, 8 << 20), (33 * MS, (8 << 20) + 1536, (8 << 20) - 8)]


def test_format_2_is_as_documented_and_what_it_does_not_state_is_not_measured(tmp_path):
    pauses, subject_of_a_later_release = 0, 60
    second = [
        recordings.record(recordings.TEXT, b"ThreadDump"),
        recordings.shaped(recordings.PAUSE, 0, 5 * MS, None, None, None, recordings.NEWEST, 0),
    ]
    report = second_of_format_2(tmp_path, [pauses, subject_of_a_later_release], second).report()
    assert not report["truncated"] and report["pauses"]["by_operation"]["ThreadDump"]["stopped_ns"] == 5 * MS
    assert report["gc"]["stalls"] is None and "did not measure" in report["not_measured"]["stalls"]
    assert "pauses" not in report["not_measured"] and report["verdict"].startswith("Lag cannot be ruled out")


@pytest.mark.parametrize("command", ["stat", "events"])
def test_released_csv_columns_keep_their_places(command):
    released = (FIXTURES / f"{command}-columns.csv").read_text().strip().split(",")
    header = jvmlag(command, FIXTURES / "v1-hotspot-shenandoah.jlag", "-f", "csv").stdout.splitlines()[0].split(",")
    assert header[: len(released)] == released and len(set(header)) == len(header)
