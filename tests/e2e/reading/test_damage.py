"""Recordings that are damaged, past a limit, or no recordings at all."""

import gzip
import os
import random
import struct
import tarfile
from pathlib import Path

import perfdata as pd
import pytest
from support import DEMO, PERFHOST, capped, counts, perfhost, refusal, run

DAMAGED = 3


def ten_samples():
    r = pd.Recording(pd.Event("named", config=2, flags=pd.SAMPLE_ID_ALL | 1 << 20))
    for _ in range(10):
        r.sample()
    return r


def salvaged(data):
    Path("broken").write_bytes(data)
    done = run(PERFHOST, "count", "-i", "broken", status=DAMAGED)
    assert done.stderr.count("perfhost:") == 1 and "broken" in done.stderr
    return counts(done.stdout), done.stderr


def test_a_file_cut_anywhere_gives_every_whole_sample():
    r = ten_samples()
    data, size = r.file_layout(), len(r.records[0])
    start = struct.unpack_from("<Q", data, 40)[0]
    for kept in (0, 3, size, size + 1, 5 * size - 1, 10 * size, 10 * size + 20):
        found, message = salvaged(data[: start + kept])
        assert found.total() == min(kept // size, 10)
        assert f"offset {start + min(kept // size, 10) * size}" in message


def test_a_killed_recorder_s_events_are_named_from_their_attrs():
    r = ten_samples()
    data = r.file_layout()
    start, size = struct.unpack_from("<QQ", data, 40)
    found, message = salvaged(data[:48] + bytes(8) + data[56 : start + size - 5])
    assert found == {"page-faults": 9} and "killed" in message


def test_a_finished_recording_without_records_is_whole_and_says_that_it_is_empty():
    done = run(PERFHOST, "count", "-i", pd.Recording().write())
    assert done.stdout == "" and "has no samples" in done.stderr


def test_a_cut_pipe_gives_every_whole_sample():
    done = run(PERFHOST, "count", "-i", "-", input=ten_samples().pipe_layout()[:-9], text=False, status=DAMAGED)
    assert done.stdout == b"9 named\n" and b"middle of a record" in done.stderr


@pytest.mark.parametrize(
    "record, kept, words",
    [
        (struct.pack("<IHH", 9, 0, 0), 5, "impossible size"),
        (struct.pack("<IHHQ", 9, 0, 16, 100), 10, "too short"),
        (struct.pack("<IHHQ", 3, 0, 16, 2**64 - 1), 10, "too short"),
        (struct.pack("<IHHQ", 64, 0, 16, 0), 5, "description of an event"),
        (struct.pack("<IHH", 81, 0, 24) + b"not zstd at all!", 5, "cannot be unpacked"),
    ],
)
def test_a_bad_record_costs_no_more_than_it_must(record, kept, words):
    r = ten_samples()
    r.records.insert(5, record)
    found, message = salvaged(r.file_layout())
    assert found.total() == kept and words in message


def test_losses_are_summed_up_in_one_line_and_fail_a_strict_run():
    r = ten_samples()
    r.lost(5)
    r.lost(7)
    r.side_band(13, r.words(3), 1)
    done = run(PERFHOST, "count", "-i", r.write())
    assert "12 records in 2 chunks; 3 samples" in done.stderr
    assert run(PERFHOST, "count", "--strict", status=1).stdout == done.stdout


def test_what_is_no_recording_is_called_what_it_is():
    Path("empty").write_bytes(b"")
    Path("text").write_text("  swapper     0 [000] 1.0: 1 cycles:\n")
    Path("gzip").write_bytes(gzip.compress(ten_samples().file_layout()))
    with tarfile.open("archive", "w") as archive:
        archive.add("text")
    os.mkdir("folder")
    stat = ten_samples()
    stat.features[19] = b""
    stat.write("perf stat")
    Path("header").write_bytes(stat.file_layout()[:60])
    for name in ("empty", "text", "gzip", "archive", "folder", "perf stat", "header"):
        os.rename(name, "given")
        cause, cure = refusal("count", "-i", "given").splitlines()
        assert name in cause and "given" in cause and cure.strip()
        os.rename("given", name)
    assert "No such file" in refusal("count")


def test_the_cure_for_gzip_works():
    Path("packed").write_bytes(gzip.compress(ten_samples().file_layout()))
    assert run("sh", "-c", 'gzip -dc packed | "$0" -i - count', PERFHOST).stdout == "10 named\n"


def test_a_recording_that_may_not_be_read_says_how_to_allow_it():
    if os.geteuid() == 0:
        pytest.skip("root can read everything")
    ten_samples().write().chmod(0)
    assert "chmod" in refusal("count")


def test_events_that_cannot_be_told_apart_are_refused():
    pd.Recording(pd.Event("a", pd.IP), pd.Event("b", pd.IP)).write()
    assert "--sample-identifier" in refusal("count")


def test_too_many_events_are_refused_at_once():
    r = pd.Recording()
    Path("perf.data").write_bytes(r.pipe_layout() + r.framed(64, r.attr(r.events[0])) * 70000)
    assert "limit of 65536 events" in run(*capped(), "count", status=1, timeout=60).stderr


def test_a_compression_bomb_is_refused_at_once():
    # A zstd frame of run-length blocks, each 128 KiB of the byte 8: records of type 0x08080808.
    r = ten_samples()
    r.add(81, b"\x28\xb5\x2f\xfd\x00\x58" + (((128 << 10) << 3 | 2).to_bytes(3, "little") + b"\x08") * 16000)
    done = run(*capped(), "count", "-i", r.write(), status=DAMAGED, timeout=60)
    assert "limit of 256 MiB" in done.stderr and done.stdout == "10 named\n"


def test_a_false_size_of_trace_data_costs_no_memory():
    r = ten_samples()
    r.add(71, r.words(3 << 30, 0, 0, 0, 0))
    done = run(*capped(), "count", "-i", "-", input=r.pipe_layout(), text=False, status=DAMAGED, timeout=60)
    assert b"middle of trace data" in done.stderr


def test_a_stack_is_cut_at_the_limit_and_says_so():
    r = pd.Recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN))
    r.sample(callchain=[pd.USER, *range(1, 8000)])
    done = run(PERFHOST, "collapse", "-i", r.write())
    assert done.stdout.count(";") == 1025 and "[truncated]" in done.stdout and "--max-stack" in done.stderr
    assert perfhost("collapse", "--max-stack", "9000").count(";") == 7999


def test_mutated_recordings_never_crash_or_hang():
    chance = random.Random(10)
    original = (DEMO / "perf.data").read_bytes()
    for _ in range(60):
        data = bytearray(original)
        for _ in range(chance.choice((1, 5, 40))):
            at = chance.choice((chance.randrange(600), chance.randrange(len(data) - 8)))
            data[at : at + 4] = chance.choice((b"\xff" * 4, bytes(4), chance.randbytes(4)))
        Path("perf.data").write_bytes(data)
        plugin = chance.choice(("script", "collapse", "gecko", "info", "jsonl"))
        done = run(*capped(), plugin, "--symfs", DEMO / "symfs", status=None, timeout=60)
        assert done.returncode in (0, 1, DAMAGED) and "crashed" not in done.stderr, done.stderr
