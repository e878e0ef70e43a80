"""Plugins built for other versions of the ABI, and hosts of other versions."""

import re
import shutil
from pathlib import Path

import perfdata as d
import pytest
from rust_plugins import CRATE, rust_plugin, rustc
from support import DEMO, FIXTURES, ROOT, SDK_FLAGS, build_plugin, compile_c, perfhost, plugin_from, refusal, run
from tracedata import SYS_EXIT, TraceRecording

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


def test_a_plugin_requires_the_version_of_its_sdk_unless_it_says_less():
    for plugin in (build_plugin(ROOT / "templates/c/plugin.c"), rust_plugin(ROOT / "templates/rust/src/lib.rs")):
        assert f"for hosts from {MAJOR}.{MINOR}\n" in perfhost("check", plugin)
    strictly = ("-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror")
    for plugin in (build_plugin("tolerant.c", *strictly), rust_plugin("tolerant.rs")):
        assert f"for hosts from {MAJOR}.0\n" in perfhost("check", plugin)
        assert perfhost("--plugin", plugin) == "7 0\n"


def test_a_rust_plugin_for_a_newer_minor_gets_none_for_what_the_host_lacks():
    crate = Path(shutil.copytree(CRATE / "src", "crate")).resolve()
    for file, old, new in [
        ("sys/base.rs", r"MINOR: u16 = \d+", f"MINOR: u16 = {MINOR + 1}"),
        ("sys/sample.rs", r"(pub struct ph_sample \{.*?)\n\}", r"\1 pub added: u64 }"),
        ("sample.rs", r"(Sample\(ph_sample\) \{.*?\n    \})(\s+later \{(.*?)\n    \})?\n\}",
         r"\1 later { \3\n/// Added.\nadded: u64 = added;\n/// Known.\nknown: u64 = ip; } }"),
    ]:  # fmt: skip
        (crate / file).write_text(re.sub(old, new, (crate / file).read_text(), count=1, flags=re.S))
    library = rustc(crate / "lib.rs", "rlib", "liblater.rlib", "--crate-name", "perfhost")

    def built(constant):
        Path("later.rs").write_text(f"""
            use perfhost::*;
            #[derive(Default)] struct Later;
            impl Plugin for Later {{
                const NAME: &'static str = "later"; const SUMMARY: &'static str = ""; {constant}
                fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {{
                    write!(host, "{{:?}} {{:?}}", sample.known(), sample.added())
                }}
            }}
            export!(Later);""")
        return rustc("later.rs", "cdylib", "later.so", "--extern", f"perfhost={library}")

    assert f"needs ABI {MAJOR}.{MINOR + 1}" in refusal("--plugin", built(""))
    assert perfhost("--plugin", built(f"const REQUIRED_MINOR: u16 = {MINOR};")) == "Some(7) None"


def test_a_service_that_the_host_lacks_costs_a_rust_plugin_no_other_of_its_table():
    crate = Path(shutil.copytree(CRATE / "src", "crate")).resolve()
    mirror, services = crate / "sys/system_names.rs", crate / "toolkit/system_names.rs"
    slot = 'pub added: unsafe extern "C" fn(*mut ph_host),'
    mirror.write_text(re.sub(r"(struct ph_system_names_api .*?)\n\}", rf"\1 {slot} }}", mirror.read_text(), flags=re.S))
    call = "toolkit_service!(table::<ph_system_names_api>(None, self), self, added())"
    services.write_text(f"{services.read_text()} impl Host {{\n/// Added.\npub fn added(&self) {{ {call} }} }}")
    library = rustc(crate / "lib.rs", "rlib", "liblater.rlib", "--crate-name", "perfhost")
    Path("later.rs").write_text("""
        use perfhost::*;
        const ADDED: Opt<bool> = Opt::new("added", "");
        #[derive(Default)] struct Later;
        impl Plugin for Later {
            const NAME: &'static str = "later"; const SUMMARY: &'static str = "";
            const OPTIONS: &'static [OptionSpec] = &[ADDED.spec()];
            fn end(&mut self, host: &Host) -> Result {
                let [one, other] = [(); 2].map(|()| host.extension::<sys::ph_system_names_api>().unwrap());
                assert!(std::ptr::eq(one, other) && (one.size as usize) < std::mem::size_of_val(one));
                if host.option(ADDED)? { host.added() }
                write!(host, "{}", Errno(2).name(host))
            }
        }
        export!(Later);""")
    plugin = rustc("later.rs", "cdylib", "later.so", "--extern", f"perfhost={library}")
    assert perfhost("--plugin", plugin) == "ENOENT"
    assert re.search("lacks added of system.names/1.*Upgrade", refusal("--plugin", plugin, "--added"))


def test_a_rust_plugin_whose_own_finish_is_displaced_by_the_traits_fails():
    Path("own.rs").write_text("""use perfhost::*;
        #[derive(Default)] struct Own;
        impl Own { #[allow(dead_code)] fn finish(&self, host: &Host) -> Result { write!(host, "result") } }
        impl Plugin for Own {
            const NAME: &'static str = "own"; const SUMMARY: &'static str = "";
            fn end(&mut self, host: &Host) -> Result { let _ = self.finish(host); Ok(()) }
        }
        export!(Own);""")
    assert re.search("(?s)own.rs:6.*rename that method", refusal("--plugin", rust_plugin(Path("own.rs").resolve())))


@pytest.mark.parametrize("language", ["c", "rust"])
def test_a_plugin_reads_a_shorter_or_longer_host_only_as_far_as_its_size(language):
    plugin = build_plugin("tolerant.c") if language == "c" else rust_plugin("tolerant.rs")
    host = compile_c("mock_host.c", "mock-host", *SDK_FLAGS)
    first_release, longer = 312, 1024
    assert run(host, plugin, first_release, 16).stdout == "7 0\n"
    assert [run(host, plugin, longer, table).stdout for table in (8, 16, 64)] == ["7 0\n", "7 42\n", "7 42\n"]


HANDLER = """static const ph_trace_parameter field = {"ret", %s};
    host->trace->add_handler(host, &(ph_trace_handler){sizeof(ph_trace_handler), %s, "a:b", abort, &field, 1})"""


@pytest.mark.parametrize("members, configure, named", [
    (".flags = 0x40000001", "", "plugin flag 0x40000000"),
    (".needs = 1ULL << 40", "", "sample field 0x10000000000"),
    (".wants = 1ULL << 40", "", "sample field 0x10000000000"),
    ('.options = PH_OPTIONS({.name = "n", .help = "", .value_name = "N", .kind = 99})', "", '"n" is of the kind 99'),
    ('.options = PH_OPTIONS(PH_FLAG("all", "", .flags = 0x8001))', "", '"all" has the flag 0x8000'),
    ("", "host->declare_fields(host, 0, 1ULL << 40)", "declare_fields the flag 0x10000000000"),
    ("", 'host->note(host, 0x80, "")', "note the flag 0x80"),
    ("", HANDLER % ("99", "0"), "field ret of a:b as the type 99"),
    ("", HANDLER % ("PH_TYPE_INT64, 0x81", "0"), "field ret of a:b with the flag 0x80"),
    ("", HANDLER % ("PH_TYPE_INT64", "0x8001"), "add_handler the flag 0x8000"),
])  # fmt: skip
def test_what_the_host_does_not_know_is_refused_by_name(members, configure, named):
    plugin = plugin_from(f"""
        static ph_status configure(char *self, ph_host *host) {{ {configure}; return PH_CONTINUE; }}
        PH_PLUGIN(char, .name = "probe", .configure = configure, {members});""")
    message = refusal("--plugin", plugin)
    assert f"{named}, which this perfhost (ABI {MAJOR}.{MINOR}) does not know" in message and "Upgrade" in message


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The headers, the crate and three plugins of release 1.0."""
    folder = tmp_path_factory.mktemp("release")
    run("tar", "-xf", FIXTURES / "sdk-1.0.tar.xz", "--no-same-owner", "-C", folder)
    return folder


def built_by(release, source):
    if source.suffix == ".rs":
        library = rustc(release / "sdk/rust/src/lib.rs", "rlib", "libfirst.rlib", "--crate-name", "perfhost")
        return rustc(source, "cdylib", "first.so", "--extern", f"perfhost={library}")
    return compile_c(source, "first.so", "-shared", "-fPIC", "-I", release / "abi", "-I", release / "sdk/c/include")


@pytest.mark.parametrize("name, printed", [
    ("docs/demo/hottest.c", " search\n"), ("templates/c/plugin.c", "event header"),
    ("examples/rust/hottest.rs", " search\n"),
])  # fmt: skip
def test_a_plugin_of_release_1_0_runs_as_it_was_built_and_as_source(release, name, printed):
    source, words = release / name, ("-i", DEMO / "perf.data", "--symfs", DEMO / "symfs")
    built = built_by(release, source)
    again = rust_plugin(source) if source.suffix == ".rs" else build_plugin(source, "-Wall", "-Werror")
    assert "ABI:       1.0," in perfhost("check", built)
    text = perfhost("--plugin", built, *words)
    assert printed in text and text == perfhost("--plugin", again, *words)


def test_a_handler_of_release_1_0_gets_its_fields(release):
    recording = TraceRecording(SYS_EXIT)
    recording.trace(SYS_EXIT, id=3, ret=-2)
    recording.write()
    Path("handler.c").write_text("""#include <perfhost/plugin.h>
        PH_HANDLER(on_return, char *self, const ph_sample *sample, ph_host *host, long ret)
        { ph_print_signed(host, ret); return PH_CONTINUE; }
        static ph_status configure(char *self, ph_host *host)
        { return PH_ADD_HANDLER(host, "raw_syscalls:sys_exit", on_return); }
        PH_PLUGIN(char, .name = "handler", .configure = configure);""")
    assert perfhost("--plugin", built_by(release, Path("handler.c").resolve())) == "-2"
