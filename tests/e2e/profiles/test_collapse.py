"""collapse: its lines, its weights and its choice of event."""

import random
from collections import Counter
from pathlib import Path

import pytest
from perfdata import USUAL
from profile_support import BASE, HOSTILE, SIZE, Story, clock, cycles, faults, library, record_phases
from support import PERFHOST, compile_c, folded, need_own_files, need_recording, perf, perfhost, refusal, run

STACKCOLLAPSE = Path("/usr/lib/perf-core/scripts/python/stackcollapse.py")


def collapse(story, *options):
    return perfhost("collapse", *story.input(), *options)


def test_equal_stacks_share_a_line_that_starts_at_the_root():
    story = Story().at("main;parse;lex", 3).at("main;emit").at("main;parse;lex")
    assert collapse(story) == "app;main;emit 1\napp;main;parse;lex 4\n"


def test_lines_are_in_the_order_of_their_text():
    # Some of these sort before the semicolon that ends a shorter name, and some after.
    names = ["a", "a0", "a:b", "a<b", "a b", "ab", "a.b", "b", "é"]
    chance, story, expected = random.Random(1), Story(names=names), Counter()
    for _ in range(2000):
        stack = chance.choices(names, k=chance.randint(1, 4))
        story.at(stack)
        expected[";".join(["app", *stack])] += 1
    assert collapse(story) == "".join(f"{stack} {expected[stack]}\n" for stack in sorted(expected))


@pytest.mark.parametrize(
    "flags",
    ["", "--include-pid", "--include-tid", "--include-pid --include-tid", "--no-comm", "--kernel", "--tidy-java"],
)
def test_each_flag_gives_the_text_of_perfs_script(flags):
    if not STACKCOLLAPSE.exists():
        pytest.skip("perf has no stackcollapse.py")
    need_own_files(10)
    java = "Ljava/util/Map;.<init>(Ljava/lang/String;)V"
    story = Story(names=["main", "parse", java])
    story.thread(11, "pool 12 x")
    story.at("main;parse", 2).at(["main", java], tid=11).at("main;k:syscall;k:schedule").at(["main", 0x1234], tid=11)
    theirs = perf("script", *story.input(), "--no-demangle", "--no-inline", "-s", STACKCOLLAPSE, "--", *flags.split())
    assert len(theirs.splitlines()) == 4
    assert collapse(story, "--no-demangle", *flags.split()) == theirs


def test_tidy_java_keeps_the_l_of_a_name_that_is_no_class():
    assert collapse(Story(names=["LZ4_compress"]).at("LZ4_compress"), "--tidy-java") == "app;LZ4_compress 1\n"


def test_a_tid_without_the_comm_is_wrong_usage():
    assert "--no-comm" in refusal("collapse", *Story().input(), "--no-comm", "--include-tid", status=2)


def test_a_sample_without_a_call_chain_folds_to_its_own_symbol():
    assert collapse(Story(clock(fields=USUAL)).at("main;lex", 2)) == "app;lex 2\n"


def test_an_address_without_a_name_is_kept():
    assert collapse(Story().at(["main", BASE + SIZE - 1, 0x1234])) == "app;main;[unknown];[unknown] 1\n"


@pytest.mark.parametrize(("labels", "caller"), [(False, "first"), (True, "second")])
def test_a_last_call_names_its_function_but_assembly_runs_on_into_the_next_label(labels, caller):
    story = Story(offsets=library(["first", "second", "callee"], labels))
    assert collapse(story.at([BASE + story.offsets["second"], "callee"])) == f"app;{caller};callee 1\n"


def test_a_sample_has_the_comm_of_its_time():
    story = Story().at("main")
    story.comm(10, "renamed")
    assert collapse(story.at("main", 2)) == "app;main 1\nrenamed;main 2\n"


def test_no_name_can_break_a_line_or_add_a_frame():
    story = Story(names=HOSTILE)
    story.comm(10, "a;b\nc d")
    frames = '</script><b>bold;<!--<script>;quote"back\\slash;new?line:semi;bad\ufffd;&amp:\uffff;日本語'
    assert collapse(story.at(HOSTILE)) == f"a:b?c_d;{frames} 1\n"


def test_the_weight_is_the_period_where_periods_differ():
    story = Story().at("lex", 9, period=1).at("emit", period=1_000_000)
    assert collapse(story) == "app;emit 1000000\napp;lex 9\n"
    assert collapse(story, "--weight", "samples") == "app;emit 1\napp;lex 9\n"
    assert collapse(Story().at("lex", period=1).at("lex", period=3)) == "app;lex 4\n"
    story = Story().at("lex", 9, period=250).at("emit", period=250)
    assert collapse(story) == "app;emit 1\napp;lex 9\n"
    assert collapse(story, "--weight", "period") == "app;emit 250\napp;lex 2250\n"
    assert collapse(story, "-i", Story().at("lex", period=1000).write("other.data")) == "app;emit 250\napp;lex 3250\n"


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [(clock("cpu-clock"), clock("cpu-clock:ppp"), 3), (clock("cpu-clock:u"), clock("task-clock:uppp"), 3),
     (cycles("cycles:P"), cycles("cpu/cycles/P"), 3), (clock("cpu-clock"), clock("cpu-clock:u"), 2)],
)  # fmt: skip
def test_events_that_measure_the_same_add_up_across_recordings(first, second, total):
    other = Story(second).at("lex").write("other.data")
    assert collapse(Story(first).at("lex", 2), "-i", other) == f"app;lex {total}\n"


def test_two_clocks_of_one_recording_are_not_added():
    assert collapse(Story(clock("cpu-clock"), clock("task-clock")).at("lex", 3).at("lex", 2, event=1)) == "app;lex 3\n"


def test_code_without_a_name_can_be_called_after_its_module():
    story = Story().at(["main", BASE + SIZE - 1])
    assert collapse(story, "--name-by-module") == "app;main;[app.so] 1\n"


def test_a_sum_of_periods_does_not_wrap():
    assert collapse(Story().at("lex", 3, period=2**63), "--weight", "period") == f"app;lex {2**64 - 1}\n"


def test_the_event_with_the_most_samples_is_shown_and_the_others_are_named():
    story = Story(faults(), clock()).at("lex", 5).at("emit", 25, event=1)
    done = run(PERFHOST, "collapse", *story.input())
    assert done.stdout == "app;emit 25\n"
    assert "leaves out page-faults (5 samples)" in done.stderr and "--event page-faults" in done.stderr
    assert "page-faults" in refusal("collapse", *story.input(), "--strict")
    chosen = run(PERFHOST, "collapse", *story.input(), "--event", "page-faults")
    assert (chosen.stdout, chosen.stderr) == ("app;lex 5\n", "")


@pytest.mark.parametrize(
    ("spelling", "joined"), [("cycles/", "cycles"), ("cycles/P", "cycles:P"), ("cycles:u/", "cycles:u")]
)
def test_the_halves_of_a_hybrid_event_are_one(spelling, joined):
    story = Story(cycles(f"cpu_atom/{spelling}"), cycles(f"cpu_core/{spelling}"), faults())
    story.at("lex", 2).at("lex", 3, event=1).at("emit", 4, event=2)
    assert collapse(story) == "app;lex 5\n"
    story.at("emit", 4, event=2)
    assert f"--event {joined}\n" in run(PERFHOST, "collapse", *story.input()).stderr
    assert collapse(story, "--event", joined) == "app;lex 5\n"


def test_different_events_of_a_hybrid_cpu_stay_apart():
    story = Story(cycles("cpu_atom/cycles/"), cycles("cpu_core/instructions/", config=1))
    assert collapse(story.at("lex", 2).at("lex", 3, event=1)) == "app;lex 3\n"


def test_an_empty_result_is_explained():
    done = run(PERFHOST, "collapse", *Story().input())
    assert done.stdout == "" and "no sample" in done.stderr


def test_stacks_that_were_cut_can_be_marked():
    story = Story().at("main;parse;lex").at("main")
    assert collapse(story, "--max-stack", 2, "--mark-truncated") == "app;[truncated];parse;lex 1\napp;main 1\n"


def test_inlined_functions_are_frames_unless_the_host_is_told_otherwise():
    path = record_phases("-g")
    for options, ending in (([], "main;work;step;spin"), (["--no-inline"], "main;work;spin")):
        assert folded(perfhost("collapse", "-i", path, *options)).most_common(1)[0][0].endswith(ending)


def test_a_live_run_records_call_chains():
    need_recording()
    program = compile_c("phases.c", "phases", "-O0", "-fno-omit-frame-pointer")
    assert folded(perfhost("collapse", "--", program)).most_common(1)[0][0].endswith("main;work;step;spin")
