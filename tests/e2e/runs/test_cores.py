"""Other threads only work ahead, so a result has the same bytes with any number of them."""

import http.server
import os
import struct
import subprocess
import threading
from pathlib import Path

import perfdata as pd
import pytest
from support import PERFHOST, compile_c, folded, need_recording, perf, perfhost, plugin_from, record, run
from symbol_support import BASE, PID, build_id, local_recording, offset_of, sections

BUSY = "for run in 1 2 3 4; do /usr/bin/python3 -c 'import json, decimal, argparse' & done; wait"
WORKERS = 0, 1, 2, 32
FRAME_STACK_AND_IP = 0x1C0
STACK = 0x7000_0000
# So many samples with copies of this size make a recording that is read on a thread of its own.
SAMPLES, COPY_SIZE = 3000, 512

EVERY_OTHER = """
static ph_status on_sample(int *seen, const ph_sample *sample, ph_host *host)
{
    uint32_t count;
    if ((*seen)++ % 2)
        return PH_CONTINUE;
    const ph_frame_id leaf = host->stack_frames(host, host->sample_stack(host, sample), 0, &count)[0];
    ph_printf(host, "%s\\n", host->module(host, host->frame(host, leaf)->module)->name);
    return PH_CONTINUE;
}
PH_PLUGIN(int, .name = "probe", .sample = on_sample);
"""


def with_workers(count, **variables):
    if not Path("many_cpus.so").exists():
        compile_c("many_cpus.c", "many_cpus.so", "-D_GNU_SOURCE", "-shared", "-fPIC")
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    preload = {"LD_PRELOAD": str(Path("many_cpus.so").resolve()), "ASAN_OPTIONS": sanitizer}
    return {**os.environ, **preload, "CPUS": str(count + 1), **variables}


def same_with_any_workers(*words, workers=WORKERS, variables=None, **options):
    """The standard output, once that and the messages have proved the same."""
    runs = [run(PERFHOST, *words, text=False, env=with_workers(n, **variables or {}), **options) for n in workers]
    assert [n for n, done in zip(workers, runs, strict=True) if done.stdout != runs[0].stdout] == []
    assert [done.stderr for done in runs] == [runs[0].stderr] * len(workers)
    return runs[0].stdout


def with_copies():
    fields, use_clock_id = pd.USUAL | pd.CALLCHAIN | pd.REGS_USER | pd.STACK_USER, 1 << 25
    event = pd.Event(fields=fields, user_registers=FRAME_STACK_AND_IP, stack_size=COPY_SIZE)
    event.flags |= use_clock_id
    recording = local_recording(event)
    plain = recording.attr(event)
    monotonic_at = 92
    recording.attr = lambda _: plain[:monotonic_at] + recording.pack("i", 1) + plain[monotonic_at + 4 :]
    return recording


def sample_with_callers(recording, pid, ip, *callers, **where):
    """Frame pointers lead to each caller."""
    frames = [word for at, caller in enumerate(callers, 1) for word in (STACK + 16 * at, caller)]
    copy = recording.words(*frames).ljust(COPY_SIZE, b"\0")
    recording.sample(pid, ip=ip, regs_user=[STACK, STACK, ip], stack=copy, **where)


def depths(script):
    return [sample.count(b"\n") for sample in script.strip().split(b"\n\n")]


@pytest.mark.parametrize("words", ["collapse", "pprof", "report --by line --top 0"])
def test_one_cpu_gives_the_same_bytes_as_all(words):
    app = compile_c("inlined.cc", "app", "-O2", "-gz", "-lstdc++")
    _, start, size = sections(app)[".text"]
    recording = local_recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN))
    recording.mmap(PID, BASE, 1 << 20, str(app), build_id=build_id(app))
    for offset in range(start, start + size):
        recording.sample(PID, callchain=[pd.USER, BASE + offset, BASE + start + size - offset % size])
    recording.write()
    assert len(same_with_any_workers(*words.split(), workers=(0, 2))) > 200


@pytest.mark.parametrize(("options", "workers"), [([], WORKERS), (["-z"], (0, 2))])
def test_workers_unwind_as_the_main_thread_does(options, workers):
    record("cpu-clock:u", "--call-graph", "dwarf", "-F", "5000", *options, "sh", "-c", BUSY)
    queued = same_with_any_workers("collapse", workers=workers)
    assert queued.count(b";") > 500
    # A plugin that asks for each stack has it found at once, and not in a queue.
    same_with_any_workers("jsonl", "--plugin", "collapse", "-o", "at-once", workers=workers)
    assert Path("at-once").read_bytes() == queued


def test_a_pipe_gives_the_same_with_any_workers():
    need_recording()
    words = "record -q --no-buildid-cache -e cpu-clock:u --call-graph dwarf -F 5000 -o - sh -c"
    piped = perf(*words.split(), BUSY, text=False)
    assert len(depths(same_with_any_workers("script", "-i", "-", input=piped))) > 100


@pytest.mark.parametrize("workers", WORKERS[1:])
def test_a_live_run_gives_what_its_recording_does(workers):
    need_recording()
    words = "script -F tid,time,ip,sym --call-graph dwarf --keep kept.data -- sh -c"
    live = perfhost(*words.split(), BUSY, env=with_workers(workers))
    assert live == perfhost("script", "-F", "tid,time,ip,sym", "-i", "kept.data", env=with_workers(0))
    assert "Py" in live


def test_the_window_holds_back_no_round_of_a_pipe():
    recording = with_copies()
    recording.mmap(PID, BASE, 0x1000, "//anon", protection=7)
    for _ in range(SAMPLES):
        sample_with_callers(recording, PID, BASE, BASE + 8)
    for _ in range(3):
        recording.round()
    words = [PERFHOST, "jsonl", "-i", "-"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=with_workers(2)) as host:
        writer = threading.Thread(target=lambda: (host.stdin.write(recording.pipe_layout()), host.stdin.flush()))
        writer.start()
        lines = [host.stdout.readline() for _ in range(SAMPLES)]
        writer.join()
    assert all(b'"stack"' in line for line in lines) and host.returncode == 0


@pytest.mark.parametrize("workers", [0, 2])
def test_a_cut_in_what_only_the_window_has_read_keeps_the_result(workers):
    plugin = plugin_from("""
        static ph_status on_sample(int *seen, const ph_sample *sample, ph_host *host)
        {
            host->sample_stack(host, sample);
            /* The window takes only what the scanner has ready. */
            const char *command = ++*seen == 1 ? "sleep 0.1" : *seen == 100 ? "truncate -s 3M perf.data" : NULL;
            return command && system(command) ? PH_ERROR : PH_CONTINUE;
        }
        PH_PLUGIN(int, .name = "probe", .sample = on_sample);
    """)
    recording = with_copies()
    recording.mmap(PID, BASE, 0x1000, "//anon", protection=7)
    for _ in range(100):
        for _ in range(10):
            recording.sample(PID, ip=BASE, regs_user=[STACK, STACK, BASE], stack=bytes(8192))
        recording.round()
    recording.write()
    done = run(PERFHOST, plugin, "--plugin", "count", "-o", "counts", status=3, env=with_workers(workers))
    assert "perf.data was cut short" in done.stderr
    assert 100 < int(Path("counts").read_text().split()[0]) < (3 << 20) // 8192


def test_each_sample_meets_the_mappings_of_its_time():
    recording, expected = with_copies(), []
    callers = [BASE + 0x1000 * page + 8 for page in range(1, 21)]
    mapped = {PID: 0}
    recording.mmap(PID, BASE, 0x1000, "//anon", protection=7)
    for at in range(SAMPLES):
        pid = list(mapped)[at % len(mapped)]
        if at % 500 == 499:
            recording.fork(PID + at, pid)
            mapped[PID + at] = mapped[pid]
        elif at % 97 == 0 and mapped[pid] < len(callers):
            recording.mmap(pid, callers[mapped[pid]] - 8, 0x1000, "//anon", protection=7)
            mapped[pid] += 1
        sample_with_callers(recording, pid, BASE, *callers)
        expected.append(1 + mapped[pid])
    recording.write()
    assert depths(same_with_any_workers("script", "-F", "tid,ip")) == expected


def test_each_sample_meets_the_jit_code_of_its_time():
    recording, path, step = with_copies(), Path(f"jit-{PID}.dump").resolve(), 300
    functions = [BASE + 0x100 * at for at in range(SAMPLES // step)]
    dump = struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)
    for at, start in enumerate(functions):
        body = struct.pack("<II4Q", PID, PID, start, start, 16, at) + b"f%d\0" % at + b"\x90" * 16
        dump += struct.pack("<IIQ", 0, 16 + len(body), 10 + at * step) + body
    path.write_bytes(dump)
    recording.mmap(PID, BASE - 0x1000, 0x1000, str(path), time=1)
    for at in range(SAMPLES):
        sample_with_callers(recording, PID, BASE + 8, *(start + 8 for start in functions[1:]), time=10 + at)
    recording.write()
    assert depths(same_with_any_workers("script", "-F", "tid,ip,sym")) == [1 + at // step for at in range(SAMPLES)]
    assert folded(same_with_any_workers("collapse", "--no-comm").decode()) == {
        "[truncated];" + ";".join(f"f{at}" for at in range(last, -1, -1)): step for last in range(len(functions))
    }


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the recording is of x86-64")
def test_a_file_that_loses_its_path_takes_its_rules_along():
    source = "void leaf(void) {} void caller(void) { leaf(); leaf(); } void _start(void) {}"
    run("gcc", "-xc", "-", "-o", "app", "-nostdlib", input=source)
    recording, app = with_copies(), str(Path("app").resolve())
    leaf, caller = (BASE + offset_of("app", name) for name in ("leaf", "caller"))
    recording.mmap(PID, BASE, 1 << 20, app, file=(8, 1, 11, 1))
    for at in range(SAMPLES):
        if at == SAMPLES // 2:
            recording.mmap(PID + 1, BASE, 1 << 20, app, file=(8, 1, 12, 1))
        sample_with_callers(recording, PID, leaf, caller + 5)
    recording.write()
    # At a function's start its unwind data ignores the frame pointer, which is followed once there is none.
    found = depths(same_with_any_workers("script", "-F", "tid,ip,sym", "--symfs", "/"))
    assert found == [1] * (SAMPLES // 2) + [2] * (SAMPLES // 2)


def test_nothing_is_downloaded_for_samples_that_nobody_asks_about():
    asked = set()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.add(self.path.split("/")[2])
            self.send_error(404)

    recording = with_copies()
    for number in 1, 2:
        recording.mmap(PID, number * BASE, 0x1000, f"/nowhere/{number}.so", build_id=bytes([number]) * 20)
    for at in range(SAMPLES):
        sample_with_callers(recording, PID, (1 + at % 2) * BASE)
    recording.write()
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        variables = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        plugin = plugin_from(EVERY_OTHER)
        output = same_with_any_workers("--plugin", plugin, variables=variables)
        messages = run(PERFHOST, "--plugin", plugin, env={**os.environ, **variables}).stderr
        server.shutdown()
    if "cannot be loaded" in messages:
        pytest.skip("libdebuginfod is not installed")
    assert asked == {"01" * 20} and output == b"1.so\n" * (SAMPLES // 2)
