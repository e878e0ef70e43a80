"""report and timeline, against collapse and against weights that are known."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest
from profile_support import MS, Story, clock, random_story, wall_story
from support import PERFHOST, capped, compile_c, folded, perfhost, record, refusal, run


def rows(plugin, *words, **options):
    return json.loads(perfhost(plugin, *words, "--format", "json", "--top", 0, **options))


@pytest.mark.parametrize("seed", range(3))
def test_self_and_total_are_those_of_collapse_and_recursion_counts_once(seed):
    words = random_story(seed, 400).input()
    stacks = {tuple(stack.split(";")): weight for stack, weight in folded(perfhost("collapse", *words)).items()}

    def weight_if(test):
        return sum(weight for stack, weight in stacks.items() if test(stack))

    report = rows("report", *words)
    assert {row["function"] for row in report} == {name for stack in stacks for name in stack[1:]}
    for row in report:
        name = row["function"]
        assert row["self"] == weight_if(lambda stack, name=name: stack[-1] == name)
        assert row["total"] == weight_if(lambda stack, name=name: name in stack[1:])
        assert row["total_share"] == pytest.approx(100 * row["total"] / sum(stacks.values()), abs=1e-3)
    for row in rows("report", *words, "--callers", "lex"):
        assert row["total"] == weight_if(lambda stack, row=row: f";{row['function']};lex;" in ";".join(stack) + ";")
    for row in rows("report", *words, "--by", " Comm , function"):
        assert row["self"] == weight_if(lambda stack, row=row: (stack[0], stack[-1]) == (row["comm"], row["function"]))


def test_rows_by_thread_cpu_and_module():
    story = Story().at("main;lex", 3, cpu=1).at("main;k:syscall", cpu=2)
    assert [(row["cpu"], row["tid"], row["self"]) for row in rows("report", *story.input(), "--by", "cpu,thread")] == [
        (1, 10, 3),
        (2, 10, 1),
    ]
    assert [(row["module"], row["self"], row["total"]) for row in rows("report", *story.input(), "--by", "module")] == [
        ("app.so", 3, 4),
        ("[kernel.kallsyms]", 1, 1),
    ]
    assert "The nearest is: lex" in refusal("report", *story.input(), "--callees", "LE")
    assert "not 'file'" in refusal("report", *story.input(), "--by", "file", status=2)


def test_source_shows_the_line_that_ran():
    Path("hot.c").write_text(
        "volatile long sink;\nint main(void)\n{\n\tfor (long i = 0; i < 40000000; i++) sink += i;\n\treturn 0;\n}\n"
    )
    record("cpu-clock:u", compile_c(Path("hot.c").resolve(), "hot"))
    assert (rows("report", "--by", "line")[0]["line"], rows("report", "--by", "line")[0]["function"]) == (4, "main")
    Path("moved").mkdir()
    Path("hot.c").rename("moved/hot.c")
    lines = rows("report", "--source", "main", "--source-dir", "moved")
    hottest = max(lines, key=lambda row: row["self"] or 0)
    assert (
        [row["line"] for row in lines] == [2, 3, 4, 5, 6]
        and "sink += i" in hottest["source"]
        and hottest["self_share"] > 80
    )
    assert "--source-dir" in run(PERFHOST, "report", "--source", "main").stderr


def test_the_timeline_has_every_step_and_agrees_with_a_window():
    story = Story(clock(period=MS))
    for name, milliseconds in (("lex", range(0, 150, 2)), ("emit", range(420, 500))):
        for at in milliseconds:
            story.at(name, time=(2000 + at) * MS, period=MS)
    steps = rows("timeline", *story.input(), "--step", "0.1 S")
    assert [(row["start"], row["samples"], row["function"]) for row in steps] == [
        (0, 50, "lex"),
        (0.1, 25, "lex"),
        (0.2, 0, None),
        (0.3, 0, None),
        (0.4, 80, "emit"),
    ]
    assert [row["start"] for row in rows("timeline", *story.input(), "--time", "+150ms,+350ms")] == [0.1, 0.2, 0.3]
    assert "#" * 30 in perfhost("timeline", *story.input()).splitlines()[-1]
    assert "unit" in refusal("timeline", *story.input(), "--step", "100 frames", status=2)


def test_a_sleep_is_spread_over_its_steps():
    story = wall_story().at("lex", period=MS, time=2000 * MS)
    story.sleep("nap", 2050, 2280)
    assert Counter(
        {row["start"]: row["weight"] // MS for row in rows("timeline", *story.input(), "--weight", "wall")}
    ) == {0: 51, 0.1: 100, 0.2: 80}


def test_a_timeline_zooms_into_any_part_of_a_long_recording_and_merges():
    story = Story(clock(period=MS))
    for second in range(0, 7200, 600):
        story.at("lex", time=(2 + second) * 10**9, period=MS)
    zoom = "timeline", "--step", "1us", "--time", "+5999.999998s,+6000s"
    steps = rows(*zoom, *story.input())
    assert [(row["start"], row["samples"]) for row in steps] == [(5999.999998, 0), (5999.999999, 0), (6000, 1)]
    perfhost(*zoom, *story.input(), "--save-state", "near")
    assert rows("timeline", "--step", "1us", "--merge-state", "near") == steps
    assert "a part with --time" in refusal("timeline", "--step", "1us", *story.input(), status=2)
    perfhost("timeline", "--step", "1us", "--time", "+0s,+1ms", *story.input(), "--save-state", "far")
    assert "longer step" in refusal("timeline", "--step=1us", "--merge-state=near", "--merge-state=far", status=2)


def test_a_timeline_with_a_wild_time_shows_each_empty_stretch_once():
    story = Story().at("lex", time=2 * 10**9).at("emit", time=(2 + 3 * 86400) * 10**9)
    done = run(*capped(), "timeline", *story.input(), "--format", "csv")
    assert [line.split(",")[:2] for line in done.stdout.split()[1:]] == [
        ["0.000000", "1"],
        ["0.100000", "0"],
        ["259200.000000", "1"],
    ]
    assert "2591999 steps are empty" in done.stderr


@pytest.mark.parametrize("seed", range(4))
def test_sleeps_fill_their_steps_inside_the_window_and_the_state_has_no_cost_for_each_step(seed):
    chance, story = random.Random(seed), wall_story().at("lex", period=MS, time=2000 * MS)
    windows = [(0, 9000)] if seed == 0 else [(chance.randrange(900), 1503), (2507, chance.randrange(3000, 5000))]
    asleep = {"lex": Counter([0] if windows[0][0] == 0 else []), "nap": Counter(), "emit": Counter()}
    for tid in range(11, 31):
        name, start, end = chance.choice(["nap", "emit"]), chance.randrange(1, 2000), chance.randrange(2000, 5000)
        story.time = 1500 * MS
        story.thread(tid, f"worker{tid}")
        story.sleep(name, 2000 + start, 2000 + end, tid=tid)
        asleep[name].update(at // 10 for at in range(start, end) if any(low <= at < high for low, high in windows))
    words = "timeline", "--weight=wall", "--step=10ms", "--no-include-preempted"
    perfhost(*words, *story.input(), "--time", " ".join(f"+{a}ms,+{b}ms" for a, b in windows), "--save-state=state")
    assert Path("state").stat().st_size < 8000
    total = sum(asleep.values(), Counter())
    assert {
        round(row["start"] * 100): (row["weight"] // MS, row["function"])
        for row in rows(*words, "--merge-state=state")
        if row["weight"]
    } == {step: (total[step], max(sorted(asleep), key=lambda name: asleep[name][step])) for step in total}


def test_the_steps_of_intervals_are_those_of_the_whole():
    story = wall_story().at("lex", period=MS, time=2000 * MS)
    story.sleep("nap", 2050, 2880)
    story.at("emit", period=MS, time=2890 * MS)
    words = "timeline", "--weight=wall"
    whole, parts = rows(*words, *story.input()), rows(*words, *story.input(), "--interval=250ms")
    assert [(row["interval"], row["start"]) for row in parts[:5]] == [(0, 0), (0, 0.1), (0, 0.2), (1, 0.2), (1, 0.3)]
    assert [sum(part["weight"] for part in parts if part["start"] == row["start"]) for row in whole] == [
        row["weight"] for row in whole
    ]
    perfhost(*words, *story.input(), "--interval=250ms", "--save-state=part-{n}")
    assert rows(*words, *(f"--merge-state=part-{number}" for number in range(4))) == whole
