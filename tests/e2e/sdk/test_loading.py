"""Finding, validating and configuring plugins, and the command line."""

import os
import shutil
import struct
from pathlib import Path

import perfdata as pd
import pytest
from support import FIXTURES, PERFHOST, SDK_FLAGS, build_plugin, perfhost, plugin_from, refusal, run

MARKER = '__attribute__((constructor)) static void mark(void) { fclose(fopen("ran", "w")); }\n'
OPTIONS = """
static ph_status show(int *self, ph_host *host) {
    ph_printf(host, "%d %d %s", ph_option_flag(host, "all"), (int)ph_option_integer(host, "top"),
              ph_option_text(host, "pid"));
    for (uint32_t use = 0; host->option(host, "tag", use); use++)
        ph_printf(host, " [%s]", host->option(host, "tag", use));
    return PH_CONTINUE;
}
PH_PLUGIN(int, .name = "probe", .summary = "Shows its options", .end = show,
          .options = PH_OPTIONS(PH_FLAG("all", "Every row", .letter = 'a'),
                                PH_TEXT("tag", "TAG", "A tag", .letter = 't'),
                                PH_INTEGER("top", "N", "So many rows", .default_value = "10"),
                                PH_CHOICE("pid", "yes|no", "Hides the host's option", .default_value = "no")));
"""


@pytest.fixture(autouse=True)
def recording(empty_folder):
    r = pd.Recording()
    r.sample()
    r.sample()
    r.write()
    return r


def test_a_plugin_is_found_in_this_folder_by_path_and_on_the_plugin_path(monkeypatch):
    plugin_from(OPTIONS)
    os.mkdir("more")
    shutil.copy("probe.so", "more/count.so")
    shutil.copy("probe.so", "more/libmy_probe.so")
    assert perfhost("--plugin", "probe.so") == perfhost("./probe.so") == "0 10 no"
    assert "perfhost list" in refusal("probe")
    monkeypatch.setenv("PERFHOST_PLUGIN_PATH", ":absent:more")
    assert perfhost("count") == perfhost("my-probe") == "0 10 no"


def test_a_file_that_is_no_plugin_is_refused_before_its_code_runs():
    good = plugin_from(MARKER + OPTIONS).read_bytes()
    plugin_from(MARKER, "entry point")
    plugin_from(MARKER + "int filter_event(void) { return 0; }", "dlfilter")
    plugin_from(MARKER + "void perfhost_plugin(void) {}", "constant")
    plugin_from(MARKER + 'PH_PLUGIN(int, .name = "a b");', "valid name")
    plugin_from(MARKER + 'PH_PLUGIN(int, .name = "a", .required_minor = 900);', "ABI 1.900")
    run("cc", "-c", *SDK_FLAGS, "probe.c", "-o", "object file.so")
    Path("not an ELF.so").write_text("text")
    Path("cut short.so").write_bytes(good[:2000])
    Path("s390.so").write_bytes(good[:18] + struct.pack("<H", 22) + good[20:])
    os.mkfifo("not a regular file.so")
    for path in set(Path().glob("*.so")) - {Path("probe.so")}:
        path.rename("given.so")
        cause, cure = refusal("--plugin", "given.so").splitlines()
        assert "given.so" in cause and path.stem in cause and cure.strip()
        assert not Path("ran").exists()
    perfhost("probe.so")
    assert Path("ran").exists()


def test_a_plugin_without_section_headers_or_with_the_old_hash_table_loads():
    plugin_from(OPTIONS)
    image = bytearray(build_plugin(Path("probe.c").resolve(), "-Wl,--hash-style=sysv").read_bytes())
    image[0x28:0x30], image[0x3C:0x40] = bytes(8), bytes(4)
    Path("probe.so").write_bytes(image)
    assert perfhost("probe.so") == "0 10 no"


@pytest.mark.parametrize(
    "declaration, words",
    [
        ('.options = PH_OPTIONS(PH_FLAG("a", "h"), PH_FLAG("a", "h"))', "declared twice"),
        ('.options = PH_OPTIONS(PH_FLAG("output", "h"))', "would hide"),
        ('.options = PH_OPTIONS(PH_FLAG("fast", "h", .letter = 0x66))', "would hide"),
        (".save = (void *)puts", "only one of save and merge"),
    ],
)
def test_a_wrong_declaration_is_refused(declaration, words):
    assert words in refusal(plugin_from(f'PH_PLUGIN(int, .name = "probe", {declaration});'))


def test_a_missing_symbol_is_named():
    assert "nowhere" in refusal(
        plugin_from('int nowhere(int *, ph_host *); PH_PLUGIN(int, .name = "p", .end = nowhere);')
    )


def test_root_refuses_a_plugin_that_another_user_can_change():
    if os.geteuid() != 0:
        pytest.skip("only root is refused")
    plugin = plugin_from(OPTIONS)
    for change, undo in (
        (lambda: plugin.chmod(0o757), lambda: plugin.chmod(0o755)),
        (lambda: os.chown(plugin, 65534, 0), lambda: os.chown(plugin, 0, 0)),
        (lambda: plugin.parent.chmod(0o777), lambda: plugin.parent.chmod(0o700)),
    ):
        change()
        assert "another user" in refusal(plugin)
        assert perfhost(plugin, "-f") == "0 10 no"
        undo()
    assert perfhost(plugin) == "0 10 no"


def test_options_are_taken_in_every_spelling_and_a_plugin_s_own_come_first():
    plugin = plugin_from(OPTIONS)
    words = ("-at", "-x", "--top=3", "--top", "-4", "-tone", "--tag=", "--pid", "yes", "-fi", "perf.data")
    assert perfhost(plugin, *words) == "1 -4 yes [-x] [one] []"


@pytest.mark.parametrize(
    "words, named",
    [
        (["--nonsense"], "--nonsense"),
        (["-az"], "-z"),
        (["--top", "1e3"], "1e3"),
        (["--top", "99999999999999999999"], "whole number"),
        (["--pid", "ye"], "yes|no"),
        (["--tag"], "needs a value"),
        (["--all=1"], "takes no value"),
        (["perf.data"], "after -i"),
        (["--max-stack", "0"], "from 1 to"),
        (["-o", "a", "-o", "b"], "twice"),
        (["--tid", "1", "--tid", "2"], "every plugin"),
        (["--"], "no command"),
        (["--record-args", "-g"], "live run"),
    ],
)
def test_wrong_usage_is_named(words, named):
    assert named in refusal(plugin_from(OPTIONS), *words, status=2)


def test_help_shows_the_host_s_options_or_the_plugin_s():
    text = perfhost(plugin_from(OPTIONS), "--help")
    assert "Shows its options" in text and "-t, --tag TAG" in text and "So many rows (default: 10)" in text
    assert "--merge-state FILE" in perfhost("--help")
    assert "ABI 1." in perfhost("--version")
    assert "no plugin" in refusal(status=2)


def test_a_missing_field_names_the_flag_that_records_it():
    plugin = plugin_from(
        'PH_PLUGIN(int, .name = "probe", .needs = PH_FIELD_CALLCHAIN | PH_FIELD_DATA_PAGE_SIZE | PH_FIELD_TID);'
    )
    message = refusal(plugin)
    assert "call chains and data page sizes" in message and "perf record -g -d --data-page-size" in message


def test_several_plugins_run_in_one_pass_each_with_its_own_output():
    text = perfhost("-i", "-", "--plugin", "count", "-o", "a", "--plugin", "headers", "--plugin", "count", "-o", "b",
                    input=Path("perf.data").read_bytes(), text=False)  # fmt: skip
    assert Path("a").read_text() == Path("b").read_text() == "2 cpu-clock\n"
    assert text.decode() == perfhost("headers")


def test_stop_ends_one_plugin_early_and_unsubscribe_one_slot():
    plugin = plugin_from("""
        static ph_status sample(int *n, const ph_sample *s, ph_host *host) { return *n += 1, ph_option_flag(host, "stop") ? PH_STOP : PH_UNSUBSCRIBE; }
        static ph_status header(int *n, const ph_processed_event_header *h, ph_host *host) { return *n += 10, PH_CONTINUE; }
        static ph_status end(int *n, ph_host *host) { return ph_printf(host, "%d\\n", *n), PH_CONTINUE; }
        PH_PLUGIN(int, .name = "probe", .sample = sample, .process_event_header = header, .end = end,
                  .options = PH_OPTIONS(PH_FLAG("stop", "")));
    """)  # noqa: E501
    assert perfhost(plugin, "--stop", "--plugin", plugin, "--plugin", "count") == "11\n21\n2 cpu-clock\n"


def test_a_new_script_plugin_runs_unchanged_and_its_printing_keeps_its_place(recording):
    legacy, trail = build_plugin(FIXTURES / "legacy.c"), build_plugin("trail.c")
    record = f"type 9\nsize {len(recording.records[0])}\n"
    expected = f"begin\nfile 104\n{record}{record}end\n"
    assert perfhost("--new_script", legacy) == expected
    assert perfhost("--plugin", legacy, "-o", "out", "--plugin", "count") == "2 cpu-clock\n"
    assert Path("out").read_text() == expected
    first, second = perfhost(trail).splitlines(keepends=True)
    assert perfhost(legacy, "--plugin", trail) == f"begin\nfile 104\n{record}{first}{record}{second}end\n"

    recording.add(200)
    done = run(PERFHOST, legacy, "-i", recording.write(), status=1)
    assert "legacy.so failed in its callback process_event_header" in done.stderr and "end" not in done.stdout
