"""libperfhost, from C and from Rust, against a plugin that the perfhost program runs on the same recording."""

import functools
import json
import os
import platform
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

import perfdata as d
import pytest
import tracedata as t
from library_support import LIBRARY, c_program, rust_program
from pt.machine import Machine
from pt.support import reading
from rust_plugins import build_folder
from support import (
    DEMO,
    FIXTURES,
    PERFHOST,
    ROOT,
    SDK_FLAGS,
    assert_same,
    build_plugin,
    compile_c,
    folded,
    need,
    perfhost,
    record,
    run,
)

pytest_plugins = ["pt.fixtures"]
FAILED, MISUSED, DAMAGED = 1, 2, 3
EXAMPLES = ROOT / "examples/reader"
BUILD_ID = "ab" * 20
NAMED = ("--jit-dir=.", "--kallsyms=kallsyms")


@functools.cache
def plugin():
    return build_plugin("reading.c", "-DAS_PLUGIN", output=Path(build_folder().name, "reading.so"))


@pytest.fixture(params=["c", "rust"])
def language(request):
    return request.param


@pytest.fixture
def reader(language):
    return [c_program("reading.c")] if language == "c" else rust_program(FIXTURES / "rust/reading.rs")


@pytest.fixture
def hottest(language):
    return [c_program(EXAMPLES / "hottest.c")] if language == "c" else rust_program(EXAMPLES / "rust/src/main.rs")


def read_alike(reader, path, *options, status=0, **given):
    """The lines that both print. The library adds none of its own."""
    done = run(*reader, path, *options, status=status, **given)
    lines = [line for line in done.stdout.splitlines() if line != "pause"]
    expected = perfhost("-i", path, *options, "--plugin", plugin(), status=None if status else 0, **given)
    assert_same(lines, expected.splitlines())
    assert status or done.stderr == ""
    return lines


def kinds(lines):
    return {line.split()[0] for line in lines}


def varied(samples=12):
    """Each kind of record, and something for each filter to drop."""
    Path("kallsyms").write_text("ffffffff81000000 T _text\nffffffff81000100 T schedule\nffffffff81000200 T _etext\n")
    recording = d.Recording(*(d.Event(name, d.USUAL | d.CALLCHAIN) for name in ("cycles", "faults")))
    recording.kernel_mmap(0xFFFFFFFF81000000, 0x1000)
    for pid, name in (1, "one"), (2, "two"):
        Path(f"perf-{pid}.map").write_text(f"1000 100 main\n2000 100 {name}_walk\n3000 100 leaf\n")
        recording.fork(pid, 0)
        recording.comm(pid, name)
        recording.mmap(pid, 0x1000, 0x3000, "//anon")
    for number in range(samples):
        pid, chain = 1 + number % 2, [0x3010, 0x2010, 0x1010][number % 3 :]
        recording.sample(pid, event=number % 4 // 3, cpu=number % 3, ip=chain[0], callchain=[d.USER, *chain])
    recording.sample(1, mode=d.KERNEL_MODE, ip=0xFFFFFFFF81000110)
    recording.switch(1, out=True, time=recording.time - 1500)
    recording.lost(5, 1)
    recording.side_band(5, recording.words(recording.time, 100, 100), 1)
    recording.add(200, bytes(range(16)))
    recording.exit(2)
    return recording


def one_function(name):
    """A library in which it covers the offset 0xf00."""
    Path("one.s").write_text(f".text\n.type {name}, %function\n{name}: .fill 4096\n.size {name}, 4096\n")
    linking = f"-Wl,-z,noseparate-code,--build-id=0x{BUILD_ID}"
    return compile_c(Path("one.s").resolve(), "one.so", "-shared", "-nostdlib", linking)


def sample_in(library):
    recording = d.Recording(arch=platform.machine())
    recording.mmap(1, 0x10000, 0x2000, str(library), build_id=bytes.fromhex(BUILD_ID))
    recording.sample(1, ip=0x10F00)
    return recording.write()


def test_each_kind_of_record_comes_as_to_a_plugin(reader):
    lines = read_alike(reader, varied().write(), *NAMED)
    assert kinds(lines) == {"raw", "sample", "comm", "forked", "exited", "mmap", "switch", "lost", "throttle"}
    assert "leaf <leaf:0 <one_walk:0 <main:0" in "".join(lines) and " schedule " in "".join(lines)


@pytest.mark.parametrize("option", [
    "--event=faults", "--pid=2", "--tid=1", "--comms=two", "--cpu=0, 2", "--time=1.00001,", "--dsos=[kernel.kallsyms]",
    "--symbols=leaf", "--in-stack=two_walk", "--max-stack=2", "--order=file",
])  # fmt: skip
def test_an_option_does_what_it_does_for_perfhost(reader, option):
    path = varied().write()
    lines = read_alike(reader, path, *NAMED, option)
    assert "sample" in kinds(lines) and lines != run(*reader, path, *NAMED).stdout.splitlines()


def test_what_the_filters_drop_can_be_had_too(reader):
    path = varied().write()
    whole, kept = (run(*reader, path, *NAMED, *more).stdout.splitlines() for more in ([], ["--pid=2"]))
    marked = run(*reader, path, *NAMED, "--pid=2", "--dropped").stdout.splitlines()
    assert [line for line in marked if not line.startswith("dropped ")] == kept
    assert [line.removeprefix("dropped ") for line in marked if "sample" in line] == [x for x in whole if "sample" in x]


def record_inlined_work():
    need("c++")
    Path("work.cc").write_text("""
        namespace app { volatile long sum;
        inline __attribute__((always_inline)) void inner() { for (long i = 0; i < 30000000; i++) sum = sum + i; }
        __attribute__((noinline)) void outer() { inner(); } }
        int main() { app::outer(); return 0; }""")
    return record(
        "cpu-clock:u", "--call-graph", "dwarf,2048", "-F", "999", compile_c(Path("work.cc").resolve(), "work")
    )


def test_stacks_are_unwound_and_have_their_inlined_functions(reader):
    path = record_inlined_work()
    assert re.search(r"<app::inner:3 <app::outer:4 <main:5", "".join(read_alike(reader, path)))
    assert re.search(r" <_ZN3app5outerEv:\d <main:5", "".join(read_alike(reader, path, "--no-inline", "--no-demangle")))


def test_the_number_of_threads_changes_nothing(reader):
    path = record_inlined_work()
    alone, many = (run(*reader, path, f"--threads={count}").stdout.splitlines() for count in (1, 8))
    assert "sample" in kinds(alone)
    assert_same(many, alone)


@pytest.mark.parametrize("threads", [1, 2, 5, 64])
def test_a_directory_has_one_order_however_many_files_are_scanned_at_once(reader, threads):
    chance, r = random.Random(threads), d.Recording()
    os.mkdir("threads")
    samples = {}
    for file, count in enumerate([30_000, 0, 1, 4000, 9000, 300, 2500]):
        # Times tie, and step back often enough to fill several batches.
        times = [1 + at // 8 + chance.randrange(40) for at in range(count)]
        samples[f"data.{file}"] = [(time, file << 20 | at) for at, time in enumerate(times)]
        r.records = []
        for time, ip in samples[f"data.{file}"]:
            r.sample(time=time, ip=ip)
        Path(f"threads/data.{file}").write_bytes(b"".join(r.records))
    os.truncate("threads/data.3", os.path.getsize("threads/data.3") - 1)
    samples["data.3"].pop()
    r.records, r.features[24] = [], r.words(1)
    r.write("threads/data")

    in_files = [sample for name in os.listdir("threads") for sample in samples.get(name, [])]
    done = run(*reader, "threads", f"--threads={threads}", status=DAMAGED)
    assert "in the middle of a record" in done.stdout + done.stderr
    ips = re.findall(r"^sample .* cpu-clock (\w+) ", done.stdout, re.MULTILINE)
    assert_same(ips, [f"{ip:x}" for _, ip in sorted(in_files, key=lambda pair: pair[0])])


def test_files_are_found_under_symfs_and_by_build_id(reader):
    assert "<answer_queries:" in "".join(read_alike(reader, DEMO / "perf.data", f"--symfs={DEMO / 'symfs'}"))
    os.renames(one_function("cached"), f"cache/.build-id/{BUILD_ID[:2]}/{BUILD_ID[2:]}/elf")
    path = sample_in("/gone/library.so")
    assert "<cached:" in "".join(read_alike(reader, path, "--buildid-dir=cache"))


@pytest.mark.parametrize("order", "<>")
def test_tracepoint_fields(reader, order):
    recording = t.TraceRecording(t.KINDS, t.SYS_EXIT, order=order)
    recording.trace(t.KINDS, **t.KINDS_VALUES)
    recording.trace(t.SYS_EXIT, id=3, ret=9)
    text = "".join(read_alike(reader, recording.write()))
    assert " path=/bin/sh note=near list=[3] " in text and "id=3 ret=9 {NR 3 = 9}" in text


def test_a_pipe_gives_its_samples_before_it_ends(reader):
    recording = varied()
    for _ in range(3):
        recording.sample(1)
        recording.round()
    with subprocess.Popen([*reader, "-", *NAMED], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdin.write(recording.pipe_layout())
        program.stdin.flush()
        assert any(b"<one_walk" in line for line in program.stdout)
        assert b"pause\n" in program.stdout
        program.stdin.close()
        assert program.wait() == 0
    data = recording.pipe_layout().decode("latin-1")
    assert "sample" in kinds(read_alike(reader, "-", *NAMED, input=data, encoding="latin-1"))


def test_what_comes_before_the_damage_is_good(reader):
    Path("cut.data").write_bytes(varied(100).pipe_layout()[:-2000])
    assert sum("sample" in line for line in read_alike(reader, "cut.data", *NAMED, status=DAMAGED)) > 50
    assert "cut.data" in run(*reader, "cut.data", status=DAMAGED).stderr


def test_the_gaps_are_those_that_perfhost_lists(reader, language, monkeypatch):
    library = one_function("named")
    Path("junk").write_text("not xz")
    run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=junk", library)
    recording = d.Recording(arch=platform.machine())
    recording.comm(1, "app")
    recording.mmap(1, 0x10000, 0x2000, str(library), build_id=bytes.fromhex(BUILD_ID))
    recording.mmap(1, 0x20000, 0x1000, "/absent/lib.so")
    for ip in 0x10F00, 0x20000, 0x20000, 0x20000:
        recording.sample(1, ip=ip)
    recording.lost(1, 1)
    path = recording.write()
    run(PERFHOST, "--plugin", plugin(), "--comms=app,absent", "--gaps=gaps.json")
    listed = json.loads(Path("gaps.json").read_text())["results"][0]["gaps"]
    monkeypatch.setenv("GAPS", "1")
    lines = run(*reader, path, "--comms=app,absent").stdout.splitlines()
    gaps = {fields[2]: fields[1:] for fields in (line.split("|") for line in lines if line.startswith("gap|"))}
    assert [(gap[1], *gap[-2:]) for gap in gaps.values()] == [(g["code"], g["message"], g["cure"]) for g in listed]
    assert gaps["no-symbols"][2:9] == ["module", "lib.so", "/absent/lib.so", "1", "3", "0.750", "[0, 0, 0]"]
    assert gaps["lost"][2:9] == ["recording", "", "", "1", "1", "0.200", "[1, 1, 0]"]
    assert gaps["lost"][0] == {"c": "5", "rust": "Lost"}[language]
    assert gaps["unmatched-name"][2:8] == ["recording", "", "absent", "0", "0", "0.000"]
    *_, message, cure = gaps["unreadable-debug-data"]
    assert message.endswith(" MB.") and cure == "Install the debug symbols."


@pytest.mark.usefixtures("need_decoder")
def test_a_processor_trace_is_decoded(reader, program):
    machine = Machine(program, cpus=2, threads=2).play(3, 300).finish()
    _, path, _, symfs = reading(machine, machine.write("pt.data"))
    lines = read_alike(reader, path, f"--symfs={symfs}", "--itrace=be")
    assert "aux" in kinds(lines) and sum(" branches" in line for line in lines) > 100
    assert kinds(read_alike(reader, path, "--no-itrace")) == kinds(lines) - {"sample"}


@pytest.mark.parametrize("option", [
    "--pid=many", "--cpu=9-1", "--time=soon", "--event=absent", "--symfs=absent", "--kallsyms=absent",
    "--vmlinux=absent", "--jit-dir=absent", "--itrace=?", "--max-stack=4000000000",
])  # fmt: skip
def test_a_bad_option_is_refused_as_by_perfhost(reader, option):
    path = varied().write()
    expected = run(PERFHOST, "count", "-i", path, option, status=None)
    done = run(*reader, path, option, status=expected.returncode)
    assert done.returncode and done.stdout == "" and done.stderr.splitlines()[0] in expected.stderr


@pytest.mark.parametrize("how, samples, status, message", [
    ("as it should", 2500, 0, ""),
    ("older options", 5001, 0, ""),
    ("newer options", 2500, 0, ""),
    ("closing at once", 0, 0, ""),
    ("closing early", 1, 0, ""),
    ("a newer option", 0, MISUSED, "Upgrade libperfhost"),
    ("a newer flag", 0, MISUSED, "Upgrade libperfhost"),
    ("no size", 0, MISUSED, "sizeof(ph_read_options)"),
    ("options cut within a member", 0, MISUSED, "sizeof(ph_read_options)"),
    ("no path", 0, MISUSED, "NULL as the path"),
    ("a bad id", 1, MISUSED, "the unknown id 1073741824 to symbol"),
    ("a copied sample", 1, MISUSED, "not the current one"),
    ("a sample after the end", 2500, MISUSED, "not the current one"),
    ("output", 1, MISUSED, "only a plugin has"),
    ("an option", 1, MISUSED, "called option, which only a plugin has"),
    ("an aggregate", 1, MISUSED, "called a helper for aggregates, which only a plugin has"),
    ("spans", 1, MISUSED, "a helper for spans"),
    ("a profile", 1, MISUSED, "a helper for profiles"),
    ("a source file", 1, MISUSED, "a helper for source files"),
    ("a system call", 1, MISUSED, "a helper for system names"),
    ("asking for a table", 2500, 0, ""),
    ("fail", 1, FAILED, "enough of 2"),
])  # fmt: skip
def test_odd_use_gives_an_error_or_works(how, samples, status, message):
    done = run(c_program("reader_misuse.c"), how, varied(5000).write(), status=status)
    assert done.stdout.startswith(f"{samples} [unknown]") and message in done.stdout and done.stderr == ""


def test_closing_early_does_not_wait_for_a_pipe_and_leaves_standard_input_open():
    recording = varied()
    for _ in range(3):
        recording.sample(2)
        recording.round()
    words = [c_program("reader_misuse.c"), "closing early", "-"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdin.write(recording.pipe_layout())
        program.stdin.flush()
        assert program.wait(60) == 0 and program.stdout.read().startswith(b"1 ")


def test_rust_refuses_what_only_a_plugin_has_and_a_nul(monkeypatch):
    words = [*rust_program(FIXTURES / "rust/reading.rs"), varied().write()]
    assert "has a NUL" in run(*words, "--nul", status=MISUSED).stderr
    monkeypatch.setenv("MISUSE", "1")
    done = run(*words, status=MISUSED)
    assert "Use Counters::new()" in done.stdout and "only a plugin's host has spans/1" in done.stdout
    assert "called write, which only a plugin has" in done.stderr


def test_hottest_counts_as_collapse_does(hottest):
    need("seq", "sort")
    path = record("cpu-clock:u", "-F", "4999", "sh", "-c", "seq 200000 | sort -r > /dev/null")
    rows = [line.split(" ", 1) for line in run(*hottest, path).stdout.splitlines()]
    counts = [int(count) for count, _ in rows]
    stacks = folded(perfhost("collapse", "--no-inline", "--weight", "samples", "-i", path))
    assert counts == sorted(counts, reverse=True) and sum(counts) == stacks.total() > 10
    named = {stack.rpartition(";")[2] for stack in stacks if not stack.endswith("]")}
    assert named == {name for _, name in rows} - {"[unknown]"}


def test_hottest_keeps_control_characters_off_the_terminal(hottest):
    library = one_function("innocent")
    library.write_bytes(library.read_bytes().replace(b"innocent", b"in\033[2Jnt"))
    assert run(*hottest, sample_in(library)).stdout == "1 in?[2Jnt\n"
    Path("no\033recording").write_text("plain text\n" * 20)
    done = run(*hottest, "no\033recording", status=1)
    assert "no?recording" in done.stderr and done.stdout == ""


def test_hottest_shows_the_gaps_and_fails_on_a_full_disk(hottest):
    done = run(*hottest, sample_in("/gone/lib\033.so"))
    assert done.stdout == "1 [unknown]\n" and re.fullmatch(r"missing: .*lib\?\.so.*\n", done.stderr)
    with open("/dev/full", "w") as full:
        assert "No space left" in run(*hottest, "perf.data", stdout=full, status=1).stderr


def dynamic_symbols(which):
    return {name.partition("@")[0] for name in run("nm", "-Dj", which, LIBRARY).stdout.split()}


def test_the_library_exports_the_functions_of_its_header_alone():
    header = (ROOT / "abi/perfhost/abi/reader.h").read_text()
    assert dynamic_symbols("--defined-only") == set(re.findall(r"\b(ph_\w+)\(", header)) > {"ph_recording_open"}


def test_the_library_has_no_means_to_print_or_to_change_the_process():
    imported = dynamic_symbols("--undefined-only")
    assert "mmap64" in imported or "mmap" in imported
    assert not imported & {"exit", "_exit", "chdir", "fchdir", "setenv", "putenv", "stdout", "stderr", "printf", "puts"}
    dynamic = run("readelf", "-d", LIBRARY).stdout
    assert "[libperfhost.so.1]" in dynamic and "libdw" in dynamic and not re.search("libffi|libmd", dynamic)


@pytest.mark.parametrize("compiler, language, standard", [("cc", "c", "c11"), ("c++", "c++", "c++11")])
def test_the_header_is_all_that_a_program_needs(compiler, language, standard):
    need(compiler)
    Path("program.txt").write_text("#include <perfhost/reader.h>\nint main(void) { ph_recording_close(NULL); }\n")
    flags = (f"-std={standard}", "-Wall", "-Wextra", "-Werror", *SDK_FLAGS)
    run(compiler, *flags, "-c", "-x", language, "program.txt")
    assert "U ph_recording_close\n" in run("nm", "program.o").stdout


def test_the_programs_in_the_manual_print_each_whole_stack(language):
    source = Path("stacks.c" if language == "c" else "stacks.rs").resolve()
    source.write_text(re.search(rf"^```{language}\n(.*?)^```", (ROOT / "docs/reader.md").read_text(), re.M | re.S)[1])
    words = [c_program(source)] if language == "c" else rust_program(source)
    path = record_inlined_work()
    stacks = Counter(run(*words).stdout.splitlines())
    expected = folded(perfhost("collapse", "--weight", "samples", "-i", path))
    assert stacks.total() == expected.total()
    (hot, count), *_ = stacks.most_common()
    assert hot.endswith(";main;app::outer;app::inner") and ";_start;" in hot
    assert count == max(expected.values())
    path.unlink()
    assert run(*words, status=1).stdout == ""
