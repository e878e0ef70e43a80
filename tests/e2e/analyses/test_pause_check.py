"""The pause-check plugin."""

import perfdata as d
import pytest
from pt import machine as m
from pt.cpu import Features
from pt.machine import Machine
from pt.support import reading
from support import PERFHOST, perf, perfhost, refusal, run

pytest_plugins = ["pt.fixtures"]
pytestmark = pytest.mark.usefixtures("need_decoder")
RESUME, PAUSE = 2, 3
AUX_PAUSE, AUX_RESUME = 2, 4


def paused_machine(program, names=("Resume", "Pause"), actions=(0, 0), flags=m.ENABLE_ON_EXEC, **options):
    events = [
        d.Event(name, flags=d.SAMPLE_ID_ALL | flags, aux_action=action)
        for name, action in zip(names, actions, strict=True)
    ]
    machine = Machine(program, events=events, **options)
    for core in machine.cores:
        core.paused = True
    return machine


def fire(machine, core, event, works=True):
    """Runs a little, and then the event has a sample."""
    machine.run(core, 40)
    machine.interrupt(core)
    place = machine.now(core)
    machine.recording.sample(m.PID, core.thread.tid, event=event, ip=core.thread.ip, **place)
    core.paused = event == PAUSE if works else core.paused
    machine.align_clocks()
    return f"{place['time'] // 10**9}.{place['time'] % 10**9:09}"


def check(machine, status):
    done = run(PERFHOST, "pause-check", *reading(machine, machine.finish().write()), status=status)
    _, *windows, verdict = done.stdout.splitlines()
    return [window.split() for window in windows], verdict


@pytest.mark.parametrize(
    ("names", "actions"),
    [(("Resume", "Pause"), (0, 0)), (("Resume:u", "Pause:u"), (0, 0)), (("Pause", "Resume"), (AUX_RESUME, AUX_PAUSE))],
)
def test_a_valid_recording_shows_its_windows(program, names, actions):
    machine = paused_machine(program, names, actions)
    core, expected = machine.cores[0], []
    for _ in range(3):
        before = machine.branch_count
        start, _, end, _ = (fire(machine, core, event) for event in (RESUME, RESUME, PAUSE, PAUSE))
        expected.append([start, end, "0", "1000", str(machine.branch_count - before)])
    verdict = f"valid: {machine.branch_count} branches came in 3 windows, and none while tracing was paused"
    assert check(machine, 0) == (expected, verdict)
    # perf 6.1 cannot read an attribute with an action.
    if not any(actions):
        words = ("script", *reading(machine, "perf.data"), "--itrace=b", "-Fperiod,event")
        assert perfhost(*words) == perf(*words)


def test_the_first_branch_after_a_pause_is_named(program):
    machine = paused_machine(program)
    core = machine.cores[0]
    fire(machine, core, RESUME)
    fire(machine, core, PAUSE, works=False)
    before, ip = machine.branch_count, core.thread.ip
    machine.run(core, 100)
    _, verdict = check(machine, 1)
    assert verdict.startswith(f"invalid: {machine.branch_count - before} of {machine.branch_count} branches came while")
    assert verdict.endswith(f"in thread 1000 on CPU 0, from outside the trace to {ip:#x} ({machine.code[ip].function})")


def test_tracing_must_start_paused(program):
    machine = paused_machine(program)
    machine.cores[0].paused = False
    fire(machine, machine.cores[0], RESUME)
    assert "to 0x401000 (_start)" in check(machine, 1)[1]


def test_at_least_one_branch_must_come(program):
    machine = paused_machine(program)
    start = fire(machine, machine.cores[0], RESUME, works=False)
    assert check(machine, 1) == ([[start, "-", "0", "1000", "0"]], "invalid: no branch came in 1 window")


def test_a_pause_on_one_cpu_leaves_the_others_tracing(program):
    machine = paused_machine(program, cpus=2, threads=2)
    for core, event in ((0, RESUME), (1, RESUME), (0, PAUSE), (1, PAUSE)):
        fire(machine, machine.cores[core], event)
    assert [window[2:4] for window in check(machine, 0)[0]] == [["0", "1000"], ["1", "1001"]]


@pytest.mark.parametrize(("flags", "status"), [(0, 0), (m.ENABLE_ON_EXEC, 1)])
def test_a_window_outlasts_a_switch_only_when_whole_cpus_are_traced(program, flags, status):
    machine = paused_machine(program, flags=flags, threads=2)
    core = machine.cores[0]
    fire(machine, core, RESUME)
    machine.switch(core, machine.threads[1])
    fire(machine, core, PAUSE)
    assert len(check(machine, status)[0]) == 1


def test_a_recording_that_cannot_be_judged_is_refused(program):
    assert "no traced branches" in refusal("pause-check", "-i", d.Recording().write())
    machine = Machine(program).finish()
    assert "no event resumes the trace" in refusal("pause-check", *reading(machine, machine.write()))
    machine = paused_machine(program, features=Features(tsc=False)).finish()
    assert "no timestamps" in refusal("pause-check", *reading(machine, machine.write()))
