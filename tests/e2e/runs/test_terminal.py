"""No control character of a recording reaches a terminal."""

import contextlib
import os
import pty
import re
import subprocess
import tty

import pytest
from perfdata import Event, Recording
from support import PERFHOST, need_recording, perfhost, plugin_from

NAME = "a\x1b[2J\x9b1m\x7f\r\aÛz"
SHOWN = "a?[2J?1m???Ûz"


def on_terminal(*words, status=0):
    """All that a run shows there, less the host's own clearing of its progress line."""
    screen, terminal = pty.openpty()
    tty.setraw(terminal)
    words = [PERFHOST, *(os.ttyname(terminal) if word == "TTY" else word for word in words)]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while part := os.read(screen, 65536):
                shown += part
    os.close(screen)
    assert process.returncode == status, shown
    return re.sub(r"\r(perfhost: [\w ]+)?\x1b\[K", "", shown.decode(errors="surrogateescape"))


def write_recording(samples=1):
    recording = Recording(Event(NAME))
    recording.comm(5, NAME)
    for _ in range(samples):
        recording.sample(5)
    recording.write()


@pytest.mark.parametrize(
    "words",
    ["count", "info", "collapse", "script", "jsonl", "gecko", "report --by comm --format csv", "flamegraph"],
)
def test_a_bundled_plugin_shows_none(words):
    write_recording()
    shown = on_terminal(*words.split())
    assert "Ûz" in shown and not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f\udc80-\udc9f]", shown)


@pytest.mark.parametrize("output", ["-", "/dev/stdout", "/dev/stderr", "TTY"])
def test_script_keeps_the_bytes_for_a_pipe_alone(output):
    write_recording(samples=20000)
    piped = perfhost("script", "-F", "comm,tid", text=False).decode()
    assert piped.count(NAME) == 20000
    assert on_terminal("script", "-F", "comm,tid", "-o", output) == piped.replace(NAME, SHOWN)


def test_a_plugin_has_no_way_around_it_and_keeps_its_order():
    write_recording()
    talker = plugin_from("""
        #include <unistd.h>
        static ph_status sample(int *self, const ph_sample *sample, ph_host *host) {
            const char *name = host->comm_name(host, sample->comm);
            printf("stdio\\t%s\\r\\n", name);
            fprintf(stderr, "stderr %s\\n", name);
            dprintf(1, "raw \\x9b%s\\n", name);
            ph_note(host, "%s", name);
            ph_printf(host, "host %s\\n", name);
            return PH_CONTINUE;
        }
        PH_PLUGIN(int, .name = "talker", .sample = sample);
    """)
    lines = ["stdio\t", "stderr ", "raw ?", "perfhost: talker: ", "host "]
    assert on_terminal(talker) == "".join(f"{line}{SHOWN}\n" for line in lines)


def test_what_a_plugin_says_before_it_crashes_is_shown():
    write_recording()
    crasher = plugin_from("""
        static ph_status end(int *self, ph_host *host) { fputs("last words\\n", stderr); abort(); }
        PH_PLUGIN(int, .name = "crasher", .end = end);
    """)
    assert on_terminal(crasher, status=1).startswith("last words\nperfhost: ")


def test_a_binary_format_is_refused():
    write_recording()
    for output in ("-", "/dev/stdout", "TTY"):
        assert "terminal" in on_terminal("sqlite", "-o", output, status=2)


@pytest.mark.parametrize("plugin", ["count", "counting"])
def test_a_command_has_the_terminal_itself(plugin):
    need_recording()
    assert "\x1b[1mbold" in on_terminal(plugin, "--", "sh", "-c", r"test -t 1 && test -t 2 && printf '\033[1mbold'")
