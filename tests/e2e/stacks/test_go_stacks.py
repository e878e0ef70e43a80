"""Go's stacks, held against what its runtime says of them."""

import os
import platform
import re
from collections import Counter
from pathlib import Path

import pytest
from perfdata import CALLCHAIN, USER, USUAL, Event
from programs import PID, functions, local_recording, map_program, samples, stacks
from snapshots import read_snapshots, write_snapshots
from support import FIXTURES, PERFHOST, need, record, run

# Go keeps the user's cache, or it would build its library anew.
ENVIRONMENT = dict(os.environ)
ROOTS = ("runtime.goexit", "runtime.mstart", "runtime.rt0_go")
IN_ALLOCATOR = re.compile(r"runtime\.systemstack;runtime\.\(\*mheap\)\.alloc\.func1")


def build(*flags, sources=("main.go",), **variables):
    need("go")
    paths = [FIXTURES / "go_stacks" / source for source in sources]
    run("go", "build", "-o", "app", *flags, *paths, env=ENVIRONMENT | variables, timeout=900)


def gaps():
    return run(PERFHOST, "collapse").stderr


def plain_stacks():
    """A symbol table marks the names of assembly, and Go's table does not."""
    return [(stack.replace(".abi0", ""), end) for stack, end in stacks("--no-inline")]


def sample_itself(arch, *flags):
    """Writes the recording, and returns the callers of main.spin as the runtime has them."""
    compiler, emulator = "cc", []
    if arch != platform.machine():
        compiler, emulator = f"{arch}-linux-gnu-gcc", [f"qemu-{arch}", "-L", f"/usr/{arch}-linux-gnu"]
    need(compiler, *emulator[:1])
    go_arch = {"x86_64": "amd64", "aarch64": "arm64"}[arch]
    build(*flags, sources=("main.go", "sampler.go"), CGO_ENABLED="1", CC=compiler, GOARCH=go_arch)
    done = run(*emulator, "./app", text=False)
    write_snapshots(read_snapshots(done.stdout, arch), arch, stack_size=2048)
    return {line.strip() for line in done.stderr.decode().splitlines()}


def callers_of_spin():
    rows = (row for row in samples("--lines") if row["stack"][0]["function"] == "main.spin")
    texts = (" ".join(f"{frame['function']}:{frame['line']}" for frame in row["stack"][1:]) for row in rows)
    return {text.replace(".abi0", "") for text in texts}


@pytest.mark.parametrize(
    ("arch", "flags"),
    [
        (platform.machine(), []),
        (platform.machine(), ["-ldflags=-s -w"]),
        (platform.machine(), ["-buildmode=pie", "-ldflags=-s -w -buildid= -extldflags=-fuse-ld=lld"]),
        ("aarch64", ["-ldflags=-s -w"]),
    ],
)
def test_stacks_have_the_frames_and_lines_of_the_runtimes_own_and_end_at_its_roots(arch, flags):
    need(*["ld.lld"] * ("-buildmode=pie" in flags))
    expected = sample_itself(arch, *flags)
    assert len(expected) == 2 and callers_of_spin() == expected
    found = Counter(plain_stacks())
    for stack, end in found:
        first, *rest = stack.split(";")
        assert not set(rest) & set(ROOTS) and not set(rest[:-1]) & {"runtime.mcall", "runtime.systemstack"}, stack
        # A thread that C made has not yet come to Go's root.
        assert (end == "root") == (first in ROOTS) or not re.match(r"(runtime|main|time)\.", first), stack
    firsts = {stack.split(";")[0] for stack, end in found if end != "root"}
    assert {"runtime.mcall", "runtime.asmcgocall"} <= firsts


def test_frame_pointers_bring_back_the_goroutine_as_advised():
    build("-ldflags=-s -w")
    record("cpu-clock", "-F", 10000, "--call-graph", "dwarf,1024", "./app")
    cut = [(stack, end) for stack, end in plain_stacks() if IN_ALLOCATOR.search(stack)]
    assert cut and all(IN_ALLOCATOR.match(stack) and end == "end-of-copy" for stack, end in cut)
    cure = re.search(r"left the goroutine's stack.*record with (--call-graph \w+).*skips the callers", gaps())[1]
    record("cpu-clock", "-F", 10000, *cure.split(), "./app")
    whole = [stack for stack, _ in plain_stacks() if IN_ALLOCATOR.search(stack)]
    assert any(stack.startswith("runtime.goexit;runtime.main;main.main;main.allocates;") for stack in whole)
    assert "left the goroutine's stack" not in gaps()


def write_chains(*chains):
    """Each is of names, from the leaf. An address is 4 bytes into its function, unless "+N" says otherwise."""
    at = {name.removesuffix(".abi0"): start for name, (start, _) in sorted(functions("app").items())}
    recording = local_recording(Event(fields=USUAL | CALLCHAIN))
    map_program(recording, "app", base=0)
    for chain in chains:
        addresses = [at[name.partition("+")[0]] + int(name.partition("+")[2] or 4) for name in chain.split()]
        recording.sample(PID, ip=addresses[0], callchain=[USER, *addresses])
    recording.write()


@pytest.mark.parametrize(
    ("chain", "stack", "end", "advises_pprof"),
    [
        ("main.spin runtime.mstart main.main", "runtime.mstart;main.spin", None, False),
        ("main.spin runtime.mcall main.main", "runtime.mcall;main.spin", "no-unwind-data", False),
        ("main.spin runtime.morestack main.main", "runtime.morestack;main.spin", "no-unwind-data", True),
        ("main.spin runtime.asmcgocall", "runtime.asmcgocall;main.spin", "no-unwind-data", True),
        ("main.spin runtime.asmcgocall main.main", "main.main;runtime.asmcgocall;main.spin", None, False),
    ],
)
def test_a_chain_of_frame_pointers_ends_where_the_runtime_does(chain, stack, end, advises_pprof):
    build()
    write_chains(chain)
    assert plain_stacks() == [(stack, end)]
    assert ("runtime/pprof" in gaps()) == advises_pprof and "--symfs" not in gaps()


def test_a_preempted_frame_in_a_chain_has_the_line_that_was_to_run():
    build()
    write_chains("runtime.asyncPreempt2 runtime.asyncPreempt main.load+0")
    frame = samples("--lines")[0]["stack"][-1]
    source = Path(frame["file"]).read_text().splitlines()
    assert source[frame["line"] - 1].startswith("func load(")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="elsewhere the link register has the caller")
def test_the_cure_for_a_skipped_caller_names_its_price():
    build()
    write_chains("main.load+0 main.main")
    assert re.search("Go leaf function.*--call-graph dwarf.*instead cuts the stacks", gaps())
