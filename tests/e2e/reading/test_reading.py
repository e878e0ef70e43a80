"""Containers, byte orders, order, threads and maps."""

import os
import shutil
import struct
import subprocess
from pathlib import Path
from subprocess import PIPE

import perfdata as pd
import pytest
from support import DEMO, PERFHOST, build_plugin, counts, perf, perfhost, record, refusal, run, shared

SPIN = "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done"
# The parent spins too, since perf does not follow its children with a group that is sampled.
BUSY = ("sh", "-c", f"for i in 1 2 3; do ({SPIN}; env true) & done; {SPIN}; wait")


@pytest.fixture(scope="module")
def trail(tmp_path_factory):
    plugin = build_plugin("trail.c", output=tmp_path_factory.mktemp("plugin") / "trail.so")
    return lambda *words, **options: perfhost("--plugin", plugin, *words, **options).splitlines()


def samples(lines):
    return [line for line in lines if not line.startswith("#")]


def as_perf_has_them(path):
    text = perf("script", "-f", "-i", path, "-G", "--ns", "--no-itrace", "-F", "comm,pid,tid,time,period,event,ip")
    rows = (line.rsplit(None, 5) for line in text.splitlines())
    return [
        f"{comm.strip()} {task} {int(time[:-1].replace('.', ''))} {period} {event[:-1]} {ip}"
        for comm, task, time, period, event, ip in rows
    ]


def varied(**options):
    r = pd.Recording(pd.Event("cycles", pd.USUAL | pd.CALLCHAIN), pd.Event("faults", pd.USUAL | pd.ADDR), **options)
    r.comm(7, "shell", exec=True)
    r.mmap(7, 0x1000, 0x3000, "/bin/shell", offset=0x5000, build_id=b"12345678")
    r.fork(8, 7)
    r.mmap(7, 0x2000, 0x1000, "/lib/later.so")
    r.sample(7, ip=0x2010, period=3, callchain=[pd.USER, 0x2010, 0x3020, 0x1030, 0x9999])
    r.sample(8, ip=0x2010, event=1, period=4)
    r.switch(8, out=True, cpu=3)
    r.side_band(5, r.words(77, 100, 100), 8)
    r.lost(12)
    r.exit(8)
    r.round()
    return r


VARIED = [
    "# comm 7 shell 1",
    "# mmap 1000+3000 /bin/shell 8",
    "# fork 8/8 from 7",
    "# mmap 2000+1000 /lib/later.so 0",
    "shell 7/7 1000005000 3 cycles 2010 later.so+10 shell+7020 shell+5030 [unknown]+9999",
    "shell 8/8 1000006000 4 faults 2010 shell+6010",
    "# switch 8 1 on 3",
    "# throttle 0 77",
    "# lost 12",
    "# exit 8",
]


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("attr_size", [64, 128, 136, 400])
def test_every_layout_byte_order_and_attr_size_gives_the_same_calls(trail, pipe, order, attr_size):
    path = varied(order=order, attr_size=attr_size).write(pipe=pipe)
    assert trail("--stacks") == VARIED
    assert trail("--stacks", "-i", "-", input=path.read_bytes(), text=False) == [line.encode() for line in VARIED]


def test_perf_agrees_with_the_synthesized_recording(trail):
    assert samples(trail("-i", varied().write())) == as_perf_has_them("perf.data")


@pytest.mark.parametrize(
    "events, options",
    [
        ("cpu-clock:u", ["-g"]),
        ("cpu-clock:u", ["-z", "-m", "8"]),
        ("cpu-clock:u", ["--threads"]),
        ("cpu-clock:u", ["--threads", "-z"]),
        ("cpu-clock:u,page-faults:u", ["-d", "--sample-cpu"]),
        ("{cpu-clock,page-faults}:Su", []),
    ],
)
def test_real_recordings_give_perfs_samples_in_perfs_order(trail, events, options):
    path = record(events, *options, *BUSY)
    theirs = as_perf_has_them(path)
    assert theirs and samples(trail("-i", path)) == theirs


def test_a_real_pipe_gives_perfs_samples(trail):
    record("cpu-clock:u", "true")
    stream = perf("record", "-q", "-e", "cpu-clock:u", "-g", "-o", "-", *BUSY, text=False)
    Path("piped").write_bytes(stream)
    assert [
        line.decode() for line in trail("-i", "-", input=stream, text=False) if line[:1] != b"#"
    ] == as_perf_has_them("piped")


def test_the_demo_recording_gives_perfs_samples(trail):
    assert samples(trail("-i", DEMO / "perf.data")) == as_perf_has_them(DEMO / "perf.data")


def test_the_public_recordings_have_their_known_counts():
    for line in shared("corpus/counts.tsv").read_text().splitlines()[1:]:
        name, number = line.split("\t")
        assert counts(perfhost("count", "-i", shared("corpus") / name)).total() == int(number), name


def test_records_come_in_time_order_unless_file_order_is_asked_for(trail):
    r = pd.Recording()
    for time in (30, 10, 20):
        r.sample(time=time)
    r.write()
    assert [line.split()[2] for line in trail()] == ["10", "20", "30"]
    assert [line.split()[2] for line in trail("--order", "file")] == ["30", "10", "20"]


def test_a_record_that_comes_rounds_late_is_delivered_and_counted():
    r = pd.Recording()
    for time in (100, 200, 300, 5):
        r.sample(time=time)
        r.round()
    done = run(PERFHOST, "count", "-i", r.write())
    assert done.stdout == "4 cpu-clock\n" and "1 record came after later ones" in done.stderr


def test_a_group_gives_a_sample_for_each_member_that_moved(trail):
    leader = pd.Event("leader", pd.USUAL | pd.READ, read_format=pd.READ_GROUP | pd.READ_ID)
    r = pd.Recording(leader, pd.Event("member", leader.fields, read_format=leader.read_format))
    for first, second in ((10, 4), (25, 4), (30, 6)):
        r.sample(read=[2, first, 100, second, 101])
    r.write()
    assert [line.split()[3:5] for line in trail()] == [
        ["10", "leader"], ["4", "member"], ["15", "leader"], ["5", "leader"], ["2", "member"],
    ]  # fmt: skip


def test_a_deferred_chain_is_joined_by_its_cookie_and_none_is_lost(trail):
    r = pd.Recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN))
    r.kernel_mmap(0xF000, 0x1000)
    r.mmap(1, 0x1000, 0x1000, "/app")
    for pid, cookie in ((1, 5), (1, 5), (2, 6), (1, 4)):
        r.sample(pid, mode=pd.KERNEL_MODE, callchain=[pd.KERNEL, 0xF010, pd.USER_DEFERRED, cookie])
    r.side_band(22, r.words(5, 2, 0x1001, 0x1002), 1)
    r.write()
    kernel = "[kernel.kallsyms]+f010"
    joined = [kernel, "app+1", "app+2"]
    assert [line.split()[6:] for line in samples(trail("--stacks"))] == [joined, joined, [kernel], [kernel]]


def test_a_deferred_sample_keeps_its_place_among_the_records(trail):
    r = pd.Recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN))
    r.mmap(1, 0x1000, 0x1000, "/old")
    r.sample(1, callchain=[pd.USER_DEFERRED, 5])
    r.sample(2, callchain=[pd.USER, 0x2000])
    r.mmap(1, 0x1000, 0x1000, "/new")
    r.side_band(22, r.words(5, 1, 0x1001), 1)
    r.sample(1, callchain=[pd.USER, 0x1002])
    r.write()
    assert [line.split()[-1] for line in samples(trail("--stacks"))] == ["old+1", "[unknown]+2000", "new+2"]


def test_a_chain_that_comes_past_the_limit_is_given_up_and_counted():
    r = pd.Recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN | pd.RAW))
    r.sample(1, callchain=[pd.USER_DEFERRED, 5])
    r.sample(2, raw=bytes(1 << 15))
    r.round()
    filler = b"".join(r.records[1:])
    r.records[1:] = []
    with subprocess.Popen([PERFHOST, "count", "-i", "-"], stdin=PIPE, stdout=PIPE, stderr=PIPE) as counting:
        counting.stdin.write(r.pipe_layout())
        for _ in range(17000):
            counting.stdin.write(filler)
        output, notes = counting.communicate(timeout=300)
    assert output.split()[0] == b"17001" and b"1 deferred call chain did not come within 512 MiB" in notes


def test_a_deferred_sample_keeps_the_name_that_its_thread_had(trail):
    r = pd.Recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN))
    r.comm(1, "before")
    r.sample(1, callchain=[pd.USER_DEFERRED, 5])
    r.comm(1, "after", exec=True)
    r.side_band(22, r.words(5, 1, 0x1001), 1)
    assert [line.split()[0] for line in samples(trail("-i", r.write()))] == ["before"]


def test_a_thread_shares_its_process_s_maps_and_a_reused_tid_starts_afresh(trail):
    r = pd.Recording()
    r.comm(1, "main")
    r.fork(1, 1, tid=2)
    r.mmap(1, 0x1000, 0x1000, "/app")
    r.sample(1, 2, ip=0x1001)
    r.exit(1, 2)
    r.comm(9, "other")
    r.fork(2, 9)
    r.sample(2, ip=0x1001)
    r.sample(3, ip=0x1001)
    r.write()
    rows = [line.split() for line in samples(trail("--stacks"))]
    assert [(row[0], row[6]) for row in rows] == [
        ("main", "app+1"),
        ("other", "[unknown]+1001"),
        (":3", "[unknown]+1001"),
    ]


def test_an_old_pipe_names_its_events_through_records():
    r = pd.Recording(pd.Event(None), pd.Event(None, type=2, config=33))
    r.add(78, r.words(2, 100) + b"updated\0")
    r.add(65, r.words(33) + b"old:name")
    r.sample(event=0)
    r.sample(event=1)
    assert perfhost("count", "-i", r.write(pipe=True)) == "1 updated\n1 old:name\n"


def test_unknown_records_and_features_pass_through():
    r = varied()
    r.side_band(60, b"newer!!!", 7)
    r.add(150, b"odd")
    r.sample(7)
    r.features[200] = b"anything"
    done = run(PERFHOST, "-i", r.write(), "--plugin", "headers", "--plugin", "count", "-o", "counts")
    assert "type 60," in done.stdout and "type 150," in done.stdout
    assert counts(Path("counts").read_text()) == {"cycles": 2, "faults": 1}
    assert "1 record of an unknown kind" in done.stderr


def test_a_bad_optional_section_is_reported_and_skipped():
    r = varied()
    r.features[pd.BUILD_ID] = bytes(40)
    done = run(PERFHOST, "count", "-i", r.write())
    assert counts(done.stdout).total() == 2 and "feature section 2 is damaged" in done.stderr
    assert "feature section 2" in refusal("count", "--strict")


def test_a_file_without_events_is_not_called_damaged():
    r = pd.Recording()
    r.events = []
    r.add(85, bytes(88))
    message = refusal("info", "-i", r.write())
    assert "no events" in message and "perf sched stats report" in message and "damaged" not in message


def off_cpu_payload(r, first_id, second_id, period, chain):
    return r.pack("ii", first_id, second_id) + r.words(period, len(chain), *chain, 0)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("pipe", [False, True])
def test_off_cpu_payloads_become_ordinary_samples(trail, order, pipe):
    r = pd.Recording(pd.Event(), pd.Event("offcpu-time", pd.USUAL | pd.RAW, config=10), order=order)
    r.comm(10, "app")
    r.fork(10, 10, tid=11)
    r.mmap(10, 0x1000, 0x1000, "/app")
    chain = [pd.USER, 0x1010, 0x1020]
    for time, ids in (2 * 10**9, (10, 11)), (3 * 10**9, (11, 10)):
        r.sample(99, event=1, time=time, mode=pd.KERNEL_MODE, ip=7, raw=off_cpu_payload(r, *ids, 600, chain))
    r.sample(10, time=4 * 10**9, ip=0x1030)
    for number in range(2):
        r.sample(0, event=1, time=2**64 - 2**32 + number, raw=off_cpu_payload(r, 10, 10, 5, chain))
    assert samples(trail("--stacks", "-i", r.write(pipe=pipe))) == [
        "app 10/11 2000000000 600 offcpu-time 1010 app+10 app+20",
        "app 10/11 3000000000 600 offcpu-time 1010 app+10 app+20",
        "app 10/10 4000000000 1 cpu-clock 1030 app+30",
        *["app 10/10 4000000000 5 offcpu-time 1010 app+10 app+20"] * 2,
    ]


def test_off_cpu_totals_of_an_older_perf_do_not_stretch_the_recording():
    r = pd.Recording(pd.Event(), pd.Event("offcpu-time", pd.USUAL | pd.CALLCHAIN, config=10))
    r.sample(time=10**9)
    r.sample(time=3 * 10**9)
    r.sample(event=1, time=2**64 - 2**32, period=500, callchain=[pd.USER, 0x1010])
    assert "2.000000 s" in perfhost("info", "-i", r.write())
    assert '"time":null,"period":500' in perfhost("jsonl").splitlines()[-1]


def test_a_short_off_cpu_payload_is_damage_and_other_bpf_output_stays_raw():
    r = pd.Recording(*(pd.Event(name, pd.USUAL | pd.RAW, config=10) for name in ("offcpu-time", "bpf-output")))
    for event in range(2):
        r.sample(event=event, raw=r.words(1, 2, 2**60))
    (line,) = perfhost("jsonl", "-i", r.write(), status=3).splitlines()
    assert '"event":"bpf-output"' in line and '"raw":"01' in line


def test_the_events_of_each_kind_of_core_are_marked_as_hybrid():
    kinds = {8: "armv8_cortex_a53", 9: "armv8_cortex_a72", 10: "arm_cmn"}
    r = pd.Recording(*(pd.Event(f"{pmu}/x/", type=number) for number, pmu in kinds.items()))
    r.features[16] = r.pack("I", 3) + b"".join(r.pack("I", number) + r.string(pmu) for number, pmu in kinds.items())
    r.features[30] = r.pack("I", 2) + b"".join(r.string(kinds[number]) + r.string("0") for number in (8, 9))
    events = perfhost("info", "-i", r.write()).split("\nevent:")[1:]
    assert ["one kind of core" in event for event in events] == [True, True, False]


def test_a_directory_is_read_whole_by_its_name_or_its_header(trail):
    r = pd.Recording()
    for time in (4, 1, 3, 2):
        r.sample(time=time)
    os.mkdir("threads")
    Path("threads/data.0").write_bytes(b"".join(r.records[:2]))
    Path("threads/data.1").write_bytes(b"")
    Path("threads/data.2").write_bytes(b"".join(r.records[2:]))
    r.records, r.features[24] = [], r.words(1)
    r.write("threads/data")
    for path in ("threads", "threads/data"):
        assert [line.split()[2] for line in trail("-i", path)] == ["1", "2", "3", "4"]
    os.truncate("threads/data.2", 9)
    assert "threads/data.2 is damaged" in refusal("count", "-i", "threads", status=3)
    os.remove("threads/data.1")
    assert "lacks one of the files" in refusal("count", "-i", "threads", status=3)
    shutil.copy("threads/data", "alone")
    assert "Copy the whole folder" in refusal("count", "-i", "alone")


def test_offsets_past_four_gigabytes_work():
    r = varied()
    image = bytearray(r.file_layout())
    start, size = struct.unpack_from("<QQ", image, 40)
    shift = 5 << 30
    struct.pack_into("<Q", image, 40, start + shift)
    for slot in range(len(r.all_features())):
        at = start + size + 16 * slot
        struct.pack_into("<Q", image, at, struct.unpack_from("<Q", image, at)[0] + shift)
    with open("perf.data", "wb") as sparse:
        sparse.write(image[:start])
        sparse.seek(start + shift)
        sparse.write(image[start:])
    assert counts(perfhost("count")) == {"cycles": 1, "faults": 1}
    os.remove("perf.data")
