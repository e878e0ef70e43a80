"""A simulated machine that runs a program in some threads, and the recording that perf would make of it."""

import random
import struct
from dataclasses import dataclass, field

import perfdata as d

from . import packets as p
from .cpu import NOMINAL_RATIO, TICKS_PER_CRYSTAL, Features, TraceUnit
from .program import KERNEL_TEXT, TEXT_OFFSET

PID, PT_PMU, AUXTRACE_FEATURE = 1000, 8, 18
AUX_RECORD, ITRACE_START, SWITCH_CPU_WIDE, TEXT_POKE, AUXTRACE_INFO, AUXTRACE = 11, 12, 15, 20, 70, 71
CYC_BIT, POWER_BIT, MTC_BIT, TSC_BIT, NO_COMPRESSION_BIT, BRANCHES, MTC_FIELD = 2, 16, 512, 1024, 2048, 0x2001, 14
EXCLUDE_KERNEL, ENABLE_ON_EXEC, CONTEXT_SWITCH = 1 << 5, 1 << 12, 1 << 26
NO_SWITCHES, TRACEPOINT_SWITCHES, TASK_SWITCHES, CPU_SWITCHES = range(4)
TIME_SHIFT, TIME_MULTIPLIER, TIME_ZERO = 31, 894784853, -20 * 10**9
TICKS_PER_INSTRUCTION, KERNEL_TICKS = 7, 3000


def nanoseconds(tsc):
    return TIME_ZERO + (tsc * TIME_MULTIPLIER >> TIME_SHIFT)


@dataclass
class Thread:
    tid: int
    ip: int
    stack: list = field(default_factory=list)
    # What it did while traced: branches as (from, to), and for each instruction its functions, outermost first.
    branches: list = field(default_factory=list)
    stacks: list = field(default_factory=list)


@dataclass
class Core:
    number: int
    unit: TraceUnit
    thread: Thread | None = None
    # During a switch in the kernel: the thread that comes, and then the one that went.
    other_thread: Thread | None = None
    drained: int = 0
    paused: bool = False


class Machine:
    """`kernel` is a Program if the kernel is traced too. With no `switches`, each thread has a buffer of its own.
    Unless it is to `remember` what ran, it takes a whole block at each step."""

    def __init__(self, program, features=None, *, seed=1, cpus=1, threads=1, kernel=None, switches=CPU_SWITCHES,
                 events=(), snapshots=False, only=None, remember=True):  # fmt: skip
        self.program, self.kernel, self.switches, self.remember = program, kernel, switches, remember
        self.features, self.random, self.branch_count = features or Features(), random.Random(seed), 0
        # With an address filter: the range that is traced.
        self.only = only or range(2**64)
        self.code = {at.address: at for at in program.code + (kernel.code if kernel else [])}
        self.threads = [Thread(PID + number, program.start) for number in range(threads)]
        self.cores = [Core(number, TraceUnit(self.features, program.bits)) for number in range(cpus)]
        self.recording = d.Recording(*self.trace_events(), *events)
        self.describe_trace(snapshots, only)
        self.start_process()

    def trace_events(self):
        features, shift = self.features, self.features.mtc_shift
        config = BRANCHES | POWER_BIT | features.tsc * TSC_BIT | features.cyc * CYC_BIT
        config |= (0 if shift is None else MTC_BIT | shift << MTC_FIELD) | (
            not features.compress_returns
        ) * NO_COMPRESSION_BIT
        fields = d.IP | d.TID | d.IDENTIFIER | features.tsc * d.TIME | bool(self.switches) * d.CPU
        flags = d.SAMPLE_ID_ALL | (0 if self.kernel else EXCLUDE_KERNEL)
        switching = CONTEXT_SWITCH if self.switches >= TASK_SWITCHES else 0
        return d.Event("intel_pt//", fields, PT_PMU, config, flags=flags), d.Event(
            "dummy", fields, 1, 9, flags=flags | switching
        )

    def describe_trace(self, snapshots, only):
        clock = (TIME_SHIFT, TIME_MULTIPLIER, TIME_ZERO, True)
        modes = (TSC_BIT, NO_COMPRESSION_BIT, self.switches, snapshots, bool(self.switches))
        timing = (MTC_BIT, 15 << MTC_FIELD, 2 * TICKS_PER_CRYSTAL, 2, CYC_BIT, NOMINAL_RATIO)
        text = f"filter {only.start - self.program.start + TEXT_OFFSET:#x}/{len(only):#x}@/app" if only else ""
        body = self.recording.words(1, PT_PMU, *clock, *modes, *timing, len(text))
        self.recording.add(AUXTRACE_INFO, body + (d.pad(text.encode() + b"\0") if text else b""))

    def start_process(self):
        first = self.cores[0]
        if self.kernel:
            self.recording.kernel_mmap(KERNEL_TEXT, self.kernel.size)
        self.recording.comm(PID, "app", exec=True, **self.now(first))
        self.recording.mmap(
            PID, self.program.start, -self.program.size // 4096 * -4096, "/app", TEXT_OFFSET, **self.now(first)
        )
        for thread in self.threads[1:]:
            self.recording.fork(PID, PID, thread.tid, **self.now(first))
        self.align_clocks()
        for core, thread in zip(self.cores, self.threads, strict=False):
            core.thread = thread
            self.log(core, ITRACE_START, struct.pack("<ii", PID, thread.tid))

    def now(self, core):
        """Spends some time in the kernel, and returns the place of a record that is written meanwhile."""
        ticks = 1 if core.unit.enabled else KERNEL_TICKS
        core.unit.spend(2 * ticks)
        return {"time": nanoseconds(core.unit.tsc - ticks), "cpu": core.number}

    def log(self, core, kind, body, misc=0):
        self.recording.side_band(kind, body, PID, core.thread.tid, misc, **self.now(core))

    def align_clocks(self):
        latest = max(core.unit.tsc for core in self.cores)
        for core in self.cores:
            core.unit.spend(latest - core.unit.tsc)

    def note_branch(self, core, source, target):
        self.branch_count += 1
        if self.remember:
            core.thread.branches.append((source, target))

    def run(self, core, instructions):
        """Runs at least this many, and on until the thread is in user space."""
        while instructions > 0 or core.thread.ip >= KERNEL_TEXT:
            self.step(core)
            instructions -= 1

    def step(self, core):
        unit, thread = core.unit, core.thread
        at = self.code[thread.ip]
        if not core.paused and at.address in self.only:
            if len(unit.data) >= unit.next_psb:
                unit.synchronize(at.address)
            if not unit.enabled:
                unit.enable(at.address)
                self.note_branch(core, 0, at.address)
            if self.remember:
                thread.stacks.append([self.code[ip].function for ip in (*thread.stack, at.address)])
        if not self.remember:
            unit.spend(TICKS_PER_INSTRUCTION * at.plain_run)
            at = self.code[at.next_branch]
        unit.spend(TICKS_PER_INSTRUCTION)
        if at.kind == "plain":
            thread.ip = at.end
            return
        target = self.execute(at, thread)
        thread.ip = target or at.end
        if unit.enabled:
            self.trace(core, at, target)
        if self.kernel and core.other_thread:
            self.switch_in_kernel(core)

    def execute(self, at, thread):
        """The target, or None if execution goes on with the next instruction."""
        if at.kind == "conditional":
            return at.targets[0] if self.random.random() < 0.6 else None
        if at.kind in ("return", "leave"):
            return thread.stack.pop()
        if at.kind == "ptwrite" or (at.kind == "syscall" and not self.kernel):
            return None
        if at.kind in ("call", "indirect call", "syscall"):
            thread.stack.append(at.end)
        return KERNEL_TEXT if at.kind == "syscall" else self.random.choice(at.targets)

    def trace(self, core, at, target):
        unit = core.unit
        if at.kind in ("call", "indirect call"):
            unit.call(at.end)
        if at.kind == "ptwrite":
            exact = self.random.random() < 0.5
            unit.write(p.packet(p.PTW, "QBB", self.random.getrandbits(32), 0, exact))
            unit.data += unit.address(p.FUP, at.address) if exact else b""
        elif at.kind == "syscall" and not target:
            unit.disable()
            unit.spend(KERNEL_TICKS)
            self.note_branch(core, at.address, 0)
        elif target and target not in self.only:
            unit.disable(target)
            unit.next_psb = 0
        elif at.kind == "conditional":
            unit.bit(target is not None)
        elif at.kind == "return":
            unit.return_to(target)
        elif at.kind not in ("call", "jump"):
            unit.target(target, deferrable=at.kind.startswith("indirect"))
        if target:
            self.note_branch(core, at.address, target)

    def interrupt(self, core, handler="interrupt"):
        if self.kernel:
            self.run(core, 1)
        unit, thread = core.unit, core.thread
        if not unit.enabled:
            return
        target = self.kernel.labels[handler] if self.kernel else 0
        unit.event_at(thread.ip)
        self.note_branch(core, thread.ip, target)
        if self.kernel:
            unit.target(target)
            thread.stack.append(thread.ip)
            thread.ip = target
        else:
            unit.disable()

    def log_switch(self, core, other, out):
        if self.switches == CPU_SWITCHES:
            self.log(core, SWITCH_CPU_WIDE, struct.pack("<ii", PID, other.tid), out << 13)
        elif self.switches == TASK_SWITCHES:
            self.recording.switch(PID, out, core.thread.tid, **self.now(core))
        elif out:
            payload = bytes(56) + struct.pack("<ii", other.tid, 120)
            self.recording.sample(PID, core.thread.tid, event=2, raw=payload, **self.now(core))

    def switch_in_kernel(self, core):
        running, other, labels = core.thread, core.other_thread, self.kernel.labels
        if running.ip == labels["__perf_event_task_sched_out"]:
            self.log_switch(core, other, out=True)
        elif running.ip == labels["__switch_to"]:
            if other.ip < KERNEL_TEXT:
                other.stack += [other.ip, running.stack[-1]]
            other.ip, core.thread, core.other_thread = running.ip, other, running
        elif running.ip == labels["finish_task_switch"]:
            core.unit.flush()
            core.unit.spend(KERNEL_TICKS)
            self.log_switch(core, other, out=False)
            core.other_thread = None

    def switch(self, core, thread):
        """`thread` is on no CPU."""
        self.interrupt(core, "preempt")
        if self.kernel:
            core.other_thread = thread
            self.run(core, 0)
            return
        old = core.thread
        self.log_switch(core, thread, out=True)
        core.thread = thread
        self.log_switch(core, old, out=False)

    def drain(self, core, start=None, end=None):
        """Copies what is new in a buffer, or any range of it, to the recording."""
        core.unit.flush()
        start = core.drained if start is None else start
        data = bytes(core.unit.data[start:end])
        core.drained = start + len(data)
        # A packet that is cut in two cannot have padding in it.
        data = d.pad(data) if end is None else data
        owner = (-1, core.number) if self.switches else (core.thread.tid, -1)
        if data:
            body = struct.pack("<3Q4i", len(data), start, core.unit.tsc, core.number, *owner, 0)
            self.recording.records.append(self.recording.framed(AUXTRACE, body) + data)

    def end_round(self):
        self.align_clocks()
        for core in self.cores:
            self.log(core, AUX_RECORD, self.recording.words(core.drained, len(core.unit.data) - core.drained, 0))
            self.drain(core)
        self.recording.round()

    def play(self, rounds, instructions, between=None):
        """Each CPU in turn runs, is interrupted and switches to a waiting thread. `between` is called on the way."""
        for _ in range(rounds):
            for core in self.cores:
                for action in (self.interrupt, between):
                    self.run(core, self.random.randint(1, instructions))
                    if action:
                        action(core)
                self.run(core, self.random.randint(1, instructions))
            waiting = [thread for thread in self.threads if all(core.thread is not thread for core in self.cores)]
            self.random.shuffle(waiting)
            for core, thread in zip(self.cores, waiting, strict=False):
                self.switch(core, thread)
            self.end_round()
        return self

    def finish(self):
        for core in self.cores:
            self.interrupt(core)
        self.end_round()
        for core in self.cores:
            self.recording.exit(PID, core.thread.tid, **self.now(core))
        return self

    def write(self, path="perf.data", pipe=False, index=True):
        recording = self.recording
        recording.features.pop(AUXTRACE_FEATURE, None)
        if index and not pipe:
            offset, entries = 104 + len(recording.events) * (recording.attr_size + 24), []
            for record in recording.records:
                entries += [offset, 48] if record[0] == AUXTRACE else []
                offset += len(record)
            recording.features[AUXTRACE_FEATURE] = recording.words(len(entries) // 2, *entries)
        return recording.write(path, pipe)
