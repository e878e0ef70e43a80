"""sqlite and jsonl on several recordings, and values that their readers could misread."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from profile_support import random_story
from support import PERFHOST, compile_c, folded, perfhost, record, run


def query(sql):
    with closing(sqlite3.connect("perf.db")) as database:
        return database.execute(sql).fetchall()


def test_each_sample_says_its_recording_and_keeps_its_stack():
    paths = [random_story(seed, 50 * seed).write(f"{seed}.data") for seed in (1, 2)]
    inputs = ["-i", paths[0], "-i", "missing.data", "-i", paths[1], "--event", "cpu-clock"]
    done = run(PERFHOST, "sqlite", "-o", "perf.db", "--plugin", "jsonl", "--stack", "names", *inputs, status=1)
    assert "1 of 3 recordings" in done.stderr
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    for path in map(str, paths):
        expected = folded(perfhost("collapse", "-i", path, "--no-comm", "--weight", "samples"))
        assert Counter(";".join(line["stack"][::-1]) for line in lines if line["recording"] == path) == expected
        sql = "SELECT stack, count(*) FROM samples JOIN folded_stacks USING (stack_id)"
        sql += f" WHERE recording = '{path}' GROUP BY 1"
        assert dict(query(sql)) == expected


def test_a_function_has_the_samples_of_what_is_inlined_into_it():
    Path("app.c").write_text(
        "volatile long sink;\n"
        "static inline __attribute__((always_inline)) void inner(void) { while (++sink < 40000000); }\n"
        "int main(void) { inner(); }\n"
    )
    record("cpu-clock:u", compile_c(Path("app.c").resolve(), "app"))
    perfhost("sqlite", "-o", "perf.db")
    assert query("SELECT function FROM samples GROUP BY 1 ORDER BY count(*) DESC LIMIT 1") == [("inner",)]
    assert query("SELECT function FROM function_totals ORDER BY samples DESC LIMIT 1") == [("main",)]
    assert query("SELECT sum(samples) FROM function_totals") == query("SELECT count(*) FROM samples")


def test_negative_arguments_stay_exact_and_the_first_line_has_every_field():
    Path("app.c").write_text(
        "#include <sys/syscall.h>\n#include <unistd.h>\nint main(void) { syscall(SYS_close, -100L); }\n"
    )
    path = record("raw_syscalls:sys_enter,raw_syscalls:sys_exit", compile_c(Path("app.c").resolve(), "app"))
    perfhost("sqlite", "-o", "perf.db", "-i", path, "-i", path)
    texts = [text for (text,) in query("SELECT args FROM trace_raw_syscalls_sys_enter")]
    assert [json.loads(text)[0] for text in texts].count(-100) >= 2
    lines = [json.loads(line) for line in perfhost("jsonl").splitlines()]
    assert set(lines[0]["fields"]) == {"id", "args", "ret"} != set(lines[1]["fields"])


def test_a_long_path_takes_a_database():
    folder = Path(*["x" * 100] * 6)
    folder.mkdir(parents=True)
    perfhost("sqlite", "-i", random_story(1, 5).write(), "-o", folder / "perf.db")
    (folder / "perf.db").rename("perf.db")
    assert query("SELECT count(*) FROM samples") == [(5,)]
