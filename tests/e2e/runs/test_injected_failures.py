"""Each open, read, map, allocation and thread start fails in turn. A run is whole, or says that it is not."""

import os
import random
import subprocess
from pathlib import Path

import perfdata as pd
import pytest
from support import PERFHOST, SANITIZED, compile_c, run
from symbol_support import BASE, PID, build_id, local_recording, offset_of, sections

# Of a kind with more calls than this, a seeded sample fails. FAILURES_TRIED=100000 tries them all.
TRIED = int(os.environ.get("FAILURES_TRIED", "120"))
KERNEL_TEXT = 0xFFFFFFFF81000000
JIT_CODE = 0x7E0000000000
RUNS = {
    "names": "collapse --kallsyms kallsyms --symfs root -i perf.data",
    "lines": "report --by line --top 0 --kallsyms kallsyms --symfs root -i perf.data",
    "pipe": "script --kallsyms kallsyms --symfs root -i -",
    "fleet": "collapse --kallsyms kallsyms --symfs root -i perf.data -i pipe.data --jobs 2",
    "merge": "count --merge-state saved",
}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    (folder / "root/tmp").mkdir(parents=True)
    app = compile_c("inlined.cc", folder / "root/app", "-O2", "-gz", "-lstdc++")
    compile_c("failing_calls.c", folder / "failing.so", "-shared", "-fPIC", "-w", *["-DSANITIZED"] * SANITIZED)
    (folder / "kallsyms").write_text(f"{KERNEL_TEXT:x} T _text\n{KERNEL_TEXT + 16:x} T schedule\n")
    (folder / f"root/tmp/perf-{PID}.map").write_text(f"{JIT_CODE:x} 100 compiled\n")
    r = local_recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN))
    r.kernel_mmap(KERNEL_TEXT, 0x1000)
    r.comm(PID, "app")
    r.mmap(PID, BASE, 1 << 20, "/app", build_id=build_id(app))
    r.mmap(PID, JIT_CODE, 0x1000, "//anon", protection=7)
    main = offset_of(app, "main")
    assert sections(app)[".text"][1] <= main
    for step in range(1, 40, 3):
        r.sample(PID, callchain=[pd.KERNEL, KERNEL_TEXT + 20, pd.USER, JIT_CODE + 1, BASE + main + step])
    r.write(folder / "perf.data")
    r.write(folder / "pipe.data", pipe=True)
    run(PERFHOST, "count", "--save-state", "saved", cwd=folder)
    return folder


def attempt(scene, words, kind, at, **variables):
    environment = {**os.environ, "LD_PRELOAD": str(scene / "failing.so"), "FAIL_KIND": kind, "FAIL_AT": str(at)}
    environment["ASAN_OPTIONS"] = "verify_asan_link_order=0:detect_leaks=0"
    options = {"input": (scene / "pipe.data").read_bytes(), "text": False, "timeout": 30, "status": None}
    return run(PERFHOST, *words.split(), "--strict", cwd=scene, env={**environment, **variables}, **options)


def is_honest(done: subprocess.CompletedProcess, whole):
    if done.returncode == 0:
        return done.stdout == whole
    return done.returncode > 0 and done.stderr.strip() and b"crashed" not in done.stderr


@pytest.mark.parametrize("kind", ["open", "read", "map", "allocate", "thread"])
def test_a_failed_call_never_crashes_or_shrinks_the_result_in_silence(scene, kind):
    if SANITIZED and kind in ("map", "allocate"):
        pytest.skip("a sanitizer brings its own allocator")
    faults, tried = [], 0
    for name, words in RUNS.items():
        whole = attempt(scene, words, kind, 0, FAIL_COUNT=str(Path("count").resolve()))
        assert whole.returncode == 0 and whole.stdout, whole.stderr
        calls = range(1, int(Path("count").read_text()) + 1)
        for at in random.Random(name).sample(calls, min(TRIED, len(calls))):
            done = attempt(scene, words, kind, at)
            tried += 1
            if not is_honest(done, whole.stdout):
                faults.append((name, at, done.returncode, done.stderr[-200:]))
    assert tried and not faults, "\n".join(map(str, sorted(faults)))
