"""The run-time addresses of a sample's frames."""

import perfdata as pd
from support import compile_c, perfhost, plugin_from
from symbol_support import BASE, PID, build_id, local_recording, sections

TWO_VIEWS = """
static ph_status on_sample(int *self, const ph_sample *sample, ph_host *host)
{
    uint32_t count;
    host->stack_frames(host, host->sample_stack(host, sample), 0, &count);
    const uint64_t *with_inlines = host->sample_addresses(host, sample, 0);
    const uint64_t *without = host->sample_addresses(host, sample, PH_VIEW_NO_INLINES);
    for (uint32_t at = 0; at < count; at++)
        ph_printf(host, "%llu ", (unsigned long long)with_inlines[at]);
    ph_printf(host, "%llu %llu\\n", (unsigned long long)without[0], (unsigned long long)without[1]);
    return PH_CONTINUE;
}
PH_PLUGIN(int, .name = "probe", .sample = on_sample);
"""


def test_the_addresses_of_one_view_outlast_a_question_about_another():
    app = compile_c("inlined.cc", "app", "-O2", "-lstdc++")
    _, start, size = sections(app)[".text"]
    leaves, unmapped = range(BASE + start, BASE + start + size), 8
    recording = local_recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN))
    recording.mmap(PID, BASE, 1 << 20, str(app), build_id=build_id(app))
    for leaf in leaves:
        recording.sample(PID, callchain=[pd.USER, leaf, unmapped])
    recording.write()
    rows = [list(map(int, line.split())) for line in perfhost("--plugin", plugin_from(TWO_VIEWS)).splitlines()]
    assert rows == [
        [leaf] * (len(row) - 3) + [unmapped, leaf, unmapped] for leaf, row in zip(leaves, rows, strict=True)
    ]
    assert max(map(len, rows)) > 4
