"""The small helpers of the C SDK, and their twins in the crate."""

from pathlib import Path

import perfdata as d
from rust_plugins import rust_plugin
from support import need_recording, perfhost, plugin_from

HARDWARE = 0

IN_C = """
static ph_status on_sample(char *self, const ph_sample *sample, ph_host *host)
{
    const ph_event *event = host->event(host, sample->event);
    ph_text name = {0};
    ph_text_add_joined_event_name(host, &name, event);
    ph_printf(host, "%s %d %d %s %s\\n", ph_text_string(host, &name), ph_event_is_clock(event),
              ph_event_is_for_another_plugin(host, event), ph_mode_name(sample->mode),
              ph_stack_end_name(host->stack_end(host, host->sample_stack(host, sample))));
    return PH_CONTINUE;
}
PH_PLUGIN(char, .name = "helpers", .wants = PH_FIELD_IP, .sample = on_sample);
"""

IN_RUST = """use perfhost::*;
#[derive(Default)] struct Helpers;
impl Plugin for Helpers {
    const NAME: &'static str = "helpers"; const SUMMARY: &'static str = ""; const WANTS: Fields = Fields::IP;
    fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {
        let event = host.event(sample.event());
        writeln!(host, "{} {} {} {} {}", &*event.joined_name(), event.is_clock() as u8,
            event.is_for_another_plugin(host) as u8, sample.mode().name(), host.stack_end(sample.stack(host)).name())
    }
}
export!(Helpers);
"""


def both():
    Path("helpers.rs").write_text(IN_RUST)
    return plugin_from(IN_C), rust_plugin(Path("helpers.rs").resolve())


def test_both_sdks_join_the_halves_of_a_hybrid_event():
    joined = {"cpu_core/cycles/P": "cycles:P", "cpu_atom/cycles/:P": "cycles:P", "cpu_core/cycles/": "cycles",
              "cpu_core/cycles,period=9/u": "cycles,period=9:u", "cycles/period=9/": "cycles/period=9/",
              "cycles/u": "cycles/u"}  # fmt: skip
    recording = d.Recording(*(d.Event(name, type=HARDWARE) for name in joined), d.Event("cpu-clock/x/"))
    for event in range(len(joined) + 1):
        recording.sample(event=event)
    recording.write()
    in_c, in_rust = (perfhost("--plugin", plugin) for plugin in both())
    expected = [*([name, "0"] for name in joined.values()), ["cpu-clock/x/", "1"]]
    assert in_rust == in_c and [line.split()[:2] for line in in_rust.splitlines()] == expected


def test_both_sdks_know_an_event_that_is_recorded_for_another_plugin():
    need_recording("raw_syscalls:sys_enter")
    for plugin in both():
        perfhost("--plugin", plugin, "-o", "helpers.txt", "--plugin", "syscalls", "--", "true")
        rows = [line.split() for line in Path("helpers.txt").read_text().splitlines()]
        assert rows and all((row[2] == "1") == row[0].startswith("raw_syscalls") for row in rows)
