"""Locals, and the spans and records that follow tasks whatever the filters say."""

import json
import random
from pathlib import Path

import pytest
from perfdata import CPU, USUAL, Event, Recording
from support import need, perfhost, plugin_from, refusal
from tracedata import Tracepoint, TraceRecording


def counter(owner, flags="0"):
    """Counts samples in a local, and has a row for each that ends."""
    return plugin_from(f"""
        struct self {{ ph_locals counts; ph_aggregate table; }};
        static ph_status on_sample(struct self *self, const ph_sample *sample, ph_host *host)
        {{
            ++*PH_LOCAL(host, self->counts, uint32_t);
            return PH_CONTINUE;
        }}
        static ph_status on_end(struct self *self, const ph_ended_local *local, ph_host *host)
        {{
            const int who = local->cpu < 0 ? host->thread(host, local->thread)->tid : local->cpu;
            return PH_ADD(host, self->table, who, local->cause, *(uint32_t *)local->value);
        }}
        static ph_status configure(struct self *self, ph_host *host)
        {{
            self->counts = ph_locals_new(host, {owner}, {flags}, sizeof(uint32_t));
            self->table = PH_AGGREGATE(host, "ends", PH_BY_INTEGER("who"), PH_BY_INTEGER("cause"), PH_SUM("count"));
            PH_ON_LOCAL_END(host, self->counts, on_end);
            return PH_CONTINUE;
        }}
        PH_PLUGIN(struct self, .name = "probe", .flags = PH_PLUGIN_AGGREGATES, .configure = configure,
                  .sample = on_sample);""")


def ends(plugin, *words):
    rows = json.loads(perfhost("--plugin", plugin, "--format", "json", *words))
    return sorted((row["who"], ["exit", "exec", "end"][row["cause"]], row["count"]) for row in rows)


def family():
    """The main thread ends first, and a child runs another program."""
    r = Recording()
    r.sample(1)
    r.fork(1, 1, tid=2)
    r.sample(1, tid=2, cpu=1)
    r.fork(3, 1)
    r.exit(1)
    r.sample(1, tid=2, cpu=1)
    r.sample(3)
    r.comm(3, "other", exec=True)
    r.sample(3)
    r.exit(1, tid=2)
    r.write()


@pytest.mark.parametrize(
    ("owner", "flags", "expected"),
    [("PH_PER_THREAD", "0", [(1, "exit", 1), (2, "exit", 2), (3, "end", 2)]),
     ("PH_PER_THREAD", "PH_LOCALS_INHERITED", [(1, "exit", 1), (2, "exit", 3), (3, "end", 3)]),
     ("PH_PER_PROCESS", "PH_LOCALS_INHERITED", [(1, "exit", 3), (3, "end", 4)]),
     ("PH_PER_PROCESS", "PH_LOCALS_END_AT_EXEC", [(1, "exit", 3), (3, "end", 1), (3, "exec", 1)]),
     ("PH_PER_CPU", "0", [(0, "end", 3), (1, "end", 2)])],
)  # fmt: skip
def test_locals_follow_forks_execs_and_exits_through_intervals(owner, flags, expected, monkeypatch):
    family()
    plugin = counter(owner, flags)
    monkeypatch.setenv("PERFHOST_FORGET_ALWAYS", "1")
    assert ends(plugin) == ends(plugin, "--interval", "2us") == expected


def test_a_filter_chooses_the_locals_that_are_reported_and_changes_none():
    family()
    assert ends(counter("PH_PER_PROCESS"), "--cpu", 1) == [(1, "exit", 3)]


def test_a_tid_that_is_used_again_starts_afresh(monkeypatch):
    chance, r, expected = random.Random(1), Recording(), []
    for life in range(6000):
        r.fork(tid := 10 + life % 7, 1)
        for _ in range(count := chance.randint(1, 3)):
            r.sample(tid)
        r.exit(tid)
        expected.append(count)
    r.write()
    monkeypatch.setenv("PERFHOST_FORGET_ALWAYS", "1")
    assert sum(count for *_, count in ends(counter("PH_PER_THREAD"), "--interval", "1ms")) == sum(expected)


def test_locals_by_cpu_need_the_cpu():
    r = Recording(Event(fields=USUAL & ~CPU))
    r.sample(1)
    r.write()
    assert "--sample-cpu" in refusal("--plugin", counter("PH_PER_CPU"))


def test_a_local_of_another_size_or_outside_a_sample_fails_the_plugin():
    family()
    for slot, kind, words in ("sample", "int64_t", "of another size"), ("end", "int", "outside a sample"):
        sample = "const ph_sample *sample," * (slot == "sample")
        plugin = plugin_from(f"""
            static ph_status use(ph_locals *self, {sample} ph_host *host)
            {{ return ++*PH_LOCAL(host, *self, {kind}) * 0; }}
            static ph_status configure(ph_locals *self, ph_host *host)
            {{
                *self = ph_locals_new(host, PH_PER_THREAD, 0, sizeof(int));
                return PH_CONTINUE;
            }}
            PH_PLUGIN(ph_locals, .name = "probe", .configure = configure, .{slot} = use);""")
        assert words in refusal("--plugin", plugin)


def test_a_span_of_a_process_lasts_until_its_last_thread_ends_and_records_pass_a_filter():
    plugin = plugin_from(r"""
        static ph_status on_fork(ph_spans *lives, const ph_task_record *record, ph_host *host)
        {
            ph_span_begin(host, *lives, record->origin, (uint64_t)record->tid);
            ph_printf(host, "fork %d %d\n", record->tid, ph_is_reported(host, *lives));
            return record->tid == 2 ? PH_CONTINUE : PH_UNSUBSCRIBE;
        }
        static ph_status on_left(ph_spans *lives, const ph_span *span, ph_host *host)
        {
            ph_printf(host, "left %lu after %lu\n", span->key, span->duration);
            return PH_CONTINUE;
        }
        static ph_status configure(ph_spans *lives, ph_host *host)
        {
            *lives = ph_spans_new(host, PH_SPANS_PER_PROCESS, 0);
            PH_ON_UNFINISHED(host, *lives, on_left);
            return PH_CONTINUE;
        }
        PH_PLUGIN(ph_spans, .name = "probe", .configure = configure, .fork = on_fork);""")
    r = Recording()
    r.fork(1, 1, tid=2)
    r.fork(3, 1, cpu=1)
    r.fork(4, 1)
    r.exit(1)
    r.exit(1, tid=2, cpu=1)
    r.sample(3)
    r.write()
    assert perfhost("--plugin", plugin, "--cpu", 0) == "fork 2 1\nfork 3 0\nleft 2 after 4000\n"


def test_a_task_that_a_payload_names_is_a_key():
    plugin = plugin_from("""
        PH_HANDLER(on_signal, ph_aggregate *table, const ph_sample *sample, ph_host *host, int pid, const char *comm)
        {
            const ph_task task = ph_find_task(host, pid, comm);
            return PH_ADD(host, *table, task.thread, task.thread);
        }
        static ph_status configure(ph_aggregate *table, ph_host *host)
        {
            *table = PH_AGGREGATE(host, "tasks", PH_BY_THREAD("thread"), PH_BY_PROCESS("process"), PH_COUNT("count"));
            return PH_ADD_HANDLER(host, "demo:signal", on_signal);
        }
        PH_PLUGIN(ph_aggregate, .name = "probe", .flags = PH_PLUGIN_AGGREGATES, .configure = configure);""")
    signal = Tracepoint("demo:signal", ["int pid", "char comm[16]"])
    r = TraceRecording(signal)
    r.comm(5, "server")
    r.comm(5, "worker", tid=6)
    for pid, comm in (6, "worker"), (9, "unsampled"), (6, "worker"):
        r.trace(signal, pid=pid, comm=comm)
    r.write()
    assert perfhost("--plugin", plugin, "--format", "csv").split()[1:] == [
        "worker:6,server:5,2",
        "unsampled:9,unsampled:9,1",
    ]


def test_a_main_thread_that_an_unseen_thread_revives_gets_a_new_local():
    r = Recording()
    r.sample(1)
    r.exit(1)
    r.comm(1, "other", exec=True)
    r.sample(1)
    r.sample(1)
    r.write()
    for owner in "PH_PER_THREAD", "PH_PER_PROCESS":
        assert ends(counter(owner)) == [(1, "end", 2), (1, "exit", 1)]


def test_a_task_of_an_earlier_interval_lends_no_thread_to_a_new_one(monkeypatch):
    plugin = plugin_from("""
        struct self { ph_aggregate table; ph_locals unused; };
        PH_HANDLER(on_signal, struct self *self, const ph_sample *sample, ph_host *host, int pid, const char *comm)
        {
            return PH_ADD(host, self->table, ph_find_task(host, pid, comm).thread, pid);
        }
        static ph_status configure(struct self *self, ph_host *host)
        {
            /* They have the host follow exits. */
            self->unused = ph_locals_new(host, PH_PER_CPU, 0, sizeof(uint32_t));
            self->table = PH_AGGREGATE(host, "tasks", PH_BY_THREAD("thread"), PH_BY_INTEGER("tid"), PH_COUNT("count"));
            return PH_ADD_HANDLER(host, "demo:signal", on_signal);
        }
        PH_PLUGIN(struct self, .name = "probe", .flags = PH_PLUGIN_AGGREGATES, .configure = configure);""")
    signal = Tracepoint("demo:signal", ["int pid", "char comm[16]"])
    chance, r = random.Random(1), TraceRecording(signal)
    for life in range(12000):
        r.trace(signal, pid=(tid := 10 + chance.randrange(30000 if life % 4 else 3000)), comm=f"n{tid}")
        if life % 3:
            r.comm(tid, f"n{tid}")
            r.exit(tid)
    r.write()
    monkeypatch.setenv("PERFHOST_FORGET_ALWAYS", "1")
    rows = json.loads(perfhost("--plugin", plugin, "--format", "json", "--top", 0, "--interval", "300us"))
    assert [row for row in rows if row["thread"] != f"n{row['tid']}:{row['tid']}"] == [] != rows


def test_rust_refuses_a_local_of_another_type_in_a_later_interval():
    need("rustc")
    Path("fickle.rs").write_text("""
        use perfhost::{Aggregate, Column, LocalFlags, Locals, Per, Plugin, PluginFlags, Result, Setup};
        use std::sync::atomic::{AtomicBool, Ordering};

        #[derive(Default)]
        struct Fickle;

        impl Plugin for Fickle {
            const NAME: &'static str = "fickle";
            const SUMMARY: &'static str = "Changes its mind";
            const FLAGS: PluginFlags = PluginFlags::AGGREGATES;

            fn configure(&mut self, host: &Setup<'_>) -> Result {
                static IS_LATER: AtomicBool = AtomicBool::new(false);
                Aggregate::<u32>::new(host, "none", &["key"], &[Column::count("count")])?;
                if IS_LATER.swap(true, Ordering::Relaxed) {
                    return Locals::<Option<&'static u8>>::new(host, Per::Thread, LocalFlags::default()).map(drop);
                }
                Locals::<u64>::new(host, Per::Thread, LocalFlags::default()).map(drop)
            }
        }

        perfhost::export!(Fickle);""")
    family()
    assert "another type in place of" in refusal("--plugin", "fickle.rs", "--interval", "2us")
