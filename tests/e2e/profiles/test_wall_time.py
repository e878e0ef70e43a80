"""--weight wall: time on the CPU and off it."""

from dataclasses import replace

import pytest
from perfdata import Event
from profile_support import (
    CHAINS,
    FREQUENCY,
    MS,
    SAMPLE_ID_ALL,
    WALL_OPTIONS,
    Story,
    clock,
    cycles,
    faults,
    record_phases,
    switches,
    wall_story,
)
from support import PERFHOST, compile_c, folded, need_recording, perfhost, refusal, run


def wall(story, *options):
    """Milliseconds by stack, and the messages."""
    done = run(PERFHOST, "collapse", "--weight", "wall", *story.input(), *options)
    return {stack: weight / MS for stack, weight in folded(done.stdout).items()}, done.stderr


def test_a_sleep_goes_to_the_stack_that_was_switched_out_beside_the_time_on_the_cpu():
    story = wall_story().at("main;lex", 3, period=MS)
    story.sleep("main;nap;k:schedule", 2000, 2100)
    story.sleep("main;nap;k:schedule", 2300, 2320)
    assert wall(story) == ({"app;main;lex": 3, "app;main;nap;schedule": 120}, "")


def test_a_wait_for_a_cpu_counts_under_a_frame_of_its_own():
    story = wall_story().at("lex", 3, period=MS)
    story.sleep("lex", 2200, 2207, preempted=True)
    assert wall(story) == wall(story, "--include-preempted") == ({"app;lex": 3, "app;lex;[waiting for a CPU]": 7}, "")
    assert wall(story, "--no-include-preempted") == ({"app;lex": 3}, "")
    assert "--weight wall" in refusal("collapse", *story.input(), "--include-preempted", status=2)


def test_threads_sleep_at_the_same_time():
    story = wall_story()
    story.thread(11, "io")
    story.sleep("main", 2000, None)
    story.sleep("nap", 2010, 2030, tid=11)
    story.switch(10, False, time=2050 * MS)
    assert wall(story)[0] == {"app;main": 50, "io;nap": 20}
    for narrowing in (["--tid", 11], ["--comms", "io"]):
        assert wall(story, *narrowing) == ({"io;nap": 20}, "")
    assert wall(story, "--time", "2.005,")[0] == {"app;main": 45, "io;nap": 20}
    assert wall(story, "--time", "2.015,2.018")[0] == pytest.approx({"app;main": 3, "io;nap": 3}, abs=1e-5)
    assert "--event" in refusal("collapse", *story.input(), "--weight", "wall", "--event", "cpu-clock", status=2)


def test_a_thread_that_never_wakes_sleeps_until_the_recording_ends():
    story = wall_story()
    story.thread(11, "io")
    story.sleep("nap", 2000, None, tid=11)
    assert wall(story.at("lex", period=MS, time=2400 * MS))[0] == {"io;nap": 400, "app;lex": 1}


def test_a_thread_that_exited_does_not_sleep():
    story = wall_story()
    story.thread(11, "io")
    story.exit(10, 11)
    story.sleep("nap", 2000, None, tid=11)
    assert wall(story.at("lex", period=MS, time=2400 * MS))[0] == {"app;lex": 1}


def test_the_idle_task_does_not_sleep():
    story = wall_story().at("lex", period=MS)
    story.switch(0, True, time=2000 * MS)
    story.switch(0, False, time=2100 * MS)
    assert wall(story) == ({"app;lex": 1}, "")


def test_a_sample_ends_a_sleep_whose_end_was_lost():
    story = wall_story()
    story.sleep("nap", 2000, None)
    story.at("lex", period=MS, time=2010 * MS).at("lex", period=MS, time=2900 * MS)
    assert wall(story)[0] == {"app;nap": 10, "app;lex": 2}


def test_a_switch_without_a_sample_does_not_borrow_an_earlier_stack():
    story = wall_story()
    story.sleep("nap", 2000, 2010)
    story.sleep(None, 2020, 2050)
    assert wall(story)[0] == {"app;nap": 10, "app;[unknown]": 30}


def test_a_recording_without_samples_of_switches_says_what_they_need():
    story = wall_story().at("lex", period=MS)
    story.sleep(None, 2000, 2010)
    times, messages = wall(story)
    assert times == {"app;lex": 1, "app;[unknown]": 10} and "perf_event_paranoid" in messages


def test_switches_that_were_sampled_at_a_frequency_get_a_note():
    story = Story(clock(), replace(switches(), flags=switches().flags | FREQUENCY, period=4000))
    assert "only some switches" in wall(story)[1]


def test_the_scheduler_tracepoint_can_give_the_stacks():
    story = Story(clock(flags=switches().flags), Event("sched:sched_switch", CHAINS, type=2, config=300))
    story.sleep("nap", 2000, 2010)
    assert wall(story)[0] == {"app;nap": 10}


def test_cycles_at_a_frequency_stand_in_for_a_clock():
    paced = {"flags": SAMPLE_ID_ALL | FREQUENCY, "period": 500}
    story = Story(cycles("cpu_core/cycles/", **paced), switches(), cycles("cpu_atom/cycles/", **paced))
    story.at("lex", 2, period=123456).at("lex", event=2, period=99).sleep("nap", 2000, 2010)
    assert wall(story) == ({"app;lex": 6, "app;nap": 10}, "")


def test_other_events_and_a_second_clock_add_no_time():
    story = Story(clock(), switches(), clock("task-clock", config=1), faults())
    story.at("lex", period=MS).at("lex", event=2, period=MS).at("emit", 9, event=3, period=MS)
    times, messages = wall(story)
    assert times == {"app;lex": 1}
    assert "page-faults (9 samples), task-clock (1 sample)" in messages


def test_a_recording_without_a_clock_gives_the_sleeps_and_says_so():
    story = Story(switches())
    story.sleep("nap", 2000, 2010, event=0)
    times, messages = wall(story)
    assert times == {"app;nap": 10} and "only the time off it" in messages


@pytest.mark.parametrize("plugin", ["collapse", "flamegraph", "pprof"])
def test_a_recording_without_switch_records_is_refused_with_the_cure(plugin):
    message = refusal(plugin, "--weight", "wall", *Story().at("main").input())
    assert "perf record -g -e cpu-clock -e context-switches/period=1/ --switch-events" in message


def test_a_real_sleep_has_its_length():
    need_recording("cpu-clock:k")
    path = record_phases(*WALL_OPTIONS, "--call-graph", "dwarf", events="cpu-clock")
    stacks = folded(perfhost("collapse", "--weight", "wall", "-i", path))
    assert sum(weight for stack, weight in stacks.items() if ";main;nap;" in stack) >= 299 * MS
    assert sum(weight for stack, weight in stacks.items() if ";main;work;" in stack) >= 100 * MS


def test_a_live_run_asks_for_what_wall_time_needs():
    need_recording("cpu-clock:k")
    stacks = folded(perfhost("collapse", "--weight", "wall", "--", compile_c("phases.c", "phases")))
    assert sum(weight for stack, weight in stacks.items() if "nanosleep" in stack or "schedule" in stack) >= 299 * MS
    assert sum(weight for stack, weight in stacks.items() if "spin" in stack) >= 100 * MS
