"""CSV, HTML and traces; narrowing a report; and names that try to be more than text."""
import csv
import json
import os
import re
from datetime import datetime, timedelta
from urllib.parse import quote

import pytest

import recordings
from browser import Browser
from harness import (
    MS,
    NO_LOOP_SAFEPOINTS,
    S,
    Jvm,
    Recording,
    Watch,
    complaint,
    favour,
    jvmlag,
    jvmlag_json,
    make_jar,
    of_type,
    watch_workloads,
)

ALL_TYPES = "pause,collection,stall,compile,deopt"
NASTY = "=1+2,\"'<script>x()</script>&\x1b[31m\n\u202e"
NASTY_CLEANED = "=1+2,\"'<script>x()</script>&\\x1b[31m\\x0a\\xe2\\x80\\xae"


@pytest.fixture(scope="module")
def incident(java):
    return watch_workloads(
        java,
        NO_LOOP_SAFEPOINTS,
        "Compile 700",
        "Churn 400",
        "SlowToStop 400 slow",
        "Paced 600",
        collector="parallel",
        favoured=True,
    )


@pytest.fixture(scope="module")
def browser():
    with Browser() as opened:
        yield opened


def as_java_prints(frame):
    place = ":".join(str(frame[part]) for part in ("file", "line") if frame[part] is not None)
    return frame["method"] + (f"({place})" if frame["file"] else "")


def flatten(record, path=""):
    for name, value in record.items():
        if name == "not_measured" and value:
            yield name, " | ".join(f"{subject}: {reason}" for subject, reason in value.items())
        elif isinstance(value, dict):
            yield from flatten(value, f"{path}{name}_")
        elif name == "stack" and value:
            yield path + name, " < ".join(map(as_java_prints, value))
        elif value is not None:
            yield path + name, value


@pytest.mark.parametrize("command", [["stat"], ["events", "--type", ALL_TYPES]], ids=["stat", "events"])
def test_csv_has_the_fields_of_json(incident, tmp_path, command):
    jvmlag(*command, incident.path, "-o", tmp_path / "out.csv")
    rows, records = list(csv.DictReader(open(tmp_path / "out.csv"))), jvmlag_json(*command, incident.path)[1:]
    assert len(rows) == len(records) > 1
    for row, record in zip(rows, records):
        expected = dict(flatten(record))
        assert {
            name: cell if isinstance(expected[name], str) else json.loads(cell) for name, cell in row.items() if cell
        } == expected


def test_each_field_of_a_pause_is_filled_in(incident):
    """A field that capture forgets to fill in would be null in every pause."""
    pauses = incident.events("pause")
    assert {name for name in pauses[0] if all(pause[name] is None for pause in pauses)} - {
        "blocked_in",
        "blocked_thread",
        "blocked_ns",
    } == {"quantum", "allocation_bytes"}


def test_report_answers_whether_it_was_stopped_at_a_time(incident):
    worst = max(incident.events("pause"), key=lambda pause: pause["duration_ns"])
    inside = datetime.strptime(worst["time"], "%Y-%m-%dT%H:%M:%S.%fZ") + timedelta(milliseconds=20)
    local = [(inside + timedelta(hours=2, milliseconds=ms)).strftime("%H:%M:%S.%f") for ms in (0, 50)]
    by_clock = jvmlag_json(
        "report", incident.path, "--from", local[0], "--to", local[1], env={**os.environ, "TZ": "EET-2"}
    )[0]
    by_offset = incident.report(
        "--from", f"{worst['start_ns'] + 20 * MS}ns", "--to", f"{worst['start_ns'] + 70 * MS}ns"
    )
    for report in by_clock, by_offset:
        assert report["pauses"]["stopped_ns"] == report["duration_ns"] == 50 * MS
        assert report["pauses"]["longest"] == [worst] and report["findings"][0]["id"] == "slow_to_stop"
    after = incident.report("--from", f"{worst['start_ns'] + worst['duration_ns'] + MS}ns")
    assert after["pauses"]["max_ns"] < worst["duration_ns"] and worst not in after["pauses"]["longest"]
    # The compilers may still be behind by then, but nothing is left of the pause.
    assert {finding["id"] for finding in after["findings"]} <= {"compile_backlog"}
    assert "after the source's end" in complaint("report", incident.path, "--from", "1h")
    assert "not after" in complaint("report", incident.path, "--from", "2s", "--to", "1s")


def test_events_can_be_filtered(incident):
    long_ones = jvmlag_json("events", incident.path, "--min", "100ms", "--type", "pause")[1:]
    assert long_ones == [pause for pause in incident.events("pause") if pause["duration_ns"] >= 100 * MS] != []


def test_trace_has_every_event_on_tracks_that_do_not_overlap(incident):
    trace = json.loads(incident.text("report", "-f", "trace"))["traceEvents"]
    events = jvmlag_json("events", incident.path, "--type", ALL_TYPES)
    for kind in "pause", "collection", "compile":
        assert (
            [(entry["ts"], entry["dur"]) for entry in trace if entry.get("cat") == kind]
            == [(event["start_ns"] / 1000, event["duration_ns"] / 1000) for event in of_type(events, kind)]
            != []
        )
    slices = sorted((entry["tid"], entry["ts"], entry["dur"]) for entry in trace if entry["ph"] == "X")
    assert all(a[0] != b[0] or a[1] + a[2] <= b[1] + 1e-3 for a, b in zip(slices, slices[1:]))
    assert {entry["name"] for entry in trace if entry["ph"] == "C"} == {"utilization", "c1 queue", "c2 queue"}


def test_html_leads_with_findings_and_draws_its_charts(incident, browser, tmp_path):
    jvmlag("report", incident.path, "-o", tmp_path / "report.html")
    assert not re.search("https?:|src=|href=|<script", (tmp_path / "report.html").read_text())
    browser.open(tmp_path / "report.html")
    assert incident.report()["findings"][0]["summary"] in browser.value("document.querySelector('h1+p+div').innerText")
    assert browser.value("document.querySelector('.lost i').offsetWidth") > 10
    charts = browser.value(
        "[...document.querySelectorAll('svg')].map(svg => [svg.ariaLabel, svg.textContent,"
        "Math.max(...[...svg.querySelectorAll('.line,.bars')].map(path => path.getBBox().width))])"
    )
    assert [title.split()[0].strip(",:") for title, _, _ in charts] == [
        "Heap",
        "Generations",
        "CPUs",
        "Memory",
        "Running",
        "Longest",
        "MMU",
        "Methods",
        "Flow",
        "Share",
    ]
    for title, labels, width in charts:
        assert width > 10 and re.search(r"\d (%|ms|MB|CPUs|tasks|/s)", labels)
        assert title.startswith("MMU") or re.search(r"\d\d:\d\d:\d\d", labels)


def test_html_of_a_day_is_small_and_shows_the_worst_pause(browser, tmp_path):
    day = recordings.steady(tmp_path / "day.jlag", 86400, worst_second=40000)
    jvmlag("report", day, "-o", tmp_path / "day.html", env={**os.environ, "TZ": "UTC"})
    assert (tmp_path / "day.html").stat().st_size < 2 * 10**6
    assert Recording(day).report()["duration_ns"] == 86400 * S
    browser.open(tmp_path / "day.html")
    worst = "[...document.querySelectorAll('.step')].find(step => step.textContent.includes(' 90 ms'))"
    assert re.fullmatch(r"23:0\d:\d\d: GC pause 90 ms", *browser.hover(worst))
    assert "23:06:40.000" in browser.value("document.body.innerText")


@pytest.fixture(scope="module")
def hostile(java, tmp_path_factory):
    """A jar, a thread and a method whose names hold all that a format could mistake for its own."""
    jar = tmp_path_factory.mktemp("hostile") / '=<b>"\x1b[2J.jar'
    make_jar(java, jar)
    with Jvm([java.tool("java"), "-XX:+UseSerialGC", *NO_LOOP_SAFEPOINTS, "-jar", jar], preexec_fn=favour) as jvm:
        jvm.result()
        with Watch(jvm) as watch:
            jvm.run(f"SlowToStop 300 {quote(NASTY)}", "OddNames")
        watch.listing = jvmlag("list", text=False).stdout
    return watch


def test_hostile_names_stay_text(hostile, browser, tmp_path):
    outputs = {
        (command, form): jvmlag(command, hostile.path, "-f", form, *options, text=False).stdout
        for command, options, forms in (
            ("events", ["--type", ALL_TYPES], "text json csv"),
            ("report", [], "text json html trace"),
            ("doctor", [], "text"),
        )
        for form in forms.split()
    }
    for output in *outputs.values(), hostile.listing:
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", output.decode())
    assert hostile.report()["target"]["name"] == '=<b>"\\x1b[2J.jar'
    assert hostile.report()["pauses"]["longest"][0]["last_thread"]["name"] == NASTY_CLEANED
    assert "Odd::=\"&'\\x1b\\xc0\\x80\\xed\\xa0\\x80" in [event["method"] for event in hostile.events("compile")]
    cells = {cell for row in csv.reader(outputs["events", "csv"].decode().splitlines()) for cell in row}
    assert "'" + NASTY_CLEANED in cells and not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]
    json.loads(outputs["report", "trace"])
    (tmp_path / "report.html").write_bytes(outputs["report", "html"])
    browser.open(tmp_path / "report.html")
    assert browser.value("document.querySelectorAll('script, h1 b').length") == 0
    assert NASTY_CLEANED in browser.value("document.querySelector('#slow_to_stop').innerText")


def test_hostile_names_in_a_recording_stay_text(tmp_path):
    path = recordings.write(tmp_path / "odd.jlag", recordings.start(b"\x1b]0;x\x07\xff"), recordings.tick())
    assert Recording(path).report()["target"]["name"] == "\\x1b]0;x\\x07\\xff"
