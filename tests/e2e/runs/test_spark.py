"""The Spark job against the result on one machine. Only the last tests need pyspark."""

import importlib.util
import os
import re
import sys
import tarfile
from pathlib import Path

import pytest
from perfdata import Event, Recording
from support import PERFHOST, ROOT, SANITIZED, counts, need, perfhost, run

JOB = ROOT / "sdk/spark/perfhost_spark.py"
specification = importlib.util.spec_from_file_location(JOB.stem, JOB)
spark = sys.modules[JOB.stem] = importlib.util.module_from_spec(specification)
specification.loader.exec_module(spark)

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer's runtime is not made to be shipped")


def fleet(size, events=3):
    Path("my fleet").mkdir()
    paths = []
    for number in range(size):
        made = Recording(Event(f"event{number % events}"))
        made.comm(1, f"app{number % 5}")
        for _ in range(number + 2):
            made.sample(1, period=number + 1)
        paths.append(made.write(f"my fleet/{number:02}.data"))
    return paths


def one_machine(paths, *words):
    return perfhost(*words, *(word for path in paths for word in ("-i", path)), status=None)


def worker_for(plugin, **more):
    job = spark.Job(plugin, perfhost=str(PERFHOST), **more)
    spark.write_bundle(job, Path("bundle.tar.gz"))
    run("mkdir", "-p", "the bundle")
    run("tar", "-xf", "bundle.tar.gz", "-C", "the bundle")
    return spark.Worker(job, Path("the bundle").resolve())


def result_of(worker, partial):
    assert spark.write_result(worker.job, partial.state, "-o", "result") in (spark.DONE, spark.DAMAGED)
    return Path("result").read_text()


def test_only_the_driver_judges_and_lists_the_gaps():
    options = ["--strict=1%", "--gaps", "a.json", "--top", "3", "--gaps=b.json", "--strict"]
    assert spark.options_for_workers(options) == ["--top", "3"]


def test_the_bundle_loads_no_library_from_the_executors_machine(monkeypatch):
    worker = worker_for("count")
    monkeypatch.setenv("LD_DEBUG", "libs")
    done = worker.run(f"--input={fleet(1)[0]}")
    loaded = re.findall(r"calling init: (.*)", done.stderr.decode())
    assert counts(done.stdout.decode()) == {"event0": 2}
    assert len(loaded) > 5 and all(path.startswith(str(worker.bundle)) for path in loaded)
    with tarfile.open("bundle.tar.gz") as bundle:
        assert {entry.mode for entry in bundle} == {0o755}


def test_bad_recordings_are_reported_and_do_not_cost_the_others():
    paths = fleet(spark.STATES_PER_MERGE + 4)
    Path("text").write_text("not a recording")
    os.truncate(paths[1], paths[1].read_bytes().index(b"app1") + 120)
    worker = worker_for("count")
    parts = [[*paths[:-1], "text"], ["absent"], [], paths[-1:]]
    a, b, c, d = (worker.analyse(map(str, part)) for part in parts)
    merged = worker.merge(worker.merge(b, a), worker.merge(d, c))
    assert {(Path(p.recording).name, p.exit_code) for p in merged.problems} == {
        ("01.data", 3),
        ("text", 1),
        ("absent", 1),
    }
    assert merged.used == len(paths) and result_of(worker, merged) == one_machine(paths, "count")


def test_a_recording_that_cannot_be_fetched_or_takes_too_long_is_a_problem():
    (path,) = fleet(1)
    fetch = ["sh", "-c", '[ "$0" = slow ] && exec sleep 300; cat "$0"']
    worker = worker_for("count", fetch=fetch, seconds_per_recording=3)
    partial = worker.analyse(["slow", "absent", str(path)])
    assert ["--timeout" in partial.problems[0].message, "cannot be fetched" in partial.problems[1].message] == [
        True
    ] * 2
    assert result_of(worker, partial) == "2 event0\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--plugin", "headers", "x"], 2, "save and merge"),
        (["--plugin", "absent.so", "x"], 1, "absent.so"),
        (["--plugin", "count"], 2, "no recordings"),
        (["--plugin", "count", "x", "-o", "absent/result"], 1, "folder does not exist"),
        (["--plugin", "count", "x", "-o", "x"], 2, "one of the recordings"),
    ],
)
def test_a_job_that_cannot_work_is_refused_before_spark_starts(words, status, message):
    assert message in run(sys.executable, JOB, "--perfhost", PERFHOST, *words, status=status).stderr


def submit(*words, status=0):
    """All that the job and Spark said."""
    pyspark = pytest.importorskip("pyspark", reason="pyspark is not installed")
    need("java")
    home = Path(pyspark.__file__).parent
    # The workers write below SPARK_HOME, so they get one of their own.
    Path("home").mkdir()
    for part in ("bin", "jars", "python"):
        Path("home", part).symlink_to(home / part)
    environment = {
        **os.environ,
        "SPARK_HOME": str(Path("home").resolve()),
        "SPARK_SCALA_VERSION": re.search(r"\d+\.\d+", next(home.glob("jars/scala-library-*")).name)[0],
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        # Short-lived JVMs start sooner without their optimizing compiler.
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "PYSPARK_PYTHON": sys.executable,
    }
    settings = ("spark.ui.enabled=false", "spark.executor.memory=512m", "spark.driver.host=127.0.0.1")
    cluster = ("--master", "local-cluster[2,1,512]", *(word for setting in settings for word in ("--conf", setting)))
    done = run("home/bin/spark-submit", *cluster, *words, env=environment, timeout=1200, status=None)
    Path("log").write_text(done.stdout + done.stderr)
    assert done.returncode == status, done.stdout
    return done.stdout + done.stderr


def test_several_executors_give_the_one_machine_result_despite_a_failing_task():
    paths = fleet(12, events=1)
    Path("my fleet/bad.data").write_text("not a recording")
    Path("list").write_text("".join(f"{path}\n" for path in sorted(Path("my fleet").resolve().iterdir())))
    # It waits until a second executor is at work, and kills the first task that asks for 05.data.
    Path("fetch").write_text(f"""
        touch "{Path.cwd()}/executor-${{PWD##*/}}"
        until [ "$(ls "{Path.cwd()}" | grep -c ^executor-)" -ge 2 ]; do sleep 0.2; done
        case $1 in */05.data) mkdir "{Path.cwd()}/failed" && kill -9 $PPID;; esac
        cat "$1"
    """)
    job = ("--perfhost", PERFHOST, "--plugin", "collapse", "--list", "list", "--fetch", f"sh {Path.cwd()}/fetch")
    said = submit(JOB, *job, "-o", "result", "--", "--weight", "period", status=1)
    expected = one_machine(paths, "collapse", "--weight", "period")
    assert expected and Path("result").read_text() == expected
    assert "Lost task" in said and len(list(Path.cwd().glob("executor-*"))) == 2
    assert "my fleet/bad.data: " in said and "12 of 13 recordings" in said


def test_the_program_in_the_docs_runs():
    paths = fleet(3)
    program = re.search(r"```python\n(.*?)```", (ROOT / "docs/spark.md").read_text(), re.S)[1]
    Path("program.py").write_text(program.replace('"count"', f'"count", perfhost="{PERFHOST}"'))
    submit("--py-files", JOB, "program.py", *paths)
    assert Path("counts.txt").read_text() == one_machine(paths, "count")
