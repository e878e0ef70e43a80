"""Where the results of intervals go, and what --interval refuses."""

import contextlib
import fcntl
import os
import pty
import re
import signal
import stat
import struct
import subprocess
import termios
from pathlib import Path

import pytest
from interval_support import START, counted, numbered, rows, set_date, ticks
from live_support import QUICK, wait_until
from perfdata import IP, TID, Event
from profile_support import MS
from support import PERFHOST, need_recording, perfhost, plugin_from, refusal, run

NEW_YEAR = 1798761600 * 10**9
SAMPLE_TIMES = 21


@pytest.mark.parametrize(
    ("length", "names"),
    [
        ("1s", ["20270101T000000Z", "20270101T000001Z"]),
        ("600ms", ["20270101T000000.250Z", "20270101T000000.850Z"]),
    ],
)
def test_a_name_has_the_time_as_exactly_as_it_takes(length, names):
    recording = ticks(0, 1000)
    set_date(recording, NEW_YEAR + 250 * MS)
    recording.write()
    perfhost("collapse", "--interval", length, "-o", "at-{Time}-{N}", env={**os.environ, "TZ": "Asia/Tokyo"})
    assert sorted(map(str, Path().glob("at-*"))) == [f"at-{name}-{number}" for number, name in enumerate(names)]


def test_no_file_gets_the_name_of_the_first_when_a_sample_comes_earlier_than_expected():
    recording = ticks(0, 1000, 2000)
    set_date(recording, NEW_YEAR)
    recording.features[SAMPLE_TIMES] = recording.pack("QQ", START + 2000 * MS, START + 2000 * MS)
    recording.write()
    perfhost("count", "--interval", "1s", "-o", "at-{time}")
    assert [counted(path.read_text()) for path in sorted(Path().glob("at-*"))] == [{0: 1}, {1: 1}, {2: 1}]


def test_the_limit_on_rows_is_told_once_and_only_if_it_cuts_a_table():
    words = PERFHOST, "report", "--by", "comm", "--interval", "10ms"
    recording = ticks(0)
    recording.write()
    assert "--top 0" not in run(*words).stderr
    for pid in range(100, 200):
        recording.sample(pid, time=START + pid // 50 * 10 * MS)
    recording.write()
    assert run(*words).stderr.count("--top 0") == 1


def test_braces_are_plain_text_without_intervals():
    ticks(0).write()
    perfhost("collapse", "-o", "{n}-{time}")
    assert Path("{n}-{time}").read_text()


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("pprof -o x", "{n}"),
        ("flamegraph", "{n}.html"),
        ("flamegraph -o x.svg", "{n}.svg"),
        ("gecko -o x", "{n}"),
        ("sqlite -o x", "{n}"),
        ("script", "{n}"),
        ("count --save-state x", "{n}.state"),
        ("collapse -o {n}/x", "name of the file"),
        ("collapse -i perf.data -i other.data", "each by itself"),
        ("collapse --merge-state x", "--save-state"),
        ("flamegraph --base other.data -o {n}", "--save-state"),
        ("collapse --runs 2", "Leave out"),
        ("counting", "Leave out --interval"),
        ("collapse --order file", "time order"),
        ("collapse --gaps {n}", "whole run"),
        ("--plugin count --plugin collapse", "-o of their own"),
        ("--plugin count -o x{n} --plugin collapse -o x1{n}", "two plugins"),
        ("collapse -o x{n} --gaps ./x12", "another output"),
        ("collapse -i x7 -o x{n}", "x7 is an input"),
    ],
)
def test_what_makes_no_sense_is_refused(words, cure):
    for name in "perf.data", "other.data", "x7":
        ticks(0, 20).write(name)
    before = set(Path().iterdir())
    command = ("--", "touch", "ran") if "runs" in words or "counting" in words else ()
    assert cure in refusal(*words.split(), "--interval", "1ms", *command, status=2)
    assert set(Path().iterdir()) == before


def test_a_recording_must_have_the_times_that_are_needed():
    ticks(0).write()
    assert "perf record -k" in refusal("collapse", "--interval", "1s", "-o", "{time}")
    ticks(0, events=[Event(fields=IP | TID)]).write()
    assert "perf record -T" in refusal("collapse", "--interval", "1s")


def test_each_file_is_as_private_as_its_recording():
    ticks(0, 20).write().chmod(0o600)
    perfhost("collapse", "--interval", "10ms", "-o", "part{n}", umask=0)
    assert [stat.S_IMODE(path.stat().st_mode) for path in numbered("part").values()] == [0o600] * 3


def test_a_file_that_cannot_be_written_ends_its_plugin_alone():
    ticks(0, 10, 20).write()
    Path("part1").mkdir()
    message = refusal("--interval", "10ms", "--plugin", "collapse", "-o", "part{n}", "--plugin", "count", "-o", "all")
    assert message.count("cannot write part1") == 1
    assert list(numbered("part")) == [0, 1] and counted(Path("all").read_text()) == {0: 1, 1: 1, 2: 1}


def test_a_failure_leaves_the_file_of_a_whole_recording_as_it_was():
    plugin = plugin_from("""
        static ph_status on_interval(char *self, const ph_interval *interval, ph_host *host) {
            ph_printf(host, "row\\n");
            return interval->number == 2 ? ph_fail(host, "no more") : PH_CONTINUE;
        }
        PH_PLUGIN(char, .name = "probe", .interval = on_interval);""")
    ticks(0, 10, 20, 30).write()
    Path("table").write_text("good")
    assert "no more" in refusal(plugin, "--interval", "10ms", "-o", "table")
    assert Path("table").read_text() == "good"


def test_a_stream_shows_in_its_file_once_it_has_a_result_and_survives_a_kill():
    recording = ticks()

    def feed(process, *samples):
        for time, pid in samples:
            recording.sample(pid, time=START + time * MS)
            recording.round()
            recording.round()
        process.stdin.write(b"".join(recording.records))
        process.stdin.flush()
        recording.records.clear()

    Path("table").write_text("good")
    words = "-i - --interval 10ms --pid 1 --plugin count -o table --plugin collapse -o part{n}"
    with subprocess.Popen([PERFHOST, *words.split()], stdin=subprocess.PIPE) as process:
        process.stdin.write(recording.pipe_layout())
        feed(process, (0, 2), (10, 2), (20, 1))
        wait_until(Path("part1").exists)
        assert Path("table").read_text() == "good"
        feed(process, (30, 1), (31, 1), (40, 1))
        wait_until(lambda: Path("table").read_text().count("\n") == 2)
        process.kill()
    assert counted(Path("table").read_text()) == {2: 1, 3: 2}


def test_a_pattern_that_cannot_be_written_is_refused_before_the_command():
    assert "Make its folder" in refusal("collapse", "--interval", "1s", "-o", "none/{time}", "--", "touch", "ran")
    assert not Path("ran").exists()


def test_live_intervals_come_by_the_clock_without_a_sample():
    need_recording()
    words = "collapse", *QUICK, "--interval", "100ms", "-o", "part{n}", "--", "cat"
    with subprocess.Popen([PERFHOST, *words], stdin=subprocess.PIPE) as process:
        wait_until(Path("part5").exists)
    assert process.returncode == 0 and Path("part5").read_text() == ""
    assert list(numbered("part")) == list(range(len(numbered("part"))))


def test_a_live_table_is_redrawn_within_the_screen():
    need_recording()
    plugin = plugin_from("""
        static ph_status configure(ph_aggregate *self, ph_host *host) {
            *self = PH_AGGREGATE(host, "rows", PH_SUM("sum"), PH_BY_TEXT("name"));
            return PH_CONTINUE;
        }
        static ph_status finish(ph_aggregate *self, ph_host *host) {
            char name[] = "a name that is too long for the screen \\033[2J";
            for (; name[0] <= 'p'; name[0]++)
                PH_ADD(host, *self, 1, ph_text_key(host, name));
            ph_note(host, "a note");
            return PH_CONTINUE;
        }
        PH_PLUGIN(ph_aggregate, .name = "probe", .flags = PH_PLUGIN_AGGREGATES, .configure = configure,
                  .finish = finish);""")
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 10, 30, 0, 0))
    modes = termios.tcgetattr(screen)
    words = PERFHOST, plugin, *QUICK, "--interval", "100ms", "--", "cat"
    shown, is_interrupted = b"", False
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=terminal, stderr=terminal, env={**os.environ, "TERM": "xterm"}
    ) as process:
        os.close(terminal)
        with contextlib.suppress(OSError):
            while part := os.read(screen, 65536):
                shown += part
                if shown.count(b"\x1b[J") >= 3 and not is_interrupted:
                    process.send_signal(signal.SIGINT)
                    is_interrupted = True
    assert termios.tcgetattr(screen) == modes and process.returncode == 0
    os.close(screen)
    text = shown.decode()
    frames = [frame.replace("\x1b[K", "").splitlines() for frame in re.findall(r"\x1b\[H(.*?)\x1b\[J", text, re.S)]
    assert len(frames) >= 3
    for lines in frames:
        assert len(lines) == 9 and max(map(len, lines)) == 30 and "more lines" in lines[-1]
    assert set(re.findall(r"\x1b.[^A-Za-z]*.", text)) == {"\x1b[H", "\x1b[J", "\x1b[K"}
    assert text.count("a note") == text.rpartition("\x1b[J")[2].count("a note") == 1


def test_a_table_in_its_own_file_has_its_own_header():
    ticks(0, 10).write()
    perfhost("report", "--format", "csv", "--interval", "10ms", "-o", "part{n}")
    assert [[row["self"] for row in rows(path.read_text())] for path in numbered("part").values()] == [["1"], ["1"]]
