"""What the host forgets between intervals, to keep its memory flat, never shows in a result."""

import os
import random
import re
import struct
import subprocess
from pathlib import Path

import pytest
from interval_support import START, numbered, rows
from live_support import wait_until
from perfdata import READ, READ_GROUP, READ_ID, SAMPLE_ID_ALL, USUAL, Event, Recording
from profile_support import BASE, BUILD_ID, FUNCTIONS, MS, SIZE, Story, clock, record_phases, switches
from support import PERFHOST, folded, perfhost, plugin_from, run

ALWAYS = {**os.environ, "PERFHOST_FORGET_ALWAYS": "1"}
JIT = 0x10000000
# More than the threads that are kept after their exits.
MANY = 4500


def write_jitdump(pid, name):
    header = struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, pid, 0, 0)
    body = struct.pack("<II4Q", pid, pid, JIT, JIT, 16, 1) + name.encode() + bytes(17)
    Path(f"jit-{pid}.dump").write_bytes(header + struct.pack("<IIQ", 0, 16 + len(body), 1) + body)
    return str(Path(f"jit-{pid}.dump").resolve())


def churn(seed):
    """Processes with names, libraries and JIT code of their own. Some sleep through it all, some are sampled late."""
    chance = random.Random(seed)
    story = Story(clock(period=MS), switches())
    library = Path("app.so").read_bytes()
    story.time = START
    running, sleeping, ended = [], [], []

    def sample(pid, **more):
        code = chance.choice([*FUNCTIONS, JIT + 4, BASE + SIZE + 8])
        story.at([*chance.choices(FUNCTIONS, k=2), code], pid=pid, **more)

    for pid in range(5_000_000, 5_000_000 + 3 * MANY // 2):
        story.fork(pid, chance.choice([10, *running[-2:]]))
        story.switch(pid, False)
        kind = chance.randrange(60)
        if kind < 30:
            story.comm(pid, f"job{chance.randrange(2000)}", exec=kind < 20)
        if kind == 0:
            build_id = chance.randbytes(20)
            Path(f"{pid}.so").write_bytes(library.replace(BUILD_ID, build_id))
            story.mmap(pid, BASE, SIZE, str(Path(f"{pid}.so").resolve()), build_id=build_id)
        elif kind == 1:
            story.mmap(pid, BASE + SIZE, SIZE, f"/absent/{pid % 50}.so")
        elif kind in (2, 3):
            story.mmap(pid, JIT, SIZE, "//anon", protection=7)
            if kind == 2:
                Path(f"perf-{pid}.map").write_text(f"{JIT:x} 10 compiled{pid}\n")
            else:
                story.mmap(pid, JIT - SIZE, 4096, write_jitdump(pid, f"dumped{pid}"))
        sample(pid)
        running.append(pid)
        if chance.random() < 0.01:
            sleeper = running.pop(chance.randrange(len(running)))
            sample(sleeper, event=1)
            story.switch(sleeper, True)
            sleeping.append(sleeper)
        if len(running) > 5:
            ended.append(running.pop(chance.randrange(5)))
            story.exit(ended[-1])
            if chance.random() < 0.05:
                sample(chance.choice(ended[-100:]))
    for pid in sleeping:
        story.switch(pid, False)
        sample(pid)
    return *story.input(), "--jit-dir", "."


HOLDER = """
    struct held { ph_comm_id comm; ph_symbol_id symbol; ph_frame_id frame; ph_module_id module; uint64_t text; };
    struct probe { ph_spans spans; ph_aggregate table; };
    static ph_status sample(struct probe *self, const ph_sample *sample, ph_host *host) {
        const ph_frame_id frame = host->sample_frame(host, sample);
        char text[32];
        snprintf(text, sizeof text, "text%d", sample->pid);
        const struct held held = {sample->comm, host->frame_symbol(host, frame), frame,
                                  host->frame(host, frame)->module, ph_text_key(host, text)};
        if (sample->event == 1)
            PH_SPAN_BEGIN_WITH(host, self->spans, sample, 0, struct held, held);
        return PH_CONTINUE;
    }
    static ph_status finish(struct probe *self, ph_host *host) {
        PH_EACH_UNFINISHED(host, span, self->spans) {
            const struct held *held = span->payload;
            PH_ADD(host, self->table, span->stack, span->thread, held->comm, held->symbol, held->module, held->text,
                   host->frame(host, held->frame)->address);
        }
        return PH_CONTINUE;
    }
    static ph_status configure(struct probe *self, ph_host *host) {
        self->spans = ph_spans_new(host, PH_SPANS_STACK, sizeof(struct held));
        self->table = PH_AGGREGATE(host, "held", PH_BY_STACK("stack"), PH_BY_THREAD("thread"), PH_BY_COMM("name"),
                                   PH_BY_SYMBOL("symbol"), PH_BY_MODULE("module"), PH_BY_TEXT("text"), PH_SUM("sum"));
        return PH_CONTINUE;
    }
    PH_PLUGIN(struct probe, .name = "probe", .flags = PH_PLUGIN_AGGREGATES, .configure = configure, .sample = sample,
              .finish = finish);
"""


@pytest.mark.parametrize("seed", range(2))
def test_results_are_the_same_however_often_the_host_forgets(seed):
    filters = [(), ("--comms", "app," + ",".join(f"job{n}" for n in range(1000)), "--in-stack", "lex")][seed]
    reading = *churn(seed), *filters

    def results(*words, **options):
        plugins = {
            "samples": ["collapse", "--include-tid", "--name-by-module"],
            "wall": ["collapse", "--weight", "wall"],
            "held": [plugin_from(HOLDER), "--format", "csv", "--top", 0],
        }
        chosen = [word for name, plugin in plugins.items() for word in ("--plugin", *plugin, "-o", name)]
        errors = run(PERFHOST, *reading, *words, *chosen, **options).stderr
        return {name: Path(name).read_text() for name in plugins}, errors.partition("missing from")[2]

    def held(text):
        return [{**row, "interval": None} for row in rows(text) if row["sum"].isdigit()]

    whole, whole_gaps = results()
    usual, usual_gaps = results("--interval", "2ms")
    forgetful, forgetful_gaps = results("--interval", "2ms", env=ALWAYS)
    assert forgetful == usual
    assert forgetful_gaps == usual_gaps == whole_gaps and ".so" in whole_gaps
    for name in "samples", "wall":
        assert folded(usual[name]) == folded(whole[name])
    assert held(usual["held"]) == held(whole["held"]) != []
    assert "compiled" in whole["samples"] and "dumped" in whole["samples"]


def test_ids_are_given_out_again():
    plugin = plugin_from("""
        static ph_status sample(uint32_t *highest, const ph_sample *sample, ph_host *host) {
            const ph_frame_id frame = host->sample_frame(host, sample);
            const uint32_t ids[] = {sample->thread, sample->comm, host->frame(host, frame)->module, frame,
                                    host->sample_stack(host, sample)};
            for (int at = 0; at < 5; at++)
                *highest = ids[at] > *highest ? ids[at] : *highest;
            return PH_CONTINUE;
        }
        static ph_status interval(uint32_t *highest, const ph_interval *interval, ph_host *host) {
            ph_printf(host, "%u\\n", *highest);
            return PH_CONTINUE;
        }
        PH_PLUGIN(uint32_t, .name = "probe", .sample = sample, .interval = interval);""")
    story = Story()
    for pid in range(100, 100 + 3 * MANY):
        story.fork(pid, 10)
        story.mmap(pid, JIT, SIZE, f"/absent/{pid}.so")
        story.at([JIT + 4], pid=pid).exit(pid)
    highest = int(perfhost(plugin, *story.input(), "--interval", "1ms").split()[-1])
    assert highest < 3 * MANY // 2


def test_a_forgotten_thread_in_a_profile_is_the_plugins_mistake():
    plugin = plugin_from("""
        static ph_status configure(ph_measure *self, ph_host *host) {
            *self = ph_measure_new(host, "weight", 0);
            ph_profile_group_by(host, PH_PROFILE_BY_THREAD);
            return PH_CONTINUE;
        }
        static ph_status sample(ph_measure *self, const ph_sample *sample, ph_host *host) {
            static ph_thread_id kept;
            kept = sample->pid == 300 ? sample->thread : kept;
            self->api->add(host, self->id, kept, sample->comm, host->sample_stack(host, sample), 1);
            return PH_CONTINUE;
        }
        PH_PLUGIN(ph_measure, .name = "probe", .flags = PH_PLUGIN_PROFILES, .configure = configure,
                  .sample = sample);""")
    story = Story()
    for pid in range(100, 100 + MANY):
        story.fork(pid, 10)
        story.at("main", pid=pid).exit(pid)
    story.at("main", time=story.time + 200 * 10**9)
    assert "unknown id" in run(PERFHOST, plugin, *story.input(), "--interval", "100s", env=ALWAYS, status=1).stderr


def test_a_counter_that_is_read_with_each_sample_goes_on_from_its_last_value():
    inherits = SAMPLE_ID_ALL | 1 << 1
    recording = Recording(Event(fields=USUAL | READ, read_format=READ_GROUP | READ_ID, flags=inherits))
    for step in range(1, 5):
        for pid in 7, 8:
            recording.sample(pid, time=START + step * MS, read=[1, 10 * pid * step, 100])
    recording.write()
    shown = perfhost("collapse", "--weight", "period", "--interval", "1ms", env=ALWAYS)
    assert [line.split()[-1] for line in shown.splitlines()] == ["70", "80"] * 4


def test_unwinding_and_inlined_functions_are_the_same():
    record_phases("-F", "2000", "--call-graph", "dwarf,2048", "--no-bpf-event", flags=["-O2"])
    words = "collapse", "--interval", "20ms"
    usual = perfhost(*words)
    assert perfhost(*words, env=ALWAYS) == usual
    assert folded(usual) == folded(perfhost("collapse")) and re.search(";main;", usual)


@pytest.mark.parametrize("environment", [None, ALWAYS], ids=["usual", "forgetful"])
def test_jit_code_in_a_running_process_has_the_name_of_its_interval(environment):
    story, pid = Story(), os.getpid()
    story.process(pid, "runtime")
    story.mmap(pid, JIT, SIZE, "//anon", protection=7)
    words = PERFHOST, "collapse", "-i", "-", "--jit-dir", ".", "--interval", "10ms", "-o", "part{n}"
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        process.stdin.write(story.pipe_layout())
        for number, name in enumerate([None, "first", "second", "third", "fourth", "fifth"]):
            with Path(f"perf-{pid}.map").open("a") as file:
                file.write(f"{JIT:x} 10 {name}\n" if name else "")
            story.records.clear()
            story.at([JIT + 4], pid=pid, time=START + number * 10 * MS)
            story.comm(10, "app", time=START + (number + 1) * 10 * MS)
            story.round()
            story.round()
            process.stdin.write(b"".join(story.records))
            process.stdin.flush()
            wait_until(Path(f"part{number}").exists)
        errors = process.communicate()[1].decode()
    names = [path.read_text().partition(";")[2].partition(" ")[0] for path in numbered("part").values()]
    assert names == ["[unknown]", "first", "second", "third", "fourth", "fifth", ""]
    assert "16.7% of the samples" in errors
