"""For the tests of `script` and the filters: comparing with perf, and a recording that has everything."""

import platform
import random
from pathlib import Path

import perfdata as p
from caller_lines import assert_callers_as_llvm
from perf_text import assert_same_lines, line_of_a_caller
from support import PERFHOST, compile_c, dialect, need, run

KERNEL_TEXT = 0xFFFFFFFF81000000
KERNEL_FUNCTIONS = ("_text", "schedule", "do_page_fault", "vfs_read", "_etext")
HARDWARE, SOFTWARE, CACHE, RAW_EVENT, BREAKPOINT, OTHER_PMU = 0, 1, 3, 4, 5, 9
MEMORY = p.ADDR | p.DATA_SRC | p.WEIGHT_STRUCT | p.PHYS_ADDR | p.DATA_PAGE_SIZE | p.CODE_PAGE_SIZE
EVERYTHING = p.USUAL | MEMORY | p.BRANCH_STACK | p.REGS_USER | p.REGS_INTR
CLOCK_DATA = 29
# Above the kernel's limit, so that no running process has it and lends its root folder.
APP = 5000007


def both(*words, **options):
    need("perf")
    commands = ((PERFHOST, "script", *dialect()), ("perf", "script"))
    return [run(*command, "-f", *words, status=None, **options) for command in commands]


def same_as_perf(*words, also=(), **options):
    """Our text, after requiring that it is perf's but for the differences of perf_text.py and those in `also`."""
    ours, theirs = both(*words, **options)
    assert theirs.returncode == 0 and theirs.stdout, theirs.stderr
    assert ours.returncode == 0, ours.stderr

    def mapping_records():
        return run("perf", "script", "-f", *words, "-G", "--show-mmap-events", **options).stdout

    are_checked = assert_callers_as_llvm(ours.stdout, mapping_records)
    assert_same_lines(ours.stdout, theirs.stdout, words, [*also, *[line_of_a_caller] * are_checked])
    return ours.stdout


def agrees_with_perf(*words):
    """Requires the same text or a refusal from both, and tells whether there was text."""
    ours, theirs = both(*words)
    assert bool(ours.returncode) == bool(theirs.returncode), (words, ours.stderr, theirs.stderr)
    if not theirs.returncode:
        assert_same_lines(ours.stdout, theirs.stdout, words)
    return not theirs.returncode and bool(theirs.stdout)


class Program:
    """The workload, linked at fixed addresses, and a symbol list for a made-up kernel."""

    def __init__(self, folder):
        flags = ("-no-pie", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-pthread")
        self.path = compile_c("script_workload.c", folder / "workload", *flags)
        rows = [line.split() for line in run("nm", self.path).stdout.splitlines()]
        self.address = {row[2]: int(row[0], 16) for row in rows if len(row) == 3}
        self.base = self.address["main"] & ~0xFFFF
        self.kallsyms = Path(folder / "kallsyms")
        self.kallsyms.write_text(
            "".join(f"{KERNEL_TEXT + 0x1000 * at:x} T {name}\n" for at, name in enumerate(KERNEL_FUNCTIONS))
        )

    def start(self, recording, pid, name):
        recording.features[p.HOSTNAME] = recording.string(platform.node())
        recording.comm(pid, name, exec=True)
        recording.mmap(pid, self.base, 0x3000, str(self.path))
        recording.mmap(pid, 0x7F0000000000, 0x10000, "/no such/libgone.so", offset=0x2000)
        recording.mmap(pid, 0x7F1000000000, 0x10000, "//anon", offset=0x7F1000000000, protection=3)
        recording.mmap(pid, 0x7F2000000000, 0x10000, "//anon", offset=0x7F2000000000, protection=7)

    def user_address(self, chance):
        """Never a function's first byte, which as a return address perf would name wrongly."""
        function = self.address[chance.choice(("main", "spin", "descend", "work"))]
        elsewhere = chance.choice((0x7F0000000000, 0x7F1000000000, 0x7F2000000000, 0x1234000))
        return chance.choice((function, function, elsewhere)) + chance.randrange(1, 12)


def kernel_address(chance):
    return KERNEL_TEXT + chance.randrange(0x1000, 0x4000)


def random_data_source(chance):
    """Every bit-field is filled, but seldom all at once, and the hops are among those that perf has words for."""
    bits = chance.getrandbits(43) & chance.getrandbits(43) & chance.getrandbits(43) & chance.getrandbits(43)
    return bits | chance.choice((0, 0, 1, 2, 3, 4)) << 43


def random_sample(recording, program, chance):
    def anywhere():
        return chance.choice((kernel_address, program.user_address, program.user_address))(chance)

    in_kernel = chance.random() < 0.3
    ip = kernel_address(chance) if in_kernel else program.user_address(chance)
    callers = [program.user_address(chance) for _ in range(chance.randrange(4))]
    chain = [p.KERNEL, ip, kernel_address(chance), p.USER, *callers] if in_kernel else [p.USER, ip, *callers]
    branches = [(anywhere(), anywhere(), chance.getrandbits(29)) for _ in range(chance.randrange(3))]
    pid, tid = chance.choice(((APP, APP), (APP, 8), (1234567, 1234567), (99, 99), (0, 0)))
    recording.sample(
        pid, tid, event=chance.randrange(len(recording.events)), time=recording.time + chance.randrange(1, 10**8),
        mode=p.KERNEL_MODE if in_kernel else p.USER_MODE, ip=ip, callchain=chain, branches=branches, addr=anywhere(),
        cpu=chance.randrange(8), period=chance.getrandbits(chance.randrange(1, 50)), weight=chance.getrandbits(48),
        data_src=random_data_source(chance), phys_addr=chance.getrandbits(40), regs_user=[1, 2**64 - 1, 3],
        regs_intr=[chance.getrandbits(64), 0], data_page_size=chance.choice((0, 1024, 4096, 2**21, 2**30, 2**34)),
        code_page_size=chance.choice((0, 4096)),
    )  # fmt: skip


def busy_recording(program, seed=1, chains=True, samples=120, **options):
    """Events of every kind but tracepoints, with every field, in three processes and the kernel."""
    fields = EVERYTHING | (p.CALLCHAIN if chains else 0)
    kinds = [("cycles:P", HARDWARE, 0), ("page-faults", SOFTWARE, 2), ("L1-dcache-loads", CACHE, 0),
             ("r01c2", RAW_EVENT, 0x1C2), ("mem:0x10", BREAKPOINT, 0), ("pmu/a=1,b=2/u", OTHER_PMU, 1),
             ("branches:u", HARDWARE, 4)]  # fmt: skip
    registers = {"user_registers": 0x181, "interrupt_registers": 0x202}
    recording = p.Recording(*(p.Event(name, fields, *kind, **registers) for name, *kind in kinds), **options)
    recording.features[CLOCK_DATA] = recording.pack("IIQQ", 1, 1, 1700000000 * 10**9 + 5, 3 * 10**9)
    recording.kernel_mmap(KERNEL_TEXT, 0x4000)
    program.start(recording, APP, "app")
    recording.fork(APP, APP, tid=8)
    recording.comm(APP, "a name, 16 bytes", tid=8)
    recording.fork(1234567, APP)
    chance, first = random.Random(seed), recording.time + 1
    recording.sample(APP, time=first, regs_user=[0, 0, 0], regs_intr=[0, 0])
    for number in range(samples):
        random_sample(recording, program, chance)
        last = recording.time
        if number % 16 == 0:
            recording.switch(APP, out=chance.random() < 0.6, tid=8, preempted=chance.random() < 0.5, cpu=number % 8)
            recording.lost(number, pid=APP)
            recording.round()
    recording.exit(APP, tid=8)
    recording.features[p.SAMPLE_TIME] = recording.words(first, last)
    return recording
