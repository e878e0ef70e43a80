"""`report --source` shows a file's text only if the program was compiled from it."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from rust_plugins import rust_plugin
from support import PERFHOST, need, perfhost, record, refusal, run

HOT = "    for (long i = 0; i < 30000000; i++) sink += i;\n"
SOURCE = "volatile long sink;\nint main(void)\n{\n" + HOT + "    return 0;\n}\n"
EDITED = SOURCE.replace(HOT, "    added();\n" + HOT)
HOUR = 3600


def written(path, hours_ago, text=None):
    if text:
        Path(path).write_text(text)
    os.utime(path, (time.time() - hours_ago * HOUR,) * 2)


def build_and_record(compiler):
    need(compiler)
    written("app.c", 9, SOURCE)
    run(compiler, "-O1", "-gdwarf-5", "app.c", "-o", "app")
    written("app", 8)
    written(record("cpu-clock:u", "./app"), 6)


def hottest(*words):
    """The text of the hottest line, and the messages."""
    done = run(PERFHOST, "report", "--source", "main", "--format", "json", *words)
    rows = json.loads(done.stdout)
    row = max(rows, key=lambda row: row["self"] or 0)
    assert row["line"] == 4 and (row["source"] or not any(each["source"] for each in rows))
    return row["source"], done.stderr


@pytest.mark.parametrize(("compiler", "cause"), [("gcc", "is newer than app"), ("clang", "is not the text")])
def test_an_edited_file_has_no_text_until_the_old_one_is_named(compiler, cause):
    build_and_record(compiler)
    assert hottest()[0] == HOT.rstrip()
    run(PERFHOST, "report", "--source", "main", "--save-state", "state")
    os.mkdir("old")
    shutil.copy2("app.c", "old")
    written("app.c", 7, EDITED)
    for words in ([], ["--merge-state", "state"], ["-i", "perf.data", "-i", shutil.copy("perf.data", "second.data")]):
        text, message = hottest(*words)
        assert text is None and cause in message
        assert hottest(*words, "--source-dir", "old")[0] == HOT.rstrip()
    assert "--strict" in refusal("report", "--source", "main", "--strict")


def test_a_checksum_sees_through_times():
    build_and_record("clang")
    written("app.c", 0)
    assert hottest()[0] == HOT.rstrip()
    written("app.c", 10, EDITED)
    assert hottest()[0] is None


def test_without_a_checksum_a_fresh_checkout_is_shown_on_request():
    build_and_record("gcc")
    written("app.c", 0)
    text, message = hottest()
    assert text is None and "--trust-source" in message
    assert hottest("--trust-source")[0] == HOT.rstrip()


def test_a_program_that_was_copied_after_the_edit_does_not_vouch_for_it():
    build_and_record("gcc")
    written("app.c", 5, EDITED)
    written("app", 4)
    assert hottest()[0] is None


def test_a_file_that_is_too_short_has_no_text():
    build_and_record("gcc")
    written("app.c", 10, "int other;\nint text;\n")
    text, message = hottest("--trust-source")
    assert text is None and "shorter" in message


@pytest.mark.parametrize(("compiler", "verdict"), [("gcc", "Newer"), ("clang", "Differs")])
def test_a_rust_plugin_gets_the_same_verdicts(compiler, verdict):
    build_and_record(compiler)
    words = ("--plugin", rust_plugin("sources.rs"), "--symbols", "main")
    assert set(perfhost(*words).split()) == {"Fits"}
    written("app.c", 7, EDITED)
    assert set(perfhost(*words).split()) == {verdict}
    os.unlink("app.c")
    assert set(perfhost(*words).split()) == {"Unknown"}


def test_the_source_that_is_shown_is_not_replaced():
    build_and_record("gcc")
    for words in (
        ["report", "--source", "main", "-o", "app.c"],
        ["count", "-o", "app.c", "--plugin", "report", "--source", "main"],
    ):
        assert "is an input" in refusal(*words)
    assert Path("app.c").read_text() == SOURCE


def test_the_heading_names_the_file_that_was_read():
    build_and_record("gcc")
    os.mkdir("clone")
    shutil.copy2("app.c", "clone")
    for folder in ("clone", "clone/"):
        assert perfhost("report", "--source", "main", "--source-dir", folder).startswith("clone/app.c:\n")
    assert perfhost("report", "--source", "main").startswith(f"{Path('app.c').resolve()}:\n")
