"""Holds the source lines and inlined functions of the callers in script's text against llvm-symbolizer.

perf is no reference for them: it looks up a return address itself, which may belong to the line after the call.
"""

import json
import os
import re
from collections import defaultdict
from typing import NamedTuple

from support import need, run
from symbol_support import sections

FRAME = re.compile(
    r"^\t *(?P<address>[0-9a-f]+)(?P<name>.*?)(?: \((?P<module>[/\[].*)\))?(?P<inlined> \(inlined\))?\n"
    r"(?:  (?:(?P<file>\S*):(?P<line>\d+)|\S.*\[[0-9a-f]+\])(?P<line_inlined> \(inlined\))?\n)?",
    re.M,
)
MAPPING = re.compile(r"PERF_RECORD_MMAP2? .*\[0x(\w+)\(0x(\w+)\) @ (\w+)[^\n]*\]: \S+ (/.*)")


class Caller(NamedTuple):
    module: str | None
    address: int
    # The frame of a thread that entered the kernel is at an instruction, and not after a call.
    is_return: bool
    # For each function at the address, from the innermost, "file:line" or None.
    places: tuple[str | None, ...]


def place(file, line):
    return f"{os.path.basename(file)}:{line}" if int(line or 0) else None


def callers_in(text):
    callers = set()
    # With registers after the stack, no empty line ends a sample. Its first line is the only one that is not indented.
    for sample in re.split(r"\n\n|\n(?=\S)", text):
        places, previous = [], None
        for frame in FRAME.finditer(sample + "\n"):
            places.append(place(frame["file"], frame["line"]))
            if frame["inlined"] or frame["line_inlined"]:
                continue
            address = int(frame["address"], 16)
            # Of folded functions, llvm-symbolizer gives any one.
            if previous is not None and "|" not in frame["name"]:
                callers.add(Caller(frame["module"], address, previous < 2**63, tuple(places)))
            places, previous = [], address
    return callers


def link_addresses(module, addresses, mappings):
    """perf's versions print an offset in the file, or an address at run time. None is for one outside the code."""
    code = sections(module).values()
    for address in addresses:
        offset = next(
            (address - start + at for start, size, at in mappings if start <= address < start + size), address
        )
        yield next((offset - at + start for start, at, size in code if at <= offset < at + size), None)


def places_by_llvm(module, addresses):
    need("llvm-symbolizer")
    lines = "".join(f"{address or 0:#x}\n" for address in addresses)
    rows = run("llvm-symbolizer", "--output-style=JSON", "--obj", module, input=lines).stdout.splitlines()
    return [tuple(place(level["FileName"], level["Line"]) for level in json.loads(row)["Symbol"]) for row in rows]


def assert_callers_as_llvm(text, mapping_records):
    """Tells whether every caller with a line could be checked. `mapping_records` gives perf's text of them."""
    callers = callers_in(text)
    has_lines = any(any(caller.places) for caller in callers)
    has_inlines = "(inlined)\n" in text
    if not has_lines and not has_inlines:
        return True
    mappings, by_module = defaultdict(list), defaultdict(list)
    for *numbers, path in MAPPING.findall(mapping_records()):
        mappings[path].append([int(number, 16) for number in numbers])
    for caller in callers:
        by_module[caller.module if caller.module and os.path.isfile(caller.module) else None].append(caller)
    unchecked = by_module.pop(None, [])
    for module, group in by_module.items():
        calls = link_addresses(module, [caller.address - caller.is_return for caller in group], mappings[module])
        for caller, places in zip(group, places_by_llvm(module, calls), strict=True):
            expected = tuple(each if has_lines else None for each in (places if has_inlines else places[:1]))
            assert caller.places == expected, f"llvm-symbolizer has {expected} for {caller}"
    return not any(any(caller.places) for caller in unchecked)
