"""Which symbol an address in an ELF file gets, against readelf, objdump and perf."""

import random
import re
from pathlib import Path

import pytest
import symbol_support
from perf_text import is_among_folded
from support import FIXTURES, assert_same, compile_c, need, perf_version, run
from symbol_support import (
    UNKNOWN,
    address_of,
    build_id,
    file_offset,
    offset_of,
    perf_names,
    sampling,
    sections,
)

probe = symbol_support.probe

CROSS = "aarch64-linux-gnu-"
LAYOUTS = {
    "pie": ("", []),
    "no-pie": ("", ["-no-pie"]),
    "static": ("", ["-static"]),
    "ibt": ("", ["-fcf-protection", "-Wl,-z,ibtplt"]),
    "now": ("", ["-Wl,-z,now", "-rdynamic"]),
    "lld": ("", ["-fuse-ld=lld"]),
    "mold": ("", ["-fuse-ld=mold"]),
    "arm64": (CROSS, []),
    "arm64-bti": (CROSS, ["-no-pie", "-mbranch-protection=standard", "-Wl,-z,force-bti,-z,pac-plt"]),
}


def build(layout):
    prefix, flags = LAYOUTS[layout]
    need(prefix + "gcc", prefix + "objdump", *(["ld." + layout] if layout in ("lld", "mold") else []))
    run(prefix + "gcc", "-O1", "-fno-builtin", FIXTURES / "symbol_calls.c", "-o", "program", *flags)
    return Path("program")


def spread(path, most=4000):
    """Offsets all over a file's code and a little beyond, and densely in the small sections."""
    chosen = random.Random(1)
    spans = (range(offset - 2, offset + size + 8) for _, offset, size in sections(path).values())
    return [offset for span in spans for offset in chosen.sample(span, min(most, len(span)))]


def assert_perfs_names(path, offsets, ours, theirs, share=1 / 3):
    """perf's names, but where it is wrong: in the PLT, at a label inside a function, outside its symbol's section, for
    a Rust name that it leaves mangled, and for folded functions."""
    spans = [range(at, at + size) for name, (_, at, size) in sections(path).items() if "plt" not in name]

    def is_comparable(offset, name):
        start = offset - int(name.rpartition("+")[2], 16) if name != UNKNOWN else offset
        is_wrong = name.startswith(("__wrap_main", "__syscall_cancel_arch_")) or re.search(
            r"^_R|\.llvm\.|\$u7b\$|::h[0-9a-f]{16}\+", name
        )
        return not is_wrong and any(offset in span and start in span for span in spans)

    pairs = [row[1:] for row in zip(offsets, ours, theirs, strict=True) if is_comparable(row[0], row[2])]
    assert len(pairs) > len(offsets) * share
    single = [pair for pair in pairs if not is_among_folded(*pair)]
    assert len(single) > 0.9 * len(pairs)
    assert_same(*map(list, zip(*single, strict=True)))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_names_are_perfs_for_each_linker(probe, layout):
    program = build(layout)
    path = sampling(program, spread(program), build_id(program)).write()
    theirs = perf_names(path)
    assert any(name.startswith("main+") for name in theirs) or layout == "static"
    assert_perfs_names(program, spread(program), probe(path).right, theirs)


@pytest.mark.parametrize("name", ["libc.so.6", "libstdc++.so.6", "libm.so.6", "libgcc_s.so.1"])
def test_names_are_perfs_in_the_systems_libraries(probe, name):
    library = Path(run("cc", f"-print-file-name={name}").stdout.strip()).resolve()
    if not library.exists():
        pytest.skip(f"{name} is not installed")
    path = sampling(library, spread(library, 10000), build_id(library)).write()
    # Some builds of perf demangle with a library that always adds the parameters.
    plain = ["--no-demangle"] * any("::_M_replace(" in name for name in perf_names(path))
    ours, theirs = probe(path, *plain), perf_names(path, *plain)
    assert len(set(theirs)) > 1000
    assert_perfs_names(library, spread(library, 10000), ours.right, theirs)


def tangled_library(seed):
    """Assembly with aliases, labels and overlaps of every binding and type."""
    chosen = random.Random(seed)
    lines = [".text", "base: .fill 4096"]
    for number in range(400):
        name = chosen.choice(["", "_", "__", "SyS", "x" * chosen.randrange(3)]) + f"f{number}"
        name = chosen.choice([name, name, f"_Z{len(name)}{name}v"])
        lines.append(f".set {name}, base + {chosen.randrange(250) * 16}")
        lines.append(chosen.choice([f".globl {name}", f".weak {name}", f".globl {name}; .hidden {name}", ""]))
        lines.append(chosen.choice([f".type {name}, %function"] * 3 + [f".type {name}, %object", ""]))
        lines.append(f".size {name}, {chosen.choice([0, 0, 4, 16, 16, 16, 40, 200])}")
    Path("tangle.s").write_text("\n".join(lines) + "\n")
    run("cc", "-shared", "-nostdlib", "-Wa,--noexecstack", "tangle.s", "-o", "tangle.so")
    return Path("tangle.so")


@pytest.mark.parametrize("seed", range(6))
def test_of_overlapping_symbols_the_innermost_that_readelf_lists_is_named(probe, seed):
    library = tangled_library(seed)
    if seed == 5:
        run("strip", library)
    rows = re.findall(r"\d+: (\w+) +(\d+) \w+ +\w+ +\w+ +\d+ (\w*f\d+v?)$", run("readelf", "-sW", library).stdout, re.M)
    extents = [(int(start, 16), int(size), name) for start, size, name in rows]
    address, offset, size = sections(library)[".text"]
    ours = probe(sampling(library, range(offset, offset + size, 4)).write(), "--no-demangle").right
    checked = 0
    for at, name in zip(range(address, address + size, 4), ours, strict=True):
        if covering := [(start, each) for start, length, each in extents if start <= at < start + length]:
            innermost = max(covering)[0]
            listed, _, distance = name.partition("+0x")
            assert int(distance, 16) == at - innermost
            assert set(listed.split("|")) <= {each for start, each in covering if start == innermost}
            checked += 1
    assert checked > 500


@pytest.mark.parametrize("scheme", ["legacy", "v0"])
def test_rust_names_are_perfs(probe, scheme):
    need("rustc")
    Path("app.rs").write_text('fn main() { println!("{:?}", std::env::args().collect::<Vec<_>>()); }')
    run("rustc", *["-Csymbol-mangling-version=v0"] * (scheme == "v0"), "app.rs")
    path = sampling("app", spread("app")).write()
    ours = probe(path)
    assert any(name.startswith(("core::", "<core::")) for name in ours.names)
    # perf 6.12 demangles few of the names in a new standard library.
    share = 0.01 if perf_version() == (6, 12) else 1 / 3
    assert_perfs_names("app", spread("app"), ours.right, perf_names(path), share)


@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout != "static"])
def test_each_plt_entry_is_named_after_the_function_that_it_reaches(probe, layout):
    program = build(layout)
    code = run(LAYOUTS[layout][0] + "objdump", "--disassemble=main", program).stdout
    targets = [file_offset(program, int(target, 16)) for target in re.findall(r"\t(?:call|bl)\s+(\w+) <", code)]
    names = ["strdup@plt", "indirect@plt", "printf@plt", "free@plt"]
    assert probe(sampling(program, targets).write()).right == [name + "+0x0" for name in names]
    assert probe(sampling(program, [target + 7 for target in targets]).write()).names == names


def test_a_plt_has_only_its_own_names(probe):
    program = build("ibt")
    _, start, size = sections(program)[".plt"]
    names = probe(sampling(program, range(start, start + size, 16)).write()).names
    assert names[0] == ".plt"
    assert sorted(names[1:]) == ["indirect@plt", "printf@plt", "puts@plt", "strdup@plt"]


def test_a_static_programs_plt_names_its_indirect_functions(probe):
    program = build("static")
    _, start, size = sections(program).get(".plt") or sections(program)[".iplt"]
    assert {"indirect@plt", "strlen@plt"} <= set(probe(sampling(program, range(start, start + size, 8)).write()).names)


@pytest.mark.parametrize("layout", ["pie", "no-pie", "lld"])
def test_a_frame_has_its_link_address_and_its_code(probe, layout):
    program = build(layout)
    offset, data = offset_of(program, "main"), program.read_bytes()
    ours = probe(sampling(program, [offset, len(data) - 1, len(data)]).write())
    assert ours.link_addresses == [address_of(program, "main"), 0, 0]
    assert ours.code == [data[offset : offset + 4].hex(), data[-1:].hex(), ""]


def test_a_damaged_file_costs_only_its_names(probe):
    program = compile_c("symbol_calls.c", "program")
    offset, data, chosen = offset_of(program, "main"), program.read_bytes(), random.Random(2)
    recording = symbol_support.local_recording()
    for number in range(200):
        damaged = bytearray(data[: chosen.randrange(len(data))] if number % 10 == 0 else data)
        for _ in range(20 if number % 10 else 0):
            damaged[chosen.choice([chosen.randrange(1500), -chosen.randrange(1, 4000)])] = chosen.choice(
                [0, 1, 127, 255]
            )
        damaged = damaged.replace(b"GNU\0", b"gnu\0")  # Without a build id, each copy is read anew.
        Path(f"copy{number}").write_bytes(damaged)
        sampling(f"copy{number}", [offset, 0x1030], recording=recording)
    names = probe(recording.write()).names
    assert len(names) == 400
    assert {"main", UNKNOWN} <= set(names)
