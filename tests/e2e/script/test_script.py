"""The `script` plugin on synthesized recordings: its text, by itself and against perf's."""

import os
import platform
import random
import struct
from pathlib import Path

import perfdata as p
import pytest
from script_support import APP, KERNEL_TEXT, Program, agrees_with_perf, both, busy_recording, same_as_perf
from support import PERFHOST, SANITIZED, perf_version, perfhost, refusal, run

FIELDS = [
    "comm",
    "pid",
    "tid",
    "cpu",
    "misc",
    "tod",
    "time",
    "period",
    "event",
    "trace",
    "synth",
    "flags",
    "addr",
    "data_src",
    "weight",
    "ins_lat",
    "ip",
    "sym",
    "symoff",
    "dso",
    "iregs",
    "uregs",
    "brstack",
    "brstacksym",
    "brstackoff",
    "phys_addr",
    "data_page_size",
    "code_page_size",
]
SHOW_FLAGS = [
    f"--show-{name}-events"
    for name in ["task", "mmap", "switch", "lost", "namespace", "cgroup", "bpf", "text-poke", "round"]
]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("program"))


@pytest.fixture
def busy(program):
    return ("-i", busy_recording(program).write(), "--kallsyms", program.kallsyms)


def small(program, fields=p.USUAL):
    recording = p.Recording(p.Event("cpu-clock", fields))
    program.start(recording, APP, "app")
    spin, main = program.address["spin"], program.address["main"]
    for time in (2 * 10**9 + 1500, 3 * 10**9 + 2500, 5 * 10**9):
        recording.sample(APP, time=time, cpu=3, period=250, ip=spin + 4, callchain=[p.USER, spin + 4, main + 9, 0x99])
    return recording


def test_a_sample_without_a_call_graph_is_one_padded_line(program):
    small(program).write()
    ip = program.address["spin"] + 4
    line = f"             app 5000007 [003]     2.000001:        250 cpu-clock:  {ip:16x} spin+0x4 ({program.path})"
    assert perfhost("script").splitlines()[0] == line


def test_a_call_graph_has_file_offsets_and_ends_with_a_blank_line(program):
    small(program, p.USUAL | p.CALLCHAIN).write()
    spin, main = (program.address[name] - program.base for name in ("spin", "main"))
    assert perfhost("script").startswith(
        "app 5000007 [003]     2.000001:        250 cpu-clock: \n"
        f"\t{spin + 4:16x} spin+0x4 ({program.path})\n"
        f"\t{main + 9:16x} main+0x9 ({program.path})\n"
        f"\t{0x99:16x} [unknown] ([unknown])\n\napp "
    )


@pytest.mark.parametrize(
    ("flags", "times"),
    [
        ((), ["2.000001:", "3.000002:", "5.000000:"]),
        (("--ns",), ["2.000001500:", "3.000002500:", "5.000000000:"]),
        (("--reltime",), ["0.000000:", "1.000001:", "2.999998:"]),
        (("--deltatime", "--ns"), ["0.000000000:", "1.000001000:", "1.999997500:"]),
    ],
)
def test_times_are_cut_and_not_rounded(program, flags, times):
    small(program).write()
    assert perfhost("script", "-F", "time", *flags).split() == times


def test_dsoff_adds_the_file_offset_to_the_library(program):
    small(program, p.USUAL | p.CALLCHAIN).write()
    offset = program.address["spin"] + 4 - program.base
    assert perfhost("script", "-F", "ip,dsoff", "-G").split()[1] == f"({program.path}+{offset:#x})"
    lines = perfhost("script", "-F", "+dsoff").splitlines()
    assert lines[1].endswith(f" spin+0x4 ({program.path}+{offset:#x})") and lines[3].endswith(" ([unknown])")


def test_a_missing_field_fails_with_the_sentence_that_bolt_matches(program):
    small(program).write()
    sentence = "Samples for 'cpu-clock' event do not have ADDR attribute set. Cannot print 'addr' field."
    message = refusal("script", "-F", "pid,event,addr,ip")
    assert sentence in message and "perf record -d" in message
    assert all(sentence in done.stderr for done in both("-F", "pid,event,addr,ip"))


def test_brstack_without_branches_prints_the_rest(program):
    small(program).write()
    assert perfhost("script", "-F", "pid,brstack") == "5000007 \n" * 3


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (("-F", "comm,nonsense"), "'nonsense'"),
        (("-F", "+insn"), "'insn' is not supported"),
        (("-F", "comm,+pid"), "both replaces the fields and changes them"),
        (("-F", "gpu:comm"), "unknown type of event"),
        (("-F", "hw:trace"), "hardware events have no field 'trace'"),
        (("-F", ""), "-F is empty"),
        (("--reltime", "--deltatime"), "--deltatime"),
        (("--stitch-lbr",), "--stitch-lbr"),
        (("--per-event-dump",), "--per-event-dump"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(program, words, named):
    small(program).write()
    assert named in refusal("script", *words, status=2)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (("-F", "ip,symoff"), "symoff needs the field sym"),
        (("-F", "sym,srcline"), "srcline needs the field ip"),
        (("-F", "hw:"), "hardware events, and the recording has none"),
        (("-F", "+tod"), "tod needs the wall clock"),
        (("--switch-on", "cycles"), "no event 'cycles'"),
    ],
)
def test_fields_that_do_not_fit_the_recording_fail(program, words, named):
    small(program).write()
    assert named in refusal("script", *words)


@pytest.mark.parametrize(
    "words",
    [
        "",
        "-G",
        "-F " + ",".join(FIELDS),
        "-G -L -F +misc,+pid,+tod --ns",
        "-F sw: -F hw:tid,ip -F raw:+cpu,-data_src -F break:-comm",
        "-F tid,brstacksym,dso",
        "-F tid,brstackoff,dso",
        "-F ip,brstackoff",
        "--max-stack 2",
        "--stop-bt descend,schedule",
        "--switch-on page-faults --switch-off r01c2",
        "--switch-on page-faults --switch-off r01c2 --show-on-off-events",
        "--switch-off r01c2",
        "-F +misc --deltatime " + " ".join(SHOW_FLAGS),
        "--header",
        "--header-only",
    ],
)
def test_every_kind_of_event_prints_as_in_perf(busy, words):
    same_as_perf(*busy, *words.split())


@pytest.mark.parametrize(
    "words",
    [
        "--force --no-inline",
        "-F comm,pid,tid,cpu,time,event,ip,sym,dso,trace",
        "-F +pid --header",
        "--show-mmap-events -F comm,pid",
        "--show-mmap-events -F ip,brstack --pid 5000007,99",
        "-F pid,brstack",
        "-F pid,ip,brstack",
        "-F pid,event,ip",
        "-F pid,event,addr,ip",
        "--show-mmap-events --no-itrace",
        "--show-task-events --no-itrace",
        "--ns -F pid,tid,time,ip,sym,symoff,dso,event,period",
        "--ns --itrace=bep -F pid,tid,time,flags,ip,addr,sym,symoff,synth,dso,event,period",
    ],
)
def test_the_command_lines_of_other_tools_work(busy, words):
    same_as_perf(*busy, *words.split())


@pytest.mark.parametrize("words", ["", "-G --full-source-path", "--max-stack 1"])
def test_source_lines_are_perfs(program, words):
    recording = p.Recording(p.Event(fields=p.USUAL | p.CALLCHAIN), p.Event("branches", p.USUAL | p.ADDR, 0, 4))
    recording.kernel_mmap(KERNEL_TEXT, 0x4000)
    program.start(recording, APP, "app")
    code = range(program.address["_init"], program.address["_fini"] + 8, 5)
    for number, ip in enumerate([*code, program.base + 8, 0x7F2000000010, 0x99]):
        recording.sample(APP, ip=ip, callchain=[p.KERNEL, KERNEL_TEXT + 0x1008, p.USER, ip], event=number % 3 // 2)
    recording.write()
    assert "script_workload.c:" in same_as_perf(
        "--kallsyms", program.kallsyms, "-F", "+srcline", "-F", "hw:+addr", *words.split()
    )


def test_kernel_modules_go_by_name_unless_their_build_id_is_listed():
    recording = p.Recording(p.Event(fields=p.USUAL | p.BRANCH_STACK))
    recording.kernel_mmap(0, 0xFFFFFFFFA0000000)
    for number, name in enumerate(("snd-pcm.ko.xz", "ext4.ko")):
        start = 0xFFFFFFFFA0000000 + number * 0x1000
        recording.kernel_mmap(start, 0x1000, f"/lib/modules/{name}", offset=0)
        recording.mmap(APP, 0x1000, 0x1000, "/bin/app")
        for mode in (p.KERNEL_MODE, p.USER_MODE):
            recording.sample(APP, mode=mode, ip=start + 8, branches=[(0x1010, start + 4, 0), (0x9000, 0x1020, 0)])
    recording.list_build_id("/lib/modules/ext4.ko", bytes(range(20)), mode=p.KERNEL_MODE)
    recording.write()
    for field in ("brstack", "brstacksym", "brstackoff"):
        text = same_as_perf("--symfs", ".", "-F", f"ip,dso,{field}")
        assert " ([snd_pcm])" in text and " (/lib/modules/ext4.ko)" in text


def random_options(chance):
    words = []
    for _ in range(chance.randrange(3)):
        names = chance.sample(FIELDS, chance.randrange(1, 12))
        if chance.random() < 0.5:
            names = [chance.choice("+-") + name for name in names]
        words += ["-F", chance.choice(("", "", "", "hw:", "sw:", "raw:", "break:")) + ",".join(names)]
    flags = ["-G", "--ns", "-L", chance.choice(("--reltime", "--deltatime")), *SHOW_FLAGS]
    return words + [flag for flag in flags if chance.random() < 0.2]


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("chains", [False, True])
def test_random_mixes_of_fields_agree_with_perf(program, pipe, chains):
    chance = random.Random(2 * pipe + chains)
    busy_recording(program, seed=chance.random(), chains=chains, samples=40).write(pipe=pipe)
    rounds = int(os.environ.get("SCRIPT_ROUNDS", 12))
    printed = sum(agrees_with_perf("--kallsyms", program.kallsyms, *random_options(chance)) for _ in range(rounds))
    assert printed >= rounds // 3


def test_the_other_byte_order_gives_the_same_text(program):
    def text(order):
        recording = busy_recording(program, order=order)
        os.utime(recording.write(), (0, 0))
        return perfhost("script", "--kallsyms", program.kallsyms, "--header", "-F", "+uregs,+tod", *SHOW_FLAGS)

    assert text(">") == text("<")


@pytest.mark.parametrize(
    "arch", ["x86_64", "i686", "aarch64", "armv7l", "ppc64le", "riscv64", "s390x", "mips64", "vax"]
)
def test_registers_have_the_names_of_the_recorded_machine(arch):
    if perf_version() >= (7, 2) and arch != platform.machine():
        pytest.skip("this perf gives its own machine's names unless the recording has its ELF machine")
    recording = p.Recording(p.Event(fields=p.USUAL | p.REGS_USER, user_registers=2**64 - 1), arch=arch)
    recording.sample(regs_user=list(range(64)))
    recording.write()
    assert same_as_perf("-F", "uregs").count(":0x") == 64


def test_data_sources_are_worded_and_padded_as_in_perf():
    recording = p.Recording(p.Event(fields=p.USUAL | p.DATA_SRC))
    for value in [0, *(1 << bit for bit in range(46)), *(number << 33 | 0x122 for number in range(32))]:
        recording.sample(data_src=value)
    recording.write()
    assert "PMEM" in same_as_perf("-F", "data_src,ip")


def test_records_without_a_slot_of_their_own_have_perfs_lines(program):
    recording = small(program)
    recording.kernel_mmap(KERNEL_TEXT, 0x4000)
    recording.mmap(APP, 0x5000, 0x1000, "/with/id", build_id=bytes(range(20)))
    recording.side_band(16, recording.pack("ii", APP, 9) + recording.words(8, *range(16)), APP, cpu=1)
    recording.side_band(17, recording.pack("QIHH", 0xFFFFFFFFC0000000, 64, 1, 0) + b"bpf_prog_1_x\0", APP)
    recording.side_band(18, recording.pack("HHI", 1, 0, 42) + bytes(8), APP, cpu=1)
    recording.side_band(19, recording.words(77) + b"/user.slice\0", APP)
    poke = recording.pack("QHH", KERNEL_TEXT + 0x1004, 5, 17) + bytes(range(22))
    recording.side_band(20, poke, APP, misc=p.KERNEL_MODE)
    recording.side_band(15, recording.pack("ii", 123456, 9), APP, misc=1 << 13)
    recording.side_band(15, recording.pack("ii", -1, -1), 0)
    recording.sample(APP, mode=p.KERNEL_MODE, ip=0xFFFFFFFFC0000010)
    recording.write()
    text = same_as_perf("--kallsyms", program.kallsyms, *SHOW_FLAGS)
    for name in ("NAMESPACES", "KSYMBOL", "BPF_EVENT", "CGROUP", "TEXT_POKE", "SWITCH_CPU_WIDE"):
        assert f"PERF_RECORD_{name} " in text
    assert "CGROUP" not in same_as_perf("--kallsyms", program.kallsyms, "--cpu", "1", *SHOW_FLAGS)


def test_records_without_a_sample_id_show_their_own_thread(program):
    recording = p.Recording(p.Event(flags=0))
    program.start(recording, APP, "app")
    recording.fork(9, APP)
    recording.sample(9)
    recording.exit(9)
    recording.write()
    assert "PERF_RECORD_EXIT(9:9)" in same_as_perf("-F", "+pid", *SHOW_FLAGS)


def test_samples_of_guests_and_hypervisors_are_printed_without_the_hosts_names(program):
    recording = small(program)
    for mode in range(6):
        recording.sample(APP, mode=mode, ip=program.address["spin"])
    recording.write()
    lines = perfhost("script", "-F", "misc,ip,sym", "--kallsyms", program.kallsyms).splitlines()
    assert [line.split()[-1] for line in lines[3:]] == ["[unknown]"] * 2 + ["spin"] + ["[unknown]"] * 3


def test_bpf_output_is_dumped():
    recording = p.Recording(p.Event("bpf-output", p.USUAL | p.RAW, config=10))
    for raw in (b"Raise a BPF event!\0", bytes(range(256)), b"full", b"a\0b"):
        recording.sample(raw=raw)
    recording.write()
    assert 'BPF string: "Raise a BPF event!"' in same_as_perf()


def test_the_packets_of_a_trace_are_worded_as_in_perf():
    names = ("ptwrite", "mwait", "pwre", "exstop", "pwrx", "cbr", "psb")
    recording = p.Recording(*(p.Event(name, p.USUAL | p.RAW, 2**31, config) for config, name in enumerate(names)))
    for event in range(len(names)):
        for head, payload in ((0, 0), (0x14001F, 0x3002F4DA9), (1, int.from_bytes(b"text", "little"))):
            recording.sample(event=event, raw=struct.pack("<IQ", head, payload))
    recording.write()
    assert "cbr: 31 freq: 3100 MHz (155%)" in same_as_perf()


def bpf_program(recording, number, names, types_id):
    """An entry of the BPF_PROG_INFO feature, whose functions have the types `names`."""
    count = len(names)
    arrays = [recording.words(*range(0x1000, 0x1000 + count)), p.pad(recording.pack(f"{count}I", *range(7, 7 + count))),
              b"".join(recording.pack("II", 0, name) for name in names), bytes(range(8 * count))]  # fmt: skip
    offsets = [sum(map(len, arrays[:at])) for at in range(4)]
    info = bytearray(192)
    struct.pack_into("<I", info, 4, number)
    struct.pack_into("<16s", info, 64, b"short")
    struct.pack_into("<IIQQIIQI", info, 104, count, count, offsets[0], offsets[1], types_id, 8, offsets[2], count)
    struct.pack_into("<IQ", info, 180, count, offsets[3])
    return recording.pack("IIQ", len(info), sum(map(len, arrays)), 0x1FF) + info + b"".join(arrays)


def test_the_header_names_groups_capabilities_and_bpf_programs():
    if perf_version() >= (7, 2):
        pytest.skip("this perf drops every feature of this made-up recording")
    recording = p.Recording(p.Event("a"), p.Event("b", flags=2**38 - 1), p.Event("c"), p.Event("d"))
    pack, string = recording.pack, recording.string
    integer, prototype = pack("IIII", 1, 1 << 24, 4, 32), pack("III", 0, 13 << 24, 1)
    types, names = integer + prototype + pack("6I", 5, 12 << 24, 2, 11, 12 << 24, 2), b"\0int\0first\0second\0"
    btf = pack("HBBIIIII", 0xEB9F, 1, 0, 24, 0, len(types), len(types), len(names)) + types + names
    capabilities = pack("I", 2) + string("branches") + string("32") + string("max_precise") + string("3")
    programs = [bpf_program(recording, *entry) for entry in ((1, [3], 0), (2, [3, 4], 6), (3, [3, 4], 0), (4, [4], 6))]
    recording.features |= {
        11: pack("I", 2) + string("perf") + string("it's"),
        15: b"",
        17: pack("I", 2) + string("{anon_group}") + pack("II", 0, 2) + string("pair") + pack("II", 2, 2),
        25: pack("I", len(programs)) + b"".join(programs),
        26: pack("III", 1, 6, len(btf)) + btf,
        28: capabilities,
        31: pack("I", 2) + capabilities + string("cpu_core") + pack("I", 0) + string("cpu_atom"),
    }
    recording.write()
    text = same_as_perf("--header-only")
    assert "# group: pair{c,d}\n" in text and "_second addr 0x1001 size 8\n" in text


def test_a_header_that_is_cut_anywhere_does_no_harm(program):
    recording = small(program)
    lines = perfhost("script", "-i", recording.write(), "-F", "tid")
    chance = random.Random(5)
    for bit in (4, 5, 8, 9, 10, 11, 13, 16, 17, 21, 23, 25, 26, 28, 29, 31):
        recording.features[bit] = b"\xff" * chance.randrange(9) + chance.randbytes(chance.randrange(40))
    done = run(PERFHOST, "script", "-i", recording.write(), "-F", "tid", "--header", status=None)
    assert done.returncode in (0, 3) and done.stdout.endswith("# ========\n#\n" + lines)


def test_numbers_of_every_length_are_printed_whole():
    chance = random.Random(3)
    periods = [10**power - less for power in range(20) for less in (0, 1)]
    periods += [chance.getrandbits(chance.randrange(1, 65)) for _ in range(5000)]
    times = sorted(1 + chance.getrandbits(chance.randrange(1, 63)) for _ in periods)
    recording = p.Recording()
    for time, period in zip(times, periods, strict=True):
        recording.sample(time=time, period=period)
    assert perfhost("script", "-i", recording.write(), "--ns", "-F", "time,period").splitlines() == [
        f"{time // 10**9:5}.{time % 10**9:09}: {period:10} " for time, period in zip(times, periods, strict=True)
    ]


def test_the_text_stays_right_when_the_stacks_outgrow_the_cache():
    recording = p.Recording(p.Event(fields=p.USUAL | p.CALLCHAIN))
    path = "/" + "long" * 900
    recording.mmap(1, 0x10000, 0x100000, path)
    stacks = [[0x10000 + 100 * number + depth for depth in range(100)] for number in range(400)]
    stacks = stacks[:2] * 40 + stacks + stacks[:2] * 40
    for stack in stacks:
        recording.sample(callchain=[p.USER, *stack])
    recording.write()
    cap = "" if SANITIZED else "ulimit -d 131072; "
    run("sh", "-c", cap + 'exec "$@"', "sh", PERFHOST, "script", "-F", "ip,dso", "-o", "text")
    with Path("text").open() as text:
        for stack in stacks:
            wanted = "\n" + "".join(f"\t{address - 0x10000:16x} ({path})\n" for address in stack) + "\n"
            assert text.read(len(wanted)) == wanted
        assert not text.read()
    Path("text").unlink()
