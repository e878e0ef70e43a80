"""What a live run leaves behind: after a rebuild, a hang-up or a crash, and when its usage is wrong."""

import os
import pty
import shutil
import signal
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest
from live_support import QUICK, SPIN, built_program, wait_until
from perfdata import Event, Recording
from support import PERFHOST, counts, need_recording, perfhost, plugin_from, refusal, run

KEEP = ("--keep", "kept.data")
# The pause is for perf to hand over what it has.
READY = f"{SPIN}; sleep 1; echo $$ >tmp; mv tmp pid"
AWAIT_GO = "while [ ! -e go ]; do sleep 0.05; done; touch done"


@pytest.fixture(autouse=True)
def recording(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    need_recording()
    yield
    Path("go").touch()


def started(script, *words, launcher=("env", "--default-signal=HUP"), **options):
    command = [*launcher, PERFHOST, "count", *QUICK, *KEEP, "-o", "result", *words, "--", "sh", "-c", script]
    child = subprocess.Popen(command, **(options or {"stdin": subprocess.DEVNULL, "start_new_session": True}))
    wait_until(Path("pid").exists)
    return child


def kept_samples():
    """A damaged file would give exit code 3."""
    samples = counts(perfhost("count", "-i", "kept.data")).total()
    assert len(run("perf", "script", "-i", "kept.data", "-F", "tid").stdout.split()) == samples
    return samples


def assert_nothing_is_lost(child):
    assert child.wait(timeout=60) == 0
    assert counts(Path("result").read_text()).total() == kept_samples() > 0


@pytest.mark.parametrize("plugin", ["report", "count"])
def test_a_kept_file_has_its_names_after_the_program_is_overwritten(plugin):
    built_program("app")
    perfhost(plugin, *QUICK, *KEEP, "--", "./app")
    shutil.copyfile(built_program("other", function="renamed"), "app")
    assert "parse" in perfhost("report", "-i", "kept.data")
    assert "parse" in run("perf", "script", "-i", "kept.data", "-F", "ip,sym").stdout


def test_a_kept_file_has_a_build_id_that_the_kernel_does_not_find():
    # As in a Go program, no note segment covers it.
    image = bytearray(built_program("app").read_bytes())
    (start,), (size, count) = struct.unpack_from("=Q", image, 32), struct.unpack_from("=HH", image, 54)
    for header in range(start, start + size * count, size):
        if struct.unpack_from("=I", image, header) == (4,):
            struct.pack_into("=I", image, header, 0)
    Path("app").write_bytes(image)
    perfhost("count", *QUICK, *KEEP, "--", "./app")
    shutil.copyfile(built_program("other", function="renamed"), "app")
    assert "parse" in perfhost("report", "-i", "kept.data")
    assert "parse" in run("perf", "script", "-i", "kept.data", "-F", "ip,sym").stdout


def test_a_hard_link_of_perfs_in_the_cache_gives_way_to_a_copy():
    built_program("app")
    run("perf", "record", "-q", "--no-bpf-event", "-e", "cpu-clock:u", "-o", "earlier.data", "./app")
    perfhost("count", *QUICK, *KEEP, "--", "./app")
    shutil.copyfile(built_program("other", function="renamed"), "app")
    assert "parse" in perfhost("report", "-i", "kept.data")


@pytest.mark.parametrize("order", [("stripped", "app"), ("app", "stripped")], ids=" then ".join)
def test_the_cache_keeps_the_copy_of_a_build_that_has_symbols(order):
    built_program("app")
    run("strip", "app", "-o", "stripped")
    for name in order:
        perfhost("count", *QUICK, *KEEP, "--", f"./{name}")
    run("rm", *order)
    assert "parse" in perfhost("report", "-i", "kept.data")


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")
def test_under_sudo_the_callers_cache_stays_the_callers():
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, 54321, 54321)
        sudo = {**os.environ, "HOME": home, "SUDO_UID": "54321", "SUDO_GID": "54321"}
        perfhost("count", *QUICK, *KEEP, "--", built_program("app"), env=sudo)
        assert {path.lstat().st_uid for path in Path(home).rglob("*")} == {54321}


def test_the_cache_gets_a_separate_debug_file():
    built_program("app")
    run("sh", "-c", "objcopy --only-keep-debug app app.debug && objcopy -S --add-gnu-debuglink=app.debug app")
    perfhost("count", *QUICK, *KEEP, "--", "./app")
    run("rm", "app", "app.debug")
    assert "parse" in perfhost("report", "-i", "kept.data")


def test_the_cache_is_left_alone_unless_it_is_needed_and_wanted():
    perfhost("count", *QUICK, "--", "true")
    perfhost("count", QUICK[0], f"{QUICK[1]} --no-buildid-cache", *KEEP, "--", "true")
    assert not Path(".debug").exists()
    done = run(PERFHOST, "count", *QUICK, *KEEP, "--buildid-dir", "/dev/null/cache", "--", "true")
    assert done.stderr.count("build-id cache") == 1


def test_a_perf_that_fails_says_why_and_replaces_no_kept_file():
    Path("kept.data").write_text("earlier")
    for _ in range(3):
        assert "perf list" in refusal("count", "--record-args", "-e no-such-event --no-bpf-event", *KEEP, "--", "true")
    assert Path("kept.data").read_text() == "earlier"


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["group", "perfhost alone"])
def test_a_hang_up_ends_the_command_and_loses_nothing(send):
    child = started(f"{READY}; {AWAIT_GO}")
    send(child.pid, signal.SIGHUP)
    assert_nothing_is_lost(child)
    status = Path("/proc", Path("pid").read_text().strip(), "status")
    wait_until(lambda: not status.exists() or "zombie" in status.read_text())


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["group", "perfhost alone"])
def test_a_command_that_outlives_a_hang_up_is_left_running(send):
    child = started(f"trap '' HUP; {READY}; {AWAIT_GO}")
    send(child.pid, signal.SIGHUP)
    assert_nothing_is_lost(child)
    Path("go").touch()
    wait_until(Path("done").exists)


def test_a_terminal_that_closes_loses_nothing():
    terminal, side = pty.openpty()
    launcher = ("env", "--default-signal=HUP", "setsid", "--ctty", "--wait")
    child = started(f"{READY}; {AWAIT_GO}", launcher=launcher, stdin=side, stdout=side, stderr=side)
    os.close(side)
    os.close(terminal)
    assert_nothing_is_lost(child)


def test_under_nohup_the_run_goes_on():
    child = started(f"{READY}; sleep 0.5; touch done", launcher=("nohup",))
    os.killpg(child.pid, signal.SIGHUP)
    assert_nothing_is_lost(child)
    assert Path("done").exists()


def test_a_perf_that_a_hang_up_ends_within_a_record_leaves_a_whole_file(monkeypatch):
    made = Recording(Event("cpu-clock"))
    for time in range(1, 4):
        made.sample(time)
    made.write("stream", pipe=True)
    Path("stand-in").write_text("#!/bin/sh\nhead -c -20 stream; touch pid; sleep 300 >/dev/null\n")
    Path("stand-in").chmod(0o755)
    monkeypatch.setenv("PERFHOST_PERF", str(Path("stand-in").resolve()))
    child = started("true")
    os.killpg(child.pid, signal.SIGHUP)
    assert child.wait(timeout=60) == 0
    assert Path("result").read_text() == perfhost("count", "-i", "kept.data") and counts(Path("result").read_text())


@pytest.mark.parametrize(
    ("slot", "deed"),
    [("sample", "abort()"), ("sample", "exit(0)"), ("sample", "return PH_ERROR"), ("finish", "abort()")],
)
def test_a_plugin_that_crashes_or_fails_costs_neither_the_recording_nor_the_observed_process(slot, deed):
    parameter = "const ph_sample *sample," if slot == "sample" else ""
    plugin = plugin_from(f"""static ph_status act(int *self, {parameter} ph_host *host)
        {{ if (++*self == {20 if slot == "sample" else 1}) {deed}; return PH_CONTINUE; }}
        PH_PLUGIN(int, .name = "probe", .summary = "Breaks", .{slot} = act);""")
    with subprocess.Popen(["sh", "-c", "while [ ! -e go ]; do :; done"]) as server:
        try:
            seconds = 300 if slot == "sample" else 0.5
            words = [PERFHOST, "--plugin", plugin, *QUICK, *KEEP, "--pid", server.pid, "--", "sleep", seconds]
            # No pipe is waited for: the file must be there when perfhost has ended.
            status = subprocess.run(map(str, words), stderr=subprocess.DEVNULL, timeout=60, check=False).returncode
            assert status == 1 and Path("kept.data").exists() and server.poll() is None
        finally:
            Path("go").touch()
    assert kept_samples() >= 20


def test_a_perfhost_that_is_killed_leaves_the_kept_file():
    child = started(f"{READY}; {AWAIT_GO}")
    child.kill()
    child.wait()
    wait_until(Path("kept.data").exists)
    assert kept_samples() > 0


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("report --sort slef", 2, "slef"),
        ("report --source main --sort slef", 2, "slef"),
        ("timeline --sort time", 2, "'time'"),
        ("diff --base-command true --sort chnage", 2, "chnage"),
        ("diff", 2, "nothing to compare with"),
        ("diff --base absent.data", 1, "absent.data"),
        ("diff --base good.data --base absent.data", 1, "absent.data"),
        ("diff --base good.data --base-command true", 2, "Leave one out"),
        ("report --base-command true", 2, "takes no --base-command"),
        ("flamegraph --base-command true --format folded", 2, "only a flame graph"),
        ("flamegraph --measure cylces", 2, "cylces"),
        ("script --runs 2", 2, "takes one run"),
        ("count --runs 0", 2, "out of range"),
        ("count --runs 2 --keep good.data", 2, "new or empty folder"),
        ("count --time soon", 2, "soon"),
        ("count --time 0%-10%", 1, "in percent"),
        ("count --cpu x", 2, "--cpu"),
        ("count --cpu 4000", 1, "CPU 4000"),
        ("count --event cylces", 1, "cylces"),
        ("count --dlfilter ./absent.so", 1, "absent.so"),
        ("count --dlarg x", 2, "--dlarg"),
        ("count -o absent/result", 1, "absent/result"),
        ("collapse --weight wall --event cpu-clock:u", 2, "--weight wall"),
    ],
)
def test_wrong_usage_is_refused_before_the_command_starts(words, status, cause):
    made = Recording(Event("cpu-clock:u"))
    made.sample(1)
    made.write("good.data")
    done = run(PERFHOST, *words.split(), *QUICK, "--", "touch", "ran", status=status)
    assert cause in done.stderr and not done.stdout and not Path("ran").exists()


def test_right_usage_passes_the_same_checks():
    words = ("--measure", "CPU-clock:u", "--event", "cpu-clock:u", "--time", "+0s,+300s", "--format", "folded")
    assert "parse" in perfhost("flamegraph", *words, *QUICK, "--", built_program("app"))


def test_a_closed_standard_output_is_refused_before_the_command_starts():
    done = run("sh", "-c", '"$0" count -- touch ran >&-', PERFHOST, status=1)
    assert "standard output" in done.stderr and not Path("ran").exists()


def test_counting_refuses_a_wrong_sort_before_the_command_starts():
    assert "scaeld" in refusal("counting", "--summary", "--sort", "scaeld", "--", "touch", "ran", status=2)
    assert not Path("ran").exists()


def test_a_wrong_sort_that_shows_only_at_the_end_does_not_cost_the_result():
    plugin = plugin_from("""static ph_status end(int *self, ph_host *host)
        { PH_ADD(host, PH_AGGREGATE(host, "rows", PH_BY_INTEGER("key"), PH_SUM("sum")), 1, 4242); return PH_CONTINUE; }
        PH_PLUGIN(int, .name = "probe", .summary = "Is late", .flags = PH_PLUGIN_AGGREGATES, .end = end);""")
    done = run(PERFHOST, "--plugin", plugin, "--sort", "smu", *QUICK, "--", "true", status=2)
    assert "4242" in done.stdout and "smu" in done.stderr
