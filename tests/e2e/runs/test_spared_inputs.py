"""No output replaces a file that the run reads, under whatever name."""

import os
import shutil
from pathlib import Path

import pytest
from perfdata import Recording
from support import PERFHOST, compile_c, need_recording, perfhost, plugin_from, record, refusal, run

BUSY = "volatile long sink;\nint main(void)\n{\n    for (long i = 0; i < 30000000; i++) sink += i;\n}\n"


def assert_spared(path, *words, status, **options):
    """The run is given a hard link to `path` as its last word."""
    before = Path(path).read_bytes()
    os.link(path, "alias")
    names = set(os.listdir())
    assert "is not overwritten" in refusal(*words, "alias", status=status, **options)
    assert Path("alias").samefile(path) and Path(path).read_bytes() == before and set(os.listdir()) == names
    os.unlink("alias")


@pytest.fixture
def app():
    Path("app.c").write_text(BUSY)
    return compile_c(Path("app.c").resolve(), "app")


def test_what_the_command_line_names_is_refused_at_once():
    recording = Recording()
    recording.sample()
    recording.write()
    Path("list").write_text("main\n")
    assert_spared("list", "count", "--symbols", "file://list", "-o", status=2)
    Path("extra.h").write_text("enum { EXTRA };\n")
    Path("own.c").write_text('#include <perfhost/plugin.h>\n#include "extra.h"\nPH_PLUGIN(int, .name = "own");\n')
    for path in ("own.c", "extra.h"):
        assert_spared(path, "--plugin", "own.c", "-o", status=2)
    built = plugin_from('PH_PLUGIN(int, .name = "built");')
    assert_spared(built, "--plugin", built, "-o", status=2)
    with open("perf.data", "a") as appended:
        assert "is an input" in refusal("count", stdout=appended, status=2)


def test_the_files_of_a_folder_recording_are_inputs_and_its_neighbours_are_not(app):
    record("cpu-clock:u", "--threads", app, output="threads")
    for named in ("threads", "threads/data"):
        assert_spared("threads/data.0", "count", "-i", named, "-o", status=2)
    for _ in range(2):
        perfhost("count", "-i", ".", "-o", "result", "--plugin", "count", "-o", "threads/data.txt")


@pytest.mark.parametrize("words", [("count", "-o"), ("sqlite", "-o"), ("collapse", "--save-state")])
def test_the_recorded_program_is_spared(app, words):
    record("cpu-clock:u", app)
    shutil.copy("perf.data", "second.data")
    assert_spared(app, *words, status=1)
    assert_spared(app, words[0], "-i", "perf.data", "-i", "second.data", words[1], status=1)
    unrelated = shutil.copy(app, "unrelated")
    perfhost(*words, unrelated)


def test_a_debug_file_is_spared_even_from_a_plugin_that_ends_before_it_is_read(app):
    run("objcopy", "--only-keep-debug", app, "app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", app)
    record("cpu-clock:u", app)
    before = Path("app.debug").read_bytes()
    done = run(PERFHOST, "count", "-o", "app.debug", "--plugin", "collapse", status=1)
    assert "main" in done.stdout and "is an input" in done.stderr and Path("app.debug").read_bytes() == before


def test_a_piped_recordings_result_is_kept_beside_the_input(app):
    record("cpu-clock:u", app)
    before = app.read_bytes()
    message = refusal("count", "-i", "-", "-o", app, input=Path("perf.data").read_bytes(), text=False)
    (kept,) = Path().glob("app.????????")
    assert kept.name.encode() in message and kept.read_text() == perfhost("count") and app.read_bytes() == before


@pytest.mark.parametrize("option", ["-o", "--keep"])
def test_a_command_does_not_start_if_its_code_would_be_replaced(app, option):
    need_recording()
    Path("script.sh").write_text("touch started\n")
    Path("tool").write_text("#!/bin/sh\n")
    Path("perf-1.map").write_text("1000 10 jitted\n")
    for path in (app, "script.sh", "tool", "perf-1.map"):
        assert "is not overwritten" in refusal("count", option, path, "--", "sh", "script.sh", status=2)
    assert not Path("started").exists()


@pytest.mark.parametrize("option", ["-o", "--keep"])
def test_what_a_live_run_learns_late_is_spared_and_its_result_is_kept(app, option):
    need_recording()
    message = refusal("count", option, "built", "--", "sh", "-c", "cp app built && ./built")
    (kept,) = Path().glob("built.*")
    assert kept.name in message and kept.read_bytes() and Path("built").read_bytes() == app.read_bytes()
    assert "in app.c." in refusal("report", "--source", "main", option, "app.c", "--", app)
    assert Path("app.c").read_text() == BUSY


def test_standard_output_counts_as_an_output():
    recording = Recording()
    recording.sample()
    recording.write()
    with open("out", "w") as out:
        assert "two plugins" in refusal("count", "--plugin", "count", "-o", "out", stdout=out, status=2)
        perfhost("count", "--plugin", "count", stdout=out)
    assert Path("out").read_text() == 2 * perfhost("count")
