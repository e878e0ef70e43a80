"""The host's filters and dlfilters, by themselves and against perf."""

import os
import random
import re
from pathlib import Path

import perfdata as p
import pytest
from script_support import Program, agrees_with_perf, busy_recording, same_as_perf
from support import PERFHOST, SANITIZED, compile_c, counts, dialect, perfhost, refusal, run

FIELDS = ("-G", "--ns", "-F", "comm,pid,tid,cpu,time,event,ip,sym,dso")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("program"))


@pytest.fixture
def busy(program):
    return ("-i", busy_recording(program).write(), "--kallsyms", program.kallsyms)


@pytest.fixture
def ticks():
    """Sample n of 11 is at n + 10 seconds, on CPU n % 4, with the period n."""
    recording = p.Recording()
    for number in range(11):
        recording.sample(time=(number + 10) * 10**9, cpu=number % 4, period=number)
    recording.features[p.SAMPLE_TIME] = recording.words(10 * 10**9, 20 * 10**9)
    return recording


def kept(*words):
    return [int(word) for word in perfhost("script", "-F", "period", *words).split()]


@pytest.mark.parametrize(
    ("words", "samples"),
    [
        (("--time", "12,14"), [2, 3, 4]),
        (("--time", "12.000000001,13.999999999"), [3]),
        (("--time", ",11 13,13 19,"), [0, 1, 3, 9, 10]),
        (("--time", "20%/2"), [2, 3]),
        (("--time", "10%"), [0]),
        (("--time", "0%-10%,80%-100%"), [0, 8, 9, 10]),
        (("--time", "2,3", "--reltime"), [2, 3]),
        (("--time", "9,", "--reltime"), [9, 10]),
        (("--time", "20%/2", "--reltime"), [2, 3]),
        (("--cpu", "3,0-1", "--time", "13,18"), [3, 4, 5, 7, 8]),
    ],
)
def test_times_and_cpus_choose_samples(ticks, words, samples):
    ticks.write()
    assert kept(*words) == samples


@pytest.mark.parametrize(
    "words",
    [
        "--pid 5000007",
        "--tid 8,1234567",
        "--pid 5000007 --tid 8",
        "--comms app,swapper",
        "-c :99",
        "-C 1,3-5",
        "--time 2.5,4",
        "--time 10%/2,10%/7",
        "--time 33.3%-50%",
        "--reltime --time 1,2",
        "--dsos workload,[kernel.kallsyms]",
        "--dsos /no\tsuch/libgone.so,anon,[JIT]\ttid\t5000007 --pid 5000007",
        "-S spin,schedule",
        "--symbols main --dsos workload --pid 5000007",
        "--pid 99 --show-task-events --show-mmap-events --show-switch-events",
        "--cpu 1 --show-task-events --show-mmap-events --show-switch-events",
    ],
)
def test_a_filter_means_what_it_does_in_perf(busy, words):
    filtered = same_as_perf(*busy, *FIELDS, *(word.replace("\t", " ") for word in words.split(" ")))
    assert filtered.count("\n") < perfhost("script", *busy, *FIELDS).count("\n")


def test_random_time_ranges_agree_with_perf(busy):
    chance = random.Random(3)
    for _ in range(6):
        low, high = sorted(round(chance.uniform(0, 100), 2) for _ in range(2))
        assert agrees_with_perf(*busy, *FIELDS, "--time", f"{low}%-{min(high + 5, 100)}%")
        assert agrees_with_perf(*busy, *FIELDS, "--time", f"{1 + low / 25:.9f},{1.3 + high / 25:.3f} 6,")


def test_symbols_may_be_addresses_or_come_from_a_file(busy, program):
    address = same_as_perf(*busy, "-G", "-F", "ip", "-S", "spin").split()[0]
    assert all(address in line for line in same_as_perf(*busy, *FIELDS, "-S", "0x" + address).splitlines())
    Path("names").write_text("spin\nvfs_read\n")
    text = same_as_perf(*busy, *FIELDS, "-S", "file://names,main")
    Path("names").write_bytes(b"\xef\xbb\xbfspin \t\r\n\r\nvfs_read")
    assert perfhost("script", *dialect(), *busy, *FIELDS, "-S", "file://names,main") == text


def test_filters_reach_every_plugin(busy):
    lines = perfhost("script", *busy, "-F", "event", "--tid", "8").splitlines()
    assert counts(perfhost("count", *busy, "--tid", "8")).total() == len(lines) > 0


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ("cycles:P", ["cycles:P"]),
        ("cycles,r01c2", ["cycles:P", "r01c2"]),
        ("pmu/a=1,b=2/u,mem:0x10", ["mem:0x10", "pmu/a=1,b=2/u"]),
        ("*-*", ["page-faults", "L1-dcache-loads"]),
    ],
)
def test_event_chooses_by_name_or_pattern(busy, wanted, names):
    everything = counts(perfhost("count", *busy))
    assert counts(perfhost("count", *busy, "--event", wanted)) == {name: everything[name] for name in names}


@pytest.mark.parametrize(
    ("words", "status", "named"),
    [
        (("--pid", "firefox"), 2, "not a list of numbers"),
        (("--tid", "1-5"), 2, "not a list of numbers"),
        (("--cpu", "3-1"), 2, "not a list of numbers"),
        (("--time", "5"), 2, "comma"),
        (("--time", "5,4"), 2, "ends before it starts"),
        (("--time", "1,3 2,4"), 2, "overlap"),
        (("--time", "60%/2"), 2, "past 100%"),
        (("--comms", ","), 2, "names nothing"),
        (("--dlarg", "x"), 2, "--dlfilter"),
        (("--cpu", "8"), 1, "only CPUs 0 to 7"),
        (("--event", "cycles"), 1, "Its events are: cpu-clock"),
        (("--symbols", "file://absent"), 1, "cannot read the list absent"),
    ],
)
def test_a_filter_that_makes_no_sense_is_refused(ticks, words, status, named):
    ticks.write()
    assert named in refusal("count", *words, status=status)


@pytest.mark.parametrize(("words", "cure"), [(("--cpu", "0"), "--sample-cpu"), (("--time", "1,2"), "perf record -T")])
def test_a_filter_on_what_was_not_recorded_names_the_cure(words, cure):
    recording = p.Recording(p.Event(fields=p.IP | p.TID))
    recording.sample()
    recording.write()
    assert cure in refusal("count", *words)


@pytest.mark.parametrize(("time", "samples"), [("20%/2", [2, 3]), ("+2s,+3000ms", [2, 3]), (",+1 +9.5s,", [0, 1, 10])])
def test_a_file_need_not_state_the_times_of_its_samples(ticks, time, samples):
    ticks.write("stated.data")
    del ticks.features[p.SAMPLE_TIME]
    ticks.write()
    assert kept("--time", time) == kept("--time", time, "-i", "stated.data") == samples


def test_a_pipe_takes_times_from_its_start_in_place_of_percentages(ticks):
    del ticks.features[p.SAMPLE_TIME]
    options = {"input": ticks.pipe_layout(), "text": False}
    cure = re.search(rb"such as --time (\S+),\s", refusal("count", "-i", "-", "--time", "10%", **options))[1].decode()
    assert perfhost("script", "-F", "period", "-i", "-", "--time", cure, **options).split() == [b"1", b"2"]


def test_a_window_that_holds_nothing_tells_the_recordings_times(ticks):
    ticks.write()
    message = run(PERFHOST, "count", "--time", "1,2").stderr
    assert "from 10.000000 to 20.000000" in message
    assert kept(*re.search(r"--time \S+s", message)[0].split()) == list(range(11))


def test_filters_that_keep_nothing_say_so(ticks):
    ticks.write()
    assert "left out all 11 samples" in run(PERFHOST, "count", "--comms", "nobody").stderr
    assert "left out" not in run(PERFHOST, "count", "--cpu", "1").stderr


def build_probe(*flags):
    if not Path("/usr/include/perf/perf_dlfilter.h").exists():
        pytest.skip("perf's dlfilter header is not installed")
    return compile_c("dlfilter_probe.c", "probe.so", "-shared", "-fPIC", *flags)


def build_filter(text):
    Path("own.c").write_text(text)
    return compile_c(Path("own.c").resolve(), "own.so", "-shared", "-fPIC")


@pytest.mark.parametrize("words", ["", "--tid 5000007,8 --time 2,5", "--dlarg keep --dlarg more --dsos workload"])
def test_a_dlfilter_sees_and_prints_what_it_does_under_perf(busy, words):
    text = same_as_perf(*busy, *FIELDS, "--dlfilter", build_probe(), *words.split())
    assert "script_workload.c:" in text and text.endswith("stop: 121 calls\n")


def test_a_dlfilter_sees_perfs_marks_for_what_was_not_recorded():
    # Each perf has its own value for a data source that was not recorded.
    recording = p.Recording(p.Event(fields=p.IP | p.TID | p.DATA_SRC, period=9))
    recording.sample(data_src=1)
    recording.write()
    assert f"cpu -1 time {2**64 - 1} " in same_as_perf("--dlfilter", build_probe())


def test_a_dlfilter_of_version_2_gets_its_larger_location_and_cleanup(busy):
    old = perfhost("script", *busy, *FIELDS, "--dlfilter", build_probe())
    new = perfhost("script", *busy, *FIELDS, "--dlfilter", build_probe("-DVERSION_2"))
    assert new != old and new.replace("  cleaned up, private byte 0\n", "") == old


def test_a_dlfilter_is_found_by_its_bare_name_and_stands_before_any_plugin(ticks):
    ticks.write()
    build_filter("int filter_event(void) { static int calls; return calls++ % 2; }")
    assert perfhost("count", "--dlfilter", "own.so").split() == ["6", "cpu-clock"]
    Path("tools/dlfilters").mkdir(parents=True)
    Path("own.so").rename("tools/dlfilters/own.so")
    environment = {**os.environ, "PERF_EXEC_PATH": "tools"}
    assert perfhost("count", "--dlfilter", "own.so", env=environment).split() == ["6", "cpu-clock"]


@pytest.mark.parametrize(("plan", "named"), [("refuse", "start returned -22"), ("fail", "filter_event returned -5")])
def test_a_dlfilters_error_fails_the_run(ticks, plan, named):
    ticks.write()
    assert named in refusal("count", "-o", "result", "--dlfilter", build_probe(), "--dlarg", plan)
    assert not Path("result").exists()


@pytest.mark.skipif(SANITIZED, reason="the sanitizer reports the crash itself")
def test_a_dlfilters_crash_names_it(ticks):
    ticks.write()
    message = refusal("count", "--dlfilter", build_probe(), "--dlarg", "crash")
    assert all(word in message for word in ("probe.so", "SIGABRT", "filter_event"))


def test_what_is_no_dlfilter_is_refused_before_it_runs(ticks):
    ticks.write()
    marker = '#include <stdio.h>\n__attribute__((constructor)) static void ran(void) { fopen("ran", "w"); }'
    assert "is not a dlfilter" in refusal("count", "--dlfilter", build_filter(marker))
    assert not Path("ran").exists()
    assert "absent.so" in refusal("count", "--dlfilter", "absent.so")
    assert "perf.data" in refusal("count", "--dlfilter", "perf.data")
    small_table = "void *perf_dlfilter_fns[2]; int filter_event(void) { return 0; }"
    assert "smaller than the interface's" in refusal("count", "--dlfilter", build_filter(small_table))
