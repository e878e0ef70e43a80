"""Identical functions that a linker or a compiler folded into one, and aliases, which look much the same."""

import json
import re
from pathlib import Path

import pytest
from perfdata import CALLCHAIN, USER, USUAL, Event
from programs import BASE, PID, functions, local_recording, map_program, stacks
from support import folded, need, perfhost, refusal, run

TWINS = """volatile long sink;
static inline __attribute__((always_inline)) void in_hot(long count) { while (count--) sink += count; }
static inline __attribute__((always_inline)) void in_never_runs(long count) { while (count--) sink += count; }
FIRST __attribute__((noinline)) void never_runs(long count) { in_never_runs(count); }
SECOND __attribute__((noinline)) void hot(long count) { in_hot(count); }
int main(int count, char **words) { if (count > 5) never_runs(count + 1); hot(count); return 0; }
"""
ALIASES = """volatile long sink;
#define ALIAS(name, of, ...) void name(void) __attribute__((alias(#of), ##__VA_ARGS__));
void take(void) { sink = 1; }
ALIAS(__libc_take, take) ALIAS(_take, take) ALIAS(grab, take, weak)
void give_v2(void) { sink = 2; }
__asm__(".symver give_v2, give@@V2");
void *malloc(unsigned long size) { return (void *)sink; }
void *my_malloc(unsigned long size) __attribute__((alias("malloc")));
"""


def build(source, *command, suffix=".c"):
    linkers = [f"ld.{word.partition('=')[2]}" for word in command if word.startswith("-fuse-ld")]
    need(command[0], *linkers)
    Path("app" + suffix).write_text(source)
    run(*command, "-g", "app" + suffix, "-o", "app")


def sample(*names):
    recording = local_recording()
    map_program(recording, "app")
    placed = functions("app")
    for name in names:
        recording.sample(PID, ip=BASE + next(start for each, (start, _) in placed.items() if re.search(name, each)))
    recording.write()


def names():
    return [stack for stack, _ in stacks()]


def icf(linker="lld", compiler="cc"):
    return compiler, "-O2", "-fno-ipa-icf", "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all"


@pytest.mark.parametrize(
    ("command", "first", "second"),
    [
        (icf("lld"), "", ""),
        (icf("gold"), "", ""),
        (icf("mold"), "", ""),
        (icf("lld"), "static __attribute__((noipa))", "__attribute__((noipa))"),
        (("cc", "-O2"), "static", "static"),
        (("cc", "-O2", "-flto"), "", ""),
        (("cc", "-O2"), "", "static"),
    ],
)
def test_folded_functions_are_listed_without_what_was_inlined_into_one(command, first, second):
    build(TWINS.replace("FIRST", first).replace("SECOND", second), *command)
    if "-fuse-ld=mold" in command and not {"hot", "never_runs"} <= set(functions("app")):
        pytest.skip("this mold keeps no symbol for a function that it folds away")
    sample("^hot")
    assert names() == ["hot|never_runs"]
    assert perfhost("script", "-F", "ip,sym,srcline").split()[1:] == ["hot|never_runs"]


def test_a_filter_takes_each_name_and_the_list():
    build(TWINS.replace("FIRST", "").replace("SECOND", ""), *icf())
    sample("^hot", "^main")
    for option in ("--symbols", "--in-stack"):
        for name in ("hot", "never_runs", "hot|never_runs"):
            assert list(folded(perfhost("collapse", option, name))) == ["app;hot|never_runs"]
        assert not perfhost("collapse", option, "in_never_runs", status=None)


def callers(name):
    return {row["function"] for row in json.loads(perfhost("report", "--callers", name, "--format", "json"))}


def sample_calls(*pairs):
    """Each is of a function and its caller, by their linkage names."""
    recording = local_recording(Event(fields=USUAL | CALLCHAIN))
    map_program(recording, "app")
    placed = functions("app")
    for callee, caller in pairs:
        ip = BASE + placed[callee][0]
        recording.sample(PID, ip=ip, callchain=[USER, ip, BASE + placed[caller][0] + 1])
    recording.write()


def test_a_report_takes_each_name_and_the_list():
    build(TWINS.replace("FIRST", "").replace("SECOND", ""), *icf())
    sample_calls(("hot", "main"), ("main", "hot"))
    for name in ("hot", "never_runs", "hot|never_runs"):
        assert callers(name) == {"main"}
        assert "main" in perfhost("report", "--callees", name)
        assert "--icf=none" in refusal("report", "--source", name)
    assert "no sample" in refusal("report", "--callers", "never")
    build(TWINS.replace("FIRST", "").replace("SECOND", ""), *icf(), "-Wl,--icf=none")
    sample("^hot")
    assert "in_hot(count)" in perfhost("report", "--source", "hot")


def test_the_bars_of_an_operator_part_no_names():
    source = """volatile long sink;
    struct A { void operator|(int), operator||(int), operator|=(int); };
    struct B { void operator|(int), operator||(int); };
    void A::operator|(int) { sink = 1; }
    void B::operator||(int) { sink = 1; }
    void A::operator||(int) { sink = 2; }
    void B::operator|(int) { sink = 2; }
    void A::operator|=(int) { sink = 3; }
    extern "C" { void one() { sink = 4; } void two() { sink = 5; } int main() {} }
    """
    build(source, *icf(compiler="g++"), suffix=".cc")
    sample_calls(("_ZN1AorEi", "one"), ("_ZN1AooEi", "two"), ("_ZN1AoREi", "main"))
    expected = {"A::operator|": "one", "B::operator||": "one", "A::operator||": "two", "B::operator|": "two"}
    for name, caller in {**expected, "A::operator|=": "main"}.items():
        assert callers(name) == {caller}
    assert "no sample" in refusal("report", "--callers", "A::operator")


def test_a_long_list_ends_with_the_number_of_the_rest():
    twins = "".join(f"long twin{number:04}(long a) {{ return 3 * a; }}\n" for number in range(300))
    build(twins + "int main(void) { return 0; }", *icf())
    sample("twin0299")
    assert names() == ["|".join(f"twin{number:04}" for number in range(8)) + "|+292"]
    assert "--symbols NAME" in refusal("report", "--callers", "twin0299")
    assert names()[0] in perfhost("report", "--symbols", "twin0299")


def test_instances_of_a_template_keep_their_line():
    source = """volatile long sink;
    struct A { static void step() { sink += 2; } };
    struct B { static void step() { sink += 2; } };
    template <class T> __attribute__((noinline)) void walk() { T::step(); }
    struct Pair { Pair(); long value; };
    Pair::Pair() : value(sink) {}
    int main() { walk<A>(); walk<B>(); }
    """
    build(source, *icf(compiler="g++"), "-fcf-protection=none", suffix=".cc")
    sample("walk", "PairC1")
    assert names() == ["walk<A>|walk<B>", "Pair::Pair"]
    text = perfhost("script", "-F", "ip,sym,srcline", "--no-demangle")
    assert text.split()[1:3] == ["_Z4walkI1AEvv|_Z4walkI1BEvv", "app.cc:4"]
    assert "T::step();" in perfhost("report", "--source", "walk<B>")


def test_instances_of_a_generic_function_keep_their_line():
    source = """#[inline(never)] pub fn mix<T: Into<u64>>(a: T) -> u64 { a.into().wrapping_mul(77) ^ 5 }
    pub struct Id(u64);
    impl From<Id> for u64 { fn from(id: Id) -> u64 { id.0 } }
    pub fn both(a: u64, b: Id) -> u64 { mix(a) + mix(b) }
    """
    flags = ("--crate-type=dylib", "-Cprefer-dynamic", "-Csymbol-mangling-version=v0", "-Copt-level=s")
    build(source, "rustc", *flags, suffix=".rs")
    sample("3mix")
    assert names() == ["app::mix::<app::Id>|app::mix::<u64>"]
    assert perfhost("script", "-F", "ip,sym,srcline").split()[-1] == "app.rs:1"


def test_functions_that_rustc_merged_are_listed():
    body = "(a: u64) -> u64 { a.wrapping_mul(77) ^ 5 }\n"
    source = "".join(f"#[inline(never)] pub fn {name}{body}" for name in ("hot", "never_runs"))
    build(source, "rustc", "-O", "--crate-type=dylib", "-Cprefer-dynamic", suffix=".rs")
    sample("3hot")
    assert names() == ["app::hot|app::never_runs"]


@pytest.mark.parametrize("linker", ["bfd", "lld", "gold", "mold"])
def test_aliases_keep_one_name(linker):
    Path("versions").write_text("V2 { global: *; };")
    build(ALIASES, "cc", "-O2", "-w", "-shared", "-fPIC", f"-fuse-ld={linker}", "-Wl,--version-script=versions")
    sample("^take", "^give_v2", "^malloc")
    take, give, malloc = names()
    assert (take, malloc) == ("take", "my_malloc") and give in ("give_v2", "give@@V2")


def test_what_gnu_ld_exports_or_hides_at_one_address_is_one_function():
    source = """volatile long sink;
    void seek(void) { sink = 1; }
    void move_to(void) __attribute__((alias("seek")));
    static void parse_body(void) { sink = 2; }
    void parse(void) __attribute__((alias("parse_body")));
    """
    for visibility, parse in (("default", "parse"), ("hidden", "parse_body")):
        build(source, "cc", "-O2", "-shared", "-fPIC", "-fuse-ld=bfd", f"-fvisibility={visibility}")
        sample("^seek", "^parse$")
        assert names() == ["move_to", parse]
