"""Writes recordings of tracepoints by hand, in either byte order.

PROBE = Tracepoint("demo:probe", ["int count", "__data_loc char[] path"], '"n=%d", REC->count')
r = TraceRecording(PROBE); r.trace(PROBE, 10, count=1, path="/bin/sh"); r.write()
"""

import re
from dataclasses import dataclass

from perfdata import KERNEL_MODE, RAW, TRACING_DATA, USUAL, Event, Recording, encoded

TRACEPOINT = 2
COMMON = ["unsigned short common_type", "unsigned char common_flags", "unsigned char common_count", "int common_pid"]
# As the struct module spells each type.
CODES = {"char": "B", "unsigned char": "B", "u8": "B", "s8": "b", "unsigned short": "H", "u16": "H", "s16": "h",
         "int": "i", "pid_t": "i", "s32": "i", "u32": "I", "s64": "q", "u64": "Q"}  # fmt: skip
LONG_CODES = {4: {"long": "i", "unsigned long": "I", "void *": "I", "const char *": "I"},
              8: {"long": "q", "unsigned long": "Q", "void *": "Q", "const char *": "Q"}}  # fmt: skip
SIZES = {"b": 1, "h": 2, "i": 4, "q": 8}


@dataclass
class Field:
    declaration: str
    name: str
    place: str | None
    code: str
    count: int | None
    offset: int
    size: int


class Tracepoint:
    def __init__(self, name, declarations, print_format='""'):
        self.name, self.declarations, self.print_format = name, declarations, print_format

    def fields(self, long_size):
        offset = 0
        for declaration in COMMON + self.declarations:
            parts = re.fullmatch(r"(?:__(\w+)_loc )?(.+?)(?:\[\])? (\w+)(?:\[(\d+)\])?", declaration)
            place, kind, name, count = parts.groups()
            code = (CODES | LONG_CODES[long_size])[kind]
            unit = 4 if place else SIZES[code.lower()]
            offset += -offset % unit
            field = Field(declaration, name, place, code, count and int(count), offset, unit * int(count or 1))
            offset += field.size
            yield field

    def text(self, number, long_size=8):
        lines = [
            f"\tfield:{field.declaration};\toffset:{field.offset};\tsize:{field.size};\tsigned:{field.code.islower():d};\n"
            for field in self.fields(long_size)
        ]
        lines.insert(len(COMMON), "\n")
        name = self.name.rpartition(":")[2]
        return f"name: {name}\nID: {number}\nformat:\n{''.join(lines)}\nprint fmt: {self.print_format}\n"


def tracing_data(recording, formats, strings=(), long_size=8):
    """`formats` has pairs of a system and a format's text, and `strings` pairs of an address and a string."""

    def sized(code, text):
        return recording.pack(code, len(encoded(text))) + encoded(text)

    page = "".join(
        f"\tfield: {declaration};\toffset:{offset};\tsize:{size};\tsigned:0;\n"
        for declaration, offset, size in [
            ("u64 timestamp", 0, 8), ("local_t commit", 8, long_size), ("int overwrite", 8, 1), ("char data", 16, 4080)
        ]
    )  # fmt: skip
    data = b"\x17\x08Dtracing0.6\0" + recording.pack("BBI", recording.order == ">", long_size, 4096)
    data += b"header_page\0" + sized("Q", page) + b"header_event\0" + sized("Q", "")
    data += recording.pack("II", 0, len(formats))
    data += b"".join(encoded(system) + b"\0" + recording.pack("I", 1) + sized("Q", text) for system, text in formats)
    table = "".join(f'0x{address:x} : "{string}"\n' for address, string in strings)
    return data + sized("I", "") + sized("I", table) + sized("Q", "")


class TraceRecording(Recording):
    """The tracepoint at index n is event n, and has the id n + 1."""

    def __init__(self, *tracepoints, long_size=8, strings=(), **options):
        events = [Event(point.name, USUAL | RAW, TRACEPOINT, at + 1) for at, point in enumerate(tracepoints)]
        super().__init__(*events, **options)
        self.tracepoints = tracepoints
        self.layouts = [list(point.fields(long_size)) for point in tracepoints]
        formats = [
            (point.name.rpartition(":")[0], point.text(at + 1, long_size)) for at, point in enumerate(tracepoints)
        ]
        self.features[TRACING_DATA] = tracing_data(self, formats, strings, long_size)

    def packed(self, field, value):
        if isinstance(value, str | bytes):
            return encoded(value) + b"\0" * bool(field.place)
        values = value if isinstance(value, list) else [value]
        return self.pack(f"{len(values)}{field.code}", *values)

    def payload(self, event, values):
        """A field without a value is 0 or empty."""
        values = {"common_type": event + 1, **values}
        last = self.layouts[event][-1]
        data = bytearray(last.offset + last.size)
        for field in self.layouts[event]:
            content = self.packed(field, values.pop(field.name, []))
            end = field.offset + field.size
            if field.place:
                start = len(data) - (end if field.place == "rel" else 0)
                data += content
                content = self.pack("I", len(content) << 16 | start)
            data[field.offset : end] = content.ljust(field.size, b"\0")[: field.size]
        assert not values, f"there are no fields {values}"
        return bytes(data)

    def trace(self, tracepoint, process=1, /, tid=None, time=None, cpu=0, **values):
        event = self.tracepoints.index(tracepoint)
        self.sample(process, tid, event, time, KERNEL_MODE, cpu=cpu, raw=self.payload(event, values))


SYS_ENTER = Tracepoint(
    "raw_syscalls:sys_enter", ["long id", "unsigned long args[6]"], '"NR %ld (%lx)", REC->id, REC->args[0]'
)
SYS_EXIT = Tracepoint("raw_syscalls:sys_exit", ["long id", "long ret"], '"NR %ld = %ld", REC->id, REC->ret')
SWITCH = Tracepoint(
    "sched:sched_switch",
    ["char prev_comm[16]", "pid_t prev_pid", "long prev_state", "char next_comm[16]", "pid_t next_pid"],
    '"%s:%d %s ==> %s:%d", REC->prev_comm, REC->prev_pid, REC->prev_state & 0xff ? '
    '__print_flags(REC->prev_state & 0xff, "|", { 1, "S" }, { 2, "D" }) : "R", REC->next_comm, REC->next_pid',
)
# A field of each kind.
KINDS = Tracepoint(
    "demo:kinds",
    ["s8 a", "u8 b", "s16 c", "u16 d", "s32 e", "u32 f", "s64 g", "u64 h", "char comm[4]", "s16 pair[2]",
     "unsigned long args[2]", "__data_loc char[] path", "__rel_loc char[] note", "__data_loc u32[] list"],
    '"%hhd %u %hd %u %d %u %lld %llu %s %lx %s %s %s", REC->a, REC->b, REC->c, REC->d, REC->e, REC->f, REC->g, REC->h, '
    'REC->comm, REC->args[1], __get_str(path), __get_rel_str(note), __print_symbolic(REC->b, { 255, "FULL" })',
)  # fmt: skip
KINDS_VALUES = {"a": -128, "b": 255, "c": -2, "d": 65535, "e": -3, "f": 2**32 - 1, "g": -(2**63), "h": 2**64 - 1,
                "comm": "full", "pair": [-1, 2], "args": [3, 2**31], "path": "/bin/sh", "note": "near",
                "list": [7, 8, 9]}  # fmt: skip
KINDS_TEXT = (
    "a=-128 b=255 c=-2 d=65535 e=-3 f=4294967295 g=-9223372036854775808 h=18446744073709551615 comm=full "
    "pair=[-1, 2] args=[3, 2147483648] path=/bin/sh note=near list=[7, 8, 9]"
)
