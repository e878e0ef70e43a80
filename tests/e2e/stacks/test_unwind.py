"""Unwinding real stacks, which a program takes of itself, and real recordings."""

import platform
import re
from collections import Counter

import pytest
from perfdata import BRANCH_STACK, CALLCHAIN, KERNEL, KERNEL_MODE, REGS_USER, USER, USUAL, Event
from programs import BASE, PID, functions, local_recording, map_program, samples, stacks
from script_support import same_as_perf
from snapshots import LAYOUTS, read_snapshots, write_snapshots
from support import FIXTURES, PERFHOST, compile_c, need, perfhost, record, run

ARM64_LINK_REGISTER, ARM64_VG = 30, 46
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it traces x86-64 code")


def take_snapshots(*flags, arguments=(), arch="x86_64", compiler="cc", vector_bytes=0):
    emulator = []
    if arch != platform.machine() or vector_bytes:
        compiler, emulator = f"{arch}-linux-gnu-gcc", [f"qemu-{arch}", "-L", f"/usr/{arch}-linux-gnu"]
        emulator += ["-cpu", f"max,sve-default-vector-length={vector_bytes}"] * bool(vector_bytes)
    need(compiler, *emulator[:1], *(f"ld.{flag[9:]}" for flag in flags if flag.startswith("-fuse-ld=")))
    run(compiler, "-O2", "-g", *flags, FIXTURES / "snapshots.c", "-o", "snapshots")
    return read_snapshots(run(*emulator, "./snapshots", *arguments, text=False).stdout, arch, bool(vector_bytes))


def assert_whole(found, through):
    assert len(found) >= 100
    pattern = re.compile(rf"_start;[^;]+;[^;]+;main;outer;{through}traced(;|$)")
    assert not Counter(row for row in found if row[1] != "root" or not pattern.match(row[0]))
    assert any(stack.endswith(";traced;realigned;leaf") for stack, _ in found)


@on_x86
@pytest.mark.parametrize(
    "flags",
    [
        "-pie -Wl,-z,lazy",
        "-no-pie -Wl,-z,lazy",
        "-static",
        "-O0",
        "-fno-omit-frame-pointer -fcf-protection -Wl,-z,ibtplt",
        "-fno-asynchronous-unwind-tables",
        "-fno-asynchronous-unwind-tables -gz",
        "-fuse-ld=lld -Wl,-z,lazy",
        "-fuse-ld=mold -Wl,-z,now",
    ],
)
def test_every_instruction_unwinds_to_the_root(flags):
    write_snapshots(take_snapshots(*flags.split()))
    assert_whole(stacks("--no-inline"), "")


@on_x86
def test_clangs_code_unwinds_through_the_plt_and_the_vdso():
    write_snapshots(take_snapshots("-Wl,-z,lazy", compiler="clang"))
    assert_whole(stacks("--no-inline"), "")
    leaves = [row["stack"][0] for row in samples()]
    assert any(leaf["module"] == "[vdso]" for leaf in leaves)
    assert any(leaf["function"] == "qsort@plt" for leaf in leaves)


@on_x86
@pytest.mark.parametrize(("argument", "trampoline"), [("libc", "__restore_rt"), ("bare", "trampoline")])
def test_a_handler_unwinds_into_the_code_that_it_interrupted(argument, trampoline):
    write_snapshots(take_snapshots("-static", arguments=[argument]))
    assert_whole(stacks("--no-inline"), f"_*kill;{trampoline};handler;")


@pytest.mark.parametrize(
    "flags", ["-pie", "-static", "-fomit-frame-pointer", "-mbranch-protection=pac-ret+leaf", "-fno-unwind-tables"]
)
def test_arm64_unwinds_to_the_root(flags):
    more = ["-fno-asynchronous-unwind-tables"] * (flags == "-fno-unwind-tables")
    write_snapshots(take_snapshots(flags, *more, arch="aarch64"), "aarch64")
    assert_whole(stacks("--no-inline"), "")


def test_arm64_unwinds_through_a_signal_frame():
    write_snapshots(take_snapshots("-static", arguments=["bare"], arch="aarch64"), "aarch64")
    assert_whole(stacks("--no-inline"), "_*kill;trampoline;handler;")


@pytest.mark.parametrize("vector_bytes", [16, 64])
def test_arm64_unwinds_through_a_frame_that_holds_vectors(vector_bytes):
    taken = take_snapshots("-static", "-march=armv8.2-a+sve", arch="aarch64", vector_bytes=vector_bytes)
    write_snapshots(taken, "aarch64", more_registers=1 << ARM64_VG)
    assert_whole(stacks("--no-inline"), "")
    write_snapshots([(registers[:-1], copy) for registers, copy in taken], "aarch64")
    assert ("traced;realigned;leaf", "no-unwind-data") in stacks("--no-inline")
    message = run(PERFHOST, "collapse").stderr
    assert "SVE's vector length" in message and "--symfs" not in message


@on_x86
def test_a_cfa_may_be_a_saved_context_and_not_the_stack_pointer():
    write_snapshots(take_snapshots("-static", "-DJUMPS"))
    found = Counter(stacks("--no-inline"))
    # The registers that setcontext loads are in memory that was not copied.
    lost = {row for row in found if re.fullmatch("_*setcontext", row[0]) and row[1] == "end-of-copy"}
    assert_whole([row for row in found.elements() if row not in lost], "")
    assert lost and any(stack.endswith(";traced;jumps;__longjmp") for stack, _ in found)
    message = run(PERFHOST, "collapse").stderr
    assert "no larger stack copy" in message and "--symfs" not in message


def in_leaf(taken, arch="x86_64"):
    """The samples that were taken in `leaf` of a program that is not position-independent."""
    start, size = functions("snapshots")["leaf"]
    return [sample for sample in taken if start <= sample[0][LAYOUTS[arch][1]] < start + size]


@pytest.mark.parametrize("signature", [0x35 << 48, 0x35AB << 39])
def test_arm64_signatures_are_stripped_whatever_the_kernels_address_width(signature):
    registers, copy = in_leaf(take_snapshots("-static", arch="aarch64"), "aarch64")[0]
    registers[ARM64_LINK_REGISTER] |= signature
    write_snapshots([(registers, copy)], "aarch64")
    ((stack, end),) = stacks("--no-inline")
    assert stack.endswith("main;outer;traced;realigned;leaf") and end == "root"


def test_an_arm64_chain_gains_the_caller_that_only_the_link_register_has():
    take_snapshots("-static", arch="aarch64")
    inside = {name: BASE + start + size - 8 for name, (start, size) in functions("snapshots").items()}
    event = Event(fields=USUAL | CALLCHAIN | REGS_USER, user_registers=1 << ARM64_LINK_REGISTER)
    recording = local_recording(event, arch="aarch64")
    map_program(recording, "snapshots")
    middle_of_traced = BASE + functions("snapshots")["traced"][0] + 40
    for ip, link, caller in [
        (inside["leaf"], inside["realigned"], inside["traced"]),
        (inside["leaf"], inside["compare"], inside["traced"]),
        (inside["leaf"], inside["realigned"], inside["realigned"]),
        (middle_of_traced, inside["realigned"], inside["outer"]),
    ]:
        recording.sample(PID, ip=ip, callchain=[USER, ip, caller], regs_user=[link])
    recording.write()
    expected = ["traced;realigned;leaf", "traced;compare;leaf", "realigned;leaf", "outer;traced"]
    assert [stack for stack, _ in stacks("--no-inline")] == expected


@pytest.mark.parametrize("arch", sorted({platform.machine(), "aarch64"}))
def test_code_without_unwind_data_is_crossed_by_its_frame_pointer(arch):
    flags = "-g0 -no-pie -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -fno-shrink-wrap -fno-unwind-tables"
    taken = take_snapshots(*flags.split(), "-fno-asynchronous-unwind-tables", "-O0", arch=arch)
    write_snapshots(taken, arch)
    called_back = [(stack, end) for stack, end in stacks("--no-inline") if ";qsort" in stack and "compare" not in stack]
    assert called_back and all(";main;outer;traced;" in stack and end == "root" for stack, end in called_back)


@on_x86
def test_jit_code_is_crossed_by_its_frame_pointer():
    taken = in_leaf(take_snapshots("-no-pie", "-fno-omit-frame-pointer"))[:1]
    start, size = functions("snapshots")["traced"]
    with open("maps", "a") as maps:
        maps.write(f"{start:x}-{start + size:x} r-xp 0 0 0 /memfd:code\n")
    write_snapshots(taken)
    ((stack, end),) = stacks("--no-inline")
    assert stack.endswith("main;outer;[unknown];realigned;leaf") and end == "root"


@on_x86
def test_a_stack_says_why_it_ended():
    ((registers, copy),) = in_leaf(take_snapshots("-no-pie"))[:1]
    write_snapshots([(registers, copy), (registers, copy[:8]), (registers, b""), (registers, b"\x01" * 64)])
    found = stacks("--no-inline")
    assert found[0][1] == "root"
    assert found[1:] == [("realigned;leaf", "end-of-copy"), ("leaf", "end-of-copy"), ("leaf", "no-unwind-data")]
    assert stacks("--no-inline", "--max-stack", 3)[0] == ("traced;realigned;leaf", "max-stack")
    assert stacks("--no-inline", "--max-stack", found[0][0].count(";") + 1)[0] == found[0]


@on_x86
@pytest.mark.parametrize(("asked", "larger_helps"), [(8, True), (8192, False), (65528, False)])
def test_a_larger_copy_is_advised_only_when_it_would_help(asked, larger_helps):
    ((registers, copy),) = in_leaf(take_snapshots("-no-pie"))[:1]
    write_snapshots([(registers, copy[:8])], stack_size=asked)
    message = run(PERFHOST, "jsonl", "--strict", status=1).stderr
    assert ("--call-graph dwarf,65528" in message, "--call-graph fp" in message) == (larger_helps, not larger_helps)


@on_x86
def test_the_kernels_chain_is_joined_to_the_unwound_one():
    ip = 0xFFFFFFFF81000010
    write_snapshots(in_leaf(take_snapshots("-no-pie"))[:1], ip=ip, mode=KERNEL_MODE, callchain=[KERNEL, ip, ip + 64])
    ((row),) = samples("--no-inline")
    assert [frame.get("kernel", False) for frame in row["stack"][:3]] == [True, True, False]
    assert [frame["function"] for frame in row["stack"][2:5]] == ["leaf", "realigned", "traced"]


@on_x86
def test_a_32_bit_program_unwinds():
    program = compile_c("freestanding.c", "narrow", "-m32", "-nostdlib", "-static", "-fno-pie", "-fomit-frame-pointer")
    record("cpu-clock:u", "--call-graph", "dwarf,512", program)
    assert Counter(stacks()).most_common(1)[0][0] == ("_start;outer;spin", "root")


@on_x86
def test_script_prints_the_frames_that_perf_does():
    write_snapshots(in_leaf(take_snapshots("-no-pie")))
    for words in (["--no-inline"], ["--inline"], ["--max-stack", 3]):
        same_as_perf(*words)


@on_x86
@pytest.mark.parametrize(("arguments", "copied"), [([], 256), (["libc"], 65528)])
def test_script_prints_the_frames_of_the_other_plugins(arguments, copied):
    taken = in_leaf(take_snapshots("-no-pie", arguments=arguments))
    write_snapshots([(registers, copy[:copied]) for registers, copy in taken])
    blocks = perfhost("script", "--no-inline", "-F", "ip,sym").strip().split("\n\n")
    printed = [";".join(line.split()[1] for line in reversed(block.strip().splitlines())) for block in blocks]
    assert printed == [stack for stack, _ in stacks("--no-inline")]


def test_an_lbr_call_stack_gives_the_user_frames():
    call_stack = 1 << 11
    program = compile_c("snapshots.c", "snapshots")
    at = {name: BASE + start for name, (start, _) in functions(program).items()}
    recording = local_recording(Event(fields=USUAL | CALLCHAIN | BRANCH_STACK, branch_sample_type=call_stack))
    map_program(recording, program)
    calls = [(at["realigned"], at["leaf"], 0), (at["traced"], at["realigned"], 0)]
    recording.sample(PID, ip=at["leaf"] + 2, callchain=[USER, at["leaf"] + 2], branches=calls)
    recording.write()
    assert stacks("--no-inline") == [("traced;realigned;leaf", None)]
    assert perfhost("script", "-F", "ip,sym,symoff").split()[1::2] == ["leaf+0x2", "realigned+0x0", "traced+0x0"]
