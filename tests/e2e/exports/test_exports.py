"""The sqlite, jsonl and page-sizes plugins."""

import csv
import json
import re
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import perfdata as p
import pytest
from programs import BASE, PID, functions, local_recording, map_program, samples
from support import FIXTURES, PERFHOST, ROOT, compile_c, folded, need, perf, perfhost, record, refusal, run

HOSTILE = b"a\"b'c\\\n\t\x01;--\xff\xc3\xa9"
HOSTILE_TEXT = HOSTILE.decode(errors="replace")
KERNEL_IP = 0xFFFFFFFF81000010
PAGES = p.USUAL | p.ADDR | p.DATA_PAGE_SIZE | p.CODE_PAGE_SIZE
PROGRAM = """static volatile int sink;
__attribute__((noinline)) void *malloc(unsigned long size) { sink = size; return 0; }
static inline __attribute__((always_inline)) void grow(void) { malloc(sink); sink++; }
int main(void) { grow(); }
"""


def chains():
    """Three samples in main;grow;malloc, where grow is inlined, and a later one in main."""
    Path("app.c").write_text(PROGRAM)
    program = compile_c(Path("app.c").resolve(), "app", "-fno-builtin", "-fno-ipa-pure-const")
    recording = local_recording(p.Event(fields=p.USUAL | p.CALLCHAIN))
    map_program(recording, program)
    leaf, (start, size) = BASE + functions(program)["malloc"][0], functions(program)["main"]
    for _ in range(3):
        recording.sample(PID, ip=leaf, callchain=[p.USER, leaf, BASE + start + size // 2], period=5, cpu=2)
    recording.sample(PID, tid=11, ip=BASE + start + size - 1, time=13 * 10**8)
    return recording.write()


def hostile():
    recording = p.Recording(p.Event(HOSTILE, fields=PAGES))
    recording.comm(PID, HOSTILE)
    recording.mmap(PID, 0x1000, 0x1000, b"/" + HOSTILE)
    recording.sample(PID, ip=0x1010, data_page_size=4096)
    return recording.write()


def query(sql, path="out.db"):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def export(*words):
    perfhost("sqlite", "-o", "out.db", *words)
    assert query("PRAGMA integrity_check") == [("ok",)]
    assert query("PRAGMA foreign_key_check") == []


def documented_queries():
    return re.findall(r"```sql\n(.*?)```", (ROOT / "docs/exports.md").read_text(), re.S)


def test_the_documented_queries_answer_their_questions():
    export("-i", chains())
    own, total, callers, timeline, _ = documented_queries()
    assert query(own) == [("cpu-clock", "malloc", "app", 3), ("cpu-clock", "main", "app", 1)]
    assert {name: count for _, name, count in query(total)} == {"main": 4, "grow": 3, "malloc": 3}
    assert query(callers) == [("cpu-clock", "grow", str(Path("app.c").resolve()), 3, 3)]
    assert [(tenth, tid, count) for _, tenth, _, tid, count in query(timeline)] == [(0, PID, 3), (2, 11, 1)]


def test_the_database_has_each_sample_and_its_stack():
    export("-i", chains())
    first = "SELECT id, event, comm, pid, tid, cpu, period, function, line FROM samples LIMIT 1"
    assert query(first) == [(1, "cpu-clock", "app", PID, PID, 2, 5, "malloc", 2)]
    totals = "SELECT stack, samples, period FROM folded_stacks JOIN stack_totals USING (stack_id) ORDER BY stack"
    assert query(totals) == [("main", 1, 1), ("main;grow;malloc", 3, 15)]
    assert query("SELECT function FROM named_frames WHERE is_inlined") == [("grow",)]
    ((build_id,),) = query("SELECT build_id FROM modules WHERE name = 'app'")
    assert f"Build ID: {build_id}\n" in run("readelf", "-n", "app").stdout
    export("--no-lines", "--no-inline")
    assert query("SELECT count(*), count(line) FROM calls") == [(3, 0)]


def test_the_schema_keeps_all_that_version_1_had():
    with closing(sqlite3.connect("released.db")) as released:
        released.executescript((FIXTURES / "sqlite-version-1.sql").read_text())
    export("-i", chains())
    assert query("PRAGMA user_version") == [(2,)] and query("PRAGMA application_id") == [(0x70657266,)]
    names = query("SELECT name FROM sqlite_schema", "released.db")
    assert len(names) == 16
    for (name,) in names:
        columns = f"SELECT name FROM pragma_table_info('{name}')"
        assert query(columns)[: len(query(columns, "released.db"))] == query(columns, "released.db")
    assert all(query(sql, "released.db") for sql in documented_queries()[:4])


def test_what_was_not_recorded_is_null_and_kernel_addresses_keep_their_bits():
    recording = p.Recording(p.Event(fields=p.IP | p.TID | p.ADDR | p.WEIGHT))
    recording.sample(ip=KERNEL_IP, addr=7, weight=9, mode=p.KERNEL_MODE)
    export("-i", recording.write())
    assert query("SELECT time, cpu, printf('%x', ip) FROM samples") == [(None, None, f"{KERNEL_IP:x}")]
    assert query("SELECT * FROM sample_memory") == [(1, 7, None, 9, None, None, None)]
    assert samples()[0]["time"] is None


def test_a_recording_without_samples_gives_empty_exports():
    export("-i", p.Recording().write())
    assert query("SELECT count(*) FROM samples") == [(0,)] and samples() == []
    assert query("SELECT value FROM recording WHERE key = 'hostname'") == [("synthetic",)]


def test_a_database_replaces_an_old_one_and_can_go_down_a_pipe():
    export("-i", chains())
    export()
    Path("piped.db").write_bytes(perfhost("sqlite", text=False))
    assert query("SELECT count(*) FROM samples") == query("SELECT count(*) FROM samples", "piped.db") == [(4,)]


def test_a_database_that_cannot_be_written_leaves_the_old_file():
    Path("out.db").write_text("old")
    command = 'trap "" XFSZ; ulimit -f 40; exec "$@"'
    done = run("sh", "-c", command, "sh", PERFHOST, "sqlite", "-i", chains(), "-o", "out.db", status=1)
    assert "cannot be written" in done.stderr and Path("out.db").read_text() == "old"


def test_hostile_names_stay_text_in_every_export():
    export("-i", hostile())
    assert query("SELECT event, comm, module FROM samples") == [(HOSTILE_TEXT,) * 3]
    Path("out.jsonl").write_bytes(perfhost("jsonl", text=False))
    row = json.loads(Path("out.jsonl").read_text(encoding="utf-8"))
    assert (row["event"], row["comm"], row["stack"][0]["module"][1:]) == (HOSTILE_TEXT,) * 3
    assert json.loads(perfhost("page-sizes", "--format", "json"))[0]["process"] == HOSTILE_TEXT
    assert list(csv.reader(perfhost("page-sizes", "--format", "csv").splitlines(True)))[1][:3] == [HOSTILE_TEXT] * 3
    assert perfhost("page-sizes").count("\n") == 2


def test_jsonl_gives_a_stack_in_the_form_asked_for():
    first = samples("-i", chains(), "--lines")[0]
    assert [(frame["function"], frame["line"], "inlined" in frame) for frame in first["stack"]] == [
        ("malloc", 2, False),
        ("grow", 3, True),
        ("main", 4, False),
    ]
    assert "line" not in samples()[0]["stack"][0]
    assert [row["stack"] for row in samples("--stack", "names")] == [["malloc", "grow", "main"]] * 3 + [["main"]]
    assert "stack" not in samples("--stack", "none")[0]
    assert "--stack frames" in refusal("jsonl", "--stack", "names", "--lines", status=2)


def test_jsonl_has_every_field_of_a_sample():
    fields = (1 << 25) - 1 & ~(p.WEIGHT | p.READ)
    recording = p.Recording(p.Event(fields=fields, user_registers=0b1010, interrupt_registers=1))
    numbers = {"cpu": 3, "period": 2**63 + 1, "cgroup": 8, "data_page_size": 4096, "code_page_size": 2**21}
    addresses = {"ip": KERNEL_IP, "addr": 1, "phys_addr": 2, "data_src": 3, "transaction": 4}
    more = {"raw": b"\x01\xab\0\0", "branches": [(5, 6, 7 << 4 | 1), (8, 9, 0)], "stack": bytes(16), "aux": bytes(8)}
    registers = {"regs_user": [10, 11], "regs_intr": [12]}
    recording.sample(5, 6, time=77, weight=1 | 2 << 32 | 3 << 48, **numbers, **addresses, **more, **registers)
    assert samples("--stack", "none", "-i", recording.write()) == [
        {
            **{"event": "cpu-clock", "comm": ":6", "pid": 5, "tid": 6, "time": 77, "mode": "user", **numbers},
            **{name: hex(value) for name, value in addresses.items()},
            **{"id": 100, "stream_id": 100, "weight": 1, "weight2": 2, "weight3": 3, "raw": "01ab0000"},
            **{"user_stack_size": 16, "aux_size": 8},
            "user_registers": {"1": "0xa", "3": "0xb"},
            "interrupt_registers": {"0": "0xc"},
            "branches": [
                {"from": "0x5", "to": "0x6", "mispredicted": True, "cycles": 7, "flags": 113},
                {"from": "0x8", "to": "0x9", "mispredicted": False, "cycles": 0, "flags": 0},
            ],
        }
    ]


def test_jsonl_gives_the_counters_that_a_sample_read():
    events = [p.Event(name, fields=p.USUAL | p.READ, read_format=p.READ_ID | p.READ_GROUP) for name in "ab"]
    recording = p.Recording(*events)
    recording.sample(read=[2, 30, 100, 40, 101])
    assert samples("-i", recording.write())[0]["reads"] == [{"event": "a", "value": 30}, {"event": "b", "value": 40}]


def test_jq_reads_jsonl():
    need("jq")
    lines = perfhost("jsonl", "--stack", "names", "-i", chains())
    assert run("jq", "-r", ".stack[0]", input=lines).stdout.split() == ["malloc"] * 3 + ["main"]


def test_the_exports_of_a_real_recording_agree_with_perf_and_with_collapse():
    record("cpu-clock:u", "-g", "python3", "-c", "sum(range(3000000))")
    rows = (line.split() for line in perf("script", "--ns", "-G", "-F", "tid,time,period").splitlines())
    expected = [(int(tid), int(time.strip(":").replace(".", "")), int(period)) for tid, time, period in rows]
    export()
    assert expected and expected == query("SELECT tid, time, period FROM samples ORDER BY id")
    assert expected == [(row["tid"], row["time"], row["period"]) for row in samples()]
    assert query("SELECT sum(samples) FROM stack_totals") == [(folded(perfhost("collapse")).total(),)]


def page_recording(path, *rows):
    recording = p.Recording(p.Event("faults", fields=PAGES), p.Event("clock"))
    for pid, name, data, code, count in rows:
        recording.comm(pid, name)
        recording.comm(pid, "helper", tid=pid + 1)
        recording.mmap(pid, 0x1000, 0x1000, f"/bin/{name}")
        recording.sample(pid, event=1)
        for at in range(count):
            recording.sample(pid, pid + at % 2, ip=0x1010, period=10, data_page_size=data, code_page_size=code)
    return recording.write(path)


def test_page_sizes_sums_by_process_module_and_size():
    page_recording("perf.data", (10, "db", 2**30, 4096, 3), (20, "db", 2**30, 4096, 2), (30, "web", 0, 2**21, 4))
    assert [line.split() for line in perfhost("page-sizes").splitlines()] == [
        ["event", "process", "module", "data_page", "code_page", "samples", "period"],
        ["faults", "db", "db", "1G", "4K", "5", "50"],
        ["faults", "web", "web", "-", "2M", "4", "40"],
    ]
    rows = json.loads(perfhost("page-sizes", "--per-pid", "--format", "json"))
    assert [(row["pid"], row["data_page"], row["samples"]) for row in rows] == [
        (30, None, 4),
        (10, 2**30, 3),
        (20, 2**30, 2),
    ]


def test_page_sizes_merges_in_any_order():
    first, second = [(10, "db", 4096, 4096, 3), (20, "a", 0, 0, 5)], [(30, "b", 0, 0, 5), (40, "db", 4096, 4096, 2)]
    whole = perfhost("page-sizes", "-i", page_recording("whole.data", *first, *second))
    for name, rows in (("first", first), ("second", second)):
        perfhost("page-sizes", "-i", page_recording(f"{name}.data", *rows), "--save-state", f"{name}.state")
    assert perfhost("page-sizes", "-i", "second.data", "-i", "first.data", "--jobs", 2) == whole
    assert perfhost("page-sizes", "--merge-state", "first.state", "--merge-state", "second.state") == whole
    assert perfhost("page-sizes", "--merge-state", "second.state", "--merge-state", "first.state") == whole


def test_page_sizes_says_how_to_record_them():
    assert "--data-page-size" in refusal("page-sizes", "-i", p.Recording().write())


def test_page_sizes_counts_what_perf_prints():
    try:
        record("page-faults:u", "-c", 1, "-d", "--data-page-size", "--code-page-size", "python3", "-c", "pass")
    except AssertionError:
        pytest.skip("this kernel does not record page sizes")
    lines = perf("script", "-F", "data_page_size,code_page_size").replace("N/A", "-").splitlines()
    found = Counter()
    for *_, data, code, count, _ in map(str.split, perfhost("page-sizes").splitlines()[1:]):
        found[data, code] += int(count)
    assert found and found == Counter(tuple(line.split()) for line in lines)


def test_tracepoint_fields_reach_both_exports():
    record("sched:sched_switch", "sh", "-c", "sleep 0.01; sleep 0.01")
    text = perf("script", "-F", "trace")
    expected = Counter(re.findall(r"prev_comm=(.*) prev_pid=.* next_comm=(.*) next_pid=", text))
    export()
    assert expected and {(before, after): count for before, after, count in query(documented_queries()[4])} == expected
    assert Counter((row["fields"]["prev_comm"], row["fields"]["next_comm"]) for row in samples()) == expected
