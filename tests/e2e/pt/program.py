"""A random x86 program. It is never run: the simulated CPU draws each branch's outcome."""

import random
import struct
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

USER_TEXT, KERNEL_TEXT, TEXT_OFFSET = 0x401000, 0xFFFFFFFF81000000, 0x1000
# Of many lengths, and some that hold the bytes of branches.
PLAIN = ["nop", "push %{r}bx", "add $0xe8e9, %eax", "mov 0x10(%{r}sp,%{r}cx,4), %edx", "imul %ecx, %edx",
         "vaddps %ymm1, %ymm2, %ymm3", "vpaddd %zmm1, %zmm2, %zmm3", "lock incl (%{r}di)", "endbr64", "rep movsb",
         "movw $0xc3, 2(%{r}ax)", "pshufd $0x1b, %xmm0, %xmm1"]  # fmt: skip


@dataclass
class Instruction:
    text: str
    kind: str = "plain"
    # Labels at first, and addresses once the program is linked.
    targets: list = field(default_factory=list)
    function: str = ""
    address: int = 0
    end: int = 0
    # How many plain instructions start here, and the address after them.
    plain_run: int = 0
    next_branch: int = 0


class Program:
    """Function n calls only later ones, and every loop ends by chance."""

    def __init__(self, path, seed=1, functions=12, kernel=False, bits=64, specials=("syscall",)):
        self.path, self.bits, self.specials = Path(path).resolve(), bits, specials
        self.start = KERNEL_TEXT if kernel else USER_TEXT
        self.random, self.code, self.labels, self.functions = random.Random(seed), [], {}, []
        self.names = [f"{'k' if kernel else 'f'}{number}" for number in range(functions)]
        if kernel:
            self.add_kernel_entries()
        else:
            self.begin("_start")
            for name in self.names[:: max(1, functions // 50)]:
                self.call(name)
            self.add("jmp _start", "jump", "_start")
        for number, name in enumerate(self.names):
            self.add_function(name, self.names[number + 1 :])
        self.link()

    def add(self, text, kind="plain", *targets):
        text = text.format(r="r" if self.bits == 64 else "e")
        self.code.append(Instruction(text, kind, list(targets), self.functions[-1]))

    def begin(self, name):
        self.functions.append(name)
        self.place(name)

    def place(self, label):
        self.labels[label] = len(self.code)

    def call(self, name):
        self.add(f"call {name}", "call", name)

    def add_kernel_entries(self):
        self.begin("_text")
        self.call("k0")
        self.add("sysretq", "leave")
        self.begin("interrupt")
        self.call("k1")
        self.add("iretq", "leave")
        self.begin("preempt")
        for name in ("__perf_event_task_sched_out", "k2", "__switch_to", "k2", "finish_task_switch"):
            self.call(name)
        self.add("iretq", "leave")
        for name in ("__perf_event_task_sched_out", "__switch_to", "finish_task_switch"):
            self.begin(name)
            self.add("nop")
            self.add("ret", "return")

    def add_function(self, name, later):
        self.begin(name)
        count = self.random.randint(3, 9)
        labels = [f".L{name}_{number}" for number in range(count + 1)]
        for number in range(count):
            self.place(labels[number])
            for _ in range(100 if self.random.random() < 0.02 else self.random.randint(0, 6)):
                self.add(self.random.choice(PLAIN))
            self.add_branch(labels[: number + 1], labels[number + 1 :], later)
        self.place(labels[-1])
        self.add(self.random.choice(["ret", "rep ret", "ret $8"]), "return")

    def add_branch(self, behind, ahead, later):
        choose, draw = self.random.choice, self.random.random()
        if draw < 0.18 and later:
            self.call(choose(later))
        elif draw < 0.22 and later:
            self.add(choose(["call *%{r}ax", "call *8(%{r}bx)"]), "indirect call", choose(later), choose(later))
        elif draw < 0.26:
            self.add("notrack jmp *%{r}dx", "indirect jump", choose(ahead), choose(ahead))
        elif draw < 0.34:
            target = choose(ahead)
            self.add(f"{choose(['jmp', '.byte 0xf2; jmp'])} {target}", "jump", target)
        elif draw < 0.37:
            self.add("call .+5", "jump", ahead[0])
        elif draw < 0.45 and self.specials:
            special = choose(self.specials)
            texts = {"syscall": "syscall" if self.bits == 64 else "int $0x80", "ptwrite": "ptwrite %eax"}
            self.add(texts[special], special)
        else:
            target = behind[-1] if draw < 0.65 else choose(ahead)
            self.add(f"{choose(['jne', 'jb', 'js'])} {target}", "conditional", target)

    def source(self):
        lines = [[] for _ in self.code]
        for label, index in self.labels.items():
            lines[index].append(f"{label}:")
        text = [".text"]
        for index, instruction in enumerate(self.code):
            text += [*lines[index], f".Lat{index}: {instruction.text}"]
        text.append(f".Lat{len(self.code)}:")
        for name, following in zip(self.functions, [*self.functions[1:], f".Lat{len(self.code)}"], strict=True):
            text += [f".globl {name}", f".type {name}, @function", f".size {name}, {following} - {name}"]
        text.append('.section .offsets, "a"')
        text += [f".long .Lat{index} - .Lat0" for index in range(len(self.code) + 1)]
        return "\n".join(text) + "\n"

    def link(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        scratch, emulation = f"{self.path}.o", "elf_x86_64" if self.bits == 64 else "elf_i386"
        subprocess.run(["as", f"--{self.bits}", "-o", scratch], input=self.source().encode(), check=True)
        layout = ["-z", "separate-code", f"-Ttext={self.start:#x}", "-e", self.functions[0]]
        subprocess.run(["ld", "-m", emulation, "--build-id=none", *layout, "-o", self.path, scratch], check=True)
        subprocess.run(["objcopy", "-O", "binary", "-j", ".offsets", self.path, scratch], check=True)
        addresses = [self.start + offset for (offset,) in struct.iter_unpack("<I", Path(scratch).read_bytes())]
        Path(scratch).unlink()
        self.size = addresses[-1] - self.start
        self.labels = {label: addresses[index] for label, index in self.labels.items()}
        for index, instruction in enumerate(self.code):
            instruction.address, instruction.end = addresses[index : index + 2]
            instruction.targets = [self.labels[label] for label in instruction.targets]
        for at, following in zip(self.code[::-1], [None, *self.code[::-1]], strict=False):
            plain = at.kind == "plain"
            at.plain_run, at.next_branch = (
                (following.plain_run + 1, following.next_branch) if plain else (0, at.address)
            )
