"""pprof, as `go tool pprof` and Go's compiler read it."""

import os
import re
from pathlib import Path

import pytest
from profile_support import BASE, BUILD_ID, HOSTILE, MS, SIZE, Story, clock, cycles, faults, record_phases, wall_story
from support import FIXTURES, compile_c, need, perfhost, record, run

# Go builds pprof when it is first used, so it keeps the user's cache, and does not get an empty one for each test.
ENVIRONMENT = dict(os.environ)


def go(*words):
    need("go")
    return run("go", *words, env=ENVIRONMENT, timeout=900)


def pprof(*options):
    done = go("tool", "pprof", "-symbolize=none", *options, "out.pb.gz")
    return done.stdout


def export(story, *options):
    perfhost("pprof", *story.input(), *options, "-o", "out.pb.gz")


def flat(*options):
    """The first column of -top, by function."""
    rows = pprof("-top", "-nodefraction=0", *options).partition("cum%\n")[2].splitlines()
    return {name: value for value, *_, name in (row.split(None, 5) for row in rows) if value != "0"}


def test_there_is_a_count_of_samples_and_a_value_for_each_event():
    export(Story(faults(), clock()).at("main;emit", 2, period=7).at("main;lex", 3, event=1, period=MS))
    assert "\nsamples/count cpu/nanoseconds[dflt] page-faults/count\n" in pprof("-raw")
    assert flat() == {"lex": "3ms"}
    assert flat("-sample_index=samples") == {"lex": "3"}
    assert flat("-sample_index=page-faults") == {"emit": "14"}


def test_the_halves_of_a_hybrid_event_share_a_value():
    export(
        Story(cycles("cpu_core/cycles/"), cycles("cpu_atom/cycles/")).at("lex", period=5).at("lex", event=1, period=6)
    )
    assert flat("-sample_index=cycles") == {"lex": "11"}


def test_the_weight_chooses_the_default_value():
    export(Story().at("lex", 2, period=MS), "--weight", "samples")
    assert flat() == {"lex": "2"}


def test_stacks_run_from_the_leaf_and_keep_addresses_without_names():
    export(Story().at([0x1234, "main", BASE + SIZE - 8, "lex", "k:syscall"]))
    trace = pprof("-traces").split("-+-")[1].splitlines()
    assert [line.split()[-1] for line in trace[-6:-1]] == ["syscall", "lex", "[app.so]", "main", "[unknown]"]


def test_samples_have_their_threads_as_labels():
    story = Story()
    story.thread(11, "io")
    export(story.at("lex", 2).at("lex", 3, tid=11).at("emit", tid=11), "--weight", "samples")
    assert flat("-tagfocus=thread=io") == {"lex": "3", "emit": "1"}
    assert flat("-tagfocus=tid=10") == {"lex": "2"}
    assert flat("-tagfocus=pid=10") == {"lex": "5", "emit": "1"}


def test_a_mapping_has_its_build_id_and_gives_back_the_offset_in_the_file():
    story = Story().at("main;lex")
    export(story)
    raw = pprof("-raw")
    start = int(re.search(rf"^1: (0x\w+)/0x\w+/0x0 {story.module} {BUILD_ID.hex()} \[FN\]", raw, re.M)[1], 16)
    offsets = {name: int(address, 16) - start for address, name in re.findall(r"(0x\w+) M=1 (\w+)", raw)}
    assert offsets == {"lex": story.offsets["lex"] + 4, "main": story.offsets["main"] + 3}


def test_wall_time_tells_the_states_apart():
    story = wall_story().at("lex", 3, period=MS)
    story.sleep("nap", 2000, 2100)
    story.sleep("lex", 2200, 2207, preempted=True)
    export(story, "--weight", "wall", "--include-preempted")
    assert flat() == {"nap": "100ms", "lex": "3ms", "[waiting for a CPU]": "7ms"}
    assert flat("-tagfocus=state=preempted") == {"[waiting for a CPU]": "7ms"}
    assert flat("-sample_index=samples") == {"lex": "3"}


def test_every_name_is_valid_utf8():
    export(Story(names=HOSTILE).at(HOSTILE))
    raw = pprof("-raw")
    assert all(name.replace("\udcff", "\ufffd") in raw for name in HOSTILE)


def test_a_recording_without_samples_gives_a_valid_profile():
    export(Story())
    assert "samples/count" in pprof("-raw")


@pytest.mark.parametrize("chains", ["fp", "dwarf"])
def test_lines_and_inlines_come_from_the_debug_data(chains):
    perfhost("pprof", "-i", record_phases("--call-graph", chains), "-o", "out.pb.gz")
    source = (FIXTURES / "phases.c").read_text().splitlines()

    def line(text):
        return next(number for number, content in enumerate(source, 1) if content.endswith(text))

    inlined = rf"step \S*phases.c:{line(' spin();')}\b.* s={line('step(void)')}\b.*\n"
    holder = rf" +work \S*phases.c:{line(' step();')}\b.* s={line('work(void)')}\b"
    assert re.search(inlined + holder, pprof("-raw"))
    assert pprof("-top").startswith("File: phases\n")


def test_gos_compiler_finds_the_hot_call_of_a_stripped_program():
    Path("go.mod").write_text("module hot\n\ngo 1.21\n")
    Path("main.go").write_text((FIXTURES / "hot_call.go").read_text())
    go("build", "-ldflags=-s -w", "-o", "hot")
    perfhost("pprof", "-i", record("cpu-clock:u", "-g", "./hot"), "-o", "default.pgo")
    assert "inlining call to mix" not in go("build", "-pgo=off", "-gcflags=-m").stderr
    assert "inlining call to mix" in go("build", "-pgo=default.pgo", "-gcflags=-m").stderr


def test_disasm_puts_the_samples_on_the_function_that_ran():
    Path("app.c").write_text(
        "volatile long sum;\n"
        "__attribute__((noinline, aligned(4096))) void hot(long n) { while (n--) sum += n; }\n"
        "__attribute__((noinline, aligned(4096))) void never(long n) { while (n--) sum ^= n; }\n"
        "int main(int count, char **words) { count > 5 ? never(count) : hot(200000000); }\n"
    )
    app = compile_c(Path("app.c").resolve(), "app", "-fno-toplevel-reorder", "-Wl,-z,separate-code")
    perfhost("pprof", "-i", record("cpu-clock:u", app), "-o", "app.pb.gz")
    assert re.findall(r"^ROUTINE =+ (\w+)", go("tool", "pprof", "-disasm=hot|never", "app.pb.gz").stdout, re.M) == [
        "hot"
    ]
