"""How a Rust plugin starts, answers, fails and writes."""

import os
import re
from pathlib import Path

import perfdata as d
import pytest
from rust_plugins import rust_plugin
from support import PERFHOST, need_recording, perfhost, refusal, run


@pytest.fixture(autouse=True)
def three_samples(empty_folder, monkeypatch):
    monkeypatch.delenv("RUST_BACKTRACE", raising=False)
    recording = d.Recording()
    for _ in range(3):
        recording.sample()
    recording.write()


def answer(action, place="sample", *words, status=0, **options):
    plugin = rust_plugin("answers.rs")
    return run(PERFHOST, "--plugin", plugin, "--do", action, "--in", place, *words, status=status, **options)


@pytest.mark.parametrize("action, samples", [("nothing", 3), ("stop", 1), ("unsubscribe", 1)])
def test_an_early_end_is_no_failure(action, samples):
    done = answer(action)
    assert (done.stdout, done.stderr) == (f"{samples} samples\n", "") and Path("dropped").exists()


@pytest.mark.parametrize("action, status, message", [
    ("fail", 1, "outer: it?failed"),
    ("usage", 2, "no sense"),
    ("io-error", 1, "No such file"),
    ("bad-id", 1, "symbol"),
    ("need", 1, "--data-page-size"),
])  # fmt: skip
def test_an_error_names_the_plugin_and_leaves_the_output_file(action, status, message):
    Path("out").write_text("old")
    stderr = answer(action, "sample", "-o", "out", status=status).stderr
    assert message in stderr and "answers" in stderr
    assert Path("out").read_text() == "old" and Path("dropped").exists()


def test_a_negative_verdict_keeps_the_output():
    assert "too slow" in answer("verdict", "end", "-o", "out", status=1).stderr
    assert Path("out").read_text() == "3 samples\n"


@pytest.mark.parametrize("place", ["configure", "begin", "sample", "end", "save"])
def test_a_panic_is_one_message_with_the_plugin_and_the_line(place):
    stderr = answer("panic", place, *(["--save-state", "state"] if place == "save" else []), status=1).stderr
    assert re.search(r"^perfhost: .*answers\b.*panicked at \S*answers.rs:\d+:\d+: gave up after \d samples", stderr)
    assert stderr.count("panicked") == 1 and "BACKTRACE" not in stderr and Path("dropped").exists()


def test_a_panic_does_not_cost_another_plugin_its_result():
    assert answer("panic", "sample", "--plugin", "count", status=1).stdout.split() == ["3", "cpu-clock"]


def test_a_panic_has_a_backtrace_on_request():
    stderr = answer("panic", env={**os.environ, "RUST_BACKTRACE": "1"}, status=1).stderr
    assert "stack backtrace" in stderr and re.search("^perfhost: .*gave up", stderr, re.M)


def test_a_plugin_whose_default_panics_is_not_dropped():
    assert "no default" in answer("nothing", env={**os.environ, "PANIC_IN_DEFAULT": "1"}, status=1).stderr
    assert not Path("dropped").exists()


def test_a_panic_in_a_drop_does_not_reach_the_host():
    done = answer("nothing", "drop")
    assert done.stdout == "3 samples\n" and re.search("while being dropped: .*not without a fight", done.stderr)
    stderr = answer("panic-with-a-bomb", status=1).stderr
    assert "panicked at" in stderr and "SIG" not in stderr


def test_a_panic_on_a_thread_of_the_plugins_own_is_still_shown():
    assert "elsewhere" in answer("panic-in-a-thread", "begin").stderr


def test_a_plugin_built_to_abort_is_named_with_its_panic():
    stderr = refusal("--plugin", rust_plugin("answers.rs", "-C", "panic=abort"), "--do", "panic")
    assert "gave up" in stderr and "SIGABRT" in stderr


def test_only_an_incomplete_note_fails_a_strict_run():
    assert "just so you know" in answer("note", "end", "--strict").stderr
    assert "a part is missing" in answer("note-incomplete", "end").stderr
    answer("note-incomplete", "end", "--strict", status=1)


def test_writes_of_every_size_keep_their_order():
    sizes = [*range(2000), 65_535, 65_536, 65_537, 5_000_000]
    expected = "".join(f"{chr(ord('a') + size % 26) * size}{size}\n" for size in sizes) + "3 samples\n"
    same = answer("write-much", "begin").stdout == expected
    assert same


def test_a_full_disk_fails_the_plugin():
    assert "No space left" in answer("write-much", "begin", "-o", "/dev/full", status=1).stderr


def test_output_can_be_written_by_name():
    assert answer("write-by-name").stdout == "by name\n"


def test_states_merge_with_their_version_and_their_options():
    answer("nothing", "sample", "--save-state", "state")
    assert answer("nothing", "sample", "--merge-state", "state", "--merge-state", "state").stdout == "6 samples\n"
    assert "--do" in answer("other", "sample", "--merge-state", "state", status=None).stderr


def test_a_state_that_is_not_read_to_its_end_is_refused():
    answer("save-too-much", "sample", "--save-state", "state")
    assert "not in this plugin's format" in answer("save-too-much", "sample", "--merge-state", "state", status=1).stderr


def test_a_plugin_without_merge_cannot_save():
    done = run(PERFHOST, "--plugin", rust_plugin("describe.rs"), "--save-state", "state", status=None)
    assert done.returncode in (1, 2) and "describe" in done.stderr and not Path("state").exists()


def test_a_live_run_records_what_was_requested():
    need_recording("page-faults:u")
    assert re.search(r"^page-faults:u .*ADDR.*SWITCHES", answer("request", "sample", "--", "true").stdout, re.M)


def options(*words, status=0):
    return run(PERFHOST, "--plugin", rust_plugin("options.rs"), *words, status=status)


def test_options_have_their_defaults():
    assert options("--title", "t").stdout == '(false, 10, None, 1.5)\n(Table, "t", [], None)\n[]\n'


def test_options_arrive_as_their_types():
    words = ["-a", "--top", 1, "--top", 255, "--shift=-5", "--scale", "1e3", "--format", "csv", "--title", "é"]
    done = options(*words, "--root", "a b", "--root", "/c", "--bytes", "\udcff", "--", "echo", "--top")
    assert done.stdout.splitlines() == [
        "(true, 255, Some(-5), 1000.0)",
        '(Csv, "é", ["a b", "/c"], Some("\\xFF"))',
        '["echo", "--top"]',
    ]


@pytest.mark.parametrize("words, message", [
    ([], "--title must be given"),
    (["--top", 256], "--top takes a number from 0 to 255, not '256'"),
    (["--scale", "nan"], "--scale takes a number, not 'nan'"),
    (["--title", "\udcff"], "--title takes UTF-8 text"),
    (["--format", "xml"], "xml"),
])  # fmt: skip
def test_a_value_that_does_not_fit_is_a_usage_error(words, message):
    assert message in options(*words, status=2).stderr


def test_help_shows_what_the_plugin_declares():
    text = " ".join(options("--help").stdout.split())
    for part in ["Prints its options", "It has one of each type.", "-a, --all", "--top ROWS", "table|csv", "Any bytes"]:
        assert part in text


def test_a_plugin_counts_through_the_host():
    need_recording("page-faults:u")
    before, faults, clock, *rest = perfhost("--plugin", rust_plugin("counting.rs")).splitlines()
    assert before == "before 0"
    assert re.fullmatch(r"page-faults:u -1 true ([1-9]\d*) \1 \(([1-9]\d*), \2\)", faults)
    assert clock.startswith("task-clock:u -1 true ")
    assert rest == ["past the last true", "closed true", "cpus [0]", f"online {os.cpu_count()}", "threads true"]


def test_an_unknown_event_has_the_message_of_the_counters():
    assert "no-such-event" in refusal("--plugin", rust_plugin("counting.rs"), "--events", "no-such-event")
