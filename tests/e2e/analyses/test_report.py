"""report and timeline, against collapse and against weights that are known."""

import json
from collections import Counter
from pathlib import Path

import pytest
from profile_support import MS, Story, clock, random_story, wall_story
from support import PERFHOST, compile_c, folded, perfhost, record, refusal, run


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
