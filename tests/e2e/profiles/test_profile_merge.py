"""collapse, flamegraph and pprof over many recordings and saved states."""

from pathlib import Path

import pytest
from profile_support import FUNCTIONS, HOSTILE, MS, Story, clock, faults, library, random_story, wall_story
from support import PERFHOST, folded, perfhost, refusal, run

FORMS = ["collapse", "collapse --include-tid --weight period", "flamegraph", "flamegraph --format svg", "pprof"]


def each(flag, paths):
    return [word for path in paths for word in (flag, path)]


def output(form, *words):
    return perfhost(*form.split(), "--kallsyms", "kallsyms", *words, text=False)


@pytest.fixture
def recordings():
    names = FUNCTIONS + HOSTILE
    offsets = library(names)
    return [random_story(seed, 200, names, offsets).write(f"{seed}.data") for seed in range(4)]


@pytest.mark.parametrize("form", FORMS)
def test_the_bytes_depend_neither_on_the_jobs_nor_on_the_order_nor_on_saving(form, recordings):
    expected = output(form, *each("-i", recordings), "--jobs", 1)
    assert len(expected) > 5000
    assert output(form, *each("-i", reversed(recordings)), "--jobs", 3) == expected

    states = [f"{path.stem}.state" for path in recordings]
    for path, state in zip(recordings, states, strict=True):
        output(form, "-i", path, "--save-state", state)
    output(form, *each("--merge-state", states[:1:-1]), "--save-state", "half.state")
    assert output(form, *each("--merge-state", [states[1], "half.state", states[0]])) == expected
    assert output(form, "--merge-state", states[0]) == output(form, "-i", recordings[0])


def test_a_state_does_not_depend_on_the_order_of_its_parts(recordings):
    output("pprof", *each("-i", recordings), "--save-state", "forward.state")
    output("pprof", *each("-i", reversed(recordings)), "--save-state", "backward.state")
    assert Path("forward.state").read_bytes() == Path("backward.state").read_bytes()


def test_many_recordings_give_the_sum_of_each(recordings):
    singly = b"".join(output("collapse", "-i", path) for path in recordings)
    assert folded(output("collapse", *each("-i", recordings)).decode()) == folded(singly.decode())


def test_the_event_is_chosen_over_all_the_recordings():
    first = Story(clock(), faults()).at("lex", 2).at("emit", 3, event=1).write("first.data")
    second = Story(faults(), clock()).at("lex", 4, event=1).write("second.data")
    done = run(PERFHOST, "collapse", "-i", first, "-i", second)
    assert done.stdout == "app;lex 6\n" and "page-faults (3 samples)" in done.stderr


def test_wall_time_adds_up():
    story = wall_story()
    story.sleep("nap", 2000, 2010)
    paths = [story.write("first.data"), story.write("second.data")]
    assert output("collapse --weight wall", *each("-i", paths)) == f"app;nap {20 * MS}\n".encode()


def test_the_style_can_be_chosen_when_merging_but_not_what_was_gathered():
    perfhost("collapse", *Story().at("main;k:syscall").input(), "--save-state", "saved")
    assert perfhost("collapse", "--merge-state", "saved", "--no-comm", "--kernel") == "main;syscall_[k] 1\n"
    assert "include-tid" in refusal("collapse", "--merge-state", "saved", "--include-tid")
    assert "weight" in refusal("collapse", "--merge-state", "saved", "--weight", "wall")
