"""Many recordings, saved states, and recordings that are large in one way or another."""

import os
import shutil
from pathlib import Path

import perfdata as pd
import pytest
from support import DEMO, PERFHOST, capped, counts, perfhost, plugin_from, refusal, run

SYMFS = ("--symfs", DEMO / "symfs")


def write(path, pipe=False, **samples):
    r = pd.Recording(*(pd.Event(name) for name in samples))
    for event, number in enumerate(samples.values()):
        for _ in range(number):
            r.sample(event=event)
    return r.write(path, pipe)


@pytest.fixture
def fleet():
    os.makedirs("fleet/deep")
    Path("fleet/notes.txt").write_text("not a recording")
    write("fleet/a.data.old", cycles=1000)
    return [write("fleet/a.data", cycles=1, faults=2), write("fleet/b", faults=4), write("fleet/deep/c.data", cycles=8)]


TOTAL = "9 cycles\n6 faults\n"


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_the_result_is_the_same_whatever_the_jobs_and_the_order(fleet, jobs):
    assert perfhost("count", "-i", "fleet", "--jobs", jobs) == TOTAL
    assert perfhost("count", *(f"-i{path}" for path in reversed(fleet)), "--jobs", jobs) == TOTAL


def test_jobs_share_symbols_and_give_the_sum():
    for number in range(24):
        shutil.copy(DEMO / "perf.data", f"{number}.data")
    one = perfhost("collapse", *SYMFS, "-i", "0.data").splitlines()
    expected = [f"{stack} {24 * int(weight)}" for stack, weight in (line.rsplit(" ", 1) for line in one)]
    assert perfhost("collapse", *SYMFS, "-i", ".", "--jobs", 6).splitlines() == expected


def test_one_bad_file_is_reported_and_does_not_cost_the_others(fleet):
    Path("fleet/empty.data").write_bytes(b"")
    done = run(PERFHOST, "count", "-i", "fleet", "-i", "absent", "-o", "out", status=1)
    assert Path("out").read_text() == TOTAL
    assert all(words in done.stderr for words in ("empty.data", "absent", "2 of 5"))
    run(PERFHOST, "count", "-i", "absent", "-i", "fleet/empty.data", "-o", "out", status=1)
    assert Path("out").read_text() == TOTAL


def test_a_damaged_file_gives_what_it_has(fleet):
    write("fleet/b", pipe=True, faults=5)
    Path("fleet/b").write_bytes(Path("fleet/b").read_bytes()[:-1])
    assert run(PERFHOST, "count", "-i", "fleet", status=3).stdout == TOTAL


def test_states_merge_with_each_other_and_with_recordings(fleet):
    perfhost("count", "-i", fleet[0], "--save-state", "a")
    perfhost("count", "-i", fleet[1], "--merge-state", "a", "--save-state", "ab")
    perfhost("count", "-i", fleet[2], "--save-state", "c")
    assert perfhost("count", "--merge-state", "c", "--merge-state", "ab") == TOTAL


def test_a_state_that_is_damaged_or_another_s_is_refused(fleet):
    perfhost("count", "-i", fleet[0], "--save-state", "good")
    good = Path("good").read_bytes()
    for at in range(0, len(good), 3):
        for bad in (good[:at], good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :]):
            Path("bad").write_bytes(bad)
            assert "bad " in refusal("count", "--merge-state", "good", "--merge-state", "bad", "-o", "out")
    assert not Path("out").exists()
    assert "plugin count, not of collapse" in refusal("collapse", "--merge-state", "good")


def test_a_state_keeps_its_version_and_the_options_that_shaped_it(fleet):
    def versioned(version):
        return plugin_from(f"""
            static ph_status save(int *self, ph_host *host) {{ return PH_CONTINUE; }}
            static ph_status merge(int *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host) {{
                return ph_print_unsigned(host, version), PH_CONTINUE;
            }}
            PH_PLUGIN(int, .name = "probe", .save = save, .merge = merge, .state_version = {version},
                      .options = PH_OPTIONS(PH_FLAG("fine", "", .flags = PH_OPTION_SHAPES_STATE)));
        """, f"version{version}")  # fmt: skip

    perfhost(versioned(2), "--fine", "-i", fleet[0], "--save-state", "state")
    assert perfhost(versioned(3), "--fine", "--merge-state", "state") == "2"
    assert "newer version of probe" in refusal(versioned(1), "--fine", "--merge-state", "state")
    assert "saved with --fine" in refusal("version2.so", "--merge-state", "state")


def test_a_plugin_that_cannot_merge_takes_one_recording(fleet):
    assert "no save and merge" in refusal("headers", "-i", "fleet", status=2)


def test_a_pipe_without_rounds_is_put_in_order_in_bounded_memory():
    r = pd.Recording(pd.Event(fields=pd.USUAL | pd.RAW))
    r.sample(raw=bytes(60000), time=1)
    head, filler, copies = pd.Recording(*r.events).pipe_layout(), r.records[0], 5000
    with open("long", "wb") as long:
        long.write(head)
        for number in range(copies):
            long.write(filler[:32] + r.words(copies - number) + filler[40:])
    script = 'cat long | "$@" script -i - -F time --ns'
    times = run("sh", "-c", script, "sh", *capped(256)).stdout.split()
    os.remove("long")
    assert times == [f"0.{number + 1:09d}:" for number in range(copies)]


def test_many_processes_and_mappings_fit_in_bounded_memory():
    r = pd.Recording()
    for number in range(20000):
        r.mmap(1, 0x1000 * number, 0x1000, "/parent")
    for pid in range(2, 20000):
        r.fork(pid, 1)
        r.mmap(pid, 0x1000 * pid, 0x800, "/child")
        r.sample(pid, ip=0x1000 * pid + pid % 2 * 0x800)
        r.exit(pid)
    modules = run(*capped(64), "script", "-F", "ip,dso", "-i", r.write()).stdout
    assert modules.count("/child") == modules.count("/parent") == 9999
    assert counts(perfhost("count")).total() == 19998


def test_a_plugin_that_can_use_no_recording_keeps_its_file(fleet):
    Path("kept").write_text("good")
    done = run(PERFHOST, "-i", "fleet", "--plugin", "syscalls", "-o", "kept", "--plugin", "count", status=1)
    assert done.stdout == TOTAL and Path("kept").read_text() == "good" and "syscalls: none of" in done.stderr


def test_a_folder_counts_each_recording_once_whatever_its_name(fleet):
    os.rename("fleet/b", "fleet/data")
    os.symlink("a.data", "fleet/latest")
    assert perfhost("count", "-i", "fleet") == TOTAL


def test_filters_are_refused_where_there_are_only_states(fleet):
    perfhost("count", "-i", fleet[0], "--save-state", "a")
    assert "runs that save" in refusal("count", "--merge-state", "a", "--event", "cycles", status=2)
    assert "/dev/stdout" in refusal("count", "--merge-state", "a", "--save-state", "-", status=2)
    assert perfhost("count", "--merge-state", "a", "--save-state", "/dev/stdout", text=False) == Path("a").read_bytes()


@pytest.mark.parametrize("callback", ["begin", "finish", "save"])
def test_a_failure_in_any_callback_names_its_recording(fleet, callback):
    plugin = plugin_from(f"""
        static ph_status pass(char *self, ph_host *host) {{ return PH_CONTINUE; }}
        static ph_status refuse(char *self, ph_host *host) {{
            return strstr(host->recording(host)->path, "c.data") ? ph_fail(host, "no good") : pass(self, host);
        }}
        static ph_status merge(char *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host) {{
            return PH_CONTINUE;
        }}
        PH_PLUGIN(char, .name = "picky", .{callback} = refuse, {"" if callback == "save" else ".save = pass,"}
                  .merge = merge, .state_version = 1);
    """)
    message = run(PERFHOST, "-i", "fleet", "--plugin", plugin, status=1).stderr
    assert "no good" in message and "fleet/deep/c.data" in message and "a.data" not in message
