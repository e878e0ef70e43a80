"""The SDKs' means to test a plugin, and the tests that new projects come with."""

import os
import shutil
from pathlib import Path

import pytest
from rust_plugins import rustc, sdk
from support import FIXTURES, PERFHOST, SDK_FLAGS, compile_c, folded, need, need_own_files, perf, perfhost, run
from tracedata import KINDS, SYS_EXIT, Tracepoint, TraceRecording

STRICT = ("-Wall", "-Wextra", "-Wshadow", "-Wno-unused-parameter", "-Werror", "-fsanitize=address,undefined")


@pytest.fixture
def built(empty_folder):
    run(compile_c("built_recording.c", "build-it", *SDK_FLAGS, *STRICT))
    return "--symfs", Path.cwd()


def test_both_sdks_build_the_same_recording(built):
    Path("rust").mkdir()
    run(rustc(FIXTURES / "rust/built_recording.rs", "bin", "build-it", *sdk()), cwd="rust")
    for name in ("perf.data", "program"):
        assert Path("rust", name).read_bytes() == Path(name).read_bytes()


def test_perf_reads_a_built_recording(built):
    fields = ("-F", "comm,pid,tid,cpu,time,period,event,addr", "-F", "trace:comm,tid,event,trace")
    assert [" ".join(line.split()) for line in perf("script", *built, *fields).splitlines()] == [
        "app 10/10 [003] 0.000002: 5 cpu-clock: 0",
        "app 20/20 [000] 2.000000: 1 cpu-clock: 0",
        ":11 10/11 [000] 2.000001: 1 cycles: abc",
        ":1 1 demo:kinds: small=-1 path=/bin/sh large=18446744073709551615 empty=",
        ":1 1 demo:kinds: small=0 path=/bin/sh large=18446744073709551615 empty=",
        "swapper 0 demo:bare:",
    ]
    need_own_files(10, 20)
    assert perf("script", *built, "-F", "ip,sym").split()[1:10:2] == ["parse", "parse", "main", "print", "main"]


def test_the_host_reads_the_stacks_and_losses_of_a_built_recording(built):
    stacks = folded(perfhost("collapse", *built, "--event", "cpu-clock"))
    assert stacks == {"app;main;parse;parse": 5, "app;main;print": 1}
    assert "7 records" in perfhost("info")


@pytest.mark.parametrize("statement, message", [
    ('PH_TEST_SAMPLE(&it, .event = "a:b"); PH_TEST_SAMPLE(&it, .event = "a:b", .fields = ONE)', "fields of the first"),
    ("PH_TEST_SAMPLE(&it, .fields = ONE)", "name it as a tracepoint"),
    ('PH_TEST_EXPECT(PH_TEST_RUN(&it, "count", "--absent"), "")', "exit code 2:\nperfhost: "),
    ('setenv("PERFHOST", "absent", 1); PH_TEST_RUN(&it, "count")', "cannot run absent"),
])  # fmt: skip
def test_a_mistake_in_a_test_is_named_and_leaves_no_files(statement, message):
    Path("test.c").write_text(f"""#include <perfhost/test.h>
        #define ONE PH_TEST_FIELDS(PH_TEST_INTEGER(int, "one", 1))
        int main(void) {{ ph_test_recording it = {{0}}; {statement}; }}""")
    Path("tmp").mkdir()
    environment = {**os.environ, "PERFHOST": str(PERFHOST), "TMPDIR": "tmp"}
    assert message in run(compile_c(Path("test.c").resolve(), "test", *SDK_FLAGS), env=environment, status=1).stderr
    assert not os.listdir("tmp")


def run_its_test(folder, status=0):
    """What the project's test prints. perfhost is found on PATH."""
    command = ("make", "test") if Path(folder, "Makefile").exists() else ("cargo", "test", "--offline")
    need(command[0])
    environment = {**os.environ, "PATH": f"{PERFHOST.parent}:{os.environ['PATH']}", "PERFHOST": ""}
    done = run(*command, cwd=folder, env=environment, status=status)
    assert "warning" not in done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("language, source, failure", [("c", "mine.c", 2), ("rust", "src/lib.rs", 101)])
def test_a_new_project_moves_and_its_test_notices_a_change(language, source, failure):
    perfhost("new", "mine", "--lang", language)
    assert run("grep", "-rlF", PERFHOST.parents[1], "mine", status=1).stdout == ""
    moved = Path(shutil.move("mine", 'a "colleague"'))
    assert "passed" in run_its_test(moved)
    (moved / source).write_text((moved / source).read_text().replace('"event header', '"other words'))
    assert "--- printed\nfile header: size 104, data size 56, data offset 256\nother" in run_its_test(moved, failure)


@pytest.mark.parametrize("language", ["c", "rust"])
def test_a_project_from_a_recording_has_a_test_of_each_tracepoint(language):
    wide = Tracepoint("demo:wide", [f"int field{number}" for number in range(40)])
    TraceRecording(KINDS, wide, Tracepoint("demo:bare", []), SYS_EXIT).write()
    perfhost("new", "mine", "--lang", language, "--from", "perf.data")
    (test,) = Path("mine/tests").iterdir()
    assert "raw_syscalls:sys_exit id=1 ret=1" in test.read_text() and "passed" in run_its_test("mine")
