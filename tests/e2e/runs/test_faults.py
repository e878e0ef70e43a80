"""Plugins that fail, crash or misuse the host; and outputs, which are never lost or half-written."""

import os
import pty
import signal
import stat
import struct
import subprocess
import time
from pathlib import Path

import perfdata as pd
import pytest
from perfdata import Recording
from support import PERFHOST, perfhost, plugin_from, refusal, run

SAMPLES = 20000


@pytest.fixture(scope="module")
def image():
    r = pd.Recording()
    for _ in range(SAMPLES):
        r.sample()
    return r.file_layout()


@pytest.fixture(autouse=True)
def first_offset(empty_folder, image):
    Path("perf.data").write_bytes(image)
    Path("kept").write_text("good")
    return struct.unpack_from("<Q", image, 40)[0]


def faulty(body):
    return plugin_from(f"""
        #include <pthread.h>
        #pragma GCC diagnostic ignored "-Wunused-function"
        static volatile int forever = 1;
        static int dig(volatile char *above) {{ volatile char here[512] = {{*above}}; return forever ? dig(here) + here[1] : 0; }}
        static ph_status on_sample(int *self, const ph_sample *sample, ph_host *host) {{
            ph_print(host, "partial");
            {body};
            return PH_CONTINUE;
        }}
        PH_PLUGIN(int, .name = "faulty", .sample = on_sample);
    """)  # noqa: E501


def assert_nothing_changed():
    assert Path("kept").read_text() == "good" and not list(Path().glob(".*"))


@pytest.mark.parametrize(
    "body, words",
    [
        ("*(volatile int *)(intptr_t)forever = 1", "SIGSEGV"),
        ("abort()", "SIGABRT"),
        ('dig("")', "SIGSEGV"),
        ("exit(0)", "called exit"),
        ("_Exit(0)", "called exit"),
    ],
)
def test_a_crash_names_the_plugin_the_signal_the_callback_and_the_record(first_offset, body, words):
    # A crashed host does not join its threads.
    message = refusal(faulty(body), "-o", "kept", env={**os.environ, "TSAN_OPTIONS": "report_thread_leaks=0"})
    assert all(word in message for word in ("faulty", words, "callback sample", f"offset {first_offset} of perf.data"))
    assert_nothing_changed()


def test_an_exit_on_a_plugins_own_thread_is_no_success(first_offset):
    body = "pthread_t t; pthread_create(&t, 0, (void *(*)(void *))(intptr_t)exit, 0); pthread_join(t, 0)"
    message = refusal(faulty(body), "-o", "kept", env={**os.environ, "TSAN_OPTIONS": "report_thread_leaks=0"})
    assert "called exit" in message
    assert_nothing_changed()


@pytest.mark.parametrize(
    "body, words",
    [
        ('return ph_fail(host, "no %s", "good")', "faulty: no good"),
        ("return 77", "returned 77"),
        ("forever = *host->symbol(host, 1 << 30)->name", "id 1073741824 to symbol"),
        ("forever = *host->event(host, 1)->name", "id 1 to event"),
        ("host->thread(host, -1), host->module(host, -1)", "to thread"),
        ("host->frame(host, -1), host->comm_name(host, -1)", "to frame"),
        ("host->frame_source(host, -1), host->frame_symbol(host, -1), host->stack_end(host, -1)", "to frame_source"),
        ("host->stack_frames(host, 0, 0, NULL), host->frame_inlines(host, 0, NULL)", "NULL to stack_frames"),
        ("host->sample_stack(host, NULL), host->sample_frame(host, NULL)", "NULL to sample_stack"),
        ("ph_sample copy = *sample; host->address_frame(host, &copy, 0)", "not the current one"),
        ("host->write(host, NULL, 1), host->note(host, 0, NULL), host->fail(host, 0, NULL)", "NULL to write"),
        ("host->feature(host, 999, NULL), host->find_thread(host, 1, NULL)", "to feature"),
        ("host->read_code(host, 9, 0, NULL, 1)", "to read_code"),
        ('host->option(host, "absent", 0), host->option(host, NULL, 0)', "does not declare"),
        ("host->declare_fields(host, 1, 1), host->request(host, 1, NULL)", "only configure may"),
        ("host->make_room(host, 1 << 30)", "PH_OUTPUT_ROOM"),
    ],
)  # fmt: skip
def test_an_error_or_a_misused_service_costs_only_that_plugin_its_result(first_offset, body, words):
    done = run(PERFHOST, faulty(body), "-o", "kept", "--plugin", "count", status=1)
    assert words in done.stderr and f"offset {first_offset}" in done.stderr and "crashed" not in done.stderr
    assert done.stdout == f"{SAMPLES} cpu-clock\n"
    assert_nothing_changed()


def test_a_negative_verdict_keeps_its_output_and_exits_with_one():
    plugin = plugin_from("""
        static ph_status end(int *self, ph_host *host) { return ph_print(host, "verdict"), ph_fail_as(host, PH_CHECK_FAILED, "bad"); }
        PH_PLUGIN(int, .name = "judge", .end = end);
    """)  # noqa: E501
    assert refusal(plugin, "-o", "kept") == "perfhost: judge: bad\n" and Path("kept").read_text() == "verdict"


def test_an_output_is_replaced_through_its_link_and_keeps_its_mode():
    os.chmod("kept", 0o640)
    os.symlink("kept", "link")
    perfhost("count", "-o", "link")
    assert Path("link").is_symlink() and Path("kept").read_text() == f"{SAMPLES} cpu-clock\n"
    assert stat.S_IMODE(os.stat("kept").st_mode) == 0o640


def test_an_input_is_never_overwritten(image):
    os.link("perf.data", "alias")
    for words in (("-o", "./perf.data"), ("-o", "alias"), ("--save-state", "alias"), ("-i", ".", "-o", "alias")):
        assert "is an input" in refusal("count", *words, status=2)
    with open("perf.data") as source:
        assert "is an input" in refusal("count", "-i", "-", "-o", "perf.data", stdin=source, status=2)
    assert Path("perf.data").read_bytes() == image
    assert "two plugins" in refusal("count", "-o", "new", "--plugin", "count", "-o", "./new", status=2)


def test_a_failed_write_is_an_error_and_replaces_nothing():
    message = run("sh", "-c", 'ulimit -f 8; exec "$@"', "sh", PERFHOST, "headers", "-o", "kept", status=1).stderr
    assert "cannot write kept" in message
    assert_nothing_changed()
    for plugin in ("count", "headers"):
        assert refusal(plugin, "-o", "/dev/full").count("No space") == 1
        with open("/dev/full", "w") as full:
            assert refusal(plugin, stdout=full).count("No space") == 1
    assert "Make its folder" in refusal("count", "-o", "absent/out")
    assert "cannot write" in run("sh", "-c", '"$0" count >&-', PERFHOST, status=1).stderr


def test_a_pipe_is_written_directly():
    os.mkfifo("fifo")
    assert run("sh", "-c", 'cat fifo & "$0" count -o fifo; wait', PERFHOST).stdout == f"{SAMPLES} cpu-clock\n"


@pytest.mark.parametrize("taken", [100, 2_000_000])
def test_a_closed_pipe_ends_quietly_and_costs_no_other_plugin_its_result(taken):
    whole = perfhost("headers")
    assert len(whole) > 2 * taken
    done = run("bash", "-o", "pipefail", "-c", f'"$0" headers --plugin count -o kept | head -c {taken}', PERFHOST)
    assert done.stdout == whole[:taken] and done.stderr == ""
    assert Path("kept").read_text() == f"{SAMPLES} cpu-clock\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("plugin", ["count", "sqlite"])
def test_an_interrupted_run_leaves_nothing_behind(plugin, number):
    recording = Recording()
    for _ in range(20000):
        recording.sample()
        recording.round()
    with subprocess.Popen([PERFHOST, plugin, "-i", "-", "-o", "kept"], stdin=subprocess.PIPE) as process:
        # It is more than a pipe holds, so the run has begun once this returns.
        process.stdin.write(recording.pipe_layout())
        process.stdin.flush()
        # SQLite needs a named file, which a child process removes. The two are not made in one instant.
        while plugin == "sqlite" and not Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait() == -number
    deadline = time.monotonic() + 60
    while list(Path().glob(".*")) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert_nothing_changed()


def test_progress_shows_on_a_terminal_and_only_there():
    slow = plugin_from("""
        #include <unistd.h>
        static ph_status sample(int *self, const ph_sample *s, ph_host *host) { return usleep(700000), PH_UNSUBSCRIBE; }
        PH_PLUGIN(int, .name = "slow", .sample = sample);
    """)
    assert run(PERFHOST, slow).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([PERFHOST, slow], stderr=terminal, check=True)
    os.write(terminal, b".")
    shown = b""
    while not shown.endswith(b"."):
        shown += os.read(screen, 4096)
    assert b"MB read" in shown and shown.endswith(b"\r\033[K.")


def test_a_child_that_a_plugin_forks_may_exit():
    forking = plugin_from("""
        #include <sys/wait.h>
        #include <unistd.h>
        static ph_status end(int *self, ph_host *host) {
            if (fork() == 0)
                exit(0);
            return wait(self), ph_printf(host, "%d", WIFEXITED(*self)), PH_CONTINUE;
        }
        PH_PLUGIN(int, .name = "forking", .end = end);
    """)
    options = {"env": {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}}
    assert run(PERFHOST, forking, "-o", "kept", **options).stderr == "" and Path("kept").read_text() == "1"


def test_plugins_that_would_spoil_each_other_s_results_are_refused():
    os.symlink("new", "link")
    assert "two plugins" in refusal("count", "-o", "new", "--plugin", "count", "-o", "link", status=2)
    assert "cannot share" in refusal("count", "--plugin", "pprof", status=2)
    words = ("count", "--plugin", "script", "--show-round-events", "-o", "text")
    assert "different orders" in refusal(*words, status=2)
    assert perfhost(*words, "--order", "file") == f"{SAMPLES} cpu-clock\n"
