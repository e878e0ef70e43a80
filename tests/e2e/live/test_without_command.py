"""--live and --duration: how a run without a command ends, and that what it observes goes on."""

import signal
import subprocess
import time
from pathlib import Path

import pytest
from live_support import QUICK, wait_until
from support import PERFHOST, counts, need_recording, perfhost, refusal, run


@pytest.fixture
def busy():
    need_recording()
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as process:
        yield process
        process.kill()


def watching(process):
    """A run that has seen its first sample."""
    words = [PERFHOST, "count", "-o", "result", "--plugin", "jsonl", "--stack", "none", "-o", "/dev/stdout", *QUICK]
    child = subprocess.Popen([*words, "--live", "--pid", str(process.pid)], stdout=subprocess.PIPE, text=True)
    assert child.stdout and child.stdout.readline()
    return child


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_gives_the_result_and_spares_the_target(busy, number):
    child = watching(busy)
    child.send_signal(number)
    child.communicate(timeout=60)
    assert child.returncode == 0 and counts(Path("result").read_text()) and busy.poll() is None


def test_the_run_ends_with_its_target(busy):
    child = watching(busy)
    busy.kill()
    child.communicate(timeout=60)
    assert child.returncode == 0 and counts(Path("result").read_text())


def test_a_duration_ends_an_attach_and_the_recording_can_be_kept(busy):
    start = time.monotonic()
    done = run(PERFHOST, "count", *QUICK, "--pid", busy.pid, "--duration", "300ms", "--keep", "kept.data")
    assert time.monotonic() - start > 0.3 and busy.poll() is None
    assert counts(done.stdout) and not done.stderr and perfhost("count", "-i", "kept.data") == done.stdout


def test_a_duration_ends_a_command():
    need_recording()
    script = "echo $$ >pid; while :; do :; done"
    assert counts(perfhost("count", *QUICK, "--strict", "--duration", "500ms", "--", "sh", "-c", script))
    wait_until(lambda: not Path("/proc", Path("pid").read_text().strip()).exists())


def test_a_command_that_is_cut_off_fails_a_comparison():
    need_recording()
    words = ("diff", *QUICK, "--duration", "100ms", "--base-command", "sleep 60", "--", "sleep", "60")
    assert "does not pass" in refusal(*words)


def test_each_of_several_runs_lasts_the_duration_and_they_can_be_a_base(busy):
    attach = (*QUICK, "--pid", busy.pid, "--duration", "200ms")
    perfhost("collapse", *attach, "--runs", "2", "--keep", "runs")
    assert sorted(path.name for path in Path("runs").iterdir()) == ["1.data", "2.data"]
    perfhost("diff", *attach, "--base", "runs")


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("count --duration 1s", "--live"),
        ("count --live --duration 10x", "a number and a unit"),
        ("counting -a --duration 1s", "-- sleep"),
        ("count --live --runs 2", "--duration"),
        ("diff --live --duration 1s --base-command true", "after --"),
        ("count --live -i perf.data", "Leave out -i"),
    ],
)
def test_what_cannot_work_is_refused(words, cure):
    assert cure in refusal(*words.split(), status=2)
