"""The summary of gaps, their JSON file, and the threshold of --strict."""

import json
import re
from pathlib import Path

import perfdata as pd
import pytest
from support import PERFHOST, ROOT, need_recording, plugin_from, refusal, run


def recording(name="perf.data", whole=0, lost=0, **samples_by_module):
    r = pd.Recording()
    for number, (module, samples) in enumerate(samples_by_module.items(), 1):
        r.mmap(1, 0x1000 * number, 0x1000, f"/absent/{module}.so")
        for _ in range(samples):
            r.sample(ip=0x1000 * number)
    for _ in range(whole):
        r.sample(ip=0)
    if lost:
        r.lost(lost)
    r.write(name)
    return f"--input={name}"


def results(*words, status=0):
    run(PERFHOST, words[0], "--gaps", "gaps.json", *words[1:], status=status)
    return json.loads(Path("gaps.json").read_text())["results"]


def codes(result):
    return [gap["code"] for gap in result["gaps"]]


def test_small_gaps_share_a_line_and_do_not_hide_a_loss():
    recording(whole=900, lost=1, hot=92, **{f"cold{number}": 1 for number in range(8)})
    _, hot, lost, folded = run(PERFHOST, "collapse").stderr.splitlines()
    assert "hot.so, in 9.2% of the samples" in hot and "Lost while recording: 1 record" in lost
    assert "8 lesser gaps, together in at most 0.8% of the samples: cold0.so" in folded
    assert codes(*results("collapse")) == ["no-symbols", "lost"] + ["no-symbols"] * 8


def test_the_file_has_each_gap_as_a_record_even_when_strict_fails():
    name = 'a"\n<'
    recording(whole=60, lost=20, **{name: 20})
    [result] = results("collapse", "--strict", status=1)
    assert (result["plugin"], result["recordings"], result["samples"]) == ("collapse", 1, 80)
    members = ("code", "owner_kind", "owner", "subject", "samples", "share", "amounts", "recording")
    assert [[gap[member] for member in members] for gap in result["gaps"]] == [
        ["no-symbols", "module", f"{name}.so", f"/absent/{name}.so", 20, 0.25, [0, 0, 0], "perf.data"],
        ["lost", "recording", "", "", 20, 0.2, [20, 1, 0], "perf.data"],
    ]
    assert "was not found" in result["gaps"][0]["message"] and "--symfs" in result["gaps"][0]["cure"]


def test_the_file_is_the_same_for_recordings_and_their_states():
    inputs = recording("a.data", whole=5, lost=2), recording("b.data", lost=3, lib=5)
    run(PERFHOST, "collapse", *inputs, "--save-state", "state")
    [direct] = results("collapse", *inputs)
    assert [direct] == results("collapse", "--merge-state", "state")
    assert [(gap["samples"], gap["recordings"]) for gap in direct["gaps"]] == [(5, 1), (5, 2)]


def test_the_file_adds_up_recordings_that_are_read_in_turn():
    Path("bad.data").write_text("no recording")
    inputs = recording("a.data", whole=5, lost=2), "--input=bad.data", recording("b.data", whole=5, lost=3)
    [result] = results("sqlite", "-o", "out.db", *inputs, status=1)
    assert (result["recordings"], codes(result), result["gaps"][1]["samples"]) == (3, ["left-out", "lost"], 5)


def test_the_file_is_written_without_gaps_and_spares_other_files():
    recording(whole=3)
    assert results("count") == [{"plugin": "count", "recordings": 1, "samples": 3, "gaps": []}]
    assert results("count", "-i", "absent.data", status=1)[0]["samples"] == 3
    assert "perf.data" in refusal("count", "--gaps", "perf.data", status=2)
    assert "a file of its own" in refusal("count", "--gaps", "out", "-o", "./out", status=2)


def test_filters_that_keep_nothing_are_listed_and_fail_nothing():
    recording(whole=3)
    assert codes(*results("count", "--pid", "77", "--strict")) == ["nothing-kept"]
    assert codes(*results("count", "--comms", "nobody")) == ["unmatched-name", "nothing-kept"]


@pytest.mark.parametrize(
    "value, status", [("2%", 0), (" 2 % ", 0), ("100%", 0), ("1.9%", 1), (".5%", 1), ("0%", 1), ("", 1)]
)
def test_a_threshold_is_for_all_gaps_together(value, status):
    recording(whole=98, lost=1, lib=1)
    assert ("--strict makes" in run(PERFHOST, "collapse", f"--strict={value}", status=status).stderr) == status


@pytest.mark.parametrize("value", ["1", "%", "-1%", "101%", "nan%", "1e1%", "1%%", "1,5%"])
def test_a_threshold_is_a_percentage(value):
    assert "--strict=0.5%" in refusal("count", f"--strict={value}", status=2)


def test_a_threshold_judges_merged_recordings_together_and_passes_no_gap_of_unknown_size():
    inputs = recording("a.data", whole=1, lost=1), recording("b.data", whole=198)
    run(PERFHOST, "count", *inputs, "--strict=1%")
    assert "unknown size" in run(PERFHOST, "count", *inputs, "--strict=99%", "--comms=nobody", status=1).stderr


@pytest.mark.parametrize("recordings", [1, 2])
def test_a_state_has_no_gap_of_another_plugin(recordings):
    noting = plugin_from("""
        static ph_status save(int *self, ph_host *host) { return host->note(host, PH_NOTE_INCOMPLETE, "half"), 0; }
        static ph_status merge(int *s, const uint8_t *d, uint64_t n, uint32_t v, ph_host *h) { return PH_CONTINUE; }
        PH_PLUGIN(int, .name = "probe", .save = save, .merge = merge);
    """)
    inputs = [recording(f"{number}.data", lib=5) for number in range(recordings)]
    run(PERFHOST, "count", *inputs, "--save-state=alone")
    others = ("--plugin=collapse", "--save-state=b", "--plugin", noting, "--save-state=c")
    found = results("count", *inputs, "--save-state=shared", *others)
    assert [codes(result) for result in found] == [[], ["no-symbols"], ["plugin-note"]]
    assert Path("shared").read_bytes() == Path("alone").read_bytes()


def test_a_file_that_is_no_code_has_no_symbols_to_miss():
    plugin = plugin_from("""
        static ph_status sample(int *self, const ph_sample *sample, ph_host *host) {
            ph_printf(host, "%s\\n", ph_frame_name(host, host->address_frame(host, sample, 0x1000)));
            return PH_CONTINUE;
        }
        PH_PLUGIN(int, .name = "probe", .sample = sample);
    """)
    for protection, expected in (1, []), (5, [("no-symbols", None)]):
        r = pd.Recording()
        r.mmap(1, 0x1000, 0x1000, "/absent/file", protection=protection)
        r.sample(ip=0)
        r.write()
        assert [(gap["code"], gap["share"]) for gap in results(plugin)[0]["gaps"]] == expected


def test_the_manual_lists_every_code():
    declared = re.findall(r"#define PH_GAP_(\w+) \d+\n", (ROOT / "abi/perfhost/abi/reader.h").read_text())
    listed = re.findall(r"^\| `([\w-]+)` \|", (ROOT / "docs/gaps.md").read_text().split("## Codes")[1], re.M)
    assert declared and sorted(listed) == sorted(name.lower().replace("_", "-") for name in declared)


def test_a_report_misses_only_the_names_that_it_shows():
    recording(lib=5)
    for by, expected in ("comm", []), ("module", []), ("function", ["no-symbols"]):
        assert codes(*results("report", "--by", by, "--strict", status=len(expected))) == expected
    run(PERFHOST, "report", "--by=comm", "--save-state=state")
    assert codes(*results("report", "--by=comm", "--merge-state=state")) == []
    assert codes(*results("report", "--by=comm", "--merge-state=state", "--callers=[lib.so]")) == ["no-symbols"]


def test_a_live_run_and_a_series_write_the_file():
    need_recording()
    for runs in 1, 2:
        [result] = results("count", f"--runs={runs}", "--comms=nobody", "--", "true")
        assert result["recordings"] == runs and "unmatched-name" in codes(result)


def test_a_threshold_without_its_equals_sign_is_explained():
    assert "--strict=1%" in run(PERFHOST, "count", "--strict", "1%", status=2).stderr


@pytest.mark.parametrize(
    ("narrowing", "lost"),
    [("--time=1,2", 10), ("--time=11,12", 20), ("--time=21,22", 0), ("--cpu=1", 0), ("--cpu=0", 30), ("--pid=1", 30)],
)
def test_a_loss_counts_unless_it_lies_outside_the_times_or_cpus(narrowing, lost):
    r = pd.Recording()
    for second in range(1, 25):
        r.sample(time=second * 10**9, cpu=second % 2)
        if second in (10, 20):
            r.lost(second, time=second * 10**9, cpu=0)
    r.write()
    [result] = results("count", narrowing)
    assert [gap["samples"] for gap in result["gaps"]] == ([lost] if lost else [])
