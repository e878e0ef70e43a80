"""Where script's text is not perf's: each difference of perf_text.py, with our side held to an independent source."""

import platform
import re
from pathlib import Path

import perfdata as p
import pytest
from caller_lines import assert_callers_as_llvm
from perf_text import assert_same_lines, frames_after_perf_gives_up
from programs import BASE, PID, functions, local_recording, map_program
from script_support import same_as_perf
from support import compile_c, need, perfhost, record, run
from symbol_support import file_offset

CALLS = """#include <stdlib.h>
#include <unistd.h>
volatile int sink;
__attribute__((noinline)) void returns(void) { sink = getpid() + getppid(); }
__attribute__((noinline, noreturn)) void never_returns(void) { _exit(sink); }
__attribute__((noinline)) void caller(void)
{
    returns();
    never_returns();
}
__attribute__((noinline)) void never_runs(void) { sink = 2; }
int main(void) { caller(); }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    need("objdump", "llvm-addr2line")
    source = tmp_path_factory.mktemp("calls") / "calls.c"
    source.write_text(CALLS)
    return compile_c(source, source.with_suffix(""), "-O0", "-fno-align-functions")


def write_chains(program, *chains):
    recording = local_recording(p.Event(fields=p.USUAL | p.CALLCHAIN))
    map_program(recording, program)
    for chain in chains:
        recording.sample(PID, ip=BASE + chain[0], callchain=[p.USER, *(BASE + address for address in chain)])
    recording.write()


def addr2line(program, address):
    function, place = run("llvm-addr2line", "-fse", program, hex(address)).stdout.split()[:2]
    return function, place


def calls_in(program, function):
    """The address of each call, and of the instruction after it."""
    listing = run("objdump", f"--disassemble={function}", program).stdout
    calls = re.findall(r"^ +(\w+):\t([0-9a-f ]+)\t(?:call|bl)", listing, re.M)
    return [(int(at, 16), int(at, 16) + len(code.replace(" ", "")) // 2) for at, code in calls]


def test_name_of_a_caller_is_the_function_with_the_call(program):
    call, after = calls_in(program, "caller")[-1]
    assert addr2line(program, after)[0] == "never_runs"
    write_chains(program, [functions(program)["never_returns"][0], after])
    assert re.findall(r"(\w+)\+0x", same_as_perf()) == ["never_returns", addr2line(program, call)[0]]


def test_line_of_a_caller_is_that_of_the_call(program):
    call, after = calls_in(program, "caller")[0]
    leaf = functions(program)["returns"][0]
    assert addr2line(program, call) != addr2line(program, after)
    write_chains(program, [leaf, after])
    lines = re.findall(r"calls\.c:\d+", same_as_perf("-F", "+srcline"))
    assert lines == [addr2line(program, address)[1] for address in (leaf, call)]


def test_any_other_line_of_a_caller_fails_the_comparison(program):
    call, after = calls_in(program, "caller")[0]
    write_chains(program, [functions(program)["returns"][0], after])
    text = perfhost("script", "-F", "+srcline")
    assert assert_callers_as_llvm(text, lambda: "")
    for wrong in (f"  {addr2line(program, after)[1]}\n", "  other.c:8\n"):
        with pytest.raises(AssertionError, match="llvm-symbolizer has"):
            assert_callers_as_llvm(text.replace(f"  {addr2line(program, call)[1]}\n", wrong), lambda: "")


def test_file_of_a_line_is_the_header():
    need("llvm-addr2line")
    Path("part.h").write_text("int part(int number) { return 3 * number; }\n")
    Path("whole.c").write_text('#include "part.h"\nint main(int count, char **words) { return part(count); }\n')
    program = compile_c(Path("whole.c").resolve(), "whole", "-O0")
    address = functions(program)["part"][0]
    write_chains(program, [address])
    assert same_as_perf("-F", "ip,srcline").split()[1] == addr2line(program, address)[1] == "part.h:1"


def test_return_to_a_label_and_an_alias_are_named_as_nm_names_them():
    call = "call" if platform.machine() == "x86_64" else "bl"
    Path("bare.c").write_text(
        "volatile long sink;\n"
        "static void alias_body(void) { while (++sink < 20000000); __builtin_trap(); }\n"
        'void alias(void) __attribute__((alias("alias_body")));\n'
        f'__asm__(".text\\n.globl _start\\n_start: {call} alias\\nresumed: nop");\n'
    )
    program = compile_c(Path("bare.c").resolve(), "bare", "-O0", "-nostdlib", "-static", "-Wl,--eh-frame-hdr")
    record("cpu-clock:u", "--call-graph", "dwarf,512", "sh", "-c", "ulimit -c 0; ./bare; true")
    named = {row.split()[2]: int(row.split()[0], 16) for row in run("nm", program).stdout.splitlines()}
    assert named["alias"] == named["alias_body"]
    words = ("-F", "ip,sym,symoff,dso", "-c", "bare")
    same_as_perf(*words)
    text = perfhost("script", *words)
    leaf, caller = re.search(r"\t +(\w+) alias\+0x\w+ \(/.*/bare\)\n\t +(\w+) resumed\+0x0 ", text).groups()
    assert "(inlined)" not in text and int(leaf, 16) != int(caller, 16) == file_offset(program, named["resumed"])


def test_name_near_the_plt_is_the_stub_that_objdump_shows(program):
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", run("objdump", "-d", program).stdout, re.M)
    assert {"getpid@plt", "getppid@plt", "_exit@plt"} <= {name for _, name in stubs}
    write_chains(program, *([int(address, 16) + 1] for address, _ in stubs))
    assert same_as_perf("-F", "ip,sym").split()[1::2] == [name for _, name in stubs]


def test_name_after_the_unwind_data_ends_where_readelf_ends_the_section():
    Path("after.c").write_text('__asm__(".section .gcc_except_table,\\"a\\"\\n.zero 64\\n.text");\nint main(void) {}\n')
    program = compile_c(Path("after.c").resolve(), "after")
    section = re.search(r" \.eh_frame +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", program).stdout)
    end = BASE + int(section[1], 16) + int(section[2], 16)
    recording = local_recording()
    recording.mmap(PID, BASE, program.stat().st_size, str(program))
    for address in (end - 1, end):
        recording.sample(PID, ip=address)
    recording.write()
    assert same_as_perf("-F", "ip,sym,symoff").split()[1::2] == ["__FRAME_END__+0x3", "[unknown]"]


def test_code_without_lines_gets_no_file(program):
    start = int(re.search(r"(\w+) t frame_dummy", run("nm", program).stdout)[1], 16)
    assert addr2line(program, start)[1].endswith(":0")
    write_chains(program, [start])
    assert same_as_perf("-F", "ip,sym,srcline").split()[1:] == ["frame_dummy"]


@pytest.mark.parametrize(
    ("chain", "frames"),
    [
        ([p.USER, *range(0x10, 0x210)], range(0x10, 0x210)),
        ([], [0x99]),
        ([p.USER, 0x10, 0x20, 2**64 - 1, 0x30], [0x10, 0x20, 0x30]),
    ],
    ids=["deep", "empty", "stray marker"],
)
def test_frames_that_perf_drops_are_those_that_were_written(chain, frames):
    recording = p.Recording(p.Event(fields=p.USUAL | p.CALLCHAIN))
    recording.sample(ip=0x99, callchain=chain)
    recording.write()
    assert same_as_perf("-F", "ip").split() == [f"{frame:x}" for frame in frames]


def test_no_frame_is_invented_and_frames_after_perf_gives_up_are_the_programs():
    Path("deep.c").write_text(
        "volatile long sink;\n"
        "void descend(int depth) { if (depth) descend(depth - 1); else while (++sink < 20000000); sink++; }\n"
        "int main(void) { descend(100); }\n"
    )
    record("cpu-clock:u", "--call-graph", "dwarf,512", compile_c(Path("deep.c").resolve(), "deep", "-O0"))
    text = same_as_perf("--no-inline", "-F", "ip,sym,symoff", also=[frames_after_perf_gives_up])
    stacks = [re.findall(r"\t +\w+ ([^+\n]*)", sample) for sample in text.split("\n\n")]
    spinning = [stack for stack in stacks if len(stack) > 4 and stack[0] == "descend"]
    assert spinning and {name for stack in spinning for name in stack} == {"descend"}


@pytest.mark.parametrize(
    ("ours", "perfs"),
    [
        ("a 1: \n\t10 f+0x1 (x)\n\n", "a 1: \n\t10 g+0x0 (x)\n\n"),
        ("\n\t10 f+0x1 (x)\n\t20 f+0x9 (x)\n\n", "\n\t10 f+0x1 (x)\n\t20 g+0x1 (x)\n\n"),
        ("\n\t10 f+0x1 (x)\n\t21 f+0x9 (x)\n\n", "\n\t10 f+0x1 (x)\n\t20 g+0x0 (x)\n\n"),
        ("\n\t10 f@plt+0x1 (y)\n\n", "\n\t10 g@plt+0x1 (x)\n\n"),
        ("\n\t10 [unknown] (x)\n\n", "\n\t10 f+0x1 (x)\n\n"),
        ("\n\t10 [unknown] (x)\n\n", "\n\t10 __FRAME_END__+0x3 (x)\n\n"),
        ("\n\t10\n  a.c:1\n\n", "\n\t10\n  a.c:2\n\n"),
        ("\n\t10\n\t20\n  a.c:1\n\n", "\n\t10\n\t20\n  a.c:2\n\n"),
        ("\n\t10 f|g+0x1 (x)\n\n", "\n\t10 h+0x1 (x)\n\n"),
        ("\n\t10\n\n", "\n\t10\n  a.c:2\n\n"),
        ("\n\t10\n\t20\n\n", "\n\t10\n\n"),
        ("\n\t10\n\n", "\n\t10\n\t20\n\n"),
        ("a 1:\n", "a 1:\nb 2:\n"),
        ("a 1:\nb 2:\n", "a 1:\n"),
        ("a  1:\n", "a 1:\n"),
    ],
)
def test_any_other_difference_fails_the_comparison(ours, perfs):
    with pytest.raises(AssertionError, match="our line"):
        assert_same_lines(ours, perfs)
