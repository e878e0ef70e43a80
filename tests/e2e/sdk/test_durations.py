"""Every option that takes a time takes the same spellings."""

from pathlib import Path

import pytest
from perfdata import Recording
from rust_plugins import rust_plugin, rustc, sdk
from support import PERFHOST, perfhost, plugin_from, refusal, run

MS = 10**6
SPELLINGS = {
    **dict.fromkeys(["1500us", "1500µs", "1500μs", "1.5ms", " 1.5 MS\r\n", "1.5msec", "0.0015", "1.5e6ns"], 1500_000),
    **dict.fromkeys(["90s", "90", "90 seconds", "1.5m", "1.5min", "1.5 Minutes", ".025h"], 90_000 * MS),
    "0.30000000000000004s": 300 * MS,
}
NONSENSE = ["", "ms", ".", "-1s", "1d", "1 s s", "1,5s", "1.2.3s", "1m30s", "0x10s", "infs", "1e999s", "6000000h"]


@pytest.fixture
def plugin():
    recording = Recording()
    recording.sample()
    recording.write()
    return plugin_from("""
        static ph_status end(int *self, ph_host *host) { return ph_printf(host, "%" PRIu64, ph_option_duration(host, "least")), 0; }
        PH_PLUGIN(int, .name = "probe", .end = end, .options = PH_OPTIONS(PH_DURATION("least", "", .default_value = "2 h")));
    """)  # noqa: E501


def test_a_plugin_gets_nanoseconds(plugin):
    assert {text: int(perfhost(plugin, "--least", text)) for text in SPELLINGS} == SPELLINGS
    assert int(perfhost(plugin)) == 7200_000 * MS
    assert "(default: 2 h)" in perfhost(plugin, "--help")


def test_a_rust_plugin_gets_a_duration():
    built = rust_plugin("durations.rs")
    words = [word for text in SPELLINGS for word in ("--least", text)]
    assert perfhost("--plugin", built, *words).split() == [str(length) for length in SPELLINGS.values()]
    assert "min and h" in refusal("--plugin", built, "--least", "1d", status=2)


def test_the_crate_reads_a_time_as_the_host_does():
    Path("times.rs").write_text("""fn main() {
        for text in std::env::args().skip(1) {
            println!("{}", perfhost::parse_time(&text).map_or(-1, |time| time.as_nanos() as i64));
        }
    }""")
    expected = {**SPELLINGS, **dict.fromkeys(NONSENSE, -1), "+ 0.5ns": 1, "0e999": 0, "1e-999s": 0, "1es": -1}
    printed = run(rustc("times.rs", "bin", "times", *sdk()), *expected).stdout
    assert dict(zip(expected, map(int, printed.split()), strict=True)) == expected


def test_nonsense_is_refused_with_the_units(plugin):
    for text in NONSENSE:
        assert "min and h" in refusal(plugin, f"--least={text}", status=2)
        assert run(PERFHOST, "count", "--time", f"+0,+{text}", status=2).stdout == ""


def test_time_and_step_agree_to_the_nanosecond():
    for text, length in SPELLINGS.items():
        recording = Recording()
        for time in (0, length - 1, length, length + 1):
            recording.sample(time=MS + time)
        recording.write()
        assert perfhost("count", "--time", f"+0,+{text}").split()[0] == "3", text
        steps = perfhost("timeline", "--step", text, "--format", "csv").splitlines()[1:]
        assert [step.split(",")[1] for step in steps] == ["2", "2"], text


def test_states_with_one_step_in_two_spellings_merge(plugin):
    perfhost("timeline", "--step", "1 min", "--save-state", "state")
    assert perfhost("timeline", "--step", "60s", "--merge-state", "state") == perfhost("timeline", "--step", "1m")
    assert "--step=1 min" in refusal("timeline", "--step", "1s", "--merge-state", "state")
    perfhost("timeline", "--step", "0.1", "--save-state", "state")
    assert perfhost("timeline", "--merge-state", "state") == perfhost("timeline")
