"""The ABI's headers stand alone, equal their Rust mirror, and only ever grow."""

import os
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import ROOT, need, run

sys.path.append(str(ROOT / "scripts"))
import abi_baseline  # noqa: E402

ABI, MIRROR = ROOT / "abi", ROOT / "sdk/rust/src/sys"
COMPILERS = ["cc", "aarch64-linux-gnu-gcc"]


def need_in_ci(*programs):
    """The ABI's promises rest on these comparisons, so CI may not skip them."""
    missing = [program for program in programs if not shutil.which(program)]
    assert not (missing and os.environ.get("CI")), f"install {missing}"
    need(*programs)


def edited(original, file, old, new):
    """A copy of a folder, with one change in one file."""
    copy = Path(shutil.copytree(original, original.name)).resolve()
    text = (copy / file).read_text()
    assert re.search(old, text, re.S), f"{file} no longer has {old}"
    (copy / file).write_text(re.sub(old, new, text, count=1, flags=re.S))
    return copy


@pytest.mark.parametrize("compiler, language, standard", [
    ("gcc", "c", "c11"), ("clang", "c", "c11"), ("g++", "c++", "c++11"), ("clang++", "c++", "c++20"),
])  # fmt: skip
def test_each_header_compiles_alone_and_twice(compiler, language, standard):
    need(compiler)
    sources = []
    for number, header in enumerate(sorted(ABI.rglob("*.h"))):
        sources.append(Path(f"{number}.txt"))
        sources[-1].write_text(f"#include <{header.relative_to(ABI)}>\n" * 2)
    assert len(sources) > 10
    warnings = ("-pedantic-errors", "-Wall", "-Wextra", "-Wconversion", "-Werror")
    run(compiler, f"-std={standard}", *warnings, "-fsyntax-only", "-I", ABI, "-x", language, *sources)


def test_no_struct_has_padding_that_a_later_member_could_hide_in():
    need("gcc")
    run("gcc", "-Wpadded", "-Werror", "-fsyntax-only", "-x", "c", ABI / "perfhost/abi.h", ABI / abi_baseline.LIBRARY)


def check_baseline(abi, *options, status):
    need_in_ci("abidw", "abidiff")
    return run(ROOT / "scripts/abi-baseline", "--abi", abi, *options, status=status).stderr


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_abi_has_only_grown_since_its_baseline(compiler):
    need(compiler)
    assert check_baseline(ABI, "--check", "--cc", compiler, status=0) == ""


# The header, a pattern in it, its replacement, and a word of the report.
BREAKS = {
    "reordered fields": ("abi/sample.h", r"int32_t pid;(\s+)int32_t tid;", r"int32_t tid;\1int32_t pid;", "pid"),
    "a wider type": ("abi/sample.h", r"uint16_t weight3;", "uint32_t weight3;", "weight3"),
    "another type of the same size": ("abi/sample.h", r"int32_t cpu;", "uint32_t cpu;", "cpu"),
    "another kind of id": ("abi/names.h", r"ph_comm_id comm;", "ph_thread_id comm;", "comm"),
    "a changed typedef": ("abi/base.h", r"uint32_t ph_stack_id", "int32_t ph_stack_id", "ph_stack_id"),
    "a renamed field": ("abi/records.h", r"uint64_t inode;", "uint64_t node;", "inode"),
    "a removed slot": ("abi/plugin.h", r"ph_status \(\*throttle\)[^;]*;", "", "throttle"),
    "a removed later slot": ("abi/plugin.h", r"ph_status \(\*run\)[^;]*;", "", "run"),
    "an inserted slot": ("abi/plugin.h", r"(ph_status \(\*save\))", r"void (*early)(void); \1", "early"),
    "a break beside an append": ("abi/sample.h", r"uint64_t ip;(.*)\} ph_s", r"double ip;\1 long a; } ph_s", "ip"),
    "a changed parameter": ("abi/host.h", r"uint32_t bit", "uint64_t bit", "feature"),
    "another parameter": ("abi/host.h", r"\*event_count\)\(ph_host \*host", r"\g<0>, uint32_t more", "event_count"),
    "a changed result": ("abi/trace.h", r"uint64_t \(\*read_integer", "int64_t (*read_integer", "read_integer"),
    "a lost const": ("abi/records.h", r"const char \*path;", "char *path;", "path"),
    "a changed constant": ("abi/base.h", r"PH_STOP 1", "PH_STOP 3", "PH_STOP"),
    "a removed constant": ("abi/sample.h", r"#define PH_MODE_USER 2", "", "PH_MODE_USER"),
    "another entry name": ("abi/plugin.h", r'"perfhost_plugin"', '"perfhost_entry"', "PH_ENTRY_NAME"),
    "growth of a struct without a size": ("abi/sample.h", r"\} ph_branch;", "uint64_t more; } ph_branch;", "more"),
    "growth of a processed header": ("abi/records.h", r"\} ph_processed_file", r"uint64_t more; \g<0>", "more"),
    "a change to new_script": ("new_script.h", r"int size,", "long size,", "process_event_raw_data"),
    "a change to the library": ("counters.h", r"api\(void\)", "api(int version)", "perfhost_counter_api"),
    "reordered options": ("abi/reader.h", r"\*pid;(\s+const char )\*tid;", r"*tid;\1*pid;", "pid"),
    "a changed signature": ("abi/reader.h", r"const char \*path,", "int descriptor,", "ph_recording_open"),
    "a removed function": ("abi/reader.h", r"void ph_recording_close\([^;]*;", "", "ph_recording_close"),
    "a changed kind of record": ("abi/reader.h", r"ph_lost_record \*lost", "ph_task_record *lost", "lost"),
}
APPENDS = {
    "a field": ("abi/sample.h", r"\} ph_sample;", "uint64_t later; } ph_sample;"),
    "a slot": ("abi/plugin.h", r"\} ph_script;", "ph_status (*later)(void *state); } ph_script;"),
    "a member of an option": ("abi/plugin.h", r"\} ph_option;", "const char *later; } ph_option;"),
    "a service with a new type": ("abi/host.h", r"\n\};", "struct ph_new *(*later)(void); }; typedef struct ph_new "
                                  "{ uint32_t size; } ph_new;"),
    "a constant": ("abi/sample.h", r"#define PH_MODE_UNKNOWN", r"#define PH_FIELD_LATER (1ULL << 63)\n\g<0>"),
    "a function": ("abi/reader.h", r"void ph_recording_close", r"int ph_recording_later(void); \g<0>"),
    "an option of the reader": ("abi/reader.h", r"\} ph_read_options;", r"const char *later; \g<0>"),
    "a kind of record": ("abi/reader.h", r"\} ph_record_data;", r"const ph_frame *later; \g<0>"),
    "the minor version": ("abi/base.h", r"PH_ABI_MINOR \d+", "PH_ABI_MINOR 999"),
}  # fmt: skip


@pytest.mark.parametrize("change", BREAKS)
def test_the_baseline_catches(change):
    header, old, new, named = BREAKS[change]
    report = check_baseline(edited(ABI, f"perfhost/{header}", old, new), "--check", status=1)
    assert named in report and "Only append" in report


@pytest.mark.parametrize("change", APPENDS)
def test_the_baseline_lets_one_append(change):
    header, old, new = APPENDS[change]
    assert check_baseline(edited(ABI, f"perfhost/{header}", old, new), "--check", status=0) == ""


def test_a_retaken_baseline_holds_the_append():
    grown = edited(ABI, "perfhost/abi/sample.h", *APPENDS["a field"][1:])
    check_baseline(grown, status=0)
    shutil.copy(ABI / "perfhost/abi/sample.h", grown / "perfhost/abi")
    assert "later" in check_baseline(grown, "--check", status=1)


def test_the_baseline_is_retaken_after_a_break_only_by_force():
    broken = edited(ABI, "perfhost/abi/base.h", r"PH_STOP 1", "PH_STOP 3")
    check_baseline(broken, status=1)
    assert (broken / "baseline.i").read_text() == (ABI / "baseline.i").read_text()
    check_baseline(broken, "--force", status=0)
    check_baseline(broken, "--check", status=0)


@pytest.mark.parametrize("old, new, named", [
    (r"(ph_status \(\*fork\)[^;]*;)(\s+)(ph_status \(\*exit\)[^;]*;)", r"\3\2\1", "fork"),
    (r"uint64_t size, uint32_t version", "uint64_t size, uint64_t version", "merge"),
    (r"uint64_t needs;(\s+)uint64_t wants;", r"uint64_t wants;\1uint64_t needs;", "needs"),
    (*APPENDS["a slot"][1:], "its end"),
])  # fmt: skip
def test_the_c_sdk_does_not_compile_once_it_drifts_from_the_abi(old, new, named):
    abi = edited(ABI, "perfhost/abi/plugin.h", old, new)
    words = ("-fsyntax-only", "-I", abi, "-x", "c", ROOT / "sdk/c/include/perfhost/sdk/declare.h")
    assert f"differs from the ABI at {named}" in run("cc", *words, status=1).stderr


def facts(headers, compiler):
    """Every size, offset, type, signature and number in the headers, one a line, as the compiler sees them."""
    corpus = ElementTree.fromstring(abi_baseline.dump(headers, compiler))
    types = {node.get("id"): node for node in corpus.iter() if node.get("id")}

    def spell(reference, attribute="type-id"):
        node = types[reference.get(attribute)]
        match node.tag:
            case "pointer-type-def":
                return f"{spell(node)} *"
            case "qualified-type-def":
                return " ".join([spell(node), *(word for word in ("const", "volatile") if node.get(word))])
            case "array-type-def":
                return f"{spell(node)}[{node.find('subrange').get('length')}]"
            case "function-type":
                return f"({', '.join(map(spell, node.findall('parameter')))}) -> {spell(node.find('return'))}"
        return node.attrib["name"]

    lines = {f"{name} = {value}" for name, value in abi_baseline.constants(corpus).items()}
    lines |= {f"typedef {node.get('name')}: {spell(node)}" for node in corpus.iter("typedef-decl")}
    lines |= {f"{node.get('name')}: {spell(node)}" for node in corpus.iterfind("abi-instr/var-decl")}
    for name, struct in (abi_baseline.structs(corpus) | abi_baseline.unions(corpus)).items():
        lines.add(f"{name} has {struct.get('size-in-bits')} bits")
        for member in struct.findall("data-member"):
            field = member.find("var-decl")
            lines.add(f"{name}.{field.get('name')} at {member.get('layout-offset-in-bits', 0)}: {spell(field)}")
    return lines


def generated_header(mirror):
    """cbindgen writes only the types that it is told of, and leaves out constants that are strings."""
    source = "".join(file.read_text() for file in mirror.glob("*.rs"))
    names = re.findall(r"pub (?:struct|type) (\w+)", source)
    strings = "".join(
        f"#define {name} {text}\n" for name, text in re.findall(r'pub const (\w+): &str = (".*");', source)
    )
    # The host and its tables point to each other, and cbindgen declares neither ahead.
    settings = f'language = "C"\nusize_is_size_t = true\nheader = "struct ph_host;"\ntrailer = """{strings}"""\n'
    Path("cbindgen.toml").write_text(f"{settings}[export]\ninclude = {names}\n")
    run("cbindgen", "--quiet", "--config", "cbindgen.toml", "--output", "generated.h", mirror / "mod.rs")
    return Path("generated.h").resolve()


def differences(abi, mirror, compiler="cc"):
    need_in_ci("cbindgen", "abidw")
    need(compiler)
    in_c = facts([abi / "perfhost/abi.h", abi / abi_baseline.LIBRARY], compiler)
    in_rust = facts([generated_header(mirror)], compiler)
    assert {"ph_sample.ip at 256: uint64_t", "PH_ERROR = -1"} <= in_c & in_rust
    return sorted([*(f"C: {line}" for line in in_c - in_rust), *(f"Rust: {line}" for line in in_rust - in_c)])


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_rust_mirror_equals_the_headers(compiler):
    assert differences(ABI, MIRROR, compiler) == []


@pytest.mark.parametrize("header, old, new, named", [
    *(BREAKS[change] for change in ("reordered fields", "a changed parameter", "a lost const", "a changed constant",
                                    "another entry name")),
    (*APPENDS["a slot"], "later"),
    (*APPENDS["a constant"], "LATER"),
])  # fmt: skip
def test_the_comparison_catches_a_change_to_the_headers(header, old, new, named):
    found = differences(edited(ABI, f"perfhost/{header}", old, new), MIRROR)
    assert any(line.startswith("C: ") and named in line for line in found)


@pytest.mark.parametrize("file, old, new, expected", [
    ("sample.rs", r"pub cpu: i32", "pub cpu: u32", r"Rust: ph_sample.cpu at \d+: uint32_t"),
    ("sample.rs", r"pub weight2: u16,", "", r"C: ph_sample.weight2 .*"),
    ("host.rs", r"bit: u32", "bit: u64", r"Rust: ph_host.feature at \d+: \(ph_host \*, uint64_t, .*"),
    ("base.rs", r"PH_STOP: ph_status = 1", "PH_STOP: ph_status = 3", r"Rust: PH_STOP = 3"),
    ("reader.rs", r"path: \*const", "path: *mut", r"Rust: abi_ph_recording_open: \(char \*, .*"),
    ("reader.rs", r"lost: \*const ph_lost", "lost: *const ph_task", r"Rust: ph_record_data.lost .*"),
    ("names.rs", r"#\[repr\(C\)\]", "", r"C: ph_thread has \d+ bits"),
])  # fmt: skip
def test_the_comparison_catches_a_change_to_the_mirror(file, old, new, expected):
    assert any(re.fullmatch(expected, line) for line in differences(ABI, edited(MIRROR, file, old, new)))
