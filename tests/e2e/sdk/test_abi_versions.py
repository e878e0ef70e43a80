"""Plugins built for other versions of the ABI."""

import re
import shutil
from pathlib import Path

import perfdata as d
import pytest
from support import ROOT, build_plugin, compile_c, perfhost, refusal

BASE = (ROOT / "abi/perfhost/abi/base.h").read_text()
MAJOR, MINOR = (int(re.search(rf"PH_ABI_{part} (\d+)", BASE)[1]) for part in ("MAJOR", "MINOR"))

# It uses a service and a field that this host lacks, after asking for them.
LATER_PLUGIN = """
#include <perfhost/abi.h>
#include <perfhost/sdk/output.h>
__attribute__((constructor)) static void loaded(void) { fclose(fopen("loaded", "w")); }
static ph_status on_sample(void *state, const ph_sample *sample, ph_host *host) {
    ph_printf(host, "%d %d %d %d\\n", PH_HAS(host, read_code), PH_HAS(host, later), PH_HAS(sample, instruction_size),
              PH_HAS(sample, later));
    return PH_CONTINUE;
}
static const ph_script script = {.size = sizeof script, .sample = on_sample, .later = -1};
static const ph_option options[] = {{.name = "a", .help = "", .later = -1}, {.name = "b", .help = ""}, {0}};
const ph_plugin perfhost_plugin = {.size = sizeof perfhost_plugin, .abi_major = PH_ABI_MAJOR, .abi_minor = PH_ABI_MINOR,
    .required_minor = REQUIRED, .name = "later", .summary = "", .script = &script, .options = options,
    .option_size = sizeof *options, .later = -1};
"""


@pytest.fixture(autouse=True)
def recording(empty_folder):
    recording = d.Recording()
    recording.comm(1, "app")
    recording.sample(ip=7)
    recording.write()


def older(plugin_ends_at, script_ends_at):
    return build_plugin("older_minor.c", f"-DPLUGIN_ENDS_AT={plugin_ends_at}", f"-DSCRIPT_ENDS_AT={script_ends_at}")


def test_slots_past_an_older_vtable_are_never_called():
    assert perfhost("--plugin", older("state_version", "comm")) == "sample 7\noptions 0 0\nend\n"
    assert perfhost("--plugin", older("state_version", "sample")) == "options 0 0\nend\n"


def test_the_poison_in_the_older_plugin_works():
    assert "SIGABRT" in refusal("--plugin", older("state_version", "fork"))


def test_shorter_options_are_read_at_their_own_size():
    assert "options 0 1\n" in perfhost("--plugin", older("state_version", "comm"), "--second")


def test_members_past_an_older_descriptor_count_as_zero():
    plugin = older("state_size", "comm")
    assert perfhost("--plugin", plugin) == "sample 7\nend\n"
    assert "--second" in refusal("--plugin", plugin, "--second", status=2)
    assert "older" in perfhost("check", plugin)


def later(major, minor, required):
    """A plugin built with headers in which each struct that it uses has grown."""
    abi = Path(shutil.copytree(ROOT / "abi", "abi"))
    for header in abi.rglob("*.h"):
        text = re.sub(r"\n\}( ph_(sample|script|option|plugin))?;", r" int64_t later;\g<0>", header.read_text())
        text = re.sub(r"PH_ABI_MAJOR \d+", f"PH_ABI_MAJOR {major}", text)
        header.write_text(re.sub(r"PH_ABI_MINOR \d+", f"PH_ABI_MINOR {minor}", text))
    Path("later.c").write_text(LATER_PLUGIN)
    flags = ("-shared", "-fPIC", "-I", abi, "-I", ROOT / "sdk/c/include", f"-DREQUIRED={required}")
    return compile_c(Path("later.c").resolve(), "later.so", *flags)


def test_a_plugin_for_a_newer_minor_runs_and_sees_what_the_host_lacks():
    assert perfhost("--plugin", later(MAJOR, MINOR + 3, MINOR), "--b") == "1 0 1 0\n"
    assert Path("loaded").exists()


@pytest.mark.parametrize("major, minor", [(MAJOR + 1, 0), (MAJOR, MINOR + 1)])
def test_a_plugin_that_needs_a_newer_host_is_refused_before_its_code_runs(major, minor):
    plugin = later(major, minor, minor)
    for message in (refusal("--plugin", plugin), refusal("check", plugin)):
        assert all(part in message for part in ("later.so", f"ABI {major}.{minor}", f"ABI {MAJOR}.{MINOR}", "Upgrade"))
    assert not Path("loaded").exists()
