"""Handlers for patterns and lists of events, in both languages."""

import re
import shlex
from collections import Counter
from pathlib import Path

import pytest
from rust_plugins import rust_plugin
from support import need_recording, perfhost, plugin_from, refusal, run
from tracedata import Tracepoint, TraceRecording

READ = Tracepoint("calls:exit_read", ["long ret"])
WRITE = Tracepoint("calls:exit_write", ["int before", "s16 ret"])
ENTER = Tracepoint("calls:enter_read", ["int fd"])
PROBE = Tracepoint("probe_app:get", ["unsigned long __probe_ip", "long ret"])
BOTH = "calls:exit_read 1\ncalls:exit_write -2\n"


@pytest.fixture(params=["c", "rust"])
def plugin(request):
    """The words that start a plugin with --required and --optional, whose handler prints the field `ret`."""
    write()
    if request.param == "rust":
        return "--plugin", rust_plugin("patterns.rs")
    return "--plugin", plugin_from("""
        PH_HANDLER(on_event, char *self, const ph_sample *sample, ph_host *host, int64_t ret)
        { ph_printf(host, "%s %d\\n", ph_event_name(host, sample->event), (int)ret); return PH_CONTINUE; }
        static ph_status configure(char *self, ph_host *host)
        {
            const char *required = ph_option_text(host, "required"), *optional = ph_option_text(host, "optional");
            PH_TRY(required ? PH_ADD_HANDLER(host, required, on_event) : PH_CONTINUE);
            return optional ? PH_ADD_OPTIONAL_HANDLER(host, optional, on_event) : PH_CONTINUE;
        }
        PH_PLUGIN(char, .name = "patterns", .configure = configure,
                  .options = PH_OPTIONS(PH_TEXT("required", "EVENTS", ""), PH_TEXT("optional", "EVENTS", "")));
    """)  # fmt: skip


def write(**layout):
    recording = TraceRecording(READ, WRITE, ENTER, PROBE)
    recording.trace(ENTER, fd=9)
    recording.trace(READ, ret=1)
    recording.trace(WRITE, before=7, ret=-2)
    recording.trace(PROBE, ret=3)
    recording.write(**layout)


def cure(message):
    return shlex.split(re.search("Record with: (.*)", message)[1])


@pytest.mark.parametrize("pipe", [False, True])
def test_each_sample_of_a_list_comes_once_and_by_its_own_format(plugin, pipe):
    write(pipe=pipe)
    for events in (
        "calls:exit_*",
        "*:exit_[rw]*,calls:exit_rea?,calls:exit_read",
        " Calls:EXIT_write ,, calls:exit_R*,",
    ):
        assert perfhost(*plugin, "--required", events) == perfhost(*plugin, "--optional", events) == BOTH


def test_the_name_of_a_probe_keeps_its_case(plugin):
    assert perfhost(*plugin, "--optional", "probe_app:g*") == "probe_app:get 3\n"
    assert perfhost(*plugin, "--optional", "probe_app:Get") == ""


def test_each_item_of_a_required_list_needs_an_event_that_the_filter_keeps(plugin):
    events = "calls:exit_read,calls:exit_*,other:x*"
    message = refusal(*plugin, "--required", events)
    assert "needs the event other:x*," in message and cure(message)[-1].endswith("calls:exit_*,other:x*")
    assert "calls:exit_read" not in cure(message)[-1]
    assert perfhost(*plugin, "--optional", events) == BOTH
    assert perfhost(*plugin, "--required", "calls:exit_*", "--event", "*write") == "calls:exit_write -2\n"
    assert "--event leaves out" in refusal(*plugin, "--required", "calls:exit_*", "--event", "*enter*", status=2)


def test_a_field_that_one_event_lacks_is_refused_by_that_event(plugin):
    assert "ret, which calls:enter_read does not have" in refusal(*plugin, "--optional", "calls:*")


def test_a_list_needs_items_with_a_system(plugin):
    for events in (" , ", "calls:exit_read,exit_write"):
        assert f"system:name: '{events}'" in refusal(*plugin, "--optional", events)


def test_a_rust_attribute_lists_events_and_only_handlers_can_be_added():
    lists = Tracepoint("demo:lists", ["u64 items[2]"])
    recording = TraceRecording(lists)
    recording.trace(lists, items=[1, 2**64 - 1])
    recording.write()
    plugin = rust_plugin("patterns.rs")
    assert perfhost("--plugin", plugin) == "[1,-1]\n"
    assert "::end is not in the plugin's handlers! block" in refusal("--plugin", plugin, "--stranger")


def test_a_live_run_and_a_cure_record_each_event_once(plugin):
    need_recording("syscalls:sys_exit_read")
    handlers = ("--required", "syscalls:sys_exit_writ*,syscalls:*exit_*rite", "--optional", "syscalls:no_such_*")
    Path("three").write_text("abc")
    command = ("--", "dd", "if=three", "of=/dev/null", "bs=1", "status=none")
    once = {"syscalls:sys_exit_write 1": 3}
    assert Counter(perfhost(*plugin, *handlers, *command).splitlines()) == once
    run(*cure(refusal(*plugin, *handlers)), "-o", "perf.data", *command)
    assert Counter(perfhost(*plugin, *handlers).splitlines()) == once
