"""The columns that depend on a recording: its events, its times, its cgroups and its memory. In C and in Rust."""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import perfdata as p
import pytest
from profile_support import KERNEL_BASE, MS, Story
from support import PERFHOST, need, need_recording, perfhost, plugin_from, record, refusal, run

PARTS = "OPERATION", "LEVEL", "HIT", "SNOOP", "TLB", "LOCK"


def table(columns, inputs, setup="", name="probe"):
    """The words that run a plugin with one aggregate, `table`."""
    return "--plugin", plugin_from(f"""
        static ph_status configure(ph_aggregate *table, ph_host *host)
        {{ *table = PH_AGGREGATE(host, "t", {columns}); {setup} return PH_CONTINUE; }}
        static ph_status on_sample(ph_aggregate *table, const ph_sample *sample, ph_host *host)
        {{ return PH_ADD_EXACT(host, *table, {inputs}); }}
        PH_PLUGIN(ph_aggregate, .name = "probe", .summary = "A probe", .flags = PH_PLUGIN_AGGREGATES,
                  .configure = configure, .sample = on_sample);""", name)  # fmt: skip


def rows(*words):
    return [tuple(row.values()) for row in json.loads(perfhost(*words, "--format", "json"))]


def rows_and_merged(plugin, *words):
    """The rows, which a saved state must give too."""
    perfhost(*plugin, *words, "--save-state", "state")
    direct = rows(*plugin, *words)
    assert rows(*plugin, "--merge-state", "state") == direct
    return direct


def hardware(name, config=0, **more):
    return p.Event(name, type=0, config=config, **more)


@pytest.mark.parametrize(
    ("events", "cycles"),
    [
        ([hardware("cycles:P")], 1),
        ([hardware("cpu_core/cycles/", 4 << 32), hardware("cpu_atom/cycles/", 8 << 32)], 11),
        (
            [
                hardware("cycles:u", flags=p.SAMPLE_ID_ALL | 1 << 5),
                hardware("cycles:k", flags=p.SAMPLE_ID_ALL | 1 << 4),
            ],
            11,
        ),
        ([hardware("cycles:u", flags=p.SAMPLE_ID_ALL | 1 << 5), hardware("cycles")], 10),
        ([hardware("cycles"), hardware("cycles")], 1),
    ],
)
def test_a_sum_for_one_event_has_each_of_its_counts_once(events, cycles):
    made = p.Recording(*events, hardware("instructions", 1), hardware("ref-cycles", 9))
    for event, period in enumerate([1, 10][: len(events)] + [110, 5000]):
        made.sample(event=event, period=period)
    columns = 'PH_BY_INTEGER("pid"), PH_EVENT_SUM("cycles"), PH_EVENT_SUM("work", .of = "instructions"),'
    plugin = table(columns + 'PH_RATIO("ipc", .of = " Work : cycles"), PH_COUNT("taken", .of = "work")', "sample->pid")
    assert rows_and_merged(plugin, "-i", made.write(), "--strict") == [(1, cycles, 110, 110 / cycles, 1)]


def test_a_sum_for_an_event_that_was_not_recorded_is_blank_and_a_gap():
    plugin = table('PH_BY_COMM("comm"), PH_EVENT_SUM("cycles"), PH_RATIO("one", .of = "cycles:cycles")', "sample->comm")
    words = *plugin, *Story().at("main").input()
    assert rows(*words) == [("app", None, None)]
    done = run(PERFHOST, *words, "--strict", status=None)
    assert done.returncode and "perf record -e 'cycles'" in done.stderr


def test_a_rate_is_for_the_time_that_the_result_covers():
    plugin = table('PH_BY_INTEGER("pid"), PH_COUNT("n"), PH_RATE("per_second", .of = "n")', "sample->pid")
    for name, pids in ("short", [1, 1, 2]), ("long", [2, 1, 1, 1, 1, 1, 2]):
        made = p.Recording()
        for at, pid in enumerate(pids):
            made.sample(pid, time=(1000 + 250 * at) * MS)
        made.write(name)
    assert rows_and_merged(plugin, "-i", "short") == [(1, 2, 4), (2, 1, 2)]
    assert rows_and_merged(plugin, "-i", "long", "--time", "+0.1s,+0.6s") == [(1, 2, 4)]
    assert rows(*plugin, "-i", "long", "--pid", "1") == [(1, 5, pytest.approx(5 / 1.5))]
    assert rows(*plugin, "-i", "long", "-i", "short") == [(1, 7, 3.5), (2, 3, 1.5)]
    assert rows(*plugin, "-i", "long", "-i", "short", "--time", "+0.6s,") == [
        (1, 3, pytest.approx(3 / 0.9)),
        (2, 1, pytest.approx(1 / 0.9)),
    ]

    perfhost(
        *table('PH_BY_INTEGER("pid"), PH_COUNT("n")', "sample->pid", name="old"), "-i", "short", "--save-state=old"
    )
    assert rows(*plugin, "--merge-state", "old") == [(1, 2, None), (2, 1, None)]


def test_a_rate_of_a_rare_event_is_for_the_whole_run():
    plugin = table('PH_BY_EVENT("event"), PH_COUNT("n"), PH_RATE("per_second", .of = "n")', "sample->event")
    made = p.Recording()
    made.comm(1, "app", exec=True, time=1000 * MS)
    made.sample(1, time=1500 * MS)
    made.sample(1)
    made.exit(1, time=3000 * MS)
    made.write()
    assert rows(*plugin) == [("cpu-clock", 2, 1)]
    need_recording("syscalls:sys_enter_getppid")
    program = "import os, time; print(flush=True)\nwhile True: os.getppid(); time.sleep(1.9)"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as target:
        try:
            target.stdout.readline()
            found = rows(*plugin, "-e", "syscalls:sys_enter_getppid", "--pid", target.pid, "--duration", "2s")
        finally:
            target.kill()
    [(_, count, rate)] = found
    assert rate == pytest.approx(count / 2, rel=0.2)


def test_buckets_count_exactly_between_their_bounds():
    made = p.Recording(p.Event(fields=p.USUAL | p.ADDR))
    for value in -6, -5, 1000000, 1000001, 1000001, 2**62:
        made.sample(addr=value)
    columns = 'PH_MAXIMUM("most", .flags = PH_COLUMN_SIGNED), PH_BUCKETS("spread", .of = "most")'
    plugin = table(columns, "sample->addr", 'PH_SET_BUCKETS(host, *table, "spread", -5, 0, 1000001, 1000002);')
    ((_, spread),) = rows_and_merged(plugin, "-i", made.write())
    assert [tuple(bucket.values()) for bucket in spread] == [
        (None, -5, 1), (-5, 0, 1), (0, 1000001, 1), (1000001, 1000002, 2), (1000002, None, 1)
    ]  # fmt: skip
    assert re.search(r"1000001 to 1000002 +2  #{40}\n", perfhost(*plugin))
    other = table(columns, "sample->addr", 'PH_SET_BUCKETS(host, *table, "spread", -5, 0, 7, 8);', "other")
    assert "whose columns this run does not have" in refusal(*other, "--merge-state", "state")


@pytest.mark.parametrize(
    ("columns", "setup", "cause"),
    [
        ('PH_BUCKETS("b")', "", "no bounds"),
        ('PH_BUCKETS("b")', 'PH_SET_BUCKETS(host, *table, "b", 2, 2);', "must ascend"),
        ('PH_SUM("a"), PH_RATIO("r", .of = "a")', "", "first:second"),
        ('PH_SUM("a"), PH_RATIO("r", .of = "a:r")', "", "no ratio that comes after"),
        ('PH_MEAN("a"), PH_RATE("r", .of = "a")', "", "a count or a sum"),
        ('PH_BY_CGROUP("c")', "", "--all-cgroups"),
        ('PH_BY_DATA_LEVEL("c")', "", "perf record -d"),
    ],
)
def test_a_wrong_column_is_refused(columns, setup, cause):
    assert cause in refusal(*table(columns, "1", setup), *Story().at("main").input())


def test_two_to_the_63_can_be_a_key_a_value_and_a_companion_beside_a_blank():
    made = p.Recording(p.Event(fields=p.USUAL | p.ADDR))
    made.sample(addr=2**63)
    columns = 'PH_BY_UNSIGNED("key"), PH_MAXIMUM("most"), PH_AT_MAXIMUM("with", .of = "most")'
    plugin = table(
        columns, "sample->addr, sample->addr, sample->addr", "PH_ADD(host, *table, PH_NO_VALUE, 1, PH_NO_VALUE);"
    )
    assert rows(*plugin, "-i", made.write()) == [(2**63, 2**63, 2**63), (None, 1, None)]
    rows_and_merged(plugin, "-i", "perf.data")


def test_a_frame_is_its_function_and_offset_and_without_lines_so_is_a_line():
    story = Story().at("lex", 2).at([0x1234])
    frame = "host->sample_frame(host, sample)"
    plugin = table('PH_COUNT("n"), PH_BY_FRAME("frame"), PH_BY_LINE("line")', f"{frame}, {frame}")
    assert rows_and_merged(plugin, *story.input()) == [(2, "lex+0x4", "lex"), (1, "[unknown]+0x1234", "[unknown]")]


def test_a_cgroup_is_its_path():
    made = p.Recording(p.Event(fields=p.USUAL | p.CGROUP))
    for cgroup, path in (7, b"/a\0"), (2**40, b"/a/b\0"), (9, b"/a\0"):
        made.side_band(19, made.words(cgroup) + path, 1)
    for cgroup in 7, 9, 7, 2**40, 2**40, 5:
        made.sample(cgroup=cgroup)
    plugin = table('PH_BY_CGROUP("cgroup"), PH_COUNT("n")', "sample->cgroup")
    assert rows_and_merged(plugin, "-i", made.write()) == [("/a", 3), ("/a/b", 2), ("cgroup_5", 1)]


def test_a_live_run_records_the_cgroups_and_the_events_of_its_columns():
    need_recording("page-faults:u")
    if run(
        "perf", "record", "--all-cgroups", "-e", "page-faults:u", "-o", "probe.data", "true", status=None
    ).returncode:
        pytest.skip("perf cannot record cgroups here")
    plugin = table('PH_BY_CGROUP("cgroup"), PH_EVENT_SUM("faults", .of = "page-faults:u")', "sample->cgroup")
    (row,) = json.loads(perfhost(*plugin, "--format=json", "--", "true"))
    assert row["cgroup"].startswith("/") and row["faults"] > 0


VARIABLES = """
    #include <stdlib.h>
    #define PAGES __attribute__((aligned(65536)))
    extern char *of_library(void);
    volatile char filled[5 << 16] PAGES = {1};
    volatile char zeroed[7 << 16] PAGES;
    int main(void)
    {
        volatile char *block = malloc(1 << 20);
        for (int at = 0; at < 5; at++)
            filled[at << 16] = 2;
        for (int at = 0; at < 7; at++)
            zeroed[at << 16] = 2;
        for (int at = 0; at < 3; at++)
            of_library()[at << 16] = 2;
        return block[1 << 19];
    }"""


@pytest.mark.parametrize("flags", [["-pie", "-fPIE"], ["-no-pie", "-Wl,-z,noseparate-code"]])
def test_page_faults_are_found_in_their_variables_and_at_their_lines(flags):
    Path("main.c").write_text(VARIABLES)
    Path("lib.c").write_text(
        "static char own[3 << 16] __attribute__((aligned(65536))); char *of_library(void) { return own; }"
    )
    run("cc", "-shared", "-fPIC", "lib.c", "-o", "libown.so")
    run("cc", "-g", *flags, "main.c", Path("libown.so").resolve(), "-o", "main")
    record("page-faults/period=1/u", "-d", "./main")
    columns = 'PH_BY_DATA_SYMBOL("variable"), PH_BY_LINE("line"), PH_COUNT("n")'
    found = rows_and_merged(table(columns, "sample->addr, host->sample_frame(host, sample)"), "-f", "-i", "perf.data")
    assert {(name, Path(line).name, count) for name, line, count in found if "main.c" in line} >= {
        ("filled", "main.c:11", 5),
        ("zeroed", "main.c:13", 7),
        ("own", "main.c:15", 3),
        ("[anon]", "main.c:16", 1),
    }
    assert "[stack]" in {name for name, _, _ in found}


def test_a_variable_of_the_kernel_is_named_by_vmlinux_alone():
    Path("kernel.s").write_text(
        ".text; .globl _text; _text: .skip 64;"
        ".data; .globl ticks; .type ticks, %object; .size ticks, 8; ticks: .skip 64"
    )
    layout = f"-Wl,-Ttext={KERNEL_BASE:#x},-Tdata={KERNEL_BASE + 0x200000:#x},-e,_text,-z,noexecstack,--build-id=none"
    run("cc", "-nostdlib", "-static", layout, "kernel.s", "-o", "vmlinux")
    Path("kallsyms").write_text(f"{KERNEL_BASE:x} T _text\n{KERNEL_BASE + 0x200000:x} D ticks\n")
    made = p.Recording(p.Event(fields=p.USUAL | p.ADDR))
    made.kernel_mmap(KERNEL_BASE, 64)
    for offset in 0, 7, 8:
        made.sample(addr=KERNEL_BASE + 0x200000 + offset)
    words = *table('PH_BY_DATA_SYMBOL("variable"), PH_COUNT("n")', "sample->addr"), "-i", made.write()
    assert rows(*words, "--vmlinux", "vmlinux") == [("ticks", 2), ("[kernel.kallsyms]", 1)]
    assert rows(*words, "--kallsyms", "kallsyms") == [("[kernel.kallsyms]", 3)]


def source(operation=0, level=0, snoop=0, lock=0, tlb=0, number=0, remote=0, more=0):
    return operation | level << 5 | snoop << 19 | lock << 24 | tlb << 26 | number << 33 | remote << 37 | more << 38


def accesses(sources):
    made = p.Recording(p.Event(fields=p.USUAL | p.ADDR | p.DATA_SRC | p.CGROUP))
    made.side_band(19, made.words(1) + b"/one\0", 1)
    for at, data_src in enumerate(sources):
        made.sample(addr=at, data_src=data_src, cgroup=1)
    return "-i", made.write()


def parts_of(*words):
    columns = ", ".join(f'PH_BY_DATA_{part}("{part}")' for part in PARTS)
    plugin = table('PH_BY_UNSIGNED("at"), ' + columns, "sample->addr" + ", sample->data_src" * len(PARTS))
    return [row[1:] for row in rows_and_merged(plugin, *words)]


def test_the_parts_of_a_data_source_have_their_names():
    expected = {
        0: (None,) * 6,
        source(1, 1, 1, 1, 1, 15): (None,) * 6,
        source(2, 0x0A, 2, 0, 0x1A, 1): ("load", "L1", "hit", "none", "hit", "unlocked"),
        source(4, 0x44, 16, 2, 0x14): ("store", "L3", "miss", "hit modified", "L2 miss", "locked"),
        source(8, 2, 0, 1, 0x24, 13, 1, 1): ("prefetch", "remote RAM", "hit", "forward", "walk", None),
    }
    assert parts_of(*accesses(expected)) == list(expected.values())


RUST = """
    use perfhost::*;
    type Parts = (u64, DataOperation, DataLevel, DataHit, DataSnoop, DataTlb, DataLock);
    #[derive(Default)]
    struct Probe(Aggregate<Parts>, Aggregate<(u64, Option<u64>), (i64, Option<u64>)>, Aggregate<Dynamic>);
    impl Plugin for Probe {
        const NAME: &'static str = "probe";
        const SUMMARY: &'static str = "A probe";
        const FLAGS: PluginFlags = PluginFlags::AGGREGATES;
        fn configure(&mut self, host: &Setup<'_>) -> Result {
            self.0 = Aggregate::new(host, "parts", &["at", "a", "b", "c", "d", "e", "f"], &[])?;
            self.1 = Aggregate::with_columns(host, "edges", &[
                Column::minimum("least"), Column::key::<u64>("start").unit(Unit::Seconds), Column::maximum("most"),
                Column::key::<u64>("key"), Column::buckets("spread", &[0]).of("least").hidden(),
            ])?;
            self.2 = Aggregate::dynamic(host, "chosen", &[
                Column::sum("sum").signed(), Column::key::<Cgroup>("cgroup"), Column::key::<TextKey>("text"),
                Column::event_sum("cpu-clock"), Column::ratio("ratio").of("sum:cpu-clock"),
                Column::rate("rate").of("cpu-clock"), Column::key::<u64>("blank"),
            ])?;
            Ok(())
        }
        fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {
            let (at, s) = (sample.addr(), sample.data_src());
            let parts = (at, DataOperation(s), DataLevel(s), DataHit(s), DataSnoop(s), DataTlb(s), DataLock(s));
            self.0.add(host, parts, ());
            let theirs = [host.key_name(parts.1), host.key_name(parts.2), host.key_name(parts.3),
                          host.key_name(parts.4), host.key_name(parts.5), host.key_name(parts.6)];
            let ours = [parts.1.name(), parts.2.name(), parts.3.name(), parts.4.name(), parts.5.name(), parts.6.name()];
            assert_eq!(theirs, ours.map(Text::new));
            let edge = (at % 2 == 0).then_some(1 << 63);
            self.1.add(host, (1_500_000_000, edge), (i64::MIN, edge));
            let text = host.text_key("x".repeat(127 + at as usize % 2));
            self.2.add_inputs(host, &[(-2).into(), Cgroup(sample.cgroup()).into(), text.into(), Input::NONE]);
            Ok(())
        }
    }
    export!(Probe);"""


def test_rust_has_the_columns_the_values_and_the_decoders_of_c():
    need("rustc")
    Path("probe.rs").write_text(RUST)
    chance = random.Random(1)
    words = accesses([0] + [chance.getrandbits(40) & chance.getrandbits(40) for _ in range(1999)])
    found = rows("--plugin", "probe.rs", *words)
    assert [row[2:] for row in found if row[0] == "parts"] == parts_of(*words)
    assert Counter(row[1:] for row in found if row[0] == "edges") == Counter(
        [(-(2**63), 1.5, 2**63, 2**63), (-(2**63), 1.5, None, None)]
    )
    assert [row[1:] for row in found if row[0] == "chosen"] == [
        (-2000, "/one", "x" * length, 1000, -2, pytest.approx(1000 / 0.001999), None) for length in (127, 128)
    ]


def test_the_rates_of_intervals_are_their_own_and_merge_to_that_of_the_whole():
    made = p.Recording()
    for time in 0, 100, 200, 600, 1700, 1750:
        made.sample(time=(1000 + time) * MS)
    plugin = table('PH_BY_INTEGER("pid"), PH_COUNT("n"), PH_RATE("per_second", .of = "n")', "sample->pid")
    words = *plugin, "-i", made.write(), "--interval", "500ms"
    assert rows(*words) == [(0, 1, 3, 6), (1, 1, 1, 2), (3, 1, 2, 8)]
    assert rows(*words, "--time", "+0.5s,+0.75s") == [(1, 1, 1, 4)]
    perfhost(*words, "--save-state", "part-{n}")
    assert rows(*plugin, *(f"--merge-state=part-{number}" for number in range(4))) == rows(*plugin)
