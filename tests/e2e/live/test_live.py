"""perfhost PLUGIN -- COMMAND. A stand-in for perf covers what this machine cannot record, or cannot fail at."""

import os
import pty
import re
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from live_support import SPIN, wait_until
from perfdata import Event, Recording
from support import PERFHOST, counts, folded, need_recording, perfhost, plugin_from, refusal, run

CPU_CLOCK = ("--record-args", "-e cpu-clock:u")
# A shell and its child, both deaf to every polite signal.
STUBBORN = f"trap '' INT TERM HUP; sleep 300 & {SPIN}; echo $$ $! $PPID >tmp; mv tmp pids; wait"
ENDLESS = "echo $$ $PPID >tmp; mv tmp pids; while :; do :; done"
POLITE = STUBBORN.partition("; ")[2]


def stand_in(monkeypatch, script="cat stream", events=("cpu-clock",)):
    made = Recording(*map(Event, events))
    made.sample(1)
    made.write("stream", pipe=True)
    Path("stand-in").write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >arguments\n{script}\n')
    Path("stand-in").chmod(0o755)
    monkeypatch.setenv("PERFHOST_PERF", str(Path.cwd() / "stand-in"))


def perf_options():
    words = Path("arguments").read_text().splitlines()
    assert words[:5] == ["record", "-q", "-o", "-", "--control"]
    # These depend on who runs the tests, and on the kernel.
    text = re.sub(r"(--user-callchains|--buildid-mmap|-m\n\d+K|-k\nmonotonic)\n", "", "\n".join(words[6:]))
    return text.split("\n")


def asking(name, event=None, wants="0"):
    request = f'host->request(host, PH_REQUEST_EVENT, "{event}");' if event else ""
    text = f"""static ph_status configure(int *self, ph_host *host) {{ {request} return PH_CONTINUE; }}
        PH_PLUGIN(int, .name = "{name}", .summary = "Asks", .configure = configure, .wants = {wants});"""
    return "--plugin", plugin_from(text, name), "-o", f"{name}.txt"


def still_running():
    return [pid for pid in Path("pids").read_text().split() if Path("/proc", pid).exists()]


def started(script):
    need_recording()
    words = [PERFHOST, "count", *CPU_CLOCK, "--", "sh", "-c", script]
    child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True, text=True)
    wait_until(Path("pids").exists)
    return child


def test_perf_is_asked_for_what_the_plugins_declared_then_for_the_users_arguments(monkeypatch):
    stand_in(monkeypatch, events=("page-faults", "cs"))
    plugins = (*asking("a", "page-faults", "PH_FIELD_CALLCHAIN"), *asking("b", "page-faults", "PH_FIELD_CALLCHAIN"))
    perfhost(*plugins, "--record-args", "-F 99 --filter 'a == $b'", "--", "echo", "-o", "two words")
    assert perf_options() == ["--call-graph", "dwarf,32768", "-e", "page-faults", "-F", "99", "--filter", "a == $b",
                              "--", "echo", "-o", "two words"]  # fmt: skip
    perfhost(*plugins, "--record-args", "-g -e cs,page-faults", "--", "true")
    assert perf_options() == ["-g", "-e", "cs,page-faults", "--", "true"]


def test_one_plugins_event_does_not_cost_a_profiler_the_default(monkeypatch):
    stand_in(monkeypatch, events=("cpu-clock", "page-faults"))
    plugins = (*asking("a", "page-faults"), *asking("b", wants="PH_FIELD_CALLCHAIN"))
    perfhost(*plugins, "--call-graph", "fp", "--", "true")
    each_fault = "page-faults/period=1,name='page-faults'/"
    assert perf_options() == ["--call-graph", "fp", "-e", "cycles", "-e", each_fault, "--", "true"]


def test_an_event_that_perf_left_out_is_an_error(monkeypatch):
    stand_in(monkeypatch)
    assert "cannot record the event page-faults" in refusal(*asking("a", "page-faults"), *CPU_CLOCK, "--", "true")


@pytest.mark.parametrize("text", ["-o file", "--output=file", "--threads", "-F '99", "-- ls"])
def test_record_arguments_that_cannot_work_are_refused(text):
    assert "--record-args" in refusal("count", f"--record-args={text}", "--", "true", status=2)


@pytest.mark.parametrize(
    ("said", "cure"),
    [
        ("Asking for the data page size isn't supported by this kernel.", "Linux 5.11"),
        ("Error: unknown option `code-page-size'", "Install perf 5.12"),
        ("Consider adjusting /proc/sys/kernel/perf_event_paranoid setting", "sysctl kernel.perf_event_paranoid"),
        ("event syntax error: 'a:b'\n\\___ can't access trace events", "Run as root"),
        ("Something never seen before", "Something never seen before"),
    ],
)
def test_a_failure_of_perf_gets_its_cure_and_leaves_no_result(monkeypatch, said, cure):
    Path("said").write_text(said)
    stand_in(monkeypatch, '[ "$2" = -q ] || cat said >&2; exit 255')
    message = refusal("count", "-o", "result", "--", "true")
    assert cure in message and message.count("perfhost:") == 1 and not Path("result").exists()


def test_the_real_perfs_refusal_gets_its_cure():
    need_recording()
    assert "perf list" in refusal("count", "--record-args", "-e no-such-event", "--", "true")


def test_a_missing_perf_gets_its_cure_and_perfhost_does_not_take_itself_for_perf(monkeypatch):
    monkeypatch.setenv("PATH", str(Path.cwd()))
    assert "linux-perf" in refusal("count", "--", "/bin/true")
    Path("perf").symlink_to(PERFHOST)
    assert "perfhost itself" in refusal("count", "--", "/bin/true")


def test_a_kept_recording_has_the_arguments_that_perf_left_out_of_its_command_line(monkeypatch):
    stand_in(monkeypatch)
    stream = Path("stream").read_bytes()
    bare = struct.pack("<IHHQII8s", 80, 0, 32, 11, 1, 8, b"perf")
    Path("stream").write_bytes(stream[:16] + bare + stream[16:])
    perfhost("count", "--keep", "kept.data", "--record-args", "-C 0", "--", "/bin/true", "x" * 70000)
    assert re.search(r"command: .* record .* -C 0 .*/bin/true\n", perfhost("info", "-i", "kept.data"))


def test_a_missing_command_is_named(monkeypatch):
    stand_in(monkeypatch)
    assert "cannot run no-such-command" in refusal("count", "--", "no-such-command")


def test_the_command_keeps_its_input_and_its_output_stays_out_of_the_result():
    need_recording()
    done = run(PERFHOST, "count", *CPU_CLOCK, "--", "sh", "-c", f"cat; echo noise >&2; {SPIN}; exit 7", input="typed\n")
    assert list(counts(done.stdout)) == ["cpu-clock:u"]
    assert done.stderr == "typed\nnoise\nperfhost: sh ended with exit code 7.\n"


def test_the_command_is_the_one_that_path_names_first(monkeypatch):
    need_recording()
    Path("own").mkdir()
    Path("own/env").write_text("#!/bin/sh\necho own\n" + SPIN)
    Path("own/env").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}/own:{os.environ['PATH']}")
    assert run(PERFHOST, "count", *CPU_CLOCK, "--", "env").stderr == "own\n"


def test_a_profile_needs_no_options():
    need_recording()
    stacks = folded(perfhost("collapse", "--", "sh", "-c", SPIN))
    assert any(stack.startswith("sh;") for stack in stacks)


@pytest.mark.parametrize(
    ("script", "send", "number"),
    [(POLITE, os.killpg, signal.SIGINT), (POLITE, os.kill, signal.SIGTERM), (STUBBORN, os.kill, signal.SIGINT)],
    ids=["group", "terminate", "stubborn"],
)
def test_an_interrupt_gives_the_result_and_leaves_no_process(script, send, number):
    child = started(script)
    send(child.pid, number)
    result, _ = child.communicate(timeout=60)
    assert child.returncode == 0 and counts(result)["cpu-clock:u"] > 0 and not still_running()


def test_a_command_on_a_terminal_reads_it_and_ctrl_c_ends_the_run():
    need_recording()
    terminal, side = pty.openpty()
    script = f"read line; echo $line >line; {POLITE}"
    words = ["setsid", "--ctty", "--wait", PERFHOST, "count", *CPU_CLOCK, "--", "sh", "-c", script]
    child = subprocess.Popen(words, stdin=side, stdout=subprocess.PIPE, text=True)
    os.write(terminal, b"typed\n")
    wait_until(Path("pids").exists)
    os.write(terminal, b"\x03")
    result, _ = child.communicate(timeout=60)
    os.close(terminal)
    os.close(side)
    assert child.returncode == 0 and counts(result) and not still_running()
    assert Path("line").read_text() == "typed\n"


def test_nothing_outlives_a_perfhost_that_is_killed():
    child = started(POLITE)
    child.kill()
    child.communicate(timeout=60)
    wait_until(lambda: not still_running())


@pytest.mark.parametrize(("answer", "status"), [("PH_STOP", 0), ("PH_ERROR", 1)])
def test_a_plugin_that_is_done_ends_the_command(answer, status):
    need_recording()
    plugin = plugin_from(f"""#include <unistd.h>
        static ph_status sample(int *self, const ph_sample *sample, ph_host *host)
        {{ return access("pids", F_OK) == 0 ? {answer} : PH_CONTINUE; }}
        PH_PLUGIN(int, .name = "probe", .summary = "Ends early", .sample = sample);""")
    perfhost("--plugin", plugin, "--record-args=-e cpu-clock:u -m 4", "--", "sh", "-c", ENDLESS, status=status)
    assert not still_running()


def test_a_closed_pipe_ends_the_command_quietly():
    need_recording()
    words = (PERFHOST, "script", "--record-args=-e cpu-clock:u -m 4", "--", "sh", "-c", ENDLESS)
    done = run("bash", "-c", 'set -o pipefail; timeout 60 "$@" | head -1', "bash", *words)
    assert "cpu-clock" in done.stdout and done.stderr == "" and not still_running()


def test_what_a_finished_command_left_in_the_background_stays():
    need_recording()
    perfhost("count", *CPU_CLOCK, "--", "sh", "-c", "sleep 300 >/dev/null 2>&1 & echo $! >pids")
    (pid,) = still_running()
    state = Path("/proc", pid, "stat").read_text().split()[2]
    os.kill(int(pid), signal.SIGKILL)
    assert state != "Z"
