"""What the tests of the profile plugins share: recordings whose stacks are written as names."""

import platform
import random
from pathlib import Path

from perfdata import CALLCHAIN, KERNEL, KERNEL_MODE, SAMPLE_ID_ALL, USER, USUAL, Event, Recording
from support import compile_c, record, run

CHAINS = USUAL | CALLCHAIN
FREQUENCY, SWITCH_RECORDS = 1 << 10, 1 << 26
BUILD_ID = bytes(range(20))
BASE, KERNEL_BASE, SIZE = 0x7F0000000000, 0xFFFFFFFF81000000, 0x100000
KERNEL_FUNCTIONS = ["_text", "syscall", "schedule", "_etext"]
FUNCTIONS = ["main", "parse", "lex", "emit", "nap"]
HOSTILE = [
    "</script><b>bold",
    "<!--<script>",
    'quote"back\\slash',
    "new\nline;semi",
    "bad\udcff",
    "&amp;\uffff",
    "日本語",
]
MS = 1_000_000
WALL_OPTIONS = ("-e", "context-switches/period=1/", "--switch-events")


def clock(name="cpu-clock", **more):
    return Event(name, **{"fields": CHAINS, **more})


def faults():
    return Event("page-faults", CHAINS, config=2)


def cycles(name="cycles", **more):
    return Event(name, CHAINS, type=0, **more)


def switches():
    return Event("context-switches/period=1/", CHAINS, config=3, flags=SAMPLE_ID_ALL | SWITCH_RECORDS)


def library(names, labels=False):
    """Builds app.so with functions or bare labels of any names, and gives the offset of each."""
    # Each ends with a call, so that the next one's start is a return address.
    code = ".skip 11; call .+5" if platform.machine() == "x86_64" else ".skip 12; bl .+4"
    definition = ".globl {0}\n{0}: " + code + "\n" + ("" if labels else ".type {0}, %function\n.size {0}, 16\n")
    body = "".join(definition.format(f"f{at}") for at in range(len(names)))
    Path("app.s").write_text(".text\n" + body)
    run("cc", "-c", "app.s", "-o", "app.o")
    run("objcopy", *(f"--redefine-sym=f{at}={name}" for at, name in enumerate(names)), "app.o")
    run(
        "cc",
        "-shared",
        "-nostdlib",
        "-Wl,-z,noexecstack",
        f"-Wl,--build-id=0x{BUILD_ID.hex()}",
        "app.o",
        "-o",
        "app.so",
    )
    text = next(line for line in run("objdump", "-h", "app.so").stdout.splitlines() if " .text " in line)
    return {name: int(text.split()[5], 16) + 16 * at for at, name in enumerate(names)}


class Story(Recording):
    """Process 10, "app", which runs app.so. In a stack, "k:NAME" is in the kernel, and a number is an address."""

    def __init__(self, *events, names=FUNCTIONS, offsets=None):
        super().__init__(*(events or [clock()]))
        self.offsets = offsets or library(names)
        self.module = str(Path("app.so").resolve())
        lines = (f"{KERNEL_BASE + 0x100 * at:x} T {name}\n" for at, name in enumerate(KERNEL_FUNCTIONS))
        Path("kallsyms").write_text("".join(lines))
        self.kernel_mmap(KERNEL_BASE, SIZE)
        self.process(10, "app")

    def process(self, pid, name):
        self.comm(pid, name, exec=True)
        self.mmap(pid, BASE, SIZE, self.module, build_id=BUILD_ID)

    def thread(self, tid, name):
        self.fork(10, 10, tid)
        self.comm(10, name, tid)

    def address(self, frame):
        if isinstance(frame, int):
            return frame
        if frame.startswith("k:"):
            return KERNEL_BASE + 0x100 * KERNEL_FUNCTIONS.index(frame[2:]) + 4
        return BASE + self.offsets[frame] + 4

    def at(self, stack, times=1, pid=10, **values):
        """`stack` runs from the root, as a list or with semicolons."""
        addresses = [self.address(frame) for frame in reversed(stack.split(";") if isinstance(stack, str) else stack)]
        kernel = [address for address in addresses if address >= KERNEL_BASE]
        chain = ([KERNEL, *kernel] if kernel else []) + [USER, *addresses[len(kernel) :]]
        for _ in range(times):
            self.sample(pid, ip=addresses[0], callchain=chain, **values, **({"mode": KERNEL_MODE} if kernel else {}))
        return self

    def sleep(self, stack, start, end, tid=10, event=1, preempted=False):
        """The times are milliseconds. A `stack` or an `end` of None was not recorded."""
        if stack:
            self.at(stack, event=event, tid=tid, time=start * MS - 1)
        self.switch(10, True, tid, preempted, time=start * MS)
        if end:
            self.switch(10, False, tid, time=end * MS)

    def input(self, path="perf.data"):
        """Writes the recording, and gives the arguments that read it."""
        return "-i", self.write(path), "--kallsyms", "kallsyms"


def wall_story():
    """Time in it starts at 2000 ms."""
    return Story(clock(period=MS), switches())


def random_story(seed, samples, names=FUNCTIONS, offsets=None):
    chance = random.Random(seed)
    story = Story(clock(), faults(), names=names, offsets=offsets)
    for tid in (11, 12):
        story.thread(tid, chance.choice(["io", "worker"]))
    for _ in range(samples):
        stack = chance.choices(names, k=chance.randint(1, 5))
        story.at(stack, tid=chance.randint(10, 12), event=chance.random() < 0.2, period=chance.randint(1, 999))
    return story


def record_phases(*options, events="cpu-clock:u", flags=("-O0", "-fno-omit-frame-pointer")):
    """A real recording of fixtures/phases.c."""
    return record(events, *options, compile_c("phases.c", "phases", *flags))
