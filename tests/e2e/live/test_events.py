"""What a live run records: the events of -e and of the plugins, each once, with the stacks that are wanted."""

import json
import os
from pathlib import Path

import pytest
from support import PERFHOST, compile_c, counts, folded, need, need_recording, perfhost, plugin_from, run

QUICK = ("--record-args", "--no-bpf-event")
ENTER, EXIT = "syscalls:sys_enter_getppid", "syscalls:sys_exit_getppid"
CALLS, FAULTS = 100, 2000


@pytest.fixture
def app():
    need_recording(ENTER)
    source = Path("app.c").resolve()
    source.write_text(f"""#include <sys/mman.h>
        #include <unistd.h>
        __attribute__((noipa)) void touch(volatile char *pages) {{
            volatile char frame[DEPTH];
            for (int i = 0; i < DEPTH; i++) frame[i] = 0;
            for (long i = 0; i < {FAULTS}; i++) frame[0] = pages[i * getpagesize()] = 1;
        }}
        int main(void) {{
            for (int i = 0; i < {CALLS}; i++) getppid();
            const long size = {FAULTS}L * getpagesize();
            char *pages = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            madvise(pages, size, MADV_NOHUGEPAGE);
            touch(pages);
        }}""")
    return lambda depth=10000: compile_c(source, "app", f"-DDEPTH={depth}")


def asking(name, *events):
    requests = "".join(f'host->request(host, PH_REQUEST_EVENT, "{event}");' for event in events)
    text = f"""static ph_status configure(int *self, ph_host *host) {{ {requests} return PH_CONTINUE; }}
        PH_PLUGIN(int, .name = "{name}", .summary = "Asks", .configure = configure, .wants = PH_FIELD_CALLCHAIN);"""
    return "--plugin", plugin_from(text, name)


def samples(*words):
    return [json.loads(line) for line in perfhost("jsonl", "--stack", "none", *QUICK, *words).splitlines()]


def test_events_are_recorded_as_perf_spells_them_and_filter_a_file(app):
    events = ("-e", "syscalls:sys_e*_getppid, Faults:u", "--event", ENTER)
    found = counts(perfhost("count", *QUICK, *events, "--keep", "kept.data", "--", app()))
    assert found.pop("faults:u") >= FAULTS and found == {ENTER: CALLS, EXIT: CALLS}
    assert counts(perfhost("count", "-i", "kept.data", "-e", ENTER, "-e", EXIT)) == found


def test_beside_an_event_in_record_args_it_is_a_filter(app):
    words = ("--record-args", f"--no-bpf-event -e {ENTER},{EXIT}", "--event", EXIT)
    assert counts(perfhost("count", *words, "--", app())) == {EXIT: CALLS}


def test_a_plugins_events_reach_it_beside_the_chosen_one(app):
    words = ("collapse", "-o", "stacks", "--plugin", "syscalls", "--format", "csv", "-e", ENTER, *QUICK)
    assert f"getppid,{CALLS}," in perfhost(*words, "--", app())
    assert sum(folded(Path("stacks").read_text()).values()) == CALLS


def test_a_pattern_and_a_name_record_an_event_once_with_the_stack_that_either_wants(app):
    plugins = (*asking("a", "syscalls:sys_*_getppid/call-graph=no/"), *asking("b", f"{ENTER}/call-graph=no/", ENTER))
    found = [(sample["event"], "user_stack_size" in sample) for sample in samples(*plugins, "--", app())]
    assert sorted(found) == [(ENTER, True)] * CALLS + [(EXIT, False)] * CALLS


def test_no_stack_is_recorded_for_a_result_that_shows_none(app):
    assert not any("user_stack_size" in sample for sample in samples("-e", ENTER, "--", app()))
    by_comm = ("--plugin", "report", "--by", "comm", "-o", "report")
    found = samples(*by_comm, "-e", ENTER, "--", app())
    assert len(found) == CALLS and not any("user_stack_size" in sample for sample in found)
    assert f" {CALLS} " in Path("report").read_text()


def faults_in_touch(*words):
    done = run(PERFHOST, "collapse", "--weight", "period", *QUICK, "-e", "page-faults", *words)
    return sum(weight for stack, weight in folded(done.stdout).items() if stack.endswith("main;touch")), done.stderr


def test_a_profile_of_faults_has_their_number_and_says_that_it_samples_them(app):
    faults, said = faults_in_touch("--", app())
    assert faults == pytest.approx(FAULTS, rel=0.1) and "one in" in said


def test_what_the_smaller_copy_cuts_has_a_cure_that_works(app):
    faults, said = faults_in_touch("--", app(20000))
    assert not faults and "pass --call-graph dwarf,32768" in said
    assert faults_in_touch("--call-graph", "dwarf,32768", "--", "./app")[0] == pytest.approx(FAULTS, rel=0.1)


def test_a_run_does_not_change_the_priority_of_its_commands():
    need_recording(ENTER)
    perfhost("count", *QUICK, "-e", ENTER, "--runs", "2", "--", "sh", "-c", "sleep 0.1; nice >>priorities")
    assert Path("priorities").read_text().split() == [str(os.nice(0))] * 2


def test_the_whole_system_is_traced_without_the_calls_of_the_recorder(app):
    script = f"echo $PPID >perf; sleep 0.3; {app()}"
    events = "syscalls:sys_enter_write,syscalls:sys_enter_splice,syscalls:sys_*_getp*id,syscalls:sys_*_read"
    found = samples("-a", "-e", events, "--", "sh", "-c", script)
    assert sum(sample["comm"] == "app" and sample["event"] == ENTER for sample in found) >= CALLS
    perf = int(Path("perf").read_text())
    assert not [sample for sample in found if sample["pid"] == perf or sample["comm"] in ("perfhost", "perf.relay")]


def test_too_few_descriptors_are_refused_before_the_command_starts():
    need_recording(ENTER)
    need("prlimit", "setpriv")
    words = (PERFHOST, "count", "-e", "syscalls:*", "--", "touch", "ran")
    done = run("prlimit", "--nofile=100", "setpriv", "--bounding-set=-sys_resource", *words, status=1)
    assert "--nofile=" in done.stderr and not Path("ran").exists()
