"""The lists of names that the filters take."""

from pathlib import Path

import perfdata as p
import pytest
from programs import BASE, PID, functions, local_recording, map_program
from support import PERFHOST, compile_c, counts, folded, need, perfhost, refusal, run

SOURCE = """
volatile long sum;
static inline __attribute__((always_inline)) void inner() { for (int i = 0; i < 9; i++) sum = sum * sum + i; }
template <class A, class B> __attribute__((noinline)) void pair() { sum = sum + 3; }
extern "C" {
__attribute__((noinline)) void outer() { inner(); }
__attribute__((noinline)) void other() { sum = 5; sum = 6; }
void second_name() __attribute__((weak, alias("other")));
}
int main() { outer(); other(); pair<int, long>(); }
"""
PAIR = "_Z4pairIilEvv"


@pytest.fixture
def profiled():
    """One sample is in outer's inlined code, two are in other, four in pair, and eight in no module."""
    need("c++")
    Path("app.cc").write_text(SOURCE)
    run("c++", "-O1", "-g", "app.cc", "-o", "app")
    # The first half of a function may be padding that aligns its loop.
    at = {name: BASE + start + size * 3 // 4 for name, (start, size) in functions("app").items()}
    recording = local_recording(p.Event(fields=p.USUAL | p.CALLCHAIN))
    map_program(recording, "app")
    chains = [[at["outer"], at["main"]], [at["other"], at["outer"] + 1, at["main"]], [at[PAIR], at["main"]], [64]]
    for bit, chain in enumerate(chains):
        for _ in range(1 << bit):
            recording.sample(PID, ip=chain[0], callchain=[p.USER, *chain])
    recording.write()


def kept(*words):
    return counts(perfhost("count", *words)).total()


@pytest.mark.parametrize(
    ("words", "samples"),
    [
        (("-S", "inner"), 1),
        (("-S", "outer"), 1),
        (("-S", "inner", "--no-inline"), 0),
        (("-S", "second_name"), 2),
        (("-S", " inner , pair<int, long>,\t[unknown], "), 13),
        (("-S", PAIR), 4),
        (("-S", "main"), 0),
        (("--in-stack", "main"), 7),
        (("--in-stack", "inner"), 3),
        (("--in-stack", "outer", "-S", "other"), 2),
        (("--dsos", "absent, app"), 7),
    ],
)
def test_a_function_answers_to_each_of_its_names(profiled, words, samples):
    assert kept(*words) == samples


def test_every_name_that_a_profile_shows_keeps_its_samples(profiled):
    stacks = folded(perfhost("collapse", "--no-comm"))
    for name in {name for stack in stacks for name in stack.split(";")}:
        assert kept("--in-stack", name) == sum(weight for stack, weight in stacks.items() if name in stack.split(";"))


def test_a_stub_answers_to_its_own_name():
    Path("app.c").write_text("#include <stdlib.h>\nint main(int n, char **v) { return labs(n) + atoi(*v); }")
    compile_c(Path("app.c").resolve(), "app", "-O0", "-fno-builtin")
    lines = run("objdump", "-d", "app").stdout.splitlines()
    stubs = {line.split()[1][1:-2]: int(line.split()[0], 16) for line in lines if line.endswith("@plt>:")}
    recording = local_recording()
    map_program(recording, "app")
    for name in ("labs@plt", "atoi@plt", "atoi@plt"):
        recording.sample(PID, ip=BASE + stubs[name])
    recording.write()
    assert (kept("-S", "labs@plt"), kept("-S", "atoi@plt")) == (1, 2)


def write_threads(path, *names):
    recording = p.Recording()
    for pid, name in enumerate(names, 5):
        recording.comm(pid, name)
        recording.sample(pid)
    recording.comm(99, "asleep")
    recording.write(path)


@pytest.mark.parametrize(
    "names", ["payments-gateway, nginx", "payments-gatewa,Web Content", "Web_Content ,nginx,asleep"]
)
def test_a_comm_answers_to_the_programs_full_name(names):
    write_threads("perf.data", "payments-gatewa", "nginx", "Web Content", "payments")
    assert kept("--comms", names, "--strict") == 2


@pytest.mark.parametrize(
    ("words", "nearest"),
    [
        (("-S", "outer,INNER"), "inner"),
        (("--in-stack", "pair"), "pair<int, long>"),
        (("--dsos", "apq"), "app"),
        (("--comms", "app,ap"), "app"),
    ],
)
def test_a_name_that_matches_nothing_is_reported_with_the_nearest(profiled, words, nearest):
    typed = words[1].split(",")[-1]
    message = refusal("count", "--strict", *words)
    assert f"'{typed}' matched nothing. The nearest name is '{nearest}'." in message
    assert message.count("matched nothing") == 1


def test_a_name_need_match_in_only_one_of_the_recordings():
    write_threads("a.data", "nginx")
    write_threads("b.data", "redis")
    inputs = ("-i", "a.data", "-i", "b.data", "--strict")
    piped = run(PERFHOST, "count", *inputs, "--comms", "file:///dev/stdin", input="nginx\nredis\n")
    assert counts(piped.stdout).total() == 2
    assert refusal("count", *inputs, "--comms", "nginx,reds").count("The nearest name is 'redis'") == 1
