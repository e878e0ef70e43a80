"""Each member and service of the ABI, as the Rust SDK shows it."""

import os
import random
import re
from collections import defaultdict
from pathlib import Path

import perfdata as d
import pytest
from pt.machine import Machine
from pt.support import reading
from rust_plugins import rust_plugin
from support import FIXTURES, build_plugin, compile_c, need, perfhost, refusal, run
from tracedata import Tracepoint, TraceRecording

pytest_plugins = ["pt.fixtures"]
THROTTLE, UNTHROTTLE, LOST_SAMPLES, SWITCH_CPU_WIDE, AUXTRACE_INFO, AUXTRACE = 5, 6, 13, 15, 70, 71


def described(*words):
    """The lines of fixtures/rust/describe.rs, by their first word."""
    lines = defaultdict(list)
    for line in perfhost("--plugin", rust_plugin("describe.rs"), *words).splitlines():
        label, _, rest = line.partition(" ")
        lines[label].append(rest)
    return lines


def assert_has(text, **members):
    """`text` is a struct as Debug prints it. The members of a record's origin do not count."""
    text = re.sub(r"origin: Sample \{.*?\}", "", text)
    for name, value in members.items():
        assert re.search(rf"[{{,] {name}: {re.escape(str(value))}(,| }})", text), f"{name} is not {value} in {text}"


def test_a_sample_has_every_field():
    read_format = 1 | 2 | d.READ_ID | 16
    event = d.Event(fields=(1 << 25) - 1 - d.WEIGHT, read_format=read_format, user_registers=0b100010,
                    interrupt_registers=0b1, stack_size=8)  # fmt: skip
    recording = d.Recording(event)
    recording.comm(10, "app", tid=11)
    numbers = {"ip": 21, "addr": 22, "cpu": 3, "data_src": 24, "transaction": 25, "phys_addr": 26, "cgroup": 27,
               "data_page_size": 28, "code_page_size": 29, "time": 2 * 10**9}  # fmt: skip
    recording.sample(10, 11, read=[31, 32, 33, 100, 34], callchain=[41, 42], raw=b"\1\2\3\4", branches=[(51, 52, 53)],
                     regs_user=[61, 62], regs_intr=[63], stack=bytes(range(8)), aux=bytes(range(8, 16)), period=31,
                     weight=71 | 72 << 32 | 73 << 48, misc=1 << 14, **numbers)  # fmt: skip
    recording.write()
    lines = described()
    (sample,) = lines["sample"]
    assert_has(sample, **numbers, pid=10, tid=11, period=31, misc=2 | 1 << 14, mode="User", id=100, stream_id=100)
    assert_has(sample, callchain=[41, 42], raw=[1, 2, 3, 4], branches="[Branch { from: 51, to: 52, details: 53 }]")
    assert_has(sample, value=31, lost=34, time_enabled=32, time_running=33, weight=71, weight2=72, weight3=73)
    assert_has(sample, user_stack=list(range(8)), aux=list(range(8, 16)), branch_counters=[], instruction=[])
    assert_has(sample, interrupt_registers="Some(Registers { abi: 2, mask: 1, values: [63] })")
    assert lines["registers"] == ["(true, [(1, 61), (5, 62)], [None, Some(61), Some(62), None])"]
    assert_has(lines["thread"][0], pid=10, tid=11)
    assert (lines["comm_name"], lines["find_thread"]) == (['"app"'], ["(true, None)"])


def test_what_was_not_recorded_is_empty():
    recording = d.Recording(d.Event(fields=d.IP, flags=0, period=9))
    recording.sample()
    recording.write()
    absent = {"pid": -1, "cpu": -1, "callchain": [], "raw": [], "branches": [], "reads": [], "user_registers": None}
    assert_has(described()["sample"][0], fields="IP", period=9, **absent)


def test_each_kind_of_record_reaches_its_method():
    recording = d.Recording()
    recording.comm(10, "app", tid=11, exec=True, cpu=5)
    recording.fork(20, 10, tid=21)
    recording.mmap(10, 0x1000, 0x2000, "/bin/app", offset=0x3000)
    recording.mmap(10, 0x8000, 0x1000, "/data", protection=3, build_id=b"\1\2\3")
    recording.switch(10, out=True, preempted=True)
    recording.side_band(SWITCH_CPU_WIDE, recording.pack("ii", 30, 31), 10)
    recording.lost(42)
    recording.side_band(LOST_SAMPLES, recording.words(43), 10)
    for kind in (THROTTLE, UNTHROTTLE):
        recording.side_band(kind, recording.words(51, 100, 53), 10)
    recording.exit(20, tid=21)
    recording.add(AUXTRACE_INFO, recording.pack("II", 4, 0) + recording.words(0, 0))
    recording.add(AUXTRACE, recording.words(8, 61, 62) + recording.pack("IiiI", 2, 64, 3, 0))
    recording.records.append(bytes(range(8)))
    recording.write()
    lines = described()
    assert_has(lines["comm"][0], flags="EXEC", pid=10, tid=11)
    assert_has(re.search(r"Sample \{.*?\}", lines["comm"][0])[0], cpu=5, time=10**9 + 1000)
    assert_has(lines["fork"][0], pid=20, tid=21, parent_pid=10, parent_tid=10, time=10**9 + 2000)
    assert_has(lines["exit"][0], pid=20, tid=21)
    assert_has(lines["mmap"][0], flags="DETAILED", start=0x1000, length=0x2000, file_offset=0x3000, path='"/bin/app"')
    assert_has(lines["mmap"][0], protection=5, map_flags=2, device_major=0, device_minor=0, inode=0, build_id=[])
    assert_has(lines["mmap"][1], flags="DETAILED | DATA", build_id=[1, 2, 3])
    assert_has(lines["switch"][0], flags="OUT | PREEMPTED", other_tid=-1)
    assert_has(lines["switch"][1], flags="CPU_WIDE", other_pid=30, other_tid=31)
    assert_has(lines["lost"][0], flags="NONE", id=100, count=42)
    assert_has(lines["lost"][1], flags="SAMPLES", count=43)
    assert_has(lines["throttle"][0], flags="NONE", time=51, id=100, stream_id=53)
    assert_has(lines["throttle"][1], flags="ENDED")
    assert_has(lines["aux"][0], kind="ArmSpe", data=list(range(8)), offset=61, reference=62, buffer=2, tid=64, cpu=3)
    assert_has(lines["recording"][0], lost_records=42, lost_chunks=1, lost_samples=43)


def test_a_recording_describes_itself_and_its_events():
    command_line = 11
    recording = d.Recording(
        d.Event("first", config=2, period=7, aux_action=2), d.Event("second", type=9), arch="aarch64"
    )
    recording.features[d.OS_RELEASE] = recording.string("6.1")
    recording.features[d.CPU_COUNT] = recording.pack("II", 8, 6)
    recording.features[d.SAMPLE_TIME] = recording.words(5, 9)
    recording.features[command_line] = recording.pack("I", 2) + recording.string("perf") + recording.string("record")
    recording.sample()
    recording.write(pipe=True)
    lines = described()
    facts = lines["recording"][0]
    assert_has(facts, flags="PIPE", path='"perf.data"', hostname='"synthetic"', os_release='"6.1"', arch='"aarch64"')
    assert_has(facts, command='["perf", "record"]', cpus_available=8, cpus_online=6, clock_id=-1)
    assert_has(facts, first_sample_time=5, last_sample_time=9)
    assert_has(lines["event"][0], name='"first"', kind="Software", config=2, period=7, aux_action="PAUSE")
    assert_has(
        lines["event"][1], kind="Other(9)", kernel_ids=[101], fields="IP | TID | TIME | CPU | PERIOD | IDENTIFIER"
    )
    assert lines["found"] == ["[Some(EventId(1)), None]"] and lines["features"] == ["[Some(68), None]"]
    assert lines["version"][0].startswith(f'("{perfhost("--version").split()[1]}", (1, ')
    assert_has(lines["file_header"][0], size=16, data_size=0)


def test_raw_records_have_their_origin_their_verdict_and_the_order_requested():
    recording = d.Recording()
    recording.comm(2, "later", time=20, cpu=1)
    recording.comm(1, "earlier", time=10)
    recording.add(200)
    recording.write()
    words = ("--plugin", rust_plugin("describe.rs"), "--topic", "raw", "--cpu", 0)
    assert perfhost(*words, "--ask-file-order").splitlines() == ["3 Some(2) false", "3 Some(1) true", "200 None true"]
    assert "3 Some(1) true\n3 Some(2) false\n" in perfhost(*words)


def test_an_address_leads_to_its_symbol_inlines_lines_and_bytes():
    need("objdump")
    binary = compile_c(
        "located.c", "located", "-fPIE", "-pie", "-Wl,--build-id=0x0102030405060708090a0b0c0d0e0f1011121314"
    )
    listing = run("objdump", "-d", "--disassemble=outer", binary).stdout
    start = int(re.search(r"^(\w+) <outer>:", listing, re.M)[1], 16)
    inlined = int(re.findall(r"^ *(\w+):.*\tnop$", listing, re.M)[1], 16)
    base, line_of = 0x550000000000, {text.strip(): at + 1 for at, text in enumerate((FIXTURES / "located.c").open())}
    recording = d.Recording(d.Event(fields=d.USUAL | d.ADDR), arch=os.uname().machine)
    recording.mmap(1, base, 0x10000, str(binary), build_id=bytes(range(1, 21)))
    recording.sample(ip=base + inlined, addr=base + start)
    recording.write()

    lines = described("--topic", "code")
    assert_has(lines["frame"][0], address=inlined)
    assert_has(lines["symbol"][0], name='"outer"', linkage_name='"outer"', start=start, binding=1)
    assert_has(lines["module"][0], name='"located"', path=f'"{binary}"', build_id=list(range(1, 21)), flags="NONE")
    assert lines["perf_symbol"] == lines["data_symbol"] == lines["no_inlines"] == ["outer"]
    assert (lines["inlines"], lines["frames"], lines["end"]) == (["inner outer"], ["outer inner"], ["AsRecorded"])
    assert_has(lines["source"][1], file=f'"{FIXTURES / "located.c"}"', line=line_of["inner();"])
    assert_has(lines["source"][1], function_line=line_of["void outer(void)"])
    assert lines["perf_file"][0].endswith('located.c")')
    assert lines["link_address"] == [str(inlined)]
    assert lines["code"] == [str(list(binary.read_bytes()[inlined : inlined + 8]))]


def test_names_are_escaped_as_the_c_sdk_escapes_them():
    generator = random.Random(1)
    pieces = [*(bytes([byte]) for byte in range(1, 256)), *[text.encode() for text in "é€😀\"',=<\\"] * 20]
    recording = d.Recording()
    for name in [b"", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82"]:
        recording.comm(1, name)
    for _ in range(2000):
        recording.comm(1, b"".join(generator.choices(pieces, k=generator.randrange(1, 5))))
    recording.write()
    in_rust = perfhost("--plugin", rust_plugin("describe.rs"), "--topic", "escapes", text=False).decode().split("\n")
    assert in_rust == perfhost("--plugin", build_plugin("escapes.c"), text=False).decode().split("\n")
    assert len(in_rust) > 10_000


INTEGERS = {
    "s8": -128,
    "u8": 255,
    "s16": -2,
    "u16": 65535,
    "s32": -3,
    "u32": 2**32 - 1,
    "s64": -(2**63),
    "u64": 2**64 - 1,
}
OTHER_FIELDS = ["u8 type", "u32 state", "char comm[4]", "__data_loc char[] path", "s16 list[3]"]


def write_tracepoint(other_fields=OTHER_FIELDS, **options):
    text = '"%s %s", REC->comm, __print_symbolic(REC->state, { 1, "ONE" }, { 2, "TWO" })'
    point = Tracepoint("test:all", [*(f"{kind} {kind}" for kind in INTEGERS), *other_fields], text)
    recording = TraceRecording(point, **options)
    recording.trace(point, 10, **INTEGERS, state=1, comm="full", path="/bin/sh", list=[1, -2, 3])
    recording.write()


@pytest.mark.parametrize("order", "<>")
def test_tracepoint_fields_arrive_as_parameters_and_through_ids(order):
    write_tracepoint(order=order)
    lines = perfhost("--plugin", rust_plugin("tracepoints.rs")).splitlines()
    assert {"field common_pid I32 int true", "field u16 U16 u16 false", "field comm Text char[4] false"} < set(lines)
    integers = " ".join(map(str, INTEGERS.values()))
    assert [line for line in lines if not line.startswith("field")] == [
        f"values {integers} 0 1 full /bin/sh [1, -2, 3]",
        'names [Some("ONE"), Some("TWO")]',
        "format full ONE / full ONE",
        f"integers {integers} 0 -128",
        "others 10 full /bin/sh [1, -2, 3]",
        "list 3 (Some([1, -2, 3]), None) Some(-2) None",
        'optional (Some(-3), Some(4294967295), Some("full"), Some([1, -2, 3])) (None, None, None, None)',
    ]


@pytest.mark.parametrize("declaration", ["u8 kind", "u64 type"])
def test_a_handler_that_does_not_fit_the_format_is_refused(declaration):
    write_tracepoint([declaration, *OTHER_FIELDS[1:]])
    message = refusal("--plugin", rust_plugin("tracepoints.rs"))
    assert "test:all" in message and re.search(r"\btype\b", message) and "r#" not in message


@pytest.mark.usefixtures("need_decoder")
def test_a_processor_trace_gives_branches_and_errors_on_request(program):
    machine = Machine(program).play(2, 300).finish()
    words = ("--plugin", rust_plugin("describe.rs"), "--topic", "branches")
    rows = [line.split(None, 2) for line in perfhost(*words, *reading(machine, machine.write())).splitlines()]
    assert [(int(source, 16), int(target, 16)) for source, target, _ in rows] == machine.threads[0].branches
    assert {"TAKEN | CALL", "TAKEN | RETURN", "TAKEN | CONDITIONAL"} <= {flags for *_, flags in rows}
    Path("empty").mkdir()
    assert re.search(rf"^decode_error \d+ {machine.threads[0].tid} \w", perfhost(*words, "--symfs", "empty"), re.M)
