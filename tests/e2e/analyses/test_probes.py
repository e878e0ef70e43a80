"""latency --probe: the program runs as it does unprobed, and each call is counted once, with its whole duration."""

import json
import os
import platform
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import PERFHOST, need, need_probes, refusal, run

HEAD = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define OPAQUE __attribute__((noipa))
volatile long sink;
"""
SERVER = 'OPAQUE void serve(void) { usleep(2000); sink++; }\nint main(void) { puts(""), fflush(0); for (;;) serve(); }'
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="the program has x86 instructions")


@pytest.fixture(autouse=True)
def may_probe():
    need("gcc")
    need_probes()


def build(text, *flags, output="app", language="c"):
    Path(f"source.{language}").write_text(HEAD + text)
    run("gcc" if language == "c" else "g++", "-O2", f"source.{language}", "-o", output, *flags)


def function_text(name, body):
    head = f".text; .globl {name}; .type {name}, @function; {name}: .cfi_startproc"
    return f'asm("{head}; {body}; .cfi_endproc; .size {name}, . - {name}");'


def assembly(body, main="for (int i = 0; i < 10; i++) sink += probed(i);"):
    text = f"""{function_text("probed", body)}
        long probed(long);
        int main(void) {{ {main} printf("%ld", sink); }}"""
    build(text, "-fcf-protection=none")


def latency(*words, status=0):
    done = run(PERFHOST, "latency", "--format=json", *words, status=status)
    return {row["name"]: row for row in json.loads(done.stdout)}, done.stderr


def probe(function, *words, file="./app"):
    """The function's row, from a run in which the program prints what it prints by itself."""
    alone = run("./app").stdout
    rows, _ = latency("--probe", f"{file}:{function}", *words, "--", "sh", "-c", "./app >said && touch ended")
    assert Path("said").read_text() == alone and list(rows) == [function]
    Path("ended").unlink()
    return rows[function]


def counted(row):
    return row["count"], row["unpaired"], row["unwound"], row["jumped"]


def has_symbol(name):
    return f" {name}" in run("nm", "app").stdout


@contextmanager
def serving(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            yield server.pid
            assert server.poll() is None
        finally:
            server.kill()


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "-s", "-rdynamic"]], ids=" ".join)
def test_exceptions_pass_through_and_handlers_return(flags):
    need("g++")
    build(
        """OPAQUE int check(int n) { if (n % 10 == 4) throw n; return n; }
        OPAQUE int guard(int n) { try { return check(n) + 1; } catch (int) { return -1; } }
        int main() { for (int n = 0; n < 100; n++) sink += guard(n); printf("%ld", sink); }""",
        *flags,
        language="cc",
    )
    assert counted(probe("check")) == (100, 10, 10, 0)
    assert counted(probe("guard")) == (100, 0, 0, 0)


def test_a_longjmp_leaves_every_level_of_a_deep_recursion():
    build("""#include <setjmp.h>
        jmp_buf top;
        OPAQUE void descend(int depth, int fails) {
            if (depth) descend(depth - 1, fails); else if (fails) longjmp(top, 1);
            sink++;
        }
        int main(void) { for (volatile int fails = 1; fails >= 0; fails--) if (!setjmp(top)) descend(199, fails); }""")
    assert counted(probe("descend")) == (400, 200, 200, 0)


def test_a_coroutine_may_go_on_in_another_thread_after_the_first_has_ended():
    build("""#include <pthread.h>
        #include <ucontext.h>
        ucontext_t homes[2], fibers[2];
        char stacks[2][65536];
        OPAQUE void yield(int me) { swapcontext(&fibers[me], &homes[me]); sink++; }
        void fiber(int me) { for (;;) yield(me); }
        void *resume(void *me) { swapcontext(&homes[!!me], &fibers[!!me]); return 0; }
        int main(void) {
            for (int me = 0; me < 2; me++) {
                getcontext(&fibers[me]);
                fibers[me].uc_stack = (stack_t){.ss_sp = stacks[me], .ss_size = sizeof stacks[me]};
                makecontext(&fibers[me], (void (*)(void))fiber, 1, me);
            }
            pthread_t thread;
            for (long turn = 0; turn < 12; turn++)
                pthread_create(&thread, 0, resume, (void *)(turn % 2)), pthread_join(thread, 0), usleep(2000);
        }""")
    row = probe("yield")
    assert counted(row) == (12, 2, 0, 0) and row["p50_us"] >= 4000


def test_a_function_that_is_never_called_keeps_its_stack():
    build('int main(int count, char **words) { printf("%d", count); }')
    assert counted(probe("_start")) == (1, 1, 0, 0)


def test_dlopen_still_knows_its_caller():
    Path("plugins").mkdir()
    build("", "-shared", output="plugins/libinner.so")
    main = '#include <dlfcn.h>\nint main(void) { return !dlopen("libinner.so", RTLD_NOW); }'
    build(main, "-Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins")
    assert counted(probe("dlopen", file="libc")) == (1, 0, 0, 0)


def test_a_forking_parent_keeps_its_probes_and_the_returns_of_its_children_are_in_its_row():
    build(
        """#include <sched.h>
        #include <sys/wait.h>
        OPAQUE int split(void) { int child = fork(); sink++; return child; }
        int main(void) {
            cpu_set_t one = {0};
            CPU_SET(sched_getcpu(), &one);
            sched_setaffinity(0, sizeof one, &one);
            for (int i = 0; i < 100; i++) split() ? wait(0) : (_exit(0), 0);
        }""",
        "-D_GNU_SOURCE",
    )
    assert counted(probe("split")) == (200, 100, 0, 0)


@x86_only
@pytest.mark.parametrize(
    "body",
    [
        "dec %rdi; jns probed; mov $7, %eax; ret",
        "dec %rdi; js 1f; jmp probed; 1: mov $7, %eax; ret",
        "lock incq sink(%rip); dec %rdi; jns probed; mov $7, %eax; ret",
        "lock incq sink(%rip); ret",
        "ret",
        "call getpid@PLT; ret",
        # The opcode of the first is that of a conditional jump.
        "vpcmpeqb %xmm0, %xmm0, %xmm0; vmovd %xmm0, %eax; ret",
        "test $1, %edi; je 1f; lock; 1: incq sink(%rip); mov %rdi, %rax; ret",
        "movzbl 1f(%rip), %eax; ret; 1: .byte 0xc3",
        "lea 1f(%rip), %rax; movzbl (%rax), %eax; ret; 1: .byte 0xc3",
        "mov $0xc3c3c3c3, %eax; ret",
        "lea 1f(%rip), %rax; and $1, %edi; add %rdi, %rax; jmp *%rax; 1: nop; mov %edi, %eax; ret",
    ],
)
def test_unusual_code_is_counted_and_unharmed(body):
    assembly(
        body, "for (int i = 0; i < 10; i++) { long got = probed(i); sink += got == 7 || got == 0xc3 || got == -1u; }"
    )
    assert counted(probe("probed")) == (10, 0, 0, 0)


@x86_only
@pytest.mark.parametrize(
    "body, reason",
    [
        ("test %edi, %edi; jns 1f; .byte 0x06; 1: ret", "no known instruction"),
        ("test %edi, %edi; js 1f + 1; 1: mov $0xc3c3c3c3, %eax; ret", "cannot be decoded whole"),
        ("call 1f; .byte 0xc3; 1: pop %rax; ret", "calls into itself"),
        (
            "lea 1f(%rip), %rax; movzbl (%rax), %ecx; add %rcx, %rax; jmp *%rax; 1: .byte 0xc3; .skip 0xc2, 0x90; ret",
            "data",
        ),
        ("ds ret", "cannot safely bear"),
        ("sysenter; ret", "cannot safely bear"),
        # Decoding finds nothing wrong with this one. The kernel does.
        ("mov %eax, %ss; ret", "this kernel takes no probe"),
    ],
)
def test_code_that_cannot_be_probed_safely_is_refused_before_the_command_starts(body, reason):
    assembly(body)
    assert reason in refusal("latency", "--probe", "./app:probed", "--", "touch", "ran")
    assert not Path("ran").exists()


TAIL_CALLS = """OPAQUE void nap(void) { usleep(3000); sink++; }
    OPAQUE void relay(void) { sink++; nap(); }
    void (*volatile chosen)(void) = nap;
    OPAQUE void near(void) { usleep(1000); relay(); }
    OPAQUE void far(void) { usleep(1000); usleep(3000); }
    OPAQUE void pointed(void) { usleep(1000); chosen(); }
    int main(void) { for (int i = 0; i < 5; i++) near(), nap(), far(), pointed(); sink++; }"""


@pytest.mark.parametrize("function, flags", [("near", []), ("far", []), ("far", ["-fno-plt"]), ("far", ["-static"])])
def test_a_tail_call_is_part_of_the_call(function, flags):
    if flags == ["-fno-plt"] and platform.machine() != "x86_64":
        pytest.skip("only x86 jumps through the GOT in one instruction")
    build(TAIL_CALLS, *flags)
    row = probe(function)
    assert counted(row) == (5, 0, 0, 0) and row["p50_us"] >= 4000


def test_a_jump_through_a_pointer_gives_no_duration_unless_calls_end_at_jumps():
    build(TAIL_CALLS.replace("usleep(3000); sink++", "usleep(30000); sink++"))
    rows, said = latency("--probe=./app:pointed", "--strict", "--", "./app", status=1)
    assert counted(rows["pointed"]) == (5, 5, 0, 5) and rows["pointed"]["p50_us"] is None and "--until-jump" in said
    rows, said = latency("--probe=./app:pointed", "--probe=./app:near", "--until-jump", "--strict", "--", "./app")
    assert [(counted(row), 1000 <= row["p50_us"] < 30000) for row in rows.values()] == [((5, 0, 0, 0), True)] * 2
    assert "probes too" not in said


def test_a_callee_does_not_end_a_call_that_was_left():
    build("""#include <setjmp.h>
        jmp_buf top;
        OPAQUE void callee(int fails) { sink++; }
        OPAQUE void probed(int fails) { if (fails) longjmp(top, 1); callee(0); }
        void (*volatile turns[])(int) = {probed, callee, probed};
        int main(void) { for (volatile int at = 0; at < 3; at++) if (!setjmp(top)) turns[at](at == 0); }""")
    assert counted(probe("probed")) == (2, 1, 1, 0)


@pytest.mark.parametrize("first, left", [("1", (2, 1, 0, 1)), ("2", (2, 1, 1, 0))], ids=["pointer", "longjmp"])
def test_a_later_call_of_the_callee_does_not_end_a_call_that_had_jumped(first, left):
    build(f"""#include <setjmp.h>
        jmp_buf top;
        OPAQUE void callee(int how) {{ if (how == 2) longjmp(top, 1); sink++; }}
        OPAQUE void elsewhere(int how) {{ sink++; }}
        void (*volatile hook)(int) = elsewhere;
        OPAQUE void probed(int how) {{ if (how == 1) hook(how); else callee(how); }}
        OPAQUE void neighbour(int how) {{ sink++; callee(0); }}
        void (*volatile turns[])(int) = {{probed, neighbour, probed}};
        int main(void) {{ for (volatile int at = 0; at < 3; at++) if (!setjmp(top)) turns[at](at ? 0 : {first}); }}""")
    assert counted(probe("probed")) == left


def test_a_jump_to_a_computed_address_is_no_switch():
    build("""OPAQUE void callee(void) { sink++; }
        OPAQUE void probed(long distance) { ((void (*)(void))((char *)callee + distance))(); }
        int main(void) { for (int i = 0; i < 5; i++) probed(0); }""")
    assert counted(probe("probed")) == (5, 5, 0, 5)


@x86_only
def test_a_callee_may_loop_at_its_start_and_code_that_jumps_in_makes_no_call():
    functions = {
        "probed": "inc %esi; middle: test %edi, %edi; jnz 1f; ret; 1: jmp looping",
        "looping": "dec %edi; jnz looping; ret",
        "intruder": "xor %edi, %edi; jmp middle",
    }
    text = "".join(function_text(name, body) for name, body in functions.items())
    build(f"""{text}
        void probed(int), intruder(void);
        int main(void) {{ for (int i = 0; i < 5; i++) intruder(), probed(i); }}""")
    assert counted(probe("probed")) == (5, 0, 0, 0)


@x86_only
def test_a_file_whose_code_the_loader_changes_is_refused():
    build("long get(void) { return sink; }", "-shared", "-fno-pic", "-mcmodel=large", "-Wl,-z,notext")
    assert "text relocations" in refusal("latency", "--probe=./app:get", "--", "true")


def test_a_function_without_calls_is_named():
    build("OPAQUE void idle(void) { sink++; }\nint main(void) {}")
    rows, said = latency("--probe=./app:idle", "--probe=./app: main ", "--", "./app")
    assert list(rows) == ["main"] and "./app:idle has no row" in said and "main" not in said


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-fno-pic"], ["-fcf-protection"], ["-s", "-rdynamic"]], ids=str)
def test_the_cases_of_a_switch_and_the_cold_part_return(flags):
    if flags == ["-fcf-protection"] and platform.machine() != "x86_64":
        pytest.skip("only x86 has that flag")
    cases = "".join(f"case {n}: return sink * {n + 3} + (sink >> {n});" for n in range(8))
    build(
        f"""OPAQUE __attribute__((cold)) long seldom(long n) {{ return n; }}
        OPAQUE long pick(long n) {{ switch (n) {{ {cases} }} return seldom(n) * seldom(sink); }}
        int main(void) {{ for (long n = 0; n < 12; n++) sink = pick(n) % 1000; printf("%ld", sink); }}""",
        *flags,
    )
    assert counted(probe("pick")) == (12, 0, 0, 0)


def test_a_name_stands_for_its_clones():
    build(
        """__attribute__((noinline)) void scale(int how, long n) {
            for (long i = 0; i < n; i++) sink = how == 1 ? i : how == 2 ? i * i : sink / how + i % how;
        }
        int main(int count, char **words) {
            for (int i = 0; i < 20; i++) scale(1, sink % 7 + 99);
            scale(count + 2, sink);
        }""",
        "-O3",
    )
    assert has_symbol("scale.constprop")
    assert counted(probe("scale")) == (21, 0, 0, 0)


def test_a_name_stands_for_the_part_that_is_left_when_its_start_is_inlined():
    work = "".join(f'sink += printf("{n} %ld", n);' for n in range(20))
    build(f"""void work(long n) {{ if (__builtin_expect(n < 5, 1)) return; {work} }}
        void (*volatile whole)(long) = work;
        OPAQUE void twice(long n) {{ work(n), work(n + 1), sink++; }}
        int main(void) {{ twice(7), whole(7), whole(0); }}""")
    assert has_symbol("work.part")
    assert counted(probe("work")) == (4, 0, 0, 0)


@pytest.mark.parametrize("flags", [[], ["-static"], ["-no-pie", "-fno-pic"]], ids=str)
def test_an_indirect_function_is_probed_where_it_runs(flags):
    build(
        """static long slow(void) { return sink + 1; }
        static long fast(void) { return sink + 2; }
        static void *choose(void) { return sink ? slow : fast; }
        long step(void) __attribute__((ifunc("choose")));
        int main(void) { for (int i = 0; i < 10; i++) sink = step(); printf("%ld", sink); }""",
        *flags,
    )
    assert counted(probe("step")) == (10, 0, 0, 0)


@pytest.mark.parametrize("function", ["memset", "memcpy", "strlen"])
def test_the_string_functions_of_the_c_library_are_counted_and_unharmed(function):
    build(
        """char from[9000], to[9000];
        int main(int count, char **words) {
            for (int size = 0; size < (count > 1 ? 0 : 9000); size += 9)
                memset(from, 'a' + size % 26, size), memcpy(to, from, size), sink += strlen(to) + to[size / 2],
                mempcpy(to, from, 1);
            printf("%ld", sink);
        }""",
        "-fno-builtin",
        "-D_GNU_SOURCE",
    )
    row = probe(function, "--comms=app", file="c")
    assert 1000 <= row["count"] < 1020 and not row["unpaired"]


@x86_only
def test_a_function_in_the_vdso_is_refused():
    assert "vDSO" in refusal("latency", "--probe", "libc:gettimeofday", "--", "true")


def test_two_names_of_one_function_count_it_once_under_the_first():
    long_name = "destroy_" * 12
    build(f"""OPAQUE void release(void) {{ sink++; }}
        void {long_name}(void) __attribute__((alias("release")));
        int main(void) {{ for (int i = 0; i < 10; i++) release(); }}""")
    for first, second in (("release", long_name), (long_name, "release")):
        rows, said = latency(f"--probe=./app:{first}", f"--probe= app : {second} ", "--keep=kept", "--", "./app")
        assert {name: row["count"] for name, row in rows.items()} == {first: 10} and f"as {first}" in said
        assert latency("-i", "kept")[0] == rows


def test_the_calls_of_a_folded_twin_are_not_passed_off_as_the_functions():
    need("ld.lld")
    twins = "OPAQUE void one(void) { sink++; }\nOPAQUE void other(void) { sink++; }\nint main(void) { one(), other(); }"
    build(twins, "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all")
    assert "share their code" in refusal("latency", "--probe=./app:one", "--strict", "--", "./app")


def test_the_table_cannot_replace_the_probed_file():
    build(SERVER)
    assert "app" in refusal("latency", "--probe=./app:serve", "-o", "app", "--", "touch", "ran", status=None)
    assert not Path("ran").exists() and Path("app").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize("flags", ["", "-s -w"])
def test_go_calls_are_paired_while_stacks_move_and_goroutines_change_threads(flags, tmp_path_factory):
    need("go")
    Path("app.go").write_text(
        """package main
        import ("fmt"; "sync"; "time")
        //go:noinline
        func descend(depth int) int {
            var ballast [100]int
            if depth == 0 { time.Sleep(3 * time.Millisecond); return 0 }
            ballast[depth] = depth
            return descend(depth-1) + ballast[depth%7]
        }
        //go:noinline
        func survive(n int) (result int) { defer func() { recover() }(); return 10 / n }
        func main() {
            var group sync.WaitGroup
            for n := 0; n < 8; n++ { group.Add(1); go func(n int) { descend(49); survive(n % 2); group.Done() }(n) }
            group.Wait()
            fmt.Print("done")
        }""".replace("        //go", "//go")
    )
    cache = tmp_path_factory.getbasetemp().parent / "go-cache"
    run("go", "build", f"-ldflags={flags}", "-o", "app", "app.go", env={**os.environ, "GOCACHE": str(cache)})
    row = probe("main.descend")
    assert counted(row) == (400, 0, 0, 0) and row["p50_us"] >= 3000
    assert counted(probe("main.survive")) == (8, 0, 0, 0)


def test_samples_inside_a_probed_function_keep_their_callers():
    build("""OPAQUE void serve(void) { for (int i = 0; i < 5000000; i++) sink++; }
        OPAQUE void loop(void) { for (int i = 0; i < 30; i++) serve(); sink++; }
        int main(void) { loop(); sink++; }""")
    words = ("--plugin=latency", "--probe=./app:serve", "-o", "table", "--plugin=collapse", "--", "./app")
    stacks = [line for line in run(PERFHOST, *words).stdout.splitlines() if ";serve" in line]
    assert stacks and all("main;loop;serve" in stack for stack in stacks)


def calls_of_serve(file, pid):
    row = latency(f"--probe={file}:serve", "--pid", pid, "--", "sleep", "0.3")[0]["serve"]
    return row["count"] - row["unpaired"]


def test_an_attach_probes_the_file_that_runs_though_another_has_its_path():
    build(SERVER)
    with serving("./app") as pid:
        Path("app").unlink()
        build("int main(void) {}")
        assert calls_of_serve("./app", pid) and calls_of_serve(Path("app").resolve(), pid)


def test_a_path_in_a_container_is_the_containers():
    if run("unshare", "-m", "true", status=None).returncode:
        pytest.skip("no permission to make a mount namespace")
    build(SERVER)
    Path("inside").mkdir()
    shutil.copy("app", "inside")
    path = Path("inside/app").resolve()
    with serving("unshare", "-m", "sh", "-c", "mount -t tmpfs none inside && cp app inside && exec inside/app") as pid:
        assert all(calls_of_serve(file, pid) for file in (path, f"/proc/{pid}/root{path}", "inside/app"))


def test_a_file_is_overwritten_only_once_its_probes_are_gone():
    build(SERVER)
    words = [PERFHOST, "latency", "--probe=./app:serve", "--", "sh", "-c", "touch began; exec sleep 60"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as live:
        while not Path("began").exists() and live.poll() is None:
            time.sleep(0.01)
        Path("app").write_bytes(b"")
        assert f"perfhost_{live.pid}/" not in Path("/sys/kernel/tracing/uprobe_events").read_text()
        assert "about to be overwritten" in live.stderr.read() and live.wait() == 1
