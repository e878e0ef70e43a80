"""--runs and --base-command, and what a command that fails does to a comparison."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from live_support import QUICK, SPIN, built_program, wait_until
from support import PERFHOST, counts, need_recording, perfhost, refusal, run

GATE = ("diff", "--fail-above", "100000%", *QUICK)


@pytest.fixture(autouse=True)
def recording(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    need_recording()


def script(name, text=""):
    Path(name).write_text(f"#!/bin/sh\necho {name} >>order\n{SPIN}\n{text}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def order():
    return Path("order").read_text().split()


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


def test_the_sides_take_turns_and_the_kept_folders_give_the_same_comparison(monkeypatch):
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("tmp").resolve()))
    words = ("--runs", 2, "--keep", "kept", "--base-command", script("old"), "--", script("new"))
    live = perfhost(*GATE, "--format", "csv", *words)
    assert order() == ["old", "new", "old", "new"] and files_in("tmp") == []
    assert files_in("kept") == ["base/1.data", "base/2.data", "new/1.data", "new/2.data"]
    assert perfhost("diff", "--format", "csv", "--base", "kept/base", "-i", "kept/new") == live
    assert "new or empty folder" in refusal(*GATE, *words, status=2) and len(order()) == 4


def test_runs_alone_are_added_up():
    live = perfhost("count", *QUICK, "--runs", 3, "--keep", "kept", "--", script("new"))
    each = [counts(perfhost("count", "-i", f"kept/{number}.data")).total() for number in (1, 2, 3)]
    assert min(each) > 0 and counts(live).total() == sum(each)


def test_programs_of_different_names_are_compared_as_one():
    built_program("old", "-s")
    built_program("new", "-s")
    words = (*QUICK, "--base-command", "env ./old", "--", "env", "./new")
    rows = perfhost("diff", "--format", "csv", *words)
    assert "[new]" in rows and "[old]" not in rows
    graph = perfhost("flamegraph", "--format", "svg", *words)
    assert "[new]" in graph and not re.search(r"\bold\b", graph)


@pytest.mark.parametrize("option", ["--dsos=old", "--dsos=new", "--comms=old", "--comms=new"])
def test_in_a_filter_the_name_of_either_program_stands_for_both(option):
    built_program("old")
    built_program("new")
    rows = json.loads(perfhost("diff", "--format=json", *QUICK, option, "--base-command=./old", "--", "./new"))
    assert [bool(row["base"] and row["new"]) for row in rows if row["function"] == "parse"] == [True]


def test_an_attach_tells_of_the_children_that_it_leaves_out():
    with subprocess.Popen(
        ["sh", "-c", "exec 3<&0; cat <&3 & echo $!; wait"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        both = f"{parent.pid},{int(parent.stdout.readline())}"
        assert "children" in run(PERFHOST, "count", *QUICK, "--pid", parent.pid, "--", "true").stderr
        assert "children" not in run(PERFHOST, "count", *QUICK, "--pid", both, "--", "true").stderr


def test_the_base_command_is_split_and_expanded_without_a_shell(monkeypatch):
    monkeypatch.setenv("SIZE", "9")
    Path("a.in").touch()
    program = script("old", 'printf "<%s>" "$@" >>words; echo $(cat /proc/$PPID/comm) >>parents')
    perfhost(*GATE, "--base-command", f" {program}  'a b' \"$SIZE\" *.in '>' \r\n", "--", program)
    assert Path("words").read_text() == "<a b><9><a.in><>><>"
    first, second = Path("parents").read_text().split()
    assert first == second != "sh"


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        ("./new <input", 2, "without a shell"),
        ("./new $(touch order)", 2, "without a shell"),
        ("./new 'a", 2, "not closed"),
        ("./new $NO_SUCH_VARIABLE", 2, "Export it"),
        (" ", 2, "empty"),
        ("A=1 ./new", 1, "with env"),
        ("./absent", 1, "cannot run ./absent"),
    ],
)
def test_a_base_command_that_cannot_work_is_refused(text, status, cause):
    assert cause in refusal(*GATE, "--base-command", text, "--", script("new"), status=status)
    assert not Path("order").exists()


def test_no_output_replaces_a_file_of_the_base_command():
    Path("old.sh").write_text("true")
    assert "old.sh" in refusal(*GATE, "-o", "old.sh", "--base-command", "sh old.sh", "--", "true", status=2)
    assert Path("old.sh").read_text() == "true"


def test_under_sudo_the_kept_folders_are_the_callers(monkeypatch):
    if os.geteuid():
        pytest.skip("only root can give a folder away")
    monkeypatch.setenv("SUDO_UID", "65534")
    monkeypatch.setenv("SUDO_GID", "65534")
    perfhost(*GATE, "--keep", "kept/", "--base-command", script("old"), "--", script("new"))
    made = [Path("kept"), *Path("kept").rglob("*")]
    assert len(made) == 5 and {path.stat().st_uid for path in made} == {65534}


def test_every_run_gets_the_same_input():
    program = script("new", 'echo "<$(cat)>" >>got')
    Path("input").write_text("text")
    with Path("input").open() as file:
        perfhost(*GATE, "--base-command", program, "--", program, stdin=file)
    perfhost(*GATE, "--base-command", program, "--", program, input="piped")
    assert Path("got").read_text().split() == ["<text>", "<text>", "<>", "<>"]


@pytest.mark.parametrize(("failing", "deed"), [(1, "exit 3"), (3, "kill -KILL $$"), (4, "kill -TERM $$")])
def test_a_run_that_fails_ends_the_series_and_fails_the_gate(failing, deed):
    program = script("app", f"[ $(wc -l <order) != {failing} ] || {deed}")
    done = run(PERFHOST, *GATE, "--runs", 3, "--keep", "kept", "--base-command", program, "--", program, status=1)
    assert len(order()) == failing and "does not pass" in done.stderr
    assert bool(done.stdout) == (failing > 2)
    assert len(files_in("kept")) == failing and ".unfinished.data" in files_in("kept")


def test_a_failed_run_is_not_read_with_the_kept_folder():
    program = script("app", "[ $(wc -l <order) != 2 ] || exit 3")
    run(PERFHOST, "count", *QUICK, "--runs", 3, "--keep", "kept", "--", program, status=1)
    assert perfhost("count", "-i", "kept") == perfhost("count", "-i", "kept/1.data")


def test_the_gaps_of_the_runs_are_told_once():
    words = ("report", *QUICK, "--runs", 3, "--strict", "--", built_program("app", "-s"))
    said = refusal(*words)
    assert said.count("missing from the results") == said.count("--strict") == 1


def test_one_failed_command_fails_a_comparison_and_with_strict_any_run():
    perfhost("count", *QUICK, "--keep", "base.data", "--", script("old"))
    crash = ("--", script("new", "kill -SEGV $$"))
    done = run(PERFHOST, *GATE, "--base", "base.data", *crash, status=1)
    assert done.stdout and "ended with SIGSEGV" in done.stderr
    assert "does not pass" in refusal(*GATE, "--save-state", "new.state", *crash)
    assert not Path("new.state").exists()
    assert counts(perfhost("count", *QUICK, *crash))
    assert "--strict" in refusal("count", "--strict", *QUICK, *crash)
    assert "has 1 of the 2 runs" in refusal("count", "--runs", 2, *QUICK, *crash)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ((*GATE, "--runs", 9, "--base-command", "./app"), 1),
        ((*GATE, "--base", "base.data"), 1),
        (("count", *QUICK, "--runs", 9), 0),
    ],
    ids=["series", "one run", "no comparison"],
)
def test_an_interrupt_ends_all_runs_and_never_passes_a_gate(words, status):
    script("app", "[ $(wc -l <order) -lt 3 ] || { touch waiting; sleep 300; }")
    for _ in range(2 * ("--base" in words)):
        perfhost("count", *QUICK, "--keep", "base.data", "--", "./app")
    command = [PERFHOST, *map(str, words), "--", "./app"]
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True)
    wait_until(Path("waiting").exists)
    os.killpg(child.pid, signal.SIGINT)
    result, _ = child.communicate(timeout=60)
    assert child.returncode == status and result and len(order()) == 3


def test_an_attached_process_that_ends_fails_only_a_comparison():
    perfhost("count", *QUICK, "--keep", "base.data", "--", script("old"))
    for words, status in [(("count", "--strict", *QUICK), 0), ((*GATE, "--base", "base.data"), 1)]:
        Path("go").unlink(missing_ok=True)
        with subprocess.Popen(["sh", "-c", f"while [ ! -e go ]; do :; done; {SPIN}"]) as server:
            try:
                run(PERFHOST, *words, "--pid", server.pid, "--", "sh", "-c", "touch go; exec sleep 300", status=status)
            finally:
                Path("go").touch()
