"""new, check, list and info."""

import os
import shutil
from pathlib import Path

import perfdata
import pytest
from perfdata import Event, Recording
from support import PERFHOST, need, perfhost, plugin_from, refusal, run


@pytest.fixture(autouse=True)
def recording(empty_folder):
    made = Recording()
    made.comm(1, "app")
    made.sample(1)
    return made.write()


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("language", ["c", "rust"])
def test_the_commands_that_new_prints_build_and_run_the_project(language):
    need("make" if language == "c" else "cargo")
    steps = perfhost("new", "my work/it's/top-headers/", "--lang", language).splitlines()[1:]
    environment = {**os.environ, "PATH": f"{PERFHOST.parent}:{os.environ['PATH']}"}
    run("sh", "-c", steps[0], env=environment)
    assert run("sh", "-c", steps[1], env=environment).stdout == perfhost("headers")

    built = "top-headers.so" if language == "c" else "target/release/libtop_headers.so"
    assert "name:      top-headers\n" in perfhost("check", f"my work/it's/top-headers/{built}")
    assert built in Path("my work/it's/top-headers/README.md").read_text()


@pytest.mark.parametrize(("folder", "name"), [("two words", "two-words"), (".", None), ("a/b/", "b")])
def test_a_project_is_named_after_its_folder(folder, name):
    perfhost("new", folder)
    name = name or Path.cwd().name
    assert f'.name = "{name}"' in Path(folder, f"{name}.c").read_text()


def test_new_never_overwrites_and_leaves_nothing_when_it_fails():
    Path("mine").mkdir()
    Path("mine/README.md").write_text("kept")
    assert "mine/README.md exists" in refusal("new", "mine", "--lang", "rust")
    assert files_in("mine") == {"README.md": b"kept"} and not Path("mine/src").exists()
    Path("repository").mkdir()
    Path("repository/.gitignore").write_text("kept")
    perfhost("new", "repository")
    assert Path("repository/.gitignore").read_text() == "kept"
    assert "absent.data" in refusal("new", "other", "--from", "absent.data")
    assert not Path("other").exists()
    assert "Not a directory" in refusal("new", "perf.data/x")


def test_a_project_from_a_recording_builds_and_runs():
    need("make")
    perfhost("new", "traced", "--from=perf.data")
    run("make", "-C", "traced", "test", f"PERFHOST={PERFHOST}")
    assert "cpu-clock" in perfhost("--plugin", "traced/traced.so")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["new"], "needs a DIR"),
        (["new", "a", "b"], "'b' is a second"),
        (["new", "a", "--lang", "go"], "Choose one of: c|rust"),
        (["new", "a", "--lang"], "needs a value"),
        (["new", "a", "--language=c"], "no option --language"),
        (["new", "x" * 48], "longer than 47"),
        (["new", "1st", "--lang", "rust"], "start with a letter"),
        (["new", "perfhost", "--lang", "rust"], "taken by the crate"),
        (["check"], "needs a PLUGIN"),
    ],
)
def test_wrong_usage_is_named(words, message):
    assert message in refusal(*words, status=2)
    assert os.listdir() == ["perf.data"]


def test_check_describes_a_plugin_without_calling_it():
    plugin = plugin_from("""
        static ph_status on_begin(int *self, ph_host *host) { abort(); }
        PH_PLUGIN(int, .name = "probe", .summary = "A probe", .begin = on_begin, .needs = PH_FIELD_DATA_PAGE_SIZE,
                  .options = PH_OPTIONS(PH_INTEGER("top", "N", "How many")));""")
    text = perfhost("check", plugin)
    for fact in ("ABI:       1.", "callbacks: begin\n", "--data-page-size", "not saved", "A probe", "--top"):
        assert fact in text
    assert "can combine many recordings" in perfhost("check", "count")
    Path("text.so").write_text("not a plugin")
    assert "text.so" in refusal("check", "text.so")


def test_list_shows_each_name_once_and_survives_a_stray_file(monkeypatch):
    Path("mine").mkdir()
    shutil.move(plugin_from('PH_PLUGIN(int, .name = "count", .summary = "My own count");'), "mine/count.so")
    Path("mine/broken.so").write_text("not a plugin")
    monkeypatch.setenv("PERFHOST_PLUGIN_PATH", f"{Path.cwd()}/mine:{Path.cwd()}/absent")
    done = run(PERFHOST, "list")
    rows = [line.split(None, 1) for line in done.stdout.split("\n\n")[0].splitlines()]
    bundled = sorted(path.stem for path in (PERFHOST.parents[1] / "lib/perfhost/plugins").glob("*.so"))
    assert [name for name, _ in rows] == bundled
    assert ["count", "My own count"] in rows and "broken.so" in done.stderr


def test_a_failed_write_of_the_list_is_an_error():
    with open("/dev/full", "w") as full:
        assert "No space left" in refusal("list", stdout=full)


@pytest.mark.parametrize("pipe", [False, True])
def test_info_describes_a_recording(pipe):
    made = Recording(
        Event("cycles", period=4000, flags=perfdata.SAMPLE_ID_ALL | 1 << 10, aux_action=1),
        Event("new\nline", fields=perfdata.USUAL | perfdata.ADDR, period=7, aux_action=6),
    )
    made.sample(1, time=2_000_000_000)
    made.lost(5)
    made.sample(1, event=1)
    made.sample(1, time=3_500_001_000)
    made.write(pipe=pipe)
    blocks = perfhost("info").split("\n\n")
    head, first, second = ({k.strip(): v.strip() for k, v in (r.split(":", 1) for r in b.splitlines())} for b in blocks)
    expected = {"host": "synthetic", "arch": "x86_64", "cpus": "8 online", "samples": "3", "duration": "1.500001 s"}
    assert expected.items() <= head.items() and head["lost"] == "5 records in 1 chunks, 0 samples"
    assert head.get("layout") == ("pipe" if pipe else None)
    assert first == {"event": "cycles", "samples": "2", "frequency": "4000 Hz", "aux-action": "start-paused",
                     "fields": "ip, tid, time, cpu, period, identifier"}  # fmt: skip
    assert second == {"event": "new?line", "samples": "1", "period": "7", "aux-action": "pause, resume",
                      "fields": "ip, tid, time, addr, cpu, period, identifier"}  # fmt: skip
