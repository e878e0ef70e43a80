"""Reading back all of a profile: in both SDKs, and with the host's own formats compiled into a plugin."""

from pathlib import Path

import pytest
from profile_support import BUILD_ID, MS, Story, clock, faults, random_story, wall_story
from rust_plugins import rust_plugin
from support import ROOT, build_plugin, perfhost, plugin_from, refusal

IN_C = r"""
static ph_status configure(int *self, ph_host *host)
{
    ph_profile_group_by(host, PH_PROFILE_BY_THREAD | PH_PROFILE_BY_LINE | PH_PROFILE_BY_TIME);
    return PH_CONTINUE;
}
static ph_status end(int *self, ph_host *host)
{
    const ph_profile_tables *tables = ph_profile_read_tables(host, PH_TABLES_SORTED, 3000000);
    const char *const *strings = tables->strings;
    ph_printf(host, "%s %d %d\n", strings[ph_tables_event(tables, 0)->name], (int)tables->step, tables->end_step);
    for (uint32_t at = 0; at < tables->cost_count; at++) {
        const ph_profile_cost *cost = ph_tables_cost(tables, at);
        const ph_profile_labels *labels = ph_tables_labels(tables, cost->labels);
        const ph_place_list stack = ph_tables_stack(tables, cost->stack);
        const ph_profile_place *leaf = ph_tables_place(tables, stack.at[stack.count - 1]);
        ph_printf(host, "%s %d %d %d %s %d %s %s %d %s\n", strings[labels->event], labels->tid, labels->step,
                  (int)stack.count, leaf->label, (int)leaf->address, strings[leaf->module], strings[leaf->build_id],
                  (int)ph_cost_weight(tables, cost), ph_cost_is_of_main_event(tables, cost) ? "true" : "false");
    }
    uint64_t samples[] = {1, 2};
    ph_keep_main_event(host, &(ph_counts){samples, 2}, 0);
    ph_printf(host, "[%d, %d]\n", (int)samples[0], (int)samples[1]);
    return PH_CONTINUE;
}
PH_PLUGIN(int, .name = "probe", .flags = PH_PLUGIN_SAMPLE_PROFILE, .configure = configure, .end = end);
"""
IN_RUST = """
use perfhost::{Host, Plugin, PluginFlags, ProfileKeys, Result, Setup, TablesFlags};

#[derive(Default)]
struct Probe;

impl Plugin for Probe {
    const NAME: &'static str = "probe";
    const SUMMARY: &'static str = "A probe";
    const FLAGS: PluginFlags = PluginFlags::SAMPLE_PROFILE;

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        host.group_profile_by(ProfileKeys::THREAD | ProfileKeys::LINE | ProfileKeys::TIME);
        Ok(())
    }

    fn end(&mut self, host: &Host) -> Result {
        let tables = host.profile_tables(TablesFlags::SORTED, 3_000_000);
        let text = |index| String::from_utf8_lossy(tables.string(index));
        writeln!(host, "{} {} {}", text(tables.events[0].name), tables.step, tables.steps.end)?;
        for cost in &tables.costs {
            let (labels, stack) = (&tables.labels[cost.labels as usize], tables.stack(cost.stack));
            let leaf = &tables.places[stack[stack.len() - 1] as usize];
            writeln!(host, "{} {} {} {} {} {} {} {} {} {}", text(labels.event), labels.tid.unwrap(),
                     labels.step.unwrap(), stack.len(), String::from_utf8_lossy(&leaf.label), leaf.address,
                     text(leaf.module), text(leaf.build_id), tables.weight(cost), tables.is_of_main_event(cost))?;
        }
        let mut samples = [1, 2];
        host.keep_main_event(&mut samples, TablesFlags::NONE);
        writeln!(host, "{samples:?}")?;
        Ok(())
    }
}

perfhost::export!(Probe);
"""
WITH_A_FORMAT = """
#include "formats/formats.h"
static ph_status configure(int *self, ph_host *host)
{
    ph_profile_group_by(host, (uint32_t)ph_option_integer(host, "keys"));
    return PH_CONTINUE;
}
static ph_status end(int *self, ph_host *host)
{
    const char *format = ph_option_text(host, "as");
    const struct graph_style style = {"Flame graph", false, 1200};
    if (strcmp(format, "pprof") == 0)
        return write_pprof(host) ? PH_ERROR : PH_CONTINUE;
    if (strcmp(format, "folded") == 0)
        write_folded(host, 0);
    else
        (strcmp(format, "svg") == 0 ? write_svg : write_page)(host, &style);
    return PH_CONTINUE;
}
PH_PLUGIN(int, .name = "stranger", .flags = PH_PLUGIN_SAMPLE_PROFILE | PH_PLUGIN_BASE_PROFILE, .configure = configure,
          .end = end, .options = PH_OPTIONS(PH_TEXT("as", "FORMAT", "It"), PH_INTEGER("keys", "BITS", "Them")));
"""
BY_THREAD, BY_LINE, BY_TIME = 0x1, 0x2, 0x10
KEYS = {"folded": BY_THREAD, "svg": BY_THREAD, "html": BY_THREAD | BY_TIME, "pprof": BY_THREAD | BY_LINE}


@pytest.mark.parametrize("language", ["c", "rust"])
def test_a_plugin_reads_every_event_address_and_build_id(language):
    Path("probe.rs").write_text(IN_RUST)
    plugin = plugin_from(IN_C) if language == "c" else rust_plugin(Path("probe.rs").resolve())
    story = Story(clock(), faults())
    for time in (2000, 2003, 2009):
        story.at("main;lex", period=5, time=time * MS)
    story.at("parse", event=1, period=7, time=2009 * MS)

    def place(name):
        return f"{name} {story.offsets[name] + 4} {story.module} {BUILD_ID.hex()}"

    assert perfhost("--plugin", plugin, *story.input()).splitlines() == [
        "cpu-clock 4000000 3",
        f"cpu-clock 10 0 2 {place('lex')} 10 true",
        f"cpu-clock 10 2 2 {place('lex')} 5 true",
        f"page-faults 10 2 1 {place('parse')} 7 false",
        "[0, 2]",
    ]


def test_the_formats_give_the_same_bytes_from_inside_a_plugin():
    formats = ROOT / "host/runner/formats"
    Path("stranger.c").write_text(WITH_A_FORMAT)
    Path("only").mkdir()
    Path("only/formats").symlink_to(formats)
    flags = "-O0", "-Ionly", f'-DPAGE_FOLDER="{formats}/page"', *formats.glob("*.c"), "-ldeflate"
    plugin = build_plugin(Path("stranger.c").resolve(), *flags)
    wall = wall_story().at("main;lex", time=2000 * MS)
    wall.sleep("main;nap;k:schedule", 2001, 2400)
    wall.sleep("main;k:schedule", 2401, 2405, preempted=True)
    mixed = random_story(1, 300).input("mixed.data")
    cases = [(words, form) for words in (mixed, (*wall.input(), "--weight", "wall")) for form in KEYS]
    cases += [((*mixed, "--base", random_story(2, 300).write("base.data")), form) for form in ("svg", "html")]
    for words, form in cases:
        theirs = perfhost("--plugin", plugin, "--as", form, "--keys", KEYS[form], *words, text=False)
        assert len(theirs) > 50 and theirs == perfhost("flamegraph", "--format", form, *words, text=False), form


@pytest.mark.parametrize("statement, named", [
    ("ph_profile_read_tables(host, 1U << 30, 0)", "tables a value"),
    ("ph_profile_write(host, PH_PROFILE_FORMAT_SVG, 0); ph_profile_read_tables(host, 0, 0)", "after writing it"),
    ("ph_keep_main_event(host, &(ph_counts){(uint64_t[9]){0}, 9}, 0)", "more events than there are"),
])  # fmt: skip
def test_misuse_is_named(statement, named):
    plugin = plugin_from(f"""static ph_status end(int *self, ph_host *host) {{ {statement}; return PH_CONTINUE; }}
        PH_PLUGIN(int, .name = "probe", .flags = PH_PLUGIN_SAMPLE_PROFILE, .end = end);""")
    assert named in refusal("--plugin", plugin, *Story().at("lex").input(), "-o", "out")
