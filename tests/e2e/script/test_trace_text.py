"""The text of a tracepoint's payload, against perf's."""

import functools
import random
import re
from pathlib import Path

import pytest
from perfdata import KERNEL_MODE, RAW, TRACING_DATA, USUAL, Event, Recording
from support import perf, perfhost, plugin_from, record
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


@functools.cache
def need_reference_perf():
    if " 6.1." not in perf("--version"):
        pytest.skip("the text follows perf 6.1")


def assert_same_text(*options):
    need_reference_perf()
    theirs = perf("script", "-F", "trace", *options).split("\n")
    ours = our_lines(*options)
    assert len(theirs) > 1 and len(ours) == len(theirs)
    assert [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]][:5] == []
    return ours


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


def test_a_format_that_perf_cannot_parse_lists_its_fields():
    point = Tracepoint(KINDS.name, KINDS.declarations, '"%d", undefined(REC->a)')
    recording = TraceRecording(point)
    recording.trace(point, **{**KINDS_VALUES, "comm": "abc"})
    recording.trace(point, comm=b"\x01", c=3, path="", note="")
    recording.trace(point, comm="abc", path="", note="")
    recording.write()
    assert our_lines()[0].startswith("[FAILED TO PARSE] a=-128 b=255 c=-2 ")
    assert_same_text()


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


def test_every_format_of_the_running_kernel_prints_as_in_perf():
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
    assert_same_text("--kallsyms", "kallsyms")


def test_a_real_recording_prints_as_in_perf():
    record("sched:*,kmem:*,raw_syscalls:*", "--", "sh", "-c", "/bin/true; sleep 0.01")
    assert any("filename=/bin/true" in line for line in assert_same_text())
