"""A profile finds its stacks in batches. What changes while a sample waits must not show in its stack."""

import subprocess
from pathlib import Path

import perfdata as pd
from support import PERFHOST, perfhost, run
from symbol_support import BASE, PID, local_recording, offset_of, sampling


def build(source, *flags):
    run("gcc", "-xc", "-", "-o", "app", *flags, input=source)


def test_a_program_that_is_rebuilt_during_a_pipe_keeps_its_names():
    build("void first_build(void) {} int main(void) {}")
    recording = sampling("app", [offset_of("app", "first_build")] * 10)
    for _ in range(3):
        recording.round()
    words = [PERFHOST, "collapse", "--no-comm", "-i", "-", "-o", "folded", "--plugin", "script", "-F", "tid"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        host.stdin.write(recording.pipe_layout())
        host.stdin.flush()
        assert [host.stdout.readline().split() for _ in range(10)] == [[b"%d" % PID]] * 10
        Path("app").unlink()
        build("void second_build(void) {} int main(void) {}")
    assert (host.returncode, Path("folded").read_text()) == (0, "first_build 10\n")


def test_a_second_file_at_a_path_does_not_split_the_samples_before_it():
    build("void leaf(void) {} void caller(void) { leaf(); leaf(); } void _start(void) {}", "-nostdlib")
    frame_stack_and_ip = 0x1C0
    event = pd.Event(fields=pd.USUAL | pd.REGS_USER | pd.STACK_USER, user_registers=frame_stack_and_ip, stack_size=64)
    r = local_recording(event)
    app = str(Path("app").resolve())
    r.mmap(PID, BASE, 1 << 20, app, file=(8, 1, 11, 1))
    ip, caller = (BASE + offset_of("app", name) for name in ("leaf", "caller"))
    for _ in range(300):
        r.sample(PID, ip=ip, regs_user=[0, 0x8000, ip], stack=r.words(caller + 5, *[0] * 7))
    r.mmap(PID + 1, BASE, 1 << 20, app, file=(8, 1, 12, 1))
    r.write()
    assert [line.split()[-1] for line in perfhost("collapse", "--symfs", "/").splitlines()] == ["300"]
