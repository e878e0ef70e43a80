"""The mapping records of newer perfs and of `perf inject`, and which thread a tid means."""

import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest
import symbol_support
from perfdata import KERNEL_MODE, OS_RELEASE
from support import PERFHOST, compile_c, folded, need, need_recording, perf, perfhost, plugin_from, record, run
from symbol_support import BASE, PID, UNKNOWN, environment, local_recording

probe = symbol_support.probe
TEXT, MODULES = 0xFFFFFFFF81000000, 0xFFFFFFFFC0000000
GUEST_KERNEL_MODE, GUEST_USER_MODE = 4, 5
WORKLOAD = """#include <fcntl.h>
#include <time.h>
#include <unistd.h>
static char buffer[1 << 16];
int main(void)
{
    struct timespec now;
    for (const int zero = open("/dev/zero", O_RDONLY);
         clock() < CLOCKS_PER_SEC / 10 && read(zero, buffer, sizeof buffer) > 0;)
        for (int left = 50; left > 0; left--)
            clock_gettime(CLOCK_MONOTONIC, &now);
}"""


def test_a_kernel_whose_build_id_is_only_in_its_mapping_lends_it_to_modules_and_the_vdso(probe):
    identity = bytes(range(1, 21))
    entry = Path(".debug/.build-id/01", identity.hex()[2:])
    entry.mkdir(parents=True)
    (entry / "kallsyms").write_text(f"{TEXT:x} T _text\n{MODULES:x} t ext4_read\t[ext4]\n")
    recording = local_recording(arch=os.uname().machine)
    recording.features[OS_RELEASE] = recording.string(os.uname().release)
    recording.mmap(-1, TEXT, 0x1000, "[kernel.kallsyms]_text", TEXT, build_id=identity, mode=KERNEL_MODE)
    recording.mmap(-1, MODULES, 0x1000, "/nowhere/ext4.ko", build_id=bytes(range(2, 22)), mode=KERNEL_MODE)
    recording.mmap(PID, BASE, 0x2000, "[vdso]")
    recording.sample(PID, ip=MODULES + 1, mode=KERNEL_MODE)
    for offset in range(0, 0x2000, 0x40):
        recording.sample(PID, ip=BASE + offset)
    ours = probe(recording.write())
    assert (ours.names[0], set(ours.names[1:])) == ("ext4_read", {UNKNOWN})
    assert "the recorded kernel's vdso was not found" in ours.messages


@pytest.mark.parametrize("flag", ["--build-ids", "--mmap2-buildids", "--aslr"])
def test_perf_inject_changes_no_name(flag):
    need("perf")
    if flag not in run("perf", "inject", "-h", status=None).stderr:
        pytest.skip(f"this perf has no inject {flag}")
    Path("workload.c").write_text(WORKLOAD)
    path = record("cpu-clock", "-g", compile_c(Path("workload.c").resolve(), "workload", "-O0"))
    perf("inject", flag, "-i", path, "-o", "injected.data", env=environment())
    before, after = (
        folded(perfhost("collapse", "--no-inline", "-i", each, env=environment())) for each in (path, "injected.data")
    )
    # Without frame pointers a chain may hold any word, and --aslr makes those zero.
    named = [Counter(), Counter()]
    for sums, stacks in zip(named, (before, after), strict=True):
        for stack, count in stacks.items():
            sums[stack.replace(f";{UNKNOWN}", "")] += count
    assert named[0] == named[1] and any(stack.count(";") > 2 for stack in named[0])


def test_a_user_mapping_is_a_guests_only_where_there_is_a_guest_kernel():
    def module(with_guest):
        recording = local_recording()
        if with_guest:
            recording.mmap(PID, TEXT, 0x1000, "[guest.kernel.kallsyms]_text", mode=GUEST_KERNEL_MODE)
        recording.mmap(PID, BASE, 0x1000, "/nowhere/app", mode=GUEST_USER_MODE)
        recording.sample(PID, ip=BASE)
        return perfhost("script", "-F", "ip,dso", "-i", recording.write()).split()[-1]

    assert (module(False), module(True)) == ("(/nowhere/app)", "([unknown])")


@pytest.mark.parametrize(
    ("linker", "start", "name"),
    [
        ("ld-linux-x86-64.so.2", 0x229000, "[vdso]"),
        ("ld-linux.so.2", 0x229000, "[vdso32]"),
        ("static", 0xF7F00000, "[vdso32]"),
    ],
)
def test_a_low_address_alone_does_not_make_a_process_32_bit(linker, start, name):
    recording = local_recording()
    recording.mmap(PID, 0x200000, 0x1000, f"/nowhere/{linker}")
    recording.mmap(PID, start, 0x2000, "[vdso]")
    recording.sample(PID, ip=start)
    assert f"({name})" in perfhost("script", "-F", "ip,dso", "-i", recording.write())


def test_mappings_that_perf_had_no_time_for_fail_strict_until_it_has():
    need_recording()
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as busy:
        try:
            for limit in (0, 60000):
                record(
                    "cpu-clock:u",
                    "--proc-map-timeout",
                    limit,
                    "-p",
                    busy.pid,
                    "--",
                    "sleep",
                    "0.1",
                    output=f"{limit}.data",
                )
        finally:
            busy.kill()
    assert "--proc-map-timeout" in run(PERFHOST, "count", "--strict", "-i", "0.data", status=1).stderr
    assert "--proc-map-timeout" not in run(PERFHOST, "count", "-i", "60000.data").stderr


FINDER = """PH_HANDLER(on_call, char *self, const ph_sample *sample, ph_host *host, int32_t common_pid)
{
    ph_thread_id by_payload, by_sample;
    const bool found = host->find_thread(host, common_pid, &by_payload) &&
                       host->find_thread(host, sample->tid, &by_sample);
    ph_printf(host, "%d %d\\n", common_pid != sample->tid,
              found && by_payload == sample->thread && by_sample == sample->thread);
    return PH_CONTINUE;
}
static ph_status configure(char *self, ph_host *host)
{
    return PH_ADD_HANDLER(host, "raw_syscalls:sys_enter", on_call);
}
PH_PLUGIN(char, .name = "finder", .summary = "Finds each thread by both of its tids", .configure = configure);
"""


def test_in_a_pid_namespace_a_thread_is_found_by_both_of_its_tids():
    need("unshare")
    need_recording("raw_syscalls:sys_enter")
    if run("unshare", "--pid", "--fork", "--mount-proc", "true", status=None).returncode:
        pytest.skip("no permission to make namespaces")
    words = ("perf", "record", "-q", "-N", "-o", "perf.data", "-e", "raw_syscalls:sys_enter", "sh", "-c", "ls; ls")
    run("unshare", "--pid", "--fork", "--mount-proc", *words)
    assert set(perfhost("--plugin", plugin_from(FINDER)).splitlines()) == {"1 1"}
