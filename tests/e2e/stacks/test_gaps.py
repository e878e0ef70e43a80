"""Stacks that lack frames say so, and the cure that is named brings them back."""

import os
import platform
import re
from collections import Counter
from pathlib import Path

import pytest
from perfdata import CALLCHAIN, KERNEL, KERNEL_MODE, REGS_USER, STACK_USER, USER, USUAL, Event, Recording
from programs import BASE, PID, functions, local_recording, map_program, stacks
from support import PERFHOST, compile_c, need, plugin_from, record, refusal, run

# Go keeps the user's cache, or it would build its library anew.
ENVIRONMENT = dict(os.environ)
NO_FRAME_POINTER = "keeps no frame pointer"
CALLS = """
volatile unsigned long sum;
__attribute__((noinline)) void leaf(void) { for (int i = 0; i < 100000; i++) sum += i; }
__attribute__((noinline)) void parse(void) { for (int i = 0; i < 500; i++) leaf(); }
int main(void) { parse(); return 0; }
"""
DEEP = """
volatile long sum;
int down(int n) { if (n) return down(n - 1) + 1; for (long i = 0; i < 40000000; i++) sum += i; return 0; }
int main(void) { return !down(60); }
"""
FIBER = """
#include <stdlib.h>
#include <ucontext.h>
volatile long sum;
static void fiber(void) { for (long i = 0; i < 40000000; i++) sum += i; }
int main(void) {
    static ucontext_t back, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = malloc(65536), .ss_size = 65536};
    there.uc_link = &back;
    makecontext(&there, fiber, 0);
    return swapcontext(&back, &there);
}
"""
OTHER_STACK = """
#include <signal.h>
#include <stdlib.h>
static void handler(int number) { for (volatile long i = 0; i < 40000000; i++); }
int main(void) {
    sigaltstack(&(stack_t){.ss_sp = malloc(65536), .ss_size = 65536}, 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, 0);
    return raise(SIGUSR1);
}
"""
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="on arm64 the link register gives a leaf's caller")


def program(text, *flags):
    Path("app.c").write_text(text)
    return compile_c(Path("app.c").resolve(), "app", *flags)


def commonest():
    return Counter(stacks("--no-inline")).most_common(1)[0][0]


def gaps():
    return run(PERFHOST, "collapse").stderr


def advised_call_graph(gap):
    """The options of the cure on the gap's line."""
    return re.search(rf"{gap}.*record with (--call-graph [\w,]+)", gaps())[1].split()


@pytest.mark.parametrize(
    ("chain", "end"),
    [
        ([USER, *range(1, 127)], None),
        ([USER, *range(1, 128)], "max-stack"),
        ([KERNEL, *range(1, 28), USER, *range(1, 101)], "max-stack"),
        ([KERNEL, *range(1, 28), USER, *range(1, 100)], None),
        ([USER, *range(1, 200)], None),
    ],
)
def test_a_chain_as_long_as_the_kernels_limit_was_cut(chain, end):
    recording = Recording(Event(fields=USUAL | CALLCHAIN))
    recording.mmap(PID, 0, 4096, "/absent/app")
    recording.sample(PID, callchain=chain)
    recording.write()
    assert stacks()[0][1] == end
    assert ("kernel.perf_event_max_stack" in gaps()) == bool(end)


def test_no_higher_limit_is_advised_for_a_chain_that_loops_outside_all_code():
    recording = Recording(Event(fields=USUAL | CALLCHAIN))
    recording.sample(callchain=[USER, *[0x7FFC0000] * 127])
    recording.write()
    assert stacks()[0][1] == "max-stack" and "limit on frames" not in gaps()


@pytest.mark.parametrize(("address", "is_gap"), [(0x7F0000001000, False), (0x1000, True)], ids=["gone", "mapped"])
def test_no_binary_is_asked_for_the_program_that_an_exec_has_discarded(address, is_gap):
    event = Event(fields=USUAL | CALLCHAIN | REGS_USER | STACK_USER, user_registers=0b111 << 6, stack_size=64)
    recording = Recording(event, arch="x86_64")
    recording.mmap(PID, 0x1000, 4096, "/absent/app")
    recording.sample(PID, ip=0xFFFFFFFF81000000, mode=KERNEL_MODE, regs_user=[0, 0x7FFC0000, address], stack=bytes(64))
    recording.write()
    assert ("for lack of unwind data" in gaps()) == is_gap


@pytest.mark.parametrize(
    ("file", "words"),
    [("//anon", "in JIT code: record with --call-graph fp"), ("/absent/app", ": supply the binaries")],
)
def test_a_binary_is_asked_for_only_if_the_code_has_one(file, words):
    event = Event(fields=USUAL | CALLCHAIN | REGS_USER | STACK_USER, user_registers=0b111 << 6, stack_size=64)
    recording = Recording(event, arch="x86_64")
    recording.mmap(PID, 0x1000, 4096, file)
    recording.sample(PID, ip=0x1000, regs_user=[0, 0x7FFC0000, 0x1000], stack=bytes(64))
    recording.write()
    [line] = [line for line in gaps().splitlines() if "for lack of unwind data" in line]
    assert words in line and ("--symfs" in line) == (file != "//anon")


def test_the_events_own_limit_cuts_a_chain_and_its_cure_works():
    app = program(DEEP, "-O0")
    record("cpu-clock:u", "--call-graph", "fp,16", app)
    assert commonest() == (";".join(["down"] * 16), "max-stack")
    record("cpu-clock:u", *advised_call_graph("limit on frames"), app)
    assert ";main;down;" in commonest()[0] and "limit on frames" not in gaps()


@on_x86
def test_code_without_frame_pointers_is_a_gap_and_its_cure_works():
    app = program(CALLS, "-O2", "-fomit-frame-pointer")
    record("cpu-clock:u", "-g", app)
    assert NO_FRAME_POINTER in refusal("collapse", "--strict")
    record("cpu-clock:u", *advised_call_graph(NO_FRAME_POINTER), app)
    assert commonest()[0].endswith("main;parse;leaf") and NO_FRAME_POINTER not in gaps()


@on_x86
@pytest.mark.parametrize(("in_prologue", "is_gap"), [(0, False), (100, False), (300, True)])
def test_a_few_samples_without_a_frame_pointer_are_no_gap(in_prologue, is_gap):
    start, size = functions(program(CALLS, "-O0"))["leaf"]
    recording = local_recording(Event(fields=USUAL | CALLCHAIN))
    map_program(recording, "app")
    for number in range(3000):
        ip = BASE + start + (0 if number < in_prologue else size // 2)
        recording.sample(PID, ip=ip, callchain=[USER, ip])
    recording.write()
    assert ("300 stacks (10.0%) missing callers" in gaps()) == (NO_FRAME_POINTER in gaps()) == is_gap


@on_x86
@pytest.mark.parametrize(("function", "is_gap"), [("main.leaf", True), ("main.main", False)])
def test_of_gos_functions_only_the_leaves_lack_a_frame_pointer(function, is_gap):
    need("go")
    Path("main.go").write_text(
        "package main\n//go:noinline\nfunc leaf(x int) int { return x*x ^ x>>3 }\n"
        "func main() { for i := 0; i < 9; i++ { println(leaf(i), leaf(-i)) } }\n"
    )
    run("go", "build", "-o", "app", "main.go", env=ENVIRONMENT)
    start, size = functions("app")[function]
    recording = local_recording(Event(fields=USUAL | CALLCHAIN))
    map_program(recording, "app", base=0)
    recording.sample(PID, ip=start + size // 2, callchain=[USER, start + size // 2])
    recording.write()
    assert (NO_FRAME_POINTER in gaps()) == is_gap


@pytest.mark.parametrize(("call_graph", "end"), [("fp", None), ("dwarf", "root")])
def test_the_root_of_a_fiber_has_its_name(call_graph, end):
    record("cpu-clock:u", "--call-graph", call_graph, program(FIBER, "-O0", "-static"))
    assert re.search(r"__start_?context;fiber$", commonest()[0]) and commonest()[1] == end


def test_no_larger_copy_is_advised_for_a_handler_on_another_stack():
    record("cpu-clock:u", "--call-graph", "dwarf,8192", program(OTHER_STACK, "-O0"))
    assert "no larger stack copy" in gaps() and "dwarf,65528" not in gaps()


def test_a_view_of_a_later_abi_is_refused():
    Recording().write()
    plugin = plugin_from("""
static ph_status on_end(char *self, ph_host *host) { uint32_t n; host->stack_frames(host, 0, 0x40, &n); return 0; }
PH_PLUGIN(char, .name = "probe", .summary = "Asks for an unknown view", .end = on_end);""")
    assert "0x40" in refusal("--plugin", plugin)
