"""Reading a profile by recording, in both SDKs."""

from pathlib import Path

import pytest
from profile_support import Story, clock
from rust_plugins import rust_plugin
from support import perfhost, plugin_from

IN_C = r"""
static ph_status configure(int *self, ph_host *host)
{
    ph_profile_group_by(host, PH_PROFILE_BY_RECORDING);
    return PH_CONTINUE;
}
static ph_status end(int *self, ph_host *host)
{
    const ph_profile profile = ph_profile_read(host);
    for (uint64_t at = 0; at < profile.summary->stack_count; at++) {
        const ph_profile_stack stack = ph_profile_stack_at(host, profile, at);
        ph_printf(host, "%s %d %.0f %s\n", stack.flags & PH_STACK_IN_BASE ? "true" : "false", (int)stack.recording,
                  stack.variance, stack.flags & PH_STACK_PERIODIC ? "true" : "false");
    }
    return PH_CONTINUE;
}
PH_PLUGIN(int, .name = "probe", .flags = PH_PLUGIN_SAMPLE_PROFILE | PH_PLUGIN_BASE_PROFILE, .configure = configure,
          .end = end);
"""
IN_RUST = """
use perfhost::{Host, Plugin, PluginFlags, ProfileKeys, Result, Setup};

#[derive(Default)]
struct Probe;

impl Plugin for Probe {
    const NAME: &'static str = "probe";
    const SUMMARY: &'static str = "A probe";
    const FLAGS: PluginFlags = PluginFlags::SAMPLE_PROFILE.union(PluginFlags::BASE_PROFILE);

    fn configure(&mut self, host: &Setup<'_>) -> Result {
        host.group_profile_by(ProfileKeys::RECORDING);
        Ok(())
    }

    fn end(&mut self, host: &Host) -> Result {
        for stack in host.profile().stacks {
            writeln!(host, "{} {} {} {}", stack.in_base, stack.recording.unwrap(), stack.variance, stack.periodic)?;
        }
        Ok(())
    }
}

perfhost::export!(Probe);
"""


@pytest.mark.parametrize("language", ["c", "rust"])
def test_each_stack_has_its_recording_and_its_variance(language):
    Path("probe.rs").write_text(IN_RUST)
    plugin = plugin_from(IN_C) if language == "c" else rust_plugin(Path("probe.rs").resolve())
    first = Story(clock()).at("lex", 2, period=3).at("lex", period=10).write("first.data")
    second = Story(clock()).at("lex", period=5).write("second.data")
    words = "--plugin", plugin, "--base", first, "--base", second, "-i", second
    assert perfhost(*words).splitlines() == ["true 0 118 true", "true 1 25 true", "false 0 25 true"]
    assert perfhost(*words, "--symbols", "lex", "--weight", "period").splitlines()[0] == "true 0 118 false"
