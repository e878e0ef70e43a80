"""Handlers of calls: system calls from either kind of event, pairs of events, and probes."""

import json
import re
import shutil
from pathlib import Path

import pytest
from call_support import OPEN_TEXT, Calls, io_rows
from support import (
    FIXTURES,
    PERFHOST,
    compile_c,
    need,
    need_probes,
    need_recording,
    perfhost,
    plugin_from,
    refusal,
    run,
)
from tracedata import SYS_ENTER, SYS_EXIT, Tracepoint, TraceRecording

RETURNED, NO_BEGINNING, ACROSS_LOSS, NO_END, THREAD_EXITED, STILL_OPEN = range(6)


def printer(handler, parameters="", shown='"%s", ""'):
    """Prints each call's name, status, duration or -1, result, and what `shown` gives."""
    return plugin_from(rf"""
        PH_CALL_HANDLER(on_call, int *self, const ph_call *call, ph_host *host {parameters})
        {{
            ph_printf(host, "%s %u %lld %lld ", call->name, call->status,
                      call->duration == PH_NO_VALUE ? -1 : (long long)call->duration, (long long)call->result);
            ph_printf(host, {shown});
            ph_print(host, "\n");
            return PH_CONTINUE;
        }}
        static ph_status configure(int *self, ph_host *host) {{ return PH_ADD_CALL_HANDLER(host, on_call, {handler}); }}
        PH_PLUGIN(int, .name = "probe", .configure = configure);""")


def printed(plugin, *words):
    lines = perfhost("--plugin", plugin, *words).splitlines()
    return [tuple(int(word) if re.fullmatch(r"-?\d+", word) else word for word in line.split()) for line in lines]


def test_both_kinds_of_event_and_both_together_give_the_same_calls():
    plugin = printer(
        '.syscalls = " PRead64 ,, fstat"', ", int32_t fd, const int64_t *pos", '"%d %ld", fd, pos ? *pos : -1'
    )
    own = [Tracepoint("syscalls:sys_enter_pread64", ["long fd", "long buf", "long count", "long pos"]),
           Tracepoint("syscalls:sys_exit_pread64", ["long ret"]),
           Tracepoint("syscalls:sys_enter_newfstat", ["long fd"]),
           Tracepoint("syscalls:sys_exit_newfstat", ["long ret"])]  # fmt: skip
    for has_raw, has_own in (True, False), (False, True), (True, True):
        r = TraceRecording(*[SYS_ENTER, SYS_EXIT] * has_raw, *own * has_own, order=">" if has_raw and has_own else "<")
        for time, raw, number, point, values in [
            (1000, SYS_ENTER, {"id": 17, "args": [2**32 + 7, 0, 9, 2**40]}, own[0], {"fd": 2**32 + 7, "pos": 2**40}),
            (1500, SYS_EXIT, {"id": 17, "ret": 9}, own[1], {"ret": 9}),
            (2000, SYS_ENTER, {"id": 5, "args": [2**32 - 1]}, own[2], {"fd": -1}),
            (2100, SYS_EXIT, {"id": 5, "ret": -9}, own[3], {"ret": -9}),
        ]:
            for used, tracepoint, fields in (has_raw, raw, number), (has_own, point, values):
                if used:
                    r.trace(tracepoint, time=time, **fields)
        r.write()
        assert printed(plugin) == [("pread64", RETURNED, 500, 9, 7, 2**40), ("fstat", RETURNED, 100, -9, -1, -1)]


@pytest.mark.parametrize(("arch", "arguments"), [("i686", [3, 0, 0, 5, 1]), ("armv7l", [3, 0, 0, 99, 5, 1])])
def test_an_offset_of_a_32_bit_program_has_both_halves(arch, arguments):
    r = TraceRecording(SYS_ENTER, SYS_EXIT, arch=arch, long_size=4)
    r.trace(SYS_ENTER, id=180, args=arguments)
    r.trace(SYS_EXIT, id=180)
    r.write()
    assert printed(printer('.syscalls = "pread64"', ", int64_t pos", '"%ld", pos'))[0][-1] == 2**32 + 5


def test_each_call_comes_once_with_its_fate():
    r = Calls()
    r.leave("read", 4)
    r.enter("write")
    r.enter("clone")
    r.fork(2, 1)
    r.leave("clone", 0, pid=2)
    r.leave("clone", 2)
    r.enter("fsync")
    r.lost(9)
    r.leave("fsync", -5)
    r.enter("read", pid=2)
    r.exit(2)
    r.enter("close")
    r.write()
    assert printed(printer('.syscalls = "*"', shown='"%u", call->flags')) == [
        ("read", NO_BEGINNING, -1, 4, 10), ("write", NO_END, -1, 0, 1), ("clone", RETURNED, 3000, 2, 3),
        ("fsync", ACROSS_LOSS, -1, -5, 6), ("read", THREAD_EXITED, -1, 0, 1), ("close", STILL_OPEN, -1, 0, 1),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("flags", "expected"),
    [("PH_CALLS_FAILED_ONLY", [("read", RETURNED, 1000, -2)]),
     ("PH_CALLS_RESULT_ONLY", [("read", NO_BEGINNING, -1, 4), ("read", NO_BEGINNING, -1, -2)]),
     ("PH_CALLS_FAILED_ONLY | PH_CALLS_RESULT_ONLY", [("read", NO_BEGINNING, -1, -2)])],
)  # fmt: skip
def test_a_handler_may_want_only_results_or_failures(flags, expected):
    r = Calls()
    r.call("read", result=4)
    r.call("read", result=-2)
    r.enter("read")
    r.leave(-1, -4)
    r.enter("read")
    r.write()
    assert printed(printer(f'.syscalls = "*", .flags = {flags}')) == expected


def test_an_exec_returns_under_another_thread_and_number():
    r = Calls()
    r.fork(1, 1, tid=2)
    r.enter("execve", tid=2)
    r.exit(1)
    r.comm(1, "small", exec=True)
    r.leave(11)
    r.write()
    assert printed(printer('.syscalls = "*"')) == [("execve", RETURNED, 3000, 0)]


def test_a_loss_takes_only_the_durations_that_it_can_have_touched():
    other = Tracepoint("demo:other", [])
    r = Calls(other)
    for tid, cpu in (1, 0), (2, 1), (3, 2):
        r.enter("read", tid=tid, cpu=cpu)
    r.lost(9, cpu=1)
    r.side_band(13, r.words(1), 1, event=4)
    for tid, cpu in (1, 0), (2, 1), (3, 1):
        r.leave("read", tid=tid, cpu=cpu)
    r.enter("read")
    r.side_band(13, r.words(1), 1, cpu=5, event=1)
    r.leave("read")
    r.write()
    assert [call[1] for call in printed(printer('.syscalls = "read"'))] == [RETURNED, *[ACROSS_LOSS] * 3]


def test_a_path_is_text_where_the_recording_has_it():
    r = Calls()
    r.open("/first", 3)
    r.open("/second", -2, text_first=True)
    r.call("openat", 0, 1, result=4)
    r.call("read", 3)
    r.write()
    plugin = printer('.syscalls = "*"', ", const char *filename", '"%s", filename')
    assert [call[-1] for call in printed(plugin)] == ["/first", "/second", "[unknown]"]
    assert "has no path for 1 use" in refusal("--plugin", plugin, "--strict")


@pytest.mark.parametrize(
    ("handler", "parameters", "status", "words"),
    [('.syscalls = "raed"', "", 2, "no system call is called raed.\nDid you mean read?"),
     ('.syscalls = "read"', ", int fdd", 1, "The arguments are: fd buf count"),
     ('.syscalls = "rea*"', ", int fdd", 1, "fdd, which none of rea* has"),
     ('.syscalls = "read"', ", int count", 1, "Take it as an integer of 64 bits"),
     ('.syscalls = "read"', ", const char *fd", 1, "as text, and it is a number"),
     ('.syscalls = "read", .probe = "*"', "", 1, "not just one of"),
     ('.syscalls = "fsync"', "", 1, "perf record -e raw_syscalls:sys_enter,raw_syscalls:sys_exit"),
     ('.begin = "demo:a", .end = "demo:b"', "", 1, "has no event demo:b"),
     ('.begin = "demo:a", .end = "demo:a", .key = "id, nonesuch"', "", 1, "no field called nonesuch"),
     ('.probe = "./app:parse"', "", 1, "needs a probe on parse")],
)  # fmt: skip
def test_a_mistake_is_refused_with_its_cure(handler, parameters, status, words):
    TraceRecording(Tracepoint("demo:a", ["int id"]), SYS_EXIT).write()
    said = refusal("--plugin", printer(handler, parameters), status=status)
    assert words in re.sub(r"\n +", "\n", said)


def test_two_events_pair_by_several_fields_and_give_the_fields_of_both():
    issue = Tracepoint("demo:issue", ["char disk[8]", "u64 sector", "__data_loc char[] kind"])
    done = Tracepoint("demo:done", ["char disk[8]", "u64 sector", "int ret", "int tries"])
    r = TraceRecording(issue, done)
    r.trace(issue, disk="fast", sector=8, kind="R")
    r.trace(issue, disk="slow", sector=8, kind="W")
    r.trace(done, 0, disk="fast\0old", sector=8, tries=1)
    r.trace(done, 0, time=r.time + 50000, disk="slow", sector=8, ret=-5, tries=3)
    r.write()
    plugin = printer('.begin = "demo:issue", .end = "demo:done", .key = "disk,sector"', ", const char *kind, int tries",
                     '"%s %d", kind, tries')  # fmt: skip
    assert printed(plugin) == [("demo:issue", RETURNED, 2000, 0, "R", 1), ("demo:issue", RETURNED, 51000, -5, "W", 3)]
    for keys in ["disk, sector"], ["disk", "--key", "sector"]:
        rows = json.loads(
            perfhost("latency", "--begin", issue.name, "--end", done.name, "--format", "json", "--key", *keys)
        )
        assert [(row["count"], row["total_ms"]) for row in rows] == [(2, 0.053)]


@pytest.mark.parametrize("source", ["tracking.c", "tracking.cc", "tracking.rs"])
def test_each_language_has_calls_files_locals_and_unfinished_spans(source):
    need({"c": "cc", "cc": "c++", "rs": "rustc"}[source.partition(".")[2]])
    shutil.copy(FIXTURES / ("rust/tracking.rs" if source.endswith(".rs") else "tracking.c"), source)
    r = Calls()
    r.open("/log", 3)
    r.put(3, 10)
    r.fork(2, 1)
    r.call("writev", 3, result=5, pid=2)
    r.call("fsync", 3, pid=2)
    r.exit(2)
    r.write()
    assert perfhost("-f", "--plugin", source).splitlines() == [
        "open /log", "write 3 10 /log /log", "writev 3 0 /log /log", "fsync 1000", "2 wrote 15",
        f"left 3 as {span_key(1, 3)}", "1 wrote 10",
    ]  # fmt: skip


def span_key(*parts):
    key = 0
    for part in parts:
        key = ((key ^ part) + 0x9E3779B97F4A7C15) % 2**64
        for _ in range(2):
            key = (key ^ key >> 32) * 0xD6E8FEB86659FD93 % 2**64
        key ^= key >> 32
    return key


def test_a_live_run_records_only_the_calls_that_are_wanted():
    need_recording("raw_syscalls:sys_enter")
    plugin = printer('.syscalls = "write"', ", uint64_t count", '"%lu", count')
    command = ("--", "dd", "if=/dev/zero", "of=/dev/null", "bs=77", "count=500", "status=none")
    done = run(PERFHOST, "--plugin", plugin, "-o", "calls", "--plugin", "count", *command)
    assert [line.split()[3:] for line in Path("calls").read_text().splitlines()] == [["77", "77"]] * 500
    assert 1000 <= sum(int(line.split()[0]) for line in done.stdout.splitlines() if "raw_syscalls" in line) < 1100


def test_a_probed_call_has_its_arguments_and_its_result():
    need_probes()
    Path("sum.c").write_text("""
            __attribute__((noipa)) long sum(long a, long b, long c, long d, long e, long f)
            { return a + b + c + d + e + f; }
            int main(void) { return sum(1, 2, 3, 4, 5, -600) + sum(7, 0, 0, 0, 0, 578); }""")
    program = compile_c(Path("sum.c").resolve(), "sum")
    plugin = printer(f'.probe = "{program}: sum"', ", int64_t arg0, int64_t arg5", '"%ld %ld", arg0, arg5')
    assert [(call[0], *call[3:]) for call in printed(plugin, "--", program)] == [
        ("sum", -585, 1, -600),
        ("sum", 585, 7, 578),
    ]


def test_a_path_that_follows_its_entry_needs_no_exit():
    r = TraceRecording(SYS_ENTER, OPEN_TEXT)
    for path in "/first", "/second":
        r.trace(SYS_ENTER, id=257, args=[0, 1])
        r.trace(OPEN_TEXT, **{"__filename_val": path})
    r.write()
    plugin = printer('.syscalls = "openat", .flags = PH_CALLS_END_OPTIONAL', ", const char *filename", '"%s", filename')
    assert [call[-1] for call in printed(plugin)] == ["/first", "/second"]


def test_what_perf_wrote_twice_counts_once():
    lengths = [Tracepoint(f"sock:sock_{way}_length", ["int ret"]) for way in ("send", "recv")]
    r = Calls(*lengths)
    r.open("/log", 3)
    r.enter("sendmmsg", 3)
    r.trace(lengths[0], ret=100)
    r.leave("sendmmsg", 1)
    r.records = [record for record in r.records for _ in range(2)]
    r.write()
    assert [(row["file"], row["written"], row["calls"]) for row in io_rows()] == [("/log", 100, 1)]


def test_an_event_that_was_recorded_twice_counts_once():
    again = [Tracepoint(point.name, point.declarations) for point in (SYS_ENTER, SYS_EXIT)]
    r = TraceRecording(SYS_ENTER, SYS_EXIT, *again)
    for point in SYS_ENTER, again[0]:
        r.trace(point, id=1, args=[3])
    for point in SYS_EXIT, again[1]:
        r.trace(point, id=1, ret=10)
    r.write()
    assert [(row["written"], row["calls"]) for row in io_rows("--by", "comm")] == [(10, 1)]


def test_tasks_outside_the_pid_namespace_have_their_own_calls():
    r = Calls()
    r.trace(SYS_ENTER, 0, common_pid=50, id=0)
    r.trace(SYS_ENTER, 0, common_pid=60, id=0)
    r.trace(SYS_EXIT, 0, common_pid=50, id=0, ret=5)
    r.trace(SYS_EXIT, 0, common_pid=60, id=0, ret=6, cpu=1)
    r.write()
    assert printed(printer('.syscalls = "read"')) == [("read", RETURNED, 2000, 5), ("read", RETURNED, 2000, 6)]


def test_a_live_run_that_wants_only_results_has_the_bytes_of_messages():
    need_recording("sock:sock_send_length")
    Path("send.c").write_text("""
        #define _GNU_SOURCE
        #include <sys/socket.h>
        int main(void)
        {
            int ends[2];
            struct mmsghdr message = {{.msg_iov = &(struct iovec){"seven b", 7}, .msg_iovlen = 1}};
            return socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) || sendmmsg(ends[0], &message, 1, 0) != 1;
        }""")
    plugin = printer('.syscalls = "%io", .flags = PH_CALLS_RESULT_ONLY', shown='"%ld", call->bytes_written')
    calls = printed(plugin, "--", compile_c(Path("send.c").resolve(), "send"))
    assert [call[-1] for call in calls if call[0] == "sendmmsg"] == [7]


def test_a_register_of_a_probed_call_is_never_taken_for_text():
    probe = Tracepoint(
        "demo:sum", [f"u64 perfhost_{name}" for name in ("steps", "function", "stack", "caller", "arg0")]
    )
    r = TraceRecording(probe)
    r.trace(probe, perfhost_steps=1, perfhost_arg0=8)
    r.write()
    plugin = printer('.probe = "*"', ", PH_OPTIONAL(const char *arg0)", '"%d", arg0 != NULL')
    assert [call[-1] for call in printed(plugin)] == [0]


@pytest.mark.parametrize("later", ['PH_ADD_CALL_HANDLER(host, by_text, .syscalls = "openat")', "PH_CONTINUE",
                                   'PH_ADD_CALL_HANDLER(host, by_number, .syscalls = "open")'])  # fmt: skip
def test_each_interval_must_have_the_same_handlers(later):
    plugin = plugin_from(f"""
        PH_CALL_HANDLER(by_number, int *self, const ph_call *call, ph_host *host, uint64_t filename) {{ return 0; }}
        PH_CALL_HANDLER(by_text, int *self, const ph_call *call, ph_host *host, const char *filename)
        {{ return *filename * 0; }}
        static ph_status configure(int *self, ph_host *host)
        {{
            static int lives;
            (void)by_text_called_, (void)by_text_fields_, (void)PH_AGGREGATE(host, "none", PH_COUNT("count"));
            return lives++ ? {later} : PH_ADD_CALL_HANDLER(host, by_number, .syscalls = "openat");
        }}
        PH_PLUGIN(int, .name = "probe", .flags = PH_PLUGIN_AGGREGATES, .configure = configure);""")
    r = Calls()
    for _ in range(4):
        r.open("/log", 3)
    r.write()
    assert "other handlers of calls" in refusal("--plugin", plugin, "--interval", "4us")
