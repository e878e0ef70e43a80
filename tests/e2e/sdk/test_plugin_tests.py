"""The SDKs' means to test a plugin, and the tests that new projects come with."""

import os
import shutil
from pathlib import Path

import pytest
from rust_plugins import rustc, sdk
from support import (
    FIXTURES,
    PERFHOST,
    SDK_FLAGS,
    compile_c,
    folded,
    need,
    need_own_files,
    perf,
    perfhost,
    plugin_from,
    refusal,
    run,
)
from tracedata import KINDS, SYS_EXIT, Tracepoint, TraceRecording

STRICT = ("-Wall", "-Wextra", "-Wshadow", "-Wno-unused-parameter", "-Werror", "-fsanitize=address,undefined")


WITH_HOST = {**os.environ, "PERFHOST": str(PERFHOST)}


def build(name):
    run(compile_c(f"{name}.c", "build-it", *SDK_FLAGS, *STRICT), env=WITH_HOST)
    return "--symfs", Path.cwd()


@pytest.fixture
def built(empty_folder):
    return build("built_recording")


@pytest.mark.parametrize("name, files", [("built_recording", []), ("built_machine", ["vmlinux", "lib/libc.so.6"])])
def test_both_sdks_build_the_same_recording(name, files):
    build(name)
    Path("rust").mkdir()
    run(rustc(FIXTURES / f"rust/{name}.rs", "bin", "build-it", *sdk()), cwd="rust", env=WITH_HOST)
    for file in ("perf.data", "program", *files):
        assert Path("rust", file).read_bytes() == Path(file).read_bytes()


def test_a_plugin_gets_the_kernel_libraries_and_memory_of_a_built_recording():
    plugin = plugin_from("""
        static ph_status on_sample(char *self, const ph_sample *sample, ph_host *host)
        {
            uint32_t count;
            const ph_frame_id *frames = host->stack_frames(host, host->sample_stack(host, sample), 0, &count);
            ph_printf(host, "%s %s", host->comm_name(host, sample->comm), ph_mode_name(sample->mode));
            while (count--)
                ph_printf(host, " %s@%s", ph_frame_name(host, frames[count]),
                          ph_module_name(host, host->frame(host, frames[count])->module));
            const ph_frame_id data = host->address_frame(host, sample, sample->addr);
            if (sample->addr)
                ph_printf(host, " | %s@%s %d %x", ph_frame_name(host, data),
                          ph_module_name(host, host->frame(host, data)->module), (int)sample->weight,
                          (int)sample->data_src);
            for (const ph_branch *branch = sample->branches; branch < sample->branches + sample->branch_count; branch++)
                ph_printf(host, " | %s %x", ph_frame_name(host, host->address_frame(host, sample, branch->from)),
                          (int)branch->details);
            return ph_print_char(host, '\\n'), PH_CONTINUE;
        }
        PH_PLUGIN(char, .name = "probe", .sample = on_sample);""")
    assert perfhost("--plugin", plugin, *build("built_machine")).splitlines() == [
        "app kernel main@program write@libc.so.6 sys_write@[kernel.kallsyms] vfs_write@[kernel.kallsyms]",
        "other user main@program write@program",
        "app user main@program | counters@program 70 142 | read 91 | main 2",
        "app user [unknown]@[unknown] | [unknown]@table 0 0",
    ]


def test_perf_reads_the_kernel_libraries_and_memory_of_a_built_recording():
    symfs = build("built_machine")
    need_own_files(10, 20)
    shown = [f"--show-{kind}-events" for kind in ("task", "mmap", "switch", "lost", "cgroup")]
    fields = ("-F", "sw:comm,tid,cpu,time,ip,sym,dso", "-F", "raw:cpu,time,addr,weight,data_src,brstacksym,ip,sym")
    text = " ".join(perf("script", *symfs, *shown, *fields).split())
    for words in ("cgroup: 2 /web", "COMM exec: other:20/20", "[0x50000000(0x2000) @ 0x1000]: r /data/table",
                  "vfs_write ([kernel.kallsyms])", "write (/lib/libc.so.6)", "LVL L1 hit", "read+0x8/main+0x8/M/-/-/9/",
                  "[001] 0.000050: PERF_RECORD_SWITCH_CPU_WIDE OUT preempt next pid/tid: 20/20",
                  "IN prev pid/tid: 10/11", "[002] 0.000090: PERF_RECORD_LOST lost 7"):  # fmt: skip
        assert words in text


def test_a_description_that_the_host_cannot_read_is_refused():
    for words, message in (
        ("sample\0later=1\0", "'later', which"),
        ("pid=1\0", "'pid', which"),
        ("sample", "cut short"),
    ):
        assert message in refusal("--write-test-recording", ".", input=words)
    assert not Path("perf.data").exists()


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
    ('PH_TEST_MAPPING(&it, .path = "/../outside", .functions = "f")', "a plain absolute path"),
    ("PH_TEST_MAPPING(&it, .start = 0x500000)", "overlaps the test's program"),
    ('PH_TEST_LOSS(&it, .event = "cycles")', "of which the test has no sample"),
    ('PH_TEST_MAPPING(&it, .path = "/a/b/c", .functions = "f"); '
     'PH_TEST_EXPECT(PH_TEST_RUN(&it, "count", "--absent"), "")', "exit code 2:\nperfhost: "),
    ('setenv("PERFHOST", "absent", 1)', "cannot run absent"),
])  # fmt: skip
def test_a_mistake_in_a_test_is_named_and_leaves_no_files(statement, message):
    Path("test.c").write_text(f"""#include <perfhost/test.h>
        #define ONE PH_TEST_FIELDS(PH_TEST_INTEGER(int, "one", 1))
        int main(void) {{ ph_test_recording it = {{0}}; {statement}; PH_TEST_RUN(&it, "count"); }}""")
    Path("tmp").mkdir()
    environment = {**WITH_HOST, "TMPDIR": "tmp"}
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
