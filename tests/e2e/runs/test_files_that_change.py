"""Files that change while a run reads them."""

import os
from pathlib import Path

import perfdata as pd
import pytest
from support import PERFHOST, compile_c, plugin_from, run
from symbol_support import BASE, PID, UNKNOWN, build_id, local_recording, namer_that_runs, offset_of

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
        #include <errno.h>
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


def test_a_crash_after_a_change_names_the_file_too():
    write("perf.data", SAMPLES)
    message = changed_by("truncate -s 0 perf.data", 1, "abort()").stderr
    assert "meddler crashed" in message and "perf.data was cut short" in message


def test_a_recording_that_is_cut_beyond_what_was_read_keeps_its_whole_records():
    write("perf.data", SAMPLES)
    message = changed_by("truncate -s -1 perf.data", 3).stderr
    assert "perf.data was cut short" in message and Path("kept").read_text() == f"{SAMPLES} cpu-clock\n"


def test_of_several_recordings_only_the_one_that_changed_is_left_out():
    write("first", 3), write("second", 5)
    words = ("-i", "first", "-i", "second", "--jobs", "1", "--plugin", namer_that_runs("truncate -s 200 first"))
    done = run(PERFHOST, *words, "--plugin", "count", "-o", "counts", status=1)
    assert "first was cut short" in done.stderr and Path("counts").read_text() == "5 cpu-clock\n"


@pytest.mark.parametrize("output", ["-", "kept"])
def test_a_plugin_that_appends_goes_on_in_a_stream_and_spares_a_file(output):
    write("first", 3), write("second", 5)
    appender = plugin_from("""
        static ph_status sample(int *seen, const ph_sample *s, ph_host *host) {
            ph_printf(host, "%s\\n", host->recording(host)->path);
            return system("truncate -s 200 first") ? PH_ERROR : PH_CONTINUE;
        }
        PH_PLUGIN(int, .name = "appender", .flags = PH_PLUGIN_APPENDS, .sample = sample);
    """)
    Path("kept").write_text("good")
    done = run(PERFHOST, appender, "-i", "first", "-i", "second", "-o", output, status=1)
    assert "a part of first" in done.stderr and Path("kept").read_text() == "good"
    assert done.stdout.count("second") == (5 if output == "-" else 0)


@pytest.mark.parametrize(
    "command",
    [
        "sleep .02; touch perf.data",
        "touch -d yesterday perf.data",
        "ln perf.data other; chmod 400 other",
        "mv longer perf.data",
        "rm perf.data",
        "cat longer >>perf.data",
    ],
)
def test_a_change_that_leaves_the_bytes_alone_is_harmless(command):
    write("perf.data", SAMPLES, pipe=True)
    write("longer", SAMPLES + 1000)
    assert changed_by(command, 0).stderr == "" and Path("kept").read_text() == f"{SAMPLES} cpu-clock\n"


def library(name, functions):
    """Too large to be copied rather than mapped, and with its names far from both ends."""
    lines = [f"int {function}(int x) {{ return x * {at + 3}; }}" for at, function in enumerate(functions)]
    lines += [f"int {'z' * 1000}{at};" for at in range(80)]
    Path("library.c").write_text("\n".join(lines))
    return compile_c(Path("library.c").resolve(), name, "-shared", "-fPIC", "-Wl,--build-id")


def sample_libraries(path="perf.data"):
    """The samples are in `first` and `second` of app.so, and in `third` of steady.so."""
    recording = local_recording()
    places = [("app.so", "first"), ("app.so", "second"), ("steady.so", "third")]
    for at, (file, function) in enumerate(places):
        recording.mmap(PID, BASE + (at << 20), 1 << 20, str(Path(file).resolve()), build_id=build_id(file))
        recording.sample(PID, ip=BASE + (at << 20) + offset_of(file, function))
    recording.write(path)


@pytest.fixture
def libraries():
    library("app.so", ["first", "second"]), library("steady.so", ["third"])
    sample_libraries()


@pytest.mark.parametrize(
    "command",
    [
        "truncate -s 0 app.so",
        "truncate -s 9000 app.so",
        "cp steady.so app.so",
        "dd if=patched of=app.so conv=notrunc status=none",
        "head -c 900000 /dev/zero | tr -c x x >app.so",
    ],
)
def test_a_binary_that_changes_costs_only_its_own_later_names(libraries, command):
    Path("patched").write_bytes(Path("app.so").read_bytes().replace(b"second", b"untrue"))
    done = run(PERFHOST, namer_that_runs(command), "--plugin", "count", "-o", "counts")
    assert done.stdout.split() == ["first", UNKNOWN, "third"] and Path("counts").read_text() == "3 cpu-clock\n"
    assert "app.so was" in done.stderr and "while it was being read" in done.stderr and "steady" not in done.stderr


@pytest.mark.parametrize("command", ["touch", "touch -d yesterday", "touch -m -d yesterday", "chmod 500", "rm"])
def test_a_binary_whose_bytes_stay_is_no_gap(libraries, command):
    done = run(PERFHOST, "--strict", "--plugin", namer_that_runs(f"{command} app.so"))
    assert (done.stdout.split(), done.stderr) == (["first", "second", "third"], "")


def test_a_debug_file_that_changes_is_a_gap_of_its_binary(libraries):
    run("objcopy", "--only-keep-debug", "app.so", "app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app.so")
    done = run(PERFHOST, "--strict", "--plugin", namer_that_runs("truncate -s 5000 app.debug"), status=1)
    assert done.stdout.split() == ["first", UNKNOWN, "third"] and "app.debug was cut short" in done.stderr


def test_a_later_recording_has_the_names_of_a_binary_that_was_put_back(libraries):
    sample_libraries("later.data")
    namer = namer_that_runs("cp app.so copy; truncate -s 0 app.so; sleep 0.9; mv copy app.so")
    done = run(PERFHOST, "-i", "perf.data", "-i", "later.data", "--jobs", "1", "--plugin", namer)
    assert done.stdout.split()[3:] == ["first", "second", "third"] and "app.so was cut short" in done.stderr


def test_a_crash_is_not_blamed_on_an_allocation_that_failed_earlier():
    write("perf.data", 100)
    message = changed_by("true", 1, "errno = ENOMEM; abort()").stderr
    assert "meddler crashed" in message and "memory" not in message
