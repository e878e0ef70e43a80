"""What the end-to-end tests share. PERFHOST names the program under test."""

import functools
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/e2e/fixtures"
DEMO = ROOT / "docs/demo"
PERFHOST = Path(os.environ.get("PERFHOST", ROOT / "build/release/bin/perfhost")).resolve()
SHARED = ROOT.parent / "shared"
SDK_FLAGS = ["-I", ROOT / "abi", "-I", ROOT / "sdk/c/include"]
# A sanitizer's runtime cannot live under a memory cap, nor share a process with some tools.
SANITIZED = PERFHOST.exists() and b"san.so" in PERFHOST.read_bytes()[:65536]


def run(*words, status=0, **options):
    """Run a program, and require its exit code unless `status` is None."""
    options = {"stdout": subprocess.PIPE, "timeout": 300, "text": True, **options}
    if options["text"]:
        options.setdefault("errors", "surrogateescape")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in words], stderr=subprocess.PIPE, **options)
    assert "Sanitizer" not in str(done.stderr) and "runtime error" not in str(done.stderr), done.stderr
    assert status in (None, done.returncode), f"exit code {done.returncode} from {words}:\n{done.stderr}"
    return done


def perfhost(*words, **options):
    """perfhost's standard output."""
    return run(PERFHOST, *words, **options).stdout


def refusal(*words, status=1, **options):
    """The message of a run that must fail."""
    return run(PERFHOST, *words, status=status, **options).stderr


def capped(megabytes=256):
    """The words that start perfhost under a cap on its memory, where a sanitizer allows one."""
    limit = "unlimited" if SANITIZED else megabytes * 1024
    return ["sh", "-c", f'ulimit -d {limit}; exec "$@"', "sh", PERFHOST]


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def need_own_files(*pids):
    """perf looks for the files of a made-up process where the real one with that pid has its own."""
    for namespace in (Path(f"/proc/{pid}/ns/mnt") for pid in pids):
        if os.access(namespace, os.R_OK) and not namespace.samefile("/proc/self/ns/mnt"):
            pytest.skip(f"perf would look for files in {namespace}")


def shared(relative):
    """A path among the outside recordings, which a checkout does not have."""
    if not (SHARED / relative).exists():
        pytest.skip(f"../shared/{relative} is not there")
    return SHARED / relative


def perf(*words, **options):
    """perf's standard output. Reading needs no permission."""
    need("perf")
    if words[0] == "record" and not can_record("cpu-clock:k"):
        # Newer kernels refuse such a user any call chain that could have a kernel part.
        words = ("record", "--user-callchains", *words[1:])
    return run("perf", *words, **options).stdout


@functools.cache
def can_record(event):
    with tempfile.TemporaryDirectory() as folder:
        words = ("perf", "record", "-q", "--no-buildid-cache", "-e", event, "-o", f"{folder}/probe", "true")
        return run(*words, status=None).returncode == 0


def need_recording(events="cpu-clock:u"):
    need("perf")
    if not can_record(events):
        pytest.skip(f"no permission to record {events}")


def need_probes():
    need_recording()
    if not os.access("/sys/kernel/tracing/uprobe_events", os.W_OK):
        pytest.skip("no permission to place probes")


@functools.cache
def perf_version():
    """Of the perf on PATH, as (6, 12)."""
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", perf("--version")).groups()))


def dialect():
    """The words that make `script` print the format of that perf."""
    return "--perf-version", "{}.{}".format(*perf_version())


def record(events, *words, output="perf.data"):
    """Record with the real perf. `words` are more options, then the command."""
    need_recording(events)
    perf("record", "-q", "--no-buildid-cache", "-e", events, "-o", output, *words)
    return Path(output).resolve()


def compile_c(source, output, *flags):
    """`source` is a path, or the name of a file in fixtures/."""
    run("cc", "-O1", "-g", FIXTURES / source, "-o", output, *flags)
    return Path(output).resolve()


def build_plugin(source, *flags, output=None):
    return compile_c(source, output or Path(source).stem + ".so", "-shared", "-fPIC", *SDK_FLAGS, *flags)


def plugin_from(text, name="probe"):
    """Build a plugin from C text, to which the SDK's header is added."""
    source = Path(f"{name}.c").resolve()
    source.write_text("#include <perfhost/plugin.h>\n" + text)
    return build_plugin(source, "-Wall", "-Werror")


def assert_same(ours, expected):
    """Shows only where two lists part. pytest's own account of long ones takes minutes."""
    at = next((at for at, pair in enumerate(zip(ours, expected, strict=False)) if pair[0] != pair[1]), None)
    at = min(len(ours), len(expected)) if at is None else at
    shown = ["\n".join(map(str, items[max(0, at - 2) : at + 3])) for items in (ours, expected)]
    assert at == len(ours) == len(expected), f"at {at}, ours:\n{shown[0]}\nexpected:\n{shown[1]}"


def counts(text):
    """The rows of `count`."""
    return Counter({name: int(number) for number, name in (line.split(None, 1) for line in text.splitlines())})


def folded(text):
    stacks = Counter()
    for line in text.splitlines():
        stack, _, weight = line.rpartition(" ")
        stacks[stack] += int(weight)
    return stacks
