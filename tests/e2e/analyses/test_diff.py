"""diff's verdicts, its gate, and the matching of names that it shares with flamegraph --base."""

import json
import random
import re
import subprocess
from pathlib import Path

import pytest
from perfdata import SAMPLE_ID_ALL, USUAL, Event, Recording
from profile_support import FREQUENCY, MS, Story, wall_story
from support import FIXTURES, PERFHOST, folded, need_recording, perfhost, refusal, run

CODE = 0x10000
GATE = ("--fail-above", "10%")
EXCLUDES_KERNEL = 1 << 5
THROTTLE, UNTHROTTLE, LOST_SAMPLES = 5, 6, 13


def ticks():
    return Event("cpu-clock", period=MS)


def faults():
    return Event("page-faults", config=2)


def recording(path, counts, event=ticks, period=MS, comm="app", finish=None):
    """`counts` has the samples of each function, or a list of their periods. The names come from a perf map.
    `finish` adds further records."""
    pid = 4_200_000 + len(list(Path().glob("perf-*.map")))
    lines = (f"{CODE + 16 * at:x} 10 {name}\n" for at, name in enumerate(counts))
    Path(f"perf-{pid}.map").write_text("".join(lines))
    made = Recording(event())
    made.comm(pid, comm)
    made.mmap(pid, CODE, 1 << 24, "//anon")
    for at, count in enumerate(counts.values()):
        for each in count if isinstance(count, list) else [period] * count:
            made.sample(pid, ip=CODE + 16 * at, period=each)
    if finish:
        finish(made)
    return made.write(path)


def side(flag, runs, **more):
    """A run is its counts, or the samples of its only function."""
    runs = [each if isinstance(each, dict) else {"work": each} for each in runs]
    paths = [recording(f"{flag.strip('-')}{at}.data", each, **more) for at, each in enumerate(runs)]
    return [word for path in paths for word in (flag, path)]


def sides(base, new, **more):
    return [*side("--base", base, **more), *side("-i", new, **more)]


def diff(*words, status=0):
    return run(PERFHOST, "diff", "--jit-dir", ".", *words, status=status)


def rows(*words):
    return {row["function"]: row for row in json.loads(diff(*words, "--format", "json", "--top", 0).stdout)}


def verdicts(*words):
    return {name: row["verdict"] for name, row in rows(*words).items()}


STEADY, SLOWER = [100, 99, 101, 100, 100], [125, 124, 126, 125, 125]
UNSTEADY, UNSTEADY_TOO = [60, 80, 100, 110, 150], [65, 85, 105, 145, 160]


@pytest.mark.parametrize(
    "base, new, status",
    [
        (STEADY, SLOWER, 1),
        (SLOWER, STEADY, 0),
        (STEADY, [108] * 5, 0),
        (UNSTEADY, UNSTEADY_TOO, 0),
        # Two slow runs hide nothing in the base, and are no regression in the input.
        ([100, 99, 170, 101, 150], SLOWER, 1),
        (STEADY, [100, 99, 170, 101, 150], 0),
        # A third of many is no outlier.
        (STEADY * 4, [100, 100, 160] * 7, 1),
        (STEADY * 2, SLOWER[:2], 1),
        (STEADY, [125], 1),
        ([100], SLOWER, 1),
        (UNSTEADY, [130], 0),
        ([90], UNSTEADY_TOO, 0),
    ],
)
def test_several_recordings_are_judged_by_their_spread(base, new, status):
    done = diff(*sides(base, new), *GATE, status=status)
    assert "runs vary more" not in done.stderr and ("the total (+" in done.stderr) == bool(status)


@pytest.mark.parametrize("last, verdict", [(1095, "within"), (1112, "beyond")])
def test_the_noise_is_that_of_students_t(last, verdict):
    """Each mean has an error of 20. With 2 degrees of freedom, 4% of t lies above 3.32, which is a change of 94."""
    base = [980, 1020]
    assert f"is {verdict} the noise" in diff(*sides(base, [last - 30, last + 10])).stdout


def test_states_keep_their_recordings_apart_in_any_order():
    base, new = side("-i", UNSTEADY), side("--input", UNSTEADY_TOO)
    expected = diff(*["--base" if word == "-i" else word for word in base], *new, *GATE).stdout
    diff(*base[:4], "--save-state", "first")
    diff(*base[6:], "--merge-state", "first", "--save-state", "four")
    diff(*new[2:], "--save-state", "new")
    assert diff("--base", base[5], "--base", "four", *new[:2], "--merge-state", "new", *GATE).stdout == expected


def test_runs_that_agree_by_luck_are_no_surer_than_their_samples():
    assert verdicts(*sides([5, 5, 5], [7, 7, 7], event=faults, period=1)) == {"work": "noise"}


def test_many_functions_do_not_bring_false_verdicts():
    chance = random.Random(1)
    names = [f"f{at}" for at in range(300)]
    runs = [{name: chance.randint(2, 12) for name in names} for _ in range(10)]
    assert set(verdicts(*sides(runs[:5], runs[5:])).values()) == {"noise"}
    runs[5:] = [each | {"f7": 300 + at} for at, each in enumerate(runs[5:])]
    assert [name for name, verdict in verdicts(*sides(runs[:5], runs[5:])).items() if verdict != "noise"] == ["f7"]


def test_a_function_fails_the_gate_though_the_total_is_the_same():
    done = diff(*sides([{"lex": 600, "parse": 400}], [{"lex": 400, "parse": 600}]), "--fail-above", " 10 %", status=1)
    assert "parse (+20.0%)" in done.stderr and "the total (" not in done.stderr and "parse" in done.stdout


@pytest.mark.parametrize("bases, news", [(1, 1), (2, 1), (1, 2), (2, 2), (3, 1)])
def test_a_further_recording_does_not_blind_the_gate_to_a_function(bases, news):
    base = [{"lex": 39 + 5 * at, "parse": 161 - 5 * at} for at in range(bases)]
    new = [{"lex": 155 + 5 * at, "parse": 45 - 5 * at} for at in range(news)]
    assert "total: lex (+" in diff(*sides(base, new), *GATE, status=1).stderr


def test_a_function_above_the_gate_but_within_the_noise_is_noted():
    base, new = ([{"lex": count, "parse": 1000 - count} for count in runs] for runs in ([200, 500], [550]))
    assert re.search(r"too noisy.*\+20.0% of lex", diff(*sides(base, new), *GATE).stderr)
    assert "too noisy" not in diff(*sides(base, new), "--fail-above", "25%").stderr


def losing(count):
    """As perf tells it: once for the buffer, and again at the end."""

    def finish(made):
        made.lost(count)
        made.side_band(LOST_SAMPLES, made.words(count), 0)

    return finish


def pausing(count, length):
    def finish(made):
        for at in range(count):
            for kind, time in (THROTTLE, at * 1000 * MS), (UNTHROTTLE, at * 1000 * MS + length):
                made.side_band(kind, made.words(time, 100, 100), 0)

    return finish


def test_the_cure_for_a_loss_has_the_options_of_a_live_run_only_in_one():
    lossy = recording("lossy.data", {"work": 1000}, finish=losing(900))
    assert "(-F)" in diff("--base", lossy, "-i", lossy, *GATE, status=1).stderr
    need_recording()
    work = ("sh", "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done")
    done = diff("--base", lossy, "--record-args=-e cpu-clock", *GATE, "--", *work, status=1)
    assert "(--freq)" in done.stderr


@pytest.mark.parametrize("finish", [losing(30), pausing(10, 4 * MS)], ids=["lost", "throttled"])
def test_a_side_that_lacks_many_samples_is_refused(finish):
    whole, lossy = recording("whole.data", {"work": 1000}), recording("lossy.data", {"work": 1000}, finish=finish)
    diff("-i", lossy, "--save-state", "first")
    diff("--merge-state", "first", "--save-state", "lossy")
    for words in ("-i", lossy), ("-i", lossy, "-i", recording("other.data", {"work": 9})), ("--merge-state", "lossy"):
        done = diff("--base", whole, *words, *GATE, status=1)
        assert "of the input's samples were lost or throttled" in done.stderr and done.stdout == ""
    for base in lossy, "lossy":
        assert "of the base's samples" in diff("--base", base, "-i", whole, *GATE, status=1).stderr
    diff("--base", whole, "-i", lossy, "--fail-above", "20%")
    diff("--base", whole, "-i", lossy)


@pytest.mark.parametrize("finish", [losing(20), pausing(2, 900 * MS)], ids=["lost", "throttled"])
def test_a_few_missing_samples_leave_the_gate_on(finish):
    diff(*sides([1000], [1000], finish=finish), *GATE)
    assert "the total (+25.0%)" in diff(*sides([1000], [1250], finish=finish), *GATE, status=1).stderr


def test_the_losses_in_a_state_of_release_1_1_count():
    for name in "lost", "throttled":
        state = FIXTURES / f"diff-states/1.1-{name}.state"
        assert "23.1% of the base's" in diff("--base", state, *side("-i", [100]), *GATE, status=1).stderr


def test_the_caller_that_accounts_for_the_growth_is_named():
    def compared(**more):
        Story().at("main;parse;lex", 300).write("base.data")
        story = Story().at("main;parse;lex", 300)
        for caller, count in more.items():
            story.at(["main", caller, "lex", "lex"], count)
        return diff("--base", "base.data", "-i", story.write("new.data")).stdout

    assert compared(emit=200, nap=20).endswith("Most of the growth of lex is in its calls from emit.\n")
    assert compared(emit=100, nap=100, parse=100).endswith("beyond the noise.\n")


def test_a_clocks_total_is_exact_and_its_sharing_out_is_not():
    assert "runs vary more" in diff(*sides([100], [125]), *GATE, status=1).stderr
    diff(*sides([100], [125], event=faults), *GATE)
    diff(*sides([100], [125]), *GATE, "--symbols", "work")
    diff(*sides([{"lex": 44, "parse": 56}], [{"lex": 56, "parse": 44}]), *GATE)


def test_one_large_period_is_one_sample():
    def paced():
        return Event("cycles", type=0, period=4000, flags=SAMPLE_ID_ALL | FREQUENCY)

    small = [1, 10, 250] * 10
    assert verdicts(*sides([{"work": small}], [{"work": [*small, 750_000]}], event=paced)) == {"work": "noise"}


@pytest.mark.parametrize(
    "base, new, verdict",
    [
        ([100] * 20, [103] * 20, "noise"),
        ([100] * 20, [125] * 20, "grew"),
        ([1000], [2000], "grew"),
        ([10, 400] * 5, [10, 400] * 4 + [400, 400], "noise"),
    ],
)
def test_sleeps_vary_as_their_lengths_do(base, new, verdict):
    for path, lengths in ("base.data", base), ("new.data", new):
        story = wall_story()
        for at, length in enumerate(lengths):
            story.sleep("nap", 2000 + 500 * at, 2000 + 500 * at + length)
        story.write(path)
    assert verdicts("--weight", "wall", "--base", "base.data", "-i", "new.data") == {"nap": verdict}


def test_a_gate_that_could_not_have_fired_says_so():
    assert "too short or too noisy" in diff(*sides(UNSTEADY, UNSTEADY_TOO), *GATE).stderr
    assert "too short or too noisy" in diff(*sides([20], [20]), *GATE).stderr
    assert diff(*sides(STEADY, STEADY), *GATE).stderr == ""


def test_a_state_of_release_1_1_has_only_the_sum_of_its_recordings():
    one, three = (FIXTURES / f"diff-states/1.1-{name}.state" for name in ("one", "three"))
    assert "only the sum" not in diff("--base", one, "--base", one, *side("-i", [125] * 2), *GATE, status=1).stderr
    assert "only the sum" in diff("--base", three, *side("-i", [125] * 2), *GATE, status=1).stderr
    diff("--base", three, "--base", one, *side("-i", [100] * 2), *GATE)
    assert "too old" in diff("--base", one, *side("-i", [100]), "--comms", "app", status=2).stderr


def test_a_state_of_release_1_1_is_compared_only_with_what_is_unfiltered():
    old, new = FIXTURES / "diff-states/1.1-one.state", side("-i", [100])
    diff("--merge-state", old, "--save-state", "again")
    diff(*new, "--save-state", "whole")
    diff(*new, "--symbols", "work", "--save-state", "narrow")
    for unknown in old, "again":
        for base, state in (unknown, "narrow"), ("narrow", unknown):
            assert "too old to tell" in diff("--base", base, "--merge-state", state, *GATE, status=2).stderr
        for words in new, ("--merge-state", "whole"):
            assert "is taken to have none" in diff("--base", unknown, *words, *GATE).stderr


def test_a_state_of_version_2_keeps_its_spread():
    state = FIXTURES / "diff-states/1.2-three.state"
    done = diff("--base", state, *side("-i", [125] * 3), *GATE, status=1)
    assert "+25.0% (+25.6% in the faster runs)" in done.stdout


SAME = [
    ("lex.constprop.0", "lex.llvm.77", "lex"),
    ("lex", "lex.cfi", "lex"),
    ("lex.60", "lex.72", "lex"),
    ("main.run.func1", "main.run.func2", "main.run.func"),
    ("Shop$$Lambda$1/0x00007f1000000a08.get()", "Shop$$Lambda$7/0x00007e2c00000a08.get()", "Shop$$Lambda.get()"),
    ("JS:~work /srv/app.js:10:14", "JS:*work /srv/app.js:11:14", "JS:work /srv/app.js"),
    ("JS:*hash /srv/old.js:1:14", "JS:*hash /srv/new.js:1:14", "JS:hash"),
    ("py::work:/ci/old/app.py", "py::work:/ci/new/app.py", "py::work:app.py"),
    ("bpf_prog_6deef7357e7b4530_drop", "bpf_prog_0123456789abcdef_drop", "bpf_prog_drop"),
]


def test_names_of_two_builds_match_in_the_table_and_in_both_graphs():
    for before, after, name in SAME:
        words = sides([{before: 100}], [{after: 100}])
        assert [(key, row["base"], row["new"]) for key, row in rows(*words).items()] == [(name, 100, 100)]
    words = ["--jit-dir", ".", *sides([{row[0]: 100 for row in SAME[2:]}], [{row[1]: 100 for row in SAME[2:]}])]
    boxes = dict(re.findall(r"<title>(.*) \(.*; base: (.*)\)</title>", perfhost("flamegraph", *words, "--format=svg")))
    page = json.loads(re.search(r'id="profile">(.*?)</script>', perfhost("flamegraph", *words), re.S)[1])
    assert {page["strings"][at] for at in page["places"][::3]} == {row[2] for row in SAME[2:]}
    assert all(boxes[row[2]] == "100.000 ms" for row in SAME[2:])


@pytest.mark.parametrize(
    "base, new, joined",
    [
        (["hot"], ["hot|never"], ["hot|never"]),
        (["a", "b"], ["a|b"], ["a|b"]),
        (["a|b", "c"], ["a", "b|c"], ["a|b|c"]),
        (["a|b|+292"], ["a|b|+293"], ["a|b"]),
        (["b|c|+2"], ["a|b|+3"], ["a|b|c"]),
        (["a.isra.0|b"], ["a"], ["a|b"]),
        (["(anonymous namespace)::b"], ["$a|(anonymous namespace)::b"], ["$a|(anonymous namespace)::b"]),
        (["A::operator|"], ["A::operator||b"], ["A::operator||b"]),
        (["A::operator||", "A::operator|="], ["A::operator|=|A::operator|||b"], ["A::operator|=|A::operator|||b"]),
        (["A::operator|"], ["A::operator||"], None),
        (["A::operator|<int>"], ["B::operator|<int>"], None),
        (["RegExp:a|b"], ["RegExp:a|c"], None),
        (["<Main>g__Lex|0_0"], ["<Main>g__Emit|0_0"], None),
        (["a", "a|b"], ["a", "a|b"], None),
    ],
)
def test_functions_match_however_they_were_folded(base, new, joined):
    words = sides(*([dict.fromkeys(names, 200 // len(names))] for names in (base, new)))
    if joined:
        assert verdicts(*words, *GATE) == dict.fromkeys(joined, "noise")
    else:
        assert set(rows(*words)) == {*base, *new}


def test_functions_that_differ_stay_apart():
    names = ["main.run.func1", "main.run.func2", "main.cold", "main.warm", "JS: /a/app.js:2:53", "JS: /a/app.js:2:68"]
    names += ["JS: /b/app.js:2:53", "free", "free@plt", "sha256", "sha512"]
    base = dict.fromkeys(names, 300)
    new = base | {"main.run.func1": 100, "main.run.func2": 500, "JS: /a/app.js:9:1": 1}
    found = verdicts(*sides([base], [new]))
    assert set(found) == set(new) and (found["main.run.func1"], found["main.run.func2"]) == ("shrank", "grew")


def test_closures_that_took_each_others_numbers_are_one_row():
    base, new = {"main.run.func1": 900, "main.run.func2": 100}, {"main.run.func2": 900, "main.run.func3": 100}
    assert verdicts(*sides([base], [new])) == {"main.run.func": "noise"}


def test_stripped_programs_match_under_other_names_and_libraries_in_other_versions():
    for name, version in ("old", "1.2"), ("new", "1.3"):
        made = Recording(ticks())
        made.comm(10, name)
        for address, path in (CODE, f"/no/{name}"), (2 * CODE, f"/no/libz.so.{version}"), (3 * CODE, "/no/libc.so.6"):
            made.mmap(10, address, 4096, path)
            for _ in range(100):
                made.sample(10, ip=address + 8, period=MS)
        made.write(f"{name}.data")
    words = "--base", "old.data", "-i", "new.data"
    assert verdicts(*words) == dict.fromkeys(["[new]", "[libz.so]", "[libc.so.6]"], "noise")
    assert "base: 0.000" not in perfhost("flamegraph", *words, "--format=svg")


def into_closed_pipe(*words):
    with subprocess.Popen(["true"], stdin=subprocess.PIPE) as reader:
        reader.wait()
        return run(PERFHOST, "diff", "--jit-dir", ".", *words, stdout=reader.stdin, status=None)


@pytest.mark.parametrize("count", [100, 8000])
def test_a_closed_pipe_changes_no_verdict(count):
    names = [f"service::handlers::function_{at}(request const&, response&)" for at in range(count)]
    done = into_closed_pipe(*sides([dict.fromkeys(names, 1)], [dict.fromkeys(names, 2)]), *GATE, "--top", 0)
    assert done.returncode == 1 and "the total (+100.0%)" in done.stderr
    same = [*sides([dict.fromkeys(names, 1)], [dict.fromkeys(names, 1)]), *GATE, "--top", 0]
    assert into_closed_pipe(*same).returncode == 0
    Path("perf-4200003.map").unlink()
    assert into_closed_pipe(*same, "--fail-above", "500%", "--strict").returncode == 1


def test_a_state_must_have_been_narrowed_by_the_filters_of_the_run():
    base, new = side("-i", [{"work": 100, "other": 500}]), side("--input", [{"work": 200, "other": 500}])
    narrow = "--symbols", "work"
    diff(*base, "--save-state", "whole")
    diff(*base, *narrow, "--save-state", "narrow")
    diff(*base, "--symbols", "other", "--save-state", "other")
    diff(*new, *narrow, "--save-state", "new")
    for state in "whole", "other":
        assert "saved without --symbols=work" in diff("--base", state, *new, *narrow, *GATE, status=2).stderr
    diff("--base", "narrow", *new, *narrow, *GATE, status=1)
    diff("--base", "narrow", "--merge-state", "new", *GATE, status=1)
    for words in ("whole", "--merge-state", "new"), (base[1], "--merge-state", "new"), ("narrow", *new):
        assert "same filters" in diff("--base", *words, *GATE, status=2).stderr


def saved(name, path, *filters):
    diff("-i", path, *filters, "--save-state", name)
    return name


def test_a_state_of_parts_with_unlike_filters_is_not_compared():
    path = recording("perf.data", {"a": 100, "b": 100})
    whole, a, b = saved("whole", path), saved("a", path, "--symbols", "a"), saved("b", path, "--symbols", "b")
    old = FIXTURES / "diff-states/1.1-one.state"
    for part in ("--merge-state", whole), ("--merge-state", b), ("--merge-state", old), ("-i", path):
        diff("--merge-state", a, *part, "--save-state", "mixed")
        diff("--merge-state", "mixed", "--save-state", "again")
        for base, new in ("mixed", whole), (a, "again"):
            assert "unlike filters" in diff("--base", base, "--merge-state", new, status=2).stderr
    early, late = saved("early", path, "--time", "0%-50%"), saved("late", path, "--time", "50%-100%")
    diff("--merge-state", early, "--merge-state", late, "--save-state", "windows")
    assert "another value" in diff("--base", "windows", "--merge-state", late).stderr
    assert "without --time" in diff("--base", "windows", "--merge-state", whole, status=2).stderr


def test_filters_may_have_other_values_only_to_name_another_window_or_build():
    def compared(option, base, new, status=0):
        states = saved("base", "old.data", option, base), "--merge-state", saved("new", "new.data", option, new)
        return diff("--base", *states, status=status).stderr

    for name in "old", "new":
        recording(f"{name}.data", {"a": 100, "b": 100}, comm=name)
    assert "another value" not in compared("--symbols", "a,b", "b, a")
    assert "another value" in compared("--comms", "old", "new")
    for words in ("--symbols", "a,b", "b"), ("--symbols", "a", "b"), ("--comms", "old,new", "new"):
        assert "same filters" in compared(*words, status=2)
    for name in "old", "new":
        made = Recording(ticks())
        made.comm(10, name)
        for address, path in (CODE, f"/no/{name}"), (2 * CODE, "/no/libc.so.6"):
            made.mmap(10, address, 4096, path)
            made.sample(10, ip=address + 8, period=MS)
        made.write(f"{name}.data")
    assert "another value" in compared("--dsos", "old", "new")
    assert "same filters" in compared("--dsos", "old,libc.so.6", "new", status=2)
    assert "share no function" in compared("--dsos", "old", "libc.so.6", status=2)


@pytest.mark.parametrize("plugin", ["count", "report"])
def test_any_plugin_merges_only_narrowed_states_beside_a_filtered_recording(plugin):
    words = plugin, "-i", recording("perf.data", {"work": 3}, comm="it's me"), "--jit-dir", "."
    narrow = "--comms", "it's me"
    perfhost(*words, "--save-state", "whole")
    perfhost(*words, *narrow, "--save-state", "narrow")
    perfhost(plugin, "--merge-state", "narrow", "--merge-state", "narrow", "--save-state", "twice")
    perfhost(plugin, "--merge-state", "narrow", "--merge-state", "whole", "--save-state", "mixed")
    assert perfhost(*words, *narrow, "--merge-state", "twice") == perfhost(*words, "--merge-state", "mixed")
    for state in "whole", "mixed":
        assert "--comms=it's me" in refusal(*words, *narrow, "--merge-state", state, status=2)


def test_a_side_or_a_recording_without_the_event_fails_the_gate():
    base = side("--base", STEADY)
    assert "no event in common" in diff(*base, *side("-i", [0]), *GATE, status=1).stderr
    assert "no event in common" in diff(*base, *side("-i", [100], event=faults), *GATE, status=1).stderr
    assert "1 of the input's 3" in diff(*base, *side("-i", [150, 150, 0]), *GATE, status=1).stderr
    mixed = [*side("-i", [150]), *side("--input", [150], event=faults)]
    assert "1 of the input's 2" in diff(*base, *mixed, *GATE, status=1).stderr
    assert "1 of the input's 2" in diff(*base, *mixed).stderr


def test_sides_that_measure_differently_are_refused():
    def user_only():
        return Event("cpu-clock", period=MS, flags=SAMPLE_ID_ALL | EXCLUDES_KERNEL)

    base = side("--base", [100])
    assert "no event in common" in diff(*base, *side("-i", [100], event=user_only), status=1).stderr
    slower = side("-i", [100], period=2 * MS)
    assert "different rates" in diff(*base, *slower, "--weight", "samples", status=1).stderr
    assert verdicts(*base, *slower) == {"work": "grew"}
    for path, main in ("a.data", ticks()), ("b.data", Event("cycles", type=0)):
        Story(main, faults()).at("lex", 50).at("lex", 2, event=1).write(path)
    assert "unlike events" in diff("--base", "a.data", "-i", "b.data", status=1).stderr
    diff("--base", "a.data", "-i", "b.data", "--event", "page-faults")


@pytest.mark.parametrize("kind, names", [(2, ("app:keep", "app:peek")), (0, ("cycles:G", "cycles:H"))])
def test_unlike_events_are_not_added_for_their_names(kind, names):
    for at, name in enumerate(names):
        recording(f"{at}.data", {"work": 3 + at}, event=lambda name=name, at=at: Event(name, USUAL, kind, at))
    assert list(folded(perfhost("collapse", "-i", "0.data", "-i", "1.data", "--jit-dir", ".")).values()) == [4]


def test_wrong_usage_is_refused():
    words = sides([1], [1])
    assert "--base" in diff(*words[2:], status=2).stderr
    assert "takes no --base" in refusal("collapse", *words, status=2)
    assert "is an input" in diff(*words, "-o", words[1], status=2).stderr
    for limit in "10", "-1%", "inf%", "nan%":
        assert "percentage" in diff(*words, "--fail-above", limit, status=2).stderr
