"""Names for code that a runtime made: perf maps and jitdump files."""

import os
import random
import re
import struct
from pathlib import Path

import pytest
import symbol_support
from perfdata import SAMPLE_ID_ALL, Event
from support import PERFHOST, assert_same, folded, need, need_recording, perf, perfhost, plugin_from, record, run
from symbol_support import BASE, PID, UNKNOWN, environment, local_recording, perf_names

probe = symbol_support.probe
USE_CLOCK_ID, CLOCK_MONOTONIC, CLOCK_ID_OFFSET = 1 << 25, 1, 92
HOT_LOOP = """function hotLoop(n) { let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) | 0; return s }
for (const end = process.cpuUsage().user + 400000; process.cpuUsage().user < end;) hotLoop(1e6)
require("fs").writeFileSync("pid", String(process.pid))"""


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


class Dump:
    def __init__(self, order="<", pid=PID):
        self.order, self.pid, self.path = order, pid, Path(f"jit-{pid}.dump").resolve()
        self.data = struct.pack(order + "6IQQ", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)

    def add(self, kind, time, body):
        self.data += struct.pack(self.order + "IIQ", kind, 16 + len(body), time) + body

    def load(self, time, offset, index, name, code=bytes(range(16))):
        fields = struct.pack(self.order + "II4Q", PID, PID, BASE + offset, BASE + offset, len(code), index)
        self.add(0, time, fields + name.encode() + b"\0" + code)

    def move(self, time, old, new, index):
        self.add(1, time, struct.pack(self.order + "II5Q", PID, PID, BASE + new, BASE + old, BASE + new, 16, index))

    def sampling(self, samples, monotonic=True, pipe=False):
        """`samples` has times and offsets."""
        self.path.write_bytes(self.data)
        recording = local_recording(Event(flags=SAMPLE_ID_ALL | USE_CLOCK_ID * monotonic))
        plain = recording.attr(recording.events[0])
        clock = recording.pack("i", CLOCK_MONOTONIC)
        recording.attr = lambda _: plain[:CLOCK_ID_OFFSET] + clock + plain[CLOCK_ID_OFFSET + 4 :]
        recording.mmap(self.pid, BASE - 0x1000, 0x1000, str(self.path), time=1)
        recording.mmap(self.pid, BASE, 1 << 20, "//anon", protection=7, time=15)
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


def test_without_a_common_clock_the_latest_code_wins_and_replacement_is_reported(probe):
    dump = Dump()
    dump.load(10**15, 0, 1, "first")
    ours = probe(dump.sampling([(20, 2)], monotonic=False))
    assert (ours.names, ours.messages) == (["first"], "")
    dump.load(10**15 + 1, 0, 2, "second")
    ours = probe(dump.sampling([(20, 2)], monotonic=False))
    assert ours.names == ["second"]
    assert "-k mono" in ours.messages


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


def test_replacement_that_the_runtime_writes_late_is_reported():
    assert "code was replaced" in run_with_held_records("collapse", 0)[1]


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


def test_a_live_run_names_code_from_the_jitdump_that_node_writes_at_its_exit():
    need("node")
    need_recording()
    words = ("node", "--perf-prof", "--no-turbo-inlining", "-e", HOT_LOOP)
    text = perfhost("collapse", "--no-inline", "--", *words)
    named = samples_ending_in(text, "hotLoop")
    assert named > 100
    assert samples_ending_in(text, r"Builtins_JSEntry;.*\[unknown\]") < named / 10
