"""The text of a tracepoint's payload, against perf's and a compiler's."""

import random
import re
from pathlib import Path

import pytest
from perfdata import KERNEL_MODE, RAW, TRACING_DATA, USUAL, Event, Recording
from support import compile_c, perf, perfhost, plugin_from, record, run
from tracedata import KINDS, KINDS_VALUES, SWITCH, TRACEPOINT, Tracepoint, TraceRecording, tracing_data

EVENTS = Path("/sys/kernel/tracing/events")
PRINTER = """
static ph_status on_sample(char *self, const ph_sample *sample, ph_host *host)
{
    uint32_t length;
    const char *text = host->trace->format(host, sample, &length);
    ph_write(host, text, length);
    ph_print_char(host, '\\n');
    return PH_CONTINUE;
}
PH_PLUGIN(char, .name = "printer", .summary = "Payloads", .sample = on_sample);
"""


def our_lines(*options):
    return perfhost("--plugin", plugin_from(PRINTER), *options).split("\n")


def pairs_with_perfs(*options):
    return list(zip(our_lines(*options), perf("script", "-F", "trace", *options).split("\n"), strict=True))


def assert_same_text(*options):
    pairs = pairs_with_perfs(*options)
    assert len(pairs) > 1 and [pair for pair in pairs if pair[0] != pair[1]][:5] == []


def assert_mostly_same_text(*options):
    """perf cannot print some formats, and prints a few wrongly: it ignores signs, and takes unknown names for 0."""
    pairs = [pair for pair in pairs_with_perfs(*options) if not re.search(r"FAILED TO PARSE|>c<", pair[1])]
    unequal = [pair for pair in pairs if pair[0] != pair[1]]
    assert len(unequal) < 0.04 * len(pairs), unequal[:5]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("long_size", [4, 8])
@pytest.mark.parametrize("pipe", [False, True])
def test_each_kind_of_field_prints_in_every_layout(order, long_size, pipe):
    recording = TraceRecording(KINDS, SWITCH, order=order, long_size=long_size)
    recording.trace(KINDS, **KINDS_VALUES)
    recording.trace(SWITCH, prev_comm="a", prev_pid=1, prev_state=3, next_comm="b", next_pid=2)
    recording.write(pipe=pipe)
    assert our_lines() == [
        f"-128 255 -2 65535 -3 4294967295 {-(2**63)} {2**64 - 1} full 80000000 /bin/sh near FULL",
        "a:1 S|D ==> b:2",
        "",
    ]
    if order == "<":
        assert_same_text()


def test_kernel_strings_and_functions_are_named_as_perf_names_them():
    start = 0xFFFFFFFF81000000
    point = Tracepoint(
        "demo:site", ["void * site", "const char * what"], '"%pS %ps %s", REC->site, REC->site, REC->what'
    )
    recording = TraceRecording(point, strings=[(start + 0x9000, "Start: now\\n")])
    recording.kernel_mmap(start, 0x1000)
    recording.trace(point, site=start + 0x123, what=start + 0x9000)
    recording.trace(point, site=0x10, what=0x20)
    recording.write()
    Path("kallsyms").write_text(f"{start:x} T _text\n{start + 0x100:x} T do_work\n{start + 0x800:x} T _etext\n")
    assert our_lines("--kallsyms", "kallsyms") == ["do_work+0x23 do_work Start: now", "0x10 0x10 20", ""]
    assert_same_text("--kallsyms", "kallsyms")


def test_a_format_that_only_the_kernel_can_compute_lists_its_fields():
    point = Tracepoint(KINDS.name, KINDS.declarations, '"%d", undefined(REC->a)')
    recording = TraceRecording(point)
    recording.trace(point, **KINDS_VALUES)
    recording.write()
    assert our_lines()[0] == (
        f"a=-128 b=255 c=-2 d=65535 e=-3 f=4294967295 g={-(2**63)} h={2**64 - 1} comm=full pair={{0xffff,0x2}} "
        "args={0x3,0x80000000} path=/bin/sh note=near list={0x7,0x8,0x9}"
    )


def random_expression(chance, depth):
    """Nothing in it is undefined in C, given that signed numbers wrap."""
    if depth == 0:
        fields = [f"REC->{name}" for name in [*"abcdefgh", "pair[0]", "args[REC->b & 1]"]]
        return chance.choice([*fields, "0", "3", "1U", "7UL", "'x'", "0x80000000", "2147483648", "sizeof(s16)"])
    first, second, third = (random_expression(chance, chance.randrange(depth)) for _ in range(3))
    operator = chance.choice(["+", "-", "*", "&", "|", "^", "&&", "||", "<", ">", "<=", ">=", "==", "!="])
    cast = chance.choice(("s8", "u8", "short", "u16", "int", "unsigned", "long", "unsigned long long"))
    shift, divide = chance.choice(("<<", ">>")), chance.choice("/%")
    return chance.choice(
        [f"{first} {operator} {second}"] * 3
        + [f"({first} {operator} {second})", f"{first} ? {second} : {third}", f"({cast}){first}"]
        + [f"{chance.choice('-~!')} {first}", f"(({first}) {shift} {chance.randrange(31)})", f"{first} {divide} 7"]
    )


def test_random_arguments_print_as_a_compiler_computes_them():
    chance = random.Random(1)
    conversions = {"%lld": "long long", "%#llx": "unsigned long long", "%+8d": "int", "%hhu": "int", "%04hd": "int"}
    formats = [
        f'"{conversion}", ({conversions[conversion]})({random_expression(chance, 5)})'
        for conversion in chance.choices(list(conversions), k=1000)
    ]
    points = [Tracepoint(f"demo:e{at}", KINDS.declarations[:11], text) for at, text in enumerate(formats)]
    values = {name: KINDS_VALUES[name] for name in [*"abcdefgh", "pair", "args"]}
    recording = TraceRecording(*points)
    for point in points:
        recording.trace(point, **values)
    recording.write()
    Path("oracle.c").write_text(
        "#include <stdint.h>\n#include <stdio.h>\n"
        + "".join(f"typedef int{bits}_t s{bits}; typedef uint{bits}_t u{bits};\n" for bits in (8, 16, 32, 64))
        + f"volatile struct {{ {'; '.join(KINDS.declarations[:11])}; }} REC[] = {{{{"
        + ", ".join(f".{name} = {value}".replace("[", "{").replace("]", "}") for name, value in values.items())
        + "}};\nint main(void) {\n"
        + "".join(f'printf({text}); puts("");\n' for text in formats)
        + "}\n"
    )
    expected = run(compile_c(Path("oracle.c").resolve(), "oracle", "-O0", "-w", "-fwrapv")).stdout.split("\n")
    rows = zip(formats, our_lines(), expected, strict=False)
    assert len(expected) == 1001 and [row for row in rows if row[1] != row[2]][:3] == []


TAKER = """
PH_HANDLER(typed, char *self, const ph_sample *sample, ph_host *host, int32_t dfd, uint16_t mode, int64_t offset)
{
    ph_printf(host, "%d %u %" PRId64, dfd, mode, offset);
    return PH_CONTINUE;
}
PH_HANDLER(whole, char *self, const ph_sample *sample, ph_host *host, uint64_t dfd, const ph_trace_array *__buf_val)
{
    const uint64_t read = host->trace->read_integer(host, host->trace->find_field(host, 0, "dfd"), sample);
    ph_printf(host, " %" PRId64 " %" PRId64 " %u\\n", (int64_t)dfd, (int64_t)read, __buf_val->count);
    return PH_CONTINUE;
}
static ph_status configure(char *self, ph_host *host)
{
    PH_TRY(PH_ADD_HANDLER(host, "syscalls:sys_enter_call", typed));
    return PH_ADD_HANDLER(host, "syscalls:sys_enter_call", whole);
}
PH_PLUGIN(char, .name = "taker", .summary = "Arguments", .configure = configure);
"""


class SystemCall(Tracepoint):
    """Each argument is stored as a whole register, whatever its type."""

    def text(self, *arguments):
        declared = {"dfd": "int", "mode": "umode_t", "offset": "loff_t"}
        return re.sub(r"u64 (\w+)", lambda found: f"{declared[found[1]]} {found[1]}", super().text(*arguments))


@pytest.mark.parametrize("order", "<>")
def test_a_system_call_has_arguments_of_their_declared_types_and_all_the_bytes_of_its_buffer(order):
    point = SystemCall(
        "syscalls:sys_enter_call",
        ["u64 dfd", "u64 mode", "u64 offset", "__data_loc char[] __buf_val"],
        '"dfd: 0x%08lx (%s)", ((unsigned long)(REC->dfd)), __print_dynamic_array(__buf_val, 1)',
    )
    recording = TraceRecording(point, order=order)
    for register in (2**32 - 100, 2**64 - 100):
        recording.trace(point, dfd=register, mode=0xABC0001A4, offset=2**64 - 1, __buf_val=[0x61, 0, 0x81])
    recording.write()
    assert perfhost("--plugin", plugin_from(TAKER, "taker")) == "-100 420 -1 -100 -100 3\n" * 2
    assert our_lines()[:2] == [f"dfd: {2**bits - 100:#x} ({{0x61,0x0,0x81}})" for bits in (32, 64)]


def random_payload(text, number, generator):
    """Values that perf survives: lengths are small, and nothing that it divides by is 0."""
    fields = re.findall(r"field:(.*?);\s+offset:(\d+);\s+size:(\d+);", text)
    data = bytearray(max(int(offset) + int(size) for _, offset, size in fields))
    has_lengths = re.search(r"__print_(hex|array)|\*[sp]|\[REC", text)
    for declaration, offset, size in ((name, int(offset), int(size)) for name, offset, size in fields):
        if "_loc " in declaration:
            start = len(data) - (offset + size if "__rel_loc" in declaration else 0)
            content = (16 << 16 | start).to_bytes(size, "little")
            data += bytes(generator.choices(b"abcdef", k=15)) + b"\0"
        elif "char" in declaration and "[" in declaration:
            content = b"text"[: size - 1].ljust(size, b"\0")
        elif size <= 8 and (has_lengths or generator.random() < 0.6):
            content = generator.choice([1, 2, 3, 4, 8]).to_bytes(size, "little")
        else:
            content = generator.randbytes(size)
        data[offset : offset + size] = content[:size]
    return number.to_bytes(2, "little") + data[2:] + bytes(256)


def test_every_format_of_the_running_kernel_prints_much_as_in_perf():
    try:
        paths = sorted(path for path in EVENTS.glob("*/*/format") if path.parts[-3] != "ftrace")
        formats = [(path.parts[-3], path.read_text()) for path in paths]
    except PermissionError:
        formats = []
    if not formats:
        pytest.skip("tracefs cannot be read")
    numbers = [int(re.search(r"ID: (\d+)", text)[1]) for _, text in formats]
    names = [":".join(path.parts[-3:-1]) for path in paths]
    recording = Recording(*(Event(name, USUAL | RAW, TRACEPOINT, id) for name, id in zip(names, numbers, strict=True)))
    recording.features[TRACING_DATA] = tracing_data(recording, formats)
    generator = random.Random(1)
    for event, (_, text) in enumerate(formats):
        for _ in range(4):
            recording.sample(event=event, mode=KERNEL_MODE, raw=random_payload(text, numbers[event], generator))
    recording.write()
    Path("kallsyms").write_text("")
    assert_mostly_same_text("--kallsyms", "kallsyms")


def test_a_real_recording_prints_as_in_perf():
    record("sched:*,kmem:*,raw_syscalls:*", "--", "sh", "-c", "/bin/true; sleep 0.01")
    assert any("filename=/bin/true" in line for line in our_lines())
    assert_same_text()
