"""Inlined functions and source lines equal llvm-addr2line's, however the debug data was made."""

import json
import os
import random
import re
import shutil
import struct
from collections import Counter
from pathlib import Path

import pytest
from programs import BASE, PID, functions, local_recording, map_program
from support import FIXTURES, build_plugin, need, perfhost, run

RUST = """
use std::collections::BTreeMap;
#[inline(never)]
fn tally(words: Vec<String>) -> usize {
    let mut counts = BTreeMap::new();
    words.iter().filter(|word| !word.is_empty()).for_each(|word| *counts.entry(word.len()).or_insert(0) += 1);
    counts.values().sum()
}
fn main() { println!("{}", tally(std::env::args().collect())); }
"""


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    return build_plugin("source_probe.c", output=tmp_path_factory.mktemp("probe") / "probe.so")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    need("g++")
    program = tmp_path_factory.mktemp("built") / "program"
    run("g++", "-O2", "-g", FIXTURES / "inlined.cc", "-o", program)
    return program


@pytest.fixture
def program(built):
    return Path(shutil.copy(built, "program"))


def addresses_in(program):
    """Not in merged Rust functions, of which llvm-addr2line describes any one."""
    placed = functions(program)
    names = Counter(place for name, place in placed.items() if re.match(r"_R|_ZN.*17h", name))
    every = sorted({start + at for start, size in placed.values() if names[start, size] < 2 for at in range(size)})
    return random.Random(1).sample(every, min(len(every), 3000))


def ours(probe, program, addresses, *words):
    recording = local_recording()
    map_program(recording, program)
    for address in addresses:
        recording.sample(PID, ip=BASE + address)
    blocks = perfhost("-i", recording.write(), *words, "--plugin", probe).split("\n\n")[:-1]
    rows = ([line.split("\t") for line in block.split("\n")] for block in blocks)
    return [comparable([(name, file, *map(int, numbers)) for name, file, *numbers in levels]) for levels in rows]


def llvm(program, addresses):
    need("llvm-addr2line")
    words = ("llvm-addr2line", "-f", "-i", "--output-style=JSON", "-e", program)
    text = run(*words, input="".join(f"{address:#x}\n" for address in addresses)).stdout
    keys = ("FunctionName", "FileName", "Line", "Column", "StartLine")
    rows = (json.loads(line)["Symbol"] for line in text.splitlines())
    return [comparable([tuple(level[key] for key in keys) for level in levels]) for levels in rows]


def comparable(levels):
    """The outermost name is the symbol table's, and a file without a line may be one that the symbol table names."""
    levels = [(name, os.path.normpath(file) if line else "", line, *rest) for name, file, line, *rest in levels]
    return [*levels[:-1], levels[-1][1:]]


def assert_equals_llvm(probe, program, *words, expected=None, deepest=4):
    addresses = addresses_in(program)
    expected = expected or llvm(program, addresses)
    assert max(map(len, expected)) >= deepest
    found = ours(probe, program, addresses, *words)
    rows = zip(addresses, found, expected, strict=True)
    wrong = [(hex(at), mine, theirs) for at, mine, theirs in rows if mine != theirs]
    assert not wrong[:1], f"{len(wrong)} differ"


@pytest.mark.parametrize(
    "command",
    [
        "g++ -gdwarf-4",
        "g++ -gdwarf-5",
        "g++ -gdwarf-5 -flto",
        "g++ -gdwarf-4 -gsplit-dwarf",
        "clang++ -gdwarf-4",
        "clang++ -gdwarf-5 -fuse-ld=lld -ffunction-sections -Wl,--gc-sections",
        "clang++ -gdwarf-5 -gsplit-dwarf",
        "aarch64-linux-gnu-g++ -g",
    ],
)
def test_each_compilers_data_reads_as_llvm_reads_it(probe, command):
    need(command.split()[0], *["ld.lld"] * ("lld" in command))
    run(*command.split(), "-O2", FIXTURES / "inlined.cc", "-o", "program")
    assert_equals_llvm(probe, "program")


def test_gccs_split_dwarf_5_reads_as_its_whole_dwarf_does(probe, program):
    expected = llvm(program, addresses_in(program))
    run("g++", "-O2", "-gdwarf-5", "-gsplit-dwarf", FIXTURES / "inlined.cc", "-o", program)
    assert_equals_llvm(probe, program, expected=expected)


def test_rust_reads_as_llvm_reads_it(probe):
    need("rustc")
    Path("program.rs").write_text(RUST)
    run("rustc", "-O", "-g", "program.rs")
    assert_equals_llvm(probe, "program")


@pytest.mark.parametrize(
    "change",
    [
        "--compress-debug-sections=zlib",
        "--compress-debug-sections=zlib-gnu",
        "--compress-debug-sections=zstd",
        "--remove-section=.debug_aranges",
    ],
)
def test_repacked_data_reads_the_same(probe, program, change):
    expected = llvm(program, addresses_in(program))
    if run("objcopy", change, program, status=None).returncode:
        pytest.skip(f"objcopy lacks {change}")
    assert_equals_llvm(probe, program, expected=expected)


def test_a_separate_debug_file_reads_the_same(probe, program):
    expected = llvm(program, addresses_in(program))
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, "program.debug")
    run("objcopy", "--strip-debug", "--add-gnu-debuglink=program.debug", program)
    assert_equals_llvm(probe, program, expected=expected)


def share_with_dwz(program, name, *options):
    need("dwz")
    shutil.copy(program, "twin")
    run("dwz", *options, "-m", "shared.debug", "-M", name, program, "twin")


@pytest.mark.parametrize("name", ["shared.debug", "/moved/away/shared.debug"])
@pytest.mark.parametrize("options", ["", "--dwarf-5"])
def test_data_that_dwz_moved_to_a_shared_file_reads_the_same(probe, program, name, options):
    expected = llvm(program, addresses_in(program))
    share_with_dwz(program, name, *options.split())
    run("objcopy", "--compress-debug-sections", "shared.debug")
    assert_equals_llvm(probe, program, expected=expected)


def test_a_shared_file_that_is_a_fifo_is_not_read(probe, program):
    share_with_dwz(program, "shared.debug")
    os.remove("shared.debug")
    os.mkfifo("shared.debug")
    assert len(ours(probe, program, addresses_in(program))) > 100


def test_without_its_dwo_file_a_program_still_has_lines(probe):
    run("cc", "-O1", "-g", "-gsplit-dwarf", "-c", FIXTURES / "snapshots.c", "-o", "program.o")
    run("cc", "program.o", "-o", "program")
    os.remove("program.dwo")
    os.mkfifo("program.dwo")
    (((file, line, *_),),) = ours(probe, "program", [functions("program")["outer"][0]])
    assert Path(file).read_text().splitlines()[line - 2] == "KEEP void outer(int in_handler)"


def test_a_section_that_claims_a_huge_size_is_not_inflated(probe, program):
    run("objcopy", "--compress-debug-sections=zlib", program)
    rows = (line.split("]")[-1].split() for line in run("readelf", "-SW", program).stdout.splitlines())
    offset = next(int(row[3], 16) for row in rows if row[:1] == [".debug_info"])
    data = bytearray(program.read_bytes())
    struct.pack_into("<Q", data, offset + 8, 1 << 44)
    program.write_bytes(data)
    assert ours(probe, program, [functions(program)["main"][0]]) == [[("", 0, 0, 0)]]


def test_damaged_debug_data_costs_no_sample(probe, program):
    addresses, whole, generator = addresses_in(program)[:300], program.read_bytes(), random.Random(2)
    rows = (line.split("]")[-1].split() for line in run("readelf", "-SW", program).stdout.splitlines())
    sections = [(int(row[3], 16), int(row[4], 16)) for row in rows if row and row[0].startswith(".debug_")]
    for offset, size in sections * 2:
        data = bytearray(whole)
        for _ in range(20):
            data[offset + generator.randrange(size)] = generator.randrange(256)
        program.write_bytes(data)
        recording = local_recording()
        map_program(recording, program)
        for address in addresses:
            recording.sample(PID, ip=BASE + address)
        assert perfhost("jsonl", "--lines", "-i", recording.write()).count("\n") == len(addresses)
