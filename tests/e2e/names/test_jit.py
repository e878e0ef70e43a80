"""Names for code that a runtime made: perf maps and jitdump files."""

import os
import random
import re
import shutil
import struct
from pathlib import Path

import pytest
import symbol_support
from perfdata import SAMPLE_ID_ALL, Event, Recording
from support import (
    PERFHOST,
    assert_same,
    compile_c,
    folded,
    need,
    need_recording,
    perf,
    perfhost,
    plugin_from,
    record,
    run,
)
from symbol_support import BASE, PID, UNKNOWN, environment, local_recording, namer_that_runs, perf_names

probe = symbol_support.probe
USE_CLOCK_ID, CLOCK_MONOTONIC, CLOCK_ID_OFFSET, TIME_CONV = 1 << 25, 1, 92, 79
HOT_LOOP = """function hotLoop(n) { let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) | 0; return s }
for (const end = process.cpuUsage().user + 400000; process.cpuUsage().user < end;) hotLoop(1e6)
require("fs").writeFileSync("pid", String(process.pid))"""

LINES = """static ph_status on_sample(char *self, const ph_sample *sample, ph_host *host)
{
    const ph_frame_id frame = host->sample_frame(host, sample);
    const ph_source *source = host->frame_source(host, frame);
    ph_printf(host, "%s %s:%u\\n", ph_frame_name(host, frame), source->file, (unsigned)source->line);
    return PH_CONTINUE;
}
PH_PLUGIN(char, .name = "lines", .summary = "The line of each sample", .sample = on_sample);
"""


def anonymous_sampling(offsets, pid=PID):
    recording = local_recording()
    recording.mmap(pid, BASE, 1 << 20, "//anon", protection=7)
    for offset in offsets:
        recording.sample(pid, ip=BASE + offset)
    return recording.write()


def test_a_perf_map_is_read_from_the_chosen_folder(probe):
    path = anonymous_sampling([1, 17, 33, 49, 65])
    assert "--jit-dir" in probe(path).messages
    Path(f"perf-{PID}.map").write_text(
        f"{BASE:#x} 0x30 old name\r\n{BASE + 16:X} 10 JS:*new /a b.js:1\r\nnonsense\n{BASE + 64:x} 10 cut", newline=""
    )
    assert probe(path, "--jit-dir", ".").names == ["old name", "JS:*new /a b.js:1", "old name", UNKNOWN, "cut"]


def test_of_overlapping_lines_in_a_perf_map_the_latest_wins(probe):
    chosen = random.Random(5)
    lines = [(chosen.randrange(300) * 16, chosen.randrange(80), f"function{at}") for at in range(500)]
    Path(f"perf-{PID}.map").write_text("".join(f"{BASE + start:x} {size:x} {name}\n" for start, size, name in lines))
    latest = {start + at: f"{name}+{at:#x}" for start, size, name in lines for at in range(size)}
    offsets = range(0, 5000, 4)
    assert_same(probe(anonymous_sampling(offsets), "--jit-dir", ".").right, [latest.get(at, UNKNOWN) for at in offsets])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "has no lines"),
        (f"{BASE:x} 8 f\n".encode("utf-16"), "UTF-16"),
        (f"{BASE:x} 8 f\n".encode(), "does not cover"),
    ],
)
def test_a_perf_map_that_lacks_an_address_fails_strict(text, cause):
    Path(f"perf-{PID}.map").write_bytes(text)
    assert (
        cause in run(PERFHOST, "collapse", "--strict", "--jit-dir", ".", "-i", anonymous_sampling([9]), status=1).stderr
    )


def test_a_child_has_its_own_perf_map_and_its_parents_until_it_calls_exec(probe):
    child, grandchild = PID + 1, PID + 2
    Path(f"perf-{PID}.map").write_text(f"{BASE:x} 10 before the fork\n{BASE + 16:x} 10 of the parent\n")
    Path(f"perf-{child}.map").write_text(f"{BASE + 16:x} 10 of the child\n")
    recording = local_recording()
    recording.mmap(PID, BASE, 1 << 20, "//anon", protection=7)
    recording.fork(child, PID)
    recording.fork(grandchild, child)
    for pid in (PID, child, grandchild):
        recording.sample(pid, ip=BASE)
        recording.sample(pid, ip=BASE + 16)
    ours = probe(recording.write(), "--jit-dir", ".")
    assert ours.names[::2] == ["before the fork"] * 3
    assert (ours.names[1::2], ours.messages) == (["of the parent", "of the child", "of the child"], "")

    recording.comm(child, "another", exec=True)
    recording.mmap(child, BASE, 1 << 20, "//anon", protection=7)
    recording.sample(child, ip=BASE)
    assert probe(recording.write(), "--jit-dir", ".").names[-1] == UNKNOWN


def test_the_perf_map_of_another_machines_process_is_used_only_when_it_is_given(probe):
    pid, recording = PID + os.getpid(), Recording()
    recording.mmap(pid, BASE, 1 << 20, "//anon", protection=7)
    recording.sample(pid, ip=BASE)
    path = Path(f"/tmp/perf-{pid}.map")
    with path.open("x") as file:
        file.write(f"{BASE:x} 10 compiled\n")
    try:
        ours = probe(recording.write())
        assert ours.names == [UNKNOWN] and "--jit-dir" in ours.messages
        assert probe(recording.write(), "--jit-dir", "/tmp").names == ["compiled"]
    finally:
        path.unlink()


@pytest.mark.parametrize("file", ["memfd", "code.bin"])
def test_a_perf_map_names_code_that_is_mapped_twice(file):
    path = record("cpu-clock:u", compile_c("double_mapping.c", "runtime"), file)
    stacks = perfhost("collapse", "--jit-dir", ".", "-i", path)
    assert samples_ending_in(stacks, "compiled_loop") > folded(stacks).total() / 2


def monotonic_recording():
    recording = local_recording(Event(flags=SAMPLE_ID_ALL | USE_CLOCK_ID))
    plain = recording.attr(recording.events[0])
    clock = recording.pack("i", CLOCK_MONOTONIC)
    recording.attr = lambda _: plain[:CLOCK_ID_OFFSET] + clock + plain[CLOCK_ID_OFFSET + 4 :]
    return recording


class Dump:
    def __init__(self, order="<", pid=PID, counts_cycles=False):
        self.order, self.pid, self.path = order, pid, Path(f"jit-{pid}.dump").resolve()
        self.data = struct.pack(order + "6IQQ", 0x4A695444, 1, 40, 62, 0, PID, 0, counts_cycles)

    def add(self, kind, time, body):
        self.data += struct.pack(self.order + "IIQ", kind, 16 + len(body), time) + body

    def load(self, time, offset, index, name, code=bytes(range(16))):
        fields = struct.pack(self.order + "II4Q", PID, PID, BASE + offset, BASE + offset, len(code), index)
        self.add(0, time, fields + name.encode() + b"\0" + code)

    def move(self, time, old, new, index):
        self.add(1, time, struct.pack(self.order + "II5Q", PID, PID, BASE + new, BASE + old, BASE + new, 16, index))

    def lines(self, offset, rows, shift=0):
        """`rows` has an offset in the function, a line and a file."""
        body = struct.pack(self.order + "QQ", BASE + offset, len(rows))
        for into, line, file in rows:
            body += struct.pack(self.order + "QII", BASE + offset + into + shift, line, 0) + file + b"\0"
        self.add(2, 1, body)

    def sampling(self, samples, monotonic=True, pipe=False, memory="//anon", nanoseconds_per_cycle=None):
        """`samples` has times and offsets."""
        self.path.write_bytes(self.data)
        recording = monotonic_recording() if monotonic else local_recording()
        recording.mmap(self.pid, BASE - 0x1000, 0x1000, str(self.path), time=1)
        recording.mmap(self.pid, BASE, 1 << 20, memory, protection=7, time=15)
        if nanoseconds_per_cycle:
            recording.records.insert(
                0, recording.framed(TIME_CONV, recording.words(8, int(nanoseconds_per_cycle * 256), 0))
            )
        for time, offset in samples:
            recording.sample(self.pid, ip=BASE + offset, time=time)
        return recording.write(pipe=pipe)


@pytest.mark.parametrize("order", "<>")
def test_a_jitdump_names_the_code_that_was_there_at_the_samples_time(probe, order):
    dump = Dump(order)
    dump.load(10, 0, 1, "first")
    dump.add(2, 20, bytes(24))
    dump.load(40, 0, 3, "Lapp/Main;run(I)V")
    dump.load(30, 32, 2, "late in the file")
    dump.move(50, 32, 64, 2)
    ours = probe(dump.sampling([(20, 2), (25, 34), (35, 34), (45, 2), (46, 66), (55, 78)]))
    assert ours.right == ["first+0x2", UNKNOWN, "late in the file+0x2", "app.Main.run(int)+0x2", UNKNOWN,
                          "late in the file+0xe"]  # fmt: skip
    assert (ours.code[0], ours.code[-1]) == ("02030405", "0e0f")


def test_without_a_common_clock_only_code_that_was_never_replaced_has_names(probe):
    dump = Dump()
    dump.load(10**15, 0, 1, "first")
    dump.load(10**15, 32, 2, "compiled twice")
    dump.load(10**15, 32, 3, "compiled twice")
    ours = probe(dump.sampling([(20, 2), (21, 34)], monotonic=False))
    assert (ours.names, ours.messages) == (["first", "compiled twice"], "")
    dump.load(10**15 + 1, 8, 4, "second")
    ours = probe(dump.sampling([(20, 2), (21, 10), (22, 18)], monotonic=False))
    assert ours.names == ["first", UNKNOWN, "second"]
    assert "Record with -k mono" in ours.messages


def test_times_in_processor_cycles_are_converted_if_the_recording_can(probe):
    dump = Dump(counts_cycles=True)
    dump.load(4 * 20, 0, 1, "first")
    dump.load(4 * 40, 0, 2, "second")
    samples = [(30, 2), (39, 2), (41, 2)]
    ours = probe(dump.sampling(samples, monotonic=False, nanoseconds_per_cycle=0.25))
    assert (ours.names, ours.messages) == (["first", "first", "second"], "")
    ours = probe(dump.sampling(samples, nanoseconds_per_cycle=0.25))
    assert ours.names == [UNKNOWN] * 3
    assert "JITDUMP_USE_ARCH_TIMESTAMP" in ours.messages and "-k mono" not in ours.messages


@pytest.mark.parametrize("memory", ["/memfd:code (deleted)", "/app/Compiled.dll"])
def test_a_jitdump_names_code_in_a_file_that_is_no_library(probe, memory):
    dump = Dump()
    dump.load(10, 0, 1, "managed")
    assert probe(dump.sampling([(20, 2)], memory=memory)).names == ["managed"]


def test_a_library_hides_the_jit_code_that_lay_there_before(probe):
    dump = Dump()
    dump.load(10, 0, 1, "freed")
    assert probe(dump.sampling([(20, 2)], memory="/nowhere/library.so")).names == [UNKNOWN]


def test_code_that_a_jitdump_does_not_describe_is_reported(probe):
    dump = Dump()
    dump.load(10, 0, 1, "known")
    messages = probe(dump.sampling([(20, 2), (21, 100)])).messages
    assert f"{dump.path} does not describe" in messages


def test_each_of_many_processes_gets_its_own_code_at_its_own_time(probe):
    chosen, recording, expected = random.Random(7), monotonic_recording(), []
    replaced = {pid: chosen.randrange(100, 1000) for pid in range(PID, PID + 40)}
    for pid, time in replaced.items():
        dump = Dump(pid=pid)
        dump.load(10, 0, 1, f"early {pid}")
        dump.load(time, 0, 2, f"late {pid}")
        dump.path.write_bytes(dump.data)
        recording.mmap(pid, BASE - 0x1000, 0x1000, str(dump.path), time=1)
        recording.mmap(pid, BASE, 1 << 20, "//anon", protection=7, time=1)
    for time in range(20, 1100):
        pid = chosen.choice(list(replaced))
        recording.sample(pid, ip=BASE, time=time)
        expected.append(f"{'late' if time >= replaced[pid] else 'early'} {pid}")
    assert_same(probe(recording.write()).names, expected)


@pytest.mark.parametrize("shift", [0, 0x40])
def test_a_jitdump_gives_lines_whether_or_not_its_writer_shifts_them(shift):
    dump = Dump()
    dump.lines(0, [(0, 7, b"a.js"), (4, 9, b"\xff"), (8, 3, b"b.js")], shift)
    dump.load(10, 0, 1, "with lines")
    dump.load(10, 32, 2, "without")
    path = dump.sampling([(20, 3), (21, 4), (22, 15), (23, 33)])
    assert perfhost("-i", path, "--plugin", plugin_from(LINES)).splitlines() == [
        "with lines a.js:7", "with lines a.js:9", "with lines b.js:3", "without :0"]  # fmt: skip


def test_a_cut_or_damaged_jitdump_keeps_its_whole_records(probe):
    dump = Dump()
    dump.load(10, 0, 1, "whole")
    whole = dump.data
    dump.load(11, 32, 2, "cut")
    dump.data = dump.data[:-1]
    assert probe(dump.sampling([(20, 2), (21, 34)])).names == ["whole", UNKNOWN]
    dump.data = whole + bytes(16)
    ours = probe(dump.sampling([(20, 2)]))
    assert ours.names == ["whole"]
    assert f"damaged at offset {len(whole)}" in ours.messages


@pytest.mark.parametrize("change", ["truncate -s 0", "cp other"])
def test_a_jitdump_that_changes_during_the_run_gives_no_more_names(change):
    dump = Dump()
    dump.load(10, 0, 1, "first")
    dump.load(10, 32, 2, "second")
    dump.sampling([(20, 2), (25, 34)])
    Path("other").write_bytes(dump.data.replace(b"second", b"untrue"))
    done = run(PERFHOST, namer_that_runs(f"{change} {dump.path}"))
    assert done.stdout.split() == ["first", UNKNOWN] and "while it was being read" in done.stderr


def test_a_jitdump_that_is_gone_is_named_and_may_be_given_in_another_folder(probe):
    dump = Dump()
    dump.load(10, 0, 1, "moved")
    path = dump.sampling([(20, 2)])
    Path("kept").mkdir()
    dump.path.rename("kept" / Path(dump.path.name))
    assert dump.path.name in probe(path).messages
    assert probe(path, "--jit-dir", "kept").names == ["moved"]


FLUSHER = """#include <stdlib.h>
struct flusher { int samples; };
static ph_status on_sample(struct flusher *self, const ph_sample *sample, ph_host *host)
{
    return ++self->samples == 2 && system("cat held >> $(ls jit-*.dump)") ? PH_ERROR : PH_CONTINUE;
}
PH_PLUGIN(struct flusher, .name = "flusher", .summary = "Ends a jitdump after two samples", .sample = on_sample);
"""


def run_with_held_records(plugin, held_offset, monotonic=True):
    """Two samples come through a pipe while the runtime, for which this process stands, holds a record back."""
    dump = Dump(pid=os.getpid())
    dump.load(10, 0, 1, "written")
    written = len(dump.data)
    dump.load(25, held_offset, 2, "held")
    Path("held").write_bytes(dump.data[written:])
    dump.data = dump.data[:written]
    stream = dump.sampling([(20, 2), (30, held_offset + 2)], monotonic, pipe=True).read_bytes()
    done = run(
        PERFHOST,
        "-i-",
        "--plugin",
        plugin,
        "--plugin",
        plugin_from(FLUSHER),
        "-o",
        "/dev/null",
        input=stream,
        text=False,
    )
    return done.stdout.decode(), done.stderr.decode()


@pytest.mark.parametrize("monotonic", [True, False])
def test_code_that_the_runtime_writes_after_its_samples_is_named_at_the_end(monotonic):
    text, messages = run_with_held_records("collapse", 32, monotonic)
    assert {stack.rpartition(";")[2]: weight for stack, weight in folded(text).items()} == {"written": 1, "held": 1}
    assert messages == ""


def test_a_name_that_was_needed_before_the_runtime_wrote_it_is_reported():
    text, messages = run_with_held_records("script", 32)
    assert "written" in text and "held" not in text
    assert "had not yet written them" in messages


def test_replacement_that_the_runtime_writes_late_leaves_no_name():
    text, messages = run_with_held_records("collapse", 0)
    assert "written" not in text and "held" not in text
    assert "code was replaced" in messages


def samples_ending_in(text, pattern):
    return sum(weight for stack, weight in folded(text).items() if re.search(f"(?:{pattern})[^;]*$", stack))


def test_nodes_perf_map_gives_perfs_names(probe):
    need("node")
    path = record("cpu-clock:u", "node", "--perf-basic-prof", "--no-turbo-inlining", "-e", HOT_LOOP)
    try:
        assert samples_ending_in(perfhost("collapse", "--no-inline", "-i", path), "hotLoop") > 100
        assert_same(*([name for name in names if "hotLoop" in name] for names in (probe(path).right, perf_names(path))))
    finally:
        Path(f"/tmp/perf-{Path('pid').read_text()}.map").unlink()


def test_nodes_jitdump_gives_what_perf_inject_gives(probe):
    need("node")
    path = record("cpu-clock:u", "-k", "mono", "node", "--perf-prof", "--no-turbo-inlining", "-e", HOT_LOOP)
    perf("inject", "--jit", "-i", path, "-o", "injected.data", env=environment())
    theirs = [name for name in perf_names("injected.data") if "hotLoop" in name]
    assert len(theirs) > 100
    assert_same([name for name in probe(path).right if "hotLoop" in name], theirs)
    assert_same([name for name in probe("injected.data").right if "hotLoop" in name], theirs)


def test_nodes_jitdump_gives_the_lines_of_a_script():
    need("node")
    Path("hot.js").write_text("\n\n" + HOT_LOOP)
    path = record("cpu-clock:u", "-k", "mono", "node", "--perf-prof", "--no-turbo-inlining", "hot.js")
    rows = [row for row in perfhost("-i", path, "--plugin", plugin_from(LINES)).splitlines() if "hotLoop" in row]
    assert sum(row.endswith(":3") for row in rows) > 0.9 * len(rows) > 0


def python_with_jitdump():
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in filter(None, [shutil.which("python3"), *sorted(pyenv.glob("versions/3.1[3-9]*/bin/python3"))]):
        able = "import sys, sysconfig; assert sys.version_info >= (3, 13)"
        able += " and sysconfig.get_config_var('PY_HAVE_PERF_TRAMPOLINE')"
        if run(python, "-c", able, status=None).returncode == 0:
            return python
    pytest.skip("there is no Python with -X perf_jit")


def test_pythons_unwind_data_gives_whole_stacks():
    Path("app.py").write_text(
        "import os\ndef leaf():\n    for _ in range(6_000_000): pass\ndef caller(): leaf()\n"
        "open('pid', 'w').write(str(os.getpid()))\ncaller()\n"
    )
    words = (
        "-k",
        "mono",
        "-F",
        "499",
        "--call-graph",
        "dwarf,32768",
        python_with_jitdump(),
        "-S",
        "-X",
        "perf_jit",
        "app.py",
    )
    path = record("cpu-clock:u", *words)
    shutil.move(f"/tmp/jit-{Path('pid').read_text()}.dump", ".")
    stacks = [
        stack
        for stack in folded(perfhost("collapse", "--no-inline", "--jit-dir", ".", "-i", path))
        if "py::leaf" in stack
    ]
    assert stacks and all(re.search(";_start;.*;py::<module>.*;py::caller.*;py::leaf", stack) for stack in stacks)


def test_a_live_run_names_code_from_the_jitdump_that_node_writes_at_its_exit():
    need("node")
    need_recording()
    words = ("node", "--perf-prof", "--no-turbo-inlining", "-e", HOT_LOOP)
    text = perfhost("collapse", "--no-inline", "--", *words)
    named = samples_ending_in(text, "hotLoop")
    assert named > 100
    assert samples_ending_in(text, r"Builtins_JSEntry;.*\[unknown\]") < named / 10
