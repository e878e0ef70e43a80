"""The intervals of a recording add up to the whole of it."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest
from interval_support import START, counted, numbered, rows, sum_of, ticks
from perfdata import SAMPLE_ID_ALL
from profile_support import FREQUENCY, FUNCTIONS, MS, Story, clock, cycles, faults, switches, wall_story
from support import PERFHOST, folded, perfhost, run


def busy_story(seed, has_losses=False):
    """Threads that run, sleep, are born and exit, with pauses longer than an interval."""
    chance = random.Random(seed)
    story = Story(clock(period=MS), switches())
    story.time = START
    is_asleep = {10: False}

    def stack():
        return chance.choices(FUNCTIONS, k=chance.randint(1, 4))

    for step in range(600):
        story.time += chance.choice([1000, 50_000, MS, 3 * MS, 40 * MS if step % 50 == 0 else MS])
        tid = chance.choice(list(is_asleep))
        deed = chance.random()
        if is_asleep[tid]:
            story.switch(10, False, tid)
            is_asleep[tid] = False
        elif deed < 0.3:
            parts = [
                lambda tid=tid: story.at(stack(), event=1, tid=tid),
                lambda tid=tid: story.switch(10, True, tid, chance.random() < 0.3),
            ]
            chance.shuffle(parts)
            parts[0]()
            story.time += 40_000
            parts[1]()
            is_asleep[tid] = True
        elif deed < 0.35:
            story.thread(100 + step, chance.choice(["io", "worker"]))
            is_asleep[100 + step] = True
        elif deed < 0.38 and tid != 10:
            story.exit(10, tid)
            del is_asleep[tid]
        elif deed < 0.42 and has_losses:
            story.lost(chance.randint(1, 9))
        else:
            story.at([*stack()[:2], *([0x1234] if deed > 0.95 else [])], tid=tid, period=chance.randint(1, MS))
    return story.at("main")


@pytest.mark.parametrize("seed", range(4))
def test_profiles_add_up(seed):
    chance = random.Random(seed)
    reading = busy_story(seed).input()
    for weight in "samples", "period", "wall":
        filters = chance.choice([(), ("--time", "+0.1s,+0.45s"), ("--comms", "io,app"), ("--in-stack", "lex")])
        event = () if weight == "wall" else ("--event", "cpu-clock")
        words = "collapse", *reading, "--weight", weight, *filters, *event
        whole = folded(perfhost(*words))
        assert len(whole) > 10
        for length in "77us", "7ms", "250ms":
            assert folded(perfhost(*words, "--interval", length)) == whole, (weight, filters, length)


@pytest.mark.parametrize("seed", range(2))
def test_states_add_up_with_their_gaps(seed):
    story = busy_story(seed, has_losses=True)
    story.mmap(10, 0x5000, 0x1000, "/nowhere/lost.so")
    for _ in range(20):
        story.at(["main", 0x5010], time=story.time + 20 * MS)
    reading = *story.input(), "--event", "cpu-clock"
    whole = perfhost("collapse", *reading, "--gaps", "whole.json")
    perfhost("collapse", *reading, "--interval", "100ms", "--save-state", "state{n}", "--gaps", "run.json")
    merging = [word for path in numbered("state").values() for word in ("--merge-state", path)]
    assert len(merging) > 10
    assert perfhost("collapse", *merging, "--gaps", "merged.json") == whole

    def gaps(path):
        (result,) = json.loads(Path(path).read_text())["results"]
        return result["samples"], [
            (gap["code"], gap["owner"], gap["samples"], gap["amounts"]) for gap in result["gaps"]
        ]

    assert len(gaps("whole.json")[1]) >= 2
    assert gaps("merged.json") == gaps("whole.json")
    assert Path("run.json").read_text() == Path("whole.json").read_text()


def test_tables_add_up_from_a_pipe():
    story = busy_story(7)
    words = "report", "--kallsyms", "kallsyms", "--top", 0, "--format", "csv", "--event", "cpu-clock"
    whole = {row["function"]: int(row["total"]) for row in rows(perfhost(*words, "-i", story.write()))}
    with story.write(pipe=True).open() as stream:
        perfhost(*words, "-i", "-", "--interval", "50ms", "-o", "part{n}", stdin=stream)
    total = Counter()
    for path in numbered("part").values():
        total.update({row["function"]: int(row["total"]) for row in rows(path.read_text())})
    assert total == whole and len(numbered("part")) > 10


def test_a_sleep_is_split_at_each_boundary():
    story = wall_story().at("main", time=2000 * MS, period=MS)
    story.sleep("main;nap", 2005, 2032)
    perfhost("collapse", *story.input(), "--weight", "wall", "--interval", "10ms", "-o", "part{n}")
    naps = [folded(path.read_text())["app;main;nap"] for path in numbered("part").values()]
    assert naps == [5 * MS, 10 * MS, 10 * MS, 2 * MS]


def test_all_intervals_show_one_event_with_one_weight():
    story = Story(cycles(flags=SAMPLE_ID_ALL | FREQUENCY), faults())
    story.at("main", time=START, period=500)
    story.at("lex", times=3, event=1, time=START + 10 * MS).at("main", period=300).at("main", period=400)
    story.at("lex", event=1, time=START + 20 * MS)
    for plugin in "collapse", "flamegraph --format folded":
        perfhost(*plugin.split(), *story.input(), "--interval", "10ms", "-o", "part{n}")
        assert [path.read_text() for path in numbered("part").values()] == ["app;main 500\n", "app;main 700\n", ""]


@pytest.mark.parametrize(
    "words", ["pprof", "flamegraph", "flamegraph --format svg", "report", "timeline", "gecko", "sqlite", "jsonl"]
)
def test_an_interval_without_samples_or_without_its_event_has_a_result(words):
    story = Story(clock(), faults()).at("main", time=START).at("lex", event=1, time=START + 25 * MS)
    perfhost(*words.split(), *story.at("main", time=START + 35 * MS).input(), "--interval", "10ms", "-o", "part{n}")
    assert list(numbered("part")) == [0, 1, 2, 3]


def test_a_function_need_not_be_in_each_interval():
    story = Story().at("main;lex", time=START).at("main", time=START + 10 * MS).at("parse;lex", time=START + 20 * MS)
    perfhost("report", *story.input(), "--callers", "lex", "--interval", "10ms", "--format", "csv", "-o", "part{n}")
    callers = [[row["function"] for row in rows(path.read_text())] for path in numbered("part").values()]
    assert callers == [["main"], [], ["parse"]]


def test_steps_count_from_the_first_sample_and_lie_in_their_interval():
    ticks(0, 12, 27, 39).write()
    perfhost("timeline", "--step", "10ms", "--interval", "20ms", "--format", "csv", "-o", "part{n}")
    starts = [[float(row["start"]) for row in rows(path.read_text())] for path in numbered("part").values()]
    assert [[round(start / starts[0][1]) for start in part] for part in starts] == [[0, 1], [2, 3]]


def test_intervals_count_from_the_first_sample_and_come_without_samples():
    ticks(0, 9.999, 10, 45).write()
    assert counted(perfhost("count", "--interval", "10ms")) == {0: 2, 1: 1, 4: 1}
    perfhost("collapse", "--interval", "10ms", "-o", "part{n}")
    assert [bool(path.read_text()) for path in numbered("part").values()] == [True, True, False, False, True]


def in_rounds(*milliseconds):
    """A recording whose samples are delivered in this order."""
    recording = ticks()
    for time in milliseconds:
        recording.sample(1, time=min(START + time * MS, 2**64 - 1))
        recording.round()
        recording.round()
    recording.write()


def test_a_late_sample_counts_in_the_present_interval():
    in_rounds(0, 25, 3, -5, 31)
    assert counted(perfhost("count", "--interval", "10ms")) == {0: 1, 2: 3, 3: 1}


@pytest.mark.parametrize("wild", [5000, 10**12, 2**64])
def test_a_wild_time_costs_two_intervals(wild):
    in_rounds(0, 1, wild, 4, 5)
    done = run(PERFHOST, "collapse", "--interval", "1ms", "-o", "part{n}")
    far = min(wild, (2**63 - 1) // MS)
    assert list(numbered("part")) == [0, 1, 2, 3, 4, 5, far]
    assert sum_of("part").total() == 5
    assert f"interval 2 stands for {far - 2} intervals" in done.stderr


def test_the_numbers_go_on_after_several_wild_times():
    in_rounds(0, 9000, 9500, 70000, 5, 6)
    assert list(counted(perfhost("count", "--interval", "1ms"))) == [0, 9000, 9500, 70000, 5, 6]


def test_no_number_is_used_twice():
    in_rounds(0, 1500, 5, 700, 1400, 1500, 1501)
    assert counted(perfhost("count", "--interval", "1ms")) == {0: 1, 1500: 1, 5: 1, 700: 1, 1400: 1, 1501: 2}


def test_gaps_and_notes_are_told_once_for_the_whole_run():
    story = Story(clock(), faults())
    for step in range(6):
        story.at("main", times=step + 2, time=START + step * 10 * MS).at("lex", event=1)
        story.lost(step + 1)
    reading = story.input()
    whole = run(PERFHOST, "collapse", *reading).stderr
    parts = run(PERFHOST, "collapse", *reading, "--interval", "10ms").stderr
    assert parts.count("unlike events") == 1
    assert parts[parts.index("missing from") :] == whole[whole.index("missing from") :]
    strict = run(PERFHOST, "collapse", *reading, "--interval", "10ms", "--event", "cpu-clock", "--strict", status=1)
    assert strict.stderr.count("--strict") == 1 and len(strict.stdout.splitlines()) == 6
