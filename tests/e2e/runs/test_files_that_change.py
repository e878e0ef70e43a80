"""Files that change while a run reads them."""

import os
from pathlib import Path

import perfdata as pd
import pytest
from support import PERFHOST, plugin_from, run

SAMPLES = 20000
# A host that gives up does not join its threads.
ENVIRONMENT = {"TSAN_OPTIONS": "report_thread_leaks=0"}


def write(path, samples, **options):
    r = pd.Recording()
    for number in range(samples):
        r.sample(ip=samples + number)
    r.write(path, **options)


def changed_by(command, status, then=""):
    """Runs `count` beside a plugin that has `command` run at the hundredth sample."""
    meddler = plugin_from(f"""
        static ph_status sample(int *seen, const ph_sample *s, ph_host *host) {{
            if (++*seen == 100 && system("{command}") == 0) {{ {then}; }}
            return PH_CONTINUE;
        }}
        PH_PLUGIN(int, .name = "meddler", .sample = sample);
    """)
    Path("kept").write_text("good")
    return run(PERFHOST, meddler, "--plugin", "count", "-o", "kept", status=status, env=os.environ | ENVIRONMENT)


@pytest.mark.parametrize(
    "command",
    [
        "truncate -s 0 perf.data",
        "truncate -s 100001 perf.data",
        "truncate -s -1 perf.data",
        "cp longer perf.data",
        "printf x | dd of=perf.data bs=1 seek=500000 conv=notrunc status=none",
        "mv perf.data moved; cp longer moved",
    ],
)
def test_a_recording_that_is_cut_or_overwritten_is_named_and_gives_no_result(command):
    write("perf.data", SAMPLES)
    write("longer", SAMPLES + 1000)
    message = changed_by(command, 1).stderr
    assert "perf.data was" in message and "while it was being read" in message and "meddler" not in message
    assert Path("kept").read_text() == "good" and not list(Path().glob(".*"))


@pytest.mark.parametrize("then", ["abort()", "for (volatile int forever = 1; forever;)"])
def test_a_crash_or_a_loop_after_a_change_is_blamed_on_the_file(then):
    write("perf.data", SAMPLES)
    message = changed_by("truncate -s -1 perf.data", 1, then).stderr
    assert "perf.data was cut short" in message and "meddler" not in message


@pytest.mark.parametrize(
    "command",
    ["ln perf.data other; chmod 400 other", "mv longer perf.data", "rm perf.data", "cat longer >>perf.data"],
)
def test_a_change_that_leaves_the_bytes_alone_is_harmless(command):
    write("perf.data", SAMPLES, pipe=True)
    write("longer", SAMPLES + 1000)
    assert changed_by(command, 0).stderr == "" and Path("kept").read_text() == f"{SAMPLES} cpu-clock\n"
