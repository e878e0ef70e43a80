"""Typed handlers, fields by handle, and the skeletons of `perfhost new --from`."""

import os
import re
from pathlib import Path

import pytest
from perfdata import TRACING_DATA, USUAL, Recording
from support import PERFHOST, ROOT, build_plugin, need, need_recording, perfhost, plugin_from, refusal, run
from tracedata import KINDS, KINDS_TEXT, KINDS_VALUES, SWITCH, SYS_EXIT, Tracepoint, TraceRecording


def handler(parameters, body, event="sched:sched_switch", add="PH_ADD_HANDLER"):
    return plugin_from(f"""
        PH_HANDLER(on_event, char *self, const ph_sample *sample, ph_host *host{parameters and ", "}{parameters})
        {{ {body}; return PH_CONTINUE; }}
        static ph_status configure(char *self, ph_host *host) {{ return {add}(host, "{event}", on_event); }}
        static ph_status begin(char *self, ph_host *host) {{ ph_note(host, "begun"); return PH_CONTINUE; }}
        PH_PLUGIN(char, .name = "probe", .summary = "Test", .configure = configure, .begin = begin);
    """)


def sampler(body):
    return plugin_from(f"""
        static ph_status on_sample(char *self, const ph_sample *sample, ph_host *host)
        {{ const ph_trace_api *trace = host->trace; {body}; return PH_CONTINUE; }}
        PH_PLUGIN(char, .name = "probe", .summary = "Test", .sample = on_sample);
    """)


def switches(point=SWITCH, **options):
    recording = TraceRecording(point, SYS_EXIT, **options)
    recording.trace(point, prev_comm="first", prev_pid=7, prev_state=1)
    recording.trace(SYS_EXIT, id=3, ret=4)
    recording.trace(point, prev_comm="sixteen letters!", prev_pid=-1, prev_state=256)
    return recording


def skeleton(language):
    perfhost("new", "made", "--lang", language, "--from", "perf.data")
    if language == "c":
        return build_plugin(Path("made/made.c").resolve(), "-Wall", "-Wshadow", "-Werror")
    need("cargo")
    environment = {
        **os.environ,
        "RUSTFLAGS": "-Dwarnings",
        "CARGO_TARGET_DIR": str(Path("../skeleton-target").resolve()),
    }
    run("cargo", "build", "--offline", cwd="made", env=environment)
    return Path("../skeleton-target/debug/libmade.so").resolve()


def test_one_built_plugin_reads_kernels_whose_layouts_differ():
    plugin = handler(
        "int64_t prev_state, const char *prev_comm, int32_t prev_pid, PH_OPTIONAL(int extra), const int64_t *next_pid",
        'ph_printf(host, "%s %d %d %d %s\\n", prev_comm, prev_pid, (int)prev_state, extra, next_pid ? "has" : "lacks")',
    )
    other = Tracepoint(SWITCH.name, ["u16 prev_state", "s16 extra", "s16 prev_pid", "__data_loc char[] prev_comm"])
    for point, options in [(SWITCH, {}), (SWITCH, {"order": ">", "long_size": 4}), (other, {})]:
        for pipe in (False, True):
            switches(point, **options).write(pipe=pipe)
            word = "has" if point is SWITCH else "lacks"
            assert perfhost("--plugin", plugin) == f"first 7 1 0 {word}\nsixteen letters! -1 256 0 {word}\n"


@pytest.mark.parametrize(
    ("parameter", "words"),
    [("int nonesuch", "wants the field nonesuch"), ("int32_t prev_state", "Take it as int64_t"),
     ("const char *prev_pid", "Take it as int32_t"), ("PH_OPTIONAL(int prev_comm)", "Take it as const char *")],
)  # fmt: skip
def test_a_misfit_is_refused_before_begin_with_the_fields_there_are(parameter, words):
    switches().write()
    message = refusal("--plugin", handler(parameter, ""))
    assert words in message and "const char *next_comm" in message and "begun" not in message


def test_a_missing_event_is_refused_unless_it_is_optional():
    switches().write()
    message = refusal("--plugin", handler("", "", event="irq:softirq_entry"))
    assert "perf record -e irq:softirq_entry" in message and "sched:sched_switch" in message
    optional = handler("", 'ph_print(host, "called")', event="irq:softirq_entry", add="PH_ADD_OPTIONAL_HANDLER")
    assert perfhost("--plugin", optional) == ""


def test_a_recording_without_formats_or_payloads_says_so():
    plugin = handler("int prev_pid", "")
    recording = switches()
    recording.features[TRACING_DATA] = recording.features[TRACING_DATA][:100]
    recording.write()
    assert "tracing data" in refusal("--plugin", plugin)
    recording = TraceRecording(SWITCH)
    recording.events[0].fields = USUAL
    recording.write()
    assert "perf record -R" in refusal("--plugin", plugin)


def test_a_short_payload_is_skipped_aloud():
    recording = switches()
    recording.sample(raw=bytes(12))
    recording.write()
    plugin = handler("int prev_pid", 'ph_printf(host, "%d ", prev_pid)')
    done = run(PERFHOST, "--plugin", plugin)
    assert done.stdout == "7 -1 " and "shorter than its format" in done.stderr
    refusal("--strict", "--plugin", plugin)


def test_a_handler_can_unsubscribe_fail_or_crash():
    switches().write()
    assert perfhost("--plugin", handler("", 'ph_print(host, "once"); return PH_UNSUBSCRIBE')) == "once"
    assert "gave up" in refusal("--plugin", handler("", 'return ph_fail(host, "gave up")'))
    assert re.search(
        "SIGABRT.*sched:sched_switch|sched:sched_switch.*SIGABRT", refusal("--plugin", handler("", "abort()")), re.S
    )


def test_an_unsupported_parameter_type_does_not_compile():
    with pytest.raises(AssertionError, match="_Generic|generic association"):
        handler("double prev_pid", "")


@pytest.mark.parametrize("order", "<>")
def test_a_generic_plugin_lists_and_reads_the_fields(order):
    recording = TraceRecording(KINDS, order=order)
    recording.trace(KINDS, **KINDS_VALUES)
    recording.write()
    plugin = sampler("""
        for (uint32_t at = 0; at < trace->field_count(host, sample->event); at++) {
            const ph_trace_field *field = trace->field_at(host, sample->event, at);
            if (field->is_common || trace->find_field(host, sample->event, field->name) != field)
                continue;
            ph_printf(host, " %s=", field->name);
            if (field->type == PH_TYPE_STRING)
                ph_print(host, trace->read_string(host, field, sample));
            else if (field->type == PH_TYPE_ARRAY)
                ph_print_array(host, trace->read_array(host, field, sample));
            else
                ph_printf(host, field->type % 2 ? "%" PRId64 : "%" PRIu64, trace->read_integer(host, field, sample));
        }""")
    assert perfhost("--plugin", plugin) == " " + KINDS_TEXT


def test_the_names_of_values_stay_valid_through_the_callback():
    switches().write()
    plugin = sampler("""
        const ph_trace_field *state = trace->find_field(host, sample->event, "prev_state");
        if (state) {
            const char *name = trace->value_name(host, state, trace->read_integer(host, state, sample));
            const char *both = trace->value_name(host, state, 3);
            ph_printf(host, "%s %s %d\\n", name, both, trace->value_name(host, state, 64) == NULL);
        }""")
    assert perfhost("--plugin", plugin) == "S S|D 1\nR S|D 1\n"


@pytest.mark.parametrize(
    ("call", "words"),
    [("trace->field_at(host, 0, 999)", "field_at"), ("trace->field_count(host, 999)", "field_count"),
     ("trace->find_field(host, 0, NULL)", "find_field"), ("trace->read_integer(host, NULL, sample)", "read_integer"),
     ("trace->read_array(host, &(ph_trace_field){0}, sample)", "did not come from"),
     ('trace->read_string(host, trace->find_field(host, 0, "prev_pid"), sample)', "pid_t"),
     ('trace->read_integer(host, trace->find_field(host, 1, "ret"), sample)', "another event"),
     ("trace->format(host, NULL, &(uint32_t){0})", "format"), ("trace->add_handler(host, NULL)", "add_handler")],
)  # fmt: skip
def test_a_misused_service_fails_the_plugin(call, words):
    switches().write()
    message = refusal("--plugin", sampler(call))
    assert words in message and "SIG" not in message


@pytest.mark.parametrize("language", ["c", "rust"])
def test_a_skeleton_prints_every_field_whatever_its_name(language):
    names = ["default", "type", "self", "host", "sample", "errno", "linux", "NULL", "Name", "name", "_", "__x", "0day",
             "int32_t", "ph_print", "print_origin", "fn", *(f"f{number}" for number in range(30))]  # fmt: skip
    awkward = Tracepoint("9p-usb:Match", [f"int {name}" for name in names])
    twin = Tracepoint("9p_usb:match", [])
    hostile = Tracepoint('x"); evil("*/:event', ["int a"])
    recording = TraceRecording(KINDS, awkward, twin, hostile)
    recording.comm(1, "app\x1b")
    recording.trace(KINDS, time=2 * 10**9, **KINDS_VALUES)
    recording.trace(awkward, **{name: at for at, name in enumerate(names)})
    recording.trace(twin)
    recording.write()
    assert perfhost("--plugin", skeleton(language)).splitlines() == [
        f"app? 1 [0] 2000000000 demo:kinds {KINDS_TEXT}",
        "app? 1 [0] 2000001000 9p-usb:Match " + " ".join(f"{name}={at}" for at, name in enumerate(names)),
        "app? 1 [0] 2000002000 9p_usb:match",
    ]


@pytest.mark.parametrize("language", ["c", "rust"])
def test_a_skeleton_for_a_recording_without_tracepoints_prints_its_samples(language):
    recording = Recording()
    recording.sample(5, time=9)
    recording.write()
    assert perfhost("--plugin", skeleton(language)) == ":5 5 [0] 9 cpu-clock\n"


def test_probes_have_fields_like_any_tracepoint():
    fields = ["unsigned long __probe_ip", "__data_loc char[] filename", "s32 flags", "u8 bytes[2]"]
    probe = Tracepoint("probe_libc:open", fields,
                       '"(%lx) filename=\\"%s\\" flags=%d bytes={0x%x,0x%x}", REC->__probe_ip, '
                       "__get_str(filename), REC->flags, REC->bytes[0], REC->bytes[1]")  # fmt: skip
    recording = TraceRecording(probe)
    recording.trace(probe, **{"__probe_ip": 0x1234}, filename="/etc/hosts", flags=-1, bytes=[1, 255])
    recording.write()
    assert perfhost("--plugin", skeleton("c")).endswith("__probe_ip=4660 filename=/etc/hosts flags=-1 bytes=[1, 255]\n")
    text = sampler("ph_print(host, trace->format(host, sample, &(uint32_t){0}))")
    assert perfhost("--plugin", text) == '(1234) filename="/etc/hosts" flags=-1 bytes={0x1,0xff}'


def test_a_live_run_records_the_events_of_its_handlers():
    need_recording("sched:sched_process_exec")
    plugin = plugin_from("""
        PH_HANDLER(on_exec, char *self, const ph_sample *sample, ph_host *host, const char *filename)
        { ph_printf(host, "%s\\n", filename); return PH_CONTINUE; }
        static ph_status configure(char *self, ph_host *host)
        {
            PH_TRY(PH_ADD_OPTIONAL_HANDLER(host, "sched:no_kernel_has_this", on_exec));
            return PH_ADD_HANDLER(host, "sched:sched_process_exec", on_exec);
        }
        PH_PLUGIN(char, .name = "probe", .summary = "Test", .configure = configure);
    """)
    assert perfhost("--plugin", plugin, "--", "/bin/true") == "/bin/true\n"


def test_the_examples_of_the_docs_print_what_they_promise():
    recording = switches()
    recording.trace(SWITCH, prev_comm="disk", prev_pid=3, prev_state=2, next_comm="idle")
    recording.write()
    sleepers, payloads = re.findall(r"```c\n(.*?)```", (ROOT / "docs/tracepoints.md").read_text(), re.S)
    assert perfhost("--plugin", plugin_from(sleepers)).split() == ["1", "disk"]
    assert perfhost("--plugin", plugin_from(payloads)).endswith("sched:sched_switch: disk:3 D ==> idle:0\n")


def test_the_benchmark_plugin_gets_the_same_values_each_way():
    switches().write()
    plugin = build_plugin(ROOT / "tests/bench/typed/typed.c")
    for way in ("direct", "libffi", "handles"):
        assert perfhost("--plugin", plugin, "--call", way) == "1 calls, sum 7\n"
